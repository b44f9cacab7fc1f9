//! Finds where documents and the items of a List begin, in text that is still arriving, without
//! parsing it.

/// A place before which the text can be cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary {
    Document,
    FirstItem,
    NextItem,
    EndOfItems,
    /// What began as JSON goes on as something else.
    EndOfJson,
}

pub(super) enum Scanner {
    Json(JsonScanner),
    Yaml(YamlPosition),
}

impl Default for Scanner {
    fn default() -> Self {
        Self::Json(JsonScanner::default())
    }
}

impl Scanner {
    /// Moves `at` to the next boundary or past it, and gives the boundary's offset. `None` means
    /// that it needs more text.
    pub fn next(&mut self, text: &str, at: &mut usize) -> Option<(Boundary, usize)> {
        let found = match self {
            Self::Json(scanner) => scanner.next(text.as_bytes(), at)?,
            Self::Yaml(position) => position.next(text, at)?,
        };
        if found.0 == Boundary::EndOfJson {
            *at = text[..*at].rfind('\n').map_or(0, |end| end + 1);
            *self = Self::Yaml(YamlPosition::Start);
        }
        Some(found)
    }

    pub fn is_json(&self) -> bool {
        matches!(self, Self::Json(_))
    }
}

#[derive(Default)]
pub(super) struct JsonScanner {
    depth: usize,
    is_in_string: bool,
    /// The depth of the items' list, while it is open.
    items: Option<usize>,
}

impl JsonScanner {
    fn next(&mut self, text: &[u8], at: &mut usize) -> Option<(Boundary, usize)> {
        loop {
            while self.is_in_string {
                let rest = text.get(*at..)?;
                let end = memchr::memchr2(b'"', b'\\', rest);
                *at += end.unwrap_or(rest.len());
                self.is_in_string = rest[end?] == b'\\';
                *at += 1 + usize::from(self.is_in_string);
            }
            // Most of a dump is indentation.
            while text.get(*at..*at + 4) == Some(b"    ") {
                *at += 4;
            }
            let (byte, here) = (*text.get(*at)?, *at);
            *at += 1;
            match byte {
                b' ' | b'\n' | b'\t' => {}
                b'{' | b'[' => {
                    self.depth += 1;
                    if byte == b'[' && (self.depth == 1 || self.follows_items_key(&text[..here])) {
                        self.items = Some(self.depth);
                        return Some((Boundary::FirstItem, *at));
                    }
                }
                b'}' | b']' if self.depth > 0 => {
                    let ends_items = self.items.take_if(|depth| *depth == self.depth).is_some();
                    self.depth -= 1;
                    if self.depth == 0 {
                        return Some((Boundary::Document, *at));
                    } else if ends_items {
                        return Some((Boundary::EndOfItems, here));
                    }
                }
                b',' if self.items == Some(self.depth) => return Some((Boundary::NextItem, *at)),
                b'"' if self.depth > 0 => self.is_in_string = true,
                b':' | b',' | b'0'..=b'9' | b'+' | b'-' | b'.' | b'E' if self.depth > 0 => {}
                _ if self.depth > 0 && b"truefalsn".contains(&byte) => {}
                _ => {
                    *at = here;
                    return Some((Boundary::EndOfJson, here));
                }
            }
        }
    }

    fn follows_items_key(&self, before: &[u8]) -> bool {
        let key = || before.trim_ascii_end().strip_suffix(b":").map(<[u8]>::trim_ascii_end);
        self.depth == 2 && key().is_some_and(|key| key.ends_with(b"\"items\""))
    }
}

/// Where the last line was, in a document of block style.
#[derive(Clone, Copy)]
pub(super) enum YamlPosition {
    /// At its start, or just after `items:`. A dash would begin the items.
    Start,
    /// Among items with this indentation.
    Items(usize),
    Elsewhere,
}

impl YamlPosition {
    fn next(&mut self, text: &str, at: &mut usize) -> Option<(Boundary, usize)> {
        loop {
            let start = *at;
            let line = &text[start..start + memchr::memchr(b'\n', &text.as_bytes()[start..])?];
            *at += line.len() + 1;
            match self.pass(line) {
                Some(Boundary::NextItem) => {
                    return Some((
                        Boundary::NextItem,
                        start - comments_above(&text[..start], line),
                    ));
                }
                Some(boundary) => return Some((boundary, start)),
                None => {}
            }
        }
    }

    fn pass(&mut self, line: &str) -> Option<Boundary> {
        let looked_at = if let Self::Items(indent) = *self { indent + 1 } else { line.len() };
        let indent = line.bytes().take(looked_at).take_while(|byte| *byte == b' ').count();
        if matches!(*self, Self::Items(own) if indent > own) {
            return None;
        }
        let is_item = match line[indent..].trim_ascii_end().as_bytes() {
            [] | [b'#', ..] => return None,
            content => matches!(content, [b'-'] | [b'-', b' ', ..]),
        };
        let boundary;
        (*self, boundary) = match *self {
            _ if line.starts_with("---") => (Self::Start, Some(Boundary::Document)),
            Self::Start if is_item => (Self::Items(indent), Some(Boundary::FirstItem)),
            Self::Items(own) if is_item && own == indent => (*self, Some(Boundary::NextItem)),
            Self::Items(_) => (Self::Elsewhere, Some(Boundary::EndOfItems)),
            _ if line.trim_ascii_end() == "items:" => (Self::Start, None),
            _ => (Self::Elsewhere, None),
        };
        boundary
    }
}

/// The length of the comments that end `before`. They can silence a finding on the line after them.
fn comments_above(before: &str, line: &str) -> usize {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let belongs =
        |above: &&str| indent(above) <= indent(line) && above.trim_start().starts_with('#');
    before.split_inclusive('\n').rev().take_while(belongs).map(str::len).sum()
}
