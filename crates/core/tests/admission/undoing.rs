//! When a denied write to the spec or labels of a pool, a node or a config is forced through, its
//! exact undoing is never denied.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::configs::{ROLE, config, file, files, ignition};
use statusguard_testkit::{Write, merged, scenes};

use crate::cluster::FakeCluster;
use crate::outcome;

/// Pools at rest, one that has never rendered, and a node that is still on an older config.
fn cluster(release: &str) -> FakeCluster {
    let cluster = FakeCluster::of(scenes::cluster_on(release));
    let older = json!({"metadata": {"name": "rendered-worker-older"}});
    let older = merged(cluster.object(&cluster.target_of("worker")), older);
    let behind =
        json!({"machineconfiguration.openshift.io/currentConfig": "rendered-worker-older"});
    let unrendered = json!({
        "metadata": {"name": "edge"},
        "spec": {"configuration": null, "nodeSelector": {"matchLabels": {"node-role.kubernetes.io/gpu": null, "edge": ""}}},
        "status": null,
    });
    let unrendered = merged(cluster.object("gpu"), unrendered);
    let cluster = cluster.patched("worker-1", json!({"metadata": {"annotations": behind}}));
    cluster.with(older).with(unrendered)
}

fn edits(kind: &str) -> Vec<Value> {
    let spec = |spec| json!({"spec": spec});
    let label = |key: &str, value: Value| json!({"metadata": {"labels": {key: value}}});
    let role = |name: &str| format!("node-role.kubernetes.io/{name}");
    let storage = |storage| spec(ignition(json!({"storage": storage})));
    let version = |version| spec(json!({"config": {"ignition": {"version": version}}}));
    match kind {
        "Node" => ["infra", "gpu", "worker", "master"]
            .into_iter()
            .flat_map(|name| [label(&role(name), json!("")), label(&role(name), Value::Null)])
            .collect(),
        "MachineConfigPool" => vec![
            spec(json!({"configuration": null})),
            spec(json!({"configuration": {"name": "rendered-gone"}})),
            spec(json!({"maxUnavailable": "3"})),
            spec(json!({"paused": true})),
            spec(json!({"machineConfigSelector": null})),
            spec(json!({"nodeSelector": {"matchExpressions": [{"key": "a", "operator": "In"}]}})),
            spec(
                json!({"nodeSelector": {"matchLabels": null, "matchExpressions": [{"key": role("worker"), "operator": "Exists"}]}}),
            ),
        ],
        _ => vec![
            storage(json!({"disks": [{"device": "/dev/sdc"}]})),
            storage(json!({"disks": null})),
            storage(json!({"directories": [{"path": "/var/a"}]})),
            storage(json!({"files": [{"path": "/etc/a", "append": [{"source": "data:,a"}]}]})),
            spec(files(json!([merged(file("/etc/a", "on"), json!({"mode": 644}))]))),
            spec(ignition(json!({"passwd": {"users": [{"name": "ops"}]}}))),
            spec(json!({"config": null})),
            spec(json!({"fips": true})),
            spec(json!({"kernelType": "realtime", "extensions": ["kernel-devel"]})),
            spec(json!({"kernelArguments": ["nosmt"]})),
            spec(json!({"extensions": ["htop"]})),
            version("3.2"),
            version("3.2.0"),
            version("3.5.0"),
            version("3.6.0"),
            label(ROLE, json!("infra")),
            label(ROLE, json!("master")),
            label(ROLE, json!("gpu")),
            label(ROLE, Value::Null),
        ],
    }
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Edit,
    CreateConfig,
    DeleteConfig,
}

/// The object before the write, if there was one, and the write.
fn write_to(
    cluster: &FakeCluster,
    operation: Operation,
    object: Index,
    picks: &[Index],
) -> (Option<Value>, Write) {
    let edited = |object: Value| {
        let edits = edits(object["kind"].as_str().unwrap());
        picks.iter().fold(object, |object, pick| merged(object, pick.get(&edits).clone()))
    };
    let mut objects = cluster.objects.clone();
    objects.retain(|it| matches!(operation, Operation::Edit) || it["kind"] == "MachineConfig");
    let stored = object.get(&objects).clone();
    match operation {
        Operation::Edit => (Some(stored.clone()), Write::put(stored.clone(), edited(stored))),
        Operation::DeleteConfig => (Some(stored.clone()), Write::delete(stored)),
        Operation::CreateConfig => {
            (None, Write::create(edited(config("60-new", "worker", json!({})))))
        }
    }
}

/// Puts back the spec and the labels, and leaves what the controllers have written since.
fn undoing(cluster: &FakeCluster, original: Option<Value>, forced: &Write) -> Write {
    let now = || cluster.object(forced.request["name"].as_str().unwrap());
    match original {
        None => Write::delete(now()),
        Some(original) if forced.request["operation"] == "DELETE" => Write::create(original),
        Some(original) => {
            let mut restored = now();
            restored["spec"] = original["spec"].clone();
            restored["metadata"]["labels"] = original["metadata"]["labels"].clone();
            Write::put(now(), restored)
        }
    }
}

#[test]
fn the_undoing_of_a_forced_write_is_never_denied() {
    let forced_rules = RefCell::new(BTreeSet::new());
    let clusters =
        ["4.14.1", "4.18.5", "5.1.0", ""].map(|release| (release, cluster(release).objects));
    let operations = prop_oneof![6 => Just(Operation::Edit), 1 => Just(Operation::CreateConfig), 1 => Just(Operation::DeleteConfig)];
    let picks = prop::collection::vec(any::<Index>(), 1..3);
    proptest!(seeded(1500), |(release: Index, operation in operations, object: Index, picks in picks)| {
        let (release, objects) = release.get(&clusters);
        let cluster = FakeCluster::of(objects.clone());
        let (original, forced) = write_to(&cluster, operation, object, &picks);
        let denied = outcome(&cluster.verdict(&forced)).deny;
        if denied.is_empty() {
            return Ok(());
        }
        let later = FakeCluster::of(objects.clone()).after(&forced).rendered();
        let at_once = cluster.after(&forced);
        for cluster in [at_once, later] {
            let verdict = cluster.verdict(&undoing(&cluster, original.clone(), &forced));
            prop_assert!(verdict.allowed, "{denied:?} on {release:?}: {}\n{verdict:#?}", forced.request["object"]);
        }
        forced_rules.borrow_mut().extend(denied);
    });
    let expected = [
        "config-in-use",
        "config-invalid",
        "config-irreconcilable",
        "config-missing",
        "pool-base-missing",
        "pool-configuration-empty",
        "pool-max-unavailable-invalid",
        "pool-overlap",
        "pool-selector-invalid",
    ];
    assert_eq!(Vec::from_iter(forced_rules.take()), expected);
}
