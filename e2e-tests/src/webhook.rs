//! Serves the module over HTTPS on loopback.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::{Certificate, Cluster, Host, HostCalls, Process, Served, free_port, policy_server};

/// What runs the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Our own waPC host.
    Host,
    /// Kubewarden's policy-server.
    PolicyServer,
}

/// A webhook that can be killed, and started again at the same address.
pub struct Webhook {
    backend: Backend,
    policies: Vec<Served>,
    kubeconfig: Option<PathBuf>,
    port: u16,
    certificate: Certificate,
    in_process: Option<Runtime>,
    policy_server: Option<Process>,
    folder: TempDir,
}

impl Webhook {
    /// Starts serving the policy with these settings.
    pub fn start(backend: Backend, settings: Value) -> Self {
        Self::serving(backend, vec![Served::new("statusguard", settings)], None)
    }

    /// The same, with lookups that read `cluster` as its admin.
    pub fn start_in(cluster: &Cluster, backend: Backend, settings: Value) -> Self {
        Self::serving(
            backend,
            vec![Served::new("statusguard", settings)],
            Some(&cluster.kubeconfig()),
        )
    }

    /// Starts serving several policies, whose lookups use `kubeconfig`.
    pub fn serving(backend: Backend, policies: Vec<Served>, kubeconfig: Option<&Path>) -> Self {
        let folder = TempDir::new().unwrap();
        let mut webhook = Self {
            backend,
            policies,
            kubeconfig: kubeconfig.map(Path::to_owned),
            port: free_port(),
            certificate: Certificate::generate(folder.path()),
            in_process: None,
            policy_server: None,
            folder,
        };
        webhook.restart();
        webhook
    }

    /// Starts it again after [`Self::kill`].
    pub fn restart(&mut self) {
        match self.backend {
            Backend::Host => self.in_process = Some(self.serve_in_process()),
            Backend::PolicyServer => {
                let (tls, kubeconfig) = (Some(&self.certificate), self.kubeconfig.as_deref());
                let server =
                    policy_server(&self.policies, self.port, tls, kubeconfig, self.folder.path());
                self.policy_server = Some(server);
            }
        }
    }

    /// Stops it at once, cutting open connections.
    pub fn kill(&mut self) {
        self.policy_server = None;
        if let Some(runtime) = self.in_process.take() {
            // A runtime may not be dropped inside another one.
            std::thread::spawn(|| drop(runtime)).join().unwrap();
        }
    }

    /// The `clientConfig` that reaches the policy with this name, or else the first one.
    pub fn client_config(&self, name: &str) -> Value {
        let authority = k8s_openapi::ByteString(std::fs::read(&self.certificate.cert).unwrap());
        let url = format!("https://127.0.0.1:{}{}", self.port, self.path(name));
        json!({"url": url, "caBundle": authority})
    }

    /// Sends an AdmissionReview straight to a policy, and gives the `response`.
    pub async fn ask(&self, name: &str, review: &Value) -> Value {
        let mut config =
            kube::Config::new(format!("https://127.0.0.1:{}", self.port).parse().unwrap());
        let authority = CertificateDer::from_pem_file(&self.certificate.cert).unwrap();
        config.root_cert = Some(vec![authority.to_vec()]);
        let request =
            http::Request::post(self.path(name)).header("content-type", "application/json");
        let request = request.body(review.to_string().into_bytes()).unwrap();
        let client = kube::Client::try_from(config).unwrap();
        client.request::<Value>(request).await.unwrap()["response"].take()
    }

    fn path(&self, name: &str) -> String {
        let named = self.policies.iter().find(|policy| policy.name == name);
        format!("/validate/{}", named.unwrap_or(&self.policies[0]).name)
    }

    fn serve_in_process(&self) -> Runtime {
        let chain = vec![CertificateDer::from_pem_file(&self.certificate.cert).unwrap()];
        let key = PrivateKeyDer::from_pem_file(&self.certificate.key).unwrap();
        #[allow(deprecated, reason = "a loopback test server needs no post-quantum key exchange")]
        let config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()));
        let config = config.with_safe_default_protocol_versions().unwrap();
        let config = config.with_no_client_auth().with_single_cert(chain, key);
        let tls = TlsAcceptor::from(Arc::new(config.unwrap()));
        let (host, policies) = (Host::policy(), Arc::new(self.policies.clone()));
        let kubeconfig = self.kubeconfig.clone();
        let listener = TcpListener::bind(("127.0.0.1", self.port)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let runtime = Runtime::new().unwrap();
        runtime.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            let calls = match kubeconfig {
                Some(file) => HostCalls::of_cluster(&file, tokio::runtime::Handle::current()).await,
                None => HostCalls::none(),
            };
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, policies, calls) = (tls.clone(), policies.clone(), calls.clone());
                tokio::spawn(async move {
                    stream.set_nodelay(true)?;
                    let stream = TokioIo::new(tls.accept(stream).await?);
                    let service = service_fn(|request| answer(host, request, &policies, &calls));
                    anyhow::Ok(http1::Builder::new().serve_connection(stream, service).await?)
                });
            }
        });
        runtime
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn answer(
    host: &'static Host,
    request: http::Request<Incoming>,
    policies: &[Served],
    calls: &HostCalls,
) -> anyhow::Result<http::Response<Full<Bytes>>> {
    let name = request.uri().path().trim_start_matches("/validate/");
    let policy = policies.iter().find(|policy| policy.name == name).unwrap();
    let (settings, calls) = (&policy.settings, calls.clone().only(policy.readable_kinds.clone()));
    let review: Value = serde_json::from_slice(&request.collect().await?.to_bytes())?;
    let payload = json!({"request": review["request"], "settings": settings}).to_string();
    let outcome =
        tokio::task::spawn_blocking(move || host.validate_with(payload.as_bytes(), calls)).await?;
    // As in policy-server, a guest's failure is a denial.
    let mut response = outcome.unwrap_or_else(
        |error| json!({"allowed": false, "status": {"code": 500, "message": error.to_string()}}),
    );
    response["uid"] = review["request"]["uid"].clone();
    let review =
        json!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response});
    let body = Full::from(review.to_string());
    Ok(http::Response::builder().header("content-type", "application/json").body(body)?)
}
