use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::pool::MaxUnavailable;
use statusguard_testkit::fixtures::{condition, pool, rolling_pool};
use statusguard_testkit::{Write, merged};

use crate::assert_finds;

fn with_spec(spec: Value) -> Value {
    merged(pool("worker"), json!({"spec": spec}))
}

fn edit(stored: Value, spec: Value) -> Write {
    Write::patch(stored, json!({"spec": spec}))
}

fn report(stored: Value, status: Value) -> Write {
    Write::patch(stored, json!({"status": status})).as_status_report()
}

fn target(name: &str) -> Value {
    json!({"configuration": {"name": name}})
}

fn unborn() -> Value {
    merged(with_spec(json!({"configuration": null})), json!({"status": null}))
}

fn required() -> Value {
    json!({"rules": {"pool-configuration-unset": "deny"}})
}

#[rstest]
#[case::removed(edit(pool("worker"), json!({"configuration": null})), "pool-configuration-empty")]
#[case::blanked(edit(pool("worker"), target("")), "pool-configuration-empty")]
#[case::spec_removed(Write::patch(pool("worker"), json!({"spec": null})), "pool-base-missing pool-configuration-empty ~pool-selector-empty")]
#[case::only_sources_removed(edit(pool("worker"), json!({"configuration": {"source": null}})), "")]
#[case::already_empty(edit(with_spec(target("")), json!({"paused": true})).under(required()), "")]
#[case::stored_wiped(Write::audit(with_spec(target(""))), "pool-configuration-empty")]
#[case::stored_unborn(Write::audit(unborn()), "")]
#[case::stored_unborn_when_required(Write::audit(unborn()).under(required()), "pool-configuration-unset")]
#[case::created_without(Write::create(unborn()), "")]
#[case::created_without_when_required(Write::create(unborn()).under(required()), "pool-configuration-unset")]
#[case::created_with_when_required(Write::create(merged(pool("a"), json!({"status": null}))).under(required()), "")]
#[case::retargeted_by_admin(edit(pool("worker"), target("b")), "~pool-configuration-edited")]
#[case::retargeted_by_controller(edit(pool("worker"), target("b")).by_controller(), "")]
#[case::first_set_by_admin(edit(unborn(), target("b")), "~pool-configuration-edited")]
#[case::wipe_repaired_by_admin(edit(with_spec(target("")), target("rendered-a")), "")]
#[case::rollout_reverted_by_admin(
    edit(rolling_pool(), target("rendered-a")),
    "~pool-configuration-edited"
)]
#[case::wrong_type(edit(pool("worker"), json!({"configuration": {"name": 5}})), "~unreadable")]
#[case::spec_of_wrong_type(Write::patch(pool("worker"), json!({"spec": "x"})), "~unreadable")]
#[case::old_spec_of_wrong_type(Write::patch(with_spec(json!("x")), json!({})), "")]
#[case::beside_wrong_type(edit(pool("worker"), json!({"configuration": null, "nodeSelector": 5})), "pool-configuration-empty ~unreadable")]
#[case::dropped_on_status(edit(pool("worker"), target("")).on_status(), "spec-via-status")]
fn configuration(#[case] write: Write, #[case] rules: &str) {
    assert_finds(write, rules);
}

const INVALID: &str = "pool-max-unavailable-invalid";
const ZERO: &str = "~pool-max-unavailable-zero";

#[rstest]
#[case::one(json!(1), "")]
#[case::as_float(json!(2.0), "")]
#[case::percent(json!("1%"), "")]
#[case::over_the_whole(json!("150%"), "")]
#[case::zero(json!(0), ZERO)]
#[case::zero_percent(json!("0%"), ZERO)]
#[case::negative(json!(-1), INVALID)]
#[case::empty(json!(""), INVALID)]
#[case::quoted(json!("3"), INVALID)]
#[case::spaced(json!("10 %"), INVALID)]
#[case::fraction(json!("12.5%"), INVALID)]
#[case::sign_alone(json!("%"), INVALID)]
#[case::negative_percent(json!("-5%"), INVALID)]
#[case::positive_percent(json!("+5%"), INVALID)]
#[case::beyond_parsing(json!("99999999999999999999%"), INVALID)]
#[case::boolean(json!(false), "~unreadable")]
fn max_unavailable(#[case] value: Value, #[case] rules: &str) {
    let spec = json!({"maxUnavailable": value});
    assert_finds(edit(pool("worker"), spec.clone()), rules);
    assert_finds(Write::audit(with_spec(spec.clone())), rules);
    assert_finds(edit(with_spec(spec.clone()), json!({"paused": true})), "");
    assert_finds(edit(with_spec(spec), json!({"maxUnavailable": null})), "");
}

#[rstest]
#[case::one_of_three(3, json!(1), "")]
#[case::two_of_three(3, json!(2), "~pool-quorum")]
#[case::two_of_four(4, json!(2), "~pool-quorum")]
#[case::two_of_five(5, json!(2), "")]
#[case::three_of_five(5, json!(3), "~pool-quorum")]
#[case::single_node(1, json!(1), "")]
#[case::uncounted_is_three(0, json!(2), "~pool-quorum")]
#[case::percent_rounds_down(3, json!("66%"), "")]
#[case::percent_of_uncounted(0, json!("67%"), "~pool-quorum")]
fn quorum(#[case] machines: u32, #[case] value: Value, #[case] rules: &str) {
    let sized = |name| merged(pool(name), json!({"status": {"machineCount": machines}}));
    assert_finds(edit(sized("master"), json!({"maxUnavailable": value})), rules);
    assert_finds(edit(sized("worker"), json!({"maxUnavailable": value})), "");
}

#[test]
fn quorum_consults_the_stored_count() {
    let patch = json!({"spec": {"maxUnavailable": 3}, "status": {"machineCount": 9}});
    assert_finds(Write::patch(pool("master"), patch), "status-via-main ~pool-quorum");
}

fn expression(key: &str, operator: &str, values: Value) -> Value {
    json!({"matchExpressions": [{"key": "ok", "operator": "Exists"}, {"key": key, "operator": operator, "values": values}]})
}

fn label(key: &str, value: &str) -> Value {
    json!({"matchLabels": {key: value}})
}

#[rstest]
#[case::is_in(expression("zone", "In", json!(["a", ""])), true)]
#[case::not_in(expression("zone", "NotIn", json!(["a"])), true)]
#[case::does_not_exist(expression("zone", "DoesNotExist", json!([])), true)]
#[case::in_without_values(expression("zone", "In", json!([])), false)]
#[case::not_in_without_values(expression("zone", "NotIn", json!(null)), false)]
#[case::exists_with_values(expression("zone", "Exists", json!(["a"])), false)]
#[case::lower_case_operator(expression("zone", "in", json!(["a"])), false)]
#[case::node_affinity_operator(expression("zone", "Gt", json!(["1"])), false)]
#[case::no_key(expression("", "Exists", json!([])), false)]
#[case::bad_listed_value(expression("zone", "In", json!(["a", "b c"])), false)]
#[case::longest(label(&format!("{}/{}", "p".repeat(253), "n".repeat(63)), &"v".repeat(63)), true)]
#[case::inner_marks(label("a-1.b/C_d.e-F", "G_h.i-J"), true)]
#[case::long_prefix(label(&format!("{}/n", "p".repeat(254)), ""), false)]
#[case::long_name(label(&"n".repeat(64), ""), false)]
#[case::long_value(label("a", &"v".repeat(64)), false)]
#[case::upper_case_prefix(label("Example.com/a", ""), false)]
#[case::empty_prefix(label("/a", ""), false)]
#[case::empty_name(label("example.com/", ""), false)]
#[case::two_slashes(label("a/b/c", ""), false)]
#[case::leading_mark(label("a", "-b"), false)]
#[case::trailing_mark(label("a", "b."), false)]
fn selectors(#[case] selector: Value, #[case] is_valid: bool) {
    let rules = if is_valid { "" } else { "pool-selector-invalid" };
    for (field, other) in
        [("nodeSelector", "machineConfigSelector"), ("machineConfigSelector", "nodeSelector")]
    {
        let any_base = json!({"rules": {"pool-base-missing": "off"}});
        assert_finds(edit(pool("worker"), json!({field: selector})).under(any_base.clone()), rules);
        let beside = edit(with_spec(json!({field: selector})), json!({other: label("new", "")}));
        assert_finds(beside.under(any_base), "");
    }
}

#[rstest]
#[case::removed(json!({"nodeSelector": null}), "~pool-selector-empty")]
#[case::emptied(json!({"nodeSelector": {"matchLabels": null, "matchExpressions": []}}), "~pool-selector-empty")]
#[case::other_selector_removed(json!({"machineConfigSelector": null}), "pool-base-missing")]
#[case::unquoted_false(json!({"nodeSelector": {"matchLabels": {"gpu": false}}}), "pool-selector-invalid")]
#[case::values_of_wrong_type(json!({"nodeSelector": expression("zone", "In", json!("a"))}), "pool-selector-invalid")]
#[case::bad_key_beside_wrong_type(json!({"nodeSelector": expression("?", "In", json!("a"))}), "pool-selector-invalid")]
fn empty_and_unreadable_selectors(#[case] spec: Value, #[case] rules: &str) {
    assert_finds(edit(pool("worker"), spec.clone()), rules);
    assert_finds(Write::audit(with_spec(spec.clone())), rules);
    assert_finds(edit(with_spec(spec), json!({"paused": true})), "");
}

fn counts([machines, updated, ready, unavailable, degraded]: [i64; 5]) -> Value {
    json!({
        "machineCount": machines,
        "updatedMachineCount": updated,
        "readyMachineCount": ready,
        "unavailableMachineCount": unavailable,
        "degradedMachineCount": degraded,
    })
}

#[rstest]
#[case::full([6, 6, 6, 0, 0], true, true)]
#[case::full_but_degraded([6, 6, 6, 0, 6], true, true)]
#[case::no_nodes([0, 0, 0, 0, 0], true, true)]
#[case::one_not_updated([6, 5, 6, 0, 0], true, false)]
#[case::one_not_ready([6, 6, 5, 0, 0], true, false)]
#[case::all_unavailable([6, 0, 0, 6, 0], true, false)]
#[case::pool_grew([7, 5, 5, 1, 0], true, false)]
#[case::pool_shrank_below_the_rest([4, 5, 5, 1, 0], false, false)]
#[case::pool_shrank_below_the_sum([5, 5, 5, 1, 0], false, false)]
#[case::negative([6, 5, 5, 1, -1], false, false)]
#[case::negative_size([-1, 0, 0, 0, 0], false, false)]
#[case::updated_above_size([6, 7, 5, 1, 0], false, false)]
#[case::degraded_above_size([6, 5, 5, 1, 7], false, false)]
#[case::ready_overlaps([6, 5, 6, 1, 0], false, false)]
#[case::unavailable_overlaps([6, 5, 5, 2, 0], false, false)]
#[case::overflowing([i64::MAX - 1, 0, i64::MAX - 1, i64::MAX - 1, 0], false, false)]
fn status_counts(#[case] sent: [i64; 5], #[case] is_possible: bool, #[case] is_full: bool) {
    let rules = |is_fine| if is_fine { "" } else { "pool-status-counts" };
    assert_finds(report(rolling_pool(), counts(sent)), rules(is_possible));
    let says_updated = merged(counts(sent), json!({"conditions": [condition("Updated", "True")]}));
    assert_finds(report(rolling_pool(), says_updated.clone()), rules(is_full));
    assert_finds(report(pool("worker"), says_updated.clone()), rules(is_full));

    let stored = merged(pool("worker"), json!({"status": says_updated}));
    assert_finds(Write::audit(stored.clone()), rules(is_full));
    let unrelated =
        json!({"conditions": [condition("Updated", "True"), condition("Other", "True")]});
    assert_finds(report(stored.clone(), unrelated), "");
    assert_finds(report(stored, counts([6, 6, 6, 0, 0])), "");
}

#[rstest]
#[case::updated_alone(json!({"conditions": [condition("Updated", "True")]}), "pool-status-counts")]
#[case::wrong_type(json!({"machineCount": "six"}), "~unreadable")]
#[case::beside_wrong_type(json!({"machineCount": "six", "degradedMachineCount": -1}), "pool-status-counts ~unreadable")]
#[case::size_removed(json!({"machineCount": null}), "pool-status-counts")]
#[case::moves_when_full(merged(counts([6, 6, 6, 0, 0]), target("rendered-b")), "")]
#[case::moves_early(target("rendered-b"), "pool-status-configuration")]
#[case::moves_elsewhere(merged(counts([6, 6, 6, 0, 0]), target("rendered-c")), "pool-status-configuration")]
#[case::is_erased(merged(counts([6, 6, 6, 0, 0]), target("")), "pool-status-configuration")]
#[case::only_sources_change(json!({"configuration": {"source": []}}), "")]
fn status_of_a_rolling_pool(#[case] status: Value, #[case] rules: &str) {
    assert_finds(report(rolling_pool(), status), rules);
}

#[test]
fn an_old_impossible_count_does_not_block_another_count() {
    let stored = merged(rolling_pool(), json!({"status": {"updatedMachineCount": 7}}));
    assert_finds(report(stored.clone(), json!({"degradedMachineCount": 1})), "");
    assert_finds(report(stored, json!({"updatedMachineCount": 8})), "pool-status-counts");
}

#[test]
fn a_count_that_is_left_out_is_zero() {
    let stored = merged(pool("worker"), json!({"status": null}));
    assert_finds(report(stored, json!({"updatedMachineCount": 1})), "pool-status-counts");
}

#[test]
fn from_empty_the_status_may_take_any_name() {
    let stored = merged(rolling_pool(), json!({"status": {"configuration": null}}));
    assert_finds(report(stored, target("rendered-z")), "");
}

#[test]
fn the_status_is_held_to_the_stored_spec() {
    let patch = json!({"spec": target("rendered-c"), "status": target("rendered-c")});
    let write = Write::patch(pool("worker"), patch).as_status_report();
    assert_finds(write, "spec-via-status pool-status-configuration");
}

#[rstest]
#[case("3", Some(MaxUnavailable::Nodes(3)))]
#[case("25%", Some(MaxUnavailable::Percent(25)))]
#[case("+3", None)]
fn a_limit_as_typed_on_a_command_line(#[case] text: &str, #[case] limit: Option<MaxUnavailable>) {
    assert_eq!(text.parse().ok(), limit);
}

fn roles(operator: &str, values: Value) -> Value {
    let key = "machineconfiguration.openshift.io/role";
    json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]})
}

#[rstest]
#[case::custom_with_worker("infra", roles("In", json!(["worker", "infra"])), "")]
#[case::custom_alone("infra", roles("In", json!(["infra"])), "pool-base-missing")]
#[case::every_role("infra", roles("Exists", json!([])), "")]
#[case::all_but_master("infra", roles("NotIn", json!(["master"])), "")]
#[case::needs_a_label_that_the_base_lacks("worker", label("team", "a"), "pool-base-missing")]
#[case::master("master", roles("In", json!(["master"])), "")]
#[case::master_with_workers("master", roles("In", json!(["worker"])), "pool-base-missing")]
#[case::arbiter("arbiter", roles("In", json!(["arbiter"])), "")]
#[case::arbiter_with_workers("arbiter", roles("In", json!(["worker"])), "pool-base-missing")]
#[case::empty("worker", json!({}), "pool-base-missing")]
#[case::invalid("worker", roles("In", json!([])), "pool-selector-invalid")]
#[case::unreadable("worker", roles("In", json!("infra")), "pool-selector-invalid")]
fn base_configs(#[case] name: &str, #[case] selector: Value, #[case] rules: &str) {
    let mut sent = pool(name);
    sent["spec"]["machineConfigSelector"] = selector;
    assert_finds(Write::put(pool(name), sent.clone()), rules);
    assert_finds(Write::audit(sent.clone()), rules);
    assert_finds(edit(sent, json!({"maxUnavailable": 1})), "");
}

#[rstest]
#[case::master_paused("master", false, true, "~pool-master-paused")]
#[case::master_stays_paused("master", true, true, "")]
#[case::master_unpaused("master", true, false, "")]
#[case::worker_paused("worker", false, true, "")]
fn pausing(#[case] name: &str, #[case] before: bool, #[case] after: bool, #[case] rules: &str) {
    let stored = merged(pool(name), json!({"spec": {"paused": before}}));
    assert_finds(edit(stored.clone(), json!({"paused": after})), rules);
    assert_finds(Write::audit(stored), "");
}

#[rstest]
#[case(i32::MAX.into(), "")]
#[case(1 << 31, "pool-max-unavailable-invalid")]
fn the_limit_has_32_bits(#[case] limit: i64, #[case] rules: &str) {
    assert_finds(edit(pool("worker"), json!({"maxUnavailable": limit})), rules);
}
