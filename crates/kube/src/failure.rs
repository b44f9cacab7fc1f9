//! Puts into a failure which object it is about, which route, and what to do.
//!
//! The words go into the `kube::Error`, which keeps its variant, and the server's code, reason and
//! details. So a controller can pass that error on alone.

use std::error::Error;
use std::fmt::{self, Display};

use kube::core::Status;
use serde::de::Error as _;

use crate::{Route, WriteError};

/// It displays as `virtualmachines "apps/db"`.
#[derive(Clone)]
pub(crate) struct ObjectName {
    pub plural: String,
    pub namespace: Option<String>,
    pub name: String,
}

/// The request that failed.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Read,
    Create,
    PutStatus,
    Patch(Route),
}

#[derive(Debug, thiserror::Error)]
#[error("{text}")]
struct Unanswered {
    text: String,
    source: Box<dyn Error + Send + Sync>,
}

impl Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let namespace = self.namespace.as_ref().map_or(String::new(), |name| format!("{name}/"));
        write!(f, "{} {:?}", self.plural, namespace + &self.name)
    }
}

impl ObjectName {
    pub fn failed(&self, step: Step, error: kube::Error) -> WriteError {
        WriteError::Request(self.explained(step, error))
    }

    pub fn explained(&self, step: Step, error: kube::Error) -> kube::Error {
        let failure = match step {
            Step::Read => format!("cannot read {self}"),
            Step::Create => format!("cannot create {self}"),
            Step::PutStatus => format!("cannot write the status of {self} through /status"),
            Step::Patch(route) => {
                format!("cannot write the status of {self} through {}", route.name())
            }
        };
        match error {
            kube::Error::Api(mut status) => {
                let remedy = self.remedy(step, &status);
                status.message = format!("{failure}: {}; {remedy}", status.message);
                kube::Error::Api(status)
            }
            kube::Error::Service(source) => {
                let text = format!("{failure}: no answer came; read the object, and then retry");
                kube::Error::Service(Box::new(Unanswered { text, source }))
            }
            kube::Error::SerdeError(cause) => unreadable(format_args!(
                "{failure}: the answer is no such object ({cause}); check the server's address"
            )),
            other => other,
        }
    }

    fn remedy(&self, step: Step, status: &Status) -> String {
        let (verb, route) = match step {
            Step::Read => ("get", Route::Main),
            Step::Create => ("create", Route::Main),
            Step::PutStatus => ("update", Route::Status),
            Step::Patch(route) => ("patch", route),
        };
        let subresource = if route == Route::Status { "/status" } else { "" };
        match status.code {
            401 => "renew the client's credentials".into(),
            403 => format!("check that you may {verb} {}{subresource}", self.plural),
            404 if route == Route::Status => {
                "stop if the object was deleted, or use AdaptiveWriter if its CRD has no /status"
                    .into()
            }
            404 => "stop if the object was deleted, or else install its CRD".into(),
            409 if is_manager_conflict(status) => {
                "leave those fields out, or take them over with Conflicts::Force".into()
            }
            409 => "read the object again, and then retry".into(),
            400 | 422 => "correct the write, or read the object again if your copy is stale".into(),
            _ => "retry later, unless the cause is in the write".into(),
        }
    }

    pub fn without_json(&self, cause: serde_json::Error) -> WriteError {
        WriteError::Serialize(serde_json::Error::custom(format_args!(
            "cannot write the status of {self}: {cause}; give it a value that JSON can hold"
        )))
    }

    pub fn unfit_for_type(&self, cause: serde_json::Error) -> WriteError {
        WriteError::Request(unreadable(format_args!(
            "your type cannot read the stored {self}: {cause}; make the type fit the CRD"
        )))
    }

    pub fn replaced(&self) -> WriteError {
        conflict(format!(
            "cannot write the status of {self}: it was deleted, and another object has its name; \
             work out the status again from the new one"
        ))
    }

    pub fn stale_on_main(&self) -> WriteError {
        conflict(format!(
            "cannot write the status of {self} through the main resource: it has changed; \
             read the object again, and then retry"
        ))
    }
}

/// Whether a server-side apply met a field that another manager owns.
pub(crate) fn is_manager_conflict(status: &Status) -> bool {
    let mut causes = status.details.iter().flat_map(|details| &details.causes);
    causes.any(|cause| cause.reason == "FieldManagerConflict")
}

fn unreadable(text: impl Display) -> kube::Error {
    kube::Error::SerdeError(serde_json::Error::custom(text))
}

/// The server answers 409 too, where it checks a `uid` itself.
fn conflict(text: String) -> WriteError {
    WriteError::Request(kube::Error::Api(Status::failure(&text, "Conflict").with_code(409).boxed()))
}

/// The words that [`ObjectName::explained`] put into an error.
pub(crate) fn text_of(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message.clone(),
        kube::Error::Service(cause) => cause.to_string(),
        kube::Error::SerdeError(cause) => cause.to_string(),
        _ => "the client failed during a request; this error's source has the cause".to_owned(),
    }
}
