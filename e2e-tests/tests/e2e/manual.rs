//! Runs the manual's commands as written. A `text` block after an `sh` block is what it prints.
//!
//! Commands that build, or that need OpenShift or the network, are not run. Set `KUBEWARDEN_CRDS` to
//! a folder with Kubewarden's own CRDs, to apply the manifests against those.

use serde_json::{Value, json};
use statusguard::Kind;
use statusguard_e2e::{Backend, Cluster, Deployment, Webhook, open_crd, wait_until};
use statusguard_testkit::fixtures::{kubevirt, node, operator, pool, version};
use statusguard_testkit::{entries, markdown, merged, needs, parse_yaml, read_yaml, scenes};

use crate::lookups::stage::Stage;

pub fn kubewarden_crds() -> Vec<Value> {
    match std::env::var_os("KUBEWARDEN_CRDS") {
        Some(folder) => entries(folder.as_ref()).iter().flat_map(read_yaml).collect(),
        None => Vec::from(
            [
                ("PolicyServer", "policyservers"),
                ("ClusterAdmissionPolicy", "clusteradmissionpolicies"),
            ]
            .map(|(kind, plural)| open_crd("policies.kubewarden.io", kind, plural)),
        ),
    }
}

fn guarded_cluster(deployment: &str) -> (Cluster, Webhook) {
    guarded_by(&Deployment::render(deployment))
}

fn guarded_by(deployment: &Deployment) -> (Cluster, Webhook) {
    let cluster = Cluster::start();
    cluster.install(&kubewarden_crds());
    cluster.kubectl("create namespace kubevirt").succeed();
    cluster.kubectl("create").manifest(&node("worker-1", &["worker"])).succeed();
    let installation = json!({"metadata": {"name": "kubevirt", "namespace": "kubevirt"}});
    for object in [
        pool("worker"),
        version(),
        operator(),
        merged(kubevirt(Kind::KubeVirt.name()), installation),
    ] {
        cluster.store(&object);
    }
    let webhook = deployment.serve(&cluster, Backend::Host);
    // A busy test machine may need more than the deployed two seconds.
    deployment.register(&cluster, &webhook, json!({"timeoutSeconds": 30}));
    (cluster, webhook)
}

/// kwctl may be missing, so its commands have a test of their own.
pub fn run_page(cluster: &Cluster, page: &str) {
    const LEFT_OUT: [&str; 6] = ["make", "cargo", "kwctl", "helm", "oc", "curl"];
    run_commands(cluster, page, |program| !LEFT_OUT.contains(&program));
}

fn run_commands(cluster: &Cluster, page: &str, is_chosen: fn(&str) -> bool) {
    let (blocks, mut ran) = (markdown::blocks(page.as_ref()), 0);
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.language == "sh") {
        if !is_chosen(block.text.split_whitespace().next().unwrap()) {
            continue;
        }
        let output = cluster.shell(&block.text).run();
        let printed = format!("{}{}", output.stderr, output.stdout);
        match blocks.get(index + 1).filter(|next| next.language == "text") {
            Some(expected) => {
                assert!(printed.contains(&expected.text), "{page}: {}\n{printed}", block.text)
            }
            None => assert!(output.succeeded, "{page}: {}\n{printed}", block.text),
        }
        ran += 1;
    }
    assert!(ran > 0, "{page}");
}

fn install_pages_yaml(containing: &str) -> Value {
    let blocks = markdown::blocks("docs/install.md".as_ref());
    parse_yaml(&blocks.iter().find(|block| block.text.contains(containing)).unwrap().text).remove(0)
}

/// `oc adm node-logs` begins each line with a node's name, and the last line may be unfinished.
fn count_with_node_names(cluster: &Cluster) {
    let blocks = markdown::blocks("docs/install.md".as_ref());
    let at = blocks.iter().position(|block| block.text.starts_with("jq ")).unwrap();
    let script = format!(
        "{{ sed 's/^/master-0 /' \"$AUDIT_LOG\"; echo 'master-1 {{\"kind'; }} >\"$HOME/named.log\"\n\
         AUDIT_LOG=$HOME/named.log\n{}",
        blocks[at].text
    );
    let counted = cluster.shell(&script).succeed().stdout;
    assert!(counted.contains(&blocks[at + 1].text), "{counted}");
}

#[test]
fn installing_and_rolling_out() {
    let (cluster, mut webhook) = guarded_by(&Deployment::render_overlay(&json!({
        "resources": ["deploy/overlays/warn", "deploy/base/other-kinds"],
    })));
    let forge = || {
        cluster
            .kubectl("patch mcp worker")
            .merge(json!({"status": {"readyMachineCount": 2}}))
            .succeed()
    };
    forge();
    forge();
    cluster.kubectl("patch mcp worker").merge(json!({"spec": {"maxUnavailable": 0}})).succeed();
    run_page(&cluster, "docs/install.md");
    count_with_node_names(&cluster);
    let log = std::fs::read_to_string(cluster.audit_log()).unwrap();
    for (policy, rule) in [
        ("openshift", "status-via-main"),
        ("configs", "config-key-ignored"),
        ("lookups", "config-unselected"),
        ("kubevirt", "status-via-main"),
        ("other-kinds", "status-via-main"),
    ] {
        let answer = format!("clusterwide-statusguard-{policy}.kubewarden.admission/{rule}");
        assert!(
            log.lines().any(|line| line.contains("dryRun=") && line.contains(&answer)),
            "{policy}"
        );
    }
    for folder in ["openshift", "kubevirt", "overlays/judge-controllers"] {
        cluster.kubectl(&format!("apply --validate=strict --kustomize deploy/{folder}")).succeed();
    }

    webhook.kill();
    forge();
    let alert = install_pages_yaml("kind: AlertingRule");
    let expression = alert["spec"]["groups"][0]["rules"][0]["expr"].as_str().unwrap();
    let selector =
        expression.trim_start_matches("increase(").split_once(".*").unwrap().0.replace("=~", "=");
    assert!(
        cluster
            .kubectl("get --raw=/metrics")
            .succeed()
            .stdout
            .lines()
            .any(|line| line.starts_with(&selector)),
        "{selector}"
    );
}

#[test]
fn patching_with_kustomize() {
    let patched = Deployment::render_overlay(&install_pages_yaml("NamespaceTransformer"));
    for binding in patched.of_kind("ClusterRoleBinding") {
        assert_eq!(binding["subjects"][0]["namespace"], "cattle-kubewarden-system");
    }
    let spec = patched.policies().remove(0)["spec"].take();
    assert_eq!(spec["settings"]["controllers"], json!([{"user": "ours"}]));
    assert_eq!(spec["matchConditions"].as_array().unwrap().last().unwrap()["name"], "not-ours");
}

#[test]
fn exempting_a_namespace_or_an_object() {
    let (cluster, _webhook) = guarded_cluster("deploy");
    cluster.kubectl("create namespace sandbox").succeed();
    for namespace in ["default", "sandbox"] {
        let place = json!({"metadata": {"namespace": namespace}});
        cluster.store(&merged(kubevirt("VirtualMachine"), place));
    }
    let is_denied = |namespace: &str, labels: Value| {
        let forged = json!({"metadata": {"labels": labels}, "status": {"phase": "Forged"}});
        let patch = cluster.kubectl("patch virtualmachine demo --dry-run=server --namespace");
        !patch.arg(namespace).merge(forged).run().succeeded
    };
    assert!(is_denied("sandbox", json!({})));

    // Kubewarden's controller copies both selectors into the webhook.
    let mut webhook = install_pages_yaml("objectSelector");
    webhook["name"] = "clusterwide-statusguard-kubevirt.kubewarden.admission".into();
    cluster
        .kubectl("patch mutatingwebhookconfiguration clusterwide-statusguard-kubevirt --patch")
        .arg(json!({"webhooks": [webhook]}))
        .succeed();
    wait_until("the namespace is exempt", || !is_denied("sandbox", json!({})));
    assert!(is_denied("default", json!({"statusguard-exempt": "true"})));
    cluster.kubectl("label virtualmachine demo statusguard-exempt=true").succeed();
    wait_until("the object is exempt", || !is_denied("default", json!({})));
}

#[test]
fn the_command_and_getting_out() {
    let (cluster, _webhook) = guarded_cluster("deploy");
    cluster.kubectl("apply --kustomize deploy").succeed();
    for page in [
        "docs/offline.md",
        "docs/live.md",
        "docs/check.md",
        "docs/preflight.md",
        "docs/plan.md",
        "docs/break-glass.md",
    ] {
        run_page(&cluster, page);
    }
    assert_eq!(cluster.stored(&pool("worker"))["status"]["degradedMachineCount"], 1);
    let wipe =
        || cluster.kubectl("patch mcp worker").merge(json!({"spec": {"configuration": null}}));
    wait_until("the policy is gone", || wipe().run().succeeded);
    let left = cluster.kubectl("get --kustomize deploy --ignore-not-found --output=name").succeed();
    assert_eq!(left.stdout, "");
}

#[needs("kwctl")]
#[test]
fn the_module_in_kwctl() {
    run_commands(&Cluster::start(), "docs/offline.md", |program| program == "kwctl");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_readme_and_lookups() {
    let (cluster, _webhook) = guarded_cluster("deploy");
    Stage::on(&cluster).await.set(&scenes::named("pool-deleted-with-nodes").cluster).await;
    run_page(&cluster, "README.md");
    run_page(&cluster, "docs/forecasts.md");
    // Its kwctl commands write a file, and have a test of their own.
    let blocks = markdown::blocks("docs/lookups.md".as_ref());
    let said = cluster.shell(&blocks[0].text).run().stderr;
    assert!(said.contains(&blocks[1].text), "{said}");
}
