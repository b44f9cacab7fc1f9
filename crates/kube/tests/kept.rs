//! What counts as kept, and when `update_status` writes, against a server that follows a script.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use kube::client::Body;
use kube::{Api, Client};
use rstest::rstest;
use serde_json::{Value, from_value, json};
use statusguard::kubevirt::VirtualMachine;
use statusguard_kube::{Conflicts, StatusPatch, StrictWriter, WriteError};

type Methods = Arc<Mutex<Vec<String>>>;

fn object(status: Value) -> Value {
    let metadata = json!({"name": "demo", "resourceVersion": "7"});
    json!({"metadata": metadata, "spec": {"running": true}, "status": status})
}

fn vm(status: Value) -> VirtualMachine {
    from_value(object(status)).unwrap()
}

/// A writer whose server answers each write with `code`, and else with `stored`.
fn writer(code: u16, stored: Value) -> (StrictWriter<VirtualMachine>, Methods) {
    let methods = Methods::default();
    let seen = methods.clone();
    let service = tower::service_fn(move |request: http::Request<Body>| {
        seen.lock().unwrap().push(request.method().to_string());
        let code = if request.method() == "GET" { 200 } else { code };
        let body = if code == 200 { stored.to_string() } else { "plain text".to_owned() };
        let response = http::Response::builder().status(code).body(Body::from(body.into_bytes()));
        std::future::ready(Ok::<_, Infallible>(response.unwrap()))
    });
    (StrictWriter::new(Api::default_namespaced(Client::new(service, "default"))), methods)
}

fn lost(result: Result<VirtualMachine, WriteError>) -> String {
    match result {
        Ok(_) => String::new(),
        Err(WriteError::NotKept { status, beside_status, .. }) => {
            [status, beside_status].concat().join(" ")
        }
        Err(other) => panic!("{other:?}"),
    }
}

#[rstest]
#[case::a_webhook_adds(json!({"a": [{"b": 1}]}), json!({"a": [{"x": 1}, {"b": 1, "c": 2}], "d": 3}), "")]
#[case::a_webhook_sorts(json!({"a": [2, 1]}), json!({"a": [1, 2]}), "")]
#[case::a_webhook_omits_zeros(json!({"a": 0, "b": {"c": ""}, "d": []}), json!({}), "")]
#[case::a_webhook_reverts(json!({"a": false, "b": "new"}), json!({"a": true, "b": "old"}), "status.a status.b")]
#[case::a_webhook_removes_an_item(json!({"a": [{"t": "A"}, {"t": "B"}]}), json!({"a": [{"t": "A"}]}), "status.a[1]")]
#[case::the_whole_status(json!({"a": 1}), json!(null), "status")]
#[case::a_number_respelt(json!({"a": 1.0}), json!({"a": 1}), "")]
#[case::large_numbers(json!({"a": u64::MAX}), json!({"a": u64::MAX - 1}), "status.a")]
#[case::a_quantity_respelt(json!({"a": "0.3", "b": "1.5Gi"}), json!({"a": "300m", "b": "1536Mi"}), "")]
#[case::another_quantity(json!({"a": "1G"}), json!({"a": "1Gi"}), "status.a")]
#[case::another_version(json!({"a": "1.1", "b": "1.10", "c": "2.0"}), json!({"a": "1.10", "b": "1.1", "c": "2"}), "status.a status.b status.c")]
#[case::another_id(json!({"a": "007", "b": "1e3", "c": 7}), json!({"a": "7", "b": "1000", "c": "7"}), "status.a status.b status.c")]
#[case::another_large_quantity(json!({"a": "9007199254740993k"}), json!({"a": "9007199254740992k"}), "status.a")]
#[case::the_next_float(json!({"a": 0.1 + 0.2}), json!({"a": 0.3}), "status.a")]
#[case::an_integer_rounded(json!({"a": u64::MAX}), json!({"a": u64::MAX as f64}), "status.a")]
#[case::a_time_cut_to_microseconds(json!({"a": "2026-01-01T00:00:00.1234567Z"}), json!({"a": "2026-01-01T00:00:00.123456Z"}), "")]
#[case::another_part_of_a_second(json!({"a": "2026-01-01T00:00:00.1Z"}), json!({"a": "2026-01-01T00:00:00.9Z"}), "status.a")]
#[case::another_time(json!({"a": "2026-01-01T00:00:01Z"}), json!({"a": "2026-01-01T00:00:00Z"}), "status.a")]
#[tokio::test]
async fn a_status_is_kept_if_the_stored_one_holds_it(
    #[case] sent: Value,
    #[case] stored: Value,
    #[case] paths: &str,
) {
    let (writer, _) = writer(200, object(stored));
    assert_eq!(lost(writer.replace(&vm(sent.clone())).await), paths);
    let patch = StatusPatch::Merge(json!({"status": sent}));
    assert_eq!(lost(writer.patch(&vm(json!({})), &patch).await), paths);
    let (writer, empty) = (writer.with_field_manager("a"), vm(json!({})));
    assert_eq!(lost(writer.apply(&empty, &sent, Conflicts::Force).await), paths);
}

/// Operations written as `op path [value or from]`, with commas between them.
fn json_patch(operations: &str) -> StatusPatch {
    let operations = operations.split(", ").map(|operation| {
        let words = Vec::from_iter(operation.split(' '));
        json!({"op": words[0], "path": words[1], "value": words.get(2), "from": words.get(2)})
    });
    StatusPatch::Json(from_value(operations.collect()).unwrap())
}

#[rstest]
#[case::pruned("add /status/a x, add /status/b y", json!({"a": "x"}), "status.b")]
#[case::escaped("add /status/a~1b x", json!({}), "status.a/b")]
#[case::a_number_as_a_key("add /status/0 x", json!({"0": "x"}), "")]
#[case::overwritten("add /status/a x, replace /status/a y", json!({"a": "y"}), "")]
#[case::removed_again("add /status/a x, remove /status/a", json!({}), "")]
#[case::appended_and_removed("add /status/l/- x, remove /status/l/0", json!({"l": []}), "")]
#[case::appended_and_changed("add /status/l/- x, replace /status/l/0 y", json!({"l": ["y"]}), "")]
#[case::far_past_the_end("add /status/l/99999999999 x", json!({"l": ["x"]}), "")]
#[case::moved_and_pruned("move /status/b /status/old", json!({}), "status.b")]
#[case::copied_from_a_newer_object("copy /status/b /status/old", json!({"b": "newer"}), "")]
#[case::copied_from_the_spec("test /spec/x y, copy /status/b /spec/running", json!({"b": true}), "")]
#[case::with_a_precondition("replace /metadata/resourceVersion 7", json!({}), "")]
#[tokio::test]
async fn a_json_patch_is_held_to_what_it_leaves(
    #[case] operations: &str,
    #[case] stored: Value,
    #[case] paths: &str,
) {
    let (writer, _) = writer(200, object(stored));
    assert_eq!(lost(writer.patch(&vm(json!({"old": "x"})), &json_patch(operations)).await), paths);
}

#[rstest]
#[case::does_not_apply(json_patch("remove /spec/unseen"))]
#[case::after_a_failing_test(json_patch("test /status/a x, add /metadata/labels x"))]
#[case::moves_out_of_the_spec(json_patch("move /status/a /spec/running"))]
#[case::a_longer_name(json_patch("add /statuses x"))]
#[case::the_root(json_patch("replace  x"))]
#[case::removes_what_the_copy_lacks(StatusPatch::Merge(json!({"spec": {"unseen": null}})))]
#[case::not_an_object(StatusPatch::Merge(json!([])))]
#[tokio::test]
async fn a_patch_that_reaches_outside_is_not_sent(#[case] patch: StatusPatch) {
    let (writer, methods) = writer(200, object(json!({})));
    let refused = writer.patch(&vm(json!({})), &patch).await;
    assert!(matches!(refused, Err(WriteError::OutsideStatus)), "{refused:?}");
    assert!(methods.lock().unwrap().is_empty());
}

#[rstest]
#[case::still_so(true, "")]
#[case::no_longer_so(false, "spec.running")]
#[tokio::test]
async fn a_merge_patch_may_repeat_the_copy(#[case] running: bool, #[case] paths: &str) {
    let (writer, _) = writer(200, json!({"spec": {"running": running}}));
    let patch = StatusPatch::Merge(json!({"spec": {"running": true}}));
    assert_eq!(lost(writer.patch(&vm(json!({})), &patch).await), paths);
}

#[tokio::test]
async fn the_error_names_a_few_paths_and_each_cause() {
    let (writer, _) = writer(200, object(json!({})));
    let mut sent = vm(json!({"a\n": 1, "b": 1, "c": 1, "d": 1, "e": 1, "f": 1, "g": 1}));
    sent.spec.insert("new".into(), 1.into());
    assert_eq!(
        writer.replace(&sent).await.unwrap_err().to_string(),
        "virtualmachines \"default/demo\" was written through /status, but \
         the server did not keep status.a\\n, status.b, status.c, status.d, status.e and 2 more: \
         update the CRD if its schema is out of date, or else look for a webhook; and the server did \
         not keep spec.new: that is no part of the status, so write it by itself"
    );
}

#[rstest]
#[case::nothing_changes(json!({"ready": true}), 200, Ok(()), "")]
#[case::written(json!({}), 200, Ok(()), "PATCH")]
#[case::another_error(json!({}), 403, Err(403), "PATCH")]
#[case::the_fresh_copy_needs_nothing(json!({}), 409, Ok(()), "PATCH GET")]
#[tokio::test]
async fn update_status_asks_no_more_than_it_must(
    #[case] status: Value,
    #[case] code: u16,
    #[case] result: Result<(), u16>,
    #[case] asked: &str,
) {
    let (writer, methods) = writer(code, object(json!({"ready": true})));
    let object = vm(status);
    let updated =
        writer.update_status(&object, |status| _ = status.insert("ready".into(), true.into()));
    assert_eq!(updated.await.map(drop).map_err(|error| error.code().unwrap()), result);
    assert_eq!(methods.lock().unwrap().join(" "), asked);
}

#[tokio::test]
async fn update_status_gives_up_after_ten_conflicts() {
    let (writer, methods) = writer(409, object(json!({"a": 1})));
    let error =
        writer.update_status(&vm(json!({"a": 1})), |status| status.clear()).await.unwrap_err();
    assert_eq!(error.code(), Some(409));
    assert_eq!(methods.lock().unwrap().join(" "), ["PATCH"; 10].join(" GET "));
}

#[tokio::test]
async fn an_apply_needs_a_field_manager() {
    let (writer, _) = writer(200, object(json!({})));
    let refused = writer.apply(&vm(json!({})), &json!({}), Conflicts::Fail).await;
    assert!(matches!(refused, Err(WriteError::NoFieldManager)), "{refused:?}");
}
