//! `statusguard manifests`, beside Kustomize and on a real API server.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use statusguard_e2e::{Backend, Cluster, Deployment, Webhook};
use statusguard_testkit::parse_yaml;

use crate::manual::kubewarden_crds;

const ALL: &str = "openshift,configs,lookups,kubevirt,other-kinds";

/// As kubectl reads them, which is as YAML 1.1.
fn objects(cluster: &Cluster, command: &str) -> BTreeSet<String> {
    let as_json = "kubectl annotate --local --filename=- --output=json unset- | jq --slurp .";
    let printed = cluster.shell(&format!("{command} | {as_json}")).succeed().stdout;
    let objects: Vec<Value> = serde_json::from_str(&printed).unwrap();
    assert!(objects.len() > 2, "{printed}");
    // Kustomize adds a blank line to a folded text.
    objects.iter().map(|object| object.to_string().replace(r"\n\n", r"\n")).collect()
}

#[test]
fn it_prints_what_kustomize_renders_and_the_server_takes_it() {
    let cluster = Cluster::start_bare();
    let module = Deployment::render("deploy").policies()[0]["spec"]["module"].take();
    for (folder, args) in [
        ("overlays/warn", ""),
        ("other-kinds", "--policies other-kinds"),
        ("overlays/every-group", "--policies other-kinds --api-groups '*'"),
    ] {
        assert_eq!(
            objects(&cluster, &format!("statusguard manifests --module {module} {args}")),
            objects(&cluster, &format!("kubectl kustomize deploy/{folder}")),
            "{folder}"
        );
    }

    cluster.install(&kubewarden_crds());
    // Unquoted, kubectl would read this name as a boolean.
    cluster.kubectl("create namespace no").succeed();
    let print = format!(
        "statusguard manifests --module {module} --namespace no --mode enforce --policies {ALL} \
         --api-groups example.com --pull-secret pull --registry-ca \"$HOME/tls.crt\" \
         --settings <(echo \"breakGlassGroup: o'brien\")"
    );
    cluster.shell(&format!("{print} | kubectl apply --validate=strict --filename=-")).succeed();
    cluster.kubectl("get serviceaccount statusguard --namespace no").succeed();
    let stored = cluster.kubectl("get clusteradmissionpolicies").json()["items"].take();
    assert_eq!(stored.as_array().unwrap().len(), ALL.split(',').count());

    // The API server compiles a policy's conditions only once they are in a webhook.
    let webhook = Webhook::start(Backend::Host, json!({}));
    let mut policies = parse_yaml(&cluster.shell(&print).succeed().stdout);
    policies.retain(|object| object["kind"] == "ClusterAdmissionPolicy");
    policies.iter().for_each(|policy| cluster.configure_webhook(&webhook, policy));
}
