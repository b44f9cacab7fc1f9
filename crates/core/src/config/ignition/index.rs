//! Finds the entries of a list by identity, so that no check compares each with each.

use std::borrow::Cow;

use super::Value;

/// Keys with their positions, sorted by key and then by position.
pub(in crate::config) struct Index<'k>(Vec<(Cow<'k, str>, usize)>);

impl<'k> Index<'k> {
    pub fn new(keys: &mut dyn Iterator<Item = Cow<'k, str>>) -> Self {
        let mut keys: Vec<_> = keys.zip(0..).collect();
        keys.sort_unstable();
        Self(keys)
    }

    pub fn of(entries: &'k [Value<'_>]) -> Self {
        Self::new(&mut entries.iter().map(Value::identity))
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.last_up_to(key).filter(|(found, _)| found == key).map(|(_, position)| *position)
    }

    fn last_up_to(&self, key: &str) -> Option<&(Cow<'k, str>, usize)> {
        self.0.get(self.0.partition_point(|(other, _)| **other <= *key).checked_sub(1)?)
    }

    /// The positions that share a key, for each key.
    pub fn groups(&self) -> impl Iterator<Item = impl DoubleEndedIterator<Item = usize>> {
        let groups = self.0.chunk_by(|a, b| a.0 == b.0);
        groups.map(|group| group.iter().map(|(_, position)| *position))
    }

    pub fn into_prefixes(mut self) -> Prefixes<'k> {
        self.0.dedup_by(|longer, kept| longer.0.starts_with(&*kept.0));
        Prefixes(self)
    }
}

/// No key begins with another, so only the nearest one below a text can begin it.
pub(in crate::config) struct Prefixes<'k>(Index<'k>);

impl Prefixes<'_> {
    pub fn begin(&self, text: &str) -> bool {
        self.0.last_up_to(text).is_some_and(|(prefix, _)| text.starts_with(&**prefix))
    }
}
