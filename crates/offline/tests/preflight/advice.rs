//! A next step is safe to follow blindly.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{node, operator, version};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::pool_of;

use crate::{cordoned, having, paused, pool, preflight, with_spec};

fn remedy(changes: &[Value]) -> String {
    preflight(changes, None).findings.remove(0).remedy
}

#[test]
fn a_pool_that_holds_nothing_back_may_be_unpaused() {
    assert!(remedy(&[paused(pool("worker"))]).ends_with(r#"'{"spec":{"paused":false}}'"#));
}

#[rstest]
#[case(with_spec(pool("worker"), json!({"configuration": {"name": "rendered-b"}})), "3 nodes to rendered-b")]
#[case(pool_of("worker", 9), "is not known")]
fn otherwise_the_advice_says_what_is_held_back(#[case] pool: Value, #[case] held: &str) {
    let remedy = remedy(&[paused(pool)]);
    assert!(remedy.contains(held) && !remedy.contains("oc patch"), "{remedy}");
}

#[test]
fn a_pause_holds_back_an_update_that_has_yet_to_reach_the_pool() {
    let remedy = remedy(&[paused(pool("master")), having(version(), &[("Progressing", "True")])]);
    assert!(remedy.contains("under way") && !remedy.contains("oc patch"), "{remedy}");
}

#[test]
fn a_cordon_is_looked_into_before_it_is_lifted() {
    let remedy = remedy(&[cordoned(node("master-1", &["master"]))]);
    assert!(remedy.ends_with("once that work is done: oc describe node master-1"), "{remedy}");
}

#[test]
fn a_name_never_becomes_part_of_a_command() {
    let named = merged(having(operator(), &[]), json!({"metadata": {"name": "x; reboot"}}));
    assert_eq!(remedy(&[named]), "Repair what it names: oc describe co NAME");
}
