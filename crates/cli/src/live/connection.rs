//! Sends one GET request, and again while the server is busy.
//!
//! It does not use `kube::Api`, which hides an answer's `Retry-After`, and gives a proxy's 404 the
//! look of the API server's.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use kube::Client;
use kube::client::Body;
use serde_json::Value;
use statusguard_offline::Refusal;

use super::failure::Failure;

/// How often a busy server is asked again, as in kubectl.
const PATIENT_RETRIES: usize = 10;

#[derive(Clone)]
pub(super) struct Connection {
    pub client: Client,
    pub timeout: Duration,
}

impl Connection {
    pub async fn get(&self, path: &str) -> Result<String, Failure> {
        match self.get_patiently(path).await {
            Err(Failure::BareNotFound) if self.lists_its_groups().await? => {
                Err(Failure::Refused(Refusal::NotServed))
            }
            answer => answer,
        }
    }

    /// Whether it is an API server that answers.
    async fn lists_its_groups(&self) -> Result<bool, Failure> {
        match self.get_patiently("/apis").await {
            Ok(text) => {
                Ok(serde_json::from_str::<Value>(&text).is_ok_and(|list| list["groups"].is_array()))
            }
            Err(Failure::Refused(_)) => Ok(true),
            Err(failure) => Err(failure),
        }
    }

    /// The pauses that a busy server asks for may add up to the timeout.
    async fn get_patiently(&self, path: &str) -> Result<String, Failure> {
        let mut patience = self.timeout;
        (|| self.get_once(path))
            .retry(ConstantBuilder::new().with_max_times(PATIENT_RETRIES))
            .adjust(|failure, next| {
                let (Failure::Busy { pause, .. }, Some(_)) = (failure, next) else {
                    return None;
                };
                patience = patience.checked_sub(*pause)?;
                Some(*pause)
            })
            .await
    }

    async fn get_once(&self, path: &str) -> Result<String, Failure> {
        let exchange = async {
            let request = http::Request::get(path).body(Body::empty());
            let answer = self.client.send(request.map_err(kube::Error::HttpError)?).await?;
            let (head, body) = answer.into_parts();
            Ok((head, body.collect_bytes().await?))
        };
        let Ok(answer) = tokio::time::timeout(self.timeout, exchange).await else {
            return Err(Failure::Other(format!(
                "gave no answer within {:?}; check the address, or raise --request-timeout",
                self.timeout
            )));
        };
        let (head, body) = answer.map_err(Failure::of_client)?;
        let text = String::from_utf8_lossy(&body).into_owned();
        if head.status.is_success() { Ok(text) } else { Err(Failure::of_answer(&head, &text)) }
    }
}
