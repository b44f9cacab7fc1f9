//! `check` for the release that a cluster is on, and with none known.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::configs::{self, Answer, config, file, files};
use statusguard_testkit::fixtures::{version, visit};
use statusguard_testkit::{merged, scenes};

use crate::repository::{Repository, findings};
use crate::run;

fn list(objects: Vec<Value>) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

fn of_ignition(version: &str) -> Value {
    config("60-a", "worker", json!({"config": {"ignition": {"version": version}}}))
}

/// The config as `c.json`, beside a dump whose targets and history name these releases.
fn staged(config: &Value, rendered_by: &str, completed: &str) -> Repository {
    let history = [visit("4.22.0", "Partial"), visit(completed, "Completed")];
    let mut cluster = scenes::cluster_on(rendered_by);
    cluster.retain(|object| object["kind"] != "ClusterVersion");
    cluster.push(merged(version(), json!({"status": {"history": history}})));
    Repository::with(&[("c.json", &config.to_string()), ("dump.json", &list(cluster))])
}

#[test]
fn each_recorded_config_is_invalid_on_exactly_the_releases_that_refuse_it() {
    let recorded = configs::recorded();
    let all = list(recorded.iter().map(|config| config.object.clone()).collect());
    for release in recorded[0].releases.keys() {
        let mut command = crate::statusguard("check - --format json --release");
        let report = run(command.arg(release).write_stdin(all.clone())).json();
        for (index, config) in recorded.iter().enumerate() {
            let answer = config.releases[release];
            let alone = if answer == Answer::Irreconcilable { "" } else { config.denial(answer) };
            let expected = Outcome::listed(alone).deny;
            let denied = Outcome::of_verdict(&report["objects"][index]).deny;
            assert_eq!(denied, expected, "{} on {release}", config.case);
        }
    }
}

#[rstest]
#[case::the_flag("--release 4.18", "", "", 1)]
#[case::the_flag_before_the_dump("--old dump.json --release 4.19", "4.18.5", "4.18.5", 0)]
#[case::the_target("--old dump.json", "4.18.5", "4.19.2", 1)]
#[case::the_target_before_the_history("--old dump.json", "4.19.2", "4.18.5", 0)]
#[case::the_newest_completed_update("--old dump.json", "", "4.18.5", 1)]
#[case::outside_the_table("--release 4.12", "", "", 0)]
fn the_release_comes_from(
    #[case] flags: &str,
    #[case] rendered_by: &str,
    #[case] completed: &str,
    #[case] code: i32,
) {
    let repository = staged(&of_ignition("3.5.0"), rendered_by, completed);
    assert_eq!(repository.check(&format!("c.json {flags}")).0, code);
}

#[rstest]
fn text_that_names_no_release_is_bad_usage(#[values("latest", "4", "4.x", "")] text: &str) {
    let ran = staged(&of_ignition("3.4.0"), "", "").run(&format!("check c.json --release={text}"));
    assert_eq!((ran.code, &*ran.stdout), (2, ""));
    assert!(ran.stderr.contains("is no release; write one such as 4.18"), "{}", ran.stderr);
}

#[test]
fn a_config_of_a_newer_ignition_is_unchecked_unless_the_release_refuses_it() {
    let repository = staged(&of_ignition("3.6.0"), "6.0.0", "6.0.0");
    assert_eq!(repository.run("check c.json --old dump.json").code, 2);
    for flags in ["", "--release 6.0"] {
        let ran = repository.run(&format!("check c.json --format json {flags}"));
        let report = ran.json();
        let files = [&report["unchecked"][0]["file"], &report["unjudged"][0]["file"]];
        assert_eq!((ran.code, files), (0, [&json!("c.json"); 2]), "{flags}");
        let strict = repository.run(&format!("check c.json --strict {flags}"));
        assert_eq!(strict.code, 2);
        assert!(strict.stderr.contains("Ignition version is newer"), "{}", strict.stderr);
    }
    assert_eq!(repository.check("c.json --strict --release 5.1"), (1, "config-invalid".into()));
}

#[test]
fn a_config_that_only_some_releases_take_passes_with_a_note() {
    let repository = staged(&of_ignition("3.5.0"), "4.19.2", "4.19.2");
    let unjudged = |flags: &str| {
        let ran = repository.run(&format!("check c.json --strict --format json {flags}"));
        assert_eq!(ran.code, 0);
        ran.json()["unjudged"].take()
    };
    assert_eq!(unjudged("")[0]["subject"], "MachineConfig \"60-a\"");
    assert_eq!([unjudged("--release 4.19"), unjudged("--old dump.json")], [json!([]), json!([])]);
    let text = repository.run("check c.json").stdout;
    assert!(
        text.contains("--release") && text.contains("The release decides on 1 object."),
        "{text}"
    );
}

fn appending(path: &str) -> Value {
    let appended = json!({"path": path, "overwrite": false, "append": [{"source": "data:,x"}]});
    config("60-a", "worker", files(json!([file("/etc/plain", "on"), appended])))
}

#[rstest]
#[case::alone("", 0, 1)]
#[case::new_in_git("--old other.json", 0, 1)]
#[case::already_in_git("--old earlier.json", 0, 0)]
#[case::told_once_with_a_dump("--old dump.json", 1, 1)]
#[case::turned_off("--settings off.yaml", 0, 0)]
fn append_is_a_warning_until_a_dump_shows_a_running_pool(
    #[case] flags: &str,
    #[case] code: i32,
    #[case] count: usize,
) {
    let earlier = merged(appending("/etc/a"), json!({"spec": {"kernelArguments": ["quiet"]}}));
    let repository = Repository::with(&[
        ("c.json", &appending("/etc/a").to_string()),
        ("earlier.json", &earlier.to_string()),
        ("other.json", &appending("/etc/b").to_string()),
        ("dump.json", &list(scenes::cluster_on("4.18.5"))),
        ("off.yaml", "rules: {config-irreconcilable: 'off'}"),
    ]);
    let ran = repository.run(&format!("check c.json --format json {flags}"));
    let report = ran.json();
    let rules = Vec::from_iter(findings(&report).map(|finding| finding["rule"].as_str().unwrap()));
    assert_eq!((ran.code, rules), (code, vec!["config-irreconcilable"; count]));
}

#[rstest]
#[case::left_behind("stable-4.18", json!({"version": "4.18.5"}), json!({"version": "4.19.2"}), "update-unlisted")]
#[case::the_first_request("eus-4.18", json!(null), json!({"version": "4.19.2"}), "update-unlisted")]
#[case::the_next_major("stable-4.22", json!({"version": "4.22.1"}), json!({"version": "5.0.1"}), "update-unlisted")]
#[case::moved_on("stable-4.19", json!({"version": "4.18.5"}), json!({"version": "4.19.2"}), "")]
#[case::ahead("eus-4.20", json!({"version": "4.18.5"}), json!({"version": "4.19.2"}), "")]
#[case::not_this_commits_doing("stable-4.18", json!({"version": "4.19.2"}), json!({"version": "4.19.2"}), "")]
#[case::okd_names_no_minor("stable-scos-4", json!({"version": "4.18.5"}), json!({"version": "4.19.2"}), "")]
#[case::with_an_image("stable-4.18", json!({"version": "4.18.5"}), json!({"version": "4.19.2", "image": format!("r@sha256:{:064}", 0)}), "")]
fn against_an_earlier_commit_the_channel_must_reach_the_target(
    #[case] channel: &str,
    #[case] before: Value,
    #[case] after: Value,
    #[case] rules: &str,
) {
    let asking = |update: Value| {
        let kind = json!({"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion"});
        let spec = json!({"channel": channel, "desiredUpdate": update});
        merged(kind, json!({"metadata": {"name": "version"}, "spec": spec})).to_string()
    };
    let repository =
        Repository::with(&[("old.json", &asking(before)), ("new.json", &asking(after))]);
    assert_eq!(repository.check("new.json --old old.json"), (0, rules.into()));
}
