//! Serves the module over HTTPS on loopback.

use std::net::{TcpListener, TcpStream};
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

use crate::process::required_program;
use crate::{Certificate, Host, Process, artifact, free_port, optional_program, wait_until};

/// What runs the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Our own waPC host.
    Host,
    /// Kubewarden's policy-server.
    PolicyServer,
}

impl Backend {
    /// Whether it can run here. If not, this says that the test is skipped.
    pub fn is_available(self) -> bool {
        self == Self::Host || optional_program("policy-server").is_some()
    }
}

/// A webhook that can be killed, and started again at the same address.
pub struct Webhook {
    backend: Backend,
    settings: Value,
    port: u16,
    certificate: Certificate,
    in_process: Option<Runtime>,
    policy_server: Option<Process>,
    folder: TempDir,
}

impl Webhook {
    /// Starts serving the policy with these settings.
    pub fn start(backend: Backend, settings: Value) -> Self {
        let folder = TempDir::new().unwrap();
        let mut webhook = Self {
            backend,
            settings,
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
                let policies =
                    [("statusguard", artifact("annotated-policy.wasm"), self.settings.clone())];
                let tls = Some(&self.certificate);
                self.policy_server =
                    Some(policy_server(&policies, self.port, tls, self.folder.path()));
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

    /// The `clientConfig` that reaches it.
    pub fn client_config(&self) -> Value {
        let authority = k8s_openapi::ByteString(std::fs::read(&self.certificate.cert).unwrap());
        let url = format!("https://127.0.0.1:{}/validate/statusguard", self.port);
        json!({"url": url, "caBundle": authority})
    }

    fn serve_in_process(&self) -> Runtime {
        let chain = vec![CertificateDer::from_pem_file(&self.certificate.cert).unwrap()];
        let key = PrivateKeyDer::from_pem_file(&self.certificate.key).unwrap();
        #[allow(deprecated, reason = "a loopback test server needs no post-quantum key exchange")]
        let config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()));
        let config = config.with_safe_default_protocol_versions().unwrap();
        let config = config.with_no_client_auth().with_single_cert(chain, key);
        let tls = TlsAcceptor::from(Arc::new(config.unwrap()));
        let (host, settings) = (Host::policy(), self.settings.clone());
        let listener = TcpListener::bind(("127.0.0.1", self.port)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let runtime = Runtime::new().unwrap();
        runtime.spawn(async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, settings) = (tls.clone(), settings.clone());
                tokio::spawn(async move {
                    stream.set_nodelay(true)?;
                    let stream = TokioIo::new(tls.accept(stream).await?);
                    let service = service_fn(|request| answer(host, request, &settings));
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
    settings: &Value,
) -> anyhow::Result<http::Response<Full<Bytes>>> {
    let review: Value = serde_json::from_slice(&request.collect().await?.to_bytes())?;
    let payload = json!({"request": review["request"], "settings": settings}).to_string();
    let outcome = tokio::task::spawn_blocking(move || host.validate(payload.as_bytes())).await?;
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

/// Starts Kubewarden's policy-server with each named module and its settings at `/validate/NAME`.
pub fn policy_server(
    policies: &[(impl AsRef<str>, PathBuf, Value)],
    port: u16,
    tls: Option<&Certificate>,
    folder: &Path,
) -> Process {
    let policies = policies.iter().map(|(name, module, settings)| {
        let module = format!("file://{}", module.display());
        let entry = json!({"module": module, "policyMode": "protect", "allowedToMutate": true, "settings": settings});
        (name.as_ref(), entry)
    });
    std::fs::write(folder.join("policies.yml"), Value::from_iter(policies).to_string()).unwrap();
    // With this file it does not try to fetch Sigstore's trust root.
    std::fs::write(folder.join("trust.json"), "{}").unwrap();
    let mut args = vec![
        "--addr=127.0.0.1".to_owned(),
        format!("--port={port}"),
        format!("--readiness-probe-port={}", free_port()),
        "--policies=policies.yml".to_owned(),
        "--sigstore-trust-config=trust.json".to_owned(),
        "--ignore-kubernetes-connection-failure".to_owned(),
        "--log-level=warn".to_owned(),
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
