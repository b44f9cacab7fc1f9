//! The module on a large mirror set among many others: how its fuel grows.

use serde_json::{Value, json};
use statusguard_e2e::{HostCalls, artifact};
use statusguard_testkit::Write;
use statusguard_testkit::registries::{closed_entry, digest_set, entry, tag_set};

use crate::guest::MIB;
use crate::meter::{Cost, Meter};
use crate::table;

const ENTRIES: usize = 2000;
const OTHER_SETS: usize = 50;

fn source(at: usize) -> String {
    format!("registry.example/team-{}/app-{at}", at % 40)
}

fn entries(sources: impl Iterator<Item = usize>) -> Vec<Value> {
    sources.map(|at| entry(&source(at), &[&format!("mirror.example:5000/app-{at}")])).collect()
}

/// Each has a tenth as many entries as the written set, and half of them share a source with it.
fn others(size: usize) -> Vec<Value> {
    let other = |set: usize| {
        let sources = (0..size / 10).map(|at| (set + at * 20) % (size * 2));
        tag_set(&format!("other-{set}"), entries(sources))
    };
    (0..OTHER_SETS).map(other).collect()
}

/// One write at its full size.
pub struct Measured {
    pub name: &'static str,
    pub cost: Cost,
    /// Its fuel over that of a tenth of the entries, in the written set and in the others.
    pub growth: f64,
}

pub fn measure(meter: &Meter) -> [Measured; 2] {
    let open = entry(&source(0), &["mirror.example:5000/app"]);
    let closed = closed_entry(&source(0), &["mirror.example:5000/app"]);
    let writes = [("allowed", open, ""), ("denied", closed, "registry-mirror-conflict")];
    writes.map(|(name, first_entry, rule)| {
        let [tenth, whole] = [ENTRIES / 10, ENTRIES].map(|size| {
            let written = [vec![first_entry.clone()], entries(1..size)].concat();
            let write = Write::create(digest_set("large", written)).under(json!({"lookups": true}));
            let cost = meter.cost_with(&write.payload(), HostCalls::among(others(size)));
            let response: Value = serde_json::from_slice(&cost.response).unwrap();
            let denial = response["message"].as_str().unwrap_or_default();
            assert!(denial.contains(rule) && response["accepted"] == rule.is_empty(), "{response}");
            cost
        });
        Measured { name, growth: whole.fuel / tenth.fuel, cost: whole }
    })
}

pub fn run() {
    table(
        "A mirror set of 2,000 entries, against 50 others of 200",
        "write | fuel, millions | fuel for ten times the input | guest memory, MiB",
    );
    for Measured { name, cost, growth } in measure(&Meter::new(&artifact("policy.wasm"))) {
        let memory = cost.memory_bytes as f64 / MIB;
        println!("| {name} | {:.0} | {growth:.1} | {memory:.1} |", cost.fuel / 1e6);
    }
}
