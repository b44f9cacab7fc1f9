//! `update_status`, dry runs, field managers and server-side apply.

use kube::{Api, ResourceExt};
use rstest::rstest;
use serde_json::json;
use statusguard_kube::{AdaptiveWriter, Conflicts, Route, StatusPatch, StrictWriter, WriteError};

use super::gadget::{Gadget, GadgetStatus, changed, serve, status};

fn count_one(status: &mut GadgetStatus) {
    *status.count.get_or_insert(0) += 1;
}

async fn stored_count(api: &Api<Gadget>) -> Option<u32> {
    api.get("demo").await.unwrap().status?.count
}

#[rstest]
#[tokio::test]
async fn rivals_with_stale_copies_lose_no_update_and_no_field(
    #[values(Route::Status, Route::Main)] route: Route,
) {
    let (cluster, api) = serve(route).await;
    let writer = AdaptiveWriter::new(api.clone()).with_field_manager("counter");
    let stale = api.get("demo").await.unwrap();
    writer
        .patch(&stale, &StatusPatch::Merge(json!({"status": {"foreign": "kept"}})))
        .await
        .unwrap();

    let rivals = Vec::from_iter((0..6).map(|_| {
        let (writer, stale) = (writer.clone(), stale.clone());
        tokio::spawn(async move { writer.update_status(&stale, count_one).await.unwrap() })
    }));
    futures::future::try_join_all(rivals).await.unwrap();
    let stored = cluster.kubectl("get gadget demo").json();
    assert_eq!(stored["status"], json!({"count": 6, "foreign": "kept", "tier": "basic"}));
    assert_eq!(stored["spec"], json!({"size": 1, "foreign": "kept"}));

    let gadget = api.get("demo").await.unwrap();
    assert!(
        gadget.managed_fields().iter().any(|entry| entry.manager.as_deref() == Some("counter"))
    );
    let rehearsal = writer.with_api(api.clone()).dry_run();
    let rehearsed = rehearsal.update_status(&gadget, count_one).await.unwrap();
    assert_eq!(rehearsed.status.unwrap().count, Some(7));
    rehearsal.replace(&changed(&api, |gadget| count_one(status(gadget))).await).await.unwrap();
    let pruned = rehearsal.update_status(&gadget, |status| status.novel = Some(true)).await;
    assert!(
        matches!(pruned, Err(WriteError::NotKept { status, .. }) if status == ["status.novel"])
    );
    assert_eq!(stored_count(&api).await, Some(6));

    writer.update_status(&gadget, |status| status.count = None).await.unwrap();
    assert_eq!(stored_count(&api).await, None);
}

#[tokio::test]
async fn an_apply_owns_its_fields_and_a_namesake_is_not_updated() {
    let (cluster, api) = serve(Route::Status).await;
    let gadget = api.get("demo").await.unwrap();
    let by = |manager: &str| StrictWriter::new(api.clone()).with_field_manager(manager);
    let count = |count| GadgetStatus { count: Some(count), ..GadgetStatus::default() };
    by("a").apply(&gadget, &json!({"count": 1, "note": "a's"}), Conflicts::Fail).await.unwrap();
    let conflict = by("b").apply(&gadget, &count(2), Conflicts::Fail).await.unwrap_err();
    assert_eq!(conflict.code(), Some(409));
    by("b").apply(&gadget, &count(2), Conflicts::Force).await.unwrap();
    by("b").dry_run().apply(&gadget, &count(3), Conflicts::Force).await.unwrap();
    by("a").apply(&gadget, &json!({"foreign": "x"}), Conflicts::Fail).await.unwrap();
    let stored = cluster.kubectl("get gadget demo").json();
    assert_eq!(stored["status"], json!({"count": 2, "foreign": "x", "tier": "basic"}));
    let unknown = by("a").apply(&gadget, &json!({"novel": true}), Conflicts::Fail).await;
    assert!(format!("{unknown:?}").contains("status.novel"), "{unknown:?}");

    cluster.kubectl("patch gadget demo").merge(json!({"metadata": {"finalizers": null}})).succeed();
    cluster.kubectl("delete gadget demo").succeed();
    api.create(&Default::default(), &Gadget::new("demo", gadget.spec.clone())).await.unwrap();
    assert_eq!(by("a").update_status(&gadget, count_one).await.unwrap_err().code(), Some(409));
    assert_eq!(stored_count(&api).await, None);
}
