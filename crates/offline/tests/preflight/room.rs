//! Whether the pods of a drained node fit elsewhere. Each worker has 64 GiB.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_offline::Pending;
use statusguard_testkit::fixtures::{kubevirt, node};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, pod};

use crate::{cordoned, having, paused, pool, preflight, rules, with_spec};

pub fn host(number: u32) -> Value {
    let name = format!("worker-{number}");
    let labels = json!({"kubernetes.io/hostname": name, "cores": (number * 8).to_string()});
    let patch =
        json!({"metadata": {"labels": labels}, "status": {"allocatable": {"memory": "64Gi"}}});
    merged(node(&name, &["worker"]), patch)
}

/// The three workers, and masters that take no pod.
pub fn cluster(changes: &[Vec<Value>]) -> Vec<Value> {
    let taints = json!({"taints": [{"key": "master", "effect": "NoSchedule"}]});
    let masters =
        (1..=3).map(|n| with_spec(node(&format!("master-{n}"), &["master"]), taints.clone()));
    let changes = changes.concat();
    let nodes = (1..=3).map(host).chain(masters);
    let is_kept =
        |node: &Value| changes.iter().all(|it| it["metadata"]["name"] != node["metadata"]["name"]);
    [Vec::from_iter(nodes.filter(is_kept)), changes].concat()
}

pub fn app(name: &str, host: u32, gibibytes: u32, spec: Value) -> Vec<Value> {
    let requests = json!({"requests": {"memory": format!("{gibibytes}Gi")}});
    let placed =
        json!({"nodeName": format!("worker-{host}"), "containers": [{"resources": requests}]});
    vec![with_spec(with_spec(pod("apps", name), placed), spec)]
}

fn plain(name: &str, host: u32, gibibytes: u32) -> Vec<Value> {
    app(name, host, gibibytes, json!({}))
}

fn machine(name: &str, host: u32, gibibytes: u32, spec: Value) -> Vec<Value> {
    let owner = json!({"kind": "VirtualMachineInstance", "name": name, "controller": true});
    let launcher = app(name, host, gibibytes, spec).remove(0);
    let instance = json!({
        "metadata": {"name": name, "namespace": "apps"},
        "spec": {"evictionStrategy": "LiveMigrate"},
        "status": {"nodeName": format!("worker-{host}")},
    });
    let migratable = having(kubevirt("VirtualMachineInstance"), &[("LiveMigratable", "True")]);
    vec![
        merged(launcher, json!({"metadata": {"ownerReferences": [owner]}})),
        merged(migratable, instance),
    ]
}

fn large(host: u32) -> Vec<Value> {
    machine("vm", host, 48, json!({}))
}

fn others_hold(gibibytes: u32) -> Vec<Value> {
    [plain("a", 2, gibibytes), plain("b", 3, gibibytes)].concat()
}

fn on(host: u32) -> Value {
    json!({"nodeSelector": {"kubernetes.io/hostname": format!("worker-{host}")}})
}

fn affinity(sort: &str, required: Value) -> Value {
    json!({"affinity": {sort: {"requiredDuringSchedulingIgnoredDuringExecution": required}}})
}

fn cores(operator: &str, value: &str) -> Value {
    let expression = json!({"key": "cores", "operator": operator, "values": [value]});
    affinity("nodeAffinity", json!({"nodeSelectorTerms": [{"matchExpressions": [expression]}]}))
}

fn towards_db(sort: &str) -> Value {
    let selector = json!({"matchLabels": {"app": "db"}});
    affinity(sort, json!([{"labelSelector": selector, "topologyKey": "kubernetes.io/hostname"}]))
}

fn at_a_time(limit: u32) -> Vec<Value> {
    vec![with_spec(pool("worker"), json!({"maxUnavailable": limit}))]
}

fn lets_go(allowed: u32) -> Vec<Value> {
    vec![budget("apps", "db", allowed)]
}

fn owned(mut objects: Vec<Value>, api_version: &str, kind: &str) -> Vec<Value> {
    let owner = json!({"apiVersion": api_version, "kind": kind, "controller": true});
    objects[0]["metadata"]["ownerReferences"] = json!([owner]);
    objects
}

fn on_local_volume(name: &str) -> Vec<Value> {
    let here = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": ["worker-1"]});
    let spec = json!({
        "claimRef": {"namespace": "apps", "name": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
    });
    let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec});
    let claim = json!({"volumes": [{"persistentVolumeClaim": {"claimName": name}}]});
    [app(name, 1, 1, claim), vec![volume]].concat()
}

fn autoscaler() -> Vec<Value> {
    let labels = json!({"metadata": {"labels": {"k8s-app": "cluster-autoscaler"}}});
    vec![merged(pod("openshift-machine-api", "autoscaler"), labels)]
}

fn asking(containers: Value) -> Vec<Value> {
    machine("vm", 1, 8, containers)
}

#[rstest]
#[case::fits(&[large(1), others_hold(16)], "")]
#[case::fits_nowhere(&[large(1), others_hold(17)], "drain-no-room")]
#[case::an_earlier_node_comes_back_empty(&[plain("a", 1, 20), plain("b", 2, 20), large(3)], "")]
#[case::earlier_nodes_get_their_pods_back(&[plain("a", 1, 40), plain("b", 2, 40), large(3)], "drain-no-room")]
#[case::a_job_may_end(&[large(1), plain("a", 2, 40), owned(plain("b", 3, 40), "batch/v1", "Job")], "")]
#[case::preempts(&[machine("vm", 1, 48, json!({"priority": 9})), others_hold(40)], "")]
#[case::never_preempts(&[machine("vm", 1, 48, json!({"priority": 9, "preemptionPolicy": "Never"})), others_hold(40)], "drain-no-room")]
#[case::each_fits_and_not_all(&[machine("x", 1, 20, json!({})), machine("y", 1, 20, json!({})), machine("z", 1, 20, json!({})), others_hold(34)], "drain-no-room")]
#[case::all_fit_if_packed_well(&[machine("x", 1, 10, json!({})), machine("y", 1, 30, json!({})), plain("a", 2, 34), plain("b", 3, 54)], "")]
#[case::room_in_its_own_wave(&[large(1), plain("b", 3, 40), at_a_time(2)], "~drain-no-room")]
#[case::each_waits_for_the_other(&[machine("x", 1, 20, json!({})), machine("y", 2, 20, json!({})), app("b", 3, 60, on(3)), at_a_time(2)], "drain-no-room drain-no-room")]
#[case::the_free_node_is_cordoned(&[large(1), plain("a", 2, 60), vec![cordoned(host(3))], at_a_time(2)], "drain-no-room ~node-unavailable")]
#[case::an_autoscaler_may_help(&[large(1), others_hold(40), autoscaler()], "~drain-no-room")]
#[case::no_autoscaler_helps_a_pinned_one(&[machine("vm", 1, 1, on(1)), autoscaler()], "drain-no-room")]
#[case::paused_pool(&[large(1), others_hold(40), vec![paused(pool("worker"))]], "~pool-paused ~drain-no-room")]
#[case::node_affinity_met(&[machine("vm", 1, 1, cores("Lt", "17"))], "")]
#[case::node_affinity_unmet(&[machine("vm", 1, 1, cores("Lt", "16"))], "drain-no-room")]
#[case::anti_affinity(&[machine("vm", 1, 1, towards_db("podAntiAffinity")), others_hold(1)], "drain-no-room")]
#[case::anti_affinity_with_a_node_left(&[machine("vm", 1, 1, towards_db("podAntiAffinity")), plain("a", 2, 1)], "")]
#[case::others_anti_affinity(&[machine("vm", 1, 1, json!({})), app("a", 2, 1, towards_db("podAntiAffinity")), app("b", 3, 1, towards_db("podAntiAffinity"))], "drain-no-room")]
#[case::neither_can_leave_the_other(&[machine("x", 1, 1, towards_db("podAffinity")), machine("y", 1, 1, towards_db("podAffinity"))], "drain-no-room drain-no-room")]
#[case::one_follows_the_other(&[machine("x", 1, 1, towards_db("podAffinity")), machine("y", 1, 1, json!({}))], "")]
#[case::a_device_that_no_other_has(&[asking(json!({"containers": [{"resources": {"requests": {"example.com/gpu": 1}}}]}))], "drain-no-room")]
#[case::init_containers_run_alone(&[asking(json!({"initContainers": [{"resources": {"requests": {"memory": "60Gi"}}}]}))], "")]
#[case::sidecars_add_up(&[asking(json!({"initContainers": [{"restartPolicy": "Always", "resources": {"requests": {"memory": "60Gi"}}}]}))], "drain-no-room")]
#[case::a_pod_just_waits(&[plain("db", 1, 48), others_hold(40)], "")]
#[case::one_pinned_pod(&[app("x", 1, 1, on(1)), app("y", 2, 1, on(2)), lets_go(1)], "")]
#[case::two_pinned_pods(&[app("x", 1, 1, on(1)), app("y", 1, 1, on(1)), lets_go(1)], "drain-no-room")]
#[case::both_may_go(&[app("x", 1, 1, on(1)), app("y", 1, 1, on(1)), lets_go(2)], "")]
#[case::local_volumes(&[on_local_volume("x"), on_local_volume("y"), lets_go(1)], "drain-no-room")]
#[case::rook_lets_a_whole_node_go(&[on_local_volume("x"), on_local_volume("y"), owned(lets_go(1), "ceph.rook.io/v1", "CephCluster")], "")]
#[case::room_for_one_of_three(&[plain("x", 1, 20), plain("y", 1, 20), plain("z", 1, 20), plain("a", 2, 40), plain("b", 3, 60), lets_go(1)], "drain-no-room")]
#[case::room_for_two_of_three(&[plain("x", 1, 20), plain("y", 1, 20), plain("z", 1, 20), others_hold(40), lets_go(1)], "")]
fn a_drain_that_waits_for_room(#[case] changes: &[Vec<Value>], #[case] expected: &str) {
    assert_eq!(rules(&preflight(&cluster(changes), None)), expected);
}

#[test]
fn the_worst_wave_is_told_with_what_it_leaves_pending() {
    let pods = [plain("a", 1, 50), plain("b", 2, 30), plain("c", 2, 20), plain("d", 3, 50)];
    let found = preflight(&cluster(&pods), None);
    let no_room = vec!["apps/b".to_owned(), "apps/c".to_owned()];
    let pending =
        Pending { wave: 2, pods: 2, machines: 0, millicores: 0, mebibytes: 50 << 10, no_room };
    assert_eq!(found.schedule.unwrap().pools.remove(1).pending, Some(pending));
}
