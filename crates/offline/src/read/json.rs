//! Reads one JSON document, or several in a row.

use std::cell::{Cell, RefCell};
use std::{fmt, io};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::error::Category;

use super::tree::duplicate_key;
use super::{Content, MAX_DEPTH, Tree, too_deep};
use crate::{InputError, Source};

pub(super) struct Read {
    pub documents: Vec<Result<Tree, InputError>>,
    pub has_syntax_error: bool,
}

pub(super) fn documents(source: &Source) -> Read {
    let (line, duplicate) = (Cell::new(1), RefCell::new(None));
    let mut parser = serde_json::Deserializer::from_reader(Lines {
        rest: source.text().as_bytes(),
        line: &line,
    });
    let mut read = Read { documents: Vec::new(), has_syntax_error: false };
    while parser.end().is_err() {
        match (Builder { line: &line, duplicate: &duplicate, depth: 0 }).deserialize(&mut parser) {
            Ok(tree) => read.documents.push(match duplicate.take() {
                Some((line, message)) => Err(source.error(line, message)),
                None => Ok(tree),
            }),
            Err(error) => {
                read.has_syntax_error = error.classify() != Category::Data;
                let cause = if read.has_syntax_error {
                    format!("invalid JSON: {error}")
                } else {
                    too_deep()
                };
                read.documents.push(Err(source.error(line.get(), cause)));
                break;
            }
        }
    }
    read
}

/// serde_json tells positions only in errors. It reads a byte at a time, so this can count for it.
struct Lines<'a> {
    rest: &'a [u8],
    line: &'a Cell<usize>,
}

impl io::Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some((byte, rest)), Some(slot)) = (self.rest.split_first(), buffer.first_mut()) else {
            return Ok(0);
        };
        (*slot, self.rest) = (*byte, rest);
        self.line.set(self.line.get() + usize::from(*byte == b'\n' && !rest.is_empty()));
        Ok(1)
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    line: &'a Cell<usize>,
    duplicate: &'a RefCell<Option<(usize, String)>>,
    depth: usize,
}

impl Builder<'_> {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        let depth = self.depth + 1;
        if depth > MAX_DEPTH { Err(E::custom(too_deep())) } else { Ok(Self { depth, ..self }) }
    }

    fn scalar<E>(self, value: impl Into<Value>) -> Result<Tree, E> {
        Ok(Tree { line: self.line.get(), content: Content::Scalar(value.into()) })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Tree;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Tree, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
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
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Tree, A::Error> {
        let (line, inner, mut items) = (self.line.get(), self.deeper()?, Vec::new());
        while let Some(item) = list.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Tree { line, content: Content::List(items.into()) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tree, A::Error> {
        let (line, inner, mut members) = (self.line.get(), self.deeper()?, Vec::new());
        while let Some(key) = map.next_key::<String>()? {
            let line = self.line.get();
            members.push((key, Tree { line, ..map.next_value_seed(inner)? }));
        }
        if let Some(found) = duplicate_key(&members) {
            self.duplicate.borrow_mut().get_or_insert(found);
        }
        Ok(Tree { line, content: Content::Map(members.into()) })
    }
}
