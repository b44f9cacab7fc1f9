//! Collections that keep the module small. Each type of B-tree brings 4 KB of code into it, and each
//! use of the standard sort 5 KB, which a B-tree's `from_iter` has too.
//!
//! So a map whose order does not matter is an `IndexMap`, and a sort off the hot paths is `tiny_sort`'s.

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
