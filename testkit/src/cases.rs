//! AdmissionReviews recorded from a real kube-apiserver, with model-labelled verdicts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

/// An [`Outcome`] leaves these warnings out. They follow from what a scene measured, and have tests
/// of their own.
pub const FORECASTS: [&str; 2] = ["change-reboots", "change-drains"];

/// A verdict, reduced to what every front end can show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Outcome {
    /// Whether the write goes through.
    pub allowed: bool,
    /// The ids of the rules that deny.
    pub deny: BTreeSet<String>,
    /// The ids of the rules that warn.
    pub warn: BTreeSet<String>,
}

impl Outcome {
    /// From the JSON form of a verdict.
    pub fn of_verdict(verdict: &Value) -> Self {
        let rules = |level: &str| {
            let findings = verdict["findings"].as_array().unwrap().iter();
            let at_level = findings.filter(|finding| finding["level"] == level);
            at_level.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
        };
        Self { allowed: verdict["allowed"] == true, deny: rules("deny"), warn: rules("warn") }
            .without_forecasts()
    }

    /// From the `response` of an AdmissionReview.
    pub fn of_response(response: &Value) -> Self {
        let rule =
            |line: &str| line.strip_prefix('[').unwrap().split(']').next().unwrap().to_owned();
        let denials = response["status"]["message"].as_str().unwrap_or_default().lines();
        let warnings = response["warnings"].as_array().into_iter().flatten();
        Self {
            allowed: response["allowed"] == true,
            deny: denials.map(rule).collect(),
            warn: warnings.map(|warning| rule(warning.as_str().unwrap())).collect(),
        }
        .without_forecasts()
    }

    fn without_forecasts(mut self) -> Self {
        self.warn.retain(|rule| !FORECASTS.contains(&rule.as_str()));
        self
    }

    /// From a list such as `"update-downgrade ~update-forced"`, where `~` marks a warning.
    pub fn listed(rules: &str) -> Self {
        let (warn, deny): (Vec<_>, Vec<_>) =
            rules.split_whitespace().partition(|r| r.starts_with('~'));
        let ids = |rules: &[&str]| rules.iter().map(|r| r.trim_start_matches('~').into()).collect();
        Self { allowed: deny.is_empty(), deny: ids(&deny), warn: ids(&warn) }
    }
}

/// One recorded request.
#[derive(Clone, Debug)]
pub struct Case {
    /// The file's name, without its extension.
    pub name: String,
    /// The file.
    pub path: PathBuf,
    /// The AdmissionReview in it.
    pub review: Value,
    /// The settings to judge it with.
    pub settings: Value,
    /// What must come out.
    pub expected: Outcome,
}

impl Case {
    /// What policy-server sends to the guest for this case.
    pub fn payload(&self) -> Value {
        json!({"request": self.review["request"], "settings": self.settings})
    }
}

/// Every recorded case.
pub fn all() -> Vec<Case> {
    let folder = crate::root().join("e2e-tests/cases");
    let read = |path: &PathBuf| std::fs::read(path).unwrap();
    let labels: BTreeMap<String, Value> =
        serde_json::from_slice(&read(&folder.join("expected.json"))).unwrap();
    assert_eq!(labels.len() + 1, crate::entries(&folder).len(), "a case has no label");
    let cases = labels.into_iter().map(|(name, label)| {
        let path = folder.join(format!("{name}.json"));
        Case {
            review: serde_json::from_slice(&read(&path)).unwrap(),
            settings: label.get("settings").cloned().unwrap_or(json!({})),
            expected: Outcome::deserialize(&label).unwrap(),
            name,
            path,
        }
    });
    cases.collect()
}
