//! Stretches of a file, joined into a text that still knows the file's lines.

use super::Source;

pub(crate) fn count_lines(text: impl AsRef<[u8]>) -> usize {
    memchr::memchr_iter(b'\n', text.as_ref()).count()
}

/// A place in a file: its line, and how many bytes of that line come before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 0 };

    pub fn after(self, text: &str) -> Self {
        let column = text.rfind('\n').map_or(self.column + text.len(), |end| text.len() - end - 1);
        Self { line: self.line + count_lines(text), column }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Excerpt {
    pub(super) text: String,
    /// The line of `text` on which each stretch begins, and where that is in the file.
    stretches: Vec<(usize, Position)>,
    line_breaks: usize,
}

impl Excerpt {
    pub(super) fn whole(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Adds a stretch, on a line of its own.
    pub fn push(&mut self, text: &str, from: Position) {
        if text.is_empty() {
            return;
        }
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
            self.line_breaks += 1;
        }
        self.stretches.push((self.line_breaks + 1, from));
        // The spare room is for an ending.
        self.text.reserve(text.len() + 32);
        self.text += text;
        self.line_breaks += count_lines(text);
    }

    /// Adds a stretch of another excerpt, which begins at that one's own `line`.
    pub fn push_from(&mut self, source: &Source, text: &str, line: usize) {
        let first =
            self.line_breaks + usize::from(!self.text.is_empty() && !self.text.ends_with('\n'));
        self.push(text, Position { line: source.line_in_file(line), column: 0 });
        let within = line + 1..line + self.line_breaks.saturating_sub(first);
        let inner = source.excerpt.stretches.iter().filter(|(own, _)| within.contains(own));
        self.stretches.extend(inner.map(|(own, from)| (first + 1 + own - line, *from)));
    }

    /// Closes a list that was cut after one of its items.
    pub fn end_items_with(&mut self, ending: &str) {
        if self.text.ends_with(',') {
            self.text.pop();
        }
        self.text += ending;
    }

    /// Where one of its own lines begins in the file.
    pub(super) fn in_file(&self, line: usize) -> Position {
        let index = self.stretches.partition_point(|(own, _)| *own <= line);
        match self.stretches[..index].last() {
            Some((own, from)) if *own == line => *from,
            Some((own, from)) => Position { line: from.line + line - own, column: 0 },
            None => Position { line, column: 0 },
        }
    }

    /// Its own number for a line of the file, if it has that line.
    pub(super) fn own_line(&self, line: usize) -> Option<usize> {
        let index = self.stretches.partition_point(|(_, from)| from.line <= line);
        let own = self.stretches[..index].last().map_or(line, |(own, from)| own + line - from.line);
        self.stretches.get(index).is_none_or(|(next, _)| own < *next).then_some(own)
    }
}
