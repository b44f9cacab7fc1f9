//! The forecast of a write, and the freeze that holds it for approval.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::lookup::Outage;
use statusguard_core::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};
use statusguard_core::{Finding, Level, Rule, Softening, Verdict};
use statusguard_testkit::configs::{config, file, files};
use statusguard_testkit::fixtures::{GITOPS, release, version, visit};
use statusguard_testkit::registries::image_config;
use statusguard_testkit::sources::kubelet_config;
use statusguard_testkit::{Write, merged, scenes};

use crate::assert_within_limits;
use crate::cluster::FakeCluster;

fn cluster() -> FakeCluster {
    FakeCluster { forecasts: true, ..FakeCluster::of(scenes::cluster_on("4.18.5")) }
}

fn with_file(path: &str) -> Value {
    config("60-file", "infra", files(json!([file(path, "MARKED")])))
}

fn chrony() -> Value {
    with_file("/etc/chrony.conf")
}

fn approved(reason: &str) -> Value {
    json!({"metadata": {"annotations": {"statusguard/approved": reason}}})
}

fn setting(kind: &str, spec: Value) -> Write {
    let stored = json!({"apiVersion": "config.openshift.io/v1", "kind": kind, "metadata": {"name": "cluster"}, "spec": {}});
    Write::patch(stored, json!({"spec": spec}))
}

fn proxy() -> Write {
    setting("Proxy", json!({"httpProxy": "http://user:MARKED@proxy.example"}))
}

fn profile(role: &str) -> Value {
    json!({
        "apiVersion": "performance.openshift.io/v2", "kind": "PerformanceProfile", "metadata": {"name": "rt"},
        "spec": {"nodeSelector": {format!("node-role.kubernetes.io/{role}"): ""}, "cpu": {"isolated": "2-7", "reserved": "0-1"}},
    })
}

fn with_argument(name: &str, argument: &str) -> Value {
    config(name, "infra", json!({"kernelArguments": [argument]}))
}

/// The ten nodes of `infra` are on their way to the argument of `50-quiet`.
fn rolling_out(updated: usize, unavailable: usize) -> FakeCluster {
    let cluster = cluster();
    let mut next = cluster.object(&cluster.target_of("infra"));
    next["metadata"]["name"] = json!("rendered-infra-next");
    let arguments = next["spec"]["kernelArguments"].as_array().into_iter().flatten().cloned();
    next["spec"]["kernelArguments"] = [json!("quiet")].into_iter().chain(arguments).collect();
    let status = json!({"machineCount": 10, "updatedMachineCount": updated, "unavailableMachineCount": unavailable});
    let pool =
        json!({"spec": {"configuration": {"name": "rendered-infra-next"}}, "status": status});
    cluster.with(next).with(with_argument("50-quiet", "quiet")).patched("infra", pool)
}

fn paused(cluster: FakeCluster, pool: &str) -> FakeCluster {
    cluster.patched(pool, json!({"spec": {"paused": true}}))
}

fn frozen(write: Write) -> Write {
    write.under(json!({"rules": {"change-reboots": "deny"}, "enforceOnControllers": true}))
}

fn forecast(verdict: &Verdict) -> Option<&Finding> {
    assert_within_limits(verdict);
    assert!(!format!("{verdict:?}").contains("MARKED"));
    verdict.findings.iter().find(|it| [Rule::ChangeReboots, Rule::ChangeDrains].contains(&it.rule))
}

fn message(cluster: &FakeCluster, write: Write) -> String {
    forecast(&cluster.verdict(&write)).map(ToString::to_string).unwrap_or_default()
}

/// The forecast's level under a freeze, and why it is lower.
fn grade(cluster: &FakeCluster, write: Write) -> Option<(Level, Option<Softening>)> {
    forecast(&cluster.verdict(&frozen(write))).map(|it| (it.level, it.softened))
}

const HELD: Option<(Level, Option<Softening>)> = Some((Level::Deny, None));
const TOLD: Option<(Level, Option<Softening>)> = Some((Level::Warn, None));
const APPROVED: Option<(Level, Option<Softening>)> = Some((Level::Warn, Some(Softening::Approved)));

#[test]
fn the_count_is_that_of_the_pools_status() {
    let cluster = cluster().patched("infra", json!({"status": {"machineCount": 117}}));
    assert_eq!(
        message(&cluster, Write::create(chrony())),
        "[change-reboots] This reboots 117 nodes of infra, 1 at a time, for /etc/chrony.conf. Pause the pool first to hold it back."
    );
    assert!(!cluster.calls.borrow().contains(&"list Node".to_owned()));
}

#[rstest]
#[case(proxy())]
#[case(setting("APIServer", json!({"tlsSecurityProfile": {"type": "Modern", "modern": {}}})))]
#[case(setting("Node", json!({"cgroupMode": "v1"})))]
#[case(Write::create(kubelet_config("pods", "worker", json!({"maxPods": 300}))))]
#[case(Write::create(profile("infra")))]
fn a_freeze_holds_each_kind_until_it_is_approved(#[case] write: Write) {
    assert_eq!(grade(&cluster(), write.clone()), HELD);
    let verdict = cluster().verdict(&frozen(write.with(json!({"object": approved("CHG-7")}))));
    assert_eq!((verdict.allowed, verdict.approval.as_deref()), (true, Some("CHG-7")));
    assert_eq!(forecast(&verdict).unwrap().softened, Some(Softening::Approved));
}

#[rstest]
#[case("CHG-1", HELD)]
#[case(" ", HELD)]
#[case("CHG-2", APPROVED)]
fn an_old_approval_approves_nothing(
    #[case] sent: &str,
    #[case] expected: Option<(Level, Option<Softening>)>,
) {
    let stored = merged(chrony(), approved("CHG-1"));
    let write = Write::put(stored.clone(), merged(with_file("/etc/other"), approved(sent)));
    assert_eq!(grade(&cluster().with(stored), write), expected);
}

#[rstest]
#[case("CHG-1", HELD)]
#[case("delete:", HELD)]
#[case("delete: CHG-2", APPROVED)]
fn a_deletion_is_approved_beforehand(
    #[case] stored: &str,
    #[case] expected: Option<(Level, Option<Softening>)>,
) {
    let cluster = cluster().with(chrony());
    assert_eq!(grade(&cluster, Write::patch(chrony(), approved(stored))), None);
    assert_eq!(grade(&cluster, Write::delete(merged(chrony(), approved(stored)))), expected);
}

#[test]
fn a_pause_defers_the_reboot_and_the_hold() {
    let paused = paused(cluster(), "infra");
    assert_eq!(grade(&paused, Write::create(chrony())), TOLD);
    assert!(message(&paused, Write::create(chrony())).contains("at the unpause"));
    let for_workers_too = config("60-file", "worker", chrony()["spec"].take());
    assert_eq!(grade(&paused, Write::create(for_workers_too)), HELD);

    let unpause = |cluster: &FakeCluster| {
        grade(cluster, Write::patch(cluster.object("infra"), json!({"spec": {"paused": false}})))
    };
    assert_eq!(unpause(&paused), None);
    let next = merged(
        paused.object(&paused.target_of("infra")),
        json!({"metadata": {"name": "rendered-infra-next"}, "spec": {"kernelArguments": ["nosmt"]}}),
    );
    let pending = paused
        .with(next)
        .patched("infra", json!({"spec": {"configuration": {"name": "rendered-infra-next"}}}));
    assert_eq!(unpause(&pending), HELD);
    let by_compliance = Write::patch(pending.object("infra"), json!({"spec": {"paused": false}}))
        .by("system:serviceaccount:openshift-compliance:compliance-operator");
    assert!(pending.verdict(&frozen(by_compliance)).allowed);
}

#[rstest]
#[case::a_controller(Write::create(chrony()).by_controller(), true)]
#[case::another_operator(Write::create(chrony()).by("system:serviceaccount:openshift-sandboxed-containers-operator:default"), true)]
#[case::a_managed_services(Write::create(chrony()).by("system:serviceaccount:openshift-azure-operator:aro-operator-master"), true)]
#[case::one_in_any_namespace(Write::create(chrony()).by("system:serviceaccount:audit:compliance-operator"), true)]
#[case::break_glass(Write::create(chrony()).in_group("statusguard-break-glass"), true)]
#[case::a_sync(Write::create(chrony()).by(GITOPS), false)]
fn who_is_never_held(#[case] write: Write, #[case] is_allowed: bool) {
    assert_eq!(cluster().verdict(&frozen(write)).allowed, is_allowed);
}

#[rstest]
fn a_failed_lookup_gives_no_forecast(
    #[values("MachineConfigPool", "MachineConfig", "MachineConfiguration")] kind: &'static str,
) {
    let cluster = FakeCluster { outage: Some((kind, Outage::Failed)), ..cluster() };
    assert_eq!(grade(&cluster, Write::create(chrony())), None);
}

#[rstest]
#[case(json!({"conditions": [{"type": "NodeDegraded", "status": "True"}]}))]
#[case(json!({"degradedMachineCount": 1}))]
#[case(json!({"unavailableMachineCount": 2}))]
fn backing_out_of_a_broken_pool_gets_through(#[case] status: Value) {
    let for_all = config("60-file", "worker", chrony()["spec"].take());
    let cluster = cluster().with(for_all.clone());
    assert_eq!(grade(&cluster, Write::delete(for_all.clone())), HELD);
    let broken = cluster.patched("infra", json!({"status": status}));
    assert_eq!(grade(&broken, Write::delete(for_all)), TOLD);
}

#[rstest]
#[case::its_deletion(Write::delete(with_argument("50-quiet", "quiet")), TOLD)]
#[case::with_more(Write::put(with_argument("50-quiet", "quiet"), config("50-quiet", "infra", chrony()["spec"].take())), TOLD)]
#[case::a_profile(Write::delete(profile("infra")), TOLD)]
#[case::the_proxy(proxy(), TOLD)]
#[case::a_new_profile(Write::create(profile("infra")), HELD)]
#[case::a_new_file(Write::create(chrony()), HELD)]
#[case::a_new_argument(Write::create(with_argument("60-more", "nosmt")), HELD)]
fn a_rollout_may_be_stuck_so_what_may_take_it_back_gets_through(
    #[case] write: Write,
    #[case] expected: Option<(Level, Option<Softening>)>,
) {
    assert_eq!(grade(&rolling_out(0, 1), write), expected);
}

#[test]
fn a_pause_with_every_node_up_lets_nothing_through_to_other_pools() {
    assert_eq!(grade(&paused(rolling_out(0, 0), "infra"), proxy()), HELD);
    assert_eq!(grade(&paused(rolling_out(0, 1), "infra"), proxy()), TOLD);
}

#[test]
fn an_unpause_and_a_revert_count_only_the_nodes_that_move() {
    let cluster = paused(rolling_out(3, 0), "infra");
    let unpause = Write::patch(cluster.object("infra"), json!({"spec": {"paused": false}}));
    assert!(message(&cluster, unpause).contains("reboots 7 nodes of infra"));
    let revert = || Write::delete(with_argument("50-quiet", "quiet"));
    assert!(message(&rolling_out(3, 1), revert()).contains("reboots 4 nodes of infra"));
    assert_eq!(message(&paused(rolling_out(0, 0), "infra"), revert()), "");
}

#[test]
fn a_node_that_is_between_configs_may_leave_its_pool() {
    let roles =
        json!({"node-role.kubernetes.io/infra": null, "node-role.kubernetes.io/worker": ""});
    let cluster = rolling_out(0, 1);
    let leave = |current: &str| {
        let annotations = json!({CURRENT_CONFIG: current, DESIRED_CONFIG: "rendered-infra-next"});
        let node =
            merged(cluster.object("infra-1"), json!({"metadata": {"annotations": annotations}}));
        grade(&cluster, Write::patch(node, json!({"metadata": {"labels": roles}})))
    };
    assert_eq!(leave(&self::cluster().target_of("infra")), TOLD);
    assert_eq!(leave("rendered-infra-next"), HELD);
}

#[rstest]
#[case("4.18.5", TOLD)]
#[case("4.18.11", HELD)]
fn going_back_from_an_unfinished_update_gets_through(
    #[case] target: &str,
    #[case] expected: Option<(Level, Option<Softening>)>,
) {
    let history = [visit("4.18.9", "Partial"), visit("4.18.5", "Completed")];
    let status = json!({"desired": release("4.18.9"), "history": history});
    let stored =
        merged(version(), json!({"spec": {"desiredUpdate": release("4.18.9")}, "status": status}));
    let write = Write::patch(stored, json!({"spec": {"desiredUpdate": release(target)}}));
    assert_eq!(grade(&cluster(), write), expected);
}

#[test]
fn a_profile_reaches_the_pools_that_inherit_its_config() {
    let (cluster, write) = (paused(cluster(), "worker"), Write::create(profile("worker")));
    assert!(message(&cluster, write.clone()).contains("nodes of infra"));
    assert_eq!(grade(&cluster, write), HELD);
}

#[test]
fn a_config_that_the_operator_writes_again_gets_no_forecast() {
    let owner =
        json!({"metadata": {"ownerReferences": [{"kind": "ControllerConfig", "name": "a"}]}});
    let cluster = cluster().with(merged(chrony(), owner));
    assert_eq!(grade(&cluster, Write::delete(cluster.object("60-file"))), None);
}

#[test]
fn an_apostrophe_is_not_escaped() {
    assert!(message(&cluster(), proxy()).contains("for the proxy's addresses"));
}

#[test]
fn a_creation_that_the_server_will_refuse_is_not_held() {
    assert_eq!(grade(&cluster().with(chrony()), Write::create(chrony())), None);
    assert_eq!(grade(&cluster(), Write::create(proxy().request["object"].clone())), TOLD);
}

#[test]
fn the_clusters_own_policy_counts() {
    let policy = |actions: Value| {
        json!({
            "apiVersion": "operator.openshift.io/v1", "kind": "MachineConfiguration", "metadata": {"name": "cluster"},
            "spec": {"nodeDisruptionPolicy": {"files": [{"path": "/etc/chrony.conf", "actions": actions}]}},
        })
    };
    let under = |actions| message(&cluster().with(policy(actions)), Write::create(chrony()));
    assert_eq!(
        under(json!([{"type": "Restart", "restart": {"serviceName": "chronyd.service"}}])),
        ""
    );
    assert!(under(json!([{"type": "Drain"}])).starts_with("[change-drains] This drains"));
}

#[test]
fn a_freeze_on_drains_holds_reboots_too() {
    let blocking = Write::put(
        image_config(json!({})),
        image_config(json!({"blockedRegistries": ["a.example"]})),
    );
    assert_eq!(grade(&cluster(), blocking.clone()), TOLD);
    for write in [blocking, Write::create(chrony())] {
        let verdict = cluster().verdict(&write.under(json!({"rules": {"change-drains": "deny"}})));
        assert_eq!(Vec::from_iter(verdict.denials().map(|it| it.rule)), [Rule::ChangeDrains]);
    }
}

#[test]
fn a_path_stays_text_and_many_are_counted() {
    let paths = (0..50).map(|at| file(&format!("/etc/{at}\n[forged] {}", "x".repeat(200)), "on"));
    let said =
        message(&cluster(), Write::create(config("60-many", "worker", files(paths.collect()))));
    assert!(said.ends_with("hold it back."), "{said}");
}

#[test]
fn a_write_that_changes_nothing_that_moves_nodes_makes_no_lookup() {
    let cluster = cluster();
    for name in ["infra", "00-worker"] {
        let annotated = Write::patch(cluster.object(name), approved("CHG-1"));
        let status = Write::patch(cluster.object(name), json!({"status": {"machineCount": 9}}));
        for write in [annotated, status.on_status()] {
            cluster.verdict(&frozen(write));
        }
    }
    let pause = json!({"spec": {"paused": true, "maxUnavailable": 2}});
    cluster.verdict(&frozen(Write::patch(cluster.object("infra"), pause)));
    assert_eq!(*cluster.calls.borrow(), [""; 0]);
}
