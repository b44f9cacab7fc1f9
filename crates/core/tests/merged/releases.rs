//! Merging for a release.

use rstest::rstest;
use serde_json::{Value, from_value, json};
use statusguard_core::Release;
use statusguard_core::config::{ConfigError, Item, MachineConfig, Merged, Overrides};
use statusguard_testkit::configs::{self, file, files, ignition};
use statusguard_testkit::merged;

fn config(name: &str, role: &str, spec: Value) -> MachineConfig {
    from_value(configs::config(name, role, spec)).unwrap()
}

fn worker(spec: Value) -> MachineConfig {
    config("60-test", "worker", spec)
}

fn alone(spec: Value) -> Merged {
    Merged::of([&worker(spec)]).unwrap()
}

fn release(text: &str) -> Option<Release> {
    text.parse().ok()
}

fn with_mode(version: &str, mode: u32) -> Value {
    let spec = files(json!([merged(file("/etc/a", "on"), json!({"mode": mode}))]));
    merged(spec, json!({"config": {"ignition": {"version": version}}}))
}

#[rstest]
#[case("4.14", "70-worker")]
#[case("4.15", "50-infra")]
#[case("", "50-infra")]
fn the_release_decides_which_config_comes_last(#[case] on: &str, #[case] last: &str) {
    let with_file = |name, role| config(name, role, files(json!([file("/etc/a", name)])));
    let configs = [with_file("50-infra", "infra"), with_file("70-worker", "worker")];
    let merged = Merged::on(release(on), &configs).unwrap();
    assert_eq!(merged.source_of(&Item::File("/etc/a".into())), Some(last));
}

#[test]
fn dropped_bits_are_no_change_from_what_was_rendered() {
    let source = Merged::on(release("4.18"), [&worker(with_mode("3.2.0", 644))]).unwrap();
    assert_eq!(source.changes_from(&alone(with_mode("3.4.0", 0o204))), []);
    assert_eq!(source.changes_from(&alone(with_mode("3.4.0", 0o644))).len(), 1);
}

#[test]
fn a_newer_ignition_is_invalid_only_on_a_known_release() {
    let newer = worker(with_mode("3.6.0", 420));
    assert!(matches!(newer.validate_on(release("5.1")), Err(ConfigError::Invalid { .. })));
    assert!(matches!(newer.validate_on(release("6.0")), Err(ConfigError::Unknown { .. })));
}

#[test]
fn what_a_pool_has_rendered_is_merged_though_our_rules_refuse_it() {
    let configs =
        [worker(with_mode("3.2.0", 644)), config("70-new", "worker", json!({"kernelType": "rt"}))];
    let blamed = |trusted: &[&str]| match Merged::trusting(release("5.0"), &configs, |config| {
        trusted.contains(&config.name())
    }) {
        Err(ConfigError::Invalid { config, .. }) => Some(config),
        other => other.map(|_| None).unwrap(),
    };
    assert_eq!(blamed(&[]).as_deref(), Some("60-test"));
    assert_eq!(blamed(&["60-test"]).as_deref(), Some("70-new"));
    assert_eq!(blamed(&["60-test", "70-new"]), None);
    assert!(
        Merged::from_rendered(&configs[1]).is_err()
            && Merged::already_rendered(&configs[1]).is_ok()
    );
}

#[rstest]
#[case(&["b", "a"], true)]
#[case(&["a", "b"], false)]
#[case(&["c", "a", "b"], false)]
#[case(&["b"], false)]
fn only_the_units_that_stay_have_an_order(#[case] next: &[&str], #[case] is_reordered: bool) {
    let units = |names: &[&str]| {
        let units = names.iter().map(|name| json!({"name": format!("{name}.service")}));
        alone(ignition(json!({"systemd": {"units": Value::from_iter(units)}})))
    };
    assert_eq!(units(next).reorders_units(&units(&["a", "b"])), is_reordered);
}

#[test]
fn a_node_cannot_move_to_other_disks_or_fips_unless_the_cluster_allows_the_disks() {
    let current = alone(files(json!([file("/etc/a", "on")])));
    let disk = ignition(json!({"storage": {"disks": [{"device": "/dev/sdb"}]}}));
    let next = alone(merged(disk, json!({"fips": true})));
    let disks = json!({"spec": {"irreconcilableValidationOverrides": {"storage": ["Disks"]}}});
    assert_eq!(
        next.first_boot_differences(&current, Overrides::default()),
        [Item::Section("storage.disks"), Item::Fips]
    );
    assert_eq!(next.first_boot_differences(&current, Overrides::of(&disks)), [Item::Fips]);
    assert_eq!(alone(json!({})).first_boot_differences(&current, Overrides::default()), []);
}
