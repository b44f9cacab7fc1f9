//! How the command's time and memory grow with its input.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use statusguard_testkit::fixtures::{node, pool, rolling_pool};
use statusguard_testkit::merged;
use tempfile::TempDir;

use crate::{built, percentile, table};

pub fn run() {
    table(
        "The command",
        "run | input, MB | seconds | peak MiB | for ten times the input: time, memory",
    );
    let pools = |count| {
        (0..count)
            .map(|i| merged(pool(&format!("p{i}")), json!({"spec": {"maxUnavailable": 0}})))
            .collect()
    };
    let fleet = |count| {
        (0..count).map(|i| node(&format!("n{i}"), &["worker"])).chain([rolling_pool()]).collect()
    };
    row("check, 10,000 objects with a finding each", &["check"], 10_000, pools);
    row("check --old, 10,000 pairs", &["check", "--old", "input.yaml"], 10_000, pools);
    row("plan, 5,000 nodes in 5,000 waves", &["plan", "--format=json"], 5_000, fleet);
}

fn row(name: &str, args: &[&str], count: usize, objects: impl Fn(usize) -> Vec<Value>) {
    let folder = TempDir::new().unwrap();
    let [(_, tenth_seconds, tenth_memory), (bytes, seconds, memory)] =
        [count / 10, count].map(|count| {
            let list = yaml_serde::to_string(
                &json!({"apiVersion": "v1", "kind": "List", "items": objects(count)}),
            )
            .unwrap();
            std::fs::write(folder.path().join("input.yaml"), &list).unwrap();
            let (mut seconds, memory): (Vec<_>, Vec<_>) =
                (0..5).map(|_| measure(args, folder.path())).unzip();
            (list.len() as f64, percentile(&mut seconds, 0.5), memory[0])
        });
    let (time_growth, memory_growth) = (seconds / tenth_seconds, memory / tenth_memory);
    println!(
        "| {name} | {:.1} | {seconds:.2} | {memory:.0} | {time_growth:.1}, {memory_growth:.1} |",
        bytes / 1e6
    );
}

fn measure(args: &[&str], folder: &Path) -> (f64, f64) {
    let mut command = Command::new(built("release/statusguard"));
    measure_program(command.args(args).arg("input.yaml").current_dir(folder), 0)
}

/// Seconds, and peak resident MiB as Linux last showed it.
pub fn measure_program(command: &mut Command, exit_code: i32) -> (f64, f64) {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peak_kib = f64::NAN;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak_kib =
            line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(peak_kib);
        std::thread::sleep(std::time::Duration::from_micros(500));
    }
    assert_eq!(child.wait().unwrap().code(), Some(exit_code), "{command:?}");
    (start.elapsed().as_secs_f64(), peak_kib / 1024.0)
}
