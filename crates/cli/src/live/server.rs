//! Sends GET requests to the API server, and puts its failures into words.

use std::error::Error;
use std::time::Duration;

use kube::Client;
use kube::client::AuthError;
use statusguard_offline::InputError;
use tokio::runtime::{Builder, Runtime};

use super::{LiveArgs, kubeconfig};

/// How often a server that asks for patience is asked again, a second apart.
const PATIENT_RETRIES: usize = 5;
const QUOTE_CHARS: usize = 200;

/// Why the cluster did not show a kind. Neither is a failure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    NotServed,
    Forbidden,
}

pub(super) struct Server {
    client: Client,
    url: String,
    timeout: Duration,
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
}

impl Server {
    pub fn new(args: &LiveArgs) -> Result<Self, InputError> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| InputError::new("--live", error))?;
        let mut config = runtime.block_on(kubeconfig::load(args))?;
        // kube's own retries would outlast the timeout, which then hides the cause.
        (config.default_retry, config.connect_timeout) = (false, None);
        let uri = &config.cluster_url;
        let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
        let url = format!(
            "{}://{}{port}",
            uri.scheme_str().unwrap_or("https"),
            uri.host().unwrap_or_default()
        );
        let client = runtime.block_on(async { Client::try_from(config) });
        let client = client.map_err(|error| InputError::new(&url, cause(&error)))?;
        let timeout =
            if args.request_timeout.is_zero() { Duration::MAX } else { args.request_timeout };
        Ok(Self { client, url, timeout, runtime: Some(runtime) })
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> InputError {
        InputError::new(&self.url, cause)
    }

    pub fn get(&self, path: &str) -> Result<Result<String, Refusal>, InputError> {
        let request =
            http::Request::get(path).body(Vec::new()).map_err(|error| self.error(error))?;
        let runtime = self.runtime.as_ref().expect("the server is in use, so not being dropped");
        match runtime
            .block_on(async { tokio::time::timeout(self.timeout, self.send(request)).await })
        {
            Ok(Ok(text)) => Ok(Ok(text)),
            Ok(Err(error)) => refusal(&error).map(Err).ok_or_else(|| self.error(cause(&error))),
            Err(_) => Err(self.error(format_args!(
                "gave no answer within {:?}; check the address, or raise --request-timeout",
                self.timeout
            ))),
        }
    }

    async fn send(&self, request: http::Request<Vec<u8>>) -> kube::Result<String> {
        for _ in 0..PATIENT_RETRIES {
            match self.client.request_text(request.clone()).await {
                Err(kube::Error::Api(status)) if status.code == 429 => {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
                answer => return answer,
            }
        }
        self.client.request_text(request).await
    }
}

impl Drop for Server {
    /// An ordinary drop would wait for a name lookup that has already timed out.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn refusal(error: &kube::Error) -> Option<Refusal> {
    match error {
        kube::Error::Api(status) if status.code == 404 => Some(Refusal::NotServed),
        // A proxy's 403 says nothing about the kind, and nor does one for nobody.
        kube::Error::Api(status)
            if status.reason == "Forbidden" && !is_anonymous(&status.message) =>
        {
            Some(Refusal::Forbidden)
        }
        _ => None,
    }
}

fn is_anonymous(message: &str) -> bool {
    message.contains(r#"User "system:anonymous""#)
}

fn cause(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.code == 401 => {
            "answered 401 Unauthorized: the token or certificate is wrong or has expired; log in again".into()
        }
        kube::Error::Api(status) if is_anonymous(&status.message) => {
            "answered 403 Forbidden to an anonymous user; log in".into()
        }
        kube::Error::Api(status) => {
            let message = String::from_iter(status.message.chars().take(QUOTE_CHARS));
            format!("answered {}: {message}", status.code)
        }
        // kube's own messages have the plugin's environment and output, which may hold credentials.
        kube::Error::Auth(AuthError::AuthExecRun { out, .. }) => {
            format!("cannot log in: the kubeconfig's credential plugin ended with {}", out.status)
        }
        kube::Error::Auth(AuthError::AuthExecParse(_)) => {
            "cannot log in: the kubeconfig's credential plugin printed no credential".into()
        }
        kube::Error::Auth(cause) => format!("cannot log in: {cause}"),
        _ => {
            let chain = std::iter::successors(Some(error as &dyn Error), |error| (*error).source());
            format!("cannot be reached: {}", chain.last().unwrap_or(error))
        }
    }
}
