//! A scope is a registry, a part of one, or every host of a domain: `host[:port][/path]` or
//! `*.domain`.

/// Whether everything in `inner` is also in `outer`.
pub fn covers(outer: &str, inner: &str) -> bool {
    match outer.strip_prefix('*').filter(|domain| domain.starts_with('.')) {
        Some(domain) => host_of(inner).ends_with(domain),
        None => {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        }
    }
}

/// Every scope that covers this one, itself included, so that nothing compares each with each.
pub fn covering(scope: &str) -> impl Iterator<Item = String> {
    let host = host_of(scope);
    let parents = scope.match_indices('/').map(|(at, _)| scope[..at].to_owned());
    let domains = host.match_indices('.').map(|(at, _)| format!("*{}", &host[at..]));
    parents.chain([scope.to_owned()]).chain(domains)
}

/// An image's name without its tag and its digest.
pub fn repository_of(image: &str) -> &str {
    let name = image.split('@').next().unwrap_or(image);
    match name.rsplit_once(':') {
        Some((repository, tag)) if repository.contains('/') && !tag.contains('/') => repository,
        _ => name,
    }
}

/// Whether an image's name has a digest that no registry serves.
pub(crate) fn has_malformed_digest(image: &str) -> bool {
    image.rsplit_once('@').is_some_and(|(_, digest)| {
        let (algorithm, hash) = digest.split_once(':').unwrap_or_default();
        !matches!((algorithm, hash.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
            || !hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    })
}

/// Without the port.
pub(super) fn host_of(scope: &str) -> &str {
    scope.split([':', '/']).next().unwrap_or(scope)
}

/// The form of a mirror.
pub(super) fn is_location(text: &str) -> bool {
    let mut parts = text.split('/');
    parts.next().is_some_and(is_registry) && parts.all(is_path_component)
}

pub(super) fn is_wildcard(text: &str) -> bool {
    text.strip_prefix("*.").is_some_and(is_host)
}

/// All that the operator asks of an entry of the Image.
pub(super) fn is_loose_scope(text: &str) -> bool {
    match text.strip_prefix("*.") {
        Some(domain) => !domain.contains(['/', '@', ':', '*']),
        None => !text.is_empty() && !text.contains('*'),
    }
}

/// What the container runtime takes as a registry to search. Newer ones take `[IPv6]` too.
pub(crate) fn is_searchable(text: &str) -> bool {
    text.starts_with('[') || is_registry(text.trim_end_matches('/'))
}

/// A host, with or without a port.
fn is_registry(text: &str) -> bool {
    let (host, port) = text.split_once(':').unwrap_or((text, "0"));
    is_host(host) && !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit())
}

/// The container runtime cannot load a file that has such a location.
pub(crate) fn has_scheme(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

/// The location that was probably meant.
pub(super) fn location_meant(text: &str) -> Option<String> {
    let text = crate::secrets::login(text).and_then(|it| text.get(it.end + 1..)).unwrap_or(text);
    let bare = text.split_once("://").map_or(text, |(_, rest)| rest).trim_ascii();
    // What stands before any other `@` may be a token.
    let bare = Some(bare).filter(|bare| !bare.contains('@') || bare.contains("@sha"))?;
    let bare = repository_of(bare.trim_end_matches(['/', '*'])).to_ascii_lowercase();
    is_location(&bare).then_some(bare)
}

fn is_host(text: &str) -> bool {
    text.as_bytes().split(|byte| *byte == b'.').all(|label| {
        label.first().is_some_and(u8::is_ascii_alphanumeric)
            && label.last() != Some(&b'-')
            && label.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
    })
}

/// Words in lower case, with one dot, one or two underscores, or any dashes between them.
fn is_path_component(text: &str) -> bool {
    let is_in_word = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let is_separator =
        |run: &[u8]| matches!(run, b"." | b"_" | b"__") || run.iter().all(|byte| *byte == b'-');
    let bytes = text.as_bytes();
    bytes.first().is_some_and(is_in_word)
        && bytes.last().is_some_and(is_in_word)
        && bytes.split(is_in_word).all(is_separator)
}
