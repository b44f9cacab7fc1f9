//! **Internal.** Any release may change this crate.
//!
//! The objects that install statusguard, built from the table of kinds. `statusguard manifests`
//! prints them, and `make generate` writes them to `deploy/`.

mod other_kinds;
mod policy;
pub mod routing;

use serde_json::{Map, Value, json};

pub use policy::Policy;

/// The namespace of a default Kubewarden installation.
pub const DEFAULT_NAMESPACE: &str = "kubewarden";
/// The policy-server of the charts that the manual pins.
pub const SERVER_IMAGE: &str = "ghcr.io/kubewarden/policy-server:v1.35.0";
/// The name of the PolicyServer and of its account.
const SERVER: &str = "statusguard";
const KUBEWARDEN: &str = "policies.kubewarden.io/v1";

/// What differs from one cluster to the next.
pub struct Install {
    /// The module's address. `deploy/` leaves it to a Kustomize component.
    pub module: Option<String>,
    /// The namespace that Kubewarden runs in.
    pub namespace: String,
    pub mode: Mode,
    /// The admin's valid settings, as written. Their `mode` and `lookups` are not used.
    pub settings: Map<String, Value>,
    /// What [`Policy::OtherKinds`] judges beside the built-in groups.
    pub api_groups: Vec<String>,
    pub server_image: String,
    /// The Secret with which the module is pulled.
    pub pull_secret: Option<String>,
    /// The host of the module's registry, and its CA's certificates in PEM.
    pub registry_ca: Option<(String, Vec<String>)>,
}

/// The `mode` setting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Warn,
    Enforce,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warn => "warn",
            Self::Enforce => "enforce",
        }
    }
}

impl Install {
    /// An install beside a default Kubewarden, with no settings.
    pub fn new(mode: Mode) -> Self {
        Self {
            module: None,
            namespace: DEFAULT_NAMESPACE.to_owned(),
            mode,
            settings: Map::new(),
            api_groups: Vec::new(),
            server_image: SERVER_IMAGE.to_owned(),
            pull_secret: None,
            registry_ca: None,
        }
    }

    /// Everything for these policies. One starts to work once it is applied, so they come last.
    pub fn objects(&self, policies: &[Policy]) -> Vec<Value> {
        let chosen = || Policy::ALL.into_iter().filter(|policy| policies.contains(policy));
        let mut objects = vec![self.service_account()];
        objects.extend(chosen().flat_map(|policy| self.access(policy)));
        objects.push(self.server());
        objects.extend(chosen().map(|policy| self.policy(policy)));
        objects
    }

    /// The server's account, which may read only what [`Self::access`] grants it.
    pub fn service_account(&self) -> Value {
        let mut metadata = metadata(SERVER, "server");
        metadata["namespace"] = json!(self.namespace);
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
    }

    /// An upgrade drains the server's nodes too, and nothing here may block that. So the
    /// anti-affinity is only preferred, and there is no disruption budget: it would refuse every
    /// eviction while a pod is unready, as one is when it cannot pull the module.
    pub fn server(&self) -> Value {
        let own_pods = json!({"app.kubernetes.io/instance": format!("policy-server-{SERVER}")});
        let apart = json!({
            "weight": 100,
            "podAffinityTerm": {
                "topologyKey": "kubernetes.io/hostname",
                "labelSelector": {"matchLabels": own_pods},
            },
        });
        let mut spec = json!({
            "image": self.server_image,
            "serviceAccountName": SERVER,
            "replicas": 2,
            "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [apart]}},
            // An evaluation timeout is a denial. With this above the policies' own timeout, the
            // API server gives up first, and lets the write through.
            "env": [{"name": "KUBEWARDEN_POLICY_TIMEOUT", "value": "10"}],
            "requests": {"cpu": "50m", "memory": "128Mi"},
        });
        if let Some(secret) = &self.pull_secret {
            spec["imagePullSecret"] = json!(secret);
        }
        if let Some((host, certificates)) = &self.registry_ca {
            spec["sourceAuthorities"] = json!({host: certificates});
        }
        let metadata = metadata(SERVER, "server");
        json!({"apiVersion": KUBEWARDEN, "kind": "PolicyServer", "metadata": metadata, "spec": spec})
    }
}

fn metadata(name: &str, component: &str) -> Value {
    json!({
        "name": name,
        "labels": {
            "app.kubernetes.io/name": "statusguard",
            "app.kubernetes.io/component": component,
            "app.kubernetes.io/version": env!("CARGO_PKG_VERSION"),
        },
    })
}
