use rstest::rstest;
use serde_json::{Value, json};
use statusguard::condition::Condition;
use statusguard::pool::{
    Configuration, Fleet, MachineConfigPool, NodeState, PoolError, PoolStatus,
};
use statusguard_testkit::fixtures;
use statusguard_testkit::merged;

use crate::{NEW, OLD, at, node, nodes, pool, shown, typed};

#[rstest]
#[case("", "done healthy")]
#[case("updated", "done healthy updated ready")]
#[case("updated cordoned", "done updated unavailable")]
#[case("updated Ready=Unknown", "done updated unavailable")]
#[case("updated DiskPressure=True", "done updated unavailable")]
#[case("updated NetworkUnavailable=Unknown", "done updated unavailable")]
#[case("updated MemoryPressure=True", "done healthy updated ready")]
#[case("updated state=Working", "healthy unavailable")]
#[case("updated state=Degraded", "healthy degraded unavailable")]
#[case("updated currentImage=a desiredImage=a", "done healthy")]
#[case("updated currentImage=a", "healthy unavailable")]
#[case("desiredConfig=rendered-b", "healthy unavailable")]
#[case("currentConfig= desiredConfig=", "healthy unavailable")]
#[case("silent", "healthy unavailable")]
#[case("failing", "healthy degraded failing")]
#[case("failing state=Unreconcilable", "healthy degraded failing")]
#[case("failing cordoned", "degraded failing unavailable")]
fn classification(#[case] traits: &str, #[case] expected: &str) {
    let node = node("a", "worker", traits);
    let node = NodeState::of(&node);
    let classes = [
        ("done", node.is_done()),
        ("healthy", node.is_healthy()),
        ("degraded", node.is_degraded()),
        ("failing", node.is_failing()),
        ("updated", node.is_updated(NEW)),
        ("ready", node.is_ready(NEW)),
        ("unavailable", node.is_unavailable()),
    ];
    let holding: Vec<_> =
        classes.iter().filter(|(_, holds)| *holds).map(|(name, _)| *name).collect();
    assert_eq!(holding.join(" "), expected);
}

#[rstest]
#[case("worker", "", "worker")]
#[case("worker+infra", "", "infra")]
#[case("worker+master", "", "master")]
#[case("master+infra", "", "master")]
#[case("worker+infra+gpu", "", "contested by gpu infra")]
#[case("worker", "os=windows", "")]
#[case("other", "", "")]
fn membership(#[case] roles: &str, #[case] traits: &str, #[case] expected: &str) {
    let mut pools =
        Vec::from(["worker", "master", "infra", "gpu"].map(|name| pool(name, json!({}))));
    pools.push(pool("selects-nothing", json!({"nodeSelector": {"matchLabels": null}})));
    let node = node("a", roles, traits);
    let fleet = Fleet::new(&pools, [&node]).unwrap();
    let owners = pools
        .iter()
        .filter(|pool| !fleet.members(pool).is_empty())
        .map(|pool| pool.name().to_owned());
    let contested =
        fleet.contested().iter().map(|node| format!("contested by {}", node.pools.join(" ")));
    assert_eq!(owners.chain(contested).collect::<String>(), expected);
}

fn selecting(operator: &str, values: Value) -> MachineConfigPool {
    let expression =
        json!({"key": "topology.kubernetes.io/zone", "operator": operator, "values": values});
    pool("worker", json!({"nodeSelector": {"matchExpressions": [expression]}}))
}

#[rstest]
#[case("In", json!(["a"]), "n0")]
#[case("NotIn", json!(["a"]), "n1 n2")]
#[case("Exists", json!([]), "n0 n1")]
#[case("DoesNotExist", json!([]), "n2")]
fn selector_operators(#[case] operator: &str, #[case] values: Value, #[case] expected: &str) {
    let (pool, nodes) = (selecting(operator, values), nodes("worker", "zone=a,zone=b,"));
    let fleet = Fleet::new([&pool], &nodes).unwrap();
    assert_eq!(
        Vec::from_iter(fleet.members(&pool).iter().map(|node| node.name())).join(" "),
        expected
    );
}

#[test]
fn one_bad_selector_stops_every_pool() {
    let error =
        Fleet::new(&[pool("master", json!({})), selecting("In", json!([]))], []).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the nodeSelector of pool worker has no values, which In and NotIn need"
    );
}

fn status(pool: &MachineConfigPool, traits: &str) -> Result<Option<PoolStatus>, PoolError> {
    Fleet::new([pool], &nodes("worker", traits)).unwrap().status(pool, &at(0))
}

#[rstest]
#[case::full(
    false,
    "updated,updated",
    NEW,
    "True||All nodes are updated with MachineConfig rendered-b",
    "False||",
    "all 2 nodes are at latest configuration rendered-b"
)]
#[case::full_and_paused(
    true,
    "updated",
    NEW,
    "True||All nodes are updated with MachineConfig rendered-b",
    "False||",
    "all 1 nodes are at latest configuration rendered-b"
)]
#[case::not_ready(
    false,
    "updated,updated cordoned",
    OLD,
    "False||",
    "True||All nodes are updating to MachineConfig rendered-b",
    "2 (ready 1) out of 2 nodes are updating to latest configuration rendered-b"
)]
#[case::paused(
    true,
    "updated,",
    OLD,
    "False||",
    "False||Pool is paused; will not update to MachineConfig rendered-b",
    "<unknown>"
)]
fn progress(
    #[case] paused: bool,
    #[case] traits: &str,
    #[case] reached: &str,
    #[case] updated: &str,
    #[case] updating: &str,
    #[case] summary: &str,
) {
    let mut pool = pool("worker", json!({"paused": paused}));
    pool.metadata.generation = Some(9);
    let status = status(&pool, traits).unwrap().unwrap();
    assert_eq!(
        (status.configuration.name.as_str(), status.observed_generation),
        (reached, Some(9))
    );
    assert_eq!(
        [shown(&status.conditions, "Updated"), shown(&status.conditions, "Updating")],
        [updated, updating]
    );
    assert_eq!(shown(&status.conditions, "Degraded"), "False||");
    pool.status = Some(status);
    assert_eq!(pool.summary(), summary);
}

#[test]
fn degraded_follows_the_nodes_and_the_render() {
    let mut pool = pool("worker", json!({}));
    pool.status = status(&pool, "failing,,failing reason=disk").unwrap();
    let conditions = &pool.status.as_ref().unwrap().conditions;
    let nodes = r#"Node n0 is reporting: "no drain", Node n2 is reporting: "disk""#;
    assert_eq!(
        shown(conditions, "NodeDegraded"),
        format!("True|2 nodes are reporting degraded status on sync|{nodes}")
    );
    assert!(conditions.is_true("Degraded"));
    assert!(pool.summary().starts_with("pool is degraded because nodes fail with \"2 nodes"));

    let render = Condition::new("RenderDegraded", true).with_reason("Bad").with_message("no base");
    pool.status.as_mut().unwrap().conditions.set(render, &at(0));
    pool.status = status(&pool, "updated").unwrap();
    let conditions = &pool.status.as_ref().unwrap().conditions;
    assert_eq!(
        (shown(conditions, "NodeDegraded").as_str(), conditions.is_true("Degraded")),
        ("False||", true)
    );
    assert_eq!(pool.summary(), r#"pool is degraded because rendering fails with "Bad": "no base""#);
}

#[test]
fn with_no_target_there_is_no_status() {
    assert_eq!(status(&pool("worker", json!({"configuration": null})), ""), Ok(None));
}

#[test]
fn an_image_built_pool_is_refused() {
    let mut pool = pool("worker", json!({}));
    let error = status(&pool, "desiredImage=a").unwrap_err();
    assert_eq!(
        error.to_string(),
        "pool worker is built on the cluster as an image, which is out of scope"
    );
    pool.metadata.labels = typed(json!({"machineconfiguration.openshift.io/layering-enabled": ""}));
    assert_eq!(Fleet::new([&pool], []).unwrap().rollout(&pool).unwrap_err(), error);

    let with_built = |name| Fleet::new([&pool], []).unwrap().with_image_built([name]);
    assert_eq!(with_built("worker").rollout(&pool).unwrap_err(), error);
    assert!(with_built("infra").rollout(&pool).is_ok());
}

#[test]
fn retargeting_changes_the_target_and_nothing_else() {
    let unmodelled =
        json!({"x": 1, "spec": {"x": 2, "configuration": {"x": 3}}, "status": {"x": 4}});
    let stored = merged(fixtures::pool("worker"), unmodelled);
    let pool: MachineConfigPool = typed(stored.clone());
    for rendered in
        [Configuration::new(NEW, ["00-base"]), Configuration::new(OLD, ["00-base", "01-new"])]
    {
        let expected = merged(stored.clone(), json!({"spec": {"configuration": rendered}}));
        assert_eq!(json!(pool.retargeted(&rendered)), expected);
    }
    assert_eq!(pool.retargeted(&pool.spec.configuration), None);
    assert_eq!(pool.retargeted(&Configuration::default()), None);
}
