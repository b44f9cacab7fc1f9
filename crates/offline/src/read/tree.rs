//! A value with the line of each part.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use crate::error::quoted;

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// For a member of a map, the line of its key.
    pub line: usize,
    pub content: Content,
}

/// Everything is shared, so an alias copies nothing, and nor does a repeated string.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Scalar(Rc<Value>),
    List(Rc<[Tree]>),
    Map(Rc<[(Rc<str>, Tree)]>),
}

impl Tree {
    pub fn members(&self) -> &[(Rc<str>, Tree)] {
        match &self.content {
            Content::Map(members) => members,
            _ => &[],
        }
    }

    pub fn items(&self) -> &[Tree] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Tree> {
        keys.iter().try_fold(self, |tree, key| {
            tree.members().iter().find(|(k, _)| **k == **key).map(|(_, member)| member)
        })
    }

    pub fn scalar(&self) -> Option<&Value> {
        match &self.content {
            Content::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(Value::is_null)
    }

    /// The string at `keys`, unless it is empty.
    pub fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.scalar()?.as_str().filter(|text| !text.is_empty())
    }

    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => Value::clone(value),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(members) => members.iter().map(|(k, v)| (&**k, v.to_value())).collect(),
        }
    }

    /// The line of a path such as `a.b[0]["c.d"]`, or of as much of it as is there.
    pub fn line_of(&self, path: &str) -> usize {
        self.first_step(path).map_or(self.line, |(child, rest)| child.line_of(rest))
    }

    fn first_step<'p>(&self, path: &'p str) -> Option<(&Tree, &'p str)> {
        if let Some(quoted) = path.strip_prefix("[\"") {
            let (key, rest) = quoted.split_once("\"]")?;
            // A long key is cut short in a path.
            let is_it = |k: &str| {
                k == key || key.strip_suffix("...").is_some_and(|start| k.starts_with(start))
            };
            return self.members().iter().find(|(k, _)| is_it(k)).map(|(_, member)| (member, rest));
        }
        if let Some(index) = path.strip_prefix('[') {
            let (index, rest) = index.split_once(']')?;
            return Some((self.items().get(index.parse::<usize>().ok()?)?, rest));
        }
        let path = path.strip_prefix('.').unwrap_or(path);
        let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        Some((self.get(&[key]).filter(|_| !key.is_empty())?, rest))
    }
}

/// The short strings that a file has had lately. Most keys and values of a dump are repeats.
#[derive(Default)]
pub(super) struct Strings(HashMap<Rc<str>, Rc<Value>>);

impl Strings {
    const MAX_BYTES: usize = 128;
    const MAX_COUNT: usize = 4096;

    pub fn key(&mut self, text: &str) -> Rc<str> {
        self.shared(text).0
    }

    pub fn value(&mut self, text: &str) -> Content {
        let is_long = text.len() > Self::MAX_BYTES;
        Content::Scalar(if is_long { Rc::new(text.into()) } else { self.shared(text).1 })
    }

    fn shared(&mut self, text: &str) -> (Rc<str>, Rc<Value>) {
        if let Some((key, value)) = self.0.get_key_value(text) {
            return (Rc::clone(key), Rc::clone(value));
        }
        if self.0.len() == Self::MAX_COUNT {
            self.0.clear();
        }
        let (key, value) = (Rc::from(text), Rc::new(Value::from(text)));
        self.0.insert(Rc::clone(&key), Rc::clone(&value));
        (key, value)
    }
}

/// The line of the first key that repeats another, and what to say about it.
pub(super) fn duplicate_key(members: &[(Rc<str>, Tree)]) -> Option<(usize, String)> {
    let mut seen = HashSet::with_capacity(members.len());
    let (key, repeat) = members.iter().find(|(key, _)| !seen.insert(key))?;
    let (_, first) = members.iter().find(|(other, _)| other == key)?;
    let message = format!(
        "duplicate key {}, first on line {}; keep one, or separate documents with ---",
        quoted(key),
        first.line
    );
    Some((repeat.line, message))
}
