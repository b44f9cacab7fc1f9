//! An earlier commit as `--old`.

use rstest::rstest;

use crate::repository::{Repository, pool_with};

fn version(update: &str) -> String {
    format!(
        "apiVersion: config.openshift.io/v1\nkind: ClusterVersion\nmetadata: {{name: version}}\nspec: {{desiredUpdate: {{{update}}}}}"
    )
}

fn at(release: &str) -> String {
    version(&format!("version: {release}"))
}

#[rstest]
#[case("4.18.5", "")]
#[case("4.18.9", "")]
#[case("4.18.1", "")]
#[case("4.19.0", "")]
#[case("4.17.30", "update-downgrade")]
#[case("4.20.0", "update-skips-minor")]
fn the_old_request_is_the_current_version(
    #[case] new: &str,
    #[case] rules: &str,
    #[values("", "--replace")] flag: &str,
) {
    let repository = Repository::with(&[("old/v.yaml", &at("4.18.5")), ("new/v.yaml", &at(new))]);
    assert_eq!(repository.check(&format!("new --old old {flag}")).1, rules);
}

#[rstest]
#[case::dropped("version: 4.18.6", "")]
#[case::left_behind("version: 4.18.6, image: IMAGE", "update-mismatch")]
fn an_old_image_counts_only_if_the_manifest_still_has_it(#[case] new: &str, #[case] rules: &str) {
    let version = |update: &str| version(&update.replace("IMAGE", &format!("r@sha256:{:064}", 5)));
    let old = version("version: 4.18.5, image: IMAGE");
    let repository = Repository::with(&[("old/v.yaml", &old), ("new/v.yaml", &version(new))]);
    assert_eq!(repository.check("new --old old").1, rules);
}

#[rstest]
#[case::unchanged(&[("a", "4.18.5"), ("b", "4.16.3")], &[("a", "4.18.5"), ("b", "4.16.3")], "")]
#[case::one_goes_back(&[("a", "4.18.5"), ("b", "4.16.3")], &[("a", "4.16.3"), ("b", "4.16.3")], "update-downgrade")]
#[case::a_second_cluster(&[("a", "4.18.5")], &[("a", "4.18.5"), ("b", "4.16.3")], "")]
#[case::a_third_cluster(&[("a", "4.18.5"), ("b", "4.19.0")], &[("c", "4.16.3")], "")]
#[case::moved(&[("a", "4.18.5")], &[("b", "4.16.3")], "update-downgrade")]
fn each_cluster_is_compared_with_its_own_past(
    #[case] old: &[(&str, &str)],
    #[case] new: &[(&str, &str)],
    #[case] rules: &str,
) {
    let files = [("old", old), ("new", new)].into_iter().flat_map(|(side, clusters)| {
        clusters.iter().map(move |(name, release)| (format!("{side}/{name}/v.yaml"), at(release)))
    });
    let files = Vec::from_iter(files);
    let repository =
        Repository::with(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    assert_eq!(repository.check("new --old old"), (i32::from(!rules.is_empty()), rules.into()));
}

#[test]
fn a_version_inside_a_policy_has_a_past_too() {
    let policy = |release| {
        let object = at(release).replace('\n', "\n      ");
        format!(
            "apiVersion: policy.open-cluster-management.io/v1\nkind: ConfigurationPolicy\nspec:\n  object-templates:\n  - objectDefinition:\n      {object}"
        )
    };
    let repository =
        Repository::with(&[("old/p.yaml", &policy("4.18.5")), ("new/p.yaml", &policy("4.20.1"))]);
    assert_eq!(repository.check("new --old old").1, "update-skips-minor");
}

#[test]
fn a_pool_that_git_lacks_may_still_exist() {
    let config = "{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: a, labels: {machineconfiguration.openshift.io/role: master}}}";
    let repository = Repository::with(&[
        ("old/p.yaml", &pool_with("")),
        ("old/chart.yaml", "{{ end }}\na: b"),
        ("new/c.yaml", config),
    ]);
    assert_eq!(repository.check("new --old old --deny-warnings"), (0, String::new()));
}

#[rstest]
#[case::nothing("", 2)]
#[case::comments("# none\n---\n", 2)]
#[case::empty_list("apiVersion: v1\nitems: []\nkind: List\n", 2)]
#[case::an_error_message("error: You must be logged in to the server\n", 2)]
#[case::other_kinds("apiVersion: v1\nkind: Service\n", 0)]
fn a_baseline_with_no_object_is_an_error(
    #[case] old: &str,
    #[case] code: i32,
    #[values("old", "old/a.yaml")] path: &str,
) {
    let repository = Repository::with(&[("old/a.yaml", old), ("v.yaml", &at("4.18.5"))]);
    assert_eq!(repository.check(&format!("v.yaml --old {path}")).0, code);
}

#[rstest]
#[case::nothing("", 2)]
#[case::empty_list("apiVersion: v1\nitems: []\nkind: List\n", 1)]
fn a_plan_can_start_from_an_empty_list(#[case] old: &str, #[case] code: i32) {
    let repository = Repository::with(&[("old.yaml", old), ("v.yaml", &at("4.18.5"))]);
    assert_eq!(repository.run("plan --old old.yaml --apply v.yaml --fail-on-reboot").code, code);
}

#[rstest]
#[case::unchanged("4.18.5", 0)]
#[case::edited("4.18.9", 2)]
fn a_file_that_is_no_text_passes_only_if_it_is_left_alone(
    #[case] version: &str,
    #[case] code: i32,
) {
    let repository =
        Repository::with(&[("old/p.yaml", &pool_with("")), ("new/p.yaml", &pool_with(""))]);
    for (side, version) in [("old", "4.18.5"), ("new", version)] {
        let latin = [b"# caf\xe9\n", at(version).as_bytes()].concat();
        std::fs::write(repository.path().join(side).join("v.yaml"), latin).unwrap();
    }
    assert_eq!(repository.run("plan --old old --apply new --fail-on-reboot").code, code);
}

#[test]
fn a_long_list_of_manifests_is_read_whole() {
    let others = r#"{"apiVersion": "v1", "kind": "Namespace"},"#.repeat(20_000);
    let list = |version| {
        let last: serde_json::Value = yaml_serde::from_str(&at(version)).unwrap();
        format!("{{\"kind\": \"List\", \"items\": [{others}\n# Only YAML has comments.\n{last}]}}")
    };
    let repository =
        Repository::with(&[("old/a.yaml", &list("4.18.5")), ("new/a.yaml", &list("4.18.9"))]);
    assert_eq!(repository.run("plan --old old --apply new --fail-on-reboot").code, 1);
}

#[test]
fn when_every_folder_is_renamed_only_an_unchanged_manifest_has_a_partner() {
    let repository = Repository::with(&[
        ("old/a/v.yaml", &at("4.18.5")),
        ("old/b/v.yaml", &at("4.19.1")),
        ("new/c/v.yaml", &at("4.18.5")),
        ("new/d/v.yaml", &at("4.16.3")),
    ]);
    let report = repository.run("check new --old old --format json").json();
    let judged = [0, 1].map(|index| report["objects"][index]["judgedAs"].clone());
    assert_eq!(judged, ["merge", "unpaired"]);
    assert!(
        repository.run("check new --old old").stdout.contains("Judged 1 object with no partner")
    );
}
