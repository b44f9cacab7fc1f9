//! The rules on a ClusterVersion's spec.

use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_testkit::Write;
use statusguard_testkit::fixtures::{image, release, version, visit};

use super::{Walk, Way};

fn ask(walk: &Walk, update: Value) -> Write {
    walk.patch("version", json!({"spec": {"desiredUpdate": update}}))
}

/// The operator has begun to move the cluster there from 4.18.5.
fn begun(walk: Walk, target: &str) -> Walk {
    let history = [visit(target, "Partial"), visit("4.18.5", "Completed")];
    let status = json!({"desired": release(target), "history": history, "availableUpdates": null});
    walk.meanwhile(|cluster| cluster.patched("version", json!({"status": status})))
}

pub const WAYS: &[Way] = &[
    // Nothing turns it off, but it blocks no later write.
    (Rule::ChangeIrreversible, |walk| {
        walk.forces(|_| Write::create(crate::cluster_settings::gate("CustomNoUpgrade", None)))
            .passes(|at| {
                at.patch("cluster", json!({"spec": {"customNoUpgrade": {"enabled": ["A"]}}}))
            })
    }),
    (Rule::UpdateInvalid, |walk| {
        walk.forces(|at| ask(at, json!({"version": "v4.19"})))
            .passes(|at| at.patch("version", json!({"spec": {"channel": "fast-4.19"}})))
            .passes(|at| ask(at, Value::Null))
    }),
    (Rule::UpdateMismatch, |walk| {
        walk.forces(|at| ask(at, json!({"version": "4.18.9", "image": image("4.18.5")})))
            .passes(|at| ask(at, json!({"image": null})))
    }),
    (Rule::UpdateDowngrade, |walk| {
        walk.forces(|at| ask(at, release("4.16.9"))).passes(|at| ask(at, Value::Null))
    }),
    (Rule::UpdateDowngrade, |walk| {
        let walk = walk.forces(|at| ask(at, release("4.16.9")));
        begun(walk, "4.16.9").passes(|at| ask(at, release("4.18.5")))
    }),
    (Rule::UpdateSkipsMinor, |walk| {
        walk.forces(|at| ask(at, release("4.20.1")))
            .passes(|at| ask(at, release("4.18.5")))
            .passes(|at| ask(at, release("4.19.2")))
    }),
    (Rule::UpdateSkipsMinor, |walk| {
        let walk = walk.forces(|at| ask(at, release("4.20.1")));
        begun(walk, "4.20.1").passes(|at| ask(at, release("4.20.3")))
    }),
    (Rule::VersionClusterId, |walk| {
        let id = |at: &Walk, id: Value| at.patch("version", json!({"spec": {"clusterID": id}}));
        walk.forces(|at| id(at, "my-cluster".into()))
            .passes(|at| id(at, version()["spec"]["clusterID"].take()))
    }),
    (Rule::VersionDeleted, |walk| {
        let restored = || version()["status"].take();
        let bare = statusguard_testkit::merged(version(), json!({"status": null}));
        walk.forces(|at| at.delete("version")).passes(|_| Write::create(bare)).passes(|at| {
            at.patch("version", json!({"status": restored()})).on_status().by("system:admin")
        })
    }),
];
