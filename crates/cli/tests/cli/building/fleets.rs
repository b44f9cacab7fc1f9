//! Who receives an embedded object is a part of the change.

use rstest::rstest;
use serde_json::{Value, json};

use super::{Checkout, GATE, config};

fn object() -> Value {
    yaml_serde::from_str(&config("a")).unwrap()
}

fn sync_set(name: &str, mode: &str, environments: &[&str]) -> Value {
    let selector =
        json!({"matchExpressions": [{"key": "env", "operator": "In", "values": environments}]});
    let spec = json!({"resourceApplyMode": mode, "clusterDeploymentSelector": selector, "resources": [object()]});
    json!({"apiVersion": "hive.openshift.io/v1", "kind": "SelectorSyncSet", "metadata": {"name": name}, "spec": spec})
}

fn policy(state: &str, cluster_sets: &[&str]) -> Value {
    const API: &str = "policy.open-cluster-management.io/v1";
    let templates =
        json!({"object-templates": [{"complianceType": "musthave", "objectDefinition": object()}]});
    let inner = json!({"apiVersion": API, "kind": "ConfigurationPolicy", "metadata": {"name": "p"}, "spec": templates});
    let spec = json!({"disabled": state == "off", "remediationAction": "enforce", "policy-templates": [{"objectDefinition": inner}]});
    let (metadata, named) = (json!({"name": "p"}), |kind| json!({"kind": kind, "name": "p"}));
    json!({"apiVersion": "v1", "kind": "List", "items": [
        {"apiVersion": API, "kind": "Policy", "metadata": metadata, "spec": spec},
        {"apiVersion": API, "kind": "PlacementBinding", "metadata": metadata, "placementRef": named("Placement"), "subjects": [named("Policy")]},
        {"apiVersion": "cluster.open-cluster-management.io/v1beta1", "kind": "Placement", "metadata": metadata, "spec": {"clusterSets": cluster_sets}},
    ]})
}

#[rstest]
#[case::wider(sync_set("a", "Upsert", &["dev"]), sync_set("a", "Upsert", &["dev", "prod"]), 1)]
#[case::narrower(sync_set("a", "Upsert", &["dev", "prod"]), sync_set("a", "Upsert", &["dev"]), 0)]
#[case::narrower_and_pruned(sync_set("a", "Sync", &["dev", "prod"]), sync_set("a", "Sync", &["dev"]), 1)]
#[case::narrower_and_now_pruned(sync_set("a", "Upsert", &["dev", "prod"]), sync_set("a", "Sync", &["dev"]), 1)]
#[case::renamed(sync_set("a", "Sync", &["dev"]), sync_set("b", "Sync", &["dev"]), 0)]
#[case::replaced(sync_set("a", "Sync", &["dev"]), sync_set("b", "Sync", &["prod"]), 1)]
#[case::placed_wider(policy("on", &["dev"]), policy("on", &["dev", "prod"]), 1)]
#[case::placed_everywhere(policy("on", &["dev"]), policy("on", &[]), 1)]
#[case::placed_narrower(policy("on", &["dev", "prod"]), policy("on", &["dev"]), 0)]
#[case::switched_on(policy("off", &["dev"]), policy("on", &["dev"]), 1)]
#[case::switched_off(policy("on", &["dev"]), policy("off", &["dev"]), 0)]
#[case::placed_wider_while_off(policy("off", &["dev"]), policy("off", &["dev", "prod"]), 0)]
fn a_cluster_that_gains_or_loses_a_config_reboots(
    #[case] old: Value,
    #[case] new: Value,
    #[case] code: i32,
) {
    let checkout = Checkout::changing(
        &[("fleet.json", &old.to_string())],
        &[("fleet.json", &new.to_string())],
    );
    checkout.expect(GATE, code, "This change reboots");
}

#[test]
fn a_hosted_clusters_config_is_judged_and_is_not_the_dumps() {
    let config_map = |config: &str| {
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"config": config}}).to_string()
    };
    let unlabelled = config("a").replace("machineconfiguration.openshift.io/role: worker", "");
    let checkout = Checkout::changing(&[], &[("cm.json", &config_map(&unlabelled))]);
    checkout.expect(GATE, 0, "reboots no node");
    checkout.commit(&[("cm.json", &config_map(&unlabelled.replace("\"a\"", "b")))]);
    checkout.expect(GATE, 1, "reboots the nodes of worker");
    let dump = statusguard_testkit::root().join("examples/idle-cluster.yaml");
    checkout.expect(&format!("{GATE} {}", dump.display()), 2, "hosted cluster");
}

#[test]
fn a_file_of_raw_templates_is_seen() {
    let raw = json!({"object-templates-raw": json!([{"complianceType": "musthave", "objectDefinition": object()}]).to_string()});
    let checkout = Checkout::changing(&[], &[("raw.json", &raw.to_string())]);
    checkout.expect(GATE, 1, "reboots the nodes of worker");
}

#[test]
fn a_config_map_that_a_policy_reads_is_in_doubt() {
    let policy = policy("on", &[])
        .to_string()
        .replace(r#"["a"]"#, r#"["{{hub fromConfigMap \"\" \"site\" \"arg\" hub}}"]"#);
    let site = |value| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: site}}, data: {{arg: {value}}}}}"
        )
    };
    let checkout = Checkout::changing(
        &[("policy.json", &policy), ("site.yaml", &site("a"))],
        &[("site.yaml", &site("b"))],
    );
    checkout.expect(GATE, 2, "a template in policy.json may read it");
}
