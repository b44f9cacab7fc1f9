//! Which resources the webhook rules match.

use serde_json::Value;
use statusguard_e2e::Deployment;
use statusguard_testkit::other_kinds::built_ins;

/// The groups in which OpenShift looks for virtual resources, with one of each.
const VIRTUAL: [(&str, &str); 3] = [
    ("", "bindings"),
    ("authorization.k8s.io", "subjectaccessreviews"),
    ("authorization.openshift.io", "subjectaccessreviews"),
];

fn rules(folder: &str) -> Vec<Value> {
    let policies = Deployment::render(folder).policies();
    policies.iter().flat_map(|policy| policy["spec"]["rules"].as_array().unwrap().clone()).collect()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap())
}

/// As OpenShift judges it: it looks at no subresource, scope, operation or condition.
fn matches_a_virtual_resource(rule: &Value) -> bool {
    VIRTUAL.into_iter().any(|(group, resource)| {
        let mut resources = texts(&rule["resources"]).filter_map(|text| text.split('/').next());
        texts(&rule["apiGroups"]).any(|own| ["*", group].contains(&own))
            && resources.any(|own| ["*", resource].contains(&own))
    })
}

#[test]
fn only_the_overlay_for_every_group_matches_a_virtual_resource() {
    let matching = |folder| rules(folder).iter().any(matches_a_virtual_resource);
    let folders = ["deploy", "deploy/other-kinds", "deploy/overlays/every-group"];
    assert_eq!(folders.map(matching), [false, false, true]);
}

#[test]
fn each_built_in_kind_that_is_judged_is_routed() {
    let rules = rules("deploy/other-kinds");
    for sample in built_ins() {
        let group = sample.api_version().rsplit_once('/').map_or("", |(group, _)| group);
        for subresource in ["", "/status"] {
            let plural = format!("{}s", sample.kind().to_lowercase());
            let names = [format!("{plural}{subresource}"), format!("*{subresource}")];
            let is_routed = rules.iter().any(|rule| {
                texts(&rule["apiGroups"]).any(|own| own == group)
                    && texts(&rule["resources"]).any(|own| names.iter().any(|name| name == own))
            });
            assert!(is_routed, "{}", names[0]);
        }
    }
}
