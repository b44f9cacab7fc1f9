//! The labelled repositories: the files of two commits, and what the gate must answer.

use std::collections::BTreeMap;

use fancy_regex::Regex;
use rstest::rstest;
use serde::Deserialize;
use statusguard_testkit::{needs, root};

use super::{Checkout, GATE};

/// A field that this does not know would go unchecked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    why: String,
    old: BTreeMap<String, String>,
    new: BTreeMap<String, String>,
    exit: Vec<i32>,
    says: Option<String>,
    never: Option<String>,
}

#[rstest]
#[case::without_renderers(&[])]
#[needs("kustomize", "helm")]
#[case::with_kustomize(&["kustomize", "helm"])]
#[needs("kubectl", "helm")]
#[case::with_kubectl(&["kubectl", "helm"])]
fn each_repository_gets_its_answer(#[case] programs: &[&str]) {
    let text = std::fs::read_to_string(root().join("e2e-tests/repo-cases.json")).unwrap();
    let cases: BTreeMap<String, Case> = serde_json::from_str(&text).unwrap();
    assert!(!cases.is_empty());
    let failures = Vec::from_iter(cases.iter().filter_map(|(name, case)| {
        let gone = case.old.keys().filter(|path| !case.new.contains_key(*path));
        let edits = Vec::from_iter(pairs(&case.new).chain(gone.map(|path| (&**path, ""))));
        let checkout = Checkout::changing(&Vec::from_iter(pairs(&case.old)), &edits);
        let (code, said) = checkout.having(programs).answer(GATE);
        let matches = |pattern: &String| Regex::new(pattern).unwrap().is_match(&said).unwrap();
        let is_right = if programs.is_empty() {
            case.exit.contains(&code) || code == 2
        } else {
            case.exit.contains(&code)
                && case.says.iter().all(matches)
                && !case.never.iter().any(matches)
        };
        (!is_right).then(|| format!("{name} ({}): exit {code}: {said}", case.why))
    }));
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

fn pairs(files: &BTreeMap<String, String>) -> impl Iterator<Item = (&str, &str)> {
    files.iter().map(|(name, text)| (&**name, &**text))
}
