//! Names the cause of a YAML syntax error. The parser sees a symptom, often some lines later.

use granit_parser::{ErrorKind, ScanError};

use super::Cause;
use super::limits::too_deep;
use crate::{InputError, Source};

pub(super) const TEMPLATE: &str =
    "has an unrendered template; render it first, as with helm template";

/// How an action begins in Go's templates, Jinja, ERB, Terraform and envsubst.
const ACTIONS: [&str; 6] = ["{{", "{%", "{#", "<%", "%{", "${"];

/// `unread` is the first line that the parser had not made sense of, and `line` that of the error.
pub(super) fn diagnose(
    source: &Source,
    error: &ScanError,
    unread: usize,
    line: usize,
) -> (Cause, InputError) {
    let malformed = |line, message: &str| (Cause::Malformed, source.error(line, message));
    let is_template = |n: &usize| {
        let text = source.line(*n);
        begins_with_action(text) || (*n == line && (text.contains("{{") || text.contains("${")))
    };
    let is_tabbed = |n: &usize| source.line(*n).trim_start_matches(' ').starts_with('\t');
    let has_no_break_space = |n: &usize| source.line(*n).contains('\u{a0}');
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        malformed(line, &too_deep())
    } else if let Some(line) = (unread.min(line)..=line).find(is_template) {
        (Cause::Template, source.error(line, TEMPLATE))
    } else if let Some(line) = (line..=line + 1).find(is_tabbed) {
        malformed(line, "is indented with a tab, which YAML forbids; use spaces")
    } else if let Some(line) = (line.saturating_sub(1)..=line).find(has_no_break_space) {
        malformed(line, "has a no-break space, which is no space to YAML; retype it")
    } else {
        malformed(line, &format!("invalid YAML: {}", error.info()))
    }
}

/// For a line that begins with `---` and goes on with something other than a comment.
pub(super) fn bad_separator(source: &Source, line: usize) -> (Cause, InputError) {
    if begins_with_action(source.line(line)) {
        return (Cause::Template, source.error(line, TEMPLATE));
    }
    let message = "has text after ---, which kubectl refuses; only a comment may follow it";
    (Cause::Malformed, source.error(line, message))
}

/// Whether an action stands where a key, an item or a value would begin.
fn begins_with_action(line: &str) -> bool {
    let entry = line.trim_start_matches([' ', '\t', '-']);
    let value = entry.split_once(": ").map_or("", |(_, value)| value.trim_start());
    !entry.starts_with('#')
        && ACTIONS.iter().any(|action| entry.starts_with(action) || value.starts_with(action))
}
