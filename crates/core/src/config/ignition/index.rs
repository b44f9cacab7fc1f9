//! Finds the entries of a list by identity, so that no check compares each with each.

use std::borrow::Cow;

use super::Value;

/// Keys with their positions. Equal keys stand together, in the order of their positions.
pub(crate) struct Index<'k>(Vec<Slot<'k>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Slot<'k> {
    /// Paths share long beginnings, so this settles a comparison much sooner than the key.
    hash: u32,
    key: Cow<'k, str>,
    position: usize,
}

type Keys<'i, 'k> = &'i mut dyn Iterator<Item = Cow<'k, str>>;

impl<'k> Index<'k> {
    pub fn new(keys: Keys<'_, 'k>) -> Self {
        Self::sorted(keys, hash)
    }

    pub(in crate::config) fn of(entries: &'k [Value<'_>]) -> Self {
        Self::new(&mut entries.iter().map(Value::identity))
    }

    #[inline(never)]
    fn sorted(keys: Keys<'_, 'k>, hash: fn(&str) -> u32) -> Self {
        let entry =
            |(position, key): (usize, Cow<'k, str>)| Slot { hash: hash(&key), key, position };
        let mut entries = Vec::from_iter(keys.enumerate().map(entry));
        entries.sort_unstable();
        Self(entries)
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.last_up_to(hash(key), key).filter(|found| found.key == key).map(|found| found.position)
    }

    fn last_up_to(&self, hash: u32, key: &str) -> Option<&Slot<'k>> {
        let after = self.0.partition_point(|entry| (entry.hash, &*entry.key) <= (hash, key));
        self.0.get(after.checked_sub(1)?)
    }

    /// The positions that share a key, for each key.
    pub fn groups(&self) -> impl Iterator<Item = impl DoubleEndedIterator<Item = usize>> {
        let groups = self.0.chunk_by(|a, b| a.hash == b.hash && a.key == b.key);
        groups.map(|group| group.iter().map(|entry| entry.position))
    }
}

/// A collision costs only a comparison of the keys, so it need not be a good one.
fn hash(key: &str) -> u32 {
    let mix = |hash: u32, word: u32| (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9);
    let (words, rest) = key.as_bytes().as_chunks();
    let hash = words.iter().fold(0, |hash, word| mix(hash, u32::from_le_bytes(*word)));
    rest.iter().fold(hash, |hash, byte| mix(hash, u32::from(*byte)))
}

/// No key begins with another, so only the nearest one below a text can begin it.
pub(in crate::config) struct Prefixes<'k>(Index<'k>);

impl<'k> Prefixes<'k> {
    pub fn new(keys: Keys<'_, 'k>) -> Self {
        let mut alphabetical = Index::sorted(keys, |_| 0);
        alphabetical.0.dedup_by(|longer, kept| longer.key.starts_with(&*kept.key));
        Self(alphabetical)
    }

    pub fn begin(&self, text: &str) -> bool {
        self.0.last_up_to(0, text).is_some_and(|prefix| text.starts_with(&*prefix.key))
    }
}
