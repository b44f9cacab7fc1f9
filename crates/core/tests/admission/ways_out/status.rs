//! The rules on routes and on statuses. A controller's step is judged under `enforceOnControllers`.

use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_testkit::Write;
use statusguard_testkit::fixtures::{condition, release, version};

use super::{Walk, Way};

fn report(walk: &Walk, name: &str, status: Value) -> Write {
    walk.patch(name, json!({"status": status})).as_status_report()
}

fn ready(count: u32) -> Value {
    json!({"status": {"readyMachineCount": count, "conditions": [condition("Updated", "False")]}})
}

pub const WAYS: &[Way] = &[
    (Rule::StatusViaMain, |walk| {
        let paused = || json!({"spec": {"paused": true}});
        walk.refuses(|at| at.patch("infra", ready(1)))
            .passes(|at| at.patch("infra", paused()))
            .passes(|at| at.patch("infra", ready(1)).as_status_report())
    }),
    (Rule::SpecViaStatus, |walk| {
        let pause = |at: &Walk| at.patch("infra", json!({"spec": {"paused": true}}));
        walk.refuses(|at| pause(at).on_status()).passes(pause)
    }),
    (Rule::StatusWriter, |walk| {
        walk.forces(|at| at.patch("infra", ready(1)).on_status())
            .passes(|at| at.patch("infra", ready(2)).as_status_report())
            .passes(|at| {
                at.patch("infra", ready(0)).on_status().in_group("statusguard-break-glass")
            })
    }),
    (Rule::ConditionsInvalid, |walk| {
        let both = |a, b| json!({"conditions": [condition("A", a), condition("B", b)]});
        walk.forces(|at| report(at, "infra", both("yes", "no")))
            .passes(|at| report(at, "infra", both("True", "no")))
            .passes(|at| report(at, "infra", both("True", "False")))
    }),
    (Rule::PoolStatusCounts, |walk| {
        walk.forces(|at| report(at, "infra", json!({"updatedMachineCount": 99})))
            .passes(|at| at.patch("infra", json!({"spec": {"paused": true}})))
            .passes(|at| report(at, "infra", json!({"updatedMachineCount": 2})))
    }),
    (Rule::PoolStatusConfiguration, |walk| {
        let reached = |name: &str| json!({"configuration": {"name": name}});
        walk.forces(|at| report(at, "infra", reached("rendered-other")))
            .passes(|at| report(at, "infra", reached(&at.cluster.target_of("infra"))))
    }),
    (Rule::VersionHistory, |walk| {
        walk.forces(|at| report(at, "version", json!({"history": []})))
            .passes(|at| report(at, "version", version()["status"].take()))
    }),
    (Rule::VersionDesired, |walk| {
        walk.forces(|at| report(at, "version", json!({"desired": release("4.19.2")})))
            .passes(|at| report(at, "version", json!({"desired": release("4.18.5")})))
    }),
];
