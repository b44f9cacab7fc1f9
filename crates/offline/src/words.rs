//! Counts, lists, names and quotations in sentences, the same in every report.

use crate::error::{quoted, shortened};
use crate::read::Manifest;

const NAMED: usize = 3;
/// The longest name that a cluster takes.
const NAME_CHARS: usize = 253;

/// As in `1 node` and `2 nodes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Names the first few and counts the rest, as in `a, b, c and 2 more`.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    listed_by(names, |name| shortened(name.as_ref(), NAME_CHARS))
}

pub fn listed_by<T>(items: &[T], describe: impl Fn(&T) -> String) -> String {
    let rest = (items.len() > NAMED).then(|| format!("{} more", items.len() - NAMED));
    let mut parts = Vec::from_iter(items.iter().take(NAMED).map(describe).chain(rest));
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

/// As in `KubeletConfig pods`.
pub(crate) fn title(manifest: &Manifest) -> String {
    format!("{} {}", manifest.kind(), shortened(manifest.name(), NAME_CHARS)).trim_end().to_owned()
}

pub(crate) fn sentence(text: String) -> String {
    if text.ends_with(['.', '?']) { text } else { text + "." }
}

fn is_plain(text: &str) -> bool {
    let is_inner = |c: char| c.is_ascii_alphanumeric() || "-._:+".contains(c);
    text.len() <= 253
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(is_inner)
}

/// A name as it is, or quoted if no cluster would have it.
pub(crate) fn name(text: &str) -> String {
    if is_plain(text) { text.to_owned() } else { quoted(text) }
}

/// The first few names, and how many more there are.
pub(crate) fn few(names: &[&str]) -> String {
    listed_by(names, |text| name(text))
}

/// A name for a command that the reader may paste into a shell.
pub(crate) fn argument(text: &str) -> &str {
    if is_plain(text) { text } else { "NAME" }
}

pub(crate) fn since(time: Option<&str>) -> String {
    time.map(|time| format!(" since {}", name(time))).unwrap_or_default()
}

const LINE_CHARS: usize = 520;
const MESSAGE_CHARS: usize = 1500;

/// A controller's message in quotes, on one line. A cause is wrapped in what it led to, so the end
/// of a line is never cut.
pub(crate) fn quote(message: &str) -> String {
    let lines = message.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let lines = lines.filter(|line| !line.is_empty()).map(|line| abridged(&line, LINE_CHARS));
    let text = abridged(&Vec::from_iter(lines).join(" "), MESSAGE_CHARS);
    format!("{:?}", text.trim_end_matches('.').replace('"', "'"))
}

/// A long text without its middle.
fn abridged(text: &str, max_chars: usize) -> String {
    let characters = Vec::from_iter(text.chars());
    if characters.len() <= max_chars {
        return text.to_owned();
    }
    let (kept_in_front, kept_behind) = (max_chars * 2 / 5, max_chars / 2);
    let front = String::from_iter(&characters[..kept_in_front]);
    let back = String::from_iter(&characters[characters.len() - kept_behind..]);
    let whole_words_in_front = front.rsplit_once(' ').map_or(&*front, |(words, _)| words);
    let whole_words_behind = back.split_once(' ').map_or(&*back, |(_, words)| words);
    format!("{whole_words_in_front} [...] {whole_words_behind}")
}
