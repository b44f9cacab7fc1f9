//! When rules look up, and what they make of a lookup that fails or lags.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::lookup::Outage;
use statusguard_testkit::fixtures::{daemon_report, node, pool, version};
use statusguard_testkit::{Write, merged};

use crate::cluster::FakeCluster;
use crate::membership::{delete_infra, rendered};

fn over_infra() -> Write {
    let selector = pool("infra")["spec"]["nodeSelector"].take();
    let mut edge = merged(pool("edge"), json!({"status": null}));
    edge["spec"]["nodeSelector"] = selector;
    Write::create(edge)
}

fn joins_gpu() -> Write {
    Write::put(node("a", &["infra"]), node("a", &["infra", "gpu"]))
}

fn objects() -> Vec<Value> {
    vec![pool("infra"), pool("gpu"), node("a", &["infra"]), rendered("rendered-a", &["1"])]
}

#[rstest]
#[case::status_write(Write::patch(pool("worker"), json!({"status": {"observedGeneration": 2}})).as_status_report())]
#[case::pause(Write::patch(pool("worker"), json!({"spec": {"paused": true}})))]
#[case::channel(Write::patch(version(), json!({"spec": {"channel": "fast-4.19"}})))]
#[case::cordon(Write::patch(node("a", &["worker"]), json!({"spec": {"unschedulable": true}})))]
#[case::daemons_state(Write::patch(node("a", &["worker"]), daemon_report(&[("state", "Working")])))]
#[case::label_via_status(joins_gpu().on_status())]
#[case::audit(over_infra().by(""))]
#[case::orphaning(delete_infra(json!({"propagationPolicy": "Orphan"})))]
#[case::rules_off(over_infra().under(json!({"rules": {"pool-overlap": "off", "pool-selects-master": "off", "node-unmanaged": "off", "config-irreconcilable": "off"}})))]
fn makes_no_lookup(#[case] write: Write) {
    let cluster = FakeCluster::of(objects());
    cluster.assert_finds(write, "");
    assert_eq!(cluster.calls.take(), [""; 0]);
}

#[test]
fn three_rules_share_one_list_of_each_kind() {
    let cluster = FakeCluster::of([pool("infra"), node("a", &["worker"])]);
    cluster.assert_finds(over_infra(), "");
    assert_eq!(cluster.calls.take(), ["list MachineConfigPool", "list Node"]);
}

#[rstest]
#[case(over_infra(), "MachineConfigPool", "machineconfigpools.machineconfiguration.openshift.io")]
#[case(over_infra(), "Node", "nodes,")]
#[case(joins_gpu(), "MachineConfigPool", "machineconfigpools")]
#[case(delete_infra(json!({})), "Node", "nodes,")]
#[case(delete_infra(json!({})), "MachineConfig", "machineconfigs.")]
fn what_cannot_be_seen_is_no_evidence(
    #[case] write: Write,
    #[case] kind: &'static str,
    #[case] resource: &str,
) {
    let with = |outage| FakeCluster { outage, ..FakeCluster::of(objects()) };
    assert!(!with(None).verdict(&write).allowed);
    with(Some((kind, Outage::NotCollected))).assert_finds(write.clone(), "");

    let failing = with(Some((kind, Outage::Failed)));
    let [warning] = &failing.verdict(&write).findings[..] else { panic!("one warning") };
    assert!(warning.message.starts_with(&format!("looking up {kind} failed")), "{warning}");
    assert!(warning.message.contains(&format!("get, list and watch on {resource}")), "{warning}");
    failing
        .assert_finds(write.clone().under(json!({"rules": {"unreadable": "deny"}})), "~unreadable");
    failing.assert_finds(write.under(json!({"rules": {"unreadable": "off"}})), "");
}

#[rstest]
#[case::node_relabelled(over_infra(), node("a", &["worker"]))]
#[case::rival_narrowed(over_infra(), merged(pool("infra"), json!({"spec": {"nodeSelector": {"matchLabels": {"rack": "1"}}}})))]
#[case::pool_emptied(joins_gpu(), merged(pool("gpu"), json!({"spec": {"nodeSelector": null}})))]
#[case::node_moved(delete_infra(json!({})), merged(node("a", &[]), daemon_report(&[("currentConfig", "b"), ("desiredConfig", "b")])))]
#[case::config_orphaned(delete_infra(json!({})), rendered("rendered-a", &[]))]
#[case::config_created(Write::patch(node("a", &[]), daemon_report(&[("desiredConfig", "new")])), rendered("new", &[]))]
fn a_repair_counts_before_the_cache_shows_it(#[case] write: Write, #[case] repaired: Value) {
    assert!(!FakeCluster::of(objects()).verdict(&write).allowed);
    let now = [vec![repaired], objects()].concat();
    FakeCluster { cache: Some(objects()), ..FakeCluster::of(now) }.assert_finds(write, "");
}
