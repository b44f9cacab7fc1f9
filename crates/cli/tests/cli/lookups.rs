//! `--old` as the source of the rules' lookups.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::configs::{self, Answer};
use statusguard_testkit::{merged, scenes};

use crate::repository::{Repository, rules};
use crate::{run, statusguard};

fn list(objects: impl IntoIterator<Item = Value>) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": Value::from_iter(objects)}).to_string()
}

/// A scene's cluster as `live.json`, without some kinds, and its object as `new.json`.
fn staged(name: &str, without: &[&str]) -> Repository {
    let scene = scenes::named(name);
    let kept = scene
        .cluster
        .into_iter()
        .filter(|object| !without.iter().any(|kind| object["kind"] == *kind));
    Repository::with(&[
        ("live.json", &list(kept)),
        ("new.json", &scene.case.review["request"]["object"].to_string()),
        ("request.json", &scene.case.review.to_string()),
        ("settings.json", &scene.case.settings.to_string()),
    ])
}

#[test]
fn review_gives_every_scene_its_verdict() {
    for scene in scenes::all() {
        let mut command = statusguard("review --format json --settings -");
        command.arg(&scene.case.path).write_stdin(scene.case.settings.to_string());
        if scene.case.settings["lookups"] == true {
            command.arg("--old").arg(&scene.cluster_path);
        }
        let (ran, case) = (run(&mut command), scene.case);
        assert_eq!(ran.code, i32::from(!case.expected.allowed), "{}: {}", case.name, ran.stderr);
        assert_eq!(Outcome::of_verdict(&ran.json()), case.expected, "{}", case.name);
    }
}

#[test]
fn check_gives_every_scene_that_a_manifest_can_make_its_verdict() {
    let mut checked = 0;
    let scenes = [scenes::of_openshift(), scenes::of_repairs(), scenes::of_sources()];
    for scenes::Scene { case, .. } in scenes.concat() {
        let request = &case.review["request"];
        let is_dry_run = request["dryRun"] == true;
        let is_status = request["subResource"] == "status";
        let is_guarded = Kind::find(
            request["kind"]["group"].as_str().unwrap(),
            request["kind"]["kind"].as_str().unwrap(),
        )
        .is_some();
        if request["operation"] == "DELETE" || is_status || is_dry_run || !is_guarded {
            continue;
        }
        let repository = staged(&case.name, &[]);
        let mut command =
            repository.command("check new.json --old live.json --replace --format json --as");
        let ran = run(command.arg(request["userInfo"]["username"].as_str().unwrap()));
        assert_eq!(Outcome::of_verdict(&ran.json()["objects"][0]), case.expected, "{}", case.name);
        checked += 1;
    }
    assert!(checked > 20);
}

#[test]
fn check_gives_every_recorded_config_the_operators_answer() {
    let repository = staged("config-created", &[]);
    for recorded in configs::recorded() {
        let denied = |args: &str| {
            let command = &mut repository.command(&format!("check - --format json {args}"));
            let ran = run(command.write_stdin(recorded.object.to_string()));
            assert_ne!(ran.code, 2, "{}: {}", recorded.case, ran.stderr);
            Outcome::of_verdict(&ran.json()["objects"][0]).deny
        };
        let answer = recorded.with_no_release();
        let in_a_cluster = recorded.denial(answer);
        let alone = if answer == Answer::Irreconcilable { "" } else { in_a_cluster };
        let expected = [alone, in_a_cluster].map(|rules| Outcome::listed(rules).deny);
        assert_eq!([denied(""), denied("--old live.json")], expected, "{}", recorded.case);
    }
}

#[rstest]
#[case("pool-created-over-infra", "Node")]
#[case("node-joins-a-second-pool", "MachineConfigPool")]
#[case("pool-pointed-at-nothing", "MachineConfig")]
#[case("config-adds-a-disk", "MachineConfig")]
fn a_kind_that_the_dump_lacks_is_listed_and_is_no_evidence(
    #[case] scene: &str,
    #[case] kind: &str,
    #[values("check new.json --replace", "review request.json")] command: &str,
) {
    let args = format!("{command} --old live.json");
    assert_eq!(staged(scene, &[]).run(&args).code, 1);
    let repository = staged(scene, &[kind]);
    let (text, json) = (repository.run(&args), repository.run(&format!("{args} --format json")));
    let mut lacked = json.json()["notChecked"].as_array().unwrap().clone();
    // A forecast asks for more.
    lacked.retain(|other| command.starts_with("check") || other == kind);
    assert_eq!((json.code, lacked), (0, vec![json!(kind)]));
    let (_, listed) = text.stdout.split_once("kinds: ").unwrap();
    assert!(listed.contains(kind) && !text.stdout.contains("unreadable"));
}

#[test]
fn a_pool_and_its_configs_can_arrive_together() {
    let config = configs::config("60-a", "edge", json!({"kernelArguments": ["a"]}));
    let pool = crate::repository::pool_with("").replace("infra", "edge");
    let live = list(scenes::named("config-created").cluster);
    let repository = Repository::with(&[
        ("live.json", &live),
        ("new/a.json", &config.to_string()),
        ("new/b.yaml", &pool),
    ]);
    assert_eq!(repository.check("new/a.json --old live.json").1, "config-unselected");
    assert_eq!(repository.check("new --old live.json").1, "");
}

#[test]
fn two_new_pools_can_overlap_each_other() {
    let pool = |name| {
        crate::repository::pool_with("").replace("io/infra", "io/worker").replace("infra", name)
    };
    let cluster = scenes::named("config-created").cluster.into_iter();
    let live =
        list(cluster.filter(|object| {
            !["infra", "gpu"].iter().any(|name| object["metadata"]["name"] == *name)
        }));
    let repository = Repository::with(&[
        ("live.json", &live),
        ("new/a.yaml", &pool("a")),
        ("new/b.yaml", &pool("b")),
    ]);
    assert_eq!(repository.check("new/a.yaml --old live.json").1, "");
    assert_eq!(repository.check("new --old live.json").1, "pool-overlap");
}

#[rstest]
#[case::among_the_files("new crd.json", "status-on-create", json!([]))]
#[case::in_the_dump("new --old crd.json", "status-on-create", json!([]))]
#[case::nowhere("new", "", json!(["CustomResourceDefinition"]))]
fn a_crd_says_whether_another_kind_has_a_status_subresource(
    #[case] args: &str,
    #[case] found: &str,
    #[case] lacked: Value,
) {
    let scene = scenes::named("crd-created-with-status");
    let object =
        merged(scene.case.review["request"]["object"].clone(), json!({"spec": {"a": "MARKED"}}));
    let crds =
        scene.cluster.into_iter().filter(|object| object["kind"] == "CustomResourceDefinition");
    let repository = Repository::with(&[
        ("new/a.json", &object.to_string()),
        ("crd.json", &list(crds)),
        ("settings.yaml", "otherKinds: [{group: '*', kind: '*'}]"),
    ]);
    let ran = repository.run(&format!("check --format json --settings settings.yaml {args}"));
    let report = ran.json();
    assert_eq!(
        (Vec::from_iter(rules(&report)).concat(), &report["notChecked"]),
        (found.to_owned(), &lacked)
    );
    assert_eq!(report["objects"][0]["kind"], object["kind"]);
    assert!(!ran.stdout.contains("MARKED"));
}

#[test]
fn check_finds_the_dropped_status_of_a_built_in_kind() {
    let repository = staged("deployment-status-on-main", &[]);
    let request = scenes::named("deployment-status-on-main").case.review["request"].take();
    std::fs::write(repository.path().join("old.json"), request["oldObject"].to_string()).unwrap();
    assert_eq!(repository.check("new.json --old old.json").1, "");
    assert_eq!(
        repository.check("new.json --old old.json --settings settings.json").1,
        "status-via-main"
    );
}
