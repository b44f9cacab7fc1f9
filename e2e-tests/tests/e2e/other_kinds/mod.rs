//! `deploy/other-kinds` on a plain API server.

mod conditions;
mod controllers;
mod manual;
mod routing;

use serde_json::{Value, json};
use statusguard::Settings;
use statusguard_e2e::{Backend, Cluster, Deployment, Webhook, wait_until};
use statusguard_testkit::merged;
use statusguard_testkit::other_kinds::built_in;

/// With every group routed to it, only its conditions keep a write from the policy.
const FOLDER: &str = "deploy/overlays/every-group";

/// The policy, running with the account, the rights and the conditions that it is deployed with.
pub struct Deployed {
    pub webhook: Webhook,
    pub cluster: Cluster,
    policy: Value,
}

impl Deployed {
    pub fn start(backend: Backend) -> Self {
        let (cluster, deployment) = (Cluster::start_bare(), Deployment::render(FOLDER));
        let webhook = deployment.serve(&cluster, backend);
        // A write that went unjudged must not pass for one with no finding.
        let strict = json!({"spec": {"failurePolicy": "Fail", "timeoutSeconds": 30}});
        let policy = merged(deployment.policies().remove(0), strict);
        let deployed = Self { webhook, cluster, policy };
        deployed.configure(json!({}));
        deployed.cluster.wait_for_guard(probe());
        deployed
    }

    /// Registers the deployed policy with a patch of its spec, and does not wait.
    fn configure(&self, patch: Value) {
        let policy = merged(self.policy.clone(), json!({"spec": patch}));
        self.cluster.configure_webhook(&self.webhook, &policy);
    }

    /// From now on every write reaches the policy.
    pub fn remove_conditions(&self) {
        self.configure(json!({"matchConditions": null, "namespaceSelector": null}));
        wait_until("the conditions are gone", || {
            let create = self.cluster.kubectl("create --dry-run=server").by("anyone");
            create.arg(break_glass()).manifest(&probe()).run().stderr.contains("[status-on-create]")
        });
    }
}

/// A creation that loses its status.
fn probe() -> Value {
    let sample = built_in("Deployment");
    merged(sample.manifest("probe"), json!({"status": sample.status}))
}

fn break_glass() -> String {
    format!("--as-group={}", Settings::default().break_glass_group())
}
