//! Tells what a failed request means, and puts it into words.

use std::error::Error;
use std::fmt::{self, Display};
use std::time::Duration;

use http::StatusCode;
use http::header::RETRY_AFTER;
use http::response::Parts;
use kube::client::AuthError;
use kube::core::Status;
use serde::Deserialize;
use statusguard_offline::Refusal;

const QUOTE_CHARS: usize = 200;
const USUAL_PAUSE: Duration = Duration::from_secs(1);
/// The API server's whole answer for a group that it does not know. Any Go program says the same.
const GO_NOT_FOUND: &str = "404 page not found";

/// Why a GET gave no text. It displays as what follows the server's address in an error.
#[derive(Debug)]
pub(super) enum Failure {
    Refused(Refusal),
    /// It is the API server's way to say "not served", and also some proxies' way to fail.
    BareNotFound,
    /// The token for the next page is too old.
    Expired,
    /// The server asks to be left alone for a while.
    Busy {
        code: StatusCode,
        pause: Duration,
    },
    NotLoggedIn(&'static str),
    Other(String),
}

#[derive(Deserialize)]
struct Answer {
    kind: String,
    #[serde(flatten)]
    status: Status,
}

impl Failure {
    pub fn of_answer(head: &Parts, body: &str) -> Self {
        // Only the API server's own answer says anything about a kind.
        let answer = serde_json::from_str::<Answer>(body).ok();
        let status = answer.filter(|answer| answer.kind == "Status").map(|answer| answer.status);
        let seconds =
            head.headers.get(RETRY_AFTER).and_then(|text| text.to_str().ok()?.parse().ok());
        let (code, pause) = (head.status, seconds.map(Duration::from_secs));
        match (code.as_u16(), status, pause) {
            (429, ..) | (500.., _, Some(_)) => {
                Self::Busy { code, pause: pause.unwrap_or(USUAL_PAUSE) }
            }
            (401, ..) => Self::NotLoggedIn(
                "answered 401 Unauthorized: the token or certificate is wrong or has expired; log in again",
            ),
            (403, Some(status), _) if status.message.contains(r#"User "system:anonymous""#) => {
                Self::NotLoggedIn("answered 403 Forbidden to an anonymous user; log in")
            }
            (403, Some(status), _) if status.reason == "Forbidden" => {
                Self::Refused(Refusal::Forbidden)
            }
            (404, Some(_), _) => Self::Refused(Refusal::NotServed),
            (404, None, _) if body.trim() == GO_NOT_FOUND => Self::BareNotFound,
            (404, None, _) => Self::Other(Self::BareNotFound.to_string()),
            (410, ..) => Self::Expired,
            (code, status, _) => {
                let text = status.as_ref().map_or(body.trim(), |status| &status.message);
                Self::Other(format!(
                    "answered {code}: {}",
                    String::from_iter(text.chars().take(QUOTE_CHARS))
                ))
            }
        }
    }

    pub fn of_client(error: kube::Error) -> Self {
        Self::Other(match &error {
            // kube's own messages have the plugin's environment and output, which may hold credentials.
            kube::Error::Auth(AuthError::AuthExecRun { out, .. }) => {
                format!(
                    "cannot log in: the kubeconfig's credential plugin ended with {}",
                    out.status
                )
            }
            kube::Error::Auth(AuthError::AuthExecParse(_)) => {
                "cannot log in: the kubeconfig's credential plugin printed no credential".into()
            }
            kube::Error::Auth(cause) => format!("cannot log in: {cause}"),
            _ => {
                let chain =
                    std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
                format!("cannot be reached: {}", chain.last().unwrap_or(&error))
            }
        })
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(Refusal::Forbidden) => f.write_str("answered 403 Forbidden"),
            Self::Refused(_) | Self::BareNotFound => f.write_str(
                "answered 404, and not as an API server does; check the address, and any proxy",
            ),
            Self::Expired => f.write_str("answered 410 Gone"),
            Self::Busy { code, pause } => write!(
                f,
                "answered {code}, and asks for a pause of {pause:?}; try later, or raise --request-timeout"
            ),
            Self::NotLoggedIn(words) => f.write_str(words),
            Self::Other(words) => f.write_str(words),
        }
    }
}

impl Error for Failure {}
