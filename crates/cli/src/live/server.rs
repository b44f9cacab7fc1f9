//! The API server of a kubeconfig, for callers that are not async.

use std::time::Duration;

use http::Uri;
use http::uri::Scheme;
use kube::Client;
use statusguard_offline::InputError;
use tokio::runtime::{Builder, Runtime};

use super::connection::Connection;
use super::discovery::{self, Resource};
use super::failure::Failure;
use super::panics::unless_it_panics;
use super::{Listing, LiveArgs, kubeconfig};

pub(super) struct Server {
    connection: Connection,
    /// Its address, and its proxy's.
    name: String,
    scheme: Option<Scheme>,
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
}

impl Server {
    pub fn new(args: &LiveArgs) -> Result<Self, InputError> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| InputError::new("--live", error))?;
        let mut config = kubeconfig::load(args)?;
        // kube's own retries would outlast the timeout, which then hides the cause.
        (config.default_retry, config.connect_timeout) = (false, None);
        let mut name = without_password(&config.cluster_url);
        if let Some(proxy) = &config.proxy_url {
            name += &format!(" through the proxy {}", without_password(proxy));
        }
        let scheme = config.cluster_url.scheme().cloned();
        let client = unless_it_panics(|| runtime.block_on(async { Client::try_from(config) }));
        let bad_token = "cannot log in: the token has a line break or another control character";
        let client = client.ok_or_else(|| InputError::new(&name, bad_token))?;
        let client = client.map_err(|e| InputError::new(&name, Failure::of_client(e)))?;
        let timeout =
            if args.request_timeout.is_zero() { Duration::MAX } else { args.request_timeout };
        Ok(Self {
            connection: Connection { client, timeout },
            name,
            scheme,
            runtime: Some(runtime),
        })
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> InputError {
        InputError::new(&self.name, cause)
    }

    pub fn get(&self, path: &str) -> Result<String, Failure> {
        self.wait_for(self.connection.get(path))
    }

    pub fn discover(&self, group: &str, version: &str, kind: &str) -> Result<Resource, Failure> {
        self.wait_for(discovery::resource(&self.connection, group, version, kind))
    }

    pub fn discover_all(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Listing>, Failure> {
        self.wait_for(discovery::listings(&self.connection, is_wanted))
    }

    fn wait_for<T>(&self, answer: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let runtime = self.runtime.as_ref().expect("the server is in use, so not being dropped");
        let unfit =
            "cannot be asked: the kubeconfig's server or credentials do not fit in a request";
        match unless_it_panics(|| runtime.block_on(answer)) {
            Some(Err(Failure::NotLoggedIn(_))) if self.scheme == Some(Scheme::HTTP) => {
                Err(Failure::NotLoggedIn(
                    "wants a login, and no credential is sent over plain HTTP; write the server as https://HOST:PORT",
                ))
            }
            answer => answer.unwrap_or_else(|| Err(Failure::Other(unfit.into()))),
        }
    }
}

impl Drop for Server {
    /// An ordinary drop would wait for a name lookup that has already timed out.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn without_password(url: &Uri) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}", url.scheme_str().unwrap_or("https"), url.host().unwrap_or_default())
}
