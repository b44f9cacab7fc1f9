//! Chooses the proxy as kubectl does. kube would apply `NO_PROXY` to `proxy-url`, and
//! `HTTPS_PROXY` to every server.

use std::env;

use http::Uri;
use statusguard_offline::InputError;

use super::no_proxy::is_exempt;

const SOCKS_PORT: u16 = 1080;

/// The kubeconfig's `proxy-url`, or else the environment's proxy for this server.
pub(super) fn choose(server: &Uri, proxy_url: Option<&str>) -> Result<Option<Uri>, InputError> {
    if let Some(url) = proxy_url.filter(|url| !url.is_empty()) {
        return parse("kubeconfig's proxy-url", url).map(Some);
    }
    let name = if server.scheme_str() == Some("http") { "HTTP_PROXY" } else { "HTTPS_PROXY" };
    let no_proxy = variable("NO_PROXY").unwrap_or_default();
    let url = variable(name).filter(|_| !is_exempt(server, &no_proxy));
    let url = url.map(|url| if url.contains("://") { url } else { format!("http://{url}") });
    url.map(|url| parse(name, &url)).transpose()
}

fn variable(name: &str) -> Option<String> {
    let read = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    read(name).or_else(|| read(&name.to_ascii_lowercase()))
}

/// No error quotes the URL, which may hold a password.
fn parse(origin: &str, url: &str) -> Result<Uri, InputError> {
    let invalid = || {
        InputError::new(
            origin,
            "is no proxy's URL; write it as http://, https:// or socks5://HOST:PORT",
        )
    };
    let proxy: Uri = url.parse().map_err(|_| invalid())?;
    let host = proxy.host().filter(|host| !host.is_empty()).ok_or_else(invalid)?;
    match proxy.scheme_str() {
        Some("http" | "https") => Ok(proxy),
        Some("socks5" | "socks5h") if url.contains('@') => Err(InputError::new(
            origin,
            "is a SOCKS proxy with a user name, which is not supported; use an HTTP proxy, or a dump",
        )),
        Some("socks5" | "socks5h") => {
            let port = proxy.port_u16().unwrap_or(SOCKS_PORT);
            format!("socks5://{host}:{port}").parse().map_err(|_| invalid())
        }
        _ => Err(invalid()),
    }
}
