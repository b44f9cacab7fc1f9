//! The admission rules, through the public API. In a table, `~rule` is a warning.

mod built_settings;
mod cluster;
mod cluster_settings;
mod comparing;
mod conditions;
mod config_alone;
mod config_cluster;
mod config_fatal;
mod config_releases;
mod controllers;
mod forced;
mod freeze;
mod hostile;
mod kubelet_alone;
mod kubelet_cluster;
mod lookups;
mod manifests;
mod membership;
mod messages;
mod other_kinds;
mod parts;
mod pool;
mod properties;
mod recorded;
mod registries;
mod remedies;
mod repairs;
mod route;
mod runtime_config;
mod scenes;
mod settings;
mod softening;
mod undoing;
mod update;
mod version;
mod ways_out;

use statusguard_core::{Verdict, review_payload};
use statusguard_testkit::Write;
use statusguard_testkit::cases::Outcome;

fn verdict(write: &Write) -> Verdict {
    review_payload(&write.payload(), None)
}

fn outcome(verdict: &Verdict) -> Outcome {
    Outcome::of_verdict(&serde_json::to_value(verdict).unwrap())
}

#[track_caller]
fn assert_finds(write: Write, rules: &str) {
    let verdict = verdict(&write);
    assert_eq!(outcome(&verdict), Outcome::listed(rules), "{verdict:#?}");
    assert_within_limits(&verdict);
}

#[track_caller]
fn assert_within_limits(verdict: &Verdict) {
    for finding in &verdict.findings {
        let line = finding.to_string();
        assert!(!line.contains(char::is_control) && line.len() <= 768, "{line:?}");
        assert!(!finding.path.contains(char::is_control), "{finding:?}");
    }
    let warnings: Vec<_> = verdict.warnings().map(|finding| finding.to_string().len()).collect();
    assert!(warnings.iter().all(|bytes| *bytes <= 256), "{verdict:#?}");
    assert!(warnings.iter().sum::<usize>() <= 4096, "{verdict:#?}");
}
