//! Reads one JSON document, or several in a row.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::{fmt, io};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::error::Category;

use super::tree::{Strings, duplicate_key};
use super::{Cause, Content, Lists, MAX_DEPTH, Piece, Sink, Tree, Unreadable, is_typed, too_deep};
use crate::Source;

pub(super) fn is_well_formed(text: &str) -> bool {
    serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
}

/// Nothing follows a syntax error.
pub(super) fn read(source: &Source, lists: Lists, sink: Sink<'_>) {
    let reader = Reader {
        source,
        lists,
        sink: RefCell::new(sink),
        strings: RefCell::default(),
        offset: Cell::new(0),
        line: Cell::new(1),
        duplicate: RefCell::new(None),
    };
    let mut parser = serde_json::Deserializer::from_reader(&reader);
    while parser.end().is_err() {
        let start = reader.offset.get().saturating_sub(1);
        match (Builder { reader: &reader, depth: 0, list: None }).deserialize(&mut parser) {
            Ok(tree) => reader.hand_on(reader.flaw_since(start).unwrap_or(Piece::Document(tree))),
            Err(error) => {
                let message = match error.classify() {
                    Category::Data => too_deep(),
                    _ => format!("invalid JSON: {error}"),
                };
                let error = source.error(reader.line.get(), message);
                let text = source.text().get(start..).unwrap_or(source.text());
                return reader.hand_on(Piece::Unreadable(Unreadable {
                    error,
                    cause: Cause::Malformed,
                    text,
                }));
            }
        }
    }
}

struct Reader<'a> {
    source: &'a Source,
    lists: Lists,
    sink: RefCell<Sink<'a>>,
    strings: RefCell<Strings>,
    offset: Cell<usize>,
    line: Cell<usize>,
    duplicate: RefCell<Option<(usize, String)>>,
}

impl<'a> Reader<'a> {
    fn hand_on(&self, piece: Piece<'_>) {
        (self.sink.borrow_mut())(piece);
    }

    fn flaw_since(&self, start: usize) -> Option<Piece<'a>> {
        let (line, message) = self.duplicate.take()?;
        let text = self.source.text().get(start..self.offset.get()).unwrap_or(self.source.text());
        let error = self.source.error(line, message);
        Some(Piece::Unreadable(Unreadable { error, cause: Cause::Malformed, text }))
    }
}

/// serde_json tells positions only in errors. It reads a byte at a time, so this can count for it.
impl io::Read for &Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (bytes, offset) = (self.source.text().as_bytes(), self.offset.get());
        let (Some(byte), Some(slot)) = (bytes.get(offset), buffer.first_mut()) else {
            return Ok(0);
        };
        *slot = *byte;
        self.offset.set(offset + 1);
        self.line.set(self.line.get() + usize::from(*byte == b'\n' && offset + 1 < bytes.len()));
        Ok(1)
    }
}

#[derive(Clone, Copy)]
struct Builder<'r, 'a> {
    reader: &'r Reader<'a>,
    depth: usize,
    /// The List whose items this value is, if they are to be handed on.
    list: Option<&'r Tree>,
}

impl Builder<'_, '_> {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(too_deep()));
        }
        Ok(Self { depth: self.depth + 1, list: None, ..self })
    }

    fn scalar<E>(self, value: impl Into<Value>) -> Result<Tree, E> {
        Ok(Tree { line: self.reader.line.get(), content: Content::Scalar(Arc::new(value.into())) })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_, '_> {
    type Value = Tree;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Tree, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_, '_> {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        self.scalar(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Tree, E> {
        self.scalar(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Tree, E> {
        self.scalar(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Tree, E> {
        self.scalar(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Tree, E> {
        self.scalar(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<Tree, E> {
        let content = self.reader.strings.borrow_mut().value(value);
        Ok(Tree { line: self.reader.line.get(), content })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<Tree, A::Error> {
        let (reader, inner, mut items) = (self.reader, self.deeper()?, Vec::new());
        let (line, mut start) = (reader.line.get(), reader.offset.get());
        while let Some(tree) = values.next_element_seed(inner)? {
            match (self.list, self.list.and_then(|_| reader.flaw_since(start))) {
                (_, Some(flaw)) => reader.hand_on(flaw),
                (Some(list), None) if is_typed(&tree, list) => {
                    reader.hand_on(Piece::Item { tree, list: list.clone() });
                }
                _ => items.push(tree),
            }
            start = reader.offset.get();
        }
        Ok(Tree { line, content: Content::List(items.into()) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tree, A::Error> {
        let (reader, inner, mut members) = (self.reader, self.deeper()?, Vec::new());
        let line = reader.line.get();
        while let Some(key) = map.next_key::<String>()? {
            let (line, key) = (reader.line.get(), reader.strings.borrow_mut().key(&key));
            let may_be_list = self.depth == 0 && reader.duplicate.borrow().is_none();
            let list = may_be_list.then(|| reader.lists.heading(&key, &members)).flatten();
            let value = map.next_value_seed(Builder { list: list.as_ref(), ..inner })?;
            members.push((key, Tree { line, ..value }));
        }
        if let Some(found) = duplicate_key(&members) {
            reader.duplicate.borrow_mut().get_or_insert(found);
        }
        Ok(Tree { line, content: Content::Map(members.into()) })
    }
}
