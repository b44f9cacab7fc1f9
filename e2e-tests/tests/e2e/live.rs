//! `--live`, against a real API server with RBAC.

use std::net::TcpListener;
use std::path::PathBuf;

use serde_json::{Value, json};
use statusguard_e2e::{Certificate, Cluster, free_port, open_crd, wait_until};
use statusguard_testkit::fixtures::node;
use statusguard_testkit::preflight::{budget, pod, ready_cluster};
use statusguard_testkit::{Run, merged, read_yaml};
use tempfile::TempDir;

/// More than a page.
const EXTRA_NODES: usize = 510;

/// `KUBECONFIG` names the test cluster's file, unless the script sets it.
fn run(cluster: &Cluster, script: &str) -> Run {
    let output = cluster.shell(&format!("{script} && echo 0 >&2 || echo $? >&2")).run();
    let (stderr, code) = output.stderr.split_at(output.stderr.len() - "0\n".len());
    Run { code: code.trim().parse().unwrap(), stdout: output.stdout, stderr: stderr.to_owned() }
}

/// Writes variations of the admin's kubeconfig.
struct Kubeconfigs {
    folder: TempDir,
    admin: Value,
}

impl Kubeconfigs {
    fn of(cluster: &Cluster) -> Self {
        Self { folder: TempDir::new().unwrap(), admin: read_yaml(cluster.kubeconfig()).remove(0) }
    }

    fn with(&self, name: &str, pointer: &str, value: Value) -> PathBuf {
        let (mut config, path) = (self.admin.clone(), self.folder.path().join(name));
        *config.pointer_mut(pointer).unwrap() = value;
        std::fs::write(&path, config.to_string()).unwrap();
        path
    }

    /// For a new service account that may list these resources, and do nothing else.
    fn of_reader(&self, cluster: &Cluster, name: &str, resources: &str) -> String {
        for command in [
            format!("create serviceaccount {name}"),
            format!("create clusterrole {name} --verb=list --resource={resources}"),
            format!(
                "create clusterrolebinding {name} --clusterrole={name} --serviceaccount=default:{name}"
            ),
        ] {
            cluster.kubectl(&command).succeed();
        }
        let first = resources.split(',').next().unwrap();
        let can = format!("auth can-i list {first} --as=system:serviceaccount:default:{name}");
        wait_until("the role applies", || cluster.kubectl(&can).run().succeeded);
        let token = cluster.kubectl(&format!("create token {name}")).succeed().stdout;
        format!(
            "--live --kubeconfig {}",
            self.with(name, "/users/0/user/token", token.trim().into()).display()
        )
    }
}

fn stored_cluster() -> Cluster {
    let cluster = Cluster::start();
    for object in ready_cluster().into_iter().filter(|it| it["metadata"]["namespace"].is_null()) {
        if object["kind"] == "Node" {
            cluster.kubectl("create").manifest(&object).succeed();
        } else {
            cluster.store(&object);
        }
    }
    for (namespace, allowed) in [("held", 0), ("free", 1)] {
        cluster.kubectl(&format!("create namespace {namespace}")).succeed();
        cluster.kubectl(&format!("create serviceaccount default -n {namespace}")).succeed();
        for object in [pod(namespace, "db-0"), budget(namespace, "db", allowed)] {
            cluster.kubectl("create").manifest(&object).succeed();
            let status = json!({"status": object["status"]});
            cluster.kubectl("patch --subresource=status").manifest(&object).merge(status).succeed();
        }
    }
    cluster
}

fn levels(report: &Value) -> Value {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|found| json!([found["rule"], found["level"]])).collect()
}

#[test]
fn it_answers_as_a_dump_does_with_no_more_rights_than_it_needs() {
    let cluster = stored_cluster();
    let configs = Kubeconfigs::of(&cluster);
    let nodes = (0..EXTRA_NODES).map(|n| node(&format!("extra-{n}"), &["worker"]));
    cluster
        .kubectl("create")
        .manifest(&json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(nodes)}))
        .succeed();
    let reader = configs.of_reader(
        &cluster,
        "reader",
        "clusterversions,clusteroperators,machineconfigpools,nodes,poddisruptionbudgets",
    );

    let dumped = run(
        &cluster,
        "kubectl get clusterversion,mcp,nodes -o yaml | statusguard plan - --format=json",
    )
    .json();
    let plan = run(&cluster, &format!("statusguard plan {reader} --format=json"));
    assert_eq!((plan.code, &plan.json()["nodes"]), (0, &json!(EXTRA_NODES + 6)));
    assert_eq!(plan.json()["pools"], dumped["pools"]);

    let check = run(&cluster, &format!("statusguard check examples/downgrade.yaml {reader}"));
    assert!(check.code == 1 && check.stdout.contains("[update-downgrade]"), "{}", check.stderr);

    let no_pods = run(&cluster, &format!("statusguard preflight {reader} --format=json")).json();
    assert_eq!(
        (levels(&no_pods), &no_pods["ready"]),
        (json!([["drain-budget", "warn"]]), &json!(false))
    );
    let not_checked = no_pods["notChecked"].as_array().unwrap();
    for kind in ["MachineConfig", "KubeletConfig", "ImageDigestMirrorSet", "Pod"] {
        assert!(not_checked.contains(&json!(kind)), "{kind}: {not_checked:?}");
    }
    assert!(!not_checked.contains(&json!("Node")), "{not_checked:?}");
    let text = run(&cluster, &format!("statusguard preflight {reader}")).stdout;
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(
        text.starts_with("Cannot tell") && text.contains("you may not list pods in namespace held"),
        "{text}"
    );

    // The pods of the namespace whose budget has room are never asked for.
    cluster.kubectl("create role pods -n held --verb=list --resource=pods").succeed();
    cluster
        .kubectl("create rolebinding pods -n held --role=pods --serviceaccount=default:reader")
        .succeed();
    let with_pods = || run(&cluster, &format!("statusguard preflight {reader} --format=json"));
    wait_until("the pods can be read", || with_pods().code == 1);
    assert_eq!(levels(&with_pods().json()), json!([["drain-budget", "deny"]]));
    // A pod that never finishes terminating may be in any other namespace.
    assert!(with_pods().json()["notChecked"].as_array().unwrap().contains(&json!("Pod")));

    let stranger = configs.of_reader(&cluster, "stranger", "configmaps");
    run(&cluster, &format!("statusguard preflight {stranger}"))
        .assert_failed_with("you may not list clusterversions");
    run(&cluster, &format!("statusguard plan {stranger}"))
        .assert_failed_with("you may not list machineconfigpools");
    let blind = run(
        &cluster,
        &format!("statusguard check examples/downgrade.yaml {stranger} --format=json"),
    );
    assert!(
        blind.json()["notChecked"].as_array().unwrap().contains(&json!("ClusterVersion")),
        "{}",
        blind.stdout
    );

    let audit = std::fs::read_to_string(cluster.audit_log()).unwrap();
    assert!(
        !audit.contains(r#""user":{"username":"system:serviceaccount:default:"#),
        "it tried to write"
    );

    cluster.kubectl("delete crd virtualmachineinstances.kubevirt.io").succeed();
    let plugin = run(&cluster, "kubectl statusguard preflight --live --context test");
    let text = Vec::from_iter(plugin.stdout.split_whitespace()).join(" ");
    assert!(
        plugin.code == 1 && text.contains("does not serve virtualmachineinstances"),
        "{text}{}",
        plugin.stderr
    );
}

#[test]
fn check_finds_the_partner_and_the_definition_of_another_kind() {
    let cluster = Cluster::start_bare();
    let mut crd = open_crd("example.com", "Cactus", "cacti");
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    cluster.install(&[crd]);
    let cactus =
        json!({"apiVersion": "example.com/v1", "kind": "Cactus", "metadata": {"name": "a"}});
    cluster.kubectl("create").manifest(&cactus).succeed();
    let manifest = merged(cactus, json!({"status": {"watered": true}}));
    let settings = json!({"otherKinds": [{"group": "example.com", "kind": "*"}]});
    let script = format!(
        "statusguard check - --live --format=json --settings <(echo '{settings}') <<<'{manifest}'"
    );
    let object = &run(&cluster, &script).json()["objects"][0];
    assert_eq!(
        (&object["judgedAs"], levels(object)),
        (&json!("merge"), json!([["status-via-main", "deny"]]))
    );
}

#[test]
fn it_logs_in_exactly_when_kubectl_does() {
    let cluster = Cluster::start();
    let configs = Kubeconfigs::of(&cluster);
    let token = configs.admin["users"][0]["user"]["token"].as_str().unwrap();
    let file = configs.folder.path().join("token");
    for (inline, in_file, logs_in) in [
        (None, format!("{token}\n"), true),
        (Some("stale"), token.to_owned(), true),
        (Some(token), "stale".to_owned(), false),
        (Some(token), String::new(), true),
    ] {
        std::fs::write(&file, &in_file).unwrap();
        let user = json!({"token": inline, "tokenFile": file});
        let config = configs.with("user", "/users/0/user", user);
        let with = |command| run(&cluster, &format!("{command} --kubeconfig {}", config.display()));
        let (theirs, ours) = (with("kubectl get nodes"), with("statusguard plan --live"));
        let logged_in = (theirs.code == 0, !ours.stderr.contains("401"));
        assert_eq!(logged_in, (logs_in, logs_in), "{inline:?} and {in_file:?}: {}", ours.stderr);
    }
}

#[test]
fn a_cluster_that_cannot_be_read_is_an_error_with_its_cause() {
    let cluster = Cluster::start_bare();
    let configs = Kubeconfigs::of(&cluster);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let (server, user) = ("/clusters/0/cluster/server", "/users/0/user");
    let stranger = Certificate::generate(configs.folder.path()).cert;
    let plugin = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "false", "env": [{"name": "KEY", "value": "marked"}]});
    for (pointer, value, cause) in [
        (server, json!(format!("https://127.0.0.1:{}", free_port())), "Connection refused"),
        (server, json!(format!("https://{}", silent.local_addr().unwrap())), "no answer within 3s"),
        ("/clusters/0/cluster/certificate-authority", json!(stranger), "certificate"),
        (user, json!({"token": "marked"}), "has expired; log in again"),
        (user, json!({}), "anonymous user"),
        (user, json!({"exec": plugin}), "credential plugin"),
        ("/users", json!({"token": "marked"}), "is no valid kubeconfig"),
        ("/current-context", json!("gone"), r#"has no context "gone""#),
    ] {
        let file = configs.with("broken", pointer, value);
        for command in ["preflight", "plan", "check examples/downgrade.yaml"] {
            let flags = format!("--live --request-timeout 3s --kubeconfig {}", file.display());
            let failed = run(&cluster, &format!("statusguard {command} {flags}"));
            failed.assert_failed_with(cause);
            assert!(!failed.stderr.contains("marked"), "{}", failed.stderr);
        }
    }
    // As in kubectl, the first file to set a value wins, and one that is not there is passed over.
    let first = configs.with("first", "/current-context", json!("gone"));
    let listed =
        format!("KUBECONFIG=missing:{}:$KUBECONFIG statusguard preflight --live", first.display());
    run(&cluster, &listed).assert_failed_with(r#"has no context "gone""#);
    run(&cluster, &format!("{listed} --context test"))
        .assert_failed_with("does not serve clusterversions");
}
