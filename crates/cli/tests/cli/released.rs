//! What a release wrote or read still holds: its stored settings, and the fields of its reports.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rstest::rstest;
use serde_json::Value;
use statusguard_testkit::{entries, root};

use crate::{run, statusguard};

fn folder() -> PathBuf {
    root().join("crates/cli/tests/released")
}

#[rstest]
fn the_stored_settings_of_a_release_still_open(
    #[values("2a9e0df", "8e5cdb7", "322cb0d")] release: &str,
) {
    let files = entries(&folder().join("settings").join(release));
    assert!(!files.is_empty());
    for file in files {
        let mut check = statusguard("check manifests/downgrade.yaml --settings");
        let today = run(check.arg(&file).current_dir(folder()));
        assert_eq!((today.code, today.stderr.as_str()), (0, ""), "{file:?}");
    }
}

/// A list has a field if one of its entries does.
fn has_field(value: &Value, path: &[&str]) -> bool {
    match (value, path) {
        (_, []) => true,
        (Value::Array(entries), _) => entries.iter().any(|entry| has_field(entry, path)),
        (_, [key, rest @ ..]) => value.get(key).is_some_and(|value| has_field(value, rest)),
    }
}

#[test]
fn the_json_reports_keep_their_documented_fields() {
    let listed = std::fs::read_to_string(folder().join("report-fields.yaml")).unwrap();
    let runs: BTreeMap<String, Vec<String>> = yaml_serde::from_str(&listed).unwrap();
    assert!(!runs.is_empty());
    for (args, mut fields) in runs {
        let report = run(statusguard(&args).arg("--format=json").current_dir(folder())).json();
        fields.retain(|field| !has_field(&report, &Vec::from_iter(field.split('.'))));
        assert!(fields.is_empty(), "the report of `{args}` has lost {fields:?}");
    }
}
