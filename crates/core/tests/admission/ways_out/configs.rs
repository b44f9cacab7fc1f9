//! The rules on MachineConfigs.

use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_testkit::configs::{ROLE, config, ignition};
use statusguard_testkit::fixtures::daemon_report;
use statusguard_testkit::{Write, merged};

use super::pools::{infra_emptied, roles};
use super::{Walk, Way};

fn create(name: &str, spec: Value) -> Write {
    Write::create(config(name, "infra", spec))
}

fn storage(storage: Value) -> Value {
    ignition(json!({"storage": storage}))
}

fn disk() -> Value {
    storage(json!({"disks": [{"device": "/dev/sdc"}]}))
}

/// Three mistakes are undone one at a time, in each way that there is.
fn back_out(walk: Walk) -> Walk {
    let rendered = |walk: Walk| walk.meanwhile(|cluster| cluster.rendered());
    let walk = walk
        .forces(|_| create("60-disk", disk()))
        .forces(|_| create("60-fips", json!({"fips": true})))
        .forces(|_| create("60-folder", storage(json!({"directories": [{"path": "/var/a"}]}))));
    let walk = rendered(walk.passes(|at| at.delete("60-disk")));
    let walk = rendered(walk.passes(|at| at.patch("60-fips", json!({"spec": {"fips": false}}))));
    walk.passes(|at| at.patch("60-folder", json!({"metadata": {"labels": {ROLE: "parked"}}})))
}

/// A node is still on a config that is no pool's target.
fn with_a_node_behind(walk: Walk) -> Walk {
    walk.meanwhile(|cluster| {
        let older = json!({"metadata": {"name": "rendered-older"}});
        let older = merged(cluster.object(&cluster.target_of("infra")), older);
        cluster
            .with(older)
            .patched("infra-1", daemon_report(&[("currentConfig", "rendered-older")]))
    })
}

pub const WAYS: &[Way] = &[
    (Rule::ConfigInvalid, |walk| {
        let broken = json!({"kernelType": "rt", "config": {"ignition": {"version": "3.5.0"}}, "extensions": ["htop"]});
        walk.forces(|_| create("60-a", broken.clone()))
            .passes(|at| at.patch("60-a", json!({"spec": {"kernelType": null}})))
            .passes(|at| at.patch("60-a", json!({"spec": ignition(json!({}))})))
            .passes(|at| at.patch("60-a", json!({"metadata": {"labels": {ROLE: "parked"}}})))
            .forces(|_| create("60-b", broken))
            .passes(|at| at.delete("60-b"))
    }),
    (Rule::ConfigFatal, |walk| {
        let kubelet = |mask| {
            ignition(json!({"systemd": {"units": [{"name": "kubelet.service", "mask": mask}]}}))
        };
        walk.forces(|_| create("60-a", kubelet(true)))
            .passes(|at| at.patch("60-a", json!({"spec": kubelet(false)})))
            .forces(|_| create("60-b", kubelet(true)))
            .passes(|at| at.patch("60-b", json!({"metadata": {"labels": {ROLE: "parked"}}})))
            .passes(|at| at.delete("60-b"))
    }),
    (Rule::ConfigIrreconcilable, back_out),
    (Rule::ConfigIrreconcilable, |walk| back_out(walk.on("4.14.1"))),
    (Rule::ConfigIrreconcilable, |walk| back_out(walk.on("4.15.9"))),
    (Rule::ConfigIrreconcilable, |walk| {
        let walk = walk.on("4.14.1");
        let installed = walk.cluster.object("98-master-disk");
        walk.forces(|at| at.delete("98-master-disk")).passes(|_| Write::create(installed))
    }),
    // A pool that was born with a disk is retired, config first.
    (Rule::ConfigIrreconcilable, |walk| {
        let walk = walk.meanwhile(|cluster| {
            let target = cluster.target_of("infra");
            cluster
                .with(config("60-disk", "infra", disk()))
                .patched(&target, json!({"spec": disk()}))
        });
        infra_emptied(walk.refuses(|at| at.delete("60-disk")))
            .passes(|at| at.delete("60-disk"))
            .passes(|at| at.delete("infra"))
    }),
    // A running node has joined such a pool, and is stuck.
    (Rule::ConfigIrreconcilable, |walk| {
        let walk = walk.meanwhile(|cluster| {
            let target = cluster.target_of("gpu");
            cluster.with(config("60-disk", "gpu", disk())).patched(&target, json!({"spec": disk()}))
        });
        walk.passes(|at| roles(at, "worker-1", &[("gpu", true)]))
            .meanwhile(|cluster| cluster.patched("gpu", json!({"status": {"machineCount": 1}})))
            .refuses(|_| Write::create(config("60-fips", "gpu", json!({"fips": true}))))
            .passes(|at| at.delete("60-disk"))
            .passes(|at| roles(at, "worker-1", &[("gpu", false)]))
    }),
    (Rule::ConfigInUse, |walk| {
        let target = walk.cluster.target_of("infra");
        with_a_node_behind(walk)
            .refuses(|at| at.delete("rendered-older"))
            .meanwhile(|cluster| {
                cluster.patched("infra-1", daemon_report(&[("currentConfig", &target)]))
            })
            .passes(|at| at.delete("rendered-older"))
    }),
    (Rule::ConfigInUse, |walk| {
        let walk = with_a_node_behind(walk);
        let original = walk.cluster.object("rendered-older");
        walk.forces(|at| at.patch("rendered-older", json!({"spec": {"kernelArguments": ["a"]}})))
            .passes(|at| at.patch("rendered-older", json!({"spec": original["spec"]})))
            .forces(|at| at.delete("rendered-older"))
            .passes(|_| Write::create(original))
    }),
];
