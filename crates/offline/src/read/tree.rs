//! A value with the line of each part.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde_json::Value;
use statusguard_core::PathStep;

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
    Scalar(Arc<Value>),
    List(Arc<[Tree]>),
    Map(Arc<[(Arc<str>, Tree)]>),
}

impl Tree {
    pub fn members(&self) -> &[(Arc<str>, Tree)] {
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

    /// The items of the list at `keys`, if there is one.
    pub fn items_at(&self, keys: &[&str]) -> &[Tree] {
        self.get(keys).map_or(&[], Self::items)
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

    /// A value made from two trees. It shares what it can with `stored`, and the rest stands at its
    /// line in `written`, so that an error can point there.
    pub fn from_value(value: &Value, stored: Option<&Self>, written: &Self) -> Self {
        if let Some(same) = stored.into_iter().chain([written]).find(|tree| tree.is(value)) {
            return Self { line: written.line, ..same.clone() };
        }
        let content = match value {
            Value::Array(items) => {
                let at = |index| written.items().get(index).unwrap_or(written);
                let items = items.iter().enumerate();
                Content::List(items.map(|(i, item)| Self::from_value(item, None, at(i))).collect())
            }
            Value::Object(members) => {
                let (in_stored, in_written) = (by_key(stored), by_key(Some(written)));
                let members = members.iter().map(|(key, member)| {
                    let [stored, own] =
                        [&in_stored, &in_written].map(|all| all.get(&**key).copied());
                    (key.as_str().into(), Self::from_value(member, stored, own.unwrap_or(written)))
                });
                Content::Map(members.collect())
            }
            scalar => Content::Scalar(scalar.clone().into()),
        };
        Self { line: written.line, content }
    }

    fn is(&self, value: &Value) -> bool {
        match (&self.content, value) {
            (Content::Scalar(own), _) => **own == *value,
            (Content::List(own), Value::Array(items)) => {
                own.len() == items.len() && own.iter().zip(items).all(|(own, item)| own.is(item))
            }
            (Content::Map(own), Value::Object(members)) => {
                own.len() == members.len()
                    && own
                        .iter()
                        .all(|(key, own)| members.get(&**key).is_some_and(|member| own.is(member)))
            }
            _ => false,
        }
    }

    /// The same on other lines.
    pub fn moved(&self, to: &dyn Fn(usize) -> usize) -> Self {
        let content = match &self.content {
            Content::Scalar(_) => self.content.clone(),
            Content::List(items) => {
                Content::List(items.iter().map(|item| item.moved(to)).collect())
            }
            Content::Map(members) => {
                Content::Map(members.iter().map(|(k, v)| (Arc::clone(k), v.moved(to))).collect())
            }
        };
        Self { line: to(self.line), content }
    }

    pub fn each_text<'t>(&'t self, found: &mut dyn FnMut(&'t str)) {
        self.text(&[]).into_iter().for_each(&mut *found);
        let children = self.items().iter().chain(self.members().iter().map(|(_, member)| member));
        children.for_each(|child| child.each_text(found));
    }

    /// The same with other texts, or `None` if `replace` gives none. That is also told the key.
    pub fn with_texts(
        &self,
        key: &str,
        replace: &dyn Fn(&str, &str) -> Option<String>,
    ) -> Option<Self> {
        fn edited<T: Clone>(all: &[T], edit: impl Fn(&T) -> Option<T>) -> Option<Arc<[T]>> {
            let mut copy = None;
            for (at, new) in all.iter().enumerate().filter_map(|(at, old)| Some((at, edit(old)?))) {
                copy.get_or_insert_with(|| all.to_vec())[at] = new;
            }
            copy.map(Arc::from)
        }
        let content = match &self.content {
            Content::Scalar(value) => {
                Content::Scalar(Arc::new(replace(key, value.as_str()?)?.into()))
            }
            Content::List(items) => Content::List(edited(items, |it| it.with_texts(key, replace))?),
            Content::Map(members) => Content::Map(edited(members, |(key, member)| {
                Some((Arc::clone(key), member.with_texts(key, replace)?))
            })?),
        };
        Some(Self { line: self.line, content })
    }

    fn child(&self, step: &PathStep) -> Option<&Tree> {
        match step {
            PathStep::Key(key) => self.get(&[key]),
            PathStep::Index(index) => self.items().get(*index),
        }
    }

    pub fn at(&self, path: &[PathStep]) -> Option<&Tree> {
        path.iter().try_fold(self, Self::child)
    }

    /// The line of a field, or of as much of its path as is there.
    pub fn line_at(&self, path: &[PathStep]) -> usize {
        let child = path.split_first().and_then(|(step, rest)| Some((self.child(step)?, rest)));
        child.map_or(self.line, |(child, rest)| child.line_at(rest))
    }
}

fn by_key(map: Option<&Tree>) -> HashMap<&str, &Tree> {
    map.map_or(&[][..], Tree::members).iter().map(|(key, member)| (&**key, member)).collect()
}

/// Lines and the order of keys do not count.
impl Hash for Tree {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(&self.content).hash(state);
        match &self.content {
            Content::Scalar(value) => value.hash(state),
            Content::List(items) => items.hash(state),
            Content::Map(members) => {
                let mut sorted = Vec::from_iter(members.iter());
                sorted.sort_unstable_by_key(|(key, _)| &**key);
                sorted.hash(state);
            }
        }
    }
}

/// Stands for a value within one run.
pub(crate) fn digest(value: &(impl Hash + ?Sized)) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// The short strings that a file has had lately. Most keys and values of a dump are repeats.
#[derive(Default)]
pub(super) struct Strings(foldhash::HashMap<Arc<str>, Arc<Value>>);

impl Strings {
    const MAX_BYTES: usize = 128;
    const MAX_COUNT: usize = 4096;

    pub fn key(&mut self, text: &str) -> Arc<str> {
        self.shared(text).0
    }

    pub fn value(&mut self, text: &str) -> Content {
        let is_long = text.len() > Self::MAX_BYTES;
        Content::Scalar(if is_long { Arc::new(text.into()) } else { self.shared(text).1 })
    }

    fn shared(&mut self, text: &str) -> (Arc<str>, Arc<Value>) {
        if let Some((key, value)) = self.0.get_key_value(text) {
            return (Arc::clone(key), Arc::clone(value));
        }
        if self.0.len() == Self::MAX_COUNT {
            self.0.clear();
        }
        let (key, value) = (Arc::from(text), Arc::new(Value::from(text)));
        self.0.insert(Arc::clone(&key), Arc::clone(&value));
        (key, value)
    }
}

/// The line of the first key that repeats another, and what to say about it.
pub(super) fn duplicate_key(members: &[(Arc<str>, Tree)]) -> Option<(usize, String)> {
    // Most maps are so small that hashing their keys would take longer.
    let (key, repeat) = if members.len() <= 16 {
        let mut all = members.iter().enumerate();
        all.find(|(at, (key, _))| members[..*at].iter().any(|(earlier, _)| earlier == key))?.1
    } else {
        let mut seen = HashSet::with_capacity(members.len());
        members.iter().find(|(key, _)| !seen.insert(key))?
    };
    let (_, first) = members.iter().find(|(other, _)| other == key)?;
    let message = format!(
        "duplicate key {}, first on line {}; keep one, or separate documents with ---",
        quoted(key),
        first.line
    );
    Some((repeat.line, message))
}
