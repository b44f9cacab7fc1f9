//! The rules on pools and on their nodes.

use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_testkit::configs::ROLE;
use statusguard_testkit::fixtures::daemon_report;
use statusguard_testkit::{Write, merged};

use super::{Walk, Way};

fn infra(walk: &Walk, spec: Value) -> Write {
    walk.patch("infra", json!({"spec": spec}))
}

/// Gives a node these roles, and takes those that are `false` away.
pub fn roles(walk: &Walk, node: &str, roles: &[(&str, bool)]) -> Write {
    let label =
        |(role, has): &(&str, bool)| (format!("node-role.kubernetes.io/{role}"), has.then_some(""));
    walk.patch(node, json!({"metadata": {"labels": Value::from_iter(roles.iter().map(label))}}))
}

/// Both nodes of `infra` move to `worker`, and finish updating.
pub fn infra_emptied(walk: Walk) -> Walk {
    let target = walk.cluster.target_of("worker");
    let done = daemon_report(&[("currentConfig", &target), ("desiredConfig", &target)]);
    let empty =
        json!({"status": {"machineCount": 0, "updatedMachineCount": 0, "readyMachineCount": 0}});
    let moved = ["infra-1", "infra-2"].into_iter().fold(walk, |walk, node| {
        walk.passes(|at| roles(at, node, &[("infra", false), ("worker", true)]))
            .meanwhile(|cluster| cluster.patched(node, done.clone()))
    });
    moved.meanwhile(|cluster| cluster.patched("infra", empty))
}

pub const WAYS: &[Way] = &[
    (Rule::PoolConfigurationEmpty, |walk| {
        let reached = walk.cluster.object("infra")["status"]["configuration"].take();
        walk.forces(|at| infra(at, json!({"configuration": null})))
            .passes(|at| infra(at, json!({"configuration": reached})))
    }),
    (Rule::PoolMaxUnavailableInvalid, |walk| {
        walk.forces(|at| infra(at, json!({"maxUnavailable": "3"})))
            .passes(|at| infra(at, json!({"paused": true})))
            .passes(|at| infra(at, json!({"maxUnavailable": null})))
    }),
    (Rule::PoolSelectorInvalid, |walk| {
        let broken = json!({"matchExpressions": [{"key": "a", "operator": "In"}]});
        let configs = walk.cluster.object("infra")["spec"]["machineConfigSelector"].take();
        walk.forces(|at| {
            infra(at, json!({"nodeSelector": broken, "machineConfigSelector": broken}))
        })
        .passes(|at| infra(at, json!({"nodeSelector": {"matchExpressions": null}})))
        .passes(|at| infra(at, json!({"machineConfigSelector": configs})))
    }),
    (Rule::PoolBaseMissing, |walk| {
        let select = |at: &Walk, roles: &[&str]| {
            let expression = json!({"key": ROLE, "operator": "In", "values": roles});
            infra(at, json!({"machineConfigSelector": {"matchExpressions": [expression]}}))
        };
        walk.forces(|at| select(at, &["infra"])).passes(|at| select(at, &["worker", "infra"]))
    }),
    (Rule::PoolOverlap, |walk| {
        walk.forces(|at| roles(at, "infra-1", &[("gpu", true)]))
            .passes(|at| roles(at, "infra-1", &[("infra", false)]))
    }),
    (Rule::PoolOverlap, |walk| {
        let twin = json!({"metadata": {"name": "twin", "uid": "another"}, "spec": {"configuration": null}, "status": null});
        walk.forces(|at| Write::create(merged(at.cluster.object("infra"), twin)))
            .passes(|at| {
                at.patch("twin", json!({"spec": {"nodeSelector": {"matchLabels": {"rack": "a"}}}}))
            })
            .passes(|at| at.delete("twin"))
    }),
    (Rule::PoolInUse, |walk| {
        infra_emptied(walk.refuses(|at| at.delete("infra"))).passes(|at| at.delete("infra"))
    }),
    (Rule::PoolInUse, |walk| {
        let (pool, target) = (walk.cluster.object("infra"), walk.cluster.target_of("infra"));
        let (config, other) = (walk.cluster.object(&target), walk.cluster.target_of("worker"));
        walk.forces(|at| at.delete("infra"))
            .meanwhile(|cluster| cluster.without(&target))
            .passes(|at| at.patch("infra-1", daemon_report(&[("currentConfig", &other)])))
            .passes(|_| Write::create(merged(pool, json!({"status": null}))))
            .passes(|_| Write::create(config))
    }),
    (Rule::ConfigMissing, |walk| {
        let target = walk.cluster.target_of("infra");
        let lost = [("currentConfig", "rendered-gone"), ("desiredConfig", "rendered-gone")];
        walk.forces(|at| at.patch("infra-1", daemon_report(&lost)))
            .passes(|at| at.patch("infra-1", daemon_report(&[("currentConfig", &target)])))
            .passes(|at| at.patch("infra-1", daemon_report(&[("desiredConfig", &target)])))
            .forces(|at| infra(at, json!({"configuration": {"name": "rendered-gone"}})))
            .passes(|at| infra(at, json!({"configuration": {"name": target}})))
    }),
];
