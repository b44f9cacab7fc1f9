//! A change between two commits, with no cluster.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::configs::{ROLE, config, file, files as with_files};
use statusguard_testkit::merged;

use crate::cluster::{files, patch, ssh_key};
use crate::{between, reboots, summary, unjudged, warnings};

fn chrony(text: &str) -> Value {
    config("60-chrony", "worker", with_files(json!([file("/etc/chrony.conf", text)])))
}

fn infra(spec: Value) -> Value {
    let selectors = json!({
        "machineConfigSelector": {"matchExpressions": [{"key": ROLE, "operator": "In", "values": ["worker", "infra"]}]},
        "nodeSelector": {"matchLabels": {"node-role.kubernetes.io/infra": ""}},
    });
    patch("MachineConfigPool", "infra", json!({"spec": merged(selectors, spec)}))
}

#[test]
fn it_names_roles_and_causes_and_no_counts() {
    let plan =
        between(&[infra(json!({})), chrony("a")], &[infra(json!({})), chrony("b")]).plan(None, &[]);
    assert_eq!(
        summary(&plan),
        "This change reboots the nodes of infra and worker, for /etc/chrony.conf."
    );
    assert_eq!(
        Vec::from_iter(plan.pools.iter().map(|pool| (&*pool.name, pool.waves.len()))),
        [("infra", 0), ("worker", 0)]
    );
}

#[rstest]
#[case::added(None, Some(chrony("a")), Some(true))]
#[case::removed(Some(chrony("a")), None, Some(true))]
#[case::for_a_role_with_no_pool_in_git(None, Some(config("60-a", "gpu", files(&["/etc/a"]))), Some(true))]
#[case::moved_to_another_role(Some(chrony("a")), Some(merged(chrony("a"), json!({"metadata": {"labels": {ROLE: "master"}}}))), Some(true))]
#[case::renamed(Some(chrony("a")), Some(merged(chrony("a"), json!({"metadata": {"name": "61-time"}}))), Some(false))]
#[case::annotated(Some(chrony("a")), Some(merged(chrony("a"), json!({"metadata": {"annotations": {"a": "b"}}}))), Some(false))]
#[case::a_key(
    Some(config("99-ssh", "worker", ssh_key("a"))),
    Some(config("99-ssh", "worker", ssh_key("b"))),
    Some(false)
)]
#[case::a_limit(Some(infra(json!({}))), Some(infra(json!({"maxUnavailable": 3}))), Some(false))]
#[case::a_pause(Some(infra(json!({}))), Some(infra(json!({"paused": true}))), Some(false))]
#[case::a_pause_lifted(Some(infra(json!({"paused": true}))), Some(infra(json!({}))), None)]
#[case::other_nodes(Some(infra(json!({}))), Some(infra(json!({"nodeSelector": {"matchLabels": {"a": "b"}}}))), None)]
#[case::a_directive(None, Some(merged(chrony("a"), json!({"spec": {"$patch": "replace"}}))), None)]
#[case::only_a_role(None, Some(merged(chrony("a"), json!({"spec": null}))), None)]
#[case::a_pool_deleted(Some(infra(json!({}))), None, None)]
#[case::a_role_to_fill_in(None, Some(config("60-a", "${ROLE}", files(&["/etc/a"]))), None)]
#[case::from_a_vault(None, Some(config("60-a", "worker", json!({"kernelType": "<path:kv/nodes#kernel>"}))), None)]
fn one_object(
    #[case] old: Option<Value>,
    #[case] new: Option<Value>,
    #[case] answer: Option<bool>,
) {
    let plan = between(old.as_slice(), new.as_slice()).plan(None, &[]);
    assert_eq!(reboots(&plan), answer, "{} {}", summary(&plan), unjudged(&plan));
    assert_eq!(plan.unjudged.is_empty(), answer.is_some());
}

#[rstest]
#[case("/etc/chrony.conf", false)]
#[case("/etc/other.conf", true)]
fn a_later_config_hides_an_edit_of_its_own_file(#[case] path: &str, #[case] answer: bool) {
    let later = config("99-later", "worker", files(&[path]));
    let plan = between(&[chrony("a"), later.clone()], &[chrony("b"), later]).plan(None, &[]);
    assert_eq!(reboots(&plan), Some(answer));
}

#[test]
fn what_cannot_be_judged_is_not_mentioned_while_it_is_left_alone() {
    let template = config("60-a", "${ROLE}", files(&["/etc/a"]));
    let plan = between(
        std::slice::from_ref(&template),
        &[
            template.clone(),
            infra(
                json!({"nodeSelector": null, "machineConfigSelector": null, "maxUnavailable": 2}),
            ),
        ],
    )
    .plan(None, &[]);
    assert_eq!(
        (summary(&plan), warnings(&plan)),
        ("This change reboots no node.".into(), "".into())
    );
}

#[rstest]
#[case(Some("4.15"), Some(true))]
#[case(Some("4.16"), Some(false))]
#[case(None, Some(false))]
fn the_release_decides_and_an_unknown_one_is_said(
    #[case] release: Option<&str>,
    #[case] answer: Option<bool>,
) {
    let network = config("60-net", "worker", files(&["/etc/nmstate/openshift/a.yml"]));
    let plan = between(&[], &[network]).on(release.map(|it| it.parse().unwrap())).plan(None, &[]);
    assert_eq!(reboots(&plan), answer);
    assert_eq!(warnings(&plan).contains("give --release"), release.is_none());
}
