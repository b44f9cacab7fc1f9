//! The labelled cases of `check`, `plan` and `preflight`: files, a command to run among them, its
//! exit code and the exact rule ids.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use statusguard_testkit::root;

use crate::repository::Repository;
use crate::run;

/// A field that this does not know would go unchecked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    files: BTreeMap<String, String>,
    args: Vec<String>,
    exit: i32,
    rules: BTreeSet<String>,
}

#[test]
fn each_case_gets_its_exit_code_and_its_rules() {
    let mut failures = Vec::new();
    let tables = tables();
    assert!(!tables.is_empty());
    for table in tables {
        let text = std::fs::read_to_string(&table).unwrap();
        let cases: BTreeMap<String, Case> = serde_json::from_str(&text).unwrap();
        assert!(!cases.is_empty(), "{}", table.display());
        for (name, case) in cases {
            failures.extend(case.run().err().map(|why| format!("{}: {name}: {why}", case.args[0])));
        }
    }
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

/// `CASE_TABLE` names one to run in place of the project's.
fn tables() -> Vec<PathBuf> {
    if let Some(table) = std::env::var_os("CASE_TABLE") {
        return vec![root().join(table)];
    }
    let table = |command| root().join(format!("e2e-tests/{command}-cases.json"));
    ["check", "plan", "preflight"].map(table).into()
}

impl Case {
    fn run(&self) -> Result<(), String> {
        let files = Vec::from_iter(self.files.iter().map(|(name, text)| (&**name, &**text)));
        let ran = run(Repository::with(&files).command("").args(&self.args).arg("--format=json"));
        // Bad input may end the command before it has a report.
        let report = if ran.code == 2 && ran.stdout.is_empty() { Value::Null } else { ran.json() };
        let (got, wanted) = (json!([ran.code, rules(&report)]), json!([self.exit, self.rules]));
        if got != wanted {
            return Err(format!("got {got}, and not {wanted}. {}", ran.stderr.trim_end()));
        }
        if ran.code == 2 && ran.stderr.is_empty() {
            return Err("it names no cause".to_owned());
        }
        if !report.is_null() && !self.is_borne_out_by(&report) {
            return Err("the report's answer is not that of the exit code".to_owned());
        }
        Ok(())
    }

    fn is_borne_out_by(&self, report: &Value) -> bool {
        let is_gated = self.args.iter().any(|arg| arg == "--fail-on-reboot");
        match (self.args[0].as_str(), self.exit) {
            ("check", exit) => report["allowed"] == (exit == 0),
            ("preflight", exit) => report["ready"] == (exit == 0),
            ("plan", 2) if is_gated => report["change"]["reboots"] != false,
            ("plan", exit) if is_gated => report["change"]["reboots"] == (exit == 1),
            _ => true,
        }
    }
}

/// Those of a report's own findings, and of its objects'.
pub fn rules(report: &Value) -> BTreeSet<&str> {
    let objects = report["objects"].as_array().into_iter().flatten();
    let findings = objects.chain([report]).filter_map(|part| part["findings"].as_array()).flatten();
    findings.map(|finding| finding["rule"].as_str().unwrap()).collect()
}
