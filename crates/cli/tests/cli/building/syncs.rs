//! What is synced, what is built for it, and what stays in doubt.

use rstest::rstest;
use statusguard_testkit::needs;

use super::{CHART, Checkout, Files, GATE, NAMESPACE, application, config, script};

const NO: (i32, &str) = (0, "reboots no node");
const YES: (i32, &str) = (1, "This change reboots");
const PATCH: &str = "patches: [{target: {kind: MachineConfig}, patch: '- {op: add, path: /spec/kernelArguments/-, value: b}'}]";
const REMOTE: &str = "https://git.example.invalid/base.git?ref=v1";

/// `app.yaml` syncs one of these, by the fields of its source.
fn with_application(old: &str, new: &str, edits: Files<'_>) -> Checkout {
    let checkout = Checkout::with(&[
        ("app.yaml", &application(old)),
        ("chart/Chart.yaml", CHART),
        ("chart/templates/mc.yaml", &config("{{ .Values.arg }}")),
        ("chart/values.yaml", "arg: a=1"),
        ("values/east.yaml", "arg: a=2"),
        ("overlay/kustomization.yaml", "resources: [mc.yaml]"),
        ("overlay/mc.yaml", &config("a=1")),
        ("plain/mc.yaml", &config("a=1")),
        ("plain/ns.yaml", NAMESPACE),
    ]);
    checkout.commit(&[&[("app.yaml", &*application(new))], edits].concat());
    checkout.with_renderers()
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::a_parameter(
    "path: chart",
    "path: chart, helm: {parameters: [{name: arg, value: 'a,b'}]}",
    YES
)]
#[case::the_same_values("path: chart", "path: chart, helm: {values: 'arg: a=1'}", NO)]
#[case::a_file_of_values(
    "path: chart",
    "path: chart, helm: {valueFiles: [../values/east.yaml]}",
    YES
)]
#[case::a_patch("path: overlay", &format!("path: overlay, kustomize: {{{PATCH}}}"), YES)]
#[case::another_tool_with_the_same_result("path: overlay", "path: plain", NO)]
#[case::an_exclusion("path: plain", "path: plain, directory: {exclude: '{mc,other}.yaml'}", YES)]
#[case::missing_values("path: chart", "path: chart, helm: {valueFiles: [gone.yaml]}", (2, "does not exist"))]
#[case::missing_values_ignored(
    "path: chart",
    "path: chart, helm: {valueFiles: [gone.yaml], ignoreMissingValueFiles: true}",
    NO
)]
#[case::a_syntax_error("path: plain", "path: [plain", (2, "cannot be read"))]
#[case::a_revision("path: plain", "path: plain, targetRevision: v2", (2, "another revision"))]
#[case::a_plugin("path: plain", "path: plain, plugin: {name: envsubst}", (2, "plugin"))]
#[case::a_remote_chart("chart: c, targetRevision: '1'", "chart: c, targetRevision: '2'", (2, "--fetch"))]
fn an_edit_of_an_application(#[case] old: &str, #[case] new: &str, #[case] answer: (i32, &str)) {
    with_application(old, new, &[]).expect(GATE, answer.0, answer.1);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::named("path: chart, helm: {valueFiles: [$values/values/east.yaml]}", "arg: a=3", YES)]
#[case::named_and_unused(
    "path: chart, helm: {valueFiles: [/values/east.yaml]}",
    "{arg: a=2, b: 1}",
    NO
)]
#[case::unnamed("path: chart", "arg: a=3", (2, "may be values for the chart in chart"))]
#[case::unnamed_and_unused("path: chart", "{arg: a=2, b: 1}", NO)]
#[case::of_a_remote_chart("chart: c, helm: {valueFiles: [$values/values/east.yaml]}", "b: 1", (2, "--fetch"))]
fn an_edit_of_values(#[case] source: &str, #[case] values: &str, #[case] answer: (i32, &str)) {
    with_application(source, source, &[("values/east.yaml", values)])
        .expect(GATE, answer.0, answer.1);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::git_files(
    "git: {files: [{path: 'values/*.yaml'}]}",
    "{{ .name }}",
    "parameters: [{name: arg, value: '{{ .arg }}'}]"
)]
#[case::matrix(
    "matrix: {generators: [{list: {elements: [{a: b}]}}, {git: {files: [{path: 'values/*'}]}}]}",
    "{{name}}",
    "valueFiles: ['/{{path}}/{{path.filename}}']"
)]
#[case::only_the_cluster_knows(
    "clusters: {}",
    "{{server}}",
    "valueFiles: ['../values/{{name}}.yaml']"
)]
fn an_application_set_names_the_cluster(
    #[case] generator: &str,
    #[case] to: &str,
    #[case] helm: &str,
) {
    let spec =
        format!("{{destination: {{name: '{to}'}}, source: {{path: chart, helm: {{{helm}}}}}}}");
    let set = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, spec: {{generators: [{{{generator}}}], template: {{spec: {spec}}}}}}}"
    );
    let files = [
        ("set.yaml", &*set),
        ("chart/Chart.yaml", CHART),
        ("chart/templates/mc.yaml", &config("{{ .Values.arg }}")),
        ("values/east.yaml", "{name: east, arg: a=1}"),
        ("values/west.yaml", "{name: west, arg: a=1}"),
    ];
    let checkout = Checkout::changing(&files, &[("values/west.yaml", "{name: west, arg: a=2}")]);
    let (code, said) = checkout.with_renderers().answer(GATE);
    assert!(code == 1 && said.contains("west") && !said.contains("east"), "{code}: {said}");
}

#[needs("kustomize", "helm")]
#[test]
fn applications_that_a_chart_generates_are_followed() {
    let files = [
        ("apps/Chart.yaml", CHART),
        ("apps/templates/app.yaml", &*application("path: {{ .Values.path }} ")),
        ("apps/values.yaml", "path: a"),
        ("a/mc.yaml", &config("a=1")),
        ("b/mc.yaml", &config("a=2")),
    ];
    let checkout = Checkout::changing(&files, &[("apps/values.yaml", "path: b")]);
    checkout.expect(GATE, 2, "Put helm on the path");
    let checkout = checkout.with_renderers();
    checkout.expect(GATE, 1, "east");
    checkout.commit(&[("apps/templates/broken.yaml", "{{ fail `no` }}")]);
    checkout.expect(GATE, 2, "its build fails");
}

#[rstest]
#[case::a_harmless_manifest(&[("o/ns.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: b}}")], NO)]
#[case::a_harmless_entry(&[("o/kustomization.yaml", "resources: [mc.yaml]")], NO)]
#[case::a_harmless_patch(&[("o/kustomization.yaml", "{resources: [mc.yaml, ns.yaml], patches: [{target: {kind: Namespace}, patch: '[]'}]}")], NO)]
#[case::an_unlisted_config(&[("o/spare.yaml", &*config("b"))], NO)]
#[case::a_missing_file(&[("o/ns.yaml", "")], (2, "names ns.yaml, which does not exist"))]
#[case::a_circle(&[("o/kustomization.yaml", "resources: [mc.yaml, .]")], (2, "takes itself in"))]
#[case::a_config(&[("o/mc.yaml", &*config("b"))], (2, "Put kustomize or kubectl on the path"))]
#[case::a_config_that_may_have_moved_to_a_remote(&[("o/kustomization.yaml", &*format!("resources: ['{REMOTE}']"))], (2, "--fetch"))]
#[case::a_remote_base(&[("o/kustomization.yaml", &*format!("resources: [mc.yaml, '{REMOTE}']"))], (2, "--fetch"))]
fn much_is_told_with_no_renderer(#[case] edits: Files<'_>, #[case] answer: (i32, &str)) {
    let files = [
        ("o/kustomization.yaml", "resources: [mc.yaml, ns.yaml]"),
        ("o/mc.yaml", &*config("a")),
        ("o/ns.yaml", NAMESPACE),
    ];
    Checkout::changing(&files, edits).expect(GATE, answer.0, answer.1);
}

#[test]
fn a_patch_may_reach_what_a_remote_base_holds() {
    let base = format!("resources: ['{REMOTE}']\n");
    let checkout = Checkout::changing(
        &[("kustomization.yaml", &base)],
        &[("kustomization.yaml", &(base.clone() + PATCH))],
    );
    checkout.expect(GATE, 2, "git.example.invalid/base.git, which is not at hand");
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::renamed(&[("a/mc.yaml", ""), ("a/kustomization.yaml", ""), ("b/mc.yaml", &*config("a")), ("b/kustomization.yaml", "resources: [mc.yaml]")])]
#[case::made_plain(&[("a/kustomization.yaml", "")])]
fn a_root_that_gives_the_same_in_another_way_is_no_change(#[case] edits: Files<'_>) {
    let files = [("a/mc.yaml", &*config("a")), ("a/kustomization.yaml", "resources: [mc.yaml]")];
    let checkout = Checkout::changing(&files, edits).with_renderers();
    checkout.expect(GATE, NO.0, NO.1);
    checkout.git("revert --no-edit HEAD");
    checkout.expect(GATE, NO.0, NO.1);
}

#[rstest]
#[case::its_patch("patches: [{target: {kind: MachineConfig}, patch: '- {op: add, path: /spec/fips, value: false}'}]", "patches: [{target: {kind: MachineConfig}, patch: '- {op: add, path: /spec/kernelType, value: realtime}'}]", (2, "kustomize"))]
#[case::its_interval("interval: 1m", "interval: 2m", NO)]
#[case::its_variables("postBuild: {substitute: {A: a}}", "postBuild: {substitute: {A: b}}", (2, "variables"))]
fn an_edit_of_a_flux_kustomization(
    #[case] old: &str,
    #[case] new: &str,
    #[case] answer: (i32, &str),
) {
    let flux = |field| {
        format!(
            "{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {{path: ./nodes, {field}}}}}"
        )
    };
    let files = [("flux.yaml", &*flux(old)), ("nodes/mc.yaml", &config("a"))];
    Checkout::changing(&files, &[("flux.yaml", &flux(new))]).expect(GATE, answer.0, answer.1);
}

/// The npm package is given its manifests in the same way.
#[rstest]
#[case::an_application(application("path: a"), application("path: b"), (2, "--base"))]
#[case::values("arg: a".into(), "arg: b".into(), (2, "is no manifest"))]
#[case::a_harmless_manifest(NAMESPACE.into(), NAMESPACE.replace("demo", "b"), NO)]
fn a_stream_is_not_built_and_follows_the_same_rule(
    #[case] old: String,
    #[case] new: String,
    #[case] answer: (i32, &str),
) {
    let [old, new] = [old, new].map(|last| format!("{}---\n{last}", config("a")));
    let checkout = Checkout::with(&[("old.yaml", &old), ("new.yaml", &new)]);
    checkout.expect("plan --old old.yaml --apply new.yaml --fail-on-reboot", answer.0, answer.1);
}

#[rstest]
#[case(NAMESPACE, NO)]
#[case(&config("a"), YES)]
fn an_application_that_goes_prunes_all_but_the_cluster_version(
    #[case] other: &str,
    #[case] answer: (i32, &str),
) {
    let (app, version) = (application("path: east"), version("channel: stable-4.18"));
    let files = [("app.yaml", &*app), ("east/version.yaml", &version), ("east/other.yaml", other)];
    Checkout::changing(&files, &files.map(|(name, _)| (name, ""))).expect(GATE, answer.0, answer.1);
}

#[needs("kustomize")]
#[rstest]
#[case::a_whole_cluster("east", &[], NO)]
#[case::what_may_be_a_part_of_one("part", &[], YES)]
#[case::a_cluster_that_may_have_moved("east", &[("part/v.yaml", &*version("channel: b")), ("part/kustomization.yaml", "resources: [v.yaml, ../base]")], YES)]
fn a_root_leaves_the_repository(
    #[case] root: &str,
    #[case] edits: Files<'_>,
    #[case] answer: (i32, &str),
) {
    let checkout = Checkout::with(&[
        ("base/kustomization.yaml", "resources: [mc.yaml]"),
        ("base/mc.yaml", &config("a")),
        ("east/kustomization.yaml", "resources: [v.yaml, ../base]"),
        ("east/v.yaml", &version("channel: a")),
        ("part/kustomization.yaml", "resources: [../base]"),
    ]);
    checkout.git(&format!("rm -r --quiet {root}"));
    checkout.commit(edits);
    checkout.having(&["kustomize"]).expect(GATE, answer.0, answer.1);
}

#[needs("kustomize")]
#[test]
fn a_cluster_that_loses_the_folder_of_its_version_is_not_retired() {
    let checkout = Checkout::with(&[
        ("clusters/east/nodes/kustomization.yaml", "resources: [v.yaml, mc.yaml]"),
        ("clusters/east/nodes/v.yaml", &version("channel: a")),
        ("clusters/east/nodes/mc.yaml", &config("a")),
        ("clusters/east/web/ns.yaml", NAMESPACE),
    ]);
    checkout.git("rm -r --quiet clusters/east/nodes");
    checkout.commit(&[]);
    checkout.having(&["kustomize"]).expect(GATE, YES.0, YES.1);
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::a_listed_file("path: overlay", "overlay/mc.yaml")]
#[case::a_folder("path: plain", "plain")]
fn a_sync_that_fails_prunes_nothing(#[case] source: &str, #[case] removed: &str) {
    let checkout = with_application(source, source, &[]);
    checkout.git(&format!("rm -r --quiet {removed}"));
    checkout.commit(&[]);
    checkout.expect(GATE, 2, "which does not exist");
}

#[test]
fn a_list_of_applications_that_is_missing_prunes_none() {
    let files = [
        ("root.yaml", &*application("path: apps").replace("nodes", "root")),
        ("apps/nodes.yaml", &application("path: a")),
        ("a/mc.yaml", &config("a")),
    ];
    let checkout = Checkout::changing(&files, &[("apps/nodes.yaml", "")]);
    checkout.expect(GATE, 2, "root names apps, which does not exist");
}

#[rstest]
#[case::lower_case("application")]
#[case::a_period("Application.")]
#[case::a_wide_letter("\u{ff21}pplication")]
fn an_application_whose_kind_is_misspelt_is_named(
    #[case] kind: &str,
    #[values(NAMESPACE, &*application("path: a"))] old: &str,
) {
    let new = application("path: a").replace("Application", kind);
    let files = [("app.yaml", old), ("a/mc.yaml", &config("a"))];
    Checkout::changing(&files, &[("app.yaml", &new)]).expect(GATE, 2, "its kind is spelt");
}

#[needs("kustomize", "helm")]
#[rstest]
#[case::computed("{{ `Machine` }}{{ `Config` }}", YES)]
#[case::escaped("\"Machine\\x43onfig\"", YES)]
#[case::harmless("Other", NO)]
fn a_chart_is_built_though_it_names_no_kind(
    #[case] kind: &str,
    #[case] answer: (i32, &str),
    #[values("README", "kustomization.yaml")] user: &str,
) {
    let hidden = config("{{ .Values.arg }}")
        .replace("kind: MachineConfig", &format!("\"kind\": {kind}"))
        .replace("machineconfiguration.", "machine{{ `configuration` }}.");
    let hidden = if kind == "Other" { hidden.replace("machine", "other") } else { hidden };
    let files = [
        (user, "helmCharts: [{name: demo}]"),
        ("charts/demo/Chart.yaml", CHART),
        ("charts/demo/templates/mc.yaml", &hidden),
        ("charts/demo/values.yaml", "arg: a"),
    ];
    let checkout = Checkout::changing(&files, &[("charts/demo/README.md", "text")]);
    checkout.expect(GATE, NO.0, NO.1);
    checkout.commit(&[("charts/demo/values.yaml", "arg: b")]);
    checkout.expect(GATE, 2, "Put helm on the path");
    checkout.with_renderers().expect(GATE, answer.0, answer.1);
}

#[needs("helm")]
#[rstest]
#[case::off("cache: {enabled: false, size: 2}", NO)]
#[case::on("cache: {enabled: true}", (2, "--fetch"))]
#[case::left_to_the_dependency("cache: {size: 2}", (2, "--fetch"))]
fn a_remote_dependency_gives_nothing_while_it_is_off(
    #[case] values: &str,
    #[case] answer: (i32, &str),
) {
    let chart = "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: cache, repository: 'https://example.invalid', condition: cache.enabled}]}";
    let files = [("Chart.yaml", chart), ("values.yaml", "cache: {enabled: false}")];
    let checkout = Checkout::changing(&files, &[("values.yaml", values)]);
    checkout.having(&["helm"]).expect(GATE, answer.0, answer.1);
}

#[test]
fn applications_that_may_be_for_two_clusters_do_not_hide_each_other() {
    let own = |name: &str| {
        application(&format!("path: {name}"))
            .replace("{name: east}", "{name: in-cluster}")
            .replace("nodes", name)
    };
    let files = [
        ("apps/a.yaml", &*own("a")),
        ("apps/b.yaml", &own("b")),
        ("a/mc.yaml", &config("a")),
        ("b/ns.yaml", NAMESPACE),
    ];
    Checkout::changing(&files, &[("b/mc.yaml", &config("a"))]).expect(GATE, 1, "(b)");
}

#[rstest]
#[case::ansible("mc.yaml.j2", "{{ arg }}", "vars.yaml", "arg: ")]
#[case::envsubst("mc.yaml", "${ARG}", "prod.env", "ARG=")]
fn what_may_fill_in_a_loose_template_is_in_doubt(
    #[case] template: &str,
    #[case] blank: &str,
    #[case] file: &str,
    #[case] key: &str,
) {
    let files = [(template, &*config(blank)), (file, &format!("{key}1"))];
    Checkout::changing(&files, &[(file, &format!("{key}2"))]).expect(GATE, 2, "may fill in");
}

#[test]
fn butane_gets_its_file_and_those_that_it_embeds() {
    let butane =
        "{variant: openshift, version: 4.18.0, storage: {files: [{contents: {local: demo.conf}}]}}";
    let checkout = Checkout::changing(
        &[("bu/demo.bu", butane), ("bu/files/demo.conf", "a\n")],
        &[("bu/files/demo.conf", "b\n")],
    );
    checkout.expect(GATE, 2, "Put butane on the path");
    let stand_in = format!(
        "test -f \"$2\" && read -r text <\"${{1#*=}}/demo.conf\" && echo \"{}\"",
        config("$text")
    );
    script(&checkout.beside("bin/butane"), &stand_in);
    checkout.expect(GATE, 1, "bu/demo.bu");
}

#[needs("kustomize", "helm")]
#[test]
fn two_folders_are_built_in_the_same_way() {
    let checkout = Checkout::with(&[]).with_renderers();
    for (side, argument) in [("old", "a"), ("new", "b")] {
        checkout.write(&[
            (&format!("{side}/base/kustomization.yaml"), "resources: [mc.yaml]"),
            (&format!("{side}/base/mc.yaml"), &config(argument)),
            (&format!("{side}/prod/kustomization.yaml"), "resources: [../base]"),
        ]);
    }
    checkout.expect("plan --old old/prod --apply new/prod --fail-on-reboot", 1, "new/prod");
    checkout.expect("plan --old old --apply old --fail-on-reboot", NO.0, NO.1);
}

fn version(spec: &str) -> String {
    format!(
        "{{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {{name: version}}, spec: {{{spec}}}}}"
    )
}

#[rstest]
#[case::an_update("desiredUpdate: {version: 4.18.9}", (1, "4.18.9 (unless the cluster already runs it)"))]
#[case::a_channel("channel: stable-4.18", NO)]
#[case::a_placeholder("desiredUpdate: {version: '${TO}'}", (2, "Cannot tell"))]
fn a_cluster_version_comes_into_git(#[case] spec: &str, #[case] answer: (i32, &str)) {
    let checkout = Checkout::changing(&[("ns.yaml", NAMESPACE)], &[("v.yaml", &version(spec))]);
    checkout.expect(GATE, answer.0, answer.1);
}

#[rstest]
#[case::a_missing_tool(("o/mc.yaml", &*config("b")), 2)]
#[case::a_missing_file(("o/kustomization.yaml", "resources: [mc.yaml, gone.yaml]"), 2)]
#[case::a_syntax_error(("o/kustomization.yaml", "resources: ["), 2)]
#[case::a_remote_base(("o/kustomization.yaml", &*format!("resources: [mc.yaml, '{REMOTE}']")), 0)]
fn what_could_not_be_built_fails_with_no_gate(#[case] edit: (&str, &str), #[case] code: i32) {
    let files = [("o/kustomization.yaml", "resources: [mc.yaml]"), ("o/mc.yaml", &*config("a"))];
    Checkout::changing(&files, &[edit]).expect("plan --base HEAD~1", code, "Cannot tell");
}
