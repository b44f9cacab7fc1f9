//! Builds sets and maps by insertion. Each use of their `from_iter` would bring its own copy of a sort,
//! of 5 KB, into the module.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) fn set_of<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(items);
    set
}

pub(crate) fn map_of<K: Ord, V>(entries: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(entries);
    map
}
