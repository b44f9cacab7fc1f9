//! What stops a change at a gate, what lets it through, and the advice that spares it a reboot.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::{Gate, Plan};
use statusguard_testkit::configs::{config, ignition};
use statusguard_testkit::registries::{entry, tag_set};
use statusguard_testkit::sources::kubelet_config;
use statusguard_testkit::{merged, parse_yaml, scenes};

use crate::cluster::{Cluster, files};
use crate::{between, reboots, summary};

fn tuning(path: &str) -> Value {
    config("60-tuning", "worker", files(&[path]))
}

fn approved(object: Value, reason: &str) -> Value {
    merged(object, json!({"metadata": {"annotations": {"statusguard/approved": reason}}}))
}

fn pods(count: usize) -> Value {
    kubelet_config("pods", "worker", json!({"maxPods": count}))
}

#[rstest]
#[case::added(vec![], vec![approved(tuning("/a"), "1")], false)]
#[case::with_an_old_reason(vec![approved(tuning("/a"), "1")], vec![approved(tuning("/b"), "1")], true)]
#[case::with_a_new_reason(vec![approved(tuning("/a"), "1")], vec![approved(tuning("/b"), "2")], false)]
#[case::one_cause_of_two(vec![], vec![approved(tuning("/a"), "1"), pods(300)], true)]
#[case::both_causes(vec![], vec![approved(tuning("/a"), "1"), approved(pods(300), "1")], false)]
#[case::deleted(vec![approved(tuning("/a"), "1")], vec![], true)]
#[case::marked_for_deletion(vec![approved(tuning("/a"), "delete: 2")], vec![], false)]
fn an_approved_reboot_is_reported_and_passes(
    #[case] old: Vec<Value>,
    #[case] new: Vec<Value>,
    #[case] fails: bool,
) {
    let plan = between(&old, &new).plan(None, &[]);
    assert_eq!(reboots(&plan), Some(true));
    assert_eq!([Gate::Reboot, Gate::Drain].map(|gate| plan.fails(gate)), [Some(fails); 2]);
}

#[test]
fn a_plan_with_some_approvals_names_what_lacks_one() {
    let renamed = merged(approved(tuning("/b"), "1"), json!({"metadata": {"name": "70-new"}}));
    let warnings = between(&[tuning("/a")], &[renamed]).plan(None, &[]).change.unwrap().warnings;
    let name = tuning("/a")["metadata"]["name"].as_str().unwrap().to_owned();
    assert_eq!(warnings, [format!("Not approved: MachineConfig {name} (deleted).")]);
}

#[test]
fn no_approval_lets_a_denial_through() {
    let invalid = approved(config("60-a", "worker", json!({"kernelType": "rt"})), "1");
    let plan = between(&[], &[invalid]).plan(None, &[]);
    assert_eq!((reboots(&plan), plan.fails(Gate::Reboot)), (Some(false), Some(true)));
}

#[test]
fn a_drain_stops_only_at_its_own_gate() {
    let plan =
        between(&[], &[tag_set("apps", [entry("apps.example", &["a.example"])])]).plan(None, &[]);
    assert_eq!([Gate::Reboot, Gate::Drain].map(|gate| plan.fails(gate)), [Some(false), Some(true)]);
    assert!(
        summary(&plan).contains("It drains the nodes of master and worker"),
        "{}",
        summary(&plan)
    );
}

#[test]
fn a_refused_source_holds_its_pools_until_it_is_deleted() {
    let refused = kubelet_config("typo", "worker", json!({"maxPods": "many"}));
    let cluster = Cluster(scenes::cluster_on("4.18.5"));
    assert!(
        summary(&cluster.apply(std::slice::from_ref(&refused)))
            .contains("stops worker from rendering")
    );

    let held = cluster.with(refused);
    let waiting = summary(&held.apply(&[tuning("/etc/a")]));
    assert!(waiting.contains("once KubeletConfig typo no longer stops"), "{waiting}");
    assert_eq!(reboots(&held.delete("KubeletConfig", "typo")), Some(false));
    let released = held.with(tuning("/etc/a")).delete("KubeletConfig", "typo");
    assert!(
        summary(&released).contains("reboots 4 workers, 2 at a time, for /etc/a"),
        "{}",
        summary(&released)
    );
}

fn advice(plan: &Plan) -> Option<Value> {
    Some(parse_yaml(plan.change.as_ref()?.sparing_policy.as_ref()?).remove(0))
}

fn chronyd(unit: Value) -> Value {
    ignition(json!({"systemd": {"units": [merged(json!({"name": "chronyd.service"}), unit)]}}))
}

#[rstest]
#[case(files(&["/etc/chrony.conf", "/etc/chrony.keys"]))]
#[case(files(&["/etc/ssh/sshd_config", "/etc/ssh/sshd_config.d/50-a.conf"]))]
#[case(files(&["/etc/systemd/journald.conf", "/etc/systemd/journald.conf.d/a.conf"]))]
#[case(files(&["/etc/issue", "/etc/issue.d/a.issue", "/etc/motd", "/etc/motd.d/a"]))]
#[case(chronyd(json!({"dropins": [{"name": "a.conf", "contents": "[Service]\nNice=-5\n"}]})))]
fn after_the_advice_nothing_reboots(#[case] spec: Value) {
    let (cluster, change) =
        (Cluster(scenes::cluster_on("4.17.3")), [config("60-a", "worker", spec)]);
    let before = cluster.apply(&change);
    assert_eq!(reboots(&before), Some(true));
    let object = json!({"apiVersion": "operator.openshift.io/v1", "kind": "MachineConfiguration", "metadata": {"name": "cluster"}});
    let policy = merged(object, advice(&before).unwrap());
    assert_eq!(reboots(&cluster.apply(std::slice::from_ref(&policy))), Some(false));
    let after = cluster.with(policy).apply(&change);
    assert_eq!((after.fails(Gate::Drain), advice(&after)), (Some(false), None));
}

#[rstest]
#[case::too_early("4.16.9", files(&["/etc/chrony.conf"]))]
#[case::another_file_too("4.18.5", files(&["/etc/chrony.conf", "/etc/other"]))]
#[case::a_longer_name("4.18.5", files(&["/etc/chrony.conf.bak"]))]
#[case::turned_off("4.18.5", chronyd(json!({"mask": true})))]
fn no_advice_where_it_would_not_help(#[case] release: &str, #[case] spec: Value) {
    let plan = Cluster(scenes::cluster_on(release)).apply(&[config("60-a", "worker", spec)]);
    assert_eq!((reboots(&plan), advice(&plan)), (Some(true), None));
}
