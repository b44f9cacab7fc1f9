//! What the released commands read and printed, in `tests/released`, holds today too.
//!
//! `reports.json` is the output of commit 2a9e0df, and the files named for 8e5cdb7 are that commit's,
//! so never edit them by hand. If a rule rightly changes an answer, list that in docs/upgrading.md,
//! and add it to `CORRECTED`, or repair the input and record that run again with the command of
//! that commit.

use std::path::PathBuf;

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::{Level, Reads, Rule};
use statusguard_testkit::{entries, root};

use crate::{run, statusguard};

/// These hold sentences for people, which may be reworded.
const PROSE: &[&str] = &[
    "appliesTo",
    "because",
    "emptyBecause",
    "example",
    "message",
    "notes",
    "reason",
    "remedy",
    "summary",
    "warnings",
    "what",
];
/// These lists may gain entries, as rules and kinds are added. The top level of `explain` is one too.
const GROWING: [&str; 4] = ["", "findings", "notChecked", "objects"];

/// The findings whose level was wrong: the start of the run's arguments, the rule, and its level now.
const CORRECTED: &[(&str, Rule, Level)] = &[
    // Their node's pool is paused, so an update does not drain it.
    (TROUBLED, Rule::DrainBudget, Level::Warn),
    (TROUBLED, Rule::DrainInstance, Level::Warn),
    (TROUBLED, Rule::UpdateUnlisted, Level::Deny),
];
const TROUBLED: &str = "preflight manifests/troubled-cluster.yaml";

fn corrected_report(run: &Value) -> Value {
    let (args, mut report) = (run["args"].as_str().unwrap(), run["report"].clone());
    for (_, rule, level) in CORRECTED.iter().filter(|(start, ..)| args.starts_with(start)) {
        let findings = report["findings"].as_array_mut().unwrap().iter_mut();
        for finding in findings.filter(|finding| finding["rule"] == rule.id()) {
            finding["level"] = json!(level);
        }
    }
    // A source with no selector needs no lookup, so this rule no longer always does.
    let rules = report.as_array_mut().into_iter().flatten();
    for rule in rules.filter(|rule| rule["id"] == Rule::ConfigUnselected.id()) {
        rule["reads"] = json!(Reads::Request);
    }
    report
}

fn folder() -> PathBuf {
    root().join("crates/cli/tests/released")
}

/// Where `today` first fails to hold `released`. `path` has the keys that lead to both.
fn first_break(path: &str, released: &Value, today: &Value) -> Option<String> {
    let key = path.rsplit('.').next().unwrap_or_default();
    // Users' alerts match the messages in a pool's computed status.
    let is_prose = PROSE.contains(&key) && !path.contains(".status.");
    let holds = match (released, today) {
        (Value::Object(members), Value::Object(todays)) => {
            return members.iter().find_map(|(key, member)| match todays.get(key) {
                Some(today) => first_break(&format!("{path}.{key}"), member, today),
                None => Some(format!("{path}.{key} is gone")),
            });
        }
        (Value::Array(items), Value::Array(todays)) if GROWING.contains(&key) => {
            let is_held =
                |item| todays.iter().any(|today| first_break(path, item, today).is_none());
            let lost = items.iter().find(|item| !is_held(item));
            return lost.map(|item| format!("{path} no longer has {item}, but {today}"));
        }
        (Value::Array(sentences), Value::Array(todays)) if is_prose => {
            sentences.is_empty() || !todays.is_empty()
        }
        (Value::Array(items), Value::Array(todays)) if items.len() == todays.len() => {
            return items
                .iter()
                .zip(todays)
                .find_map(|(item, today)| first_break(path, item, today));
        }
        (Value::String(_), Value::String(text)) if is_prose => !text.is_empty(),
        // An object of a kind that is judged now is no longer skipped.
        (Value::Number(_), Value::Number(_)) if key == "skipped" => {
            today.as_u64() <= released.as_u64()
        }
        _ => released == today,
    };
    (!holds).then(|| format!("{path} was {released}, and is {today}"))
}

fn recorded_runs(file: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(folder().join(file)).unwrap()).unwrap()
}

#[rstest]
#[case::of_2a9e0df("reports.json")]
#[case::of_8e5cdb7("reports-8e5cdb7.json")]
fn todays_reports_hold_the_released_ones(#[case] file: &str) {
    let recorded = recorded_runs(file);
    assert!(!recorded.is_empty());
    let breaks = recorded.iter().filter_map(|released| {
        let args = released["args"].as_str().unwrap();
        let today = run(statusguard(args).arg("--format=json").current_dir(folder()));
        let broken = if today.code == released["exitCode"] {
            first_break("", &corrected_report(released), &today.json())
        } else {
            Some(format!("exits with {}: {}{}", today.code, today.stdout, today.stderr))
        };
        broken.map(|broken| format!("{args}: {broken}"))
    });
    let breaks = Vec::from_iter(breaks);
    assert!(breaks.is_empty(), "{}", breaks.join("\n"));
}

#[test]
fn the_released_flags_are_still_there() {
    let listed = std::fs::read_to_string(folder().join("flags-8e5cdb7.txt")).unwrap();
    assert!(!listed.is_empty());
    for (subcommand, flags) in listed.lines().map(|line| line.split_once(' ').unwrap()) {
        let help = run(statusguard(subcommand).arg("--help")).stdout;
        let lines = help.lines().filter(|line| line.trim_start().starts_with('-'));
        let todays = Vec::from_iter(lines.flat_map(|line| line.split_whitespace().take(2)));
        for flag in flags.split(' ') {
            assert!(todays.contains(&flag), "{subcommand} has lost {flag}");
        }
    }
}

#[test]
fn the_released_settings_load() {
    let files = entries(&folder().join("settings"));
    assert!(!files.is_empty());
    for file in files {
        let mut check = statusguard("check manifests/downgrade.yaml --settings");
        let today = run(check.arg(&file).current_dir(folder()));
        assert_eq!((today.code, today.stderr.as_str()), (0, ""), "{file:?}");
    }
}

#[test]
fn the_manual_lists_each_new_rule_that_denies_a_write() {
    let runs = recorded_runs("reports.json");
    let released = runs.iter().find(|run| run["args"] == "explain").unwrap()["report"].as_array();
    let is_new = |rule: &Rule| released.unwrap().iter().all(|known| known["id"] != rule.id());
    let page = std::fs::read_to_string(root().join("docs/upgrading.md")).unwrap();
    let denying = Rule::ALL.iter().filter(|rule| rule.default_level() == Level::Deny);
    for rule in denying.filter(|rule| is_new(rule) && rule.info().reads != Reads::Dump) {
        assert!(page.contains(&format!("| `{rule}` |")), "docs/upgrading.md lacks {rule}");
    }
}

#[rstest]
#[case::a_new_field(json!({"a": 1}), json!({"a": 1, "b": 2}), true)]
#[case::a_new_finding(json!({"findings": [1]}), json!({"findings": [2, 1]}), true)]
#[case::reworded(json!({"message": "a"}), json!({"message": "b"}), true)]
#[case::another_warning(json!({"warnings": ["a"]}), json!({"warnings": ["b", "c"]}), true)]
#[case::no_warning(json!({"warnings": ["a"]}), json!({"warnings": []}), false)]
#[case::a_lost_field(json!({"a": null}), json!({}), false)]
#[case::another_type(json!({"a": 1}), json!({"a": "1"}), false)]
#[case::a_lost_finding(json!({"findings": [1]}), json!({"findings": [2]}), false)]
#[case::another_node(json!({"next": ["a"]}), json!({"next": ["a", "b"]}), false)]
#[case::a_condition_reworded(json!({"status": {"message": "a"}}), json!({"status": {"message": "b"}}), false)]
fn what_counts_as_held(#[case] released: Value, #[case] today: Value, #[case] is_held: bool) {
    assert_eq!(first_break("", &released, &today).is_none(), is_held);
}
