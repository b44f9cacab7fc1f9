//! The rules on a MachineConfig that need no other object.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::configs::{self, config, file, files, ignition};
use statusguard_testkit::{Write, merged, needs, real};

use crate::{assert_finds, outcome, verdict};

fn worker(spec: Value) -> Value {
    config("60-test", "worker", spec)
}

fn create(spec: Value) -> Write {
    Write::create(worker(spec))
}

fn one_file(patch: Value) -> Value {
    files(json!([merged(file("/etc/a", "on"), patch)]))
}

fn source(url: &str) -> Value {
    one_file(json!({"contents": {"source": url}}))
}

fn unit(contents: &str) -> Value {
    ignition(json!({"systemd": {"units": [{"name": "a.service", "contents": contents}]}}))
}

fn storage(storage: Value) -> Value {
    ignition(json!({"storage": storage}))
}

fn partitions(partitions: Value) -> Value {
    storage(json!({"disks": [{"device": "/dev/a", "partitions": partitions}]}))
}

fn at(version: &str, spec: Value) -> Value {
    merged(spec, json!({"config": {"ignition": {"version": version}}}))
}

fn old_file(patch: Value) -> Value {
    at("2.2.0", one_file(merged(json!({"filesystem": "root"}), patch)))
}

#[test]
fn exactly_the_recorded_configs_that_the_operator_calls_invalid_are_denied() {
    let mut text = String::new();
    for recorded in configs::recorded() {
        let denial = recorded.denial(recorded.with_no_release());
        let verdict = verdict(&Write::create(recorded.object));
        assert_eq!(
            verdict.allowed,
            matches!(denial, "" | "config-irreconcilable"),
            "{}",
            recorded.case
        );
        verdict
            .findings
            .iter()
            .for_each(|finding| text += &format!("{}\n  {finding}\n", recorded.case));
    }
    insta::assert_snapshot!(text);
}

#[needs("../shared/real")]
#[test]
fn no_real_config_has_a_finding() {
    let folder = real::folder();
    let mut configs = real::objects(&folder);
    configs.retain(|object| object["kind"] == "MachineConfig");
    assert!(configs.len() > 50);
    configs.into_iter().for_each(|config| assert_finds(Write::create(config), ""));
}

#[rstest]
#[case::a_newer_version_is_not_judged(at("3.6.0", one_file(json!({"mode": 644, "new": 1}))))]
#[case::version_2_0(at("2.0.0", files(json!([{"filesystem": "root", "path": "/a", "contents": {"source": "data:,"}}]))))]
#[case::version_2_cleans_a_path(old_file(json!({"path": "/etc//a/"})))]
#[case::keys_in_any_case(json!({"config": {"IGNITION": {"Version": "3.4.0"}, "Storage": {"files": [{"Path": "/a"}]}}}))]
#[case::a_whole_number_with_a_point(one_file(json!({"mode": 420.0})))]
#[case::a_sticky_directory(storage(json!({"directories": [{"path": "/a", "mode": 0o1777}]})))]
#[case::an_owner_with_an_empty_name(one_file(json!({"user": {"id": 0, "name": ""}})))]
#[case::a_quoted_parameter(source("data:text/plain;charset=\"a b\",x"))]
#[case::reserved_characters(source("data:,a=b&c;d,e/f?g@h:i+$!*'()~%7B"))]
#[case::padded_base64(source("data:;base64,YQ=="))]
#[case::text_before_the_first_section(unit("anything\n[A]\nb=c"))]
#[case::a_continued_line(unit("[A]\nb=c \\\n d\n# e \\\n f\n"))]
#[case::windows_line_ends(unit("[A]\r\nb=c\r\n"))]
#[case::a_long_line_at_the_end_of_the_parsers_buffer(unit(&format!("[A]\n{}b={}\n", "a=b\n".repeat(600), "x".repeat(3000))))]
#[case::a_file_beside_a_unit_with_no_contents(ignition(json!({
    "storage": {"files": [file("/etc/systemd/system/a.service", "")]}, "systemd": {"units": [{"name": "a.service"}]}})))]
#[case::partitions_that_touch(partitions(json!([{"number": 1, "startMiB": 1, "sizeMiB": 9}, {"number": 2, "startMiB": 10, "sizeMiB": 0}])))]
#[case::an_unknown_extension(json!({"extensions": ["of-a-later-release"]}))]
#[case::an_empty_unknown_section(ignition(json!({"networkd": {}})))]
fn the_operator_accepts(#[case] spec: Value) {
    assert_finds(create(spec), "");
}

#[rstest]
#[case::version_2_needs_no_source(at("2.2.0", files(json!([{"filesystem": "root", "path": "/etc/a"}]))))]
#[case::a_bucket(source("gs://bucket/a"))]
#[case::a_port_and_a_query(source("HTTPS://files.example:8443/a?b=%"))]
fn the_operator_accepts_and_the_daemon_fails_on(#[case] spec: Value) {
    assert_finds(create(spec), "config-fatal");
}

#[rstest]
#[case::version_2_3(at("2.3.0", ignition(json!({}))), "ignition.version")]
#[case::a_setuid_file(one_file(json!({"mode": 0o4755})), "files[0].mode")]
#[case::a_null_file(files(json!([null])), "files[0].path")]
#[case::a_file_and_a_directory(storage(json!({"directories": [{"path": "/a"}], "files": [{"path": "/a"}]})), "files[0]")]
#[case::a_file_behind_a_link(storage(json!({"files": [{"path": "/a/b"}], "links": [{"path": "/a", "target": "/c"}, {"path": "/a-", "target": "/c"}]})), "files[0].path")]
#[case::a_hard_link_to_a_directory(storage(json!({"directories": [{"path": "/a"}], "links": [{"path": "/b", "target": "../a", "hard": true}]})), "links[0].hard")]
#[case::a_link_to_nothing(storage(json!({"links": [{"path": "/a"}]})), "links[0].target")]
#[case::a_file_in_a_drop_ins_place(ignition(json!({
    "storage": {"files": [file("/etc/systemd/system/a.service.d/b.conf", "")]},
    "systemd": {"units": [{"name": "a.service", "dropins": [{"name": "b.conf", "contents": "[A]"}]}]}})), "files[0].path")]
#[case::half_an_escape(source("data:,100%"), "source")]
#[case::a_bad_escape(source("data:,%2G and more"), "source")]
#[case::padding_in_the_middle(source("data:;base64,YQ==YQ=="), "source")]
#[case::an_unknown_media_type(source("data:plain/text,a"), "source")]
#[case::a_bucket_too_early(at("3.1.0", source("gs://bucket/a")), "source")]
#[case::a_bad_port(source("https://files.example:port/a"), "source")]
#[case::sha256_too_early(at("3.0.0", one_file(json!({"contents": {"verification": {"hash": format!("sha256-{}", "a".repeat(64))}}}))), "hash")]
#[case::headers_for_data(one_file(json!({"contents": {"httpHeaders": [{"name": "a"}]}})), "httpHeaders")]
#[case::a_folded_unit(unit("[Unit] Description=a [Service] Type=oneshot"), "contents")]
#[case::a_long_line(unit(&format!("[A]\nb={}\n", "x".repeat(2048))), "contents")]
#[case::a_key_twice(ignition(json!({"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["a", "a"]}]}})), "sshAuthorizedKeys[1]")]
#[case::an_argument_wanted_and_not(ignition(json!({"kernelArguments": {"shouldExist": ["a"], "shouldNotExist": ["a"]}})), "shouldNotExist[0]")]
#[case::a_nameless_partition(partitions(json!([{"sizeMiB": 1}])), "partitions[0]")]
#[case::partitions_that_overlap(partitions(json!([{"number": 1, "startMiB": 1, "sizeMiB": 10}, {"number": 2, "startMiB": 10, "sizeMiB": 0}])), "partitions[1].startMiB")]
#[case::a_mount_with_no_format(storage(json!({"filesystems": [{"device": "/dev/a", "path": "/var/a"}]})), "format")]
#[case::a_long_label(storage(json!({"filesystems": [{"device": "/dev/a", "format": "xfs", "label": "thirteen-long"}]})), "label")]
#[case::an_array_of_nothing(storage(json!({"raid": [{"name": "a", "level": "raid1"}]})), "devices")]
#[case::tang_with_no_thumbprint(storage(json!({"luks": [{"name": "a", "device": "/dev/a", "clevis": {"tang": [{"url": "https://tang.example"}]}}]})), "thumbprint")]
#[case::another_user_in_version_2(at("2.2.0", ignition(json!({"passwd": {"users": [{"name": "ops"}]}}))), "users[0].name")]
#[case::networkd_in_version_2(at("2.2.0", ignition(json!({"networkd": {"units": [{"name": "a.network"}]}}))), "networkd.units")]
#[case::kernel_devel_beside_realtime(json!({"kernelType": "realtime", "extensions": ["kernel-devel"]}), "spec.extensions")]
fn the_operator_refuses(#[case] spec: Value, #[case] path: &str) {
    let verdict = verdict(&create(spec));
    assert_eq!(outcome(&verdict), statusguard_testkit::cases::Outcome::listed("config-invalid"));
    assert!(matches!(&verdict.findings[..], [only] if only.path.ends_with(path)), "{verdict:#?}");
}

#[rstest]
#[case::a_decimal_mode(one_file(json!({"mode": 644})), "Write 0644 in YAML, or 420")]
#[case::a_quoted_mode(one_file(json!({"mode": "0755"})), "Write 0755 in YAML, or 493")]
#[case::a_short_version(at("3.2", ignition(json!({}))), "Write \"3.2.0\"")]
#[case::the_line_of_a_unit(unit("[A]\nb=c\nd\n"), "On its line 3")]
#[case::a_section_indented_too_far(ignition(json!({"ignition": {"systemd": {"units": [{}]}}})), "It belongs at spec.config.systemd.")]
#[case::a_source_not_indented(files(json!([{"path": "/a", "source": "data:,"}])), "spec.config.storage.files[].contents.source")]
#[case::a_field_of_the_spec(ignition(json!({"fips": true})), "It belongs at spec.fips.")]
#[case::a_key_of_a_later_version(at("3.1.0", storage(json!({"luks": [{}]}))), "ignition.version 3.2.0 or later")]
#[case::a_key_of_version_2(one_file(json!({"filesystem": "root"})), "Only version 2")]
#[case::a_misspelt_key(one_file(json!({"overwirte": true})), "Did you mean overwrite?")]
fn a_message_says_what_was_meant(#[case] spec: Value, #[case] advice: &str) {
    let verdict = verdict(&create(spec));
    assert!(
        matches!(&verdict.findings[..], [only] if only.message.contains(advice)),
        "{verdict:#?}"
    );
}

fn modes(modes: &[u16]) -> Value {
    let file = |(at, mode)| merged(file(&format!("/etc/{at}"), "on"), json!({"mode": mode}));
    files(modes.iter().enumerate().map(file).collect())
}

#[rstest]
#[case::a_new_flaw(modes(&[420]), modes(&[644]), "config-invalid")]
#[case::a_repair(modes(&[644]), modes(&[420]), "")]
#[case::half_a_repair(modes(&[644, 755]), modes(&[420, 755]), "")]
#[case::a_flaw_that_moves(modes(&[644]), modes(&[420, 644]), "")]
#[case::a_failed_repair(modes(&[644]), modes(&[755]), "config-invalid")]
#[case::the_same_flaw_once_more(modes(&[644]), modes(&[644, 644]), "config-invalid")]
#[case::an_empty_config_is_not_none(json!({}), json!({"config": {}}), "config-invalid")]
#[case::a_new_ignored_key(modes(&[420]), merged(modes(&[420]), json!({"config": {"a": 1}})), "~config-key-ignored")]
#[case::an_old_ignored_key(ignition(json!({"a": 1})), merged(modes(&[420]), json!({"config": {"a": 1}})), "")]
#[case::a_field_of_the_wrong_type(json!({}), merged(modes(&[644]), json!({"fips": "yes"})), "config-invalid")]
fn an_update_is_blamed_only_for_what_it_brings(
    #[case] stored: Value,
    #[case] sent: Value,
    #[case] rules: &str,
) {
    assert_finds(Write::put(worker(stored), worker(sent)), rules);
}

#[test]
fn an_invalid_config_is_found_in_an_audit_and_can_be_labelled_and_deleted() {
    let broken = worker(modes(&[644]));
    assert_finds(Write::audit(broken.clone()), "config-invalid");
    assert_finds(Write::create(broken.clone()).by_controller(), "~config-invalid");
    assert_finds(Write::patch(broken.clone(), json!({"metadata": {"labels": {"a": "b"}}})), "");
    assert_finds(Write::delete(broken), "");
}

#[test]
fn three_flaws_are_told_and_the_rest_are_owned_up_to() {
    let findings = verdict(&create(modes(&[644; 5]))).findings;
    assert!(matches!(&findings[..], [_, _, last] if last.message.contains("there are more")));
}
