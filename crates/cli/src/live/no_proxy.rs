//! `NO_PROXY`, as Go reads it. kube's reading differs: there, `example.com` leaves out its
//! subdomains, case matters, and an address with a port matches nothing.

use std::net::IpAddr;

use http::Uri;
use ipnet::IpNet;

/// Whether `server` is reached without the environment's proxy, as loopback always is.
pub(super) fn is_exempt(server: &Uri, no_proxy: &str) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let usual_port = if server.scheme_str() == Some("http") { 80 } else { 443 };
    let port = server.port_u16().unwrap_or(usual_port).to_string();
    host == "localhost"
        || address(&host).is_some_and(|address| address.is_loopback())
        || no_proxy.to_ascii_lowercase().split(',').any(|entry| covers(entry.trim(), &host, &port))
}

fn covers(entry: &str, host: &str, port: &str) -> bool {
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return address(host).is_some_and(|address| network.contains(&address));
    }
    // The last colon of a bare IPv6 address starts no port.
    let with_port = entry.rsplit_once(':').filter(|_| address(entry).is_none());
    let (name, only_port) = with_port.unwrap_or((entry, ""));
    let is_host = match address(host) {
        Some(host) => address(name.trim_matches(['[', ']'])) == Some(host),
        None => covers_name(name, host),
    };
    is_host && (only_port.is_empty() || only_port == port)
}

/// With `.` or `*.` in front, a name stands for its subdomains alone.
fn covers_name(name: &str, host: &str) -> bool {
    let is_below = |domain: &str| host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'));
    match name.strip_prefix("*.").or(name.strip_prefix('.')) {
        Some(domain) => is_below(domain),
        None => !name.is_empty() && (host == name || is_below(name)),
    }
}

fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().map(|address: IpAddr| address.to_canonical())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::is_exempt;

    #[rstest]
    #[case::a_domain("api.example.test", "example.test")]
    #[case::the_name_itself("example.test", "other.test, example.test")]
    #[case::subdomains("api.example.test", ".example.test")]
    #[case::another_case("API.example.test", "*.Example.test")]
    #[case::a_star("api.example.test", "*")]
    #[case::the_usual_port("api.example.test", "example.test:443")]
    #[case::an_address_and_its_port("192.0.2.1:6443", "192.0.2.1:6443")]
    #[case::a_network("192.0.2.1", "192.0.2.0/24")]
    #[case::ipv6("[2001:db8::1]:6443", "2001:db8::1")]
    #[case::ipv6_and_its_port("[2001:db8::1]:6443", "[2001:db8::1]:6443")]
    #[case::an_ipv6_network("[2001:db8::1]", "2001:db8::/32")]
    #[case::localhost("localhost:6443", "")]
    #[case::ipv6_loopback("[::1]:6443", "")]
    fn an_entry_covers(#[case] host: &str, #[case] no_proxy: &str) {
        assert!(is_exempt(&format!("https://{host}").parse().unwrap(), no_proxy));
    }

    #[rstest]
    #[case::nothing("api.example.test", "")]
    #[case::half_a_label("api.example.test", "ample.test")]
    #[case::only_subdomains("example.test", ".example.test,*.example.test")]
    #[case::another_port("api.example.test:6443", "example.test:443")]
    #[case::the_end_of_an_address("192.0.2.1", ".2.1")]
    #[case::another_network("192.0.2.1", "192.0.2.128/25")]
    fn no_entry_covers(#[case] host: &str, #[case] no_proxy: &str) {
        assert!(!is_exempt(&format!("https://{host}").parse().unwrap(), no_proxy));
    }
}
