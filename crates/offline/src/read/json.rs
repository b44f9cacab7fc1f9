//! Reads one JSON document, or several in a row. serde_json tells positions only in errors, so this
//! walks the maps and lists, and leaves it the scalars and whatever is skipped.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::fields::{ALL, Fields, FieldsOf};
use super::limits::{MAX_DEPTH, ObjectSize, too_deep};
use super::tree::{Strings, duplicate_key};
use super::{Cause, Content, Lists, Piece, Sink, Tree, Unreadable, is_typed};
use crate::source::count_lines;
use crate::{InputError, Source};

pub(super) fn is_well_formed(text: &str) -> bool {
    Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
}

/// Nothing follows a syntax error.
pub(super) fn read(source: &Source, lists: Lists, fields_of: FieldsOf<'_>, sink: Sink<'_>) {
    let mut parser = JsonParser {
        source,
        text: source.text().trim_end(),
        lists,
        fields_of,
        sink,
        strings: Strings::default(),
        at: 0,
        line: 1,
        size: ObjectSize::default(),
        duplicate: None,
    };
    while parser.peek().is_some() {
        let text = &parser.text[parser.at..];
        match parser.object(Role::Document, 0) {
            Ok(read) => (parser.sink)(read.map_or_else(Piece::Unreadable, Piece::Document)),
            Err(error) => {
                let unreadable = Unreadable { error, cause: Cause::Malformed, text };
                return (parser.sink)(Piece::Unreadable(unreadable));
            }
        }
    }
}

struct JsonParser<'a> {
    source: &'a Source,
    text: &'a str,
    lists: Lists,
    fields_of: FieldsOf<'a>,
    sink: Sink<'a>,
    strings: Strings,
    at: usize,
    /// That of `at`, in the text.
    line: usize,
    size: ObjectSize,
    /// The first duplicate key of this object, which leaves the later ones readable.
    duplicate: Option<InputError>,
}

/// What a value is to the file.
#[derive(Clone, Copy)]
enum Role<'r> {
    Document,
    /// The items of this List, which are to be handed on.
    Items(&'r Tree),
    Item(&'r Tree),
    Field(&'static Fields),
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> JsonParser<'a> {
    /// Moves to the next byte that is no white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' => {}
                b'\n' => self.line += 1,
                byte => return Some(byte),
            }
            self.at += 1;
        }
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn line_in_file(&self) -> usize {
        self.source.line_in_file(self.line)
    }

    /// The line and the column count from here, and from 1.
    fn invalid(&self, problem: &str, line: usize, column: usize) -> InputError {
        let line_start = self.text[..self.at].rfind('\n').map_or(0, |at| at + 1);
        let column = column + if line == 1 { self.at - line_start } else { 0 };
        let (line, column) = self.source.position_in_file(self.line + line - 1, column);
        self.source
            .error(line, format_args!("invalid JSON: {problem} at line {line} column {column}"))
    }

    fn expected(&mut self, what: &str) -> InputError {
        match self.peek() {
            Some(_) => self.invalid(&format!("expected {what}"), 1, 1),
            None => self.invalid(&format!("EOF in place of {what}"), 1, 0),
        }
    }

    fn token<T: Deserialize<'a>>(&mut self) -> Result<T, InputError> {
        let mut tokens = Deserializer::from_str(&self.text[self.at..]).into_iter();
        let token = tokens.next().ok_or_else(|| self.expected("a value"))?.map_err(|error| {
            let message = error.to_string();
            let problem = message.split(" at line ").next().unwrap_or_default();
            self.invalid(problem, error.line().max(1), error.column())
        })?;
        self.at += tokens.byte_offset();
        Ok(token)
    }

    fn skip_value(&mut self) -> Result<(), InputError> {
        let start = self.at;
        self.token::<IgnoredAny>()?;
        self.line += count_lines(&self.text[start..self.at]);
        Ok(())
    }

    /// Reads a document or an item. After an unreadable one, unlike an error, the parser can go on.
    fn object(
        &mut self,
        role: Role<'_>,
        depth: usize,
    ) -> Result<Result<Tree, Unreadable<'a>>, InputError> {
        self.peek();
        let start = self.at;
        self.size = ObjectSize::starting_at(start, self.line_in_file());
        let tree = self.value(role, depth)?;
        let text = &self.text[start..self.at];
        let unreadable = |error| Err(Unreadable { error, cause: Cause::Malformed, text });
        Ok(self.duplicate.take().map_or(Ok(tree), unreadable))
    }

    fn value(&mut self, role: Role<'_>, depth: usize) -> Result<Tree, InputError> {
        let (first, line) = (self.peek(), self.line_in_file());
        let content = match first {
            Some(b'{' | b'[') if depth == MAX_DEPTH => {
                return Err(self.source.error(line, too_deep()));
            }
            Some(b'{') => self.map(role, depth + 1)?,
            Some(b'[') => self.list(role, depth + 1)?,
            Some(b'"') => {
                let Text(text) = self.token()?;
                self.strings.value(&text)
            }
            _ => Content::Scalar(Arc::new(self.token::<Value>()?)),
        };
        self.size.add_value(self.at).map_err(|limit| self.source.error(self.size.line, limit))?;
        Ok(Tree { line, content })
    }

    /// Calls `entry` for each entry between the bracket that is next and `close`.
    fn entries(
        &mut self,
        close: u8,
        mut entry: impl FnMut(&mut Self) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        self.at += 1;
        let mut is_over = self.take(close);
        while !is_over {
            entry(self)?;
            is_over = self.take(close);
            if !is_over && !self.take(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
        Ok(())
    }

    fn list(&mut self, role: Role<'_>, depth: usize) -> Result<Content, InputError> {
        let bare = matches!(role, Role::Document).then(|| self.lists.bare_heading()).flatten();
        let role = bare.as_ref().map_or(role, Role::Items);
        let mut items = Vec::new();
        self.entries(b']', |parser| {
            match role {
                Role::Items(list) => items.extend(parser.item(list, depth)?),
                Role::Field(_) => items.push(parser.value(role, depth)?),
                _ => items.push(parser.value(Role::Field(&ALL), depth)?),
            }
            Ok(())
        })?;
        Ok(Content::List(items.into()))
    }

    /// Hands on an item, or gives it back if its type is not known yet.
    fn item(&mut self, list: &Tree, depth: usize) -> Result<Option<Tree>, InputError> {
        let read = self.object(Role::Item(list), depth)?;
        self.size = ObjectSize::starting_at(self.at, self.line_in_file());
        match read {
            Ok(tree) if !is_typed(&tree, list) => return Ok(Some(tree)),
            Ok(tree) => (self.sink)(Piece::Item { tree, list: list.clone() }),
            Err(unreadable) => (self.sink)(Piece::Unreadable(unreadable)),
        }
        Ok(None)
    }

    fn map(&mut self, role: Role<'_>, depth: usize) -> Result<Content, InputError> {
        let mut members: Vec<(Arc<str>, Tree)> = Vec::new();
        let mut fields = self.wanted(role, &members);
        self.entries(b'}', |parser| {
            if parser.peek() != Some(b'"') {
                return Err(parser.expected("a key in double quotes"));
            }
            let (line, Text(key)) = (parser.line_in_file(), parser.token()?);
            if !parser.take(b':') {
                return Err(parser.expected("`:`"));
            }
            let Some(below) = fields.below(&key) else { return parser.skip_value() };
            let may_be_list = matches!(role, Role::Document) && parser.duplicate.is_none();
            let list = may_be_list.then(|| parser.lists.heading(&key, &members)).flatten();
            let value =
                parser.value(list.as_ref().map_or(Role::Field(below), Role::Items), depth)?;
            members.push((parser.strings.key(&key), Tree { line, ..value }));
            if matches!(&*key, "apiVersion" | "kind") {
                fields = parser.wanted(role, &members);
            }
            Ok(())
        })?;
        if let Some((line, message)) = duplicate_key(&members) {
            self.duplicate.get_or_insert_with(|| self.source.error(line, message));
        }
        Ok(Content::Map(members.into()))
    }

    /// An object is wanted whole until its first members, or its List, tell its type.
    fn wanted(&self, role: Role<'_>, members: &[(Arc<str>, Tree)]) -> &'static Fields {
        let implied = match role {
            Role::Field(fields) => return fields,
            Role::Items(_) => return &ALL,
            Role::Document => ("", ""),
            Role::Item(list) => super::objects::type_of_items(list),
        };
        // The type is among the first members, and a long search for each would be quadratic.
        let own = |key: &str| members.iter().take(8).find(|(own, _)| **own == *key)?.1.text(&[]);
        (self.fields_of)(own("apiVersion").unwrap_or(implied.0), own("kind").unwrap_or(implied.1))
    }
}
