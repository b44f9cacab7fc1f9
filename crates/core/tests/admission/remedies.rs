//! Advice must work: each test does what a message says, and the write then passes.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Rule;
use statusguard_testkit::fixtures::{
    ADMIN, TIME, condition, image, kubevirt, operator, pool, release, rolling_pool, version, visit,
};
use statusguard_testkit::{Write, merged};

use crate::{assert_finds, verdict};

fn forged() -> Write {
    Write::patch(pool("worker"), json!({"status": {"observedGeneration": 2}}))
}

fn listed(write: Write) -> Write {
    write.under(json!({"statusWriters": [{"user": ADMIN}]}))
}

fn breaking_glass(write: Write) -> Write {
    write.in_group("statusguard-break-glass")
}

fn edit(object: Value, spec: Value) -> Write {
    Write::patch(object, json!({"spec": spec}))
}

fn report(object: Value, status: Value) -> Write {
    Write::patch(object, json!({"status": status})).as_status_report()
}

fn limit(value: Value) -> Write {
    edit(pool("worker"), json!({"maxUnavailable": value}))
}

fn ask(update: Value) -> Write {
    edit(version(), json!({"desiredUpdate": update}))
}

fn configs_of(name: &str, roles: &[&str]) -> Write {
    let expression =
        json!({"key": "machineconfiguration.openshift.io/role", "operator": "In", "values": roles});
    edit(
        pool(name),
        json!({"machineConfigSelector": {"matchLabels": null, "matchExpressions": [expression]}}),
    )
}

fn after_an_update() -> Value {
    merged(version(), json!({"spec": {"desiredUpdate": release("4.18.5")}}))
}

fn zones(values: Value) -> Write {
    let expression = json!({"key": "zone", "operator": "In", "values": values});
    edit(pool("infra"), json!({"nodeSelector": {"matchExpressions": [expression]}}))
}

fn finished() -> Value {
    json!({"configuration": {"name": "rendered-b"}, "updatedMachineCount": 6, "readyMachineCount": 6, "unavailableMachineCount": 0})
}

#[rstest]
#[case::leave_status_out(forged(), "Leave status out", forged().with(json!({"object": {"status": null}})))]
#[case::listed_writer(listed(forged()), "--subresource=status", listed(forged()).on_status())]
#[case::controller(forged().by_controller(), "the /status subresource", forged().as_status_report())]
#[case::status_writer(forged().on_status(), "statusWriters", listed(forged().on_status()))]
#[case::on_create(Write::create(pool("infra")), "Remove status", Write::create(merged(pool("infra"), json!({"status": null}))))]
#[case::spec(edit(pool("worker"), json!({"paused": true})).on_status(), "without --subresource=status", edit(pool("worker"), json!({"paused": true})))]
#[case::conditions(report(operator(), json!({"conditions": [condition("A", "yes")]})), "\"True\"", report(operator(), json!({"conditions": [condition("A", "True")]})))]
#[case::wiped_target(
    Write::audit(merged(pool("worker"), json!({"spec": {"configuration": null}}))),
    "Copy status.configuration into spec.configuration",
    edit(merged(pool("worker"), json!({"spec": {"configuration": null}})), json!({"configuration": pool("worker")["status"]["configuration"]}))
)]
#[case::quoted_limit(limit(json!("3")), "Write 3, without quotes", limit(json!(3)))]
#[case::masters_limit(edit(pool("master"), json!({"maxUnavailable": "3"})), "Write the number 1", edit(pool("master"), json!({"maxUnavailable": 1})))]
#[case::huge_limit(limit(json!(1_i64 << 31)), "Write \"100%\"", limit(json!("100%")))]
#[case::huge_quoted_limit(limit(json!("99999999999")), "Write \"100%\"", limit(json!("100%")))]
#[case::zero_limit(limit(json!(0)), "set spec.paused to true", edit(pool("worker"), json!({"paused": true})))]
#[case::quorum(edit(pool("master"), json!({"maxUnavailable": 3})), "Set it to 1", edit(pool("master"), json!({"maxUnavailable": 1})))]
#[case::selector(zones(json!([])), "List the values", zones(json!(["a"])))]
#[case::custom_base(configs_of("infra", &["infra"]), "the values worker and the pool's name", configs_of("infra", &["infra", "worker"]))]
#[case::masters_base(configs_of("master", &["worker"]), "role: master", Write::put(configs_of("master", &["worker"]).request["object"].take(), pool("master")))]
#[case::reached(report(rolling_pool(), json!({"configuration": {"name": "rendered-b"}})), "once all nodes are updated", report(rolling_pool(), finished()))]
#[case::invalid_update(ask(json!({})), "a full version such as 4.19.2", ask(json!({"version": "4.19.2"})))]
#[case::mismatch(
    edit(after_an_update(), json!({"desiredUpdate": {"version": "4.18.9"}})),
    "set image to null",
    edit(after_an_update(), json!({"desiredUpdate": {"version": "4.18.9", "image": null}}))
)]
#[case::unlisted(ask(json!({"version": "4.18.7"})), "give both version and image", ask(release("4.18.7")))]
#[case::downgrade(ask(release("4.17.20")), "Choose a newer version", ask(release("4.18.9")))]
#[case::skip(ask(release("4.20.1")), "one minor at a time", ask(release("4.19.2")))]
#[case::forced(
    ask(json!({"version": "4.18.9", "force": true})),
    "Remove force",
    edit(merged(version(), json!({"spec": {"desiredUpdate": {"version": "4.18.9", "force": true}}})), json!({"desiredUpdate": {"force": null}}))
)]
#[case::tag(ask(json!({"version": "4.18.9", "image": "release:4.18.9"})), "NAME@sha256:DIGEST", ask(json!({"version": "4.18.9", "image": image("4.18.9")})))]
#[case::deletion(Write::delete(after_an_update()), "--clear", edit(after_an_update(), json!({"desiredUpdate": null})))]
#[case::history(
    report(version(), json!({"history": [visit("4.18.9", "Partial")]})),
    "Add new entries in front",
    report(version(), json!({"history": [visit("4.18.9", "Partial"), visit("4.18.5", "Completed")]}))
)]
fn following_it_passes(#[case] write: Write, #[case] advice: &str, #[case] followed: Write) {
    let [finding] = &verdict(&write).findings[..] else { panic!("{:#?}", verdict(&write)) };
    assert!(finding.message.contains(advice), "{finding}");
    assert_finds(followed, "");
}

#[rstest]
#[case::admin(forged())]
#[case::listed(listed(forged()))]
#[case::break_glass(breaking_glass(forged()))]
#[case::rule_lowered(forged().under(json!({"rules": {"status-writer": "warn"}})))]
#[case::installer(Write::patch(version(), json!({"status": {"versionHash": "y"}})).by("system:admin"))]
#[case::virtual_machine(Write::patch(kubevirt("VirtualMachine"), json!({"status": {"ready": false}})))]
fn only_a_writer_whom_status_admits_is_sent_there(#[case] write: Write) {
    let message = verdict(&write).findings.remove(0).message;
    let is_admitted = verdict(&write.clone().on_status()).allowed;
    assert_eq!(message.contains("--subresource=status"), is_admitted, "{message}");
    assert_eq!(message.contains("break-glass"), !is_admitted, "{message}");
    assert!(verdict(&breaking_glass(write.on_status())).allowed);
}

#[test]
fn nobody_is_told_to_list_a_writer_for_an_instance() {
    let write = Write::patch(kubevirt("VirtualMachineInstance"), json!({"status": {"at": TIME}}));
    let added = write.clone().under(json!({"controllers": [{"user": ADMIN}]}));
    for (write, rules) in [
        (write.clone(), "status-writer"),
        (listed(write), "~instance-status-reverted"),
        (added, "~instance-status-reverted"),
    ] {
        assert!(!verdict(&write).findings[0].message.contains("statusWriters"));
        assert_finds(write, rules);
    }
}

#[test]
fn no_remedy_unpauses_without_a_look_at_what_is_held_back() {
    let remedies = Rule::ALL.iter().map(|rule| rule.info().remedy);
    let unpausing = Vec::from_iter(remedies.filter(|it| it.to_lowercase().contains("unpause")));
    assert!(!unpausing.is_empty());
    for remedy in unpausing {
        assert!(remedy.contains("holds back"), "{remedy}");
    }
}

#[rstest]
#[case::status_via_main(forged().under(json!({"rules": {"status-writer": "warn"}})))]
#[case::spec_via_status(edit(pool("worker"), json!({"paused": true})).on_status())]
#[case::unreadable(edit(pool("worker"), json!({"nodeSelector": "worker"})))]
#[case::target_wiped(edit(pool("worker"), json!({"configuration": null})))]
#[case::version_deleted(Write::delete(version()))]
fn only_a_person_is_told_what_to_type(#[case] write: Write) {
    let is_typed = |write: &Write| {
        let finding = verdict(write).findings.remove(0);
        ["kubectl", " --"].iter().any(|sign| finding.remedy().contains(sign))
    };
    assert!(is_typed(&write));
    assert!(!is_typed(&write.by("system:serviceaccount:apps:operator")));
}
