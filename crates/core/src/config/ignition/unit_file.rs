//! The syntax of a systemd unit, as Ignition's parser has it. That is stricter than systemd.

use memchr::{memchr, memchr_iter, memchr2};

use crate::json::Json;

/// The parser refuses a longer line, but only if that much of it is in its buffer.
pub(super) const LINE_BYTES: usize = 2048;
const BUFFER_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    UnclosedSection,
    TextAfterSection,
    NoEqualsSign,
    LongLine,
}

/// The first fault, and the number of its line.
pub(super) fn check(text: &str) -> Result<(), (Syntax, usize)> {
    let mut parser = Parser { text, at: 0, buffered: 0, line_break: 0 };
    parser.unit().map_err(|syntax| {
        let before = text.as_bytes().iter().take(parser.at);
        (syntax, 1 + before.filter(|byte| **byte == b'\n').count())
    })
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
    /// Where the real parser's buffer would end.
    buffered: usize,
    /// No line break lies between `at` and this.
    line_break: usize,
}

impl<'t> Parser<'t> {
    fn unit(&mut self) -> Result<(), Syntax> {
        let mut is_in_section = false;
        while let Some(next) = self.rest().chars().next() {
            self.check_length()?;
            self.buffer_through(self.at, self.at);
            if matches!(next, '[' | '#' | ';') || next.is_whitespace() || !is_in_section {
                self.at += next.len_utf8();
            } else {
                self.option()?;
            }
            match next {
                '[' => self.section()?,
                '#' | ';' => self.comment()?,
                _ => {}
            }
            is_in_section |= next == '[';
        }
        Ok(())
    }

    fn section(&mut self) -> Result<(), Syntax> {
        self.check_length()?;
        let opened = self.at;
        let name = self.take_through(b']');
        let is_closed = name.ends_with(']');
        self.check_length()?;
        if is_closed && self.take_through(b'\n').trim_start().is_empty() {
            return Ok(());
        }
        self.at = opened;
        let is_on_one_line = is_closed && !name.contains('\n');
        Err(if is_on_one_line { Syntax::TextAfterSection } else { Syntax::UnclosedSection })
    }

    fn comment(&mut self) -> Result<(), Syntax> {
        self.check_length()?;
        loop {
            let line = self.line();
            if !line.strip_suffix(' ').unwrap_or(line).ends_with('\\') {
                return Ok(());
            }
        }
    }

    fn option(&mut self) -> Result<(), Syntax> {
        self.check_length()?;
        let rest = self.rest().as_bytes();
        let name = rest.iter().position(|byte| matches!(byte, b'=' | b'\n' | b'\r'));
        self.at += 1 + name.filter(|end| rest[*end] == b'=').ok_or(Syntax::NoEqualsSign)?;
        self.buffer_through(self.buffered, self.at - 1);
        loop {
            self.check_length()?;
            if !self.line().ends_with('\\') {
                return Ok(());
            }
        }
    }

    fn rest(&self) -> &'t str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn line(&mut self) -> &'t str {
        let line = self.take_through(b'\n');
        line.strip_suffix('\n').unwrap_or(line)
    }

    /// Up to and with the delimiter, or else all that is left.
    fn take_through(&mut self, delimiter: u8) -> &'t str {
        let rest = self.rest();
        let length = memchr(delimiter, rest.as_bytes()).map_or(rest.len(), |end| end + 1);
        self.buffer_through(self.at, (self.at + length).saturating_sub(1));
        self.at += length;
        rest.get(..length).unwrap_or_default()
    }

    /// Refills the buffer until it holds the byte at `last`. What is before `kept` makes room.
    #[inline(always)]
    fn buffer_through(&mut self, mut kept: usize, last: usize) {
        while self.buffered <= last {
            self.buffered = kept + BUFFER_BYTES;
            kept = self.buffered;
        }
    }

    #[inline(always)]
    fn check_length(&mut self) -> Result<(), Syntax> {
        let limit = self.at + LINE_BYTES;
        if limit > self.buffered.min(self.text.len()) {
            return Ok(());
        }
        if self.line_break <= self.at {
            let rest = self.rest().as_bytes();
            self.line_break = self.at + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        }
        if self.line_break < limit { Ok(()) } else { Err(Syntax::LongLine) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    BeforeSections,
    InSection,
    InContinuedValue,
}

/// Passes an ordinary unit from its JSON text. Decoding it and running the exact parser would cost
/// twice the fuel, so that is left for whatever this is unsure of.
pub(super) fn is_surely_valid(contents: Json<'_>) -> bool {
    let [b'"', text @ .., b'"'] = contents.source().as_bytes() else { return false };
    let (mut position, mut line_start, mut escape_end) = (Position::BeforeSections, 0, 0);
    for backslash in memchr_iter(b'\\', text) {
        if backslash < escape_end {
            continue;
        }
        escape_end = backslash + 2;
        match text.get(backslash + 1) {
            Some(b'n') => {
                let line = text.get(line_start..backslash);
                let Some(next) = line.and_then(|line| after(line, position)) else { return false };
                (position, line_start) = (next, escape_end);
            }
            Some(b'"' | b'\\' | b't') => {}
            _ => return false,
        }
    }
    text.get(line_start..).and_then(|line| after(line, position)).is_some()
}

/// Where a line leads, if it is an ordinary one.
fn after(line: &[u8], position: Position) -> Option<Position> {
    let value =
        if matches!(line, [.., b'\\']) { Position::InContinuedValue } else { Position::InSection };
    match (position, line) {
        _ if line.len() >= LINE_BYTES => None,
        (Position::InContinuedValue, _) => Some(value),
        (_, [b'#' | b';', .., b'\\'] | [b'#' | b';', .., b'\\', b' ']) => None,
        (_, [] | [b'#' | b';', ..]) => Some(position),
        (_, [b'[', name @ .., b']']) => memchr(b']', name).is_none().then_some(Position::InSection),
        (Position::InSection, [b'A'..=b'Z', ..]) => memchr(b'=', line).map(|_| value),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn passes(unit: &str) -> bool {
        is_surely_valid(Json::parse(&serde_json::to_string(unit).unwrap()).unwrap())
    }

    #[test]
    fn it_passes_an_ordinary_unit() {
        assert!(passes("# Why\n[Service]\nExecStart=echo \"a\\n\" \\\n\tb\n\n[Install]"));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]

        #[test]
        fn it_passes_nothing_that_the_parser_refuses(unit in r"\[A\]\n([\[#;A ]?[\[\]=\\n \r\t]{0,3}\n){0,3}") {
            prop_assert!(!passes(&unit) || check(&unit).is_ok());
        }
    }
}
