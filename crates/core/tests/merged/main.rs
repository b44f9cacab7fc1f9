//! What a pool renders from its configs.

#![cfg(feature = "reconcile")]

mod releases;

use rstest::rstest;
use serde_json::{Value, from_value, json};
use statusguard::pool::MachineConfigPool;
use statusguard_core::config::{
    ConfigError, Edit, Item, MachineConfig, Merged, Overrides, selected,
};
use statusguard_testkit::configs::{self, Answer, file, files, ignition};
use statusguard_testkit::{entries, merged, needs, real};

fn config(name: &str, role: &str, spec: Value) -> MachineConfig {
    from_value(configs::config(name, role, spec)).unwrap()
}

/// Merges worker configs named `0`, `1` and so on.
fn merge(specs: &[Value]) -> Result<Merged, ConfigError> {
    let named =
        specs.iter().enumerate().map(|(at, spec)| config(&at.to_string(), "worker", spec.clone()));
    Merged::of(&Vec::from_iter(named))
}

fn changes(before: &[Value], after: &[Value]) -> Vec<String> {
    let changes = merge(after).unwrap().changes_from(&merge(before).unwrap());
    changes.iter().map(ToString::to_string).collect()
}

fn storage(list: &str, entries: Value) -> Value {
    ignition(json!({"storage": {list: entries}}))
}

fn users(users: Value) -> Value {
    ignition(json!({"passwd": {"users": users}}))
}

fn units(units: Value) -> Value {
    ignition(json!({"systemd": {"units": units}}))
}

fn core(key: &str) -> Value {
    json!({"name": "core", "sshAuthorizedKeys": [key]})
}

fn link(path: &str) -> Value {
    json!({"path": path, "target": "/var/target"})
}

fn version_2(sections: Value) -> Value {
    ignition(merged(sections, json!({"ignition": {"version": "2.2.0"}})))
}

#[test]
fn each_recorded_config_gets_the_operators_answer() {
    let base = config("00-worker", "worker", users(json!([core("first")])));
    let current = Merged::of([&base]).unwrap();
    let answers = |recorded: configs::Recorded| {
        let on_each =
            recorded.releases.iter().map(|(release, answer)| (release.parse().ok(), *answer));
        let answers = on_each.chain([(None, recorded.with_no_release())]);
        Vec::from_iter(answers.map(|(release, answer)| (recorded.clone(), release, answer)))
    };
    for (recorded, release, expected) in configs::recorded().into_iter().flat_map(answers) {
        let added: MachineConfig = from_value(recorded.object).unwrap();
        let outcome = Merged::on(release, [&base, &added])
            .and_then(|next| next.check_reconcilable(&current, Overrides::default()));
        let answer = match &outcome {
            Ok(()) => Answer::Accepted,
            Err(ConfigError::Invalid { config, .. }) if config == added.name() => Answer::Invalid,
            Err(ConfigError::Irreconcilable { config: Some(config), .. })
                if config == added.name() =>
            {
                Answer::Irreconcilable
            }
            Err(other) => panic!("{}: {other}", recorded.case),
        };
        assert_eq!(answer, expected, "{} on {release:?}: {outcome:?}", recorded.case);
    }
}

#[needs("../shared/real")]
#[test]
fn real_pools_render_what_they_target_and_real_configs_lose_nothing() {
    let folder = real::folder();
    let mut compared = 0;
    for moment in entries(&folder.join("openshift")).iter().filter(|m| m.join("mc.yaml").exists()) {
        let objects = real::objects(&moment.join("mc.yaml"));
        let configs: Vec<MachineConfig> = from_value(json!(objects)).unwrap();
        for (config, object) in configs.iter().zip(&objects) {
            assert_eq!(merged(json!({}), json!(config)), merged(json!({}), object.clone()));
        }
        for pool in real::objects(&moment.join("mcp.yaml")) {
            let pool: MachineConfigPool = from_value(pool).unwrap();
            let target =
                configs.iter().find(|config| Some(config.name()) == pool.target()).unwrap();
            assert!(target.is_rendered());
            let current = Merged::from_rendered(target).unwrap();
            let next = Merged::of(selected(&pool.spec.unmodelled, &configs)).unwrap();
            assert_eq!(next.changes_from(&current), [], "{}", moment.display());
            assert_eq!(next.check_reconcilable(&current, Overrides::default()), Ok(()));
            compared += 1;
        }
    }
    assert!(compared >= 6);
}

#[test]
fn a_pool_selects_by_label_and_its_own_configs_merge_after_the_workers() {
    let selector = json!({"matchExpressions": [{"key": configs::ROLE, "operator": "In", "values": ["worker", "infra"]}]});
    let pool: MachineConfigPool =
        from_value(json!({"spec": {"machineConfigSelector": selector}})).unwrap();
    let all = [("10-a", "infra"), ("99-b", "worker"), ("00-c", "master"), ("50-d", "worker")];
    let all = all.map(|(name, role)| config(name, role, json!({})));
    let names =
        Vec::from_iter(selected(&pool.spec.unmodelled, &all).into_iter().map(MachineConfig::name));
    assert_eq!(names, ["50-d", "99-b", "10-a"]);
    assert!(selected(&MachineConfigPool::new("no-selector").spec.unmodelled, &all).is_empty());
    assert_eq!(Merged::of([]).unwrap_err(), ConfigError::NoConfigs);
}

#[rstest]
#[case::a_new_file([json!({})], [json!({}), files(json!([file("/a", "x")]))], &["file /a, from 1"])]
#[case::a_removed_file([files(json!([file("/a", "x")]))], [json!({})], &["file /a, removed"])]
#[case::a_repeated_file([files(json!([file("/a", "x")]))], [files(json!([file("/a", "x")])), files(json!([file("/a", "x")]))], &[])]
#[case::a_later_config_hides_it([files(json!([file("/a", "x")]))], [files(json!([file("/a", "y")])), files(json!([file("/a", "x")]))], &[])]
#[case::one_field_shows_through(
    [files(json!([file("/a", "x")]))],
    [files(json!([{"path": "/a", "user": {"id": 7}}])), files(json!([file("/a", "x")]))], &["file /a, from 0"])]
#[case::overwrite_is_the_default([files(json!([file("/a", "x")]))], [files(json!([merged(file("/a", "x"), json!({"overwrite": null}))]))], &[])]
#[case::compression_is_not_inherited(
    [files(json!([file("/a", "x")]))],
    [files(json!([merged(file("/a", "y"), json!({"contents": {"compression": "gzip"}}))])), files(json!([file("/a", "x")]))], &[])]
#[case::a_file_replaces_a_link([files(json!([file("/a", "x")]))], [storage("links", json!([link("/a")])), files(json!([file("/a", "x")]))], &[])]
#[case::keys_in_any_case_and_unknown_ones(
    [files(json!([file("/a", "x")]))], [ignition(json!({"Storage": {"FILES": [file("/a", "x")], "other": 1}}))], &[])]
#[case::version_2_is_upgraded(
    [files(json!([file("/a", "x")]))],
    [version_2(json!({"storage": {"files": [
        {"filesystem": "root", "path": "//a", "mode": 384}, {"filesystem": "root", "path": "//a", "mode": 420, "contents": {"source": "data:,x"}}]}}))], &[])]
#[case::version_2_joins_the_keys_of_a_repeated_user(
    [users(json!([{"name": "core", "sshAuthorizedKeys": ["b", "a"]}]))],
    [version_2(json!({"passwd": {"users": [core("a"), core("b"), core("b")]}}))], &[])]
#[case::drop_ins_add_up(
    [units(json!([{"name": "a.service", "dropins": [{"name": "1.conf"}]}]))],
    [units(json!([{"name": "a.service", "dropins": [{"name": "2.conf"}]}])), units(json!([{"name": "a.service", "dropins": [{"name": "1.conf"}]}]))],
    &["unit a.service, from 0"])]
#[case::a_second_key([users(json!([core("a")]))], [users(json!([core("b")])), users(json!([core("a")]))], &["user core, from 0"])]
#[case::kernel_arguments_add_up([json!({"kernelArguments": ["a"]})], [json!({"kernelArguments": ["b"]}), json!({"kernelArguments": ["a"]})], &["kernel arguments, from 0"])]
#[case::default_does_not_undo_a_kernel([json!({"kernelType": "realtime"})], [json!({"kernelType": "realtime"}), json!({"kernelType": "default"})], &[])]
#[case::an_image([json!({})], [json!({"osImageURL": "registry.example/os"})], &["OS image, from 0"])]
#[case::an_image_given_up([json!({"osImageURL": "registry.example/os"})], [json!({})], &["OS image, removed"])]
#[case::another_section([json!({})], [storage("luks", json!([{"name": "a", "device": "/dev/a"}]))], &["section storage.luks, from 0"])]
fn what_changes<const B: usize, const A: usize>(
    #[case] before: [Value; B],
    #[case] after: [Value; A],
    #[case] expected: &[&str],
) {
    assert_eq!(changes(&before, &after), expected);
}

#[test]
fn the_config_that_held_a_removed_file_is_known_from_before() {
    let before = merge(&[json!({}), files(json!([file("/a", "x")]))]).unwrap();
    let changes = merge(&[json!({})]).unwrap().changes_from(&before);
    assert_eq!((&changes[0].item, changes[0].edit), (&Item::File("/a".into()), Edit::Removed));
    assert_eq!(before.source_of(&changes[0].item), Some("1"));
}

#[rstest]
#[case::an_installed_disk_stays(storage("disks", json!([{"device": "/dev/a"}])), storage("disks", json!([{"device": "/dev/a", "partitions": []}])), None)]
#[case::a_disk_goes(storage("disks", json!([{"device": "/dev/a"}])), json!({}), Some("spec.config.storage.disks"))]
#[case::false_is_not_unset(storage("disks", json!([{"device": "/dev/a"}])), storage("disks", json!([{"device": "/dev/a", "wipeTable": false}])), Some("spec.config.storage.disks"))]
#[case::directories_swap(storage("directories", json!([{"path": "/a"}, {"path": "/b"}])), storage("directories", json!([{"path": "/b"}, {"path": "/a"}])), Some("spec.config.storage.directories"))]
#[case::every_link_goes(storage("links", json!([link("/a"), link("/b")])), json!({}), None)]
#[case::one_link_goes(storage("links", json!([link("/a"), link("/b")])), storage("links", json!([link("/a")])), Some("spec.config.storage.links"))]
#[case::every_other_user_goes(users(json!([core("a"), {"name": "ops"}])), users(json!([core("a")])), None)]
#[case::a_key_changes_beside_another_user(users(json!([core("a"), {"name": "ops"}])), users(json!([core("b"), {"name": "ops"}])), Some("spec.config.passwd.users"))]
#[case::core_loses_its_last_key(users(json!([core("a")])), users(json!([{"name": "core"}])), Some("spec.config.passwd.users"))]
#[case::a_group(json!({}), ignition(json!({"passwd": {"groups": [{"name": "ops"}]}})), Some("spec.config.passwd.groups"))]
#[case::ignitions_kernel_arguments(json!({}), ignition(json!({"kernelArguments": {"shouldExist": ["a"]}})), Some("spec.config.kernelArguments.shouldExist"))]
#[case::an_encrypted_volume(json!({}), storage("luks", json!([{"name": "a", "device": "/dev/a"}])), None)]
#[case::no_source_and_no_overwrite(json!({}), files(json!([{"path": "/a", "overwrite": false}])), None)]
#[case::fips(json!({}), json!({"fips": true}), Some("spec.fips"))]
fn what_running_nodes_can_take(
    #[case] before: Value,
    #[case] after: Value,
    #[case] refused: Option<&str>,
) {
    let outcome = merge(&[after])
        .unwrap()
        .check_reconcilable(&merge(&[before]).unwrap(), Overrides::default());
    match outcome {
        Err(ConfigError::Irreconcilable { path, .. }) => assert_eq!(Some(&*path), refused),
        other => assert_eq!((other, refused), (Ok(()), None)),
    }
}

#[rstest]
#[case("Disks", storage("disks", json!([{"device": "/dev/a"}])))]
#[case("FileSystems", storage("filesystems", json!([{"device": "/dev/a"}])))]
#[case("Raid", storage("raid", json!([{"name": "a", "level": "raid1", "devices": ["/dev/a"]}])))]
fn an_override_allows_its_own_section_only(#[case] name: &str, #[case] spec: Value) {
    let (current, next) = (merge(&[json!({})]).unwrap(), merge(&[spec]).unwrap());
    for allowed in ["Disks", "FileSystems", "Raid"] {
        let cluster =
            json!({"spec": {"irreconcilableValidationOverrides": {"storage": [allowed]}}});
        assert_eq!(
            next.check_reconcilable(&current, Overrides::of(&cluster)).is_ok(),
            allowed == name
        );
    }
}

#[test]
fn two_valid_configs_can_be_invalid_together() {
    let error =
        merge(&[json!({"kernelType": "realtime"}), json!({"extensions": ["kernel-devel"]})]);
    assert!(matches!(error, Err(ConfigError::Invalid { config, .. }) if config == "1"));
}

#[test]
fn a_newer_version_is_unknown_and_not_invalid() {
    let error = merge(&[ignition(json!({"ignition": {"version": "3.9.0"}, "storage": 1}))]);
    assert!(matches!(error, Err(ConfigError::Unknown { .. })));
}

#[test]
fn debug_output_holds_no_contents() {
    let config = config("a", "worker", files(json!([file("/a", "MARKED")])));
    assert!(!format!("{config:?} {:?}", Merged::of([&config])).contains("MARKED"));
}
