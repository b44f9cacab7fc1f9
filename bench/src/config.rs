//! The module on large MachineConfigs: fuel against stock, and how it grows.

use serde_json::{Value, json};
use statusguard_e2e::artifact;
use statusguard_testkit::configs::{config, files, ignition};
use statusguard_testkit::{Write, merged};

use crate::guest::{MIB, growth};
use crate::meter::Meter;
use crate::{baseline, table};

pub const KILOBYTES: usize = 500;

/// Gives a spec of about this many bytes.
type Build = fn(usize) -> Value;

const BASE64: (&str, &str) =
    ("data:text/plain;charset=utf-8;base64,", "c2VydmVyIG50cC5leGFtcGxlIGlidXJzdAo+");
const PERCENT: (&str, &str) =
    ("data:,", "server%20ntp.example%20iburst%20%23%20the%20nearest%20one%0A");

fn files_of(bytes: usize, each: usize, (header, line): (&str, &str)) -> Value {
    let source = format!("{header}{}", line.repeat((each / line.len()).max(1)));
    let file = |at| json!({"path": format!("/etc/example/file-{at}.conf"), "mode": 420, "overwrite": true, "contents": {"source": source}});
    (0..(bytes / file(0).to_string().len()).max(1)).map(file).collect()
}

fn units_of(bytes: usize) -> Value {
    let contents = "[Unit]\nDescription=Prepares the node for the example workload\n\
        Wants=network-online.target\nAfter=network-online.target\nBefore=kubelet.service\n\n\
        [Service]\nType=oneshot\n# It is safe to run this twice.\n\
        ExecStart=/usr/local/bin/prepare-node --config /etc/example/prepare.conf \\\n  --verbose\n\
        RemainAfterExit=yes\n\n[Install]\nWantedBy=multi-user.target\n";
    let unit = |at| json!({"name": format!("prepare-{at}.service"), "enabled": true, "contents": contents});
    (0..bytes / unit(0).to_string().len()).map(unit).collect()
}

/// Mostly files of a few kilobytes, and some units, as a rendered config has.
pub fn mixed(bytes: usize) -> Value {
    let mut all = files_of(bytes * 9 / 10, 4000, PERCENT);
    let encoded = files_of(bytes * 9 / 10, 4000, BASE64);
    let pairs = all.as_array_mut().unwrap().iter_mut().zip(encoded.as_array().unwrap());
    pairs.step_by(2).for_each(|(file, encoded)| *file = encoded.clone());
    ignition(json!({"storage": {"files": all}, "systemd": {"units": units_of(bytes / 10)}}))
}

pub const SHAPES: [(&str, Build); 6] = [
    ("files and units", mixed),
    ("one file in base64", |bytes| files(files_of(bytes, bytes, BASE64))),
    ("one percent-encoded file", |bytes| files(files_of(bytes, bytes, PERCENT))),
    ("files of 1 KB", |bytes| files(files_of(bytes, 1000, BASE64))),
    ("files of one line", |bytes| files(files_of(bytes, 0, BASE64))),
    ("units", |bytes| ignition(json!({"systemd": {"units": units_of(bytes)}}))),
];

fn object(build: Build, kilobytes: usize) -> Value {
    config("60-large", "worker", build(kilobytes * 1000))
}

pub fn creation(build: Build, kilobytes: usize) -> Vec<u8> {
    Write::create(object(build, kilobytes)).payload()
}

pub fn run() {
    let (ours, stock) = (Meter::new(&artifact("policy.wasm")), Meter::new(&baseline("stock")));
    table(
        "Checking a large MachineConfig",
        "config | KB | create: fuel against stock | update: fuel against stock | fuel for ten times the input | guest memory, MiB",
    );
    for (name, build) in SHAPES {
        let [tenth, whole] = [KILOBYTES / 10, KILOBYTES].map(|size| creation(build, size));
        let earlier = merged(
            object(build, KILOBYTES),
            json!({"spec": {"config": {"ignition": {"version": "3.2.0"}}}}),
        );
        let update = Write::put(earlier, object(build, KILOBYTES)).payload();
        let large = ours.cost(&whole);
        // A module that gave up early would warn.
        let response: Value = serde_json::from_slice(&large.response).unwrap();
        assert!(response["accepted"] == true && response["warnings"][0].is_null(), "{response}");
        println!(
            "| {name} | {} | {:.2} | {:.2} | {:.1} | {:.1} |",
            whole.len() / 1000,
            large.fuel / stock.cost(&whole).fuel,
            ours.cost(&update).fuel / stock.cost(&update).fuel,
            growth(&ours, &tenth, &whole),
            large.memory_bytes as f64 / MIB,
        );
    }
}
