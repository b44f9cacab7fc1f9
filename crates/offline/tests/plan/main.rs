//! Plans of a cluster as it stands, and of changes to it.

mod change;
mod cluster;
mod disruption;
mod recorded;
mod state;

use serde_json::Value;
use statusguard_offline::{Dump, Plan, PoolPlan, Source};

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
