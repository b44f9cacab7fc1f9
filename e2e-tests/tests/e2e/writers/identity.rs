//! A write reaches the object that was meant, and no other.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kube::api::Patch;
use kube::client::Body;
use kube::{Api, Client};
use rstest::rstest;
use serde_json::json;
use statusguard_e2e::wait_until;
use statusguard_kube::{AdaptiveWriter, Conflicts, Route, StatusPatch, StrictWriter};

use super::gadget::json_patch;
use super::meter::{Meter, create, in_namespace, noted, serve, stored_status};

fn merge(note: &str) -> StatusPatch {
    StatusPatch::Merge(json!({"status": {"note": note}}))
}

fn add(note: &str) -> StatusPatch {
    json_patch(json!([{"op": "add", "path": "/status", "value": {"note": note}}]))
}

#[rstest]
#[tokio::test]
async fn a_write_goes_to_the_objects_own_namespace(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (_cluster, all) = serve(route).await;
    let (own, other) = (in_namespace(&all, "default"), in_namespace(&all, "kube-public"));
    create(&other).await;
    for api in [&all, &other] {
        let (writer, first) = (AdaptiveWriter::new(api.clone()), create(&own).await);
        let meter = writer.patch(&first, &merge("a")).await.unwrap();
        let mut meter = writer.patch(&meter, &add("b")).await.unwrap();
        noted("c")(meter.status.as_mut().unwrap());
        writer.replace(&meter).await.unwrap();
        // This copy is stale, so the object is fetched too.
        writer.update_status(&first, |status| status.count += 1).await.unwrap();
        assert_eq!(stored_status(&own).await, json!({"note": "c", "count": 1}));
        if route == Route::Status {
            let strict = StrictWriter::new(api.clone()).with_field_manager("a");
            strict.apply(&first, &json!({"note": "d"}), Conflicts::Force).await.unwrap();
            assert_eq!(stored_status(&own).await["note"], "d");
        }
    }
    assert!(stored_status(&other).await.is_null());
}

#[rstest]
#[tokio::test]
async fn a_deleted_object_is_a_404_even_for_a_patch_that_changes_nothing(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (_cluster, all) = serve(route).await;
    let api = in_namespace(&all, "default");
    let writer = AdaptiveWriter::new(api.clone());
    let meter = writer.update_status(&create(&api).await, noted("a")).await.unwrap();
    writer.patch(&meter, &merge("a")).await.unwrap();
    api.delete("demo", &Default::default()).await.unwrap();
    for patch in [merge("a"), merge("b"), add("b")] {
        assert_eq!(writer.patch(&meter, &patch).await.unwrap_err().code(), Some(404));
    }
}

#[rstest]
#[tokio::test]
async fn a_namesake_is_a_409_and_is_not_written(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (_cluster, all) = serve(route).await;
    let api = in_namespace(&all, "default");
    let writer = AdaptiveWriter::new(api.clone());
    let gone = writer.update_status(&create(&api).await, noted("a")).await.unwrap();
    create(&api).await;
    let mut results = vec![
        writer.patch(&gone, &merge("a")).await,
        writer.patch(&gone, &merge("b")).await,
        writer.patch(&gone, &add("b")).await,
        writer.replace(&gone).await,
        writer.update_status(&gone, noted("b")).await,
    ];
    if route == Route::Status {
        let strict = StrictWriter::new(api.clone()).with_field_manager("a");
        results.push(strict.apply(&gone, &json!({"note": "b"}), Conflicts::Force).await);
    }
    for result in results {
        assert_eq!(result.unwrap_err().code(), Some(409));
    }
    assert!(stored_status(&api).await.is_null());
}

#[tokio::test]
async fn a_patch_from_a_stale_copy_gets_through_a_crowd_and_needs_no_right_to_get() {
    let (cluster, all) = serve(Route::Status).await;
    let api = in_namespace(&all, "default");
    let (writer, stale) = (StrictWriter::new(api.clone()), create(&api).await);
    let patches = Vec::from_iter((0..40).map(|rival| merge(&rival.to_string())));
    let rivals = patches.iter().map(|patch| writer.patch(&stale, patch));
    futures::future::try_join_all(rivals).await.unwrap();

    cluster.kubectl("create role patcher --verb=patch --resource=meters/status").succeed();
    cluster.kubectl("create rolebinding patcher --role=patcher --user=patcher").succeed();
    let can = "auth can-i patch meters --subresource=status --as=patcher";
    wait_until("the role applies", || cluster.kubectl(can).run().succeeded);
    let mut config = cluster.config("patcher").await;
    config.auth_info.impersonate_groups = None;
    let patcher = StrictWriter::new(Api::<Meter>::default_namespaced(config.try_into().unwrap()));
    let patcher = patcher.with_field_manager("a");
    patcher.patch(&stale, &merge("mine")).await.unwrap();
    assert_eq!(stored_status(&api).await["note"], "mine");

    create(&api).await;
    let results = [
        patcher.patch(&stale, &merge("mine")).await,
        patcher.patch(&stale, &add("mine")).await,
        patcher.apply(&stale, &json!({"note": "mine"}), Conflicts::Force).await,
    ];
    assert_eq!(stored_status(&api).await, json!(null));
    assert_eq!(results.map(|result| result.unwrap_err().code()), [Some(409); 3]);
}

/// A client of the same server. Before each of its patches a rival writes the object, and before
/// the sixth the object is created again.
fn outrun(api: &Api<Meter>) -> Api<Meter> {
    let (api, patches) = (api.clone(), Arc::new(AtomicUsize::new(0)));
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let (api, patches) = (api.clone(), patches.clone());
        async move {
            if request.method() == "PATCH" {
                let earlier = patches.fetch_add(1, Ordering::Relaxed);
                if earlier == 5 {
                    create(&api).await;
                } else {
                    let rival = Patch::Merge(json!({"spec": {"size": earlier}}));
                    api.patch("demo", &Default::default(), &rival).await.unwrap();
                }
            }
            api.into_client().send(request).await
        }
    });
    Api::default_namespaced(Client::new(service, "default"))
}

#[tokio::test]
async fn no_number_of_conflicts_lets_a_write_reach_a_namesake() {
    let (_cluster, all) = serve(Route::Status).await;
    let api = in_namespace(&all, "default");
    let writer = || StrictWriter::new(outrun(&api)).with_field_manager("a");
    let patched = writer().patch(&create(&api).await, &merge("a")).await;
    assert_eq!(stored_status(&api).await, json!(null));
    let applied =
        writer().apply(&create(&api).await, &json!({"note": "a"}), Conflicts::Force).await;
    assert_eq!(stored_status(&api).await, json!(null));
    assert_eq!([patched, applied].map(|result| result.unwrap_err().code()), [Some(409); 2]);
}
