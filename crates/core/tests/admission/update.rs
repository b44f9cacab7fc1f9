//! Update requests by tag, during trouble, and with risks; and the rest of the version's spec.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{GITOPS, condition, release, version};
use statusguard_testkit::{Write, merged};

use crate::{assert_finds, verdict};

fn ask(status: Value, update: Value) -> Write {
    Write::patch(
        merged(version(), json!({"status": status})),
        json!({"spec": {"desiredUpdate": update}}),
    )
}

#[rstest]
#[case::older("release:4.10.3-x86_64", "update-downgrade")]
#[case::older_on_a_port("registry.example:5000/ocp/release:4.17.1", "update-downgrade")]
#[case::minor_alone("release:4.17", "update-downgrade")]
#[case::lower_patch("release:4.18.1-x86_64", "")]
#[case::next_minor("release:4.19.9-multi", "")]
#[case::skip("release:4.20.0", "update-skips-minor")]
#[case::skip_to_five("release:5.0.0", "update-skips-minor")]
#[case::another_major("release:1.2.3", "")]
#[case::a_date("release:4-10-2026", "")]
#[case::no_version("release:latest", "")]
#[case::only_a_port("registry.example:4.10/release", "")]
fn a_tag_gives_the_minor(#[case] image: &str, #[case] rules: &str) {
    let rules = format!("{rules} ~update-image-tag ~update-unlisted");
    assert_finds(ask(json!({}), json!({"image": image})), &rules);
}

#[test]
fn a_version_or_a_digest_outranks_the_tag() {
    assert_finds(
        ask(json!({}), json!({"version": "4.18.9", "image": "release:4.10.3"})),
        "~update-image-tag",
    );
    assert_finds(
        ask(json!({}), json!({"image": format!("release:4.10.3@sha256:{:064}", 0)})),
        "~update-unlisted",
    );
}

#[rstest]
#[case::set_to_false(json!({"force": false}), "")]
#[case::removed(json!({"force": null}), "")]
#[case::beside_another_downgrade(json!({"force": false, "version": "4.16.0", "image": release("4.16.0")["image"]}), "update-downgrade")]
fn turning_force_off(#[case] patch: Value, #[case] rules: &str) {
    let forced = merged(release("4.17.20"), json!({"force": true}));
    let stored = merged(version(), json!({"spec": {"desiredUpdate": forced}}));
    assert_finds(Write::patch(stored, json!({"spec": {"desiredUpdate": patch}})), rules);
}

#[rstest]
#[case::invalid("Invalid", "True", "4.18.9", "~update-unsettled")]
#[case::failing("Failing", "True", "4.18.9", "~update-unsettled")]
#[case::progressing("Progressing", "True", "4.18.9", "~update-unsettled")]
#[case::settled("Progressing", "False", "4.18.9", "")]
#[case::stays_at_current("Failing", "True", "4.18.5", "")]
fn unsettled(#[case] type_: &str, #[case] status: &str, #[case] target: &str, #[case] rules: &str) {
    assert_finds(ask(json!({"conditions": [condition(type_, status)]}), release(target)), rules);
}

#[rstest]
#[case::at_risk(json!([condition("Recommended", "False")]))]
#[case::undecided(json!([condition("Recommended", "Unknown")]))]
#[case::not_yet_evaluated(json!(null))]
fn an_update_that_is_not_recommended_has_its_risks_named(#[case] conditions: Value) {
    let risks = json!([{"name": "SlowDisks"}, {"name": "OldNics"}]);
    let offer = json!({"release": release("4.18.7"), "risks": risks, "conditions": conditions});
    let write = ask(json!({"conditionalUpdates": [offer]}), release("4.18.7"));
    assert!(verdict(&write).findings[0].message.contains(r#""SlowDisks" and "OldNics""#));
    assert_finds(write, "~update-not-recommended");
}

#[rstest]
#[case::listed(json!(["fast-4.19", "stable-4.19"]), "fast-4.19", "")]
#[case::misspelt(json!(["fast-4.19", "stable-4.19"]), "fsat-4.19", "~version-channel-unknown")]
#[case::cleared(json!(["stable-4.19"]), "", "")]
#[case::unchanged(json!(["fast-4.19"]), "stable-4.19", "")]
#[case::none_are_known(json!([]), "any", "")]
fn a_new_channel(#[case] channels: Value, #[case] channel: &str, #[case] rules: &str) {
    let stored = merged(version(), json!({"status": {"desired": {"channels": channels}}}));
    let write = Write::patch(stored, json!({"spec": {"channel": channel}}));
    assert!(
        verdict(&write).findings.iter().all(|f| f.message.ends_with(r#"nearest is "fast-4.19"."#))
    );
    assert_finds(write, rules);
}

#[rstest]
#[case::admin(Write::delete(version()), "version-deleted")]
#[case::sync(Write::delete(version()).by(GITOPS), "version-deleted")]
#[case::garbage_collector(Write::delete(version()).by("system:serviceaccount:kube-system:generic-garbage-collector"), "~version-deleted")]
#[case::a_person_in_kube_system(Write::delete(version()).by("system:serviceaccount:kube-system:admin-user"), "version-deleted")]
#[case::a_stray_one(Write::delete(merged(version(), json!({"metadata": {"name": "stray"}, "status": null}))), "")]
fn deleting(#[case] write: Write, #[case] rules: &str) {
    assert_finds(write, rules);
}

#[rstest]
#[case::candidate_to_release("4.21.0-okd-scos.ec.15", "4.21.0-okd-scos.3", true)]
#[case::later_candidate("4.21.0-okd-scos.ec.9", "4.21.0-okd-scos.ec.15", true)]
#[case::next_minors_candidate("4.20.0-okd-scos.13", "4.21.0-okd-scos.ec.1", true)]
#[case::release_to_candidate("4.21.0-okd-scos.3", "4.21.0-okd-scos.ec.15", false)]
#[case::earlier_minors_release("4.21.0-okd-scos.ec.1", "4.20.0-okd-scos.13", false)]
fn okds_candidates_come_before_its_releases(
    #[case] from: &str,
    #[case] to: &str,
    #[case] is_up: bool,
) {
    let status =
        json!({"desired": {"version": from}, "history": [{"version": from, "state": "Completed"}]});
    let write = ask(status, json!({"version": to, "image": format!("a@sha256:{:064}", 0)}));
    assert_finds(write, if is_up { "" } else { "update-downgrade" });
}

#[rstest]
#[case::a_patch("4.18.5", json!({"desiredUpdate": release("4.18.9")}), "~update-blocked")]
#[case::a_patch_on_a_later_release("4.22.1", json!({"desiredUpdate": release("4.22.2")}), "")]
#[case::a_minor_on_a_later_release("4.22.1", json!({"desiredUpdate": release("4.23.0")}), "~update-blocked")]
#[case::the_running_release("4.18.5", json!({"desiredUpdate": release("4.18.5")}), "")]
#[case::removed_by_the_same_write("4.18.5", json!({"desiredUpdate": release("4.18.9"), "overrides": null}), "")]
fn an_override_blocks_an_update(#[case] current: &str, #[case] spec: Value, #[case] rules: &str) {
    let overrides = json!([{"kind": "Deployment", "name": "a", "unmanaged": true}]);
    let status = json!({"desired": release(current), "history": [merged(release(current), json!({"state": "Completed"}))]});
    let stored = merged(version(), json!({"spec": {"overrides": overrides}, "status": status}));
    assert_finds(Write::patch(stored, json!({"spec": spec})), rules);
}
