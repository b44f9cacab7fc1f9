//! A write is reported as done only if it was kept, and as lost only if it was not.

use std::fmt::Debug;

use k8s_openapi::api::core::v1::Node;
use kube::{Api, ResourceExt};
use rstest::rstest;
use serde_json::{from_value, json};
use statusguard_kube::{AdaptiveWriter, Route, StatusPatch, StrictWriter, WriteError};

use super::gadget::{Gadget, GadgetStatus, changed, json_patch, serve, status};

#[track_caller]
fn assert_lost(result: Result<impl Debug, WriteError>, paths: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(&format!("did not keep {paths}:")), "{message}");
}

#[tokio::test]
async fn a_pruned_field_is_reported_with_its_path() {
    let (_cluster, api) = serve(Route::Status).await;
    let writer = StrictWriter::new(api.clone());
    for novel in [true, false] {
        let gadget = changed(&api, |gadget| status(gadget).novel = Some(novel)).await;
        assert_lost(writer.replace(&gadget).await, "status.novel");
    }

    let gadget = api.get("demo").await.unwrap();
    let conditions = json!([{"type": "A"}, {"type": "B", "reason": "Why"}]);
    let merge = StatusPatch::Merge(json!({"status": {"count": 1, "conditions": conditions}}));
    assert_lost(writer.patch(&gadget, &merge).await, "status.conditions[1].reason");
    let append =
        json!([{"op": "add", "path": "/status/conditions/-", "value": {"type": "C", "age": 0}}]);
    assert_lost(writer.patch(&gadget, &json_patch(append)).await, "status.conditions[2].age");
    assert_eq!(api.get("demo").await.unwrap().status.unwrap().count, Some(1));

    // Neither a default, nor a null, nor a field that only the CRD has, is a loss.
    let gadget = changed(&api, |gadget| gadget.status = Some(GadgetStatus::default())).await;
    assert_eq!(writer.replace(&gadget).await.unwrap().status.unwrap().tier.unwrap(), "basic");
    let foreign = StatusPatch::Merge(json!({"status": {"foreign": "x", "tier": null}}));
    writer.patch(&gadget, &foreign).await.unwrap();
}

#[rstest]
#[tokio::test]
async fn replace_leaves_the_spec_alone(#[values(Route::Status, Route::Main)] route: Route) {
    let (cluster, api) = serve(route).await;
    let gadget = changed(&api, |gadget| status(gadget).count = Some(1)).await;
    AdaptiveWriter::new(api).replace(&gadget).await.unwrap();
    let stored = cluster.kubectl("get gadget demo").json();
    assert_eq!(stored["spec"], json!({"size": 1, "foreign": "kept"}));
    assert_eq!(stored["status"]["count"], 1);
}

#[rstest]
#[tokio::test]
async fn a_change_beside_the_status_is_reported(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (_cluster, api) = serve(route).await;
    let writer = AdaptiveWriter::new(api.clone());
    let replace =
        async |change: fn(&mut Gadget)| writer.replace(&changed(&api, change).await).await;
    assert_lost(replace(|gadget| gadget.spec.size = 2).await, "spec.size");
    assert_lost(replace(|gadget| gadget.spec.size = 0).await, "spec.size");
    let add_label = |gadget: &mut Gadget| drop(gadget.labels_mut().insert("new".into(), "".into()));
    assert_lost(replace(add_label).await, "metadata.labels.new");
    assert_lost(replace(|gadget| gadget.labels_mut().clear()).await, "metadata.labels.team");
    assert_lost(replace(|gadget| gadget.finalizers_mut().clear()).await, "metadata.finalizers[0]");

    // The type lacks `spec.foreign`, and makes up `spec.spare`.
    replace(|gadget| status(gadget).count = Some(1)).await.unwrap();
    replace(|gadget| gadget.annotations_mut().clear()).await.unwrap();
    replace(|gadget| gadget.managed_fields_mut().clear()).await.unwrap();
    // An object that was built only to carry a status asks for no removal.
    let carrier = |gadget: &mut Gadget| {
        let version = gadget.resource_version();
        *gadget = Gadget::new("demo", from_value(json!({"size": 0})).unwrap());
        gadget.metadata.resource_version = version;
    };
    replace(carrier).await.unwrap();
}

#[tokio::test]
async fn a_patch_is_judged_by_its_paths() {
    let (_cluster, api) = serve(Route::Status).await;
    let (writer, gadget) = (StrictWriter::new(api.clone()), api.get("demo").await.unwrap());
    // The caller's copy has no `spec.foreign`, so neither patch applies to it.
    let count = json!({"op": "add", "path": "/status", "value": {"count": 1}});
    let with =
        |op| json_patch(json!([{"op": op, "path": "/spec/foreign", "value": "kept"}, count]));
    let refused = writer.patch(&gadget, &with("replace")).await;
    assert!(matches!(refused, Err(WriteError::OutsideStatus)), "{refused:?}");
    writer.patch(&gadget, &with("test")).await.unwrap();
}

#[tokio::test]
async fn the_adaptive_writer_tells_pruning_and_defaults_from_a_wrong_route() {
    let (_cluster, api) = serve(Route::Main).await;
    let writer = AdaptiveWriter::new(api.clone());
    // The second time nothing changes, as if the status had been dropped.
    for _ in 0..2 {
        for writer in [&writer, &AdaptiveWriter::new(api.clone())] {
            let pruned = GadgetStatus { count: Some(1), novel: Some(true), ..Default::default() };
            let gadget = changed(&api, |gadget| gadget.status = Some(pruned)).await;
            assert_lost(writer.replace(&gadget).await, "status.novel");
            assert_eq!(writer.route(), Route::Main);
        }
    }
    let gadget = api.get("demo").await.unwrap();
    assert_eq!(gadget.status.as_ref().unwrap().count, Some(1));
    let novel = StatusPatch::Merge(json!({"status": {"novel": true}}));
    assert_lost(writer.patch(&gadget, &novel).await, "status.novel");

    for _ in 0..2 {
        let gadget = changed(&api, |gadget| gadget.status = Some(GadgetStatus::default())).await;
        assert_eq!(writer.replace(&gadget).await.unwrap().status.unwrap().tier.unwrap(), "basic");
    }
}

#[tokio::test]
async fn a_built_in_kind_may_respell_values_and_omit_zeros() {
    let (_cluster, gadgets) = serve(Route::Status).await;
    let api = Api::<Node>::all(gadgets.into_client());
    let node = from_value(json!({"metadata": {"name": "a"}})).unwrap();
    let node = api.create(&Default::default(), &node).await.unwrap();
    let ready = json!({"type": "Ready", "status": "True", "reason": "",
        "lastHeartbeatTime": "2026-01-01T02:00:00.5+02:00"});
    let capacity =
        json!({"cpu": "2000m", "memory": "1024Mi", "pods": 110, "a.b/c": "2.0", "storage": "1.10"});
    let patch = json!({"status": {"capacity": capacity, "conditions": [ready], "images": []}});
    let writer = StrictWriter::new(api);
    let mut node = writer.patch(&node, &StatusPatch::Merge(patch)).await.unwrap();
    assert_eq!(json!(node)["status"]["capacity"]["memory"], "1Gi");

    // A node's `/status` keeps labels, and drops the spec.
    node.labels_mut().insert("zone".into(), "a".into());
    let mut node = writer.replace(&node).await.unwrap();
    node.spec.get_or_insert_default().unschedulable = Some(true);
    assert_lost(writer.replace(&node).await, "spec.unschedulable");
}
