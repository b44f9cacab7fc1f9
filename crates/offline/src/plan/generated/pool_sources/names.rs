//! Which generated config is whose. The names decide which source wins.

use std::collections::BTreeMap;

use statusguard_core::Kind;
use statusguard_core::source::config_names;

use super::source::Source;
use crate::Dump;
use crate::cluster::{CONFIG, ROLE};

pub(super) struct Names {
    kind: Kind,
    /// By source, then pool.
    taken: BTreeMap<String, BTreeMap<String, String>>,
}

impl Names {
    /// Those of the configs that name their owner.
    pub fn in_use(cluster: &Dump, kind: Kind) -> Self {
        let mut names = Self { kind, taken: BTreeMap::new() };
        for config in cluster.of_kind(CONFIG) {
            let owner = config.owners().find(|(own, _)| *own == kind.name());
            let role = config.manifest.tree.text(&["metadata", "labels", ROLE]);
            if let Some(((_, source), pool)) = owner.zip(role) {
                names.take(source, pool, config.manifest.name());
            }
        }
        names
    }

    /// The source's config for a pool, which gets the next name if it has none. `None` if no name
    /// is left.
    pub fn assign(&mut self, source: &Source, pool: &str) -> Option<String> {
        if let Some(name) = self.taken.get(source.name()).and_then(|own| own.get(pool)) {
            return Some(name.clone());
        }
        let subject = if self.kind == Kind::KubeletConfig { "kubelet" } else { "containerruntime" };
        let suffixes = self.taken.values().filter_map(|own| own.get(pool)?.rsplit_once(subject));
        let mut suffixes =
            Vec::from_iter(suffixes.map(|(_, rest)| Some(rest.trim_start_matches('-'))));
        suffixes.push(source.model.suffix.as_deref());
        let name = config_names(pool, subject, &suffixes).pop().flatten()?;
        self.take(source.name(), pool, &name);
        Some(name)
    }

    /// Each pool for which the source has a config, with that config's name.
    pub fn of(&self, source: &str) -> impl Iterator<Item = (&String, &String)> {
        self.taken.get(source).into_iter().flatten()
    }

    /// Frees the names of a source that is gone, and returns them.
    pub fn release(&mut self, source: &str) -> Vec<String> {
        self.taken.remove(source).unwrap_or_default().into_values().collect()
    }

    fn take(&mut self, source: &str, pool: &str, config: &str) {
        self.taken.entry(source.to_owned()).or_default().insert(pool.to_owned(), config.to_owned());
    }
}
