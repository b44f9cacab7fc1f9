use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::configs::{self, Answer, config, file, files, ignition};
use statusguard_testkit::merged;

use super::*;
use crate::config::irreconcilable::{Overrides, obstacles};
use crate::wording::path::Dotted;

fn render_on(release: Option<Release>, configs: &[Value]) -> Result<Render<'static>, Unrendered> {
    let read = |it: &Value| Rc::new(Config::new(Listed::of_text(it.to_string().leak())));
    Render::of(configs.iter().map(read).collect(), release, &|_| false)
}

/// Of worker configs named `0`, `1` and so on.
fn try_render(specs: &[Value]) -> Result<Render<'static>, Unrendered> {
    let named =
        specs.iter().enumerate().map(|(at, spec)| config(&at.to_string(), "worker", spec.clone()));
    render_on(None, &Vec::from_iter(named))
}

fn render(specs: &[Value]) -> Render<'static> {
    try_render(specs).ok().unwrap()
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
    let current = render_on(None, std::slice::from_ref(&base)).ok().unwrap();
    for recorded in configs::recorded() {
        let on_each =
            recorded.releases.iter().map(|(release, answer)| (release.parse().ok(), *answer));
        for (release, expected) in on_each.chain([(None, recorded.with_no_release())]) {
            let answer = match render_on(release, &[base.clone(), recorded.object.clone()]) {
                Ok(next)
                    if obstacles(&current.merged, &next.merged, Overrides::default())
                        .is_empty() =>
                {
                    Answer::Accepted
                }
                Ok(_) => Answer::Irreconcilable,
                Err(Unrendered::Refused(_)) => Answer::Invalid,
                Err(Unrendered::Unknown(why)) => panic!("{}: {why}", recorded.case),
            };
            assert_eq!(answer, expected, "{} on {release:?}", recorded.case);
        }
    }
}

#[rstest]
#[case::a_new_file([json!({})], [json!({}), files(json!([file("/a", "x")]))], &["file /a"])]
#[case::a_removed_file([files(json!([file("/a", "x")]))], [json!({})], &["file /a"])]
#[case::a_repeated_file([files(json!([file("/a", "x")]))], [files(json!([file("/a", "x")])), files(json!([file("/a", "x")]))], &[])]
#[case::a_later_config_hides_it([files(json!([file("/a", "x")]))], [files(json!([file("/a", "y")])), files(json!([file("/a", "x")]))], &[])]
#[case::one_field_shows_through(
    [files(json!([file("/a", "x")]))],
    [files(json!([{"path": "/a", "user": {"id": 7}}])), files(json!([file("/a", "x")]))], &["file /a"])]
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
    &["unit a.service"])]
#[case::a_second_key([users(json!([core("a")]))], [users(json!([core("b")])), users(json!([core("a")]))], &["user core"])]
#[case::kernel_arguments_add_up([json!({"kernelArguments": ["a"]})], [json!({"kernelArguments": ["b"]}), json!({"kernelArguments": ["a"]})], &["kernel arguments"])]
#[case::default_does_not_undo_a_kernel([json!({"kernelType": "realtime"})], [json!({"kernelType": "realtime"}), json!({"kernelType": "default"})], &[])]
#[case::an_image([json!({})], [json!({"osImageURL": "registry.example/os"})], &["OS image"])]
#[case::an_image_given_up([json!({"osImageURL": "registry.example/os"})], [json!({})], &["OS image"])]
#[case::another_section([json!({})], [storage("luks", json!([{"name": "a", "device": "/dev/a"}]))], &["section storage.luks"])]
fn what_changes<const B: usize, const A: usize>(
    #[case] before: [Value; B],
    #[case] after: [Value; A],
    #[case] expected: &[&str],
) {
    let items = render(&after).differences_from(&render(&before), None);
    assert_eq!(Vec::from_iter(items.iter().map(Item::to_string)), expected);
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
    let found =
        obstacles(&render(&[before]).merged, &render(&[after]).merged, Overrides::default());
    assert_eq!(
        found.iter().next().map(|flaw| Dotted(&flaw.path()).to_string()).as_deref(),
        refused
    );
}

#[rstest]
#[case("Disks", storage("disks", json!([{"device": "/dev/a"}])))]
#[case("FileSystems", storage("filesystems", json!([{"device": "/dev/a"}])))]
#[case("Raid", storage("raid", json!([{"name": "a", "level": "raid1", "devices": ["/dev/a"]}])))]
fn an_override_allows_its_own_section_only(#[case] name: &str, #[case] spec: Value) {
    let (current, next) = (render(&[json!({})]), render(&[spec]));
    for allowed in ["Disks", "FileSystems", "Raid"] {
        let spec = json!({"irreconcilableValidationOverrides": {"storage": [allowed]}}).to_string();
        let overrides = Overrides::in_spec(Json::parse(&spec).unwrap());
        assert_eq!(obstacles(&current.merged, &next.merged, overrides).is_empty(), allowed == name);
    }
}

#[test]
fn two_valid_configs_can_be_invalid_together() {
    let both =
        try_render(&[json!({"kernelType": "realtime"}), json!({"extensions": ["kernel-devel"]})]);
    assert!(matches!(both, Err(Unrendered::Refused(cause)) if cause.contains("\"1\"")));
}

#[test]
fn a_newer_ignition_is_refused_only_on_a_known_release() {
    let newer = [config("60-a", "worker", ignition(json!({"ignition": {"version": "3.6.0"}})))];
    assert!(matches!(render_on("5.1".parse().ok(), &newer), Err(Unrendered::Refused(_))));
    assert!(matches!(render_on(None, &newer), Err(Unrendered::Unknown(_))));
}

#[rstest]
#[case("4.14", "70-worker")]
#[case("4.15", "50-infra")]
#[case("", "50-infra")]
fn the_release_decides_which_config_comes_last(#[case] release: &str, #[case] last: &str) {
    let both = [config("50-infra", "infra", json!({})), config("70-worker", "worker", json!({}))];
    assert_eq!(render_on(release.parse().ok(), &both).ok().unwrap().configs[1].name, last);
}

#[rstest]
#[case(&["b", "a"], true)]
#[case(&["a", "b"], false)]
#[case(&["c", "a", "b"], false)]
#[case(&["b"], false)]
fn only_the_units_that_stay_have_an_order(#[case] next: &[&str], #[case] is_reordered: bool) {
    let of = |names: &[&str]| {
        render(&[units(
            names.iter().map(|name| json!({"name": format!("{name}.service")})).collect(),
        )])
    };
    assert_eq!(
        of(next).differences_from(&of(&["a", "b"]), None).contains(&Item::UnitOrder),
        is_reordered
    );
}
