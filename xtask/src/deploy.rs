//! The generated files of `deploy/`: its bases, and the component with the module's address.

use anyhow::Result;
use serde_json::{Value, json};
use statusguard_install::{Install, Mode, Policy};

use crate::{Metadata, yaml};

pub(crate) fn files(metadata: &Metadata) -> Result<Vec<(String, String)>> {
    let install = Install::new(Mode::Enforce);
    let server = [
        ("policy-server.yaml", vec![install.server()]),
        ("service-account.yaml", vec![install.service_account()]),
    ];
    let mut files = base("server", server)?;
    for policy in Policy::ALL {
        let install =
            Install::new(if policy == Policy::OtherKinds { Mode::Warn } else { Mode::Enforce });
        let objects = [
            ("policy.yaml", vec![install.policy(policy)]),
            ("access.yaml", install.access(policy)),
        ];
        files.extend(base(policy.name(), objects)?);
    }
    let component = yaml(&[module_component(metadata)?])?;
    files.push(("deploy/components/module/kustomization.yaml".to_owned(), component));
    Ok(files)
}

/// A folder of `deploy/base`: each file that has objects, and the kustomization that lists them.
fn base(folder: &str, files: [(&str, Vec<Value>); 2]) -> Result<Vec<(String, String)>> {
    let mut files = Vec::from_iter(files.into_iter().filter(|(_, objects)| !objects.is_empty()));
    let kustomization = json!({
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": Value::from_iter(files.iter().map(|(name, _)| *name)),
    });
    files.push(("kustomization.yaml", vec![kustomization]));
    let path = |name| format!("deploy/base/{folder}/{name}");
    files.into_iter().map(|(name, objects)| Ok((path(name), yaml(&objects)?))).collect()
}

/// Gives every policy in `deploy/` the module's address.
fn module_component(metadata: &Metadata) -> Result<Value> {
    let module = format!("registry://{}", metadata.image()?);
    let patch = json!([{"op": "add", "path": "/spec/module", "value": module}]);
    Ok(json!({
        "apiVersion": "kustomize.config.k8s.io/v1alpha1",
        "kind": "Component",
        "patches": [{"target": {"kind": "ClusterAdmissionPolicy"}, "patch": serde_saphyr::to_string(&patch)?}],
    }))
}
