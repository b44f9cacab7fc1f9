//! Puts a cluster's text into messages, where it stays text.

use crate::error::{quoted, shortened};

const NAMED: usize = 3;
const QUOTE_CHARS: usize = 240;

fn is_plain(text: &str) -> bool {
    let is_inner = |c: char| c.is_ascii_alphanumeric() || "-._:+".contains(c);
    text.len() <= 253
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(is_inner)
}

/// A name as it is, or quoted if no cluster would have it.
pub(super) fn name(text: &str) -> String {
    if is_plain(text) { text.to_owned() } else { quoted(text) }
}

/// A name for a command that the reader may paste into a shell.
pub(super) fn argument(text: &str) -> &str {
    if is_plain(text) { text } else { "NAME" }
}

/// A controller's message, on one line and cut short.
pub(super) fn quote(message: &str) -> String {
    let line = Vec::from_iter(message.split_whitespace()).join(" ");
    format!("{:?}", shortened(&line.trim_end_matches('.').replace('"', "'"), QUOTE_CHARS))
}

pub(super) fn since(time: Option<&str>) -> String {
    time.map(|time| format!(" since {}", name(time))).unwrap_or_default()
}

/// The first few names, and how many more there are.
pub(super) fn few(names: &[&str]) -> String {
    few_by(names, |text| name(text))
}

pub(super) fn few_by<T>(items: &[T], describe: impl Fn(&T) -> String) -> String {
    let named = Vec::from_iter(items.iter().take(NAMED).map(describe)).join(", ");
    match items.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
