//! Every row of the writers' table, against a server that follows a script.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::error::Error;
use std::sync::{Arc, Mutex};

use kube::client::Body;
use kube::{Api, Client};
use rstest::rstest;
use serde_json::{Value, from_value, json};
use statusguard::kubevirt::VirtualMachine;
use statusguard_kube::Route::{self, Main, Status};
use statusguard_kube::{AdaptiveWriter, StatusPatch, StrictWriter, WriteError};

use self::Answer::{Denied, Dropped, DroppedButTouched, Fails, Stored};

#[derive(Clone, Copy, Debug)]
enum Answer {
    Stored,
    Dropped,
    /// The status is dropped, and a mutating webhook's change makes a new version.
    DroppedButTouched,
    Denied(&'static str),
    Fails(u16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Put,
    MergePatch,
    JsonPatch,
}

fn vm(version: &str, ready: bool) -> Value {
    json!({"metadata": {"name": "demo", "resourceVersion": version}, "status": {"ready": ready}})
}

impl Answer {
    fn response(self) -> http::Response<Body> {
        let failure = |code: u16, message: String| {
            (code, json!({"status": "Failure", "code": code, "message": message}))
        };
        let (code, body) = match self {
            Stored => (200, vm("8", true)),
            Dropped => (200, vm("7", false)),
            DroppedButTouched => (200, vm("8", false)),
            Denied(rule) => {
                failure(400, format!("admission webhook denied the request: [{rule}] no"))
            }
            Fails(code) => failure(code, "the server's cause".to_owned()),
        };
        http::Response::builder().status(code).body(body.to_string().into_bytes().into()).unwrap()
    }
}

#[derive(Clone, Default)]
struct Server {
    answers: Arc<Mutex<VecDeque<Answer>>>,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Server {
    fn api(&self) -> Api<VirtualMachine> {
        let server = self.clone();
        let service = tower::service_fn(move |request: http::Request<Body>| {
            let server = server.clone();
            async move {
                if request.method() == "GET" {
                    return Ok(Dropped.response());
                }
                let line = format!("{} {}", request.method(), request.uri().path());
                let body = request.into_body().collect_bytes().await.unwrap();
                server
                    .requests
                    .lock()
                    .unwrap()
                    .push((line, serde_json::from_slice(&body).unwrap()));
                let answer = server.answers.lock().unwrap().pop_front();
                Ok::<_, Infallible>(answer.unwrap_or(Fails(599)).response())
            }
        });
        Api::default_namespaced(Client::new(service, "default"))
    }

    fn expect(&self, script: &[(Route, Answer)]) {
        *self.answers.lock().unwrap() = script.iter().map(|(_, answer)| *answer).collect();
        self.requests.lock().unwrap().clear();
    }

    #[track_caller]
    fn assert_asked(&self, verb: Verb, script: &[(Route, Answer)]) {
        let expected: Vec<_> = script.iter().map(|(route, _)| verb.request(*route)).collect();
        assert_eq!(*self.requests.lock().unwrap(), expected);
    }
}

impl Verb {
    fn object(self) -> VirtualMachine {
        from_value(vm("7", self == Self::Put)).unwrap()
    }

    fn patch(self, ready: bool) -> Option<StatusPatch> {
        let operations = json!([{"op": "replace", "path": "/status/ready", "value": ready}]);
        match self {
            Self::Put => None,
            Self::MergePatch => Some(StatusPatch::Merge(json!({"status": {"ready": ready}}))),
            Self::JsonPatch => Some(StatusPatch::Json(from_value(operations).unwrap())),
        }
    }

    /// The exact request. Only the main resource is sent the precondition.
    fn request(self, route: Route) -> (String, Value) {
        let operation = json!({"op": "replace", "path": "/status/ready", "value": true});
        let precondition = json!({"op": "add", "path": "/metadata/resourceVersion", "value": "7"});
        let body = match (self, route) {
            (Self::Put, Main) => {
                json!([{"op": "add", "path": "/status", "value": {"ready": true}}, precondition])
            }
            (Self::Put, _) => json!(self.object()),
            (Self::MergePatch, Main) => {
                json!({"metadata": {"resourceVersion": "7"}, "status": {"ready": true}})
            }
            (Self::MergePatch, _) => json!({"status": {"ready": true}}),
            (Self::JsonPatch, Main) => json!([operation, precondition]),
            (Self::JsonPatch, _) => json!([operation]),
        };
        let method = if (self, route) == (Self::Put, Status) { "PUT" } else { "PATCH" };
        let suffix = if route == Status { "/status" } else { "" };
        (
            format!(
                "{method} /apis/kubevirt.io/v1/namespaces/default/virtualmachines/demo{suffix}"
            ),
            body,
        )
    }

    async fn write(
        self,
        writer: &AdaptiveWriter<VirtualMachine>,
    ) -> Result<VirtualMachine, WriteError> {
        match self.patch(true) {
            Some(patch) => writer.patch(&self.object(), &patch).await,
            None => writer.replace(&self.object()).await,
        }
    }
}

async fn writer_assuming(route: Route, server: &Server) -> AdaptiveWriter<VirtualMachine> {
    let writer = AdaptiveWriter::new(server.api());
    if route == Main {
        // Another task teaches it, through a writer that shares its knowledge.
        server.expect(&[(Status, Fails(404)), (Main, Stored)]);
        let other = writer.with_api(server.api());
        tokio::spawn(async move { Verb::Put.write(&other).await.unwrap() }).await.unwrap();
    }
    writer
}

fn summary(result: Result<VirtualMachine, WriteError>) -> String {
    match result {
        Ok(stored) => {
            assert_eq!(stored, from_value(vm("8", true)).unwrap());
            "ok".to_owned()
        }
        Err(error) => {
            assert!(error.source().unwrap().downcast_ref::<kube::Error>().is_some(), "{error:?}");
            error.code().map_or_else(|| error.to_string(), |code| code.to_string())
        }
    }
}

const RETRY: &str = "cannot write the status of virtualmachines \"default/demo\" through /status or \
    the main resource: the CRD's status subresource changed during the write; retry";

#[rstest]
#[case::status_works(&[(Status, Stored)], "ok", Status)]
#[case::status_is_gone(&[(Status, Fails(404)), (Main, Stored)], "ok", Main)]
#[case::object_is_gone(&[(Status, Fails(404)), (Main, Fails(404))], "404", Status)]
#[case::fallback_fails(&[(Status, Fails(404)), (Main, Fails(409))], "409", Status)]
#[case::fallback_is_dropped(&[(Status, Fails(404)), (Main, Dropped)], RETRY, Status)]
#[case::fallback_is_denied_by_us(&[(Status, Fails(404)), (Main, Denied("status-via-main"))], RETRY, Status)]
#[case::status_fails(&[(Status, Fails(403))], "403", Status)]
#[case::main_works(&[(Main, Stored)], "ok", Main)]
#[case::main_finds_no_object(&[(Main, Fails(404))], "404", Main)]
#[case::main_fails(&[(Main, Fails(409))], "409", Main)]
#[case::main_is_denied_by_another_rule(&[(Main, Denied("status-writer"))], "400", Main)]
#[case::status_is_back(&[(Main, Dropped), (Status, Stored)], "ok", Status)]
#[case::status_is_back_behind_a_webhook(&[(Main, DroppedButTouched), (Status, Stored)], "ok", Status)]
#[case::status_is_back_behind_us(&[(Main, Denied("status-via-main")), (Status, Stored)], "ok", Status)]
#[case::status_is_back_and_fails(&[(Main, Dropped), (Status, Fails(409))], "409", Status)]
#[case::no_third_request(&[(Main, Dropped), (Status, Fails(404))], "404", Status)]
#[tokio::test]
async fn adaptive(
    #[case] script: &[(Route, Answer)],
    #[case] result: &str,
    #[case] assumes_next: Route,
    #[values(Verb::Put, Verb::MergePatch, Verb::JsonPatch)] verb: Verb,
) {
    let server = Server::default();
    let writer = writer_assuming(script[0].0, &server).await;
    server.expect(script);
    assert_eq!(summary(verb.write(&writer).await), result);
    server.assert_asked(verb, script);
    assert_eq!(writer.route(), assumes_next);
}

#[rstest]
#[case::works(Stored, "ok")]
#[case::has_no_fallback(Fails(404), "404")]
#[tokio::test]
async fn strict(
    #[case] answer: Answer,
    #[case] result: &str,
    #[values(Verb::Put, Verb::MergePatch, Verb::JsonPatch)] verb: Verb,
) {
    let server = Server::default();
    let writer = StrictWriter::new(server.api());
    server.expect(&[(Status, answer)]);
    let written = match verb.patch(true) {
        Some(patch) => writer.patch(&verb.object(), &patch).await,
        None => writer.replace(&verb.object()).await,
    };
    assert_eq!(summary(written), result);
    server.assert_asked(verb, &[(Status, answer)]);
}

#[rstest]
#[tokio::test]
async fn a_patch_that_changes_nothing_is_not_sent_to_main(
    #[values(Verb::MergePatch, Verb::JsonPatch)] verb: Verb,
) {
    let server = Server::default();
    let writer = writer_assuming(Main, &server).await;
    server.expect(&[]);
    assert_eq!(
        writer.patch(&verb.object(), &verb.patch(false).unwrap()).await.unwrap(),
        verb.object()
    );
    server.assert_asked(verb, &[]);
    assert_eq!(writer.route(), Main);
}

#[rstest]
#[tokio::test]
async fn a_write_that_cannot_be_kept_whole_is_not_sent(#[values(Status, Main)] route: Route) {
    let server = Server::default();
    let writer = writer_assuming(route, &server).await;
    server.expect(&[]);
    let both = StatusPatch::Merge(json!({"spec": {"running": true}, "status": {"ready": true}}));
    let error = writer.patch(&Verb::MergePatch.object(), &both).await.unwrap_err();
    assert!(matches!(error, WriteError::OutsideStatus), "{error:?}");
    let error = writer.replace(&VirtualMachine::default()).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "the object has no metadata.name; pass one that was read from the server"
    );
    server.assert_asked(Verb::Put, &[]);
}

#[tokio::test]
async fn a_patch_that_the_callers_type_cannot_show_took_if_the_version_changed() {
    let server = Server::default();
    // A typed ReplicationController has no `status.ready`.
    let writer = AdaptiveWriter::new(Api::default_namespaced(server.api().into_client()));
    let object: k8s_openapi::api::core::v1::ReplicationController =
        from_value(vm("7", false)).unwrap();
    server.expect(&[(Status, Fails(404)), (Main, Stored)]);
    writer.patch(&object, &Verb::MergePatch.patch(true).unwrap()).await.unwrap();
    assert_eq!(writer.route(), Main);
}
