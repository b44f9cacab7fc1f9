use std::error::Error;

use rstest::rstest;
use serde_json::{Value, json};
use statusguard::pool::{Fleet, Hold, NodeState};
use statusguard_testkit::fixtures::daemon_report;

use crate::{NEW, at, node, nodes, pool};

fn names(nodes: &[NodeState<'_>]) -> String {
    Vec::from_iter(nodes.iter().map(|node| node.name())).join(" ")
}

#[rstest]
#[case::one_by_default(json!(null), ",,", "n0", "n0|n1|n2")]
#[case::zero_is_one(json!(0), ",", "n0", "n0|n1")]
#[case::percent_rounds_down(json!("59%"), ",,,,", "n0 n1", "n0 n1|n2 n3|n4")]
#[case::small_percent_is_one(json!("1%"), ",", "n0", "n0|n1")]
#[case::more_than_there_are(json!(9), "updated,,", "n1 n2", "n1 n2")]
#[case::less_the_updating(json!(2), "working,,,", "n1", "n1|n2 n3")]
#[case::less_the_unhealthy(json!(2), "cordoned,,", "n1", "n1|n0 n2")]
#[case::less_the_failing(json!(2), "failing,,", "n1", "n1|n2")]
#[case::failing_and_down_counts_twice(json!(2), "failing cordoned,,", "", "n1 n2")]
#[case::failing_elsewhere_is_a_candidate(json!(1), "failing desiredConfig=broken,", "n0", "n0|n1")]
#[case::over_the_limit(json!(1), "working,working,", "", "n2")]
#[case::by_zone_then_age(json!(9), "born=1,zone=b born=2,zone=a born=4,zone=a born=3", "n3 n2 n1 n0", "n3 n2 n1 n0")]
fn next_nodes(#[case] limit: Value, #[case] traits: &str, #[case] next: &str, #[case] waves: &str) {
    let (pool, nodes) = (pool("worker", json!({"maxUnavailable": limit})), nodes("worker", traits));
    let rollout = Fleet::new([&pool], nodes.iter().rev()).unwrap().rollout(&pool).unwrap();
    assert_eq!(names(rollout.next()), next);
    assert_eq!(Vec::from_iter(rollout.waves().map(names)).join("|"), waves);
    let patches =
        next.split_whitespace().map(|name| (name, daemon_report(&[("desiredConfig", NEW)])));
    assert!(rollout.patches().eq(patches));
}

#[test]
fn a_held_pool_has_no_next_nodes() {
    let mut deleting = pool("worker", json!({}));
    deleting.metadata.deletion_timestamp = Some(at(0));
    let held = [
        (deleting, Hold::Deleting),
        (pool("worker", json!({"paused": true})), Hold::Paused),
        (pool("worker", json!({"configuration": null})), Hold::NoTarget),
    ];
    let nodes = nodes("worker", ",");
    for (pool, hold) in held {
        let rollout = Fleet::new([&pool], &nodes).unwrap().rollout(&pool).unwrap();
        assert_eq!((rollout.hold(), rollout.waves().count()), (Some(hold), 0));
    }
}

#[test]
fn an_invalid_limit_is_an_error() {
    let pool = pool("worker", json!({"maxUnavailable": "3"}));
    let error = Fleet::new([&pool], []).unwrap().rollout(&pool).unwrap_err();
    assert_eq!(
        error.source().unwrap().to_string(),
        r#""3" is neither a number of nodes nor a whole percentage"#
    );
}

#[rstest]
#[case("master", "n1 n2")]
#[case("worker", "n0 n1 n2")]
#[case("arbiter", "n0")]
fn the_operator_goes_last_in_master_and_arbiter_takes_one(#[case] name: &str, #[case] next: &str) {
    let (pool, nodes) = (pool(name, json!({"maxUnavailable": 3})), nodes(name, ",,"));
    let fleet = Fleet::new([&pool], &nodes).unwrap().with_operator_on("n0");
    assert_eq!(names(fleet.rollout(&pool).unwrap().next()), next);
}

#[rstest]
#[case::others_remain(",,", "n1 n2", "n1 n2|n0")]
#[case::one_other_remains(",updated,", "n2", "n2|n0")]
#[case::the_others_have_started(",working,working", "n0", "n0")]
#[case::the_others_are_done(",updated,updated", "n0", "n0")]
#[case::the_other_is_down(",updated,cordoned", "n0", "n0|n2")]
fn the_operators_node_waits_while_another_master_could_go(
    #[case] masters: &str,
    #[case] next: &str,
    #[case] waves: &str,
) {
    let (pool, nodes) = (pool("master", json!({"maxUnavailable": 3})), nodes("master", masters));
    let rollout =
        Fleet::new([&pool], &nodes).unwrap().with_operator_on("n0").rollout(&pool).unwrap();
    assert_eq!(names(rollout.next()), next);
    assert_eq!(Vec::from_iter(rollout.waves().map(names)).join("|"), waves);
}

#[rstest]
#[case::master_first(false, ",", "", "n0")]
#[case::master_is_busy(false, "updated,working", "", "")]
#[case::master_is_failing(false, "updated,failing", "", "")]
#[case::then_the_arbiter(false, "updated,updated", "", "tie-breaker")]
#[case::master_is_paused(true, ",", "", "tie-breaker")]
#[case::arbiter_is_busy(false, ",", "working", "")]
#[case::both_failed_on_an_earlier_target(
    false,
    "failing desiredConfig=bad,",
    "failing desiredConfig=bad",
    "n0"
)]
#[case::arbiter_is_down(false, ",", "updated Ready=False", "")]
fn master_and_arbiter_never_update_at_once(
    #[case] paused: bool,
    #[case] masters: &str,
    #[case] arbiter: &str,
    #[case] next: &str,
) {
    let pools = [pool("master", json!({"paused": paused})), pool("arbiter", json!({}))];
    let nodes = [nodes("master", masters), vec![node("tie-breaker", "arbiter", arbiter)]].concat();
    let fleet = Fleet::new(&pools, &nodes).unwrap();
    assert_eq!(
        String::from_iter(pools.iter().map(|pool| names(fleet.rollout(pool).unwrap().next()))),
        next
    );
}
