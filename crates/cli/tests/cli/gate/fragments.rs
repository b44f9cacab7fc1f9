//! Manifests that show only some of their object.

use rstest::rstest;

use crate::repository::{POOL_TYPE, Repository};
use crate::run;

const INCOMPLETE: &str = "pool-base-missing pool-selector-empty";

fn fragment(name: &str, rest: &str) -> String {
    format!("{POOL_TYPE}metadata: {{name: {name}}}\n{rest}\n")
}

fn limit() -> String {
    fragment("infra", "spec: {maxUnavailable: 2}")
}

#[rstest]
#[case::patch("patches: [{path: parts/a.yaml}]", "")]
#[case::older_key("patchesStrategicMerge: [./parts/../parts/a.yaml]", "")]
#[case::resource("resources: [parts/a.yaml]", INCOMPLETE)]
#[case::another_file("patches: [{path: a.yaml}]", INCOMPLETE)]
fn a_kustomization_says_which_files_are_patches(#[case] kustomization: &str, #[case] rules: &str) {
    let repository = Repository::with(&[
        ("prod/kustomization.yaml", kustomization),
        ("prod/parts/a.yaml", &limit()),
    ]);
    assert_eq!(repository.check(".").1, rules);
    assert_eq!(repository.check("prod/parts/a.yaml").1, rules);
    let inside = run(repository
        .command("check a.yaml --deny-warnings")
        .current_dir(repository.path().join("prod/parts")));
    assert_eq!(inside.code == 0, rules.is_empty());
}

#[rstest]
#[case::own_fault(fragment("infra", "spec: {maxUnavailable: '3'}"), "pool-max-unavailable-invalid")]
#[case::own_selector(
    fragment("infra", "spec: {machineConfigSelector: {matchLabels: {a: b}}}"),
    "pool-base-missing"
)]
#[case::removed_label(
    fragment(
        "infra",
        "spec: {nodeSelector: {matchLabels: {a: null}}, machineConfigSelector: {matchLabels: {a: null}}}"
    ),
    ""
)]
#[case::directive(
    fragment("infra", "spec: {nodeSelector: {$patch: replace, matchLabels: {a: b}}}"),
    ""
)]
#[case::deletion(fragment("infra", "$patch: delete\nspec: {maxUnavailable: '3'}"), "")]
#[case::only_force("{apiVersion: config.openshift.io/v1, kind: ClusterVersion, spec: {desiredUpdate: {force: true}}}".into(), "update-forced")]
#[case::config_with_no_version("{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, spec: {config: {storage: {files: [{path: /a}]}}}}".into(), "")]
#[case::config_with_a_fault("{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, spec: {config: {storage: {files: [{path: a}]}}}}".into(), "config-invalid")]
fn a_patch_is_judged_on_the_fields_that_it_has(#[case] patch: String, #[case] rules: &str) {
    let repository =
        Repository::with(&[("Kustomization", "patches: [{path: a.yaml}]"), ("a.yaml", &patch)]);
    assert_eq!(repository.check(". --strict").1, rules);
}

#[test]
fn a_patch_inside_a_kustomization_is_judged_at_its_own_line() {
    let patch = fragment("infra", "spec:\n  maxUnavailable: '3'").replace('\n', "\n    ");
    let repository =
        Repository::with(&[("kustomization.yaml", &format!("patches:\n- patch: |-\n    {patch}"))]);
    let report = repository.run("check . --format json").json();
    assert_eq!(
        Vec::from_iter(crate::repository::findings(&report).map(|found| &found["line"])),
        [7]
    );
}

#[rstest]
#[case("worker", "")]
#[case("master", "pool-quorum")]
#[case("infra", INCOMPLETE)]
fn the_built_in_pools_always_exist(#[case] name: &str, #[case] rules: &str) {
    let repository = Repository::with(&[("a.yaml", &fragment(name, "spec: {maxUnavailable: 2}"))]);
    assert_eq!(repository.check(".").1, rules);
}

#[rstest]
#[case::musthave("{path: input}", "")]
#[case::mustonlyhave("{path: input/a.yaml, complianceType: mustonlyhave}", INCOMPLETE)]
fn a_policy_generator_says_how_its_inputs_are_used(#[case] manifest: &str, #[case] rules: &str) {
    let generator = format!("kind: PolicyGenerator\npolicies:\n- manifests: [{manifest}]");
    let repository =
        Repository::with(&[("generator.yaml", &generator), ("input/a.yaml", &limit())]);
    assert_eq!(repository.check(".").1, rules);
}

#[test]
fn a_lone_status_in_a_folder_is_a_pattern_and_is_listed() {
    let repository =
        Repository::with(&[("a.yaml", &fragment("worker", "status: {machineCount: 3}"))]);
    assert!(repository.run("check .").stdout.contains("Not checked: it has a status and no spec"));
    assert_eq!([repository.check(".").1, repository.check("a.yaml").1], ["", "status-on-create"]);
}

#[rstest]
#[case::a_reference("name: infra", "")]
#[case::no_name("spec: {paused: true}", "")]
#[case::a_patch_for_hive("name: infra\npatch: '{\"spec\": {\"paused\": true}}'", "")]
#[case::a_faulty_one("name: infra\npatch: '{\"spec\": {\"pause\": true}}'", "field-unknown")]
fn what_has_no_metadata_creates_no_pool(#[case] rest: &str, #[case] rules: &str) {
    let repository = Repository::with(&[("a.yaml", &format!("{POOL_TYPE}{rest}"))]);
    assert_eq!(repository.check(". --strict"), (0, rules.into()));
}
