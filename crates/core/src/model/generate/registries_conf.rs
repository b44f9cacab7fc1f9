//! `registries.conf` as the operator builds it, and the node daemon's comparison of two.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use indexmap::IndexMap;

use crate::collections::set_of;
use crate::source::registries::{MirrorSet, Pull, SourcePolicy, scope};

/// By scope, in the order of the file.
#[derive(Default, Eq)]
pub(super) struct RegistriesConf(IndexMap<String, Registry>);

/// The order changes the text, and nothing else.
impl PartialEq for RegistriesConf {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}

impl Hash for RegistriesConf {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_slice().hash(state);
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Registry {
    is_blocked: bool,
    is_insecure: bool,
    mirrors: Vec<Mirror>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Mirror {
    location: String,
    pull: Pull,
    is_insecure: bool,
}

impl RegistriesConf {
    pub fn new(sets: &[MirrorSet<'_>], blocked: &[String], insecure: &[String]) -> Self {
        let mut conf = Self::default();
        conf.add_mirrors(sets);
        for scope in blocked.iter().chain(insecure) {
            conf.registry(scope);
        }
        let [blocked, insecure] =
            [blocked, insecure].map(|it| set_of(it.iter().map(String::as_str)));
        let is_in = |scopes: &BTreeSet<&str>, inner: &str| {
            scope::covering(inner).any(|outer| scopes.contains(&*outer))
        };
        for (scope, registry) in &mut conf.0 {
            registry.is_blocked |= is_in(&blocked, scope);
            registry.is_insecure = is_in(&insecure, scope);
            for mirror in &mut registry.mirrors {
                mirror.is_insecure = is_in(&insecure, &mirror.location);
            }
        }
        conf.inherit_mirrors();
        conf
    }

    fn add_mirrors(&mut self, sets: &[MirrorSet<'_>]) {
        let mut lists = IndexMap::<_, Vec<_>>::new();
        for set in sets {
            for entry in set.entries().filter(|entry| entry.has_effect()) {
                let mirrors = Vec::from_iter(entry.mirrors().map(String::from));
                lists.entry((set.pull(), entry.source)).or_default().push((entry.policy, mirrors));
            }
        }
        let mut lists = Vec::from_iter(&lists);
        tiny_sort::stable::sort_by_key(&mut lists, |(key, _)| *key);
        for ((pull, source), entries) in lists {
            let registry = self.registry(source);
            registry.is_blocked |=
                entries.iter().any(|(policy, _)| *policy == SourcePolicy::NeverContactSource);
            let locations = in_one_order(entries.iter().map(|(_, mirrors)| mirrors), source);
            registry.mirrors.extend(locations.into_iter().map(|location| Mirror {
                location,
                pull: *pull,
                is_insecure: false,
            }));
        }
    }

    /// A scope with no mirrors of its own gets those of the widest scope around it.
    fn inherit_mirrors(&mut self) {
        let inherited = |(scope, own): (&String, &Registry)| {
            let around = scope::covering(scope).filter(|_| own.mirrors.is_empty());
            let mut lists = around.filter_map(|outer| Some(&self.0.get(&outer)?.mirrors));
            lists.find(|mirrors| !mirrors.is_empty()).cloned()
        };
        let inherited = Vec::from_iter(self.0.iter().map(inherited));
        for (registry, mirrors) in self.0.values_mut().zip(inherited) {
            registry.mirrors.extend(mirrors.into_iter().flatten());
        }
    }

    fn registry(&mut self, scope: &str) -> &mut Registry {
        self.0.entry(scope.to_owned()).or_default()
    }

    /// Running pods are safe only if nothing is taken away, and all that is new is pulled by digest.
    pub fn drains_after(&self, old: &Self) -> bool {
        let is_safe = |(scope, new): (&String, &Registry)| match old.0.get(scope) {
            Some(old) => new.only_adds_digest_mirrors_to(old),
            None => {
                !new.mirrors.is_empty() && new.mirrors.iter().all(|it| it.pull == Pull::ByDigest)
            }
        };
        !(old.0.keys().all(|scope| self.0.contains_key(scope)) && self.0.iter().all(is_safe))
    }
}

impl Registry {
    fn only_adds_digest_mirrors_to(&self, old: &Self) -> bool {
        let is_same =
            |own: &Self| (own.is_blocked, own.is_insecure) == (old.is_blocked, old.is_insecure);
        // Of a location that is there twice, the daemon looks only at the first.
        let [earlier, later] = [old, self].map(|registry| {
            IndexMap::<_, _>::from_iter(
                registry.mirrors.iter().rev().map(|it| (&it.location, it.pull)),
            )
        });
        let is_harmless =
            |it: &Mirror| it.pull == Pull::ByDigest || earlier.get(&it.location) == Some(&it.pull);
        let is_kept = |gone: &Mirror| later.contains_key(&gone.location);
        is_same(self)
            && (self.mirrors == old.mirrors
                || (old.mirrors.iter().all(is_kept) && self.mirrors.iter().all(is_harmless)))
    }
}

/// One list that keeps the order of each, as far as they agree. The source is implied at its end.
fn in_one_order<'a>(lists: impl Iterator<Item = &'a Vec<String>>, source: &'a str) -> Vec<String> {
    // For each location: how many it still waits for, and those that wait for it.
    let mut waiting = IndexMap::<&str, (usize, BTreeSet<&str>)>::new();
    for list in lists {
        let implied = list.iter().all(|mirror| mirror != source).then_some(source);
        let mut previous = None;
        for location in list.iter().map(String::as_str).chain(implied) {
            let earlier = previous.filter(|it| *it != location);
            let is_new =
                earlier.is_some_and(|it| waiting.entry(it).or_default().1.insert(location));
            waiting.entry(location).or_default().0 += usize::from(is_new);
            previous = Some(location);
        }
    }
    let mut free = set_of(waiting.iter().filter(|(_, it)| it.0 == 0).map(|(it, _)| *it));
    let mut ordered = Vec::new();
    // Lists that disagree leave none free, and then the alphabet decides.
    let mut alphabetical = set_of(waiting.keys().copied()).into_iter();
    while let Some(next) =
        free.pop_first().or_else(|| alphabetical.find(|it| waiting.contains_key(it)))
    {
        for later in waiting.swap_remove(next).map(|(_, later)| later).unwrap_or_default() {
            if let Some((count, _)) = waiting.get_mut(later) {
                *count -= 1;
                free.extend((*count == 0).then_some(later));
            }
        }
        ordered.push(next.to_owned());
    }
    ordered.pop_if(|last| last == source);
    ordered
}
