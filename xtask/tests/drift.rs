//! The catalogue, the metadata, the generated files and the versions say the same.

use std::collections::BTreeSet;
use std::fs::read_to_string;

use serde_json::{Value, json};
use statusguard::{Kind, Rule, Settings};
use statusguard_testkit::{cases, entries, markdown, parse_yaml, read_yaml, root};

fn metadata() -> Value {
    read_yaml("policy-metadata.yml").remove(0)
}

#[test]
fn the_generated_files_are_current() {
    for (path, text) in xtask::generated_files().unwrap() {
        assert!(
            read_to_string(root().join(path)).unwrap() == text,
            "{path} is out of date: run `make generate`"
        );
    }
}

#[test]
fn the_metadata_covers_every_kind_and_keeps_status_from_the_audit_scanner() {
    let (metadata, mut registered) = (metadata(), BTreeSet::new());
    for rule in metadata["rules"].as_array().unwrap() {
        for resource in rule["resources"].as_array().unwrap() {
            registered.insert(json!([rule["apiGroups"], resource, rule["operations"]]).to_string());
        }
    }
    let expected = Kind::ALL.iter().flat_map(|kind| {
        let plural = format!("{}s", kind.name().to_lowercase());
        let status = json!([[kind.group()], format!("{plural}/status"), ["UPDATE"]]);
        let main = json!([[kind.group()], plural, ["CREATE", "UPDATE"]]);
        [main].into_iter().chain(kind.has_status_subresource().then_some(status))
    });
    assert_eq!(registered, expected.map(|rule| rule.to_string()).collect());
    assert_eq!(metadata["mutating"], true);
    let names = Vec::from_iter(Kind::ALL.iter().map(|kind| kind.name())).join(", ");
    assert_eq!(metadata["annotations"]["io.artifacthub.resources"], names);
}

#[test]
fn everything_has_one_version() {
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(metadata()["annotations"]["io.kubewarden.policy.version"], version);
    assert_eq!(read_yaml("crates/js/package.json")[0]["version"], version);
    for folder in entries(&root().join("crates")).into_iter().chain([root().to_owned()]) {
        let manifest = read_to_string(folder.join("Cargo.toml")).unwrap();
        assert!(manifest.contains("\nversion.workspace = true\n"), "{folder:?}");
        let mut own_crates = manifest.lines().filter(|line| line.contains("path = \"crates/"));
        assert!(
            own_crates.all(|line| line.contains(&format!("version = \"{version}\""))),
            "{folder:?}"
        );
    }
}

#[test]
fn the_npm_types_name_every_kind() {
    let types = read_to_string(root().join("crates/js/ts/types.ts")).unwrap();
    assert!(Kind::ALL.iter().all(|kind| types.contains(&format!("| \"{kind}\""))));
}

#[test]
fn every_rule_has_a_table_case() {
    let tables = entries(&root().join("crates/core/tests/admission"));
    let tables = String::from_iter(tables.iter().filter_map(|file| read_to_string(file).ok()));
    assert_eq!(Rule::ALL.iter().find(|rule| !tables.contains(rule.id())), None);
}

#[test]
fn the_schema_and_the_policy_accept_the_same_settings() {
    let schema = jsonschema::validator_for(&read_yaml("settings.schema.json")[0]).unwrap();
    let verdicts = |settings: &Value| {
        (Settings::from_json(&settings.to_string()).is_ok(), schema.is_valid(settings))
    };

    let blocks = markdown::pages().into_iter().flat_map(|page| markdown::blocks(&page));
    let examples = blocks.filter(|block| block.text.starts_with("# settings.yaml"));
    let examples = Vec::from_iter(examples.flat_map(|block| parse_yaml(&block.text)));
    assert!(examples.len() >= 4, "{examples:?}");
    let mut form = json!({});
    for question in read_yaml("questions-ui.yml")[0]["questions"].as_array().unwrap() {
        let keys = question["variable"].as_str().unwrap().split('.');
        *keys.fold(&mut form, |settings, key| &mut settings[key]) = question["default"].clone();
    }
    let from_a_form = json!({"controllers": [{"user": "a*", "group": "", "kinds": []}]});
    let recorded = cases::all().into_iter().map(|case| case.settings);
    for settings in examples.into_iter().chain(recorded).chain([form, from_a_form, Value::Null]) {
        assert_eq!(verdicts(&settings), (true, true), "{settings}");
    }

    let invalid = json!([
        [], {"mod": "warn"}, {"mode": "off"}, {"rules": {"nope": "deny"}}, {"rules": {"pool-quorum": true}},
        {"enforceOnControllers": 1}, {"breakGlassGroup": ""}, {"breakGlassGroup": "a*"}, {"controllers": [{}]},
        {"controllers": [{"user": "a", "group": "b"}]}, {"statusWriters": [{"user": "*a"}]},
        {"statusWriters": [{"user": "a", "kinds": ["Pod"]}]}, {"statusWriters": [{"user": "a", "kind": []}]},
    ]);
    for settings in invalid.as_array().unwrap() {
        assert_eq!(verdicts(settings), (false, false), "{settings}");
    }
}

#[test]
fn the_manuals_links_lead_somewhere() {
    for page in markdown::pages() {
        let text = read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.parent().unwrap().join(target).exists(), "{page:?} links to {target}");
        }
    }
}
