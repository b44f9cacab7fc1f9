//! `make bench`: the policy's cost beside three baselines, in one run. `ONLY=fuel` runs one part.

mod budgets;
mod command;
mod config;
mod connection;
mod dumps;
mod fleets;
mod forecast;
mod gate;
mod guest;
mod lookups;
mod meter;
mod mirrors;
mod preflight;
mod repository;
mod room;
mod server;
mod workloads;

use std::path::{Path, PathBuf};

use statusguard_e2e::Served;
use statusguard_testkit::find_program;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let parts: &[(&str, fn())] = &[
        ("fuel", guest::cost),
        ("limits", guest::limits),
        ("config", config::run),
        ("mirrors", mirrors::run),
        ("command", command::run),
        ("gate", gate::run),
        ("fleets", fleets::run),
        ("repository", repository::run),
        ("preflight", preflight::run),
        ("dumps", dumps::run),
        ("room", room::run),
        ("server", server::run),
        ("lookups", lookups::run),
        ("forecast", forecast::run),
        ("budgets", budgets::run),
    ];
    for (name, run) in parts {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            run();
        }
    }
}

/// Says so if it is not, since that part is then left out.
fn has_policy_server() -> bool {
    let is_there = find_program("policy-server").is_some();
    if !is_there {
        println!("\nNot measured: this part needs a release build of policy-server on PATH.");
    }
    is_there
}

fn built(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("BUILD_DIR").expect("run this through `make bench`")).join(path)
}

fn baseline(name: &str) -> PathBuf {
    built(&format!("wasm32-wasip1/policy/examples/{name}.wasm"))
}

/// A baseline with the metadata that policy-server needs, in `folder`.
fn annotated_baseline(name: &str, folder: &Path) -> Served {
    let module = folder.join(format!("{name}.wasm"));
    std::fs::write(&module, xtask::annotated(std::fs::read(baseline(name)).unwrap()).unwrap())
        .unwrap();
    Served { module, ..Served::new(name, serde_json::json!({})) }
}

/// Starts a Markdown table.
fn table(title: &str, columns: &str) {
    println!("\n### {title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split('|').count()));
}

fn percentile(samples: &mut [f64], share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share) as usize]
}
