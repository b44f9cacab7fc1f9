//! A finding's source line, where that is safe to show, and the comments that silence it.

use statusguard_core::secrets::{has_secret_field, is_secret_key, without_credentials};
use statusguard_core::{Kind, PathStep, Rule};

use crate::Source;
use crate::error::shortened;
use crate::manifests::placeholders::key_of;
use crate::read::{self, Content, Manifest, Tree};

const SHOWN_CHARS: usize = 160;
/// A longer line is a whole document. Reading it again for each finding would be quadratic.
const MAX_LINE_BYTES: usize = 1024;
/// What a MachineConfig's spec may show. The rest holds pull secrets and keys.
const OPEN_CONFIG_KEYS: [&str; 7] =
    ["extensions", "fips", "kernelType", "mode", "name", "path", "version"];

/// The line's text if, parsed by itself, it is all part of the manifest and none of it is secret.
/// In flow style one line can hold a whole List.
pub(super) fn source_line(source: &Source, manifest: &Manifest, path: &[PathStep]) -> String {
    let kind = manifest.guarded_kind();
    let mut text = source.line(manifest.tree.line_at(path));
    if text.len() > MAX_LINE_BYTES {
        return String::new();
    }
    // A comment can hold anything, such as the password that the value once had.
    text = text.split('#').next().unwrap_or_default().trim_end();
    let is_shown = parse_line(text).is_some_and(|line| {
        (0..=path.len()).any(|depth| {
            let mut keys = Vec::from_iter(path[..depth].iter().filter_map(key_of));
            let field = manifest.tree.at(&path[..depth]);
            field.is_some_and(|field| is_open_part(&line, field, kind, &mut keys))
        })
    });
    if is_shown { shortened(text, SHOWN_CHARS) } else { String::new() }
}

/// Without the marks that tie it to other lines: an item's dash, a comma, an opening bracket.
fn parse_line(text: &str) -> Option<Tree> {
    let entry = text.trim().trim_start_matches("- ").trim_end_matches([',', '{', '[']);
    let [only] = read::documents(&Source::decode("", entry).ok()?).try_into().ok()?;
    only.ok()
}

fn is_open_part<'t>(
    part: &'t Tree,
    whole: &Tree,
    kind: Option<Kind>,
    keys: &mut Vec<&'t str>,
) -> bool {
    match &part.content {
        // The value follows on later lines.
        Content::Scalar(value) if value.is_null() || **value == "" => true,
        Content::Scalar(value) => {
            whole.scalar() == Some(value)
                && !is_secret(kind, keys)
                && value.as_str().is_none_or(|text| is_plain(text) && !is_unknown(kind, keys))
        }
        Content::List(items) => {
            items.len() == whole.items().len()
                && items
                    .iter()
                    .zip(whole.items())
                    .all(|(item, own)| is_open_part(item, own, kind, keys))
        }
        Content::Map(members) => members.iter().all(|(key, member)| {
            keys.push(key);
            let is_open =
                whole.get(&[key]).is_some_and(|own| is_open_part(member, own, kind, keys));
            keys.pop();
            is_open
        }),
    }
}

/// Nothing says what such a field holds.
fn is_unknown(kind: Option<Kind>, keys: &[&str]) -> bool {
    kind.is_some_and(|kind| super::fields::is_unknown(kind, keys))
}

/// What stands before an `@` may be a token, unless a digest follows.
fn is_plain(text: &str) -> bool {
    without_credentials(text) == text
        && !has_secret_field(text)
        && text.split('@').skip(1).all(|rest| rest.starts_with("sha"))
}

fn is_secret(kind: Option<Kind>, keys: &[&str]) -> bool {
    match (kind, keys) {
        _ if keys.iter().any(|key| *key == "annotations" || is_secret_key(key)) => true,
        (_, ["apiVersion" | "kind" | "status", ..]) | (Some(_), ["metadata", ..]) => false,
        (Some(Kind::MachineConfig), [.., last]) => !OPEN_CONFIG_KEYS.contains(last),
        (Some(kind), _) => kind.has_secret_spec(),
        (None, _) => true,
    }
}

/// Whether `# statusguard: ignore RULE` is on the line, or in the comments just above it.
pub(super) fn is_ignored(source: &Source, line: usize, rule: Rule) -> bool {
    let above = (1..line).rev().map(|number| source.line(number));
    let comments = above.take_while(|text| text.trim_start().starts_with('#'));
    let own = Some(source.line(line)).filter(|text| text.len() <= MAX_LINE_BYTES);
    own.into_iter().chain(comments).any(|text| ignored_rules(text).any(|id| id == rule.id()))
}

fn ignored_rules(line: &str) -> impl Iterator<Item = &str> {
    let directives = line.match_indices('#').filter_map(|(at, _)| {
        let (before, comment) = (&line[..at], line[at + 1..].trim_start());
        let rules = comment.strip_prefix("statusguard:")?.trim_start().strip_prefix("ignore ")?;
        // Inside a quoted string, it is no comment.
        (before.trim().is_empty() || parse_line(before).is_some()).then_some(rules)
    });
    let words = directives.flat_map(|rules| rules.split([',', ':', ';', '.', ' ', '\t']));
    words.filter(|word| !word.is_empty()).take_while(|word| word.parse::<Rule>().is_ok())
}
