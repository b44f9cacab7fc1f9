//! The rules on a MachineConfig that look at the cluster.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::lookup::Outage;
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::configs::{self, Answer, ROLE, config, file, files, ignition};
use statusguard_testkit::{Write, merged, scenes};

use crate::cluster::FakeCluster;
use crate::outcome;

/// The target of the pool `worker`, in the scene's cluster.
const TARGET: &str = "rendered-worker-32fc16b45434f4e926ef022611be7d7f";
const IRRECONCILABLE: &str = "config-irreconcilable";

/// Four pools at rest. `master` was installed with a disk, and every pool has `/etc/base`.
fn cluster() -> FakeCluster {
    FakeCluster::of(scenes::named("config-created").cluster)
}

impl FakeCluster {
    fn render_degraded(self) -> Self {
        self.patched(
            "worker",
            json!({"status": {"conditions": [{"type": "RenderDegraded", "status": "True"}]}}),
        )
    }

    fn installed_disk(&self) -> Value {
        let has_disk = |object: &&Value| {
            object["spec"]["config"]["storage"]["disks"].is_array()
                && object["metadata"]["labels"][ROLE] == "master"
        };
        self.objects.iter().find(has_disk).unwrap().clone()
    }
}

fn worker(spec: Value) -> Value {
    config("60-test", "worker", spec)
}

fn directories(paths: &[&str]) -> Value {
    let entries = Vec::from_iter(paths.iter().map(|path| json!({"path": path})));
    ignition(json!({"storage": {"directories": entries}}))
}

fn disk() -> Value {
    ignition(json!({"storage": {"disks": [{"device": "/dev/sdc"}]}}))
}

fn mode_only(path: &str) -> Value {
    files(json!([{"path": path, "mode": 384}]))
}

fn role(role: &str) -> Value {
    json!({"metadata": {"labels": {ROLE: role}}})
}

#[test]
fn each_recorded_config_is_denied_by_the_rule_for_the_operators_answer() {
    let (cluster, mut text) = (cluster(), String::new());
    for recorded in configs::recorded() {
        let expected = Outcome::listed(recorded.denial(recorded.with_no_release())).deny;
        let verdict = cluster.verdict(&Write::create(recorded.object));
        assert_eq!(outcome(&verdict).deny, expected, "{}", recorded.case);
        if recorded.operator == Answer::Irreconcilable {
            verdict
                .denials()
                .for_each(|finding| text += &format!("{}\n  {finding}\n", recorded.case));
        }
    }
    insta::assert_snapshot!(text);
}

#[rstest]
#[case::a_mode_for_another_configs_file(mode_only("/etc/base"), "")]
#[case::a_mode_for_no_file(mode_only("/etc/other"), IRRECONCILABLE)]
#[case::fips(json!({"fips": true}), IRRECONCILABLE)]
#[case::a_newer_version(merged(disk(), json!({"config": {"ignition": {"version": "3.9.0"}}})), "")]
fn a_new_config_is_judged_as_merged(#[case] spec: Value, #[case] rules: &str) {
    cluster().assert_finds(Write::create(worker(spec)), rules);
}

#[test]
fn what_came_with_the_installation_must_stay() {
    let cluster = cluster();
    let installed = cluster.installed_disk();
    cluster.assert_finds(Write::delete(installed.clone()), IRRECONCILABLE);
    cluster.assert_finds(Write::patch(installed.clone(), json!({"spec": disk()})), IRRECONCILABLE);
    cluster.assert_finds(Write::patch(installed.clone(), role("infra")), IRRECONCILABLE);
    cluster.assert_finds(
        Write::patch(installed.clone(), json!({"spec": {"kernelArguments": ["a"]}})),
        "",
    );
    let twin = merged(installed.clone(), json!({"metadata": {"name": "99-twin"}}));
    cluster.with(twin).assert_finds(Write::delete(installed), "");
}

#[test]
fn a_source_that_another_config_needs_must_stay() {
    let giver = config("50-giver", "worker", files(json!([file("/etc/a", "on")])));
    let alone = cluster().with(giver.clone());
    alone.assert_finds(Write::delete(giver.clone()), "");
    let needed = alone.with(worker(mode_only("/etc/a")));
    needed.assert_finds(Write::delete(giver.clone()), IRRECONCILABLE);
    needed.assert_finds(Write::patch(giver, json!({"spec": files(json!([]))})), IRRECONCILABLE);
}

#[test]
fn a_file_cannot_stand_where_another_config_has_a_unit() {
    let unit = ignition(json!({"systemd": {"units": [{"name": "a.service", "contents": "[A]"}]}}));
    let write = Write::create(worker(files(json!([file("/etc/systemd/system/a.service", "")]))));
    cluster().assert_finds(write.clone(), "");
    cluster().with(config("50-unit", "infra", unit)).assert_finds(write, IRRECONCILABLE);
}

#[test]
fn in_a_broken_pool_only_new_harm_is_denied() {
    let broken = worker(directories(&["/a", "/b"]));
    let cluster = cluster().with(broken.clone()).render_degraded();
    cluster.assert_finds(Write::delete(broken.clone()), "");
    cluster.assert_finds(Write::put(broken.clone(), worker(directories(&["/b"]))), "");
    cluster.assert_finds(Write::put(broken, worker(directories(&["/b", "/c"]))), IRRECONCILABLE);
    let key =
        ignition(json!({"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["b"]}]}}));
    cluster.assert_finds(Write::create(config("70-key", "worker", key)), "");
}

#[test]
fn a_new_role_brings_old_faults_to_a_new_pool() {
    for (spec, rule) in [(disk(), IRRECONCILABLE), (json!({"kernelType": "rt"}), "config-invalid")]
    {
        let parked = config("60-test", "parked", spec);
        cluster().with(parked.clone()).assert_finds(Write::patch(parked, role("infra")), rule);
    }
}

#[test]
fn kernel_devel_and_another_kernel_clash_across_configs() {
    let realtime = config("50-realtime", "infra", json!({"kernelType": "realtime"}));
    let devel =
        |role| Write::create(config("60-devel", role, json!({"extensions": ["kernel-devel"]})));
    let cluster = cluster().with(realtime);
    cluster.assert_finds(devel("worker"), "config-invalid");
    cluster.assert_finds(devel("gpu"), "");
}

#[test]
fn the_cluster_can_allow_disks_and_an_unread_override_allows_nothing_quietly() {
    let allowed = json!({"irreconcilableValidationOverrides": {"storage": ["Disks"]}});
    let mut cluster = cluster().with(
        json!({"kind": "MachineConfiguration", "metadata": {"name": "cluster"}, "spec": allowed}),
    );
    cluster.assert_finds(Write::create(worker(disk())), "");
    cluster.assert_finds(Write::create(worker(directories(&["/a"]))), IRRECONCILABLE);
    cluster.outage = Some(("MachineConfiguration", Outage::Failed));
    cluster.assert_finds(Write::create(worker(disk())), IRRECONCILABLE);
}

#[test]
fn what_cannot_be_seen_is_no_evidence() {
    let infra_disk = || Write::create(config("60-test", "infra", disk()));
    let no_target = json!({"spec": {"configuration": null}});
    cluster().patched("infra", no_target).assert_finds(infra_disk(), "");
    let lost_target = json!({"spec": {"configuration": {"name": "rendered-gone"}}});
    cluster().patched("infra", lost_target).assert_finds(infra_disk(), "");
    let partial = cluster().without("00-worker");
    partial.assert_finds(Write::create(worker(mode_only("/etc/base"))), "");
    partial.assert_finds(infra_disk(), IRRECONCILABLE);
    for kind in ["MachineConfigPool", "MachineConfig"] {
        let failing = FakeCluster { outage: Some((kind, Outage::Failed)), ..cluster() };
        failing.assert_finds(infra_disk(), "~unreadable");
    }
}

#[rstest]
#[case::an_edit_of_a_files_text(Write::put(worker(files(json!([file("/etc/a", "x")]))), worker(files(json!([file("/etc/a", "y"), file("/etc/b.conf", "z")])))), &[])]
#[case::a_kernel_argument(Write::patch(worker(disk()), json!({"spec": {"kernelArguments": ["a"]}})), &[])]
#[case::an_annotation(Write::patch(worker(disk()), json!({"metadata": {"annotations": {"a": "b"}}})), &[])]
#[case::a_deletion_of_kernel_arguments(Write::delete(worker(json!({"kernelArguments": ["a"]}))), &[])]
#[case::an_audit(Write::audit(worker(disk())), &[])]
#[case::a_new_file(Write::create(worker(files(json!([file("/etc/a.conf", "x")])))), &["list MachineConfigPool"])]
fn an_everyday_write_looks_up_little(#[case] write: Write, #[case] calls: &[&str]) {
    let cluster = cluster();
    cluster.assert_finds(write, "");
    assert_eq!(cluster.calls.take(), calls);
}

#[test]
fn an_unselected_config_is_told_the_nearest_role() {
    let message = |object| cluster().verdict(&Write::create(object)).findings[0].message.clone();
    assert!(message(config("60-test", "wroker", json!({}))).ends_with("Did you mean \"worker\"?"));
    assert!(
        message(merged(worker(json!({})), json!({"metadata": {"labels": null}}))).contains(ROLE)
    );
    cluster().assert_finds(Write::create(config("rendered-a", "none", json!({}))), "");
    let parked = config("60-test", "parked", json!({}));
    cluster().assert_finds(Write::patch(parked, json!({"spec": {"fips": true}})), "");
}

#[test]
fn a_pool_that_the_list_does_not_have_yet_selects_too() {
    let lagging = FakeCluster { cache: Some(cluster().without("infra").objects), ..cluster() };
    lagging.assert_finds(Write::create(config("60-test", "infra", json!({}))), "");
}

fn in_config(sections: Value) -> Value {
    json!({"spec": {"config": sections}})
}

#[rstest]
#[case::an_annotation(json!({"metadata": {"annotations": {"a": "b"}}}), "")]
#[case::another_spelling(json!({"spec": {"extensions": null, "fips": null}}), "")]
#[case::a_directory(json!({"spec": directories(&["/a"])}), IRRECONCILABLE)]
#[case::a_link_that_the_controller_may_remove(in_config(json!({"storage": {"links": [{"path": "/a", "target": "/b"}]}})), "~config-regenerated")]
#[case::an_invalid_version(in_config(json!({"ignition": {"version": "3"}})), "config-invalid")]
fn an_edit_of_a_target(#[case] patch: Value, #[case] rules: &str) {
    let cluster = cluster();
    cluster.assert_finds(Write::patch(cluster.object(TARGET), patch), rules);
}

#[test]
fn a_pool_that_does_not_render_cannot_put_its_target_back() {
    let cluster = cluster().render_degraded();
    cluster.assert_finds(Write::delete(cluster.object(TARGET)), "config-in-use");
    let edit = json!({"spec": {"kernelArguments": ["a"]}});
    cluster.assert_finds(Write::patch(cluster.object(TARGET), edit), "config-in-use");
}

#[rstest]
#[case::irreconcilable(json!({"spec": directories(&["/a"])}))]
#[case::invalid(in_config(json!({"ignition": {"version": "3"}})))]
fn undoing_the_edit_that_stopped_a_pool_passes(#[case] edit: Value) {
    let original = cluster().object(TARGET);
    let cluster = cluster().patched(TARGET, edit).render_degraded();
    cluster.assert_finds(Write::put(cluster.object(TARGET), original), "");
}

#[test]
fn nothing_under_config_but_paths_modes_names_and_versions_reaches_a_message() {
    const SECRET: &str = "MARKED-0f3a";
    let text = json!(format!("{SECRET} {SECRET}"));
    let (data, hash) = (format!("data:,{SECRET}"), format!("$6${SECRET}"));
    let fetched = json!({"source": format!("https://a:{SECRET}@files.example/"), "httpHeaders": [{"name": SECRET, "value": SECRET}]});
    let whole = ignition(json!({
        "ignition": {"config": {"merge": [fetched]}, "proxy": {"httpProxy": fetched["source"]}},
        "storage": {
            "files": [{"path": "/a", "contents": {"source": data, "compression": ""}, "append": [{"source": data}]}],
            "luks": [{"name": "a", "device": "/dev/a", "keyFile": {"source": data}, "clevis": {"tang": [{"url": fetched["source"], "thumbprint": SECRET}]}}],
        },
        "systemd": {"units": [{"name": "a.service", "contents": format!("[A]\nb={SECRET}"), "dropins": [{"name": "a.conf", "contents": SECRET}]}]},
        "passwd": {"users": [{"name": "ops", "passwordHash": hash, "sshAuthorizedKeys": [SECRET]}], "groups": [{"name": "ops", "passwordHash": hash}]},
    }));
    let (cluster, mut findings) = (cluster(), 0);
    for pointer in pointers(&whole["config"], "/config".into()) {
        let value = whole.pointer(&pointer).unwrap();
        let twice = value
            .as_array()
            .map_or(json!([value]), |entries| json!([&entries[..], entries].concat()));
        let may_be_shown =
            ["/path", "/name", "/device", "/version"].iter().any(|end| pointer.ends_with(end));
        let broken_unit = json!(format!("[{SECRET}] {SECRET}\n{SECRET}"));
        let texts = [text.clone(), broken_unit, json!(format!("data:{SECRET};base64,{SECRET}"))];
        let others =
            [value.clone(), twice, json!({SECRET: SECRET, "inline": SECRET}), json!([SECRET])];
        for wrong in others.into_iter().chain(texts.into_iter().filter(|_| !may_be_shown)) {
            let mut spec = whole.clone();
            *spec.pointer_mut(&pointer).unwrap() = wrong;
            let edit = Write::patch(cluster.object(TARGET), json!({"spec": spec}));
            for write in [Write::create(worker(spec)), edit] {
                let verdict = cluster.verdict(&write);
                assert!(!format!("{verdict:?}").contains("MARKED"), "{pointer}: {verdict:#?}");
                findings += verdict.findings.len();
            }
        }
    }
    assert!(findings > 500, "{findings}");
}

/// The JSON pointer of a value, and of every value within it.
fn pointers(value: &Value, pointer: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(members) => members.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, child)| (at.to_string(), child)).collect()
        }
        _ => Vec::new(),
    };
    let inner =
        children.into_iter().flat_map(|(step, child)| pointers(child, format!("{pointer}/{step}")));
    inner.chain([pointer.clone()]).collect()
}

#[rstest]
#[case::edited_into_the_target(2, "")]
#[case::dropped_from_a_source(1, "config-in-use")]
fn deleting_a_target_whose_disk_no_source_has(#[case] generation: u32, #[case] rules: &str) {
    let with_disk = json!({"metadata": {"generation": generation}, "spec": disk()});
    let cluster = cluster().patched(TARGET, with_disk).render_degraded();
    cluster.assert_finds(Write::delete(cluster.object(TARGET)), rules);
}

#[test]
fn a_config_that_has_already_changed_a_disk_may_be_deleted_to_be_created_again() {
    let installed = cluster().installed_disk();
    cluster().assert_finds(Write::delete(installed.clone()), IRRECONCILABLE);
    let mut changed = installed.clone();
    changed["spec"]["config"]["storage"]["disks"][0]["partitions"] = json!([{"label": "other"}]);
    let name = installed["metadata"]["name"].as_str().unwrap();
    cluster().without(name).with(changed.clone()).assert_finds(Write::delete(changed), "");
}

#[test]
fn a_repair_is_not_blamed_for_the_flaw_that_it_brings_to_light() {
    let at = |version: &str, mode: u32| {
        let spec =
            files(json!([{"path": "/etc/a", "mode": mode, "contents": {"source": "data:,a"}}]));
        worker(merged(spec, json!({"config": {"ignition": {"version": version}}})))
    };
    cluster().assert_finds(Write::put(at("3.4", 644), at("3.4.0", 644)), "");
    cluster().assert_finds(Write::put(at("3.4", 420), at("3.4.0", 644)), "config-invalid");
}
