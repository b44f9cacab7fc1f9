//! A real etcd and kube-apiserver on loopback.

use std::path::{Path, PathBuf};
use std::process::Command;

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{ADMIN, controller_of, kubevirt, pool};
use statusguard_testkit::{merged, read_yaml, root};
use tempfile::TempDir;

use crate::process::required_program;
use crate::{Certificate, Kubectl, Process, Webhook, all_crds, free_port, wait_until};

const TOKEN: &str = "test-token";
/// These programs are short-lived, and by default spend much of their time collecting garbage.
const RARE_GO_GC: &[(&str, &str)] = &[("GOGC", "400")];

/// A control plane. Dropping it stops both servers and removes their data.
pub struct Cluster {
    api_server: Option<Process>,
    _etcd: Process,
    folder: TempDir,
}

impl Cluster {
    /// A control plane that serves every guarded kind.
    pub fn start() -> Self {
        let cluster = Self::start_bare();
        cluster.install(&all_crds());
        cluster
    }

    /// A control plane with no CRDs.
    pub fn start_bare() -> Self {
        let folder = TempDir::new().unwrap();
        let (etcd_url, port) = (format!("http://127.0.0.1:{}", free_port()), free_port());
        let cluster = Self {
            _etcd: start_etcd(folder.path(), &etcd_url),
            api_server: Some(start_api_server(folder.path(), &etcd_url, port)),
            folder,
        };
        // On OpenShift this group is bound to cluster-admin.
        let binding = "create clusterrolebinding admins --clusterrole=cluster-admin --group=system:cluster-admins";
        let as_root = |args: &str| cluster.kubectl(args).arg("--token=root-token");
        wait_until("the API server is ready", || as_root("get --raw=/readyz").run().succeeded);
        as_root(binding).succeed();
        wait_until("the admin has rights", || {
            cluster.kubectl("get namespace default").run().succeeded
        });
        cluster
    }

    /// Creates CRDs, and waits until they are served.
    pub fn install(&self, crds: &[Value]) {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": crds});
        self.kubectl("create").manifest(&list).succeed();
        let names: Vec<_> =
            crds.iter().map(|crd| crd["metadata"]["name"].as_str().unwrap()).collect();
        let get = format!("get {}", names.join(","));
        wait_until("the CRDs are served", || self.kubectl(&get).run().succeeded);
    }

    /// The file that lets a client in as the admin.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    /// A file that lets a client in as a service account, which must exist.
    pub fn kubeconfig_of(&self, namespace: &str, account: &str) -> PathBuf {
        let token = self.kubectl("create token --namespace").arg(namespace).arg(account).succeed();
        let admins = std::fs::read_to_string(self.kubeconfig()).unwrap();
        let path = self.folder.path().join(format!("{namespace}.{account}.kubeconfig"));
        std::fs::write(&path, admins.replace(TOKEN, token.stdout.trim())).unwrap();
        path
    }

    /// Kills the API server, and leaves the files.
    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    /// The API server's audit log.
    pub fn audit_log(&self) -> PathBuf {
        self.folder.path().join("audit.log")
    }

    /// `kubectl` with these space-separated arguments, as the admin.
    pub fn kubectl(&self, args: &str) -> Kubectl {
        let mut kubectl = self.command(&required_program("kubectl"));
        kubectl.command.args(args.split_whitespace());
        kubectl
    }

    /// A bash script, run at the root of the checkout with `kubectl` as the admin, and with
    /// `statusguard`, `AUDIT_LOG` and a `MODULE` at hand.
    pub fn shell(&self, script: &str) -> Kubectl {
        let mut shell = self.command(&required_program("bash"));
        shell.command.env("AUDIT_LOG", self.audit_log());
        shell.command.env("MODULE", "registry.example/policies/statusguard:v0.1.0");
        shell.arg("-euo").arg("pipefail").arg("-c").arg(script)
    }

    fn command(&self, program: &Path) -> Kubectl {
        let tools = required_program("kubectl").parent().unwrap().to_owned();
        let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
        let built = root().join(target).join("debug");
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(
            [tools, built].into_iter().chain(std::env::split_paths(&inherited)),
        );
        let mut command = Command::new(program);
        command.current_dir(root()).env("PATH", path.unwrap());
        command.env("KUBECONFIG", self.kubeconfig()).env("HOME", self.folder.path());
        command.envs(RARE_GO_GC.iter().copied());
        Kubectl { command, input: String::new() }
    }

    /// The configuration of a client that impersonates `user`, with every right.
    pub async fn config(&self, user: &str) -> kube::Config {
        let file = Kubeconfig::read_from(self.kubeconfig()).unwrap();
        let options = KubeConfigOptions::default();
        let mut config = kube::Config::from_custom_kubeconfig(file, &options).await.unwrap();
        config.auth_info.impersonate = Some(user.to_owned());
        config.auth_info.impersonate_groups = Some(vec!["system:cluster-admins".to_owned()]);
        config
    }

    /// A client with that configuration.
    pub async fn client(&self, user: &str) -> kube::Client {
        self.config(user).await.try_into().unwrap()
    }

    /// Stores an object with its status, as its controller would.
    pub fn store(&self, object: &Value) {
        let manifest = merged(object.clone(), json!({"metadata": {"resourceVersion": null}}));
        let controller = controller_of(object["kind"].as_str().unwrap());
        let created = self.kubectl("create").by(controller).manifest(&manifest).json();
        if created["status"] != object["status"] && !object["status"].is_null() {
            let mut reported = created;
            reported["status"] = object["status"].clone();
            self.kubectl("replace --subresource=status")
                .by(controller)
                .manifest(&reported)
                .succeed();
        }
    }

    /// The stored object with this one's kind and name.
    pub fn stored(&self, object: &Value) -> Value {
        let [kind, name] =
            [&object["kind"], &object["metadata"]["name"]].map(|v| v.as_str().unwrap());
        self.kubectl("get").arg(kind).arg(name).json()
    }

    /// Registers the webhook with the rules of `policy-metadata.yml`.
    pub fn register(&self, webhook: &Webhook) {
        let metadata = read_yaml("policy-metadata.yml").remove(0);
        let policy = json!({"metadata": {"name": "statusguard"}, "spec": metadata});
        self.register_policy(webhook, &merged(policy, json!({"spec": {"timeoutSeconds": 30}})));
    }

    /// Registers the webhook as Kubewarden's controller would for a ClusterAdmissionPolicy, and
    /// waits until it answers.
    pub fn register_policy(&self, webhook: &Webhook, policy: &Value) {
        self.configure_webhook(webhook, policy);
        let guards_pools = policy["spec"]["rules"].to_string().contains("machineconfigpools");
        self.wait_for_guard(if guards_pools { pool("probe") } else { kubevirt("VirtualMachine") });
    }

    /// The same, without waiting. The API server takes up configurations in order.
    pub fn configure_webhook(&self, webhook: &Webhook, policy: &Value) {
        let (spec, name) = (&policy["spec"], policy["metadata"]["name"].as_str().unwrap());
        let phase = if spec["mutating"] == true { "Mutating" } else { "Validating" };
        let configuration = json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": format!("{phase}WebhookConfiguration"),
            "metadata": {"name": format!("clusterwide-{name}")},
            "webhooks": [{
                "name": format!("clusterwide-{name}.kubewarden.admission"),
                "clientConfig": webhook.client_config(name),
                "rules": spec["rules"],
                "matchConditions": spec["matchConditions"],
                "namespaceSelector": spec["namespaceSelector"],
                "failurePolicy": spec["failurePolicy"].as_str().unwrap_or("Ignore"),
                "timeoutSeconds": spec["timeoutSeconds"],
                "sideEffects": "None",
                "admissionReviewVersions": ["v1"],
            }],
        });
        self.kubectl("apply").manifest(&configuration).succeed();
    }

    /// Waits until a dry run that creates `object` with its status reaches the webhook.
    pub fn wait_for_guard(&self, object: Value) {
        let probe = merged(object, json!({"metadata": {"name": "probe", "resourceVersion": null}}));
        wait_until("the webhook is called", || {
            let said = self.kubectl("create --dry-run=server").manifest(&probe).run().stderr;
            said.contains("[status-on-create]") || said.contains("failed calling webhook")
        });
    }
}

fn start_etcd(folder: &Path, url: &str) -> Process {
    let peer = format!("http://127.0.0.1:{}", free_port());
    let args = [
        "--data-dir=etcd".to_owned(),
        format!("--listen-client-urls={url}"),
        format!("--advertise-client-urls={url}"),
        format!("--listen-peer-urls={peer}"),
        format!("--initial-advertise-peer-urls={peer}"),
        format!("--initial-cluster=default={peer}"),
    ];
    Process::start_with(RARE_GO_GC, &required_program("etcd"), args, folder)
}

fn start_api_server(folder: &Path, etcd_url: &str, port: u16) -> Process {
    let certificate = Certificate::generate(folder);
    let write = |name: &str, text: String| std::fs::write(folder.join(name), text).unwrap();
    write(
        "tokens.csv",
        format!("{TOKEN},{ADMIN},1,system:cluster-admins\nroot-token,root,2,system:masters\n"),
    );
    let audit = json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
        "rules": [{"level": "Metadata", "verbs": ["create", "update", "patch"]}]});
    write("audit.json", audit.to_string());
    let server = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": certificate.cert});
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": TOKEN}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    });
    write("kubeconfig", kubeconfig.to_string());
    let args = format!(
        "--etcd-servers={etcd_url} --secure-port={port} --bind-address=127.0.0.1 \
         --advertise-address=127.0.0.1 --endpoint-reconciler-type=none \
         --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv \
         --authorization-mode=RBAC --service-account-issuer=https://127.0.0.1 \
         --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key \
         --service-cluster-ip-range=127.1.0.0/24 --audit-policy-file=audit.json --audit-log-path=audit.log"
    );
    Process::start_with(
        RARE_GO_GC,
        &required_program("kube-apiserver"),
        args.split_whitespace(),
        folder,
    )
}
