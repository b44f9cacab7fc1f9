//! Counts and lists in sentences, the same in every report.

use crate::error::shortened;
use crate::read::Manifest;

const NAMED: usize = 3;
/// The longest name that a cluster takes.
const NAME_CHARS: usize = 253;

/// As in `1 node` and `2 nodes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Names the first few and counts the rest, as in `a, b, c and 2 more`.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    listed_by(names, |name| shortened(name.as_ref(), NAME_CHARS))
}

pub(crate) fn listed_by<T>(items: &[T], describe: impl Fn(&T) -> String) -> String {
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
