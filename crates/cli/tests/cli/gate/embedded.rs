//! Objects inside Templates, fleet policies, ManifestWorks and SyncSets.

use rstest::rstest;
use serde_json::json;

use crate::repository::{POOL_TYPE, Repository, bad_pool, findings, pool_with};

const INVALID: &str = "pool-max-unavailable-invalid";

/// `host` ends in the indentation of the text that is put after it.
fn inside(host: &str, text: &str) -> String {
    let indent = " ".repeat(host.lines().last().unwrap().len());
    format!("{host}{}\n", text.trim_end().replace('\n', &format!("\n{indent}")))
}

fn template(object: &str) -> String {
    inside(
        "apiVersion: template.openshift.io/v1\nkind: Template\nmetadata: {name: t}\nobjects:\n- ",
        object,
    )
}

fn configuration_policy(action: &str, rest: &str) -> String {
    format!(
        "apiVersion: policy.open-cluster-management.io/v1\nkind: ConfigurationPolicy\nspec:\n  remediationAction: {action}\n  {rest}"
    )
}

fn asking(action: &str, compliance: &str, object: &str) -> String {
    let entry = format!(
        "object-templates:\n  - complianceType: {compliance}\n    objectDefinition:\n      "
    );
    inside(&configuration_policy(action, &entry), object)
}

fn raw(object: &str) -> String {
    let entry = "object-templates-raw: |\n    - complianceType: musthave\n      objectDefinition:\n        ";
    inside(&configuration_policy("enforce", entry), object)
}

fn policy(action: &str, definition: &str) -> String {
    let host = format!(
        "apiVersion: policy.open-cluster-management.io/v1\nkind: Policy\nspec:\n  remediationAction: {action}\n  policy-templates:\n  - objectDefinition:\n      "
    );
    inside(&host, definition)
}

fn sync_set(rest: &str) -> String {
    format!("apiVersion: hive.openshift.io/v1\nkind: SelectorSyncSet\nspec:\n  {rest}")
}

fn work(config: &str) -> String {
    let host = format!(
        "apiVersion: work.open-cluster-management.io/v1\nkind: ManifestWork\nspec:\n  manifestConfigs: [{config}]\n  workload:\n    manifests:\n    - "
    );
    inside(&host, &bad_pool())
}

fn with_status() -> String {
    format!("{}status: {{machineCount: 3}}", bad_pool())
}

#[rstest]
#[case::template(template(&bad_pool()))]
#[case::legacy_template(template(&bad_pool()).replace("template.openshift.io/", ""))]
#[case::configuration_policy(asking("enforce", "musthave", &bad_pool()))]
#[case::policy_that_waits_its_turn(policy("inform", &asking("inform", "MustHave", &bad_pool())))]
#[case::raw_templates(raw(&bad_pool()))]
#[case::manifest_work(work(""))]
#[case::sync_set_in_a_template(template(&inside(&sync_set("resources:\n  - "), &bad_pool())))]
#[case::sync_set_patch(sync_set(&format!("patches:\n  - {}name: infra\n    patch: |\n      spec:\n        maxUnavailable: '3'", POOL_TYPE.replace('\n', "\n    "))))]
#[case::beside_a_parameter(template(&bad_pool().replace("name: infra", "name: '${NAME}'")))]
fn a_fault_is_found_at_its_own_line(#[case] text: String) {
    let report = Repository::with(&[("a.yaml", &text)]).run("check . --format json").json();
    let line = text.lines().position(|line| line.contains("'3'")).unwrap() + 1;
    let found =
        Vec::from_iter(findings(&report).map(|found| json!([found["rule"], found["line"]])));
    assert_eq!(found, [json!([INVALID, line])]);
    assert!(report["objects"][0]["within"].is_string());
}

#[rstest]
#[case::text_parameter(template(&pool_with("maxUnavailable: ${MAX}")), "")]
#[case::typed_parameter(template(&pool_with("maxUnavailable: ${{MAX}}")), "")]
#[case::parameter_in_a_selector(template(&pool_with("").replace("[worker, infra]", "['${BASE}']").replace("io/infra", "io/${ROLE}").replace("{node-role.kubernetes.io/${ROLE}:", "{'node-role.kubernetes.io/${ROLE}':")), "")]
#[case::misspelt_with_a_parameter(template(&pool_with("pause: ${{PAUSED}}")), "field-unknown")]
#[case::hub_template(asking("enforce", "musthave", &pool_with("maxUnavailable: '{{hub .max hub}}'")), "")]
#[case::forbidden(asking("enforce", "mustnothave", &bad_pool()), "")]
#[case::looked_at(asking("inform", "musthave", &with_status()), "")]
#[case::overridden_to_inform(policy("inform", &asking("enforce", "musthave", &with_status())), "")]
#[case::overridden_to_enforce(policy("enforce", &asking("inform", "musthave", &with_status())), "pool-max-unavailable-invalid status-on-create")]
#[case::never_enforced(policy("enforce", &asking("InformOnly", "musthave", &bad_pool())), "")]
#[case::merged(asking("enforce", "musthave", &format!("{POOL_TYPE}metadata: {{name: a}}")), "")]
#[case::mirrored(asking("enforce", "mustonlyhave", &format!("{POOL_TYPE}metadata: {{name: worker}}")), "pool-base-missing pool-selector-empty")]
#[case::read_only(
    work(
        "{resourceIdentifier: {resource: machineconfigpools, name: infra}, updateStrategy: {type: ReadOnly}}"
    ),
    ""
)]
fn only_what_is_written_and_known_is_judged(#[case] text: String, #[case] rules: &str) {
    let (code, found) = Repository::with(&[("a.yaml", &text)]).check("a.yaml --strict");
    assert_eq!((code == 2, found.as_str()), (false, rules));
}

#[test]
fn raw_templates_that_need_a_cluster_are_unchecked() {
    let repository =
        Repository::with(&[("a.yaml", &raw(&pool_with("{{- if .a }}\n  paused: true")))]);
    assert!(repository.run("check a.yaml").stdout.contains("rendered on the cluster"));
    assert_eq!([repository.check("a.yaml").0, repository.check("a.yaml --strict").0], [0, 2]);
}
