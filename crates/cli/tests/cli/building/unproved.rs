//! Changes that reach nodes by a way that no build of the changed files shows, and their harmless
//! neighbours.

use rstest::rstest;
use statusguard_testkit::needs;

use super::{CHART, Checkout, Files, GATE, NAMESPACE, application, config};

type Answer = (i32, &'static str);

const NO: Answer = (0, "reboots no node");
const YES: Answer = (1, "This change reboots");
const UNFETCHED: Answer = (2, "--fetch");
const REMOTE: &str = "https://git.example.invalid/base.git?ref=v1";
const SWITCHED_OFF: Answer = (2, "own values turn it off");

/// The change replaces one text in one of the files.
#[track_caller]
fn assert_edit(files: Files<'_>, (file, old, new): (&str, &str, &str), (code, said): Answer) {
    let (_, text) = files.iter().rfind(|(name, _)| *name == file).unwrap();
    assert!(text.contains(old), "{file} lacks {old}");
    let checkout = Checkout::changing(files, &[(file, &text.replace(old, new))]);
    checkout.with_renderers().expect(GATE, code, said);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::a_helper("chart/templates/_a.tpl", "a=1", "a=2", SWITCHED_OFF)]
#[case::a_default("chart/values.yaml", "arg: b", "arg: c", SWITCHED_OFF)]
#[case::a_file("chart/arg.txt", "c", "d", SWITCHED_OFF)]
#[case::another_default("chart/values.yaml", "web: 1", "web: 2", NO)]
#[case::its_version("chart/Chart.yaml", "1.0.0", "1.0.1", NO)]
fn a_template_that_is_off_by_default_is_in_doubt_with_what_it_reads(
    #[case] file: &str,
    #[case] old: &str,
    #[case] new: &str,
    #[case] answer: Answer,
) {
    let inner = config("{{ include `a` . }} {{ .Values.arg }} {{ .Files.Get `arg.txt` }}");
    let files = [
        ("chart/Chart.yaml", CHART),
        ("chart/values.yaml", "{enabled: false, arg: b, web: 1}"),
        ("chart/arg.txt", "c"),
        ("chart/templates/_a.tpl", "{{ define `a` }}a=1{{ end }}"),
        ("chart/templates/mc.yaml", &format!("{{{{ if .Values.enabled }}}}\n{inner}{{{{ end }}}}")),
    ];
    assert_edit(&files, (file, old, new), answer);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case("rt: true", SWITCHED_OFF)]
#[case("web: 1", NO)]
fn a_branch_is_in_doubt_if_spare_values_may_take_it(#[case] spare: &str, #[case] answer: Answer) {
    let template = config("a {{ if .Values.rt }}b=1{{ end }}");
    let files =
        [("Chart.yaml", CHART), ("templates/mc.yaml", &template), ("values-prod.yaml", spare)];
    assert_edit(&files, ("templates/mc.yaml", "b=1", "b=2"), answer);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::of_a_local_dependency("env/a.yaml", "nodes: {arg: a=1}", (2, "may be values"))]
#[case::of_a_remote_one("all/prod.yaml", "far: {arg: a=1}", (2, "may be values"))]
#[case::by_tpl("env/a.yaml", "site: a=1", (2, "may be values"))]
#[case::with_a_kind("env/a.yaml", "{kind: edge, arg: a=1}", (2, "may be values"))]
#[case::a_helmfile("helmfile.yaml", "releases: [{chart: ./nodes, values: [arg: a=1]}]", (2, "installs a chart"))]
#[case::its_other_release(
    "helmfile.yaml",
    "releases: [{chart: ./nodes}, {chart: ./web, name: a=1}]",
    NO
)]
#[case::a_package("docs/package.json", r#"{"arg": "a=1"}"#, NO)]
#[case::a_charts_test("nodes/ci/a.yaml", "arg: a=1", NO)]
#[case::of_another_chart("web/prod.yaml", "arg: a=1", NO)]
#[case::a_workflow(".github/workflows/ci.yaml", "arg: a=1", NO)]
#[case::jsonnet("a.jsonnet", "{apiVersion: 'machineconfiguration.openshift.io/v1', a: 'a=1'}", (2, "never run"))]
#[case::a_template_of_butane("a.bu.j2", "variant: openshift\n# a=1", (2, "never run"))]
fn a_file_that_nothing_names(#[case] file: &str, #[case] text: &str, #[case] answer: Answer) {
    let umbrella = "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [
        {name: demo, alias: nodes, version: 1.0.0, repository: 'file://../nodes'},
        {name: far, version: 1.0.0, repository: 'https://charts.example.invalid'}]}";
    let files = [
        ("all/Chart.yaml", umbrella),
        ("web/Chart.yaml", CHART),
        ("nodes/Chart.yaml", CHART),
        ("nodes/values.yaml", "{arg: '{{ .Values.site }}', site: a}"),
        ("nodes/templates/mc.yaml", &config("{{ tpl .Values.arg . }}")),
        (file, text),
    ];
    assert_edit(&files, (file, "a=1", "a=2"), answer);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::of_a_folder_that_is_harmless_here(application("path: web, targetRevision: v1"), (2, "another revision"))]
#[case::of_its_values(
    application("path: nodes}, {ref: values, targetRevision: v1").replace("source: {", "sources: [{").replace("v1}", "v1}]"),
    (2, "values from another revision")
)]
#[case::of_the_top_of_another_repository(
    application("path: ., helm: {values: 'a: v1'}"),
    UNFETCHED
)]
#[case::in_a_template(
    format!("apiVersion: template.openshift.io/v1\nkind: Template\nobjects:\n- {}", application("chart: c, targetRevision: v1").replace('\n', "\n  ")),
    UNFETCHED
)]
fn a_new_version(#[case] text: String, #[case] answer: Answer) {
    let files =
        [("web/ns.yaml", NAMESPACE), ("nodes/mc.yaml", &config("a")), ("apps/a.yaml", &text)];
    let old = if text.contains("Revision") { "Revision: v1" } else { "a: v1" };
    assert_edit(&files, ("apps/a.yaml", old, &old.replace("v1", "v2")), answer);
}

#[rstest]
#[case::another("nodes", "this.git", "other.git", (2, "another repository"))]
#[case::by_ssh("nodes", "https://git.example.invalid/this.git", "git@git.example.invalid:this", NO)]
#[case::of_a_harmless_folder("web", "this.git", "other.git", NO)]
fn a_new_address(#[case] path: &str, #[case] old: &str, #[case] new: &str, #[case] answer: Answer) {
    let text = application(&format!("path: {path}"));
    let files = [("web/ns.yaml", NAMESPACE), ("nodes/mc.yaml", &config("a")), ("a.yaml", &text)];
    Checkout::changing(&files, &[("a.yaml", &text.replace(old, new))])
        .expect(GATE, answer.0, answer.1);
}

const CLUSTER: &str = "{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {argocd.argoproj.io/secret-type: cluster, env: one}}}";
const PLACEMENT: &str = "{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: p}, spec: {clusterSets: [one]}}";
const IN_GIT: &str = "{git: {files: [{path: 'sites/*'}]}}";

#[needs("kustomize", "helm")]
#[rstest]
#[case::a_patch(IN_GIT, "templatePatch: '{{ .env }}'", "env: one", 2)]
#[case::which_reads_another(IN_GIT, "templatePatch: '{{ .name }}'", "env: one", 0)]
#[case::a_selector(&IN_GIT.replace("}}", "}, selector: {matchLabels: {env: two}}}"), "", "env: one", 2)]
#[case::a_merge(&format!("{{merge: {{generators: [{IN_GIT}]}}}}"), "", "env: one", 2)]
#[case::elements_as_text(
    &format!("{{matrix: {{generators: [{IN_GIT}, {{list: {{elements: [], elementsYaml: '{{{{ .env | toJson }}}}'}}}}]}}}}"),
    "", "env: [one]", 2
)]
#[case::a_clusters_label("{clusters: {selector: {matchLabels: {env: two}}}}", "", CLUSTER, 2)]
#[case::another_label("{clusters: {selector: {matchLabels: {tier: two}}}}", "", CLUSTER, 0)]
#[case::a_placement(
    "{clusterDecisionResource: {labelSelector: {matchLabels: {placement: p}}}}",
    "",
    PLACEMENT,
    2
)]
fn what_an_application_set_reads_and_is_not_followed(
    #[case] generator: &str,
    #[case] more: &str,
    #[case] site: &str,
    #[case] code: i32,
) {
    let set = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nspec:\n  generators: [{generator}]\n  \
         template: {{spec: {{destination: {{name: east}}, source: {{path: nodes}}}}}}\n  {more}"
    );
    let files = [("set.yaml", &*set), ("nodes/mc.yaml", &config("a")), ("sites/a.yaml", site)];
    let answer = if code == 0 { NO } else { (code, "is not followed") };
    assert_edit(&files, ("sites/a.yaml", "one", "two"), answer);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::a_label("kustomization.yaml", "patches", "commonLabels: {a: b}\npatches", UNFETCHED)]
#[case::a_version_label(
    "kustomization.yaml",
    "patches",
    "commonLabels: {app.kubernetes.io/version: b}\npatches",
    NO
)]
#[case::a_namespace("kustomization.yaml", "patches", "namespace: a\npatches", UNFETCHED)]
#[case::an_annotation("kustomization.yaml", "patches", "commonAnnotations: {a: b}\npatches", NO)]
#[case::a_patch_of_another_group(
    "kustomization.yaml",
    "{path",
    "{target: {group: apps}, patch: '[]'}, {path",
    NO
)]
#[case::a_patch("patch.yaml", "a=1", "a=2", UNFETCHED)]
#[case::a_comment_in_it("patch.yaml", "spec:", "# Why.\nspec:", NO)]
#[case::a_local_config("mc.yaml", "a=1", "a=2", YES)]
fn an_edit_beside_a_patched_remote_base(
    #[case] file: &str,
    #[case] old: &str,
    #[case] new: &str,
    #[case] answer: Answer,
) {
    let kustomization =
        format!("resources: ['{REMOTE}', mc.yaml]\npatches: [{{path: patch.yaml}}]");
    let files = [
        ("kustomization.yaml", &*kustomization),
        ("patch.yaml", &config("a=1").replace("50-demo", "60-remote")),
        ("mc.yaml", &config("a=1")),
    ];
    assert_edit(&files, (file, old, new), answer);
}

#[test]
fn a_harmless_folder_may_join_a_matrix_of_folders_and_clusters() {
    let set = "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, spec: {
        generators: [{matrix: {generators: [{git: {directories: [{path: 'apps/*'}]}}, {clusters: {}}]}}],
        template: {metadata: {name: '{{path}}'}, spec: {destination: {name: '{{name}}'}, source: {path: '{{path}}'}}}}}";
    let files = [("set.yaml", set), ("apps/nodes/mc.yaml", &config("a"))];
    Checkout::changing(&files, &[("apps/web/ns.yaml", NAMESPACE)]).expect(GATE, NO.0, NO.1);
}

#[test]
fn a_new_revision_is_seen_through_a_new_name() {
    let old = application("path: nodes, targetRevision: v1");
    let new = application("path: nodes/, targetRevision: v2").replace("name: nodes", "name: b");
    let files = [("a.yaml", &*old), ("nodes/mc.yaml", &config("a"))];
    Checkout::changing(&files, &[("a.yaml", &new)]).expect(GATE, 2, "another revision");
}

#[needs("kustomize", "helm")]
#[rstest]
#[case("resources: [mc.yaml]", "resources: [../shared]", &application("path: east"))]
#[case(
    "{kind: Component, apiVersion: kustomize.config.k8s.io/v1alpha1, resources: [mc.yaml]}",
    "components: [../shared]",
    NAMESPACE
)]
fn a_folder_is_judged_by_what_takes_it_in_from_outside_the_scope(
    #[case] shared: &str,
    #[case] overlay: &str,
    #[case] top: &str,
) {
    let files = [
        ("top.yaml", top),
        ("east/kustomization.yaml", overlay),
        ("shared/kustomization.yaml", shared),
        ("shared/mc.yaml", &config("a")),
    ];
    let checkout = Checkout::changing(&files, &[("shared/mc.yaml", &config("b"))]);
    checkout.with_renderers().expect(&format!("{GATE} --apply shared"), YES.0, YES.1);
}

#[needs("kustomize", "helm")]
#[test]
fn a_configuration_can_aim_images_at_a_config() {
    let kustomization =
        "{resources: [mc.yaml], configurations: [c.yaml], images: [{name: os, newTag: one}]}";
    let files = [
        ("kustomization.yaml", kustomization),
        ("c.yaml", "images: [{kind: MachineConfig, path: spec/osImageURL}]"),
        ("mc.yaml", &(config("a") + "  osImageURL: os:a")),
    ];
    assert_edit(&files, ("kustomization.yaml", "one", "two"), YES);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::to_another_cluster("clusters/prod/nodes", (2, "may be another cluster's"))]
#[case::to_a_new_folder("clusters/test/nodes", NO)]
#[case::within_its_cluster("clusters/dev/machines", NO)]
fn a_folder_that_moves(
    #[case] to: &str,
    #[case] (code, said): Answer,
    #[values("kustomization.yaml", "README.md")] listing: &str,
) {
    let from = "clusters/dev/nodes";
    let [old, new] = [from, to].map(|at| [format!("{at}/{listing}"), format!("{at}/mc.yaml")]);
    let (resources, config) = ("resources: [mc.yaml]", config("a"));
    let others = [("clusters/dev/ns.yaml", NAMESPACE), ("clusters/prod/ns.yaml", NAMESPACE)];
    let checkout = Checkout::changing(
        &[&others[..], &[(&old[0], resources), (&old[1], &config)]].concat(),
        &[(&old[0], ""), (&old[1], ""), (&new[0], resources), (&new[1], &config)],
    );
    checkout.with_renderers().expect(GATE, code, said);
}

#[needs("kustomize", "helm")]
#[test]
fn a_new_kustomization_may_leave_a_config_out() {
    let files = [("a.yaml", &*config("a")), ("b.yaml", &config("b").replace("50-demo", "60-b"))];
    let checkout = Checkout::changing(&files, &[("kustomization.yaml", "resources: [a.yaml]")]);
    checkout.with_renderers().expect(GATE, 2, "b.yaml: its folder gains or loses a kustomization");
}

#[needs("kustomize", "helm")]
#[test]
fn a_finding_in_a_list_points_at_its_item() {
    let item = config("a").replace('\n', "\n  ");
    let list = format!("apiVersion: v1\nkind: List\nitems:\n- {item}  kernelType: default");
    let files = [("kustomization.yaml", "resources: [all.yaml]"), ("all.yaml", &list)];
    assert_edit(&files, ("all.yaml", "default", "rt"), (1, "all.yaml:11"));
}
