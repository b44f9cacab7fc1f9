//! Holds the search for room to kube-scheduler, on random clusters.
//!
//! The clusters share one control plane. Each has its own namespace, and a taint that keeps the
//! others' pods away. The scheduler fills it, `preflight` foresees the drain of one wave, and then
//! that wave is drained.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use kube::Client;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use statusguard_e2e::{Cluster, Process, required_program};
use statusguard_testkit::fixtures::{ADMIN, node, version};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{pod, pool_of};

use crate::eviction::send;

const CLUSTERS: usize = 40;
const HOSTNAME: &str = "kubernetes.io/hostname";
const ZONE: &str = "example.com/zone";
const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

fn any_node() -> impl Strategy<Value = Value> {
    let labels = (select(vec!["a", "b"]), select(vec!["ssd", "hdd"]), 1..4u8);
    let sizes = (select(vec!["4", "8"]), select(vec!["16Gi", "32Gi"]), select(vec![0u8, 0, 2]));
    (labels, sizes, prop::bool::weighted(0.2)).prop_map(
        |((zone, disk, rack), (cpu, memory, gpus), is_tainted)| {
            let taints = is_tainted.then(|| json!({"key": "special", "value": "yes", "effect": "NoSchedule"}));
            let room = json!({"cpu": cpu, "memory": memory, "pods": "8", "example.com/gpu": gpus.to_string()});
            json!({
                "metadata": {"labels": {ZONE: zone, "disk": disk, "rack": rack.to_string()}},
                "spec": {"taints": Vec::from_iter(taints)},
                "status": {"allocatable": room, "capacity": room},
            })
        },
    )
}

/// A merge patch for the spec of a pod.
fn any_spec() -> impl Strategy<Value = Value> {
    let on_nodes = |key, operator, values: &[&str]| {
        let terms =
            json!([{"matchExpressions": [{"key": key, "operator": operator, "values": values}]}]);
        json!({"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}})
    };
    let towards = |sort: &str, app, key| {
        let term = json!({"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key});
        json!({"affinity": {sort: {REQUIRED: [term]}}})
    };
    let memory = |amount| json!({"requests": {"memory": amount}});
    let constraints = vec![
        json!({"nodeSelector": {"disk": "ssd"}}),
        on_nodes(ZONE, "NotIn", &["a"]),
        on_nodes("rack", "Gt", &["1"]),
        towards("podAntiAffinity", "app-0", HOSTNAME),
        towards("podAntiAffinity", "app-1", HOSTNAME),
        towards("podAntiAffinity", "app-2", ZONE),
        towards("podAffinity", "app-3", ZONE),
        json!({"tolerations": [{"key": "special", "value": "yes"}]}),
        json!({"priorityClassName": "high"}),
        json!({"priorityClassName": "patient"}),
        json!({"initContainers": [{"name": "init", "image": "init", "resources": memory("6Gi")}]}),
        json!({"initContainers": [{"name": "side", "image": "side", "restartPolicy": "Always", "resources": memory("1Gi")}]}),
        // Stands for a volume on the node that the pod first gets.
        json!({"hostname": "local"}),
    ];
    let requests =
        (select(vec!["100m", "500m", "1", "2.5"]), select(vec!["512Mi", "2Gi", "5G", "9Gi"]));
    let rare = || prop::bool::weighted(0.1);
    (requests, rare(), rare(), vec(select(constraints), 0..3)).prop_map(
        |((cpu, memory), has_gpu, has_port, constraints)| {
            let gpus = json!({"example.com/gpu": u8::from(has_gpu)});
            let resources = json!({"requests": merged(json!({"cpu": cpu, "memory": memory}), gpus.clone()), "limits": gpus});
            let ports = Vec::from_iter(has_port.then(|| json!({"containerPort": 80, "hostPort": 80})));
            let container = json!({"name": "app", "image": "app", "resources": resources, "ports": ports});
            let spec = json!({"nodeName": null, "terminationGracePeriodSeconds": 0, "containers": [container]});
            constraints.into_iter().fold(spec, merged)
        },
    )
}

fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

fn pods_of(object: &Value) -> String {
    format!("/api/v1/namespaces/{}/pods", object["metadata"]["namespace"].as_str().unwrap())
}

fn full_name(pod: &Value) -> String {
    format!("{}/{}", pod["metadata"]["namespace"].as_str().unwrap(), name(pod))
}

fn push(list: &mut Value, item: Value) {
    *list = Value::from_iter(list.as_array().into_iter().flatten().cloned().chain([item]));
}

struct Api(Client);

impl Api {
    async fn create(&self, collection: &str, object: &Value) -> Value {
        send(&self.0, "POST", collection, object).await.unwrap()
    }

    async fn list(&self, resource: &str, kind: &str) -> Vec<Value> {
        let list = send(&self.0, "GET", &format!("/api/v1/{resource}"), &json!({})).await.unwrap();
        let typed = |item: &Value| merged(item.clone(), json!({"apiVersion": "v1", "kind": kind}));
        list["items"].as_array().unwrap().iter().map(typed).collect()
    }

    async fn replace(&self, collection: &str, object: &Value) {
        send(&self.0, "PUT", &format!("{collection}/{}", name(object)), object).await.unwrap();
    }

    async fn delete(&self, pod: &Value) {
        let path = format!("{}/{}", pods_of(pod), name(pod));
        send(&self.0, "DELETE", &path, &json!({"gracePeriodSeconds": 0})).await.unwrap();
    }

    /// The pods, once each has been tried and none has moved for longer than the scheduler backs off.
    async fn settled_pods(&self) -> Vec<Value> {
        let (start, mut changed, mut placed) = (Instant::now(), Instant::now(), Vec::new());
        loop {
            assert!(start.elapsed() < Duration::from_secs(300), "the scheduler does not settle");
            let pods = self.list("pods", "Pod").await;
            let now = Vec::from_iter(pods.iter().map(|pod| pod["spec"]["nodeName"].clone()));
            if now != placed || pods.iter().any(|pod| pod["status"]["conditions"].is_null()) {
                (placed, changed) = (now, Instant::now());
            } else if changed.elapsed() > Duration::from_secs(4) {
                return pods;
            }
            tokio::time::sleep(Duration::from_millis(700)).await;
        }
    }

    /// Makes a cluster's nodes and pods, and returns the pods as they were sent.
    async fn fill(
        &self,
        namespace: &str,
        nodes: Vec<Value>,
        apps: Vec<(Value, usize)>,
    ) -> Vec<Value> {
        let named = |name: &str| json!({"metadata": {"name": name}});
        self.create("/api/v1/namespaces", &named(namespace)).await;
        self.create(&format!("/api/v1/namespaces/{namespace}/serviceaccounts"), &named("default"))
            .await;
        for (number, patch) in nodes.into_iter().enumerate() {
            let own = format!("{namespace}-{number}");
            let metadata =
                json!({"metadata": {"resourceVersion": null, "labels": {HOSTNAME: own}}});
            let mut wanted = merged(merged(node(&own, &["worker"]), patch), metadata);
            push(&mut wanted["spec"]["taints"], json!({"key": namespace, "effect": "NoSchedule"}));
            let mut created = self.create("/api/v1/nodes", &wanted).await;
            // The server taints a new node as not ready.
            created["spec"] = wanted["spec"].take();
            self.replace("/api/v1/nodes", &created).await;
        }
        let mut pods = Vec::new();
        for (number, (mut spec, replicas)) in apps.into_iter().enumerate() {
            push(&mut spec["tolerations"], json!({"key": namespace, "operator": "Exists"}));
            let app = format!("app-{number}");
            let patch = json!({"metadata": {"labels": {"app": app}}, "spec": spec, "status": null});
            for replica in 0..replicas {
                pods.push(merged(pod(namespace, &format!("{app}-{replica}")), patch.clone()));
            }
        }
        for pod in &pods {
            self.create(&pods_of(pod), pod).await;
        }
        pods
    }

    /// Binds a claim to a volume that only this node has. Returns the volume, and the pod's patch.
    async fn local_volume(&self, pod: &Value) -> (Value, Value) {
        let (namespace, own) = (pod["metadata"]["namespace"].as_str().unwrap(), name(pod));
        let here = json!({"key": HOSTNAME, "operator": "In", "values": [pod["spec"]["nodeName"]]});
        let (volume_name, size) = (format!("{namespace}-{own}"), json!({"storage": "1Gi"}));
        let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": volume_name}, "spec": {
            "accessModes": ["ReadWriteOnce"], "capacity": size, "local": {"path": "/data"},
            "claimRef": {"namespace": namespace, "name": own},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
        }});
        self.create("/api/v1/persistentvolumes", &volume).await;
        let claim = json!({
            "metadata": {"name": own, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
            "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": size}, "volumeName": volume_name},
        });
        self.create(&format!("/api/v1/namespaces/{namespace}/persistentvolumeclaims"), &claim)
            .await;
        (
            volume,
            json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": own}}]}}),
        )
    }
}

fn start_scheduler(cluster: &Cluster, folder: &std::path::Path) -> Process {
    let configuration = json!({
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": cluster.kubeconfig(), "qps": 1000, "burst": 1000},
        "leaderElection": {"leaderElect": false},
        "podMaxBackoffSeconds": 1,
    });
    std::fs::write(folder.join("scheduler.json"), configuration.to_string()).unwrap();
    let args = ["--config=scheduler.json", "--secure-port=0", "--bind-address=127.0.0.1"];
    Process::start(&required_program("kube-scheduler"), args, folder)
}

/// What `preflight` says would be pending, if the nodes with the label `wave` were one pool.
fn foreseen(cluster: &Cluster, objects: Vec<Value>) -> Value {
    let spec = json!({"nodeSelector": {"matchLabels": {"wave": ""}}, "maxUnavailable": "100%"});
    let pool = merged(
        merged(pool_of("worker", 0), json!({"spec": {"nodeSelector": null}})),
        json!({"spec": spec}),
    );
    let items = [objects, vec![version(), pool_of("master", 0), pool]].concat();
    let dump = json!({"apiVersion": "v1", "kind": "List", "items": items});
    // The script ignores the argument that comes with the input.
    let output = cluster.shell("statusguard preflight - --format=json").manifest(&dump).run();
    let report: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    assert_eq!(report["schedule"]["waves"], 1, "{report}");
    report["schedule"]["pools"][0]["pending"].clone()
}

#[tokio::test(flavor = "multi_thread")]
async fn no_pod_without_room_is_scheduled_and_most_that_stay_pending_are_foreseen() {
    let (cluster, folder) = (Cluster::start_bare(), tempfile::tempdir().unwrap());
    let _scheduler = start_scheduler(&cluster, folder.path());
    let api = Api(cluster.client(ADMIN).await);
    for (own, policy) in [("high", "PreemptLowerPriority"), ("patient", "Never")] {
        let class = json!({"metadata": {"name": own}, "value": 1000, "preemptionPolicy": policy});
        api.create("/apis/scheduling.k8s.io/v1/priorityclasses", &class).await;
    }
    let shape = (vec(any_node(), 3..7), vec((any_spec(), 1..5usize), 4..10));
    let mut random = TestRunner::deterministic();
    let namespaces = Vec::from_iter((0..CLUSTERS).map(|number| format!("c{number}")));
    let mut templates = Vec::new();
    for namespace in &namespaces {
        let (nodes, apps) = shape.new_tree(&mut random).unwrap().current();
        templates.extend(api.fill(namespace, nodes, apps).await);
    }
    // A pod that has no node yet would compete with those of the wave.
    for pod in api.settled_pods().await.iter().filter(|pod| pod["spec"]["nodeName"].is_null()) {
        api.delete(pod).await;
    }

    let (mut nodes, pods) = (api.list("nodes", "Node").await, api.list("pods", "Pod").await);
    let (mut forecasts, mut evicted) = (Vec::new(), Vec::new());
    for (number, namespace) in namespaces.iter().enumerate() {
        let wave = Vec::from_iter((0..=number % 2).map(|node| format!("{namespace}-{node}")));
        let mut objects = Vec::new();
        for node in nodes.iter_mut().filter(|node| name(node).starts_with(&format!("{namespace}-")))
        {
            let is_drained = wave.iter().any(|own| own == name(node));
            objects.push(merged(
                node.clone(),
                json!({"metadata": {"labels": {"wave": is_drained.then_some("")}}}),
            ));
            node["spec"]["unschedulable"] = is_drained.into();
        }
        for pod in pods.iter().filter(|pod| pod["metadata"]["namespace"] == *namespace) {
            let mut patch = json!({});
            if wave.iter().any(|node| pod["spec"]["nodeName"] == *node) {
                if pod["spec"]["hostname"] == "local" {
                    let volume;
                    (volume, patch) = api.local_volume(pod).await;
                    objects.push(volume);
                }
                let template = templates.iter().find(|it| full_name(it) == full_name(pod)).unwrap();
                evicted.push(merged(template.clone(), patch.clone()));
            }
            objects.push(merged(pod.clone(), patch));
        }
        forecasts.push(foreseen(&cluster, objects));
    }

    for node in nodes.iter().filter(|node| node["spec"]["unschedulable"] == true) {
        api.replace("/api/v1/nodes", node).await;
    }
    for pod in &evicted {
        api.delete(pod).await;
    }
    for pod in &evicted {
        api.create(&pods_of(pod), pod).await;
    }
    let after = api.settled_pods().await;
    let running = after.iter().filter(|pod| !pod["spec"]["nodeName"].is_null());
    let running = BTreeSet::from_iter(running.map(full_name));
    let (mut pending, mut counted, mut said, mut named) = (0, 0, 0, 0);
    for (namespace, forecast) in namespaces.iter().zip(&forecasts) {
        for pod in forecast["noRoom"].as_array().into_iter().flatten() {
            assert!(!running.contains(pod.as_str().unwrap()), "{pod} was scheduled");
            named += 1;
        }
        // A pod that was preempted is as good as pending.
        let own = pods.iter().filter(|pod| pod["metadata"]["namespace"] == *namespace);
        let left = own.filter(|pod| !running.contains(&full_name(pod))).count() as u64;
        let estimate = forecast["pods"].as_u64().unwrap_or_default();
        (pending, counted, said) = (pending + left, counted + left.min(estimate), said + estimate);
    }
    let moved = evicted.len();
    println!(
        "{moved} evicted, {pending} pending, {said} estimated, {counted} foreseen, {named} named"
    );
    assert!(pending > 50 && named > 50 && pending < moved as u64, "the clusters test too little");
    assert!(counted * 10 >= pending * 9, "{counted} of {pending} were foreseen");
    assert!(said * 10 <= pending * 12, "{said} were said to be pending, and {pending} were");
}
