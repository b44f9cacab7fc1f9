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
    objects.iter().map(Value::to_string).collect()
}

#[test]
fn kubectl_reads_each_name_as_it_was_given() {
    let cluster = Cluster::start_bare();
    let long = format!("{}  two  spaces: on ", "word ".repeat(30));
    let names = [
        "ops - on",
        "1_000",
        "a: no",
        "y",
        "Off",
        "~",
        "0o17",
        "017",
        "0x1F",
        "1e3",
        "1:30",
        ".inf",
        "2026-01-02",
        "=",
        "<<",
        "#a",
        " a",
        "o'brien \"x\" \\",
        "é\u{2028}",
        "a\nb",
        &long,
    ];
    for name in names {
        let settings = json!({"breakGlassGroup": name, "controllers": [{"group": name}]});
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, settings.to_string()).unwrap();
        let command = format!(
            "statusguard manifests --module a.example/b --policies configs --settings {}",
            file.path().display()
        );
        let objects = objects(&cluster, &command);
        let policy = objects.iter().find(|object| object.contains("matchConditions")).unwrap();
        let spec = serde_json::from_str::<Value>(policy).unwrap()["spec"].take();
        assert_eq!(spec["settings"]["breakGlassGroup"], name);
        assert_eq!(spec["settings"]["controllers"], settings["controllers"]);
        let condition = spec["matchConditions"][0]["expression"].as_str().unwrap();
        assert!(condition.contains(&format!("({} in ", json!(name))), "{condition}");
    }
}

#[test]
fn it_prints_what_kustomize_renders_and_the_server_takes_it() {
    let cluster = Cluster::start_bare();
    let module = Deployment::render("deploy").policies()[0]["spec"]["module"].take();
    for (folder, args) in [
        (".", "--mode enforce"),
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
