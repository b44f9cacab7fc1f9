//! Kubernetes' own controllers behind the policy, which enforces and sees every write.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use statusguard_e2e::{Backend, Cluster, Process, Webhook, required_program, wait_until};
use statusguard_testkit::merged;
use statusguard_testkit::other_kinds::built_ins;
use tempfile::TempDir;

use super::Deployed;

const ACCOUNTS: &str = "system:serviceaccount:kube-system:";

/// Each controller gets a service account of its own, as in a real cluster.
fn start_controller_manager(cluster: &Cluster, folder: &TempDir) -> Process {
    let admins = std::fs::read_to_string(cluster.kubeconfig()).unwrap();
    let mut kubeconfig: Value = serde_json::from_str(&admins).unwrap();
    kubeconfig["users"][0]["user"]["as"] = "system:kube-controller-manager".into();
    std::fs::write(folder.path().join("kubeconfig"), kubeconfig.to_string()).unwrap();
    let args = "--kubeconfig=kubeconfig --use-service-account-credentials --leader-elect=false \
                --bind-address=127.0.0.1 --secure-port=0 --flex-volume-plugin-dir=plugins";
    let program = required_program("kube-controller-manager");
    Process::start(&program, args.split_whitespace(), folder.path())
}

/// Stands in for the kubelet: a pod that never restarts succeeds, and any other becomes ready.
fn run_pods(cluster: &Cluster) {
    let pending = cluster.kubectl("get pods -n work --field-selector=status.phase=Pending").json();
    for pod in pending["items"].as_array().unwrap() {
        let status = match pod["spec"]["restartPolicy"].as_str() {
            Some("Never") => json!({"phase": "Succeeded"}),
            _ => json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}),
        };
        let report = cluster.kubectl("patch pod -n work --subresource=status");
        let report =
            report.arg(pod["metadata"]["name"].as_str().unwrap()).by("system:node:worker-1");
        // A controller may have deleted the pod by now. A denial would be in the audit log.
        report.merge(json!({"status": status})).run();
    }
}

#[test]
fn a_rollout_a_job_and_a_namespaces_deletion_lose_nothing() {
    let mut deployed = Deployed::start(Backend::Host);
    let settings = merged(deployed.policy["spec"]["settings"].clone(), json!({"mode": "enforce"}));
    deployed.webhook = Webhook::start_in(&deployed.cluster, Backend::Host, settings);
    deployed.remove_conditions();
    let (cluster, folder) = (&deployed.cluster, TempDir::new().unwrap());
    let _controllers = start_controller_manager(cluster, &folder);
    let kubectl = |args: &str| cluster.kubectl(args).arg("--namespace=work");
    let run_pods_until = |what: &str, check: &str| {
        wait_until(what, || {
            run_pods(cluster);
            kubectl(check).run().succeeded
        });
    };
    cluster.kubectl("create namespace work").succeed();
    wait_until("pods have an account", || kubectl("get serviceaccount default").run().succeeded);

    // One of each kind sets the other controllers to work too.
    let others =
        built_ins().iter().filter(|sample| !["Deployment", "Job"].contains(&sample.kind()));
    let others = others
        .map(|sample| merged(sample.manifest("demo"), json!({"metadata": {"labels": {"a": "b"}}})));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": Value::from_iter(others)});
    kubectl("create").manifest(&list).succeed();
    kubectl("create deployment web --image=web:1 --replicas=2").succeed();
    kubectl("expose deployment web --port=80").succeed();
    run_pods_until("it is available", "rollout status deployment web --timeout=1s");
    kubectl("set image deployment web web=web:2").succeed();
    run_pods_until("it has rolled out", "rollout status deployment web --revision=2 --timeout=1s");
    kubectl("create job once --image=once:1").succeed();
    run_pods_until("the job is done", "wait job once --for=condition=Complete --timeout=1s");

    let forged = kubectl("patch job once").merge(json!({"status": {"failed": 1}})).run();
    assert!(!forged.succeeded && forged.stderr.contains("[status-via-main]"), "{forged:?}");

    cluster.kubectl("delete namespace work --wait=false").succeed();
    wait_until("the namespace is gone", || {
        kubectl("get namespace work --ignore-not-found").succeed().stdout.is_empty()
    });

    let Judged { writes, findings } = judged(cluster);
    println!("{} writes were judged", writes.values().sum::<usize>());
    for write in [
        "deployment-controller deployments/status",
        "deployment-controller replicasets",
        "replicaset-controller pods",
        "replicaset-controller replicasets/status",
        "job-controller jobs/status",
        "job-controller pods",
        "namespace-controller namespaces/status",
    ] {
        assert!(writes.contains_key(&format!("{ACCOUNTS}{write}")), "{write}: {writes:#?}");
    }
    assert_eq!(findings, BTreeSet::new());
}

/// The writes of Kubernetes' own users that the policy answered, by the audit log.
#[derive(Default)]
struct Judged {
    /// How many, by user and resource.
    writes: BTreeMap<String, usize>,
    /// Denials and warnings alike, and any failure of the webhook.
    findings: BTreeSet<String>,
}

fn judged(cluster: &Cluster) -> Judged {
    let (log, mut judged) =
        (std::fs::read_to_string(cluster.audit_log()).unwrap(), Judged::default());
    // The last line may be half written.
    for line in log.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        let event: Value = serde_json::from_str(line).unwrap();
        let user = event.get("impersonatedUser").unwrap_or(&event["user"])["username"].as_str();
        let Some(user) = user.filter(|user| user.starts_with("system:")) else { continue };
        let resource = ["resource", "subresource"].map(|key| event["objectRef"][key].as_str());
        let write = format!("{user} {}", Vec::from_iter(resource.into_iter().flatten()).join("/"));
        for (key, value) in event["annotations"].as_object().into_iter().flatten() {
            if key == "mutation.webhook.admission.k8s.io/round_0_index_0" {
                *judged.writes.entry(write.clone()).or_default() += 1;
            } else if key.starts_with("clusterwide-statusguard") {
                judged.findings.insert(format!("{write}: {key}: {value}"));
            }
        }
        let message = &event["responseStatus"]["message"];
        if message.as_str().is_some_and(|message| message.contains("webhook")) {
            judged.findings.insert(format!("{write}: {message}"));
        }
    }
    judged
}
