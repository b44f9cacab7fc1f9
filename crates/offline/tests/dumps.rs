//! Pairing manifests with live objects, and planning from them.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::{
    Change, CheckOptions, Dump, JudgedAs, Part, Plan, PoolState, Purpose, Source, Update,
};
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::fixtures::{
    GITOPS, daemon_report, kubevirt, node, pool, release, rolling_pool, version,
};
use statusguard_testkit::merged;

fn source(objects: &[Value]) -> Source {
    Source::decode("f", String::from_iter(objects.iter().map(|object| format!("{object}\n"))))
        .unwrap()
}

fn dump(objects: &[Value]) -> Dump {
    let mut dump = Dump::default();
    assert_eq!(dump.read(&source(objects)), []);
    dump
}

fn applying(object: Value, update: Update, settings: &str) -> Change {
    let settings = statusguard_core::Settings::from_json(settings).unwrap();
    let mut change = Change::new(Purpose::Check, &settings, update);
    assert_eq!(change.read(Part::Applied, [Ok(source(&[object]))], &[]), []);
    change
}

fn manifest(object: Value) -> Value {
    merged(
        object,
        json!({"metadata": {"resourceVersion": null}, "spec": {"configuration": null}, "status": null}),
    )
}

fn exported_downgrade() -> Value {
    merged(
        version(),
        json!({"metadata": {"resourceVersion": "1"}, "spec": {"desiredUpdate": release("4.1.0")}}),
    )
}

#[rstest]
#[case::dumped(None, merged(pool("worker"), json!({"spec": {"configuration": null}})), JudgedAs::Stored, "pool-configuration-empty")]
#[case::dumped_with_only_a_uid(None, merged(pool("worker"), json!({"metadata": {"uid": "a", "resourceVersion": null}})), JudgedAs::Stored, "")]
#[case::new_with_status(None, merged(pool("worker"), json!({"metadata": {"resourceVersion": ""}})), JudgedAs::Create, "~status-on-create")]
#[case::merged_keeps_the_target(Some(Update::Merge), manifest(pool("worker")), JudgedAs::Merge, "")]
#[case::replaced_wipes_it(
    Some(Update::Replace),
    manifest(pool("worker")),
    JudgedAs::Replace,
    "pool-configuration-empty"
)]
#[case::namespace_from_kustomize(Some(Update::Replace), merged(manifest(pool("worker")), json!({"metadata": {"namespace": "a"}})), JudgedAs::Replace, "pool-configuration-empty")]
#[case::exported_is_not_stale(
    Some(Update::Merge),
    exported_downgrade(),
    JudgedAs::Merge,
    "update-downgrade"
)]
#[case::nor_when_replaced(
    Some(Update::Replace),
    exported_downgrade(),
    JudgedAs::Replace,
    "update-downgrade"
)]
#[case::no_partner(Some(Update::Merge), pool("infra"), JudgedAs::Unpaired, "~status-on-create")]
#[case::another_namespace(Some(Update::Merge), merged(kubevirt("VirtualMachine"), json!({"metadata": {"namespace": "a"}})), JudgedAs::Unpaired, "~status-on-create")]
#[case::no_namespace(Some(Update::Merge), merged(kubevirt("VirtualMachine"), json!({"metadata": {"namespace": null}})), JudgedAs::Merge, "")]
fn how_an_object_is_judged(
    #[case] update: Option<Update>,
    #[case] object: Value,
    #[case] judged_as: JudgedAs,
    #[case] rules: &str,
) {
    let live = dump(&[pool("worker"), version(), kubevirt("VirtualMachine")]);
    let change = applying(object, update.unwrap_or(Update::Merge), "{}");
    let object = change.check(update.and(Some(&live)), &Default::default()).objects.remove(0);
    assert_eq!(
        (object.judged_as, Outcome::of_verdict(&json!(object))),
        (judged_as, Outcome::listed(rules))
    );
}

#[test]
fn a_service_account_has_its_groups() {
    let settings = r#"{"controllers": [{"group": "system:serviceaccounts:openshift-gitops"}]}"#;
    let (change, live) =
        (applying(exported_downgrade(), Update::Merge, settings), dump(&[version()]));
    assert!(!change.check(Some(&live), &Default::default()).allowed);
    assert!(
        change
            .check(Some(&live), &CheckOptions { user: Some(GITOPS.into()), ..Default::default() })
            .allowed
    );
}

#[test]
fn an_ambiguous_partner_is_an_error() {
    let vm = |namespace: Value| {
        merged(kubevirt("VirtualMachine"), json!({"metadata": {"namespace": namespace}}))
    };
    let (change, live) =
        (applying(vm(Value::Null), Update::Merge, "{}"), dump(&[vm("a".into()), vm("b".into())]));
    let error = change.check(Some(&live), &Default::default()).errors.remove(0).to_string();
    assert_eq!(
        error,
        r#"f:1: VirtualMachine "demo" is live in several namespaces; set metadata.namespace"#
    );
}

#[test]
fn of_two_copies_the_later_counts_and_two_clusters_are_an_error() {
    let later = merged(rolling_pool(), json!({"metadata": {"resourceVersion": "10"}}));
    for copies in [[pool("worker"), later.clone()], [later.clone(), pool("worker")]] {
        assert_eq!(dump(&copies).plan(&[]).pools[0].target.as_deref(), Some("rendered-b"));
    }
    let errors = Dump::default()
        .read(&source(&[pool("worker"), merged(later, json!({"metadata": {"uid": "b"}}))]));
    assert_eq!(
        errors[0].to_string(),
        r#"f:2: MachineConfigPool "worker" differs from the one at f:1; give the dump of one cluster"#
    );
}

#[test]
fn two_cluster_ids_are_two_clusters_whatever_else_they_share() {
    let other = json!({"spec": {"clusterID": "0d2e8b5c-3b7d-4c58-9a41-6f1c2a9e7f13"}});
    let errors = Dump::default().read(&source(&[version(), merged(version(), other)]));
    assert!(errors[0].message.ends_with("give the dump of one cluster"));
}

fn plan(pool_patch: Value, node_patch: Value) -> Plan {
    let nodes = ["a", "b", "c"].map(|name| merged(node(name, &["worker"]), node_patch.clone()));
    dump(&[&[merged(rolling_pool(), pool_patch)][..], &nodes].concat()).plan(&[])
}

#[rstest]
#[case(json!({}), json!({}), PoolState::Updating, 3)]
#[case(json!({}), daemon_report(&[("currentConfig", "rendered-b"), ("desiredConfig", "rendered-b")]), PoolState::Updated, 0)]
#[case(json!({"spec": {"paused": true}}), json!({}), PoolState::Paused, 0)]
#[case(json!({"spec": {"configuration": null}}), json!({}), PoolState::NoTarget, 0)]
#[case(json!({}), daemon_report(&[("desiredImage", "built")]), PoolState::ImageBuilt, 0)]
fn the_state_of_a_pool(
    #[case] pool: Value,
    #[case] node: Value,
    #[case] state: PoolState,
    #[case] waves: usize,
) {
    let Plan { pools, errors, .. } = plan(pool, node);
    assert_eq!((pools[0].state, pools[0].waves.len(), errors), (state, waves, Vec::new()));
    assert_eq!(
        pools[0].status.is_none(),
        matches!(state, PoolState::NoTarget | PoolState::ImageBuilt)
    );
}

#[rstest]
#[case(json!({"spec": {"maxUnavailable": "3"}}), json!({}), 1, r#"f:1: MachineConfigPool "worker" has stopped syncing: its maxUnavailable "3" is neither"#)]
#[case(json!({"spec": {"nodeSelector": {"matchLabels": {"?": ""}}}}), json!({}), 0, r#"f:1: MachineConfigPool "worker" stops every pool: its nodeSelector has the invalid label key "?""#)]
#[case(json!({"spec": {"paused": "no"}}), json!({}), 0, r#"f:1: MachineConfigPool "worker" cannot be read: spec.paused: expected a boolean"#)]
#[case(json!({}), json!({"spec": {"unschedulable": 1}}), 1, r#"f:2: Node "a" cannot be read: spec.unschedulable: expected a boolean"#)]
fn what_cannot_be_planned_is_named(
    #[case] pool: Value,
    #[case] node: Value,
    #[case] pools: usize,
    #[case] error: &str,
) {
    let plan = plan(pool, node);
    assert!(plan.errors[0].to_string().starts_with(error), "{}", plan.errors[0]);
    assert_eq!(plan.pools.len(), pools);
}
