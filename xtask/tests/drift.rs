//! The catalogue, the metadata, the generated files and the versions say the same.

use std::fs::read_to_string;

use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_testkit::cases::{self, Outcome};
use statusguard_testkit::{entries, markdown, parse_yaml, read_yaml, root, scenes};

fn metadata() -> Value {
    read_yaml("policy-metadata.yml").remove(0)
}

#[test]
fn the_generated_files_are_current() {
    for (path, text) in xtask::generated_files().unwrap() {
        assert!(
            read_to_string(root().join(&path)).unwrap() == text,
            "{path} is out of date: run `make generate`"
        );
    }
}

#[test]
fn the_metadata_routes_every_recorded_request_that_has_a_finding() {
    let (metadata, mut routed) = (metadata(), 0);
    let scenes = [scenes::of_openshift(), scenes::of_sources()].concat();
    let recorded = cases::all().into_iter().chain(scenes.into_iter().map(|scene| scene.case));
    for case in recorded.filter(|case| case.expected != Outcome::listed("")) {
        let request = &case.review["request"];
        let resource = [&request["resource"]["resource"], &request["subResource"]];
        let resource = Vec::from_iter(resource.iter().filter_map(|part| part.as_str())).join("/");
        let is_routed = metadata["rules"].as_array().unwrap().iter().any(|rule| {
            let has = |key: &str, value: &Value| rule[key].as_array().unwrap().contains(value);
            has("apiGroups", &request["resource"]["group"])
                && has("resources", &json!(resource))
                && has("operations", &request["operation"])
        });
        assert!(is_routed, "{}", case.name);
        routed += 1;
    }
    assert!(routed > 80, "{routed}");
}

#[test]
fn the_metadata_is_mutating_and_keeps_status_from_the_audit_scanner() {
    let metadata = metadata();
    assert_eq!(metadata["mutating"], true);
    for rule in metadata["rules"].as_array().unwrap() {
        let has_status = rule["resources"].to_string().contains("/status");
        assert!(!has_status || rule["operations"] == json!(["UPDATE"]), "{rule}");
    }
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
    let names_a_listed_kind = json!({
        "controllers": [{"user": "a", "kinds": ["Pod"]}],
        "otherKinds": [{"group": "", "kind": "Pod", "statusSubresource": null}],
    });
    let scenes = scenes::all().into_iter().map(|scene| scene.case);
    let recorded = cases::all().into_iter().chain(scenes).map(|case| case.settings);
    for settings in examples.into_iter().chain(recorded).chain([
        form,
        from_a_form,
        names_a_listed_kind,
        Value::Null,
    ]) {
        assert_eq!(verdicts(&settings), (true, true), "{settings}");
    }

    let invalid = json!([
        [], {"mod": "warn"}, {"mode": "off"}, {"rules": {"nope": "deny"}}, {"rules": {"pool-quorum": true}},
        {"enforceOnControllers": 1}, {"breakGlassGroup": ""}, {"breakGlassGroup": "a*"}, {"controllers": [{}]},
        {"controllers": [{"user": "a", "group": "b"}]}, {"statusWriters": [{"user": "*a"}]},
        {"statusWriters": [{"user": "a", "kinds": ["Pod"]}]}, {"statusWriters": [{"user": "a", "kind": []}]},
        {"lookups": "yes"}, {"otherKinds": [{"kind": "Pod"}]}, {"otherKinds": [{"group": "apps/v1", "kind": "*"}]},
        {"otherKinds": [{"group": "core", "kind": "Pod"}]}, {"otherKinds": [{"group": "", "kind": "pods"}]},
        {"otherKinds": [{"group": "*.io", "kind": "*"}]}, {"otherKinds": [{"group": "", "kind": "Pod", "status": true}]},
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
