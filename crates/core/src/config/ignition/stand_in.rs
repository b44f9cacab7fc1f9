//! What stands for a URL or a unit in a redacted dump. It holds the digest, and Ignition's checks
//! say of it what they say of the original, so that a pool renders or fails to as it really does.

use super::unit_file::{self, LINE_BYTES, Syntax};
use super::{Version, url};

/// One of each kind that the checks tell apart, with `@` for the digest.
const URLS: [&str; 14] = [
    "data:,@",
    "https://@",
    "tftp://@",
    "s3://@",
    "gs://@",
    "arn:aws:s3:::@/a",
    "DATA:,@",
    "@",
    "https:// @",
    "data:@",
    "data:;base64,@!",
    "data:;base64,@A",
    "data:, @",
    "data:,@%",
];

pub(crate) fn for_url(original: &str, digest: &str) -> String {
    let kind_of = |url: &str| {
        let versions = [Version::V2_0, Version::V2_1, Version::V3_2, Version::NEWEST];
        (versions.map(|version| url::check_source(url, version)), url::is_http(url))
    };
    let (kind, mut urls) = (kind_of(original), URLS.iter().map(|url| url.replace('@', digest)));
    urls.find(|url| kind_of(url) == kind).unwrap_or_else(|| digest.to_owned())
}

/// `None` if the unit's syntax is sound. Otherwise it has the same fault on the same line.
pub(crate) fn for_malformed_unit(original: &str, digest: &str) -> Option<String> {
    let (syntax, line) = unit_file::check(original).err()?;
    let before = if line > 1 { format!("[Unit]{}", "\n".repeat(line - 1)) } else { String::new() };
    Some(match syntax {
        Syntax::UnclosedSection => format!("{before}[{digest}"),
        Syntax::TextAfterSection => format!("{before}[Unit] {digest}"),
        Syntax::NoEqualsSign => format!("{before}{digest}"),
        Syntax::LongLine => format!("{before}#{digest}{}", " ".repeat(LINE_BYTES)),
    })
}
