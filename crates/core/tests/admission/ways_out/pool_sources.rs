//! The ways out of a harmful KubeletConfig or ContainerRuntimeConfig.

use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_testkit::Write;
use statusguard_testkit::sources::{kubelet_config, runtime_config};

use super::{Walk, Way};

fn set(at: &Walk, settings: Value) -> Write {
    at.patch("tuning", json!({"spec": {"kubeletConfig": settings}}))
}

pub const WAYS: &[Way] = &[
    (Rule::KubeletConfigInvalid, |walk| {
        let settings = json!({"maxPods": "500", "clusterDomain": "example.local"});
        walk.forces(|_| Write::create(kubelet_config("tuning", "worker", settings)))
            .passes(|at| set(at, json!({"maxPods": 500})))
            .passes(|at| set(at, json!({"clusterDomain": null})))
    }),
    (Rule::KubeletConfigFatal, |walk| {
        let settings = json!({"imageGCHighThresholdPercent": 75, "maxPods": -1});
        walk.forces(|_| Write::create(kubelet_config("tuning", "worker", settings)))
            .passes(|at| set(at, json!({"imageGCLowThresholdPercent": 65})))
            .passes(|at| at.delete("tuning"))
    }),
    (Rule::RuntimeConfigInvalid, |walk| {
        let settings = json!({"pidsLimit": -1, "logLevel": "warning"});
        let repair = json!({"spec": {"containerRuntimeConfig": {"pidsLimit": null}}});
        walk.forces(|_| Write::create(runtime_config("tuning", "worker", settings)))
            .passes(|at| at.patch("tuning", repair))
            .passes(|at| at.delete("tuning"))
    }),
];
