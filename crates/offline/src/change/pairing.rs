//! Finds each new manifest's partner in the base, in time that grows with their number.
//!
//! A repository has one object many times, in a folder for each cluster. Two manifests pair when
//! the ending that their paths share is the longest that either shares with any on the other side.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use crate::read::digest;

/// Something that can have a partner.
pub(crate) trait Paired {
    fn address(&self) -> Address;
    /// Equal for two that say the same.
    fn digest(&self) -> u64;
}

/// What something is and where it stands: a digest of its identity, then of that with its host,
/// and then of those with ever more of its path's ending.
pub(crate) struct Address(Vec<u64>);

impl Address {
    pub fn new(identity: impl Hash, host: Option<&str>, path: &Path) -> Self {
        let own = digest(&identity);
        let mut last = digest(&(own, host));
        let mut endings = vec![own, last];
        for component in path.components().rev() {
            last = digest(&(last, component));
            endings.push(last);
        }
        Self(endings)
    }

    fn longest_where(&self, is_shared: impl Fn(&u64) -> bool) -> Option<u64> {
        self.0.iter().copied().take_while(is_shared).last()
    }
}

enum Partner<'a, T> {
    None,
    One(&'a T),
    /// Several differ, and are equally near. A guess could find a downgrade where there is none.
    Ambiguous,
}

struct Pairing<'a, T> {
    base_endings: HashSet<u64>,
    /// The base, by the longest ending that each shares with anything new, and then by digest.
    waiting: HashMap<u64, HashMap<u64, &'a T>>,
}

impl<'a, T: Paired> Pairing<'a, T> {
    pub fn new(base: &'a [T], new: impl IntoIterator<Item = Address>) -> Self {
        let new_endings: HashSet<u64> = new.into_iter().flat_map(|address| address.0).collect();
        let mut pairing = Self { base_endings: HashSet::new(), waiting: HashMap::new() };
        for old in base {
            let address = old.address();
            if let Some(ending) = address.longest_where(|ending| new_endings.contains(ending)) {
                pairing.waiting.entry(ending).or_default().entry(old.digest()).or_insert(old);
            }
            pairing.base_endings.extend(address.0);
        }
        pairing
    }

    pub fn partner(&self, address: &Address, new: &T) -> Partner<'a, T> {
        let Some(candidates) = self.meeting_place(address).and_then(|at| self.waiting.get(&at))
        else {
            return Partner::None;
        };
        match (candidates.len(), candidates.values().next()) {
            (_, None) => Partner::None,
            (1, Some(only)) => Partner::One(only),
            _ => {
                candidates.get(&new.digest()).map_or(Partner::Ambiguous, |same| Partner::One(same))
            }
        }
    }

    fn meeting_place(&self, address: &Address) -> Option<u64> {
        address.longest_where(|ending| self.base_endings.contains(ending))
    }
}

/// What became of one thing between a base and the new manifests.
pub(crate) enum Difference<'a, T> {
    Created(&'a T),
    Edited {
        old: &'a T,
        new: &'a T,
    },
    Removed(&'a T),
    Unchanged {
        old: &'a T,
        new: &'a T,
    },
    /// It is like none of the several that it may have been.
    Ambiguous(&'a T),
}

/// One for each of `new`, in its order, and then one for each of `base` that is gone.
pub(crate) fn differences<'a, T: Paired>(base: &'a [T], new: &'a [T]) -> Vec<Difference<'a, T>> {
    let pairing = Pairing::new(base, new.iter().map(T::address));
    // By meeting place: the digests that found a partner there, and whether any was ambiguous.
    let (mut taken, mut undecided) = (HashSet::new(), HashSet::new());
    let mut found = Vec::from_iter(new.iter().map(|new| {
        let address = new.address();
        let place = pairing.meeting_place(&address);
        match pairing.partner(&address, new) {
            Partner::None => Difference::Created(new),
            Partner::Ambiguous => {
                undecided.extend(place);
                Difference::Ambiguous(new)
            }
            Partner::One(old) => {
                taken.extend(place.map(|place| (place, old.digest())));
                if old.digest() == new.digest() {
                    Difference::Unchanged { old, new }
                } else {
                    Difference::Edited { old, new }
                }
            }
        }
    }));
    let new_endings: HashSet<u64> = new.iter().flat_map(|new| new.address().0).collect();
    let is_gone = |old: &&T| {
        let place = old.address().longest_where(|ending| new_endings.contains(ending));
        place.is_none_or(|at| !taken.contains(&(at, old.digest())) && !undecided.contains(&at))
    };
    found.extend(base.iter().filter(is_gone).map(Difference::Removed));
    found
}
