//! A folder of `deploy/`, rendered by kustomize and put in front of a test cluster.

use std::process::Command;

use serde_json::{Value, json};
use statusguard_testkit::{merged, parse_yaml, root};
use tempfile::TempDir;

use crate::process::required_program;
use crate::{Backend, Cluster, Served, Webhook};

/// The objects of one folder.
pub struct Deployment(Vec<Value>);

impl Deployment {
    /// Renders a folder such as `deploy/openshift`.
    pub fn render(folder: &str) -> Self {
        let mut kustomize = Command::new(required_program("kubectl"));
        let output = kustomize.arg("kustomize").arg(root().join(folder)).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self(parse_yaml(str::from_utf8(&output.stdout).unwrap()))
    }

    /// Renders a kustomization that has `deploy` beside it.
    pub fn render_overlay(kustomization: &Value) -> Self {
        let folder = TempDir::new().unwrap();
        std::os::unix::fs::symlink(root().join("deploy"), folder.path().join("deploy")).unwrap();
        std::fs::write(folder.path().join("kustomization.yaml"), kustomization.to_string())
            .unwrap();
        Self::render(folder.path().to_str().unwrap())
    }

    /// Its objects of one kind.
    pub fn of_kind(&self, kind: &str) -> Vec<Value> {
        self.0.iter().filter(|object| object["kind"] == kind).cloned().collect()
    }

    /// Its policy objects.
    pub fn policies(&self) -> Vec<Value> {
        self.of_kind("ClusterAdmissionPolicy")
    }

    /// Creates its service account and its roles, and serves its policies as that account.
    pub fn serve(&self, cluster: &Cluster, backend: Backend) -> Webhook {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kubewarden"}});
        let access =
            ["ServiceAccount", "ClusterRole", "ClusterRoleBinding"].map(|kind| self.of_kind(kind));
        let items = [vec![namespace], access.concat()].concat();
        cluster
            .kubectl("apply")
            .manifest(&json!({"apiVersion": "v1", "kind": "List", "items": items}))
            .succeed();
        let server = self.of_kind("PolicyServer").remove(0);
        let account = server["spec"]["serviceAccountName"].as_str().unwrap();
        let served = self.policies().iter().map(Served::of_policy).collect();
        Webhook::serving(backend, served, Some(&cluster.kubeconfig_of("kubewarden", account)))
    }

    /// Registers its policies, with `spec` merged into each. It must have the one for OpenShift.
    pub fn register(&self, cluster: &Cluster, webhook: &Webhook, spec: Value) {
        let mut policies = self.policies();
        // The probe for this one shows that the API server has taken up the earlier ones too.
        policies.sort_by_key(|policy| policy["metadata"]["name"] == "statusguard-openshift");
        let mut policies = policies.into_iter().map(|policy| merged(policy, json!({"spec": spec})));
        let last = policies.next_back().unwrap();
        policies.for_each(|policy| cluster.configure_webhook(webhook, &policy));
        cluster.register_policy(webhook, &last);
    }
}
