use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{condition, image, release, version, visit};
use statusguard_testkit::{Write, merged};

use crate::{assert_finds, verdict};

fn with_status(status: Value) -> Value {
    merged(version(), json!({"status": status}))
}

/// `"4.2.0? 4.1.0"` as a history, where `?` marks a partial entry.
fn history(entries: &str) -> Value {
    let entries = entries.split_whitespace().map(|entry| match entry.strip_suffix('?') {
        Some(version) => visit(version, "Partial"),
        None => visit(entry, "Completed"),
    });
    entries.collect()
}

fn at(current: &str, entries: &str) -> Value {
    with_status(
        json!({"desired": release(current), "history": history(entries), "availableUpdates": null}),
    )
}

fn ask(stored: Value, update: Value) -> Write {
    Write::patch(stored, json!({"spec": {"desiredUpdate": update}}))
}

#[rstest]
#[case::offered_version(json!({"version": "4.19.2"}), "")]
#[case::offered_image(json!({"image": image("4.19.2")}), "")]
#[case::current_version(json!({"version": "4.18.5", "architecture": "Multi"}), "")]
#[case::only_architecture(json!({"architecture": "Multi"}), "")]
#[case::only_risks(json!({"acceptRisks": [{"name": "A"}]}), "")]
#[case::all_zero(json!({"version": "", "image": "", "force": false}), "update-invalid")]
#[case::empty(json!({}), "update-invalid")]
#[case::only_force(json!({"force": true}), "update-invalid ~update-forced")]
#[case::misspelt_key(json!({"verison": "4.19.2"}), "update-invalid")]
#[case::two_parts(json!({"version": "4.19"}), "update-invalid")]
#[case::prefixed(json!({"version": "v4.19.2"}), "update-invalid")]
#[case::image_of_another_offer(json!({"version": "4.19.2", "image": image("4.18.9")}), "update-mismatch")]
#[case::image_of_the_last_update(json!({"version": "4.18.9", "image": image("4.18.5")}), "update-mismatch")]
#[case::image_decides_the_target(json!({"version": "4.18.9", "image": image("4.17.20")}), "update-mismatch update-downgrade")]
#[case::unlisted_version(json!({"version": "4.18.7"}), "~update-unlisted")]
#[case::unlisted_with_image(release("4.18.7"), "")]
#[case::unknown_image_alone(json!({"image": image("4.1.0")}), "~update-unlisted")]
#[case::old_image_alone(json!({"image": image("4.17.20")}), "update-downgrade")]
#[case::forced_downgrade(merged(release("4.17.20"), json!({"force": true})), "update-downgrade ~update-forced")]
#[case::tag(json!({"version": "4.18.7", "image": "registry.example:5000/release:4.18.7"}), "~update-image-tag")]
#[case::empty_digest(json!({"version": "4.18.7", "image": "release@sha256:"}), "~update-image-tag")]
#[case::digest_not_hexadecimal(json!({"version": "4.18.7", "image": "release@sha256:DIGEST"}), "~update-image-tag")]
#[case::tag_and_digest(json!({"version": "4.18.7", "image": format!("release:4.18.7@sha256:{:a<64}", "")}), "")]
#[case::digest_cut_short(json!({"version": "4.18.7", "image": format!("release@sha256:{:a<63}", "")}), "~update-image-tag")]
#[case::digest_in_capitals(json!({"version": "4.18.7", "image": format!("release@sha256:{:A<64}", "")}), "~update-image-tag")]
#[case::version_of_wrong_type(json!({"version": 4.2}), "~unreadable")]
#[case::downgrade_beside_wrong_force(json!({"image": image("4.17.20"), "force": "yes"}), "update-downgrade ~unreadable")]
#[case::downgrade_beside_wrong_image(json!({"version": "4.17.20", "image": 1}), "update-downgrade ~unreadable")]
fn desired_update(#[case] update: Value, #[case] rules: &str) {
    assert_finds(ask(version(), update.clone()), rules);
    let stored = merged(version(), json!({"spec": {"desiredUpdate": update}}));
    assert_finds(Write::audit(stored.clone()), rules);
    assert_finds(Write::patch(stored.clone(), json!({"spec": {"channel": "fast-4.19"}})), "");
    assert_finds(ask(stored, Value::Null), "");
}

fn recommended(version: &str) -> Value {
    json!({"release": release(version), "conditions": [condition("Recommended", "True")]})
}

const DOWN: &str = "update-downgrade";
const SKIP: &str = "update-skips-minor";

#[rstest]
#[case::previous_patch("4.18.5", "4.18.5 4.18.3 4.18.1", "4.18.3", "")]
#[case::patch_before_that("4.18.5", "4.18.5 4.18.3 4.18.1", "4.18.1", DOWN)]
#[case::patch_never_visited("4.18.5", "4.18.5 4.18.3", "4.18.4", DOWN)]
#[case::previous_minor("4.18.5", "4.18.5? 4.17.9", "4.17.9", DOWN)]
#[case::previous_behind_a_refusal("4.18.5", "4.18.4? 4.18.5 4.18.3", "4.18.3", "")]
#[case::the_refusal_is_not_previous("4.18.5", "4.18.4? 4.18.5 4.18.3", "4.18.4", DOWN)]
#[case::previous_behind_a_repeat("4.18.5", "4.18.5 4.18.5? 4.18.3", "4.18.3", "")]
#[case::patches_are_numbers("4.18.9", "4.18.9", "4.18.10", "")]
#[case::release_to_its_candidate("4.19.0", "4.19.0", "4.19.0-rc.1", DOWN)]
#[case::candidate_to_its_release("4.19.0-rc.1", "4.19.0-rc.1", "4.19.0", "")]
#[case::okd_builds_are_numbers("4.19.0-okd-scos.9", "", "4.19.0-okd-scos.16", "")]
#[case::build_metadata_has_no_order("4.19.0+b", "", "4.19.0+a", "")]
#[case::next_minor("4.18.5", "4.18.5 4.17.9", "4.19.30", "")]
#[case::two_minors("4.18.5", "4.18.5", "4.20.0", SKIP)]
#[case::next_minor_before_finishing("4.19.2", "4.19.2? 4.18.5", "4.20.1", SKIP)]
#[case::patch_before_finishing("4.19.2", "4.19.2? 4.18.5", "4.19.3", "")]
#[case::completed_is_higher("4.18.5", "4.18.5? 4.19.2", "4.20.1", SKIP)]
#[case::down_from_a_skip("4.19.0", "4.19.0? 4.16.0", "4.18.0", DOWN)]
#[case::rescue_of_a_stuck_skip("4.18.5", "4.18.5? 4.17.20? 4.16.9", "4.18.9", "")]
#[case::five_from_22("4.22.1", "4.22.1", "5.0.3", "")]
#[case::five_from_23("4.23.0", "4.23.0", "5.0.0", "")]
#[case::five_from_21("4.21.9", "4.21.9", "5.0.0", SKIP)]
#[case::five_before_finishing_22("4.22.0", "4.22.0? 4.21.9", "5.0.0", SKIP)]
#[case::five_one_from_22("4.22.1", "4.22.1", "5.1.0", SKIP)]
#[case::six_from_five("5.22.0", "5.22.0", "6.0.0", SKIP)]
#[case::current_unknown("", "", "4.1.0", "")]
fn direction(
    #[case] current: &str,
    #[case] entries: &str,
    #[case] target: &str,
    #[case] rules: &str,
) {
    let stored = at(current, entries);
    assert_finds(ask(stored.clone(), release(target)), rules);
    let offers = [
        json!({"availableUpdates": [release(target)]}),
        json!({"conditionalUpdates": [recommended(target)]}),
    ];
    for offer in offers {
        assert_finds(ask(merged(stored.clone(), json!({"status": offer})), release(target)), "");
    }
}

#[rstest]
#[case::version_alone(json!({"version": "4.18.7"}), "~update-unlisted")]
#[case::image_alone(json!({"image": image("4.18.7")}), "")]
#[case::image_with_another_version(json!({"version": "4.18.8", "image": image("4.18.7")}), "update-mismatch")]
#[case::another_offer_excuses_nothing(release("4.20.0"), SKIP)]
fn a_conditional_update(#[case] update: Value, #[case] rules: &str) {
    let stored = with_status(json!({"conditionalUpdates": [recommended("4.18.7")]}));
    assert_finds(ask(stored, update), rules);
}

#[test]
fn an_image_that_the_history_has_without_a_version_is_unknown() {
    let stored = with_status(json!({"history": [{"image": image("4.1.0"), "state": "Partial"}]}));
    assert_finds(ask(stored, json!({"image": image("4.1.0")})), "~update-unlisted");
}

#[rstest]
#[case::later_minor("4.19.2", "False", "~update-blocked")]
#[case::patch("4.18.9", "False", "")]
#[case::upgradeable("4.19.2", "True", "")]
#[case::undecided("4.19.2", "Unknown", "")]
fn blocked(#[case] target: &str, #[case] upgradeable: &str, #[case] rules: &str) {
    let conditions = [condition("Failing", "False"), condition("Upgradeable", upgradeable)];
    assert_finds(ask(with_status(json!({"conditions": conditions})), release(target)), rules);
}

#[rstest]
#[case::version(json!({"version": "4.1.0"}), "")]
#[case::image(json!({"image": image("4.1.0")}), "")]
#[case::still_invalid(json!({"version": "4.1"}), "update-invalid")]
fn with_no_status_to_consult(#[case] update: Value, #[case] rules: &str) {
    let object = merged(version(), json!({"spec": {"desiredUpdate": update}, "status": null}));
    assert_finds(Write::create(object.clone()), rules);
    assert_finds(Write::audit(object), rules);
}

fn overrides(entries: &[(&str, bool)]) -> Value {
    let entry =
        |(name, on): &(&str, bool)| json!({"kind": "Deployment", "name": name, "unmanaged": on});
    json!({"spec": {"overrides": entries.iter().map(entry).collect::<Value>()}})
}

#[rstest]
#[case::added(&[], &[("a", true)], "~version-overrides")]
#[case::switched_on(&[("a", false)], &[("a", true)], "~version-overrides")]
#[case::second_added(&[("a", true)], &[("a", true), ("b", true)], "~version-overrides")]
#[case::added_switched_off(&[("a", true)], &[("b", false), ("a", true)], "")]
#[case::switched_off(&[("a", true)], &[("a", false)], "")]
#[case::one_removed(&[("a", true), ("b", true)], &[("b", true)], "")]
fn version_overrides(
    #[case] stored: &[(&str, bool)],
    #[case] sent: &[(&str, bool)],
    #[case] rules: &str,
) {
    assert_finds(Write::patch(merged(version(), overrides(stored)), overrides(sent)), rules);
}

#[rstest]
#[case("4.21.3", "blocks every update")]
#[case("4.22.0", "blocks minor updates")]
#[case("6.0.0", "blocks minor updates")]
fn the_release_decides_what_an_override_blocks(#[case] current: &str, #[case] words: &str) {
    let found = verdict(&Write::patch(at(current, current), overrides(&[("a", true)]))).findings;
    assert!(found[0].message.contains(words), "{found:?}");
}

#[rstest]
#[case::lower_case("0f1c2a9e-3b7d-4c58-8a41-0d2e8b5c7f13", "~version-cluster-id-changed")]
#[case::upper_case("0F1C2A9E-3B7D-4C58-BA41-0D2E8B5C7F13", "~version-cluster-id-changed")]
#[case::same_in_upper_case("6F1C2A9E-3B7D-4C58-9A41-0D2E8B5C7F13", "")]
#[case::cleared("", "")]
#[case::version_one("0f1c2a9e-3b7d-1c58-8a41-0d2e8b5c7f13", "version-cluster-id")]
#[case::other_variant("0f1c2a9e-3b7d-4c58-ca41-0d2e8b5c7f13", "version-cluster-id")]
#[case::not_hex("0g1c2a9e-3b7d-4c58-8a41-0d2e8b5c7f13", "version-cluster-id")]
#[case::too_long("0f1c2a9e-3b7d-4c58-8a41-0d2e8b5c7f133", "version-cluster-id")]
fn cluster_id(#[case] id: &str, #[case] rules: &str) {
    let patch = json!({"spec": {"clusterID": id}});
    assert_finds(Write::patch(version(), patch.clone()), rules);
    assert_finds(Write::patch(merged(version(), patch), json!({"spec": {"channel": "x"}})), "");
}

fn report(stored: Value, status: Value) -> Write {
    Write::patch(stored, json!({"status": status})).as_status_report()
}

#[rstest]
#[case::first_entry("", "4.2.0?", "")]
#[case::entry_added("4.2.0 4.1.0", "4.3.0? 4.2.0 4.1.0", "")]
#[case::completed("4.2.0? 4.1.0", "4.2.0 4.1.0", "")]
#[case::older_pruned("4.2.0? 4.1.0", "4.2.0?", "")]
#[case::erased("4.2.0 4.1.0", "", "version-history")]
#[case::newest_dropped("4.2.0? 4.1.0", "4.1.0", "version-history")]
#[case::reverted("4.2.0 4.1.0", "4.2.0? 4.1.0", "version-history")]
#[case::visited_again("4.2.0", "4.2.0? 4.3.0? 4.2.0", "")]
fn version_history(#[case] stored: &str, #[case] sent: &str, #[case] rules: &str) {
    assert_finds(report(at("4.2.0", stored), json!({"history": history(sent)})), rules);
}

#[rstest]
#[case::version_filled_in(json!({"image": "a"}), json!({"image": "a", "version": "4.2.0"}), "")]
#[case::image_filled_in(json!({"version": "4.2.0"}), json!({"image": "a", "version": "4.2.0"}), "")]
#[case::image_swapped(json!({"image": "a", "version": "4.2.0"}), json!({"image": "b", "version": "4.2.0"}), "version-history")]
#[case::image_lost(json!({"image": "a"}), json!({"state": "Partial"}), "version-history")]
#[case::only_an_earlier_visit_is_left(json!({"image": "a", "startedTime": "2026-02-01T12:00:00Z"}), json!({"image": "a", "startedTime": "2026-01-01T12:00:00Z"}), "version-history")]
#[case::same_start_in_another_zone(json!({"image": "a", "startedTime": "2026-02-01T12:00:00+02:00"}), json!({"image": "a", "startedTime": "2026-02-01T10:00:00Z"}), "")]
#[case::same_start_in_two_zones(json!({"image": "a", "startedTime": "2026-02-01T12:00:00+02:00"}), json!({"image": "a", "startedTime": "2026-02-01T11:00:00+01:00"}), "")]
#[case::same_start_more_precisely(json!({"image": "a", "startedTime": "2026-02-01T12:00:00Z"}), json!({"image": "a", "startedTime": "2026-02-01T12:00:00.0Z"}), "")]
#[case::start_left_out(json!({"image": "a", "startedTime": "2026-02-01T12:00:00Z"}), json!({"image": "a"}), "")]
#[case::unreadable_entry_may_be_it(json!({"image": "a"}), json!({"image": 1}), "~unreadable")]
fn the_newest_entry_is_recognised(#[case] stored: Value, #[case] sent: Value, #[case] rules: &str) {
    assert_finds(
        report(with_status(json!({"history": [stored]})), json!({"history": [sent]})),
        rules,
    );
}

fn failing(reason: &str) -> Value {
    merged(condition("Failing", "True"), json!({"reason": reason}))
}

#[rstest]
#[case::accepted("4.18.9", "4.18.9? 4.18.5", condition("ReleaseAccepted", "True"), "")]
#[case::not_in_history("4.18.9", "4.18.5", condition("ReleaseAccepted", "True"), "version-desired")]
#[case::not_accepted(
    "4.18.9",
    "4.18.9? 4.18.5",
    condition("ReleaseAccepted", "False"),
    "version-desired"
)]
#[case::precondition_failed(
    "4.18.9",
    "4.18.9? 4.18.5",
    failing("UpgradePreconditionCheckFailed"),
    "version-desired"
)]
#[case::failing_otherwise("4.18.9", "4.18.9? 4.18.5", failing("ClusterOperatorDegraded"), "")]
#[case::refused_and_stays("4.18.5", "4.18.9? 4.18.5", condition("ReleaseAccepted", "False"), "")]
#[case::refused_but_completed("4.18.9", "4.18.9 4.18.5", condition("ReleaseAccepted", "False"), "")]
#[case::moves_to_another_release(
    "4.18.7",
    "4.18.7? 4.18.5",
    condition("ReleaseAccepted", "False"),
    ""
)]
fn version_desired(
    #[case] to: &str,
    #[case] entries: &str,
    #[case] condition: Value,
    #[case] rules: &str,
) {
    let stored = merged(version(), json!({"spec": {"desiredUpdate": {"version": "4.18.9"}}}));
    let status =
        json!({"desired": release(to), "history": history(entries), "conditions": [condition]});
    assert_finds(report(stored, status), rules);
}

#[test]
fn desired_is_judged_when_it_moves_or_is_wiped() {
    let stray = at("4.18.9", "4.18.5");
    assert_finds(report(stray.clone(), json!({"desired": {"url": "https://example.com"}})), "");
    assert_finds(report(stray, json!({"desired": null})), "version-desired");
}

#[rstest]
#[case::by_version(json!({"version": "4.18.9", "image": null}))]
#[case::by_image(json!({"version": null, "image": image("4.18.9")}))]
fn desired_may_name_a_release_in_part(#[case] desired: Value) {
    assert_finds(report(version(), json!({"desired": desired})), "version-desired");
}

#[test]
fn stored_desired_needs_only_an_entry_and_only_with_a_history() {
    assert_finds(Write::audit(at("4.18.9", "4.18.5")), "version-desired");
    assert_finds(Write::audit(at("4.18.9", "")), "");
    let wiped = |entries| merged(at("4.18.5", entries), json!({"status": {"desired": null}}));
    assert_finds(Write::audit(wiped("4.18.5")), "version-desired");
    assert_finds(Write::audit(wiped("4.18.5?")), "");
    assert_finds(
        report(at("4.18.5", ""), json!({"desired": release("4.18.9")})),
        "version-desired",
    );
    let refused = json!({
        "spec": {"desiredUpdate": release("4.18.9")},
        "status": {"conditions": [condition("ReleaseAccepted", "False")]},
    });
    assert_finds(Write::audit(merged(at("4.18.9", "4.18.9? 4.18.5"), refused)), "");
}

#[test]
fn an_unreadable_history_entry_hides_only_what_it_might_explain() {
    let beside_it = |entry: Value| json!([entry, {"version": 4}]);
    let reverted = json!({"history": beside_it(visit("4.18.5", "Partial"))});
    assert_finds(report(version(), reverted), "version-history ~unreadable");
    let moved =
        json!({"desired": release("4.18.9"), "history": beside_it(visit("4.18.5", "Completed"))});
    assert_finds(report(version(), moved), "~unreadable");
}
