//! Runs Kubewarden's own policy-server.

use std::net::TcpStream;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use statusguard_testkit::read_yaml;

use crate::process::required_program;
use crate::{Certificate, Process, artifact, free_port, wait_until};

/// A policy at `/validate/NAME`.
#[derive(Clone)]
pub struct Served {
    /// Its name.
    pub name: String,
    /// Its annotated module.
    pub module: PathBuf,
    /// Its settings.
    pub settings: Value,
    /// Its `contextAwareResources`.
    pub readable_kinds: Value,
}

impl Served {
    /// The project's module, which may read every kind that its metadata declares.
    pub fn new(name: &str, settings: Value) -> Self {
        let readable_kinds = read_yaml("policy-metadata.yml")[0]["contextAwareResources"].take();
        let module = artifact("annotated-policy.wasm");
        Self { name: name.to_owned(), module, settings, readable_kinds }
    }

    /// What a ClusterAdmissionPolicy describes.
    pub fn of_policy(policy: &Value) -> Self {
        let (name, spec) = (policy["metadata"]["name"].as_str().unwrap(), &policy["spec"]);
        let readable_kinds = spec.get("contextAwareResources").cloned().unwrap_or(json!([]));
        Self { readable_kinds, ..Self::new(name, spec["settings"].clone()) }
    }
}

/// Starts policy-server in `folder`. With a `kubeconfig` its policies can look objects up.
pub fn policy_server(
    policies: &[Served],
    port: u16,
    tls: Option<&Certificate>,
    kubeconfig: Option<&Path>,
    folder: &Path,
) -> Process {
    let policies = policies.iter().map(|policy| {
        let entry = json!({
            "module": format!("file://{}", policy.module.display()),
            "policyMode": "protect",
            "allowedToMutate": true,
            "settings": policy.settings,
            "contextAwareResources": policy.readable_kinds,
            "hostCapabilities": ["*"],
        });
        (&policy.name, entry)
    });
    std::fs::write(folder.join("policies.yml"), Value::from_iter(policies).to_string()).unwrap();
    // With this file it does not try to fetch Sigstore's trust root.
    std::fs::write(folder.join("trust.json"), "{}").unwrap();
    if let Some(kubeconfig) = kubeconfig {
        std::fs::create_dir_all(folder.join(".kube")).unwrap();
        std::fs::copy(kubeconfig, folder.join(".kube/config")).unwrap();
    }
    let mut args = vec![
        "--addr=127.0.0.1".to_owned(),
        format!("--port={port}"),
        format!("--readiness-probe-port={}", free_port()),
        "--policies=policies.yml".to_owned(),
        "--sigstore-trust-config=trust.json".to_owned(),
        "--ignore-kubernetes-connection-failure".to_owned(),
        "--log-level=warn".to_owned(),
        // As `deploy/` has it.
        "--policy-timeout=10".to_owned(),
    ];
    if let Some(Certificate { cert, key }) = tls {
        args.extend([
            format!("--cert-file={}", cert.display()),
            format!("--key-file={}", key.display()),
        ]);
    }
    let process = Process::start(&required_program("policy-server"), args, folder);
    wait_until("policy-server listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    process
}
