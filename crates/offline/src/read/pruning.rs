//! Takes the unwanted fields out of block-style YAML, by indentation alone. That is many times as
//! fast as parsing them. Any line that it does not understand stays.

use super::fields::{Fields, FieldsOf};
use super::limits::MAX_OBJECT_BYTES;
use crate::Source;
use crate::source::Excerpt;

/// The file without the unwanted fields of its documents and its Lists' items. It prunes those that
/// begin with their `apiVersion` and `kind`, as kubectl prints them.
pub(super) fn pruned(source: &Source, fields_of: FieldsOf<'_>) -> Source {
    let mut pruner = Pruner { source, at: 0, line: 1, kept_from: (0, 1), kept: Excerpt::default() };
    let (mut is_in_items, mut item_indent) = (true, None);
    while let Some(line) = pruner.peek() {
        pruner.pass(&line);
        if line.column == 0 {
            (is_in_items, item_indent) = (line.text == "items:" || line.is_separator(), None);
        }
        let is_item =
            line.is_item() && is_in_items && *item_indent.get_or_insert(line.indent) == line.indent;
        if (line.column == 0 || is_item)
            && let Some(api_version) = line.text.strip_prefix("apiVersion: ")
            && let Some(next) = pruner.peek().filter(|next| next.rank() == 2 * line.column)
            && let Some(kind) = next.text.strip_prefix("kind: ")
            && let Some(fields) = Some(fields_of(api_version, kind)).filter(|all| !all.is_all())
        {
            pruner.members(next.rank(), fields);
        }
    }
    pruner.keep_until(source.text().len());
    source.with_text(pruner.kept)
}

/// A line that is neither blank nor a comment.
struct Line<'a> {
    indent: usize,
    /// Where `text` begins: after the indentation, and an item's dash.
    column: usize,
    text: &'a str,
    /// With its line break.
    bytes: usize,
}

impl Line<'_> {
    fn is_item(&self) -> bool {
        self.column > self.indent
    }

    fn is_separator(&self) -> bool {
        self.column == 0 && self.text.starts_with("---")
    }

    /// How deep it is. A key's items may stand in the key's own column, and rank just below it.
    fn rank(&self) -> usize {
        2 * self.indent + usize::from(self.is_item())
    }

    /// A plain key, and what follows it.
    fn member(&self) -> Option<(&str, &str)> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"./_-".contains(&byte);
        let (key, rest) = self.text.split_at(self.text.bytes().position(|byte| !is_plain(byte))?);
        let value =
            rest.strip_prefix(':').filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
        Some((key, value))
    }
}

struct Pruner<'a> {
    source: &'a Source,
    /// The start of a line, and its number.
    at: usize,
    line: usize,
    /// The same for the text that is kept and not yet copied.
    kept_from: (usize, usize),
    kept: Excerpt,
}

impl<'a> Pruner<'a> {
    fn peek(&mut self) -> Option<Line<'a>> {
        loop {
            let rest = Some(&self.source.text()[self.at..]).filter(|rest| !rest.is_empty())?;
            let bytes = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1);
            let indent = rest.bytes().take_while(|byte| *byte == b' ').count();
            let whole = rest[indent..bytes].trim_ascii_end();
            let text = match whole.as_bytes() {
                [b'-'] | [b'-', b' ', ..] => whole[1..].trim_ascii_start(),
                _ => whole,
            };
            let line = Line { indent, column: indent + whole.len() - text.len(), text, bytes };
            if !whole.is_empty() && !whole.starts_with('#') {
                return Some(line);
            }
            self.pass(&line);
        }
    }

    fn pass(&mut self, line: &Line<'_>) {
        self.at += line.bytes;
        self.line += 1;
    }

    fn pass_lines_from(&mut self, rank: usize) {
        while let Some(line) = self.peek().filter(|line| line.rank() >= rank) {
            self.pass(&line);
        }
    }

    /// Prunes the lines of this rank or deeper, which are a map or a list of maps.
    fn members(&mut self, rank: usize, fields: &Fields) {
        while let Some(line) =
            self.peek().filter(|line| line.rank() >= rank && !line.is_separator())
        {
            let (start, below_key) = (self.at, 2 * line.column + 1);
            self.pass(&line);
            match line.member().map(|(key, value)| (fields.below(key), value)) {
                None => self.pass_lines_from(2 * line.indent + 2),
                Some((Some(below), "")) if !below.is_all() => self.members(below_key, below),
                Some((Some(_), _)) => self.pass_lines_from(below_key),
                Some((None, _)) => {
                    self.pass_lines_from(below_key);
                    // It is for the parser to refuse.
                    if self.at - start <= MAX_OBJECT_BYTES {
                        self.keep_until(start + if line.is_item() { line.column } else { 0 });
                        self.kept_from = (self.at, self.line);
                    }
                }
            }
        }
    }

    fn keep_until(&mut self, end: usize) {
        let (start, line) = self.kept_from;
        self.kept.push_from(self.source, &self.source.text()[start..end], line);
    }
}
