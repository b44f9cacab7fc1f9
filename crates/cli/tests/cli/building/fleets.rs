//! Who receives an embedded object is a part of the change.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_testkit::{merged, needs};

use super::{CHART, Checkout, GATE, NAMESPACE, application, config};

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

/// The policy, with its binding patched.
fn bound(patch: Value) -> Value {
    let mut list = policy("on", &["dev"]);
    list["items"][1] = merged(list["items"][1].take(), patch);
    list
}

#[rstest]
#[case::first_bound(bound(json!({"subjects": []})), bound(json!({})), 1)]
#[case::no_longer_bound(bound(json!({})), bound(json!({"subjects": []})), 0)]
#[case::enforced_by_its_binding(bound(json!({})), bound(json!({"bindingOverrides": {"remediationAction": "enforce"}})), 1)]
#[case::no_longer_so(bound(json!({"bindingOverrides": {"remediationAction": "enforce"}})), bound(json!({})), 0)]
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

#[rstest]
#[case::by_name(r#"fromConfigMap \"\" \"a-site\" .Key"#, "data: {arg: b}", 2)]
#[case::by_a_pattern(r#"fromConfigMap \"\" (printf \"%s-site\" .Name) .Key"#, "data: {arg: b}", 2)]
#[case::by_lookup(r#"lookup \"v1\" \"ConfigMap\" \"\" \"a-site\""#, "data: {arg: b}", 2)]
#[case::another(r#"fromConfigMap \"\" (printf \"%s-zone\" .Name) .Key"#, "data: {arg: b}", 0)]
#[case::any_two_words(r#"fromConfigMap \"\" \"b\" (printf \"%s-%s\" .A .B)"#, "data: {arg: b}", 0)]
#[case::not_its_data(r#"fromConfigMap \"\" \"a-site\" .Key"#, "data: {arg: a}, immutable: true", 0)]
fn a_config_map_that_a_policy_reads_is_in_doubt(
    #[case] call: &str,
    #[case] fields: &str,
    #[case] code: i32,
) {
    let policy = policy("on", &[]).to_string();
    let policy = policy.replace(r#"["a"]"#, &format!(r#"["{{{{hub {call} hub}}}}"]"#));
    let site = |fields| {
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a-site}}, {fields}}}")
    };
    let checkout = Checkout::changing(
        &[("policy.json", &policy), ("site.yaml", &site("data: {arg: a}"))],
        &[("site.yaml", &site(fields))],
    );
    checkout.expect(
        GATE,
        code,
        if code == 0 { "no node" } else { "a template in policy.json may read it" },
    );
}

#[needs("kustomize", "helm")]
#[rstest]
#[case(&["dev", "prod", "test"], 2, "may place it on more clusters")]
#[case(&["dev"], 0, "no node")]
fn a_placement_counts_from_another_build(
    #[case] sets: &[&str],
    #[case] code: i32,
    #[case] said: &str,
    #[values("all.json", "patch.json")] edited: &str,
) {
    let mut list = policy("on", &["dev", "prod"]);
    let placement = list["items"].as_array_mut().unwrap().pop().unwrap();
    let listing = "resources: [all.json]";
    let checkout = Checkout::changing(
        &[
            ("policies/kustomization.yaml", listing),
            ("policies/all.json", &list.to_string()),
            (
                "placements/kustomization.yaml",
                &format!("{listing}\npatches: [{{path: patch.json}}]"),
            ),
            (
                "placements/patch.json",
                &merged(placement.clone(), json!({"spec": null})).to_string(),
            ),
            ("placements/all.json", &placement.to_string()),
        ],
        &[(&format!("placements/{edited}"), &policy("on", sets)["items"][2].to_string())],
    );
    checkout.with_renderers().expect(GATE, code, said);
}

#[rstest]
#[case("ManagedCluster", json!({"cluster.open-cluster-management.io/clusterset": "dev"}), 2)]
#[case("ManagedCluster", json!({"owner": "shop"}), 0)]
#[case("ManagedClusterSetBinding", json!({}), 2)]
fn a_cluster_may_join_a_placement(#[case] kind: &str, #[case] labels: Value, #[case] code: i32) {
    let cluster = json!({"apiVersion": "cluster.open-cluster-management.io/v1", "kind": "ManagedCluster", "metadata": {"name": "a", "namespace": "fleet"}});
    let new = merged(cluster.clone(), json!({"kind": kind, "metadata": {"labels": labels}}));
    let checkout = Checkout::changing(
        &[("policy.json", &policy("on", &["dev"]).to_string()), ("a.json", &cluster.to_string())],
        &[("a.json", &new.to_string())],
    );
    checkout.expect(GATE, code, if code == 0 { "no node" } else { "may give more clusters" });
}

#[needs("kustomize", "helm")]
#[rstest]
#[case("ManagedCluster", "labels: {a/clusterset: '{{ .Values.a }}'}", "", "may give more clusters")]
#[case("ConfigMap", "", "data: {arg: '{{ .Values.a }}'}", "may read it")]
fn a_chart_may_give_what_a_policy_depends_on(
    #[case] kind: &str,
    #[case] labels: &str,
    #[case] data: &str,
    #[case] said: &str,
) {
    let call = r#"["{{hub fromConfigMap \"\" \"site\" .Key hub}}"]"#;
    let policy = policy("on", &["dev"]).to_string().replace(r#"["a"]"#, call);
    let api = if data.is_empty() { "cluster.open-cluster-management.io/v1" } else { "v1" };
    let template =
        format!("apiVersion: {api}\nkind: {kind}\nmetadata:\n  name: site\n  {labels}\n{data}");
    let files =
        [("policy.json", &*policy), ("c/Chart.yaml", CHART), ("c/templates/a.yaml", &template)];
    let checkout = Checkout::changing(&files, &[("c/values.yaml", "a: dev")]);
    checkout.with_renderers().expect(GATE, 2, said);
}

#[test]
fn a_patch_of_a_source_that_only_the_clusters_have_is_in_doubt() {
    let patching = |pods: u32| {
        let patch = json!({"spec": {"kubeletConfig": {"maxPods": pods}}}).to_string();
        let entry = json!({"apiVersion": object()["apiVersion"], "kind": "KubeletConfig", "name": "a", "patch": patch});
        merged(sync_set("a", "Upsert", &[]), json!({"spec": {"patches": [entry]}})).to_string()
    };
    let checkout = Checkout::changing(&[("a.json", &patching(250))], &[("a.json", &patching(500))]);
    checkout.expect(GATE, 2, "does not show which pools");
}

#[rstest]
#[case("nodes", 2, "may place it on more clusters")]
#[case("web", 0, "no node")]
fn a_policy_places_what_its_application_syncs(
    #[case] path: &str,
    #[case] code: i32,
    #[case] said: &str,
) {
    let inner: Value = yaml_serde::from_str(&application(&format!("path: {path}"))).unwrap();
    let placed =
        |sets| policy("on", sets).to_string().replace(&object().to_string(), &inner.to_string());
    let files = [
        ("policy.json", &*placed(&["dev"])),
        ("nodes/a.yaml", &config("a")),
        ("web/a.yaml", NAMESPACE),
    ];
    let checkout = Checkout::changing(&files, &[("policy.json", &placed(&["dev", "prod"]))]);
    checkout.expect(GATE, code, said);
}

#[test]
fn a_generator_places_what_its_application_syncs() {
    let generator = |environment: &str| {
        let defaults = json!({"placement": {"labelSelector": {"env": environment}}});
        let policies = json!([{"name": "p", "manifests": [{"path": "app.yaml"}]}]);
        json!({"apiVersion": "policy.open-cluster-management.io/v1", "kind": "PolicyGenerator", "policyDefaults": defaults, "policies": policies}).to_string()
    };
    let files = [
        ("generator.json", &*generator("dev")),
        ("app.yaml", &application("path: nodes")),
        ("nodes/a.yaml", &config("a")),
    ];
    let checkout = Checkout::changing(&files, &[("generator.json", &generator("prod"))]);
    checkout.expect(GATE, 2, "is a PolicyGenerator");
}

#[rstest]
#[case("argument", 2, "may give more clusters")]
#[case("owner", 0, "no node")]
fn a_policy_may_read_a_clusters_label(#[case] key: &str, #[case] code: i32, #[case] said: &str) {
    let call = r#"["{{hub .ManagedClusterLabels.argument hub}}"]"#;
    let policy = policy("on", &["dev"]).to_string().replace(r#"["a"]"#, call);
    let cluster = |value: &str| {
        json!({"apiVersion": "cluster.open-cluster-management.io/v1", "kind": "ManagedCluster", "metadata": {"name": "a", "labels": {key: value}}}).to_string()
    };
    let files = [("policy.json", &*policy), ("a.json", &cluster("one"))];
    Checkout::changing(&files, &[("a.json", &cluster("two"))]).expect(GATE, code, said);
}
