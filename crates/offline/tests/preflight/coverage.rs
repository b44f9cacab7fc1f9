//! What the dump does not show is said, with the command that gets it.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_offline::{Answer, Source};
use statusguard_testkit::preflight::{budget, pod, pool_of};

use crate::{cluster_without, db, paused, pool, preflight, shut};

#[rstest]
#[case::no_pods(vec![], None, "Pod", "oc get poddisruptionbudgets,pods -A -o yaml")]
#[case::must_gather(vec![pod("openshift-dns", "dns-0"), budget("openshift-dns", "dns", 1)], None, "Pod", "oc get poddisruptionbudgets,pods -A -o yaml")]
#[case::a_budgets_pods_left_out(vec![pod("web", "web-0"), shut(json!({}))], None, "Pod", "oc get poddisruptionbudgets,pods -A -o yaml")]
#[case::some_nodes(vec![pool_of("worker", 9)], None, "Node", "oc get machineconfigpools,nodes -o yaml")]
#[case::apis(vec![], Some("4.19.2"), "APIRequestCount", "oc get apirequestcounts -o yaml")]
fn a_gap_is_named_with_its_command(
    #[case] changes: Vec<Value>,
    #[case] to: Option<&str>,
    #[case] kind: &str,
    #[case] command: &str,
) {
    let found = cluster_without(&["Pod"], &changes).preflight(to, &Settings::default());
    assert!(found.not_checked.contains(&kind), "{:?}", found.not_checked);
    let mut commands = found.unjudged.iter().filter_map(|gap| gap.command.as_deref());
    assert!(commands.any(|own| own == command), "{:?}", found.unjudged);
}

#[test]
fn an_add_ons_pods_do_not_make_a_must_gather_whole() {
    let mut dump = cluster_without(&["Pod"], &[budget("add-on", "db", 1)]);
    let mut lacks_pods_after = |file: &str, pod: Value| {
        assert_eq!(dump.read(&Source::decode(file, pod.to_string()).unwrap()), []);
        dump.preflight(None, &Settings::default()).not_checked.contains(&"Pod")
    };
    assert!(lacks_pods_after("gather/namespaces/add-on/core/pods.yaml", pod("add-on", "db-0")));
    assert!(!lacks_pods_after("pods.yaml", pod("apps", "db-0")));
}

#[test]
fn what_is_whole_or_not_needed_is_not_listed() {
    let found = preflight(&[db(json!({})), budget("apps", "db", 1)], Some("4.18.9"));
    for kind in ["Pod", "PodDisruptionBudget", "Node", "MachineConfigPool", "APIRequestCount"] {
        assert!(!found.not_checked.contains(&kind), "{kind}");
    }
}

#[test]
fn a_kind_is_listed_until_the_cluster_is_known_to_have_none() {
    let kind = "PodDisruptionBudget";
    let mut dump = cluster_without(&[kind], &[]);
    assert!(dump.preflight(None, &Settings::default()).not_checked.contains(&kind));
    dump.mark_listed("policy", kind);
    assert!(!dump.preflight(None, &Settings::default()).not_checked.contains(&kind));
}

#[test]
fn without_alerts_it_says_how_to_get_them() {
    let gap =
        preflight(&[], None).unjudged.into_iter().find(|gap| gap.subject == "Alerts").unwrap();
    assert!(gap.remedy.unwrap().contains("oc adm inspect-alerts"));
}

fn topology(topology: &str) -> Value {
    json!({"apiVersion": "config.openshift.io/v1", "kind": "Infrastructure", "metadata": {"name": "cluster"},
        "status": {"controlPlaneTopology": topology}})
}

fn launcher() -> Value {
    let owner = json!({"kind": "VirtualMachineInstance", "name": "vm", "controller": true});
    db(json!({"metadata": {"ownerReferences": [owner]}}))
}

#[rstest]
#[case::whole(&[], vec![], "{}", Answer::Ready)]
#[case::no_operators(&["ClusterOperator"], vec![], "{}", Answer::CannotTell)]
#[case::no_pools(&["MachineConfigPool"], vec![], "{}", Answer::CannotTell)]
#[case::no_nodes(&["Node"], vec![], "{}", Answer::CannotTell)]
#[case::some_nodes(&[], vec![pool_of("worker", 9)], "{}", Answer::CannotTell)]
#[case::no_budgets(&["PodDisruptionBudget"], vec![], "{}", Answer::CannotTell)]
#[case::no_pods(&["Pod"], vec![], "{}", Answer::CannotTell)]
#[case::the_platforms_pods(&["Pod"], vec![pod("openshift-dns", "dns-0")], "{}", Answer::CannotTell)]
#[case::a_machines_pod_alone(&[], vec![launcher()], "{}", Answer::CannotTell)]
#[case::a_blocker_wins(&["Pod"], vec![paused(pool("master"))], "{}", Answer::NotReady)]
#[case::hosted(&["MachineConfigPool"], vec![topology("External")], "{}", Answer::Ready)]
#[case::single_node(&["Pod", "PodDisruptionBudget"], vec![topology("SingleReplica")], "{}", Answer::Ready)]
#[case::rules_off(&["Pod"], vec![], r#"{"rules": {"drain-budget": "off", "drain-no-room": "off"}}"#, Answer::Ready)]
#[case::one_rule_still_on(&["Pod"], vec![], r#"{"rules": {"drain-budget": "off"}}"#, Answer::CannotTell)]
fn ready_needs_evidence(
    #[case] lacking: &[&str],
    #[case] changes: Vec<Value>,
    #[case] settings: &str,
    #[case] answer: Answer,
) {
    let settings = Settings::from_json(settings).unwrap();
    let found = cluster_without(lacking, &changes).preflight(None, &settings);
    assert_eq!((found.answer, found.ready), (answer, answer == Answer::Ready), "{found:?}");
    assert_eq!(found.missing.iter().any(|gap| gap.command.is_some()), answer != Answer::Ready);
}
