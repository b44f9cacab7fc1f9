//! What follows a conflict, against a server that follows a script.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use kube::client::Body;
use kube::{Api, Client};
use serde_json::{Value, from_value, json};
use statusguard::kubevirt::VirtualMachine;
use statusguard::operator::Operator;
use statusguard_kube::{StatusPatch, StrictWriter, SyncError, Synced, sync_operator};

/// Each request's method and body.
type Requests = Arc<Mutex<Vec<(String, Value)>>>;

/// A server that answers with these codes in turn, and then with 200. A GET finds `stored`, and a
/// write that succeeds replaces it.
fn server(codes: &[u16], stored: Value) -> (Client, Requests) {
    let requests = Requests::default();
    let (seen, codes, stored) = (requests.clone(), codes.to_vec(), Arc::new(Mutex::new(stored)));
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let (seen, codes, stored) = (seen.clone(), codes.clone(), stored.clone());
        async move {
            let method = request.method().to_string();
            let body = request.into_body().collect_bytes().await.unwrap();
            let body: Value = serde_json::from_slice(&body).unwrap_or_default();
            let (mut seen, mut stored) = (seen.lock().unwrap(), stored.lock().unwrap());
            let code = codes.get(seen.len()).copied().unwrap_or(200);
            if code == 200 && method != "GET" {
                json_patch::merge(&mut stored, &body);
            }
            seen.push((method, body));
            let answer = if code == 200 { stored.clone() } else { json!({"code": code}) };
            let body = Body::from(answer.to_string().into_bytes());
            Ok::<_, Infallible>(http::Response::builder().status(code).body(body).unwrap())
        }
    });
    (Client::new(service, "default"), requests)
}

fn methods(requests: &Requests) -> String {
    Vec::from_iter(requests.lock().unwrap().iter().map(|(method, _)| method.clone())).join(" ")
}

fn vm(version: &str, status: Value) -> Value {
    json!({"metadata": {"name": "demo", "uid": "u", "resourceVersion": version}, "status": status})
}

fn writer_and_stale_copy(client: Client) -> (StrictWriter<VirtualMachine>, VirtualMachine) {
    (StrictWriter::new(Api::default_namespaced(client)), from_value(vm("7", json!({}))).unwrap())
}

#[tokio::test]
async fn each_conflict_is_followed_by_a_longer_pause() {
    let (client, _) = server(&[409, 200].repeat(5), vm("8", json!({})));
    let ((writer, stale), mut runs) = (writer_and_stale_copy(client), Vec::new());
    let updated = writer.update_status(&stale, |status| {
        runs.push(Instant::now());
        status.insert("ready".into(), true.into());
    });
    updated.await.unwrap();
    assert_eq!(runs.len(), 6);
    for (pair, least) in runs.windows(2).zip([10, 20, 40, 80, 160]) {
        assert!(pair[1] - pair[0] >= Duration::from_millis(least));
    }
}

#[tokio::test]
async fn the_caller_gets_the_result_of_the_run_that_counted() {
    let (client, requests) = server(&[409], vm("8", json!({"owner": "rival"})));
    let (writer, stale) = writer_and_stale_copy(client);
    let claim = writer.update_status_with(&stale, |vm, status| {
        (vm.metadata.resource_version.clone(), status.entry("owner").or_insert("me".into()).clone())
    });
    assert_eq!(claim.await.unwrap().1, (Some("8".into()), json!("rival")));
    assert_eq!(methods(&requests), "PATCH GET");
}

#[tokio::test]
async fn a_merge_patch_keeps_its_precondition_to_the_last_attempt() {
    let (client, requests) = server(&[409, 200].repeat(20), vm("8", json!({})));
    let (writer, stale) = writer_and_stale_copy(client);
    let patch = StatusPatch::Merge(json!({"status": {"ready": true}}));
    assert_eq!(writer.patch(&stale, &patch).await.unwrap_err().code(), Some(409));
    let requests = requests.lock().unwrap();
    let versions = requests.iter().step_by(2).map(|(_, body)| &body["metadata"]["resourceVersion"]);
    assert_eq!(Value::from_iter(versions.cloned()), json!([&["7"][..], &["8"; 19]].concat()));
}

/// Runs a sync of one step, and gives how often that ran and what was asked.
async fn sync(codes: &[u16]) -> (Result<Synced, SyncError>, usize, String) {
    let (client, requests) = server(codes, json!({"metadata": {"name": "backup"}}));
    let (operator, mut runs) = (Operator::new("backup", "backup", "1"), 0);
    let step = |_| {
        runs += 1;
        std::future::ready(Ok::<_, String>(()))
    };
    let result = sync_operator(&client, &operator, &["agents"], step, Vec::new).await;
    (result, runs, methods(&requests))
}

#[tokio::test]
async fn a_sync_outlasts_conflicts_and_runs_its_steps_once() {
    let (result, runs, asked) = sync(&[404, 409, 200, 409, 200, 200, 200, 409]).await;
    assert!(matches!(result, Ok(Synced::Reported(_))), "{result:?}");
    assert_eq!((runs, &*asked), (1, "GET POST GET PUT GET PUT GET PUT GET PUT"));
}

#[tokio::test]
async fn a_sync_gives_up_after_ten_conflicts() {
    let (result, runs, asked) = sync(&[200, 409].repeat(10)).await;
    assert!(matches!(result, Err(SyncError::Write(error)) if error.code() == Some(409)));
    assert_eq!((runs, asked), (0, ["GET PUT"; 10].join(" ")));
}

#[tokio::test]
async fn a_syncs_error_names_the_object_and_the_right_that_is_missing() {
    for (codes, right) in [
        (&[403][..], "get clusteroperators"),
        (&[404, 403], "create clusteroperators"),
        (&[200, 403], "update clusteroperators/status"),
    ] {
        let text = sync(codes).await.0.unwrap_err().to_string();
        assert!(text.contains(r#"clusteroperators "backup""#) && text.ends_with(right), "{text}");
    }
}
