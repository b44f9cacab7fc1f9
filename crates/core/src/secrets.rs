//! What a message may not show. A finding can end up in a public comment.

use std::borrow::Cow;

/// What a message shows in place of a secret.
pub const HIDDEN: &str = "***";
const SECRET_WORDS: [&str; 7] =
    ["apikey", "auth", "credential", "header", "passw", "secret", "token"];

/// In a redacted dump, a text is this word and so many hexadecimal digits of its SHA-256. That fits
/// in a URL, in a host's name and in base64.
pub const DIGEST_PREFIX: &str = "redacted";
pub const DIGEST_DIGITS: usize = 32;

/// The digest by which a text of a redacted dump stands for its original.
pub fn digest_in(text: &str) -> Option<&str> {
    // Every text of a dump comes here, and this search is the faster one.
    let text = Some(text).filter(|text| text.contains(DIGEST_PREFIX))?;
    text.match_indices(DIGEST_PREFIX).find_map(|(at, _)| {
        let digest = text.get(at..at + DIGEST_PREFIX.len() + DIGEST_DIGITS)?;
        digest.bytes().skip(DIGEST_PREFIX.len()).all(|it| it.is_ascii_hexdigit()).then_some(digest)
    })
}

/// The text, without the user, the password and the query of an address in it.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    let mut shown = Cow::Borrowed(text);
    if let Some(login) = login(text) {
        shown.to_mut().replace_range(login, HIDDEN);
    }
    let query = shown.split_once('?').filter(|(address, query)| {
        !query.is_empty() && (address.contains("://") || query.contains('='))
    });
    match query {
        Some((address, _)) => format!("{address}?{HIDDEN}").into(),
        None => shown,
    }
}

/// Whether a field of this name may hold a secret, whatever its value looks like.
pub fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase().replace(['-', '_'], "");
    SECRET_WORDS.iter().any(|word| key.contains(word))
}

/// Whether a text may be a section that was written as a string, with such a field in it.
pub fn has_secret_field(text: &str) -> bool {
    text.rsplit_once(':').is_some_and(|(keys, _)| is_secret_key(keys))
}

/// Where the user and the password are. An image's digest, a unit such as `getty@tty1.service` and
/// a mail address have an `@` too.
pub(crate) fn login(text: &str) -> Option<std::ops::Range<usize>> {
    let is_digest =
        |rest: &str| ["sha256", "sha384", "sha512"].iter().any(|it| rest.starts_with(it));
    let (end, _) = text.rmatch_indices('@').find(|(at, _)| !is_digest(&text[at + 1..]))?;
    let (before, host) = (&text[..end], &text[end + 1..]);
    match before.find("://") {
        Some(scheme) => Some(scheme + "://".len()..end),
        None if before.starts_with('/') => None,
        None => (before.contains(':') || host.contains(['/', ':'])).then_some(0..end),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::without_credentials;

    #[rstest]
    #[case("https://u:p@m.example/a", "https://***@m.example/a")]
    #[case("https://token@m.example", "https://***@m.example")]
    #[case("u:p/a?b@c@m.example", "***@m.example")]
    #[case("token@m.example/a@sha256:0f", "***@m.example/a@sha256:0f")]
    #[case("https://m.example/a?key=k", "https://m.example/a?***")]
    fn credentials_are_hidden(#[case] text: &str, #[case] shown: &str) {
        assert_eq!(without_credentials(text), shown);
    }

    #[rstest]
    fn other_text_is_kept(
        #[values(
            "m.example:5000/a:1@sha256:0f",
            "getty@tty1.service",
            "/etc/systemd/system/getty@.service.d/a.conf",
            "ana@example.com",
            "why?"
        )]
        text: &str,
    ) {
        assert_eq!(without_credentials(text), text);
    }
}
