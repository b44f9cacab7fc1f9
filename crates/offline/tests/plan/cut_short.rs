//! A dump that was cut short never gives an all-clear that the whole would not give.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_offline::{Change, Dump, Part, Purpose, Source, Update};
use statusguard_testkit::configs::config;
use statusguard_testkit::fixtures::version;
use statusguard_testkit::registries::image_config;
use statusguard_testkit::sources::kubelet_config;
use statusguard_testkit::{merged, read_yaml, root};

use crate::cluster::{Cluster, files, patch};
use crate::{between, source};

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}})
}

fn as_yaml(objects: &[Value]) -> String {
    yaml_serde::to_string(&list(objects)).unwrap()
}

fn as_json(objects: &[Value]) -> String {
    serde_json::to_string_pretty(&list(objects)).unwrap()
}

/// As from one `kubectl get` for each kind.
fn as_one_list_for_each_kind(objects: &[Value]) -> String {
    Vec::from_iter(objects.chunk_by(|a, b| a["kind"] == b["kind"]).map(as_yaml)).join("---\n")
}

/// The text up to each line's end, the whole included, wherever that can be read.
fn readable_cuts(text: &str) -> impl Iterator<Item = (usize, Dump)> {
    let ends = text.match_indices('\n').map(|(at, _)| at + 1).chain([text.len()]);
    ends.enumerate().filter_map(|(line, end)| {
        let mut dump = Dump::default();
        dump.read(&Source::decode("dump", &text[..end]).unwrap()).is_empty().then_some((line, dump))
    })
}

/// By kind, as kubectl prints them.
fn cluster() -> Vec<Value> {
    let mut objects = Cluster::at_rest()
        .with(kubelet_config("pods", "worker", json!({"maxPods": 500})))
        .with(image_config(json!({})))
        .with(merged(version(), json!({"status": {"history": null}})))
        .0;
    objects.sort_by_key(|object| object["kind"].to_string());
    objects
}

fn changes_that_reboot() -> Vec<Change> {
    let applying = |manifest| {
        let mut change = Change::new(Purpose::Plan, &Default::default(), Update::Merge);
        assert_eq!(change.read(Part::Applied, [Ok(source(&[manifest]))], &[]), []);
        change
    };
    let version = json!({"apiVersion": "config.openshift.io/v1", "spec": {"desiredUpdate": {"version": "5.1.1"}}});
    vec![
        applying(config("60-a", "worker", files(&["/etc/a"]))),
        applying(config("60-a", "infra", files(&["/etc/a"]))),
        applying(kubelet_config("pods", "worker", json!({"maxPods": 300}))),
        applying(image_config(json!({"containerRuntimeSearchRegistries": ["a.example"]}))),
        applying(patch("ClusterVersion", "version", version)),
        between(&[kubelet_config("pods", "worker", json!({"maxPods": 500}))], &[]),
    ]
}

#[rstest]
fn a_plan_never_says_that_nothing_reboots(
    #[values(as_yaml, as_json, as_one_list_for_each_kind)] print: fn(&[Value]) -> String,
) {
    let text = print(&cluster());
    let (cuts, changes) = (Vec::from_iter(readable_cuts(&text)), changes_that_reboot());
    for (index, change) in changes.iter().enumerate() {
        let answer = |dump: &Dump| {
            let plan = change.plan(Some(dump), &[]);
            plan.change.filter(|_| plan.errors.is_empty()).and_then(|change| change.reboots)
        };
        assert_eq!(answer(&cuts.last().unwrap().1), Some(true), "change {index}");
        for (line, dump) in &cuts {
            assert_ne!(answer(dump), Some(false), "change {index}, cut after line {line}");
        }
    }
}

#[rstest]
fn a_preflight_never_says_ready(#[values(as_yaml, as_json)] print: fn(&[Value]) -> String) {
    let documents = read_yaml(root().join("examples/troubled-cluster.yaml"));
    let objects =
        documents.iter().flat_map(|it| it["items"].as_array().cloned().unwrap_or(vec![it.clone()]));
    let cuts = Vec::from_iter(readable_cuts(&print(&Vec::from_iter(objects))));
    assert!(!cuts.is_empty());
    for (line, dump) in cuts {
        assert!(!dump.preflight(None, &Settings::default()).ready, "cut after line {line}");
    }
}
