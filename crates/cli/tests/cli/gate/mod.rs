//! `check` on repositories as teams have them.

mod baseline;
mod control;
mod embedded;
mod fragments;
mod strangers;

use serde_json::{Value, json};
use statusguard_testkit::root;

use crate::repository::{Repository, rules};
use crate::run;

#[test]
fn every_recorded_case_gets_its_exit_code_and_rules() {
    let text = std::fs::read_to_string(root().join("e2e-tests/check-cases.json")).unwrap();
    let cases: serde_json::Map<String, Value> = serde_json::from_str(&text).unwrap();
    assert!(cases.len() > 20);
    for (name, case) in cases {
        let files = case["files"].as_object().unwrap().iter();
        let files =
            Vec::from_iter(files.map(|(name, text)| (name.as_str(), text.as_str().unwrap())));
        let args = case["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
        let ran = run(Repository::with(&files).command("").args(args).arg("--format=json"));
        let found = json!([ran.code, rules(&ran.json())]);
        assert_eq!(found, json!([case["exit"], case["rules"]]), "{name}: {}", ran.stderr);
    }
}
