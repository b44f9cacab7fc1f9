//! The module against its budgets. Size, fuel and memory repeat exactly, so CI fails on them.

use std::fmt::Display;

use serde_json::json;
use statusguard_e2e::artifact;
use statusguard_testkit::{Write, cases, scenes, sources};

use crate::guest::{MIB, assert_judges, growing_requests, growth};
use crate::meter::Meter;
use crate::workloads::Workload;
use crate::{baseline, config, mirrors, table, workloads};

struct Budget {
    what: &'static str,
    limit: f64,
    /// Each case's figure and name.
    cases: Vec<(f64, String)>,
}

impl Budget {
    fn new<N: Display>(
        what: &'static str,
        limit: f64,
        cases: impl IntoIterator<Item = (f64, N)>,
    ) -> Self {
        let cases = cases.into_iter().map(|(figure, name)| (figure, name.to_string()));
        Self { what, limit, cases: cases.collect() }
    }
}

pub fn run() {
    let budgets = measure();
    table(&format!("Budgets, on {}", workloads::origin()), "what | budget | worst case | which");
    let mut exceeded = Vec::new();
    for Budget { what, limit, cases } in budgets {
        let (worst, which) = cases.iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect(what);
        println!("| {what} | {limit} | {worst:.3} | {which} |");
        if *worst > limit {
            exceeded.push(what);
        }
    }
    assert!(exceeded.is_empty(), "over budget: {}", exceeded.join("; "));
}

fn measure() -> Vec<Budget> {
    let module = artifact("policy.wasm");
    let (ours, stock) = (Meter::new(&module), Meter::new(&baseline("stock")));
    let against_stock = |payload: &[u8]| {
        assert_judges(&ours, payload);
        ours.cost(payload).fuel / stock.cost(payload).fuel
    };
    let writes = |all: &[Workload], sort: &str| {
        let chosen = all.iter().filter(|workload| workload.group.ends_with(sort));
        Vec::from_iter(chosen.map(|own| (against_stock(&own.write.payload()), own.group.clone())))
    };
    let (guarded, listed) = (workloads::all(), workloads::other_kinds());
    let recorded = cases::all().into_iter();
    let recorded = recorded.map(|c| (against_stock(c.payload().to_string().as_bytes()), c.name));
    let sources = sources::recorded().into_iter();
    let sources = sources.map(|it| (against_stock(&Write::create(it.object).payload()), it.case));
    let sound = scenes::of_sources()
        .into_iter()
        .map(|scene| scene.case)
        .filter(|case| case.expected.allowed);
    let sound = sound.map(|case| {
        let payload = json!({"request": case.review["request"], "settings": {}});
        (against_stock(payload.to_string().as_bytes()), case.name)
    });
    let configs = config::SHAPES
        .map(|(name, build)| (against_stock(&config::creation(build, config::KILOBYTES)), name));
    let (growths, memories): (Vec<_>, Vec<_>) = growing_requests()
        .into_iter()
        .map(|(name, tenth, whole)| {
            let memory = ours.cost(&whole).memory_bytes as f64 / MIB;
            ((growth(&ours, &tenth, &whole), name), (memory, name))
        })
        .unzip();
    let mirror_sets = mirrors::measure(&ours).map(|write| (write.growth, write.name));
    let kibibytes = module.metadata().unwrap().len() as f64 / 1024.0;
    vec![
        Budget::new("the module's size, in KiB", 1024.0, [(kibibytes, "policy.wasm")]),
        Budget::new("a status write", 0.5, writes(&guarded, "status write")),
        Budget::new("an edit", 0.5, writes(&guarded, "edit")),
        Budget::new("a denial", 1.0, writes(&guarded, "denial")),
        Budget::new("a write to a kind from `otherKinds`", 0.5, writes(&listed, "")),
        Budget::new("a recorded request", 1.0, recorded),
        Budget::new("a recorded write of a source that is allowed", 1.0, sound),
        Budget::new("a request of 1 KB for a source, even if it is denied", 2.0, sources),
        Budget::new("a MachineConfig of 500 KB", 1.5, configs),
        Budget::new("fuel for ten times the entries of mirror sets", 12.0, mirror_sets),
        Budget::new("fuel for ten times a hostile input", 12.0, growths),
        Budget::new("guest memory on a hostile input, in MiB", 8.0, memories),
    ]
}
