//! Which proxy is used.

use rstest::rstest;
use serde_json::json;

use super::mock::{Mock, answer};
use super::{assert_read, plan};

/// The mock's own address, in a spelling that the rules for proxies take for a name and not for
/// loopback. The system reads it as a number, and so looks nothing up.
fn by_name(scheme: &str, server: &Mock) -> String {
    format!("{scheme}://0x7f.1:{}", server.address.port())
}

#[rstest]
#[case::http("http", Mock::http_proxy)]
#[case::socks("socks5", Mock::socks_proxy)]
fn proxy_url_is_used_whatever_the_environment_says(
    #[case] scheme: &str,
    #[case] start: fn(&Mock) -> Mock,
) {
    let server = Mock::cluster();
    let (proxy, other) = (start(&server), Mock::http_proxy(&server));
    let cluster =
        json!({"server": server.url(), "proxy-url": format!("{scheme}://{}", proxy.address)});
    assert_read(&plan(cluster, json!({}), &[("NO_PROXY", "*"), ("HTTP_PROXY", &other.url())]));
    assert_eq!((proxy.requests().len(), other.requests().len()), (server.requests().len(), 0));
}

#[test]
fn loopback_is_reached_without_the_environments_proxy() {
    let server = Mock::cluster();
    let proxy = Mock::http_proxy(&server);
    let env = [("HTTPS_PROXY", &*proxy.url()), ("HTTP_PROXY", &*proxy.url())];
    assert_read(&plan(json!({"server": server.url()}), json!({}), &env));
    assert_eq!(proxy.requests(), [""; 0]);
}

#[rstest]
#[case::no_scheme("user:marked@ADDRESS", "is no proxy's URL")]
#[case::another_scheme("ftp://user:marked@ADDRESS", "is no proxy's URL")]
#[case::socks_with_a_password("socks5://user:marked@ADDRESS", "SOCKS proxy with a user name")]
fn a_proxy_url_that_cannot_be_used_is_an_error(#[case] url: &str, #[case] cause: &str) {
    let server = Mock::cluster();
    let url = url.replace("ADDRESS", &Mock::http_proxy(&server).address.to_string());
    let failed = plan(json!({"server": server.url(), "proxy-url": url}), json!({}), &[]);
    failed.assert_failed_with(cause);
    assert!(!failed.stderr.contains("marked"), "{}", failed.stderr);
}

#[rstest]
#[case::with_a_scheme("HTTP_PROXY", "http://")]
#[case::with_none("HTTP_PROXY", "")]
#[case::in_lower_case("http_proxy", "http://")]
fn a_plain_server_is_reached_through_http_proxy(#[case] variable: &str, #[case] scheme: &str) {
    let server = Mock::cluster();
    let (proxy, other) = (Mock::http_proxy(&server), Mock::http_proxy(&server));
    let env = [(variable, &*format!("{scheme}{}", proxy.address)), ("HTTPS_PROXY", &*other.url())];
    assert_read(&plan(json!({"server": by_name("http", &server)}), json!({}), &env));
    assert_eq!((proxy.requests().len(), other.requests().len()), (server.requests().len(), 0));
}

#[test]
fn a_proxy_with_no_scheme_is_asked_for_a_tunnel_and_named_without_its_password() {
    let (server, proxy) = (Mock::cluster(), Mock::cluster_but(|_| Some(answer(502, "", ""))));
    let cluster = json!({
        "server": by_name("https", &server),
        "tls-server-name": "localhost",
        "insecure-skip-tls-verify": true,
    });
    let env = [("HTTPS_PROXY", &*format!("user:marked@{}", proxy.address))];
    let failed = plan(cluster, json!({}), &env);
    failed.assert_failed_with(&format!("through the proxy {}: cannot be reached", proxy.url()));
    assert!(!failed.stderr.contains("marked"), "{}", failed.stderr);
    assert!(proxy.requests()[0].starts_with("CONNECT 0x7f.1:"));
}

#[derive(Debug, PartialEq)]
enum Way {
    Direct,
    Proxied,
}

#[rstest]
#[case::the_name("0x7f.1", Way::Direct)]
#[case::its_domain("1", Way::Direct)]
#[case::another_case("0X7F.1", Way::Direct)]
#[case::its_port("0x7f.1:PORT", Way::Direct)]
#[case::a_star("*", Way::Direct)]
#[case::half_a_label("f.1", Way::Proxied)]
#[case::another_port("0x7f.1:443", Way::Proxied)]
fn no_proxy_is_read_as_go_reads_it(#[case] no_proxy: &str, #[case] way: Way) {
    let server = Mock::cluster();
    let proxy = Mock::http_proxy(&server);
    let (url, no_proxy) =
        (proxy.url(), no_proxy.replace("PORT", &server.address.port().to_string()));
    let env = [("HTTP_PROXY", &*url), ("HTTPS_PROXY", &*url), ("no_proxy", &*no_proxy)];
    assert_read(&plan(json!({"server": by_name("http", &server)}), json!({}), &env));
    assert_eq!(if proxy.requests().is_empty() { Way::Direct } else { Way::Proxied }, way);
}

#[rstest]
fn a_no_proxy_that_kube_refuses_is_an_error_that_says_what_to_do(
    #[values("other,", "other,*")] no_proxy: &str,
) {
    let server = Mock::cluster();
    let env = [("HTTPS_PROXY", &*Mock::http_proxy(&server).url()), ("NO_PROXY", no_proxy)];
    plan(json!({"server": server.url()}), json!({}), &env)
        .assert_failed_with("NO_PROXY: has an entry that is empty");
}
