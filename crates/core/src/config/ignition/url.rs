//! What Ignition takes as a URL. No problem quotes one: it may be the secret itself.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use wide::u8x16;

use super::Version;
use crate::json::same_bytes;

/// The rest of a sentence about the URL, and what to do.
pub(super) type Problem = (&'static str, &'static str);

const USUAL_HEADER: &[u8] = b"text/plain;charset=utf-8;base64,";

const ENCODE: &str = "Write \"data:;base64,\" and then the output of base64 -w0.";
const BAD_HEADER: Problem = ("is a data URL with a bad media type, or no comma", ENCODE);
const MALFORMED: Problem = ("is not a valid URL", "Correct it, and percent-encode what needs it.");

pub(super) fn check_source(url: &str, version: Version) -> Result<(), Problem> {
    if url.is_empty() {
        return Ok(());
    }
    if let Some(rest) = url.strip_prefix("data:") {
        return check_data(rest);
    }
    let is_known = match scheme(url)?.as_str() {
        "http" | "https" | "tftp" => true,
        "s3" => version >= Version::V2_1 && !url.ends_with("?versionId="),
        // Only that version takes this scheme in capitals.
        "data" => version == Version::V2_0,
        "gs" => version >= Version::V3_2,
        "arn" => version >= Version::V3_4 && is_s3_object(url),
        _ => false,
    };
    let problem = "has no scheme that this version of Ignition takes";
    if is_known { Ok(()) } else { Err((problem, ENCODE)) }
}

pub(super) fn is_http(url: &str) -> bool {
    scheme(url).is_ok_and(|scheme| scheme == "http" || scheme == "https")
}

/// In lower case, if Go's `url.Parse` takes the URL. Its rarer refusals are left out.
fn scheme(url: &str) -> Result<String, Problem> {
    let url = url.split('#').next().unwrap_or_default();
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    let rest = rest.split('?').next().unwrap_or_default();
    let authority = rest.strip_prefix("//").and_then(|rest| rest.split('/').next());
    let host = authority.and_then(|authority| authority.rsplit('@').next()).unwrap_or_default();
    let port = host.rsplit_once(':').filter(|_| !host.contains('[')).unwrap_or_default().1;
    let is_valid = !url.bytes().any(|byte| byte.is_ascii_control())
        && !host.bytes().any(|byte| b" \\^`{|}".contains(&byte))
        && port.bytes().all(|byte| byte.is_ascii_digit())
        && (!rest.starts_with('/') || has_whole_escapes(rest.as_bytes()));
    if is_valid { Ok(scheme.to_ascii_lowercase()) } else { Err(MALFORMED) }
}

fn is_s3_object(arn: &str) -> bool {
    let mut parts = arn.split(':');
    parts.nth(2) == Some("s3") && parts.nth(2).is_some() && arn.contains('/')
}

/// Checks what follows `data:`.
pub(super) fn check_data(rest: &str) -> Result<(), Problem> {
    let (encoding, data) = split_header(rest.as_bytes()).ok_or(BAD_HEADER)?;
    match encoding {
        Encoding::Base64 => {
            let digits = data.strip_suffix(b"==").or(data.strip_suffix(b"=")).unwrap_or(data);
            if !is_base64(digits) {
                Err(("has a character that is not base64, such as a space or a line break", ENCODE))
            } else if !data.len().is_multiple_of(4) {
                Err(("has base64 that is cut short, or lacks its = padding", ENCODE))
            } else {
                Ok(())
            }
        }
        Encoding::Percent if !is_url_text(data) => {
            Err(("has a character that must be encoded, such as a space or a line break", ENCODE))
        }
        Encoding::Percent if !has_whole_escapes(data) => {
            Err(("has a % that two hexadecimal digits do not follow", "Write % as %25."))
        }
        Encoding::Percent => Ok(()),
    }
}

/// What a data URL holds. `None` for any other URL.
pub(crate) fn data_of(url: &str) -> Option<Vec<u8>> {
    const LIKE_GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    match split_header(url.strip_prefix("data:")?.as_bytes())? {
        (Encoding::Base64, data) => LIKE_GO.decode(data).ok(),
        (Encoding::Percent, data) => Some(percent_encoding::percent_decode(data).collect()),
    }
}

enum Encoding {
    Base64,
    Percent,
}

/// Passes over `type/subtype;attribute=value;base64,` of which each part but the comma is optional.
fn split_header(mut rest: &[u8]) -> Option<(Encoding, &[u8])> {
    const TYPES: [&str; 9] =
        ["text", "image", "audio", "video", "application", "message", "multipart", "x-", "X-"];
    // OpenShift's manual writes this one, and comparing costs a tenth of parsing.
    if let Some((usual, data)) = rest.split_at_checked(USUAL_HEADER.len())
        && same_bytes(usual, USUAL_HEADER)
    {
        return Some((Encoding::Base64, data));
    }
    let media_type = token(&mut rest);
    if !media_type.is_empty() {
        TYPES.iter().find(|known| media_type.starts_with(known.as_bytes()))?;
        rest = rest.strip_prefix(b"/")?;
        token(&mut rest);
    }
    while let Some(parameter) = rest.strip_prefix(b";") {
        rest = parameter;
        match (token(&mut rest), rest) {
            (b"base64", [b',', data @ ..]) => return Some((Encoding::Base64, data)),
            ([_, ..], [b'=', b'"', quoted @ ..]) => rest = after_quoted(quoted)?,
            ([_, ..], [b'=', value @ ..]) => {
                rest = value;
                Some(token(&mut rest))
                    .filter(|value| !value.is_empty() && has_whole_escapes(value))?;
            }
            _ => return None,
        }
    }
    Some((Encoding::Percent, rest.strip_prefix(b",")?))
}

fn token<'t>(rest: &mut &'t [u8]) -> &'t [u8] {
    let is_token = |byte: &&u8| {
        byte.is_ascii_alphanumeric()
            || (byte.is_ascii_graphic() && !b"()<>@,;:\\\"/[]?=".contains(byte))
    };
    let token;
    (token, *rest) = rest.split_at(rest.iter().take_while(is_token).count());
    token
}

fn after_quoted(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = match rest {
            [b'"', after @ ..] => return Some(after),
            [b'\\', _, after @ ..] | [b' '..=b'~', after @ ..] => after,
            _ => return None,
        };
    }
}

/// The loops below see every byte of every file, this many at a time.
const BLOCK: usize = 16;
const WHOLE_BLOCK: u32 = 0xffff;

fn is_base64(text: &[u8]) -> bool {
    all_blocks(
        text,
        #[inline(always)]
        |block| within(lower_case(block), b'a', b'z') | within(block, b'/', b'9') | is(block, b'+'),
    )
}

/// Whether a data URL can hold it with no more encoding.
fn is_url_text(text: &[u8]) -> bool {
    all_blocks(
        text,
        #[inline(always)]
        |block| {
            // Setting one bit pairs `<` with `>`, and `[\]` with `{|}`.
            let excluded = within(block, b'"', b'#')
                | is(block | u8x16::splat(2), b'>')
                | within(lower_case(block), b'{', b'}')
                | is(block, b'^')
                | is(block, b'`');
            within(block, b'!', b'~') & !excluded
        },
    )
}

/// Whether two hexadecimal digits follow each `%`.
fn has_whole_escapes(text: &[u8]) -> bool {
    // One bit for each byte that must be a digit. Two may reach into the next block.
    let (mut expected, mut missing) = (0, 0);
    let (blocks, rest) = text.as_chunks();
    for block in blocks {
        missing |= missing_digits(u8x16::from_array(*block), &mut expected);
    }
    missing |= missing_digits(padded(rest, b' '), &mut expected);
    missing & WHOLE_BLOCK == 0
}

#[inline(always)]
fn missing_digits(block: u8x16, expected: &mut u32) -> u32 {
    let signs = is(block, b'%').to_bitmask();
    let digits = within(block, b'0', b'9') | within(lower_case(block), b'a', b'f');
    *expected = *expected >> BLOCK | signs << 1 | signs << 2;
    *expected & !digits.to_bitmask()
}

/// `test` sets every bit of each byte that passes. The letter `a` must pass.
#[inline(always)]
fn all_blocks(text: &[u8], test: impl Fn(u8x16) -> u8x16) -> bool {
    let (blocks, rest) = text.as_chunks();
    let mut passed = test(padded(rest, b'a'));
    for block in blocks {
        passed &= test(u8x16::from_array(*block));
    }
    passed.to_bitmask() == WHOLE_BLOCK
}

fn padded(short: &[u8], padding: u8) -> u8x16 {
    let mut block = [padding; BLOCK];
    if let Some(start) = block.get_mut(..short.len()) {
        start.copy_from_slice(short);
    }
    u8x16::from_array(block)
}

#[inline(always)]
fn is(block: u8x16, byte: u8) -> u8x16 {
    block.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
fn within(block: u8x16, first: u8, last: u8) -> u8x16 {
    (block - u8x16::splat(first)).simd_lt(u8x16::splat(last - first + 1))
}

#[inline(always)]
fn lower_case(block: u8x16) -> u8x16 {
    block | u8x16::splat(0x20)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_judged_alike_in_every_place() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            let mut text = [b'a'; 40];
            text[at] = byte;
            assert_eq!(is_base64(&text), byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
            assert_eq!(
                is_url_text(&text),
                byte.is_ascii_graphic() && !b"\"#<>[\\]^`{|}".contains(&byte)
            );
            assert_eq!(has_whole_escapes(&text[..at + 1]), byte != b'%');
            for (before, sign) in [1, 2].into_iter().filter_map(|n| Some((n, at.checked_sub(n)?))) {
                let mut text = [&text[..], b"aa"].concat();
                text[sign] = b'%';
                assert_eq!(has_whole_escapes(&text), byte.is_ascii_hexdigit(), "{before} before");
            }
        }
    }
}
