//! `plan --old` on two checkouts that were not rendered.

use rstest::rstest;
use statusguard_testkit::root;

use crate::repository::Repository;

const APP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}}";

/// The exit code and the output, with one file of the new checkout written anew.
fn plan_with(path: &str, edit: fn(&str) -> String) -> (i32, String) {
    let chrony = std::fs::read_to_string(root().join("examples/chrony.yaml")).unwrap();
    let both = [
        ("base/kustomization.yaml", "resources: [chrony.yaml, app.yaml]"),
        ("base/chrony.yaml", &chrony),
        ("base/app.yaml", APP),
        ("base/unused.yaml", &chrony.replace("60-chrony", "61-unused")),
        (
            "prod/kustomization.yaml",
            "{resources: [../base], patches: [{path: ops.yaml, target: {kind: MachineConfig}}]}",
        ),
        ("prod/ops.yaml", "- {op: add, path: /spec/kernelArguments, value: [quiet]}"),
        ("prod/time.bu", "{variant: openshift, version: 4.18.0}"),
    ];
    let files = both.iter().flat_map(|(name, text)| {
        let new = if *name == path { edit(text) } else { (*text).to_owned() };
        [(format!("old/{name}"), (*text).to_owned()), (format!("new/{name}"), new)]
    });
    let files = Vec::from_iter(files);
    let repository =
        Repository::with(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    let ran = repository.run("plan --old old/prod --apply new/prod --fail-on-reboot");
    (ran.code, Vec::from_iter(ran.stdout.split_whitespace()).join(" "))
}

#[rstest]
#[case::an_application("base/app.yaml", |text: &str| text.replace("app}", "web}"), 0, "reboots no node.")]
#[case::a_comment("prod/kustomization.yaml", |text: &str| format!("# prod\n{text}"), 0, "reboots no node.")]
#[case::a_file_that_no_overlay_takes("base/unused.yaml", |text: &str| text.replace("iburst", "a"), 0, "reboots no node.")]
#[case::a_config_in_the_base("base/chrony.yaml", |text: &str| text.replace("iburst", "a"), 1, "for /etc/chrony.conf")]
#[case::the_bases_kustomization("base/kustomization.yaml", |text: &str| format!("{text}\nnamePrefix: a-"), 2, "kustomize build")]
#[case::a_json_patch("prod/ops.yaml", |text: &str| text.replace("quiet", "nosmt"), 2, "kustomize build")]
#[case::a_butane_file("prod/time.bu", |text: &str| text.replace("4.18", "4.19"), 2, "butane")]
fn only_what_changes_counts(
    #[case] path: &str,
    #[case] edit: fn(&str) -> String,
    #[case] code: i32,
    #[case] said: &str,
) {
    let (got, text) = plan_with(path, edit);
    assert!(got == code && text.contains(said), "{got}: {text}");
}
