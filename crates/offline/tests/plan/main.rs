//! Plans of a cluster as it stands, and of changes to it.

mod agreement;
mod change;
mod cluster;
mod cut_short;
mod disruption;
mod drains;
mod forecasts;
mod from_git;
mod gates;
mod kinds;
mod pruning;
mod recorded;
mod sources;
mod state;

use serde_json::Value;
use statusguard_offline::{Change, Dump, Part, Plan, PoolPlan, Purpose, Source, Update};

fn source(objects: &[Value]) -> Source {
    let lines: Vec<_> = objects.iter().map(Value::to_string).collect();
    Source::decode("f", lines.join("\n")).unwrap()
}

fn dump(objects: &[Value]) -> Dump {
    let mut dump = Dump::default();
    assert_eq!(dump.read(&source(objects)), []);
    dump
}

fn pool_named<'a>(plan: &'a Plan, name: &str) -> &'a PoolPlan {
    plan.pools.iter().find(|pool| pool.name == name).unwrap()
}

/// What a pruning sync does between two commits.
fn between(old: &[Value], new: &[Value]) -> Change {
    let namespace =
        serde_json::json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "apps"}});
    let mut change = Change::new(Purpose::Plan, &Default::default(), Update::Merge);
    for (part, objects) in [(Part::Base, old), (Part::Applied, new)] {
        let objects = [objects, std::slice::from_ref(&namespace)].concat();
        assert_eq!(change.read(part, [Ok(source(&objects))], &[]), []);
    }
    change
}

fn summary(plan: &Plan) -> String {
    plan.change.as_ref().unwrap().summary.join(" ")
}

fn warnings(plan: &Plan) -> String {
    plan.change.as_ref().unwrap().warnings.join(" ")
}

/// The warnings, and each finding with its rule.
fn remarks(plan: &Plan) -> String {
    let findings = plan.findings.iter().map(|found| found.finding.to_string());
    Vec::from_iter(findings.chain([warnings(plan)])).join(" ")
}

fn reboots(plan: &Plan) -> Option<bool> {
    assert_eq!(plan.errors, []);
    plan.change.as_ref().unwrap().reboots
}

fn unjudged(plan: &Plan) -> String {
    Vec::from_iter(plan.unjudged.iter().map(ToString::to_string)).join(" ")
}
