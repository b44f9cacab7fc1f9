//! Where kubectl's YAML differs from the parser's YAML 1.2.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use granit_parser::input::{SkipTabs, WhitespaceResult, is_breakz};
use granit_parser::{BorrowedInput, ErrorKind, Event, Input, Parser, ScanError, Span, StrInput};

use super::{Content, Tree};
use crate::source::count_lines;

/// YAML 1.1 ends a line at these too. Editors do not, so they do not count as lines.
const OTHER_BREAKS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

pub(super) type Events<'a> = Box<dyn Iterator<Item = Result<(Event<'a>, Span), ScanError>> + 'a>;

/// The text between two `---` lines. kubectl parses each by itself, so one's fault hides no other.
pub(super) struct Section<'a> {
    pub text: Cow<'a, str>,
    /// The line of the `---` before it, if that has text after it which is no comment.
    pub bad_separator: Option<usize>,
    lines_before: usize,
    /// The lines of `text` that end where the file's do not.
    added_breaks: Vec<usize>,
}

pub(super) fn sections(text: &str) -> impl Iterator<Item = Section<'_>> {
    // A directive belongs to the document that follows it.
    let follows_directive =
        |at: &usize| text[..*at].rsplit('\n').nth(1).is_some_and(|line| line.starts_with('%'));
    let starts = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1);
    let (mut start, mut lines_before) = (0, 0);
    starts.filter(move |at| !follows_directive(at)).chain([text.len()]).map(move |end| {
        let part = &text[start..end];
        let section = match part
            .strip_prefix("---")
            .map(|rest| rest.split_once('\n').unwrap_or((rest, "")))
        {
            None => Section::new(part, lines_before),
            Some((rest, below)) if rest.trim().is_empty() || rest.trim().starts_with('#') => {
                Section::new(below, lines_before + 1)
            }
            Some(_) => Section {
                bad_separator: Some(lines_before + 1),
                ..Section::new(part, lines_before)
            },
        };
        lines_before += count_lines(part);
        start = end;
        section
    })
}

/// Whether this YAML defines an anchor. Scripts are full of `&`, so the parser has the last word.
pub(super) fn has_anchor(text: &str) -> bool {
    let may_be_one = |at: usize| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let follows_tag = || {
            before.len() < at
                && before.rsplit([' ', '\n']).next().is_some_and(|word| word.starts_with('!'))
        };
        text[at + 1..].starts_with(|next: char| next.is_alphanumeric() || "_-.".contains(next))
            && (before.ends_with([':', '-', '?', ',', '[', '{', '\n'])
                || before.is_empty()
                || follows_tag())
    };
    memchr::memchr_iter(b'&', text.as_bytes()).any(may_be_one)
        && Section::new(text, 0)
            .events()
            .map_while(Result::ok)
            .any(|(event, _)| event.anchor_id().is_some())
}

impl<'a> Section<'a> {
    fn new(text: &'a str, lines_before: usize) -> Self {
        if text.is_ascii() || !text.contains(OTHER_BREAKS) {
            return Self {
                text: text.into(),
                bad_separator: None,
                lines_before,
                added_breaks: Vec::new(),
            };
        }
        let breaks = text.chars().filter(|c| *c == '\n' || OTHER_BREAKS.contains(c));
        let added_breaks = (1..).zip(breaks).filter(|(_, c)| *c != '\n').map(|(n, _)| n).collect();
        Self {
            text: text.replace(OTHER_BREAKS, "\n").into(),
            bad_separator: None,
            lines_before,
            added_breaks,
        }
    }

    /// The source's own line for one of the parser's.
    pub fn line_in_source(&self, line: usize) -> usize {
        self.lines_before + line - self.added_breaks.partition_point(|added| *added < line)
    }

    pub fn events(&self) -> Events<'_> {
        let bytes = self.text.as_bytes();
        let mut hashes = memchr::memchr_iter(b'#', bytes);
        if hashes.any(|at| at > 0 && b"\"'[]{},|>+-".contains(&bytes[at - 1])) {
            Box::new(Parser::new(TouchingComments(StrInput::new(&self.text))))
        } else {
            Box::new(Parser::new_from_str(&self.text))
        }
    }
}

/// As kubectl merges: whatever comes later wins, be it a key or a `<<`, but within one `<<` the
/// earlier map wins. Each merge comes with how many members precede it. The error is a line.
pub(super) fn merged(
    members: &[(Arc<str>, Tree)],
    merges: &[(usize, Tree)],
) -> Result<Vec<(Arc<str>, Tree)>, usize> {
    let (mut winners_first, mut end) = (Vec::new(), members.len());
    for (position, value) in merges.iter().rev() {
        winners_first.extend(&members[*position..end]);
        end = *position;
        let is_list = matches!(value.content, Content::List(_));
        for map in if is_list { value.items() } else { std::slice::from_ref(value) } {
            if !matches!(map.content, Content::Map(_)) {
                return Err(map.line);
            }
            winners_first.extend(map.members());
        }
    }
    winners_first.extend(&members[..end]);
    let mut taken = HashSet::new();
    Ok(winners_first.into_iter().filter(|(key, _)| taken.insert(key)).cloned().collect())
}

/// Lets a comment touch the value before it, as in `"10%"# note`. It lacks the parser's fast paths.
struct TouchingComments<'a>(StrInput<'a>);

impl Input for TouchingComments<'_> {
    fn skip_ws_to_eol(&mut self, tabs: SkipTabs) -> (usize, Result<WhitespaceResult, ErrorKind>) {
        let mut comment = 0;
        if self.look_ch() == '#' {
            while !is_breakz(self.look_ch()) {
                self.skip();
                comment += 1;
            }
        }
        let (blanks, outcome) = self.0.skip_ws_to_eol(tabs);
        (comment + blanks, outcome)
    }

    /// The parser calls this one instead when another crate turns on its `comments` feature.
    fn skip_ws_to_eol_blanks(&mut self, tabs: SkipTabs) -> (usize, WhitespaceResult) {
        match self.look_ch() {
            '#' => (0, WhitespaceResult::new(false, true)),
            _ => self.0.skip_ws_to_eol_blanks(tabs),
        }
    }

    fn lookahead(&mut self, count: usize) {
        self.0.lookahead(count);
    }

    fn buflen(&self) -> usize {
        self.0.buflen()
    }

    fn bufmaxlen(&self) -> usize {
        self.0.bufmaxlen()
    }

    fn raw_read_ch(&mut self) -> char {
        self.0.raw_read_ch()
    }

    fn raw_read_non_breakz_ch(&mut self) -> Option<char> {
        self.0.raw_read_non_breakz_ch()
    }

    fn skip(&mut self) {
        self.0.skip();
    }

    fn skip_n(&mut self, count: usize) {
        self.0.skip_n(count);
    }

    fn peek(&self) -> char {
        self.0.peek()
    }

    fn peek_nth(&self, n: usize) -> char {
        self.0.peek_nth(n)
    }

    fn byte_offset(&self) -> Option<usize> {
        self.0.byte_offset()
    }

    fn slice_bytes(&self, start: usize, end: usize) -> Option<&str> {
        self.0.slice_bytes(start, end)
    }
}

impl<'a> BorrowedInput<'a> for TouchingComments<'a> {
    fn slice_borrowed(&self, start: usize, end: usize) -> Option<&'a str> {
        self.0.slice_borrowed(start, end)
    }
}
