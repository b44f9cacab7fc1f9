//! The labelled faults, by topic: files, a command to run among them, and what it must report.

use std::collections::BTreeMap;

use fancy_regex::Regex;
use rstest::rstest;
use serde::Deserialize;
use statusguard_testkit::root;

use crate::cases::rules;
use crate::repository::Repository;
use crate::run;

/// A field that this does not know would go unchecked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fault {
    topic: String,
    why: String,
    files: BTreeMap<String, String>,
    args: Vec<String>,
    exit: Vec<i32>,
    #[serde(default)]
    finds: Vec<String>,
    #[serde(default)]
    quiet: bool,
    says: Option<String>,
    never: Option<String>,
}

#[rstest]
fn each_fault_gets_its_answer(
    #[values("rules", "change", "model", "forecast", "drains")] topic: &str,
) {
    let text = std::fs::read_to_string(root().join("e2e-tests/fault-cases.json")).unwrap();
    let mut faults: BTreeMap<String, Fault> = serde_json::from_str(&text).unwrap();
    faults.retain(|_, fault| fault.topic == topic);
    assert!(!faults.is_empty());
    let failures = Vec::from_iter(faults.iter().filter_map(|(name, fault)| {
        fault.run().err().map(|failure| format!("{name} ({}): {failure}", fault.why))
    }));
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

impl Fault {
    fn run(&self) -> Result<(), String> {
        let files = Vec::from_iter(self.files.iter().map(|(name, text)| (&**name, &**text)));
        let repository = Repository::with(&files);
        let [text, json] = ["--format=text", "--format=json"]
            .map(|format| run(repository.command("").args(&self.args).arg(format)));
        let said = format!("{} {}", text.stdout, text.stderr);
        let said = Vec::from_iter(said.split_whitespace()).join(" ");
        let report = serde_json::from_str(&json.stdout).unwrap_or_default();
        let found = rules(&report);
        let matches = |pattern: &String| Regex::new(pattern).unwrap().is_match(&said).unwrap();
        let is_right = self.exit.contains(&text.code)
            && json.code == text.code
            && self.finds.iter().all(|rule| found.contains(rule.as_str()))
            && (!self.quiet || found.is_empty())
            && self.says.iter().all(matches)
            && !self.never.iter().any(matches);
        if is_right { Ok(()) } else { Err(format!("exit {}, {found:?}: {said}", text.code)) }
    }
}
