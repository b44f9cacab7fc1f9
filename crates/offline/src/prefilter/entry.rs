//! Finds a key and its value in text that may be neither valid YAML nor valid JSON.

use std::ops::Range;

use memchr::memmem;

/// How far from a key its line's start, its value and its neighbours are looked for.
pub(super) const REACH: usize = 512;

/// A `key: value` in YAML or JSON.
pub(super) struct KeyValue<'t> {
    before: &'t [u8],
    key: &'t [u8],
    /// Empty unless it is a plain name.
    pub value: &'t str,
    after: &'t [u8],
}

/// The entries that start in `range`, and whose key is `lead` bytes and then `ending`.
pub(super) fn entries<'t>(
    text: &'t [u8],
    range: &Range<usize>,
    ending: &'static str,
    lead: usize,
) -> impl Iterator<Item = KeyValue<'t>> {
    let range = range.clone();
    memmem::find_iter(text, ending).filter(move |at| range.contains(at)).filter_map(move |at| {
        let (start, end) = (at.checked_sub(lead)?, at + ending.len());
        let before = &text[start.saturating_sub(REACH)..start];
        // In a quoted block, a line break is written as `\n`.
        if before.last().is_some_and(u8::is_ascii_alphanumeric) && !before.ends_with(b"\\n") {
            return None;
        }
        let (value, after) = value_after_key(&text[end..text.len().min(end + REACH)])?;
        Some(KeyValue { before, key: &text[start..end], value, after })
    })
}

fn value_after_key(text: &[u8]) -> Option<(&str, &[u8])> {
    let text = skip(text, b"\"'\\ \t").strip_prefix(b":")?;
    let (value, after) = split_name(skip(text, b"\"'\\ \t\r\n\xc2\xa0"));
    let is_escaped = after.starts_with(b"\\u") || after.starts_with(b"\\x");
    Some((if is_escaped { "" } else { value }, after))
}

fn skip<'t>(text: &'t [u8], unwanted: &[u8]) -> &'t [u8] {
    &text[text.iter().take_while(|byte| unwanted.contains(byte)).count()..]
}

fn split_name(text: &[u8]) -> (&str, &[u8]) {
    let is_in_name =
        |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'-');
    let (name, after) = text.split_at(text.iter().take_while(is_in_name).count());
    (std::str::from_utf8(name).unwrap_or_default(), after)
}

impl<'t> KeyValue<'t> {
    pub fn key_is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key.as_bytes())
    }

    /// The keys that follow, each with the text after it.
    fn next_keys(&self) -> impl Iterator<Item = (&'t str, &'t [u8])> {
        let parts = self.after.split(|byte| matches!(byte, b'\n' | b',')).skip(1);
        let parts = parts.map(|part| skip(part, b"\"'\\ \t\r")).filter(|part| !part.is_empty());
        parts.map(split_name)
    }

    /// Not if it is commented out, or if a name stands beside it, as in an owner reference.
    pub fn may_type_an_object(&self) -> bool {
        const BETWEEN: [&str; 6] =
            ["apiVersion", "blockOwnerDeletion", "controller", "fieldPath", "kind", "namespace"];
        let line = self.before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        // A longer line's start is out of sight, and other line breaks may have ended a comment.
        let is_one_line = line.len() < REACH && line.is_ascii() && !line.contains(&b'\r');
        let is_comment = is_one_line && line.trim_ascii_start().starts_with(b"#");
        let next = self.next_keys().map(|(key, _)| key).find(|key| !BETWEEN.contains(key));
        let is_reference = !line.is_empty() && matches!(next, Some("name" | "listKind" | "plural"));
        // A SyncSet's patch names its object in the same way.
        let is_patched = || self.next_keys().take(5).any(|(key, _)| key == "patch");
        !is_comment && (!is_reference || is_patched())
    }

    pub fn is_before_plain_kind(&self) -> bool {
        self.next_keys().next().is_some_and(|(key, rest)| {
            key == "kind" && value_after_key(rest).is_some_and(|(kind, _)| !kind.is_empty())
        })
    }
}
