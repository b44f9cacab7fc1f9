//! What reading a large dump costs, beside jq and yq only counting its items.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use statusguard_testkit::fixtures::{TIME, condition};
use statusguard_testkit::merged;
use statusguard_testkit::preflight::{budget, ready_cluster};
use tempfile::TempDir;

use crate::command::measure_program;
use crate::preflight::real_sized_node;
use crate::{built, percentile, table};

const PODS_PER_NODE: usize = 75;
const REPLICAS: usize = 3;
const RUNS: usize = 3;
const NOT_READY: i32 = 1;

#[derive(Clone, Copy)]
enum Format {
    Json,
    Yaml,
}

pub fn run() {
    table(
        "preflight on pods of real size, by wall time",
        "pods | format | input, MB | seconds | peak MB | share of the input | other tool | its seconds | its peak MB | ratio",
    );
    row(30_000, Format::Json, Some("jq"));
    row(30_000, Format::Yaml, Some("yq"));
    // Those tools would need more memory than most machines have.
    row(150_000, Format::Json, None);
    row(150_000, Format::Yaml, None);
}

fn row(pods: usize, format: Format, other_tool: Option<&str>) {
    let folder = TempDir::new().unwrap();
    let name = match format {
        Format::Json => "json",
        Format::Yaml => "yaml",
    };
    let dump = folder.path().join("dump").with_extension(name);
    let megabytes = write_list(&dump, format, cluster(pods)) as f64 / 1e6;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    // In turns, so that a busy spell of the machine falls on both.
    for _ in 0..RUNS {
        let mut preflight = Command::new(built("release/statusguard"));
        ours.push(measure_program(preflight.arg("preflight").arg(&dump), NOT_READY));
        let count = |tool| measure_program(Command::new(tool).arg(".items | length").arg(&dump), 0);
        theirs.extend(other_tool.map(count));
    }
    let (seconds, peak) = medians(&ours);
    let compared = other_tool.map_or("| | |".to_owned(), |tool| {
        let (its_seconds, its_peak) = medians(&theirs);
        format!("{tool} | {its_seconds:.1} | {its_peak:.0} | {:.1}", its_seconds / seconds)
    });
    let share = 100. * peak / megabytes;
    println!(
        "| {pods} | {name} | {megabytes:.0} | {seconds:.2} | {peak:.0} | {share:.1}% | {compared} |"
    );
}

/// Seconds, and MB.
fn medians(runs: &[(f64, f64)]) -> (f64, f64) {
    let (mut seconds, mut mebibytes): (Vec<_>, Vec<_>) = runs.iter().copied().unzip();
    (percentile(&mut seconds, 0.5), percentile(&mut mebibytes, 0.5) * 1.048_576)
}

/// As `oc get -o json` and `-o yaml` print a List.
fn write_list(path: &Path, format: Format, objects: impl Iterator<Item = Value>) -> u64 {
    let mut file = BufWriter::new(File::create(path).unwrap());
    let (start, between, end) = match format {
        Format::Json => (
            "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n",
            ",\n",
            "\n    ],\n    \"kind\": \"List\"\n}\n",
        ),
        Format::Yaml => ("apiVersion: v1\nitems:\n", "", "kind: List\n"),
    };
    for (index, object) in objects.enumerate() {
        let item = match format {
            Format::Json => format!("    {object:#}").replace('\n', "\n    ").replace("  ", "    "),
            Format::Yaml => yaml_serde::to_string(&[object]).unwrap(),
        };
        write!(file, "{}{item}", if index == 0 { start } else { between }).unwrap();
    }
    file.write_all(end.as_bytes()).unwrap();
    file.into_inner().unwrap().metadata().unwrap().len()
}

/// Every tenth application has a budget, and every hundredth budget holds its pods.
fn cluster(pods: usize) -> impl Iterator<Item = Value> {
    let nodes = pods / PODS_PER_NODE;
    let budgets = (0..pods / REPLICAS).step_by(10).map(|app| {
        let (namespace, name) = names_of(app);
        let selector = json!({"spec": {"selector": {"matchLabels": {"app": name}}}});
        merged(budget(&namespace, &name, u32::from(app % 1000 != 0)), selector)
    });
    let workers = (0..nodes).map(|node| real_sized_node(&format!("node-{node}")));
    let pods = (0..pods).map(move |pod| real_sized_pod(pod, &format!("node-{}", pod % nodes)));
    ready_cluster().into_iter().chain(workers).chain(budgets).chain(pods)
}

fn names_of(app: usize) -> (String, String) {
    (format!("team-{}", app / 10), format!("orders-api-{app}"))
}

fn hash(seed: usize) -> String {
    format!("{:016x}", (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn uid(seed: usize) -> String {
    format!("{0:.8}-4c1e-4b7a-9d52-{0:.12}", hash(seed))
}

/// A Deployment's pod with a sidecar, as OpenShift stores it: 8 KB in YAML, and 20 KB in JSON.
fn real_sized_pod(index: usize, node: &str) -> Value {
    let app = index / REPLICAS;
    let (namespace, name) = names_of(app);
    let replica_set = format!("{name}-{:.9}", hash(app));
    let address = format!("10.{}.{}.{}", 128 + (index >> 16), (index >> 8) % 256, index % 256);
    let network = json!({"default": {
        "ip_addresses": [format!("{address}/23")],
        "mac_address": "0a:58:0a:80:02:1c",
        "gateway_ips": ["10.128.2.1"],
        "routes": (["10.128.0.0/14", "172.30.0.0/16", "100.64.0.0/16"].map(|to| json!({"dest": to, "nextHop": "10.128.2.1"}))),
    }});
    let status = json!([{"name": "ovn-kubernetes", "interface": "eth0", "ips": [address], "default": true, "dns": {}}]);
    let toleration = |key| json!({"effect": "NoExecute", "key": format!("node.kubernetes.io/{key}"), "operator": "Exists", "tolerationSeconds": 300});
    let projected =
        |name, key| json!({"configMap": {"items": [{"key": key, "path": key}], "name": name}});
    let conditions =
        ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"];
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "annotations": {
                "k8s.ovn.org/pod-networks": network.to_string(),
                "k8s.v1.cni.cncf.io/network-status": format!("{status:#}"),
                "openshift.io/scc": "restricted-v2",
                "seccomp.security.alpha.kubernetes.io/pod": "runtime/default",
            },
            "creationTimestamp": TIME,
            "generateName": format!("{replica_set}-"),
            "labels": {"app": name, "app.kubernetes.io/name": name, "app.kubernetes.io/part-of": namespace, "pod-template-hash": &hash(app)[..9]},
            "name": format!("{replica_set}-{:.5}", hash(index)),
            "namespace": namespace,
            "ownerReferences": [{"apiVersion": "apps/v1", "blockOwnerDeletion": true, "controller": true, "kind": "ReplicaSet", "name": replica_set, "uid": uid(app)}],
            "resourceVersion": (40_000_000 + index).to_string(),
            "uid": uid(index),
        },
        "spec": {
            "containers": [container("app", app, 12), container("proxy", 0, 3)],
            "dnsPolicy": "ClusterFirst",
            "enableServiceLinks": true,
            "imagePullSecrets": [{"name": "default-dockercfg-x7k2p"}],
            "nodeName": node,
            "nodeSelector": {"node-role.kubernetes.io/worker": ""},
            "preemptionPolicy": "PreemptLowerPriority",
            "priority": 0,
            "restartPolicy": "Always",
            "schedulerName": "default-scheduler",
            "securityContext": {"fsGroup": 1_000_680_000, "seLinuxOptions": {"level": "s0:c26,c15"}, "seccompProfile": {"type": "RuntimeDefault"}},
            "serviceAccount": "default",
            "serviceAccountName": "default",
            "terminationGracePeriodSeconds": 30,
            "tolerations": (["not-ready", "unreachable", "memory-pressure"].map(toleration)),
            "volumes": [
                {"configMap": {"defaultMode": 420, "name": name}, "name": "config"},
                {"name": "kube-api-access", "projected": {"defaultMode": 420, "sources": [
                    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
                    projected("kube-root-ca.crt", "ca.crt"),
                    projected("openshift-service-ca.crt", "service-ca.crt"),
                ]}},
            ],
        },
        "status": {
            "conditions": conditions.map(|type_| condition(type_, "True")),
            "containerStatuses": [container_status("app", app, index), container_status("proxy", 0, index)],
            "hostIP": "10.0.12.34",
            "phase": "Running",
            "podIP": address,
            "podIPs": [{"ip": address}],
            "qosClass": "Burstable",
            "startTime": TIME,
        },
    })
}

fn image(name: &str, app: usize) -> String {
    format!("registry.example/shop/{name}@sha256:{}", hash(app).repeat(4))
}

fn container(name: &str, app: usize, variables: usize) -> Value {
    let variable = |n| json!({"name": format!("SETTING_{n}"), "value": hash(app + n)});
    let probe = json!({"failureThreshold": 3, "httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"}, "periodSeconds": 10, "successThreshold": 1, "timeoutSeconds": 1});
    json!({
        "args": ["--listen=:8080", "--config=/etc/app/config.yaml"],
        "env": Value::from_iter((0..variables).map(variable)),
        "image": image(name, app),
        "imagePullPolicy": "IfNotPresent",
        "livenessProbe": probe,
        "name": name,
        "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
        "readinessProbe": probe,
        "resources": {"limits": {"memory": "1Gi"}, "requests": {"cpu": format!("{}m", 10 + app % 90), "memory": format!("{}Mi", 64 + app % 512)}},
        "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": true, "runAsUser": 1_000_680_000},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
        "volumeMounts": [
            {"mountPath": "/etc/app", "name": "config"},
            {"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "name": "kube-api-access", "readOnly": true},
        ],
    })
}

fn container_status(name: &str, app: usize, pod: usize) -> Value {
    json!({
        "containerID": format!("cri-o://{}", hash(pod).repeat(4)),
        "image": image(name, app),
        "imageID": image(name, app),
        "lastState": {},
        "name": name,
        "ready": true,
        "restartCount": 0,
        "started": true,
        "state": {"running": {"startedAt": TIME}},
    })
}
