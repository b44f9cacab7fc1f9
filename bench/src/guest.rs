//! The module alone: fuel, time, growth, memory and size.

use statusguard_e2e::artifact;
use statusguard_testkit::{cases, hostile};

use crate::meter::Meter;
use crate::{baseline, percentile, table, workloads};

const TIMED_RUNS: usize = 201;
pub const MIB: f64 = (1 << 20) as f64;

pub fn cost() {
    let ours = Meter::new(&artifact("policy.wasm"));
    let [floor, scan, stock] = ["floor", "scan", "stock"].map(|name| Meter::new(&baseline(name)));
    let row = |group: &str, payloads: &[Vec<u8>]| {
        payloads.iter().for_each(|payload| assert_judges(&ours, payload));
        let against_stock =
            |meter: &Meter, payload: &[u8]| meter.cost(payload).fuel / stock.cost(payload).fuel;
        let mut ratios: Vec<_> =
            payloads.iter().map(|payload| against_stock(&ours, payload)).collect();
        let largest = payloads.iter().max_by_key(|payload| payload.len()).unwrap();
        // In turns, so that a busy moment falls on all four.
        let runs: Vec<_> = (0..TIMED_RUNS)
            .map(|_| [&floor, &scan, &stock, &ours].map(|m| m.micros(largest)))
            .collect();
        let time =
            |which: usize| percentile(&mut Vec::from_iter(runs.iter().map(|run| run[which])), 0.5);
        println!(
            "| {group} | {} | {:.2} | {:.2} | {:.1} | {:.2} / {:.2} / {:.2} | {:.0} / {:.0} / {:.0} / {:.0} | {:.2} |",
            payloads.len(),
            percentile(&mut ratios, 0.5),
            percentile(&mut ratios, 1.0),
            largest.len() as f64 / 1000.0,
            against_stock(&floor, largest),
            against_stock(&scan, largest),
            against_stock(&ours, largest),
            time(0),
            time(1),
            time(2),
            time(3),
            time(3) / time(2),
        );
    };
    table(
        &format!("Cost against stock, on {}", workloads::origin()),
        "write | requests | fuel, median | fuel, worst | largest, KB | its fuel: floor / scan / ours | its µs: floor / scan / stock / ours | its time",
    );
    let workloads = Vec::from_iter(workloads::all().into_iter().chain(workloads::other_kinds()));
    for group in workloads.chunk_by(|a, b| a.group == b.group) {
        row(
            &group[0].group,
            &Vec::from_iter(group.iter().map(|workload| workload.write.payload())),
        );
    }
    let (allowed, denied): (Vec<_>, Vec<_>) =
        cases::all().into_iter().partition(|case| case.expected.allowed);
    for (group, cases) in [("recorded, allowed", allowed), ("recorded, denied", denied)] {
        row(
            group,
            &Vec::from_iter(cases.iter().map(|case| case.payload().to_string().into_bytes())),
        );
    }
}

/// A module that gave up early would look fast.
pub fn assert_judges(ours: &Meter, payload: &[u8]) {
    let response: serde_json::Value = serde_json::from_slice(&ours.cost(payload).response).unwrap();
    let verdict = statusguard_core::review_payload(payload, None);
    assert_eq!(response["accepted"], verdict.allowed);
    assert_eq!(response["warnings"].as_array().map_or(0, Vec::len), verdict.warnings().count());
}

/// The name of each large request, the same at a tenth of its size, and the whole of it.
pub fn growing_requests() -> Vec<(&'static str, Vec<u8>, Vec<u8>)> {
    let [tenth, whole] =
        [88, 880].map(|size| workloads::status_write(&workloads::version(size)).payload());
    let mut requests = vec![("a status write on a ClusterVersion", tenth, whole)];
    for (tenth, whole) in hostile::scaled_down(10).into_iter().zip(hostile::all()) {
        if whole.payload.len() > 5 * tenth.payload.len() {
            requests.push((whole.name, tenth.payload, whole.payload));
        }
    }
    requests
}

/// The fixed part of a request does not grow, so this scales to exactly ten times the bytes.
pub fn growth(meter: &Meter, tenth: &[u8], whole: &[u8]) -> f64 {
    meter.cost(whole).fuel / meter.cost(tenth).fuel * 10.0 * tenth.len() as f64 / whole.len() as f64
}

pub fn limits() {
    let ours = Meter::new(&artifact("policy.wasm"));
    table(
        "Large and hostile requests",
        "request | KB | fuel for ten times the input | guest memory, MiB | ms",
    );
    for (name, tenth, whole) in growing_requests() {
        println!(
            "| {name} | {} | {:.1} | {:.1} | {:.1} |",
            whole.len() / 1000,
            growth(&ours, &tenth, &whole),
            ours.cost(&whole).memory_bytes as f64 / MIB,
            ours.micros(&whole) / 1000.0
        );
    }
}
