//! KubeletConfigs and ContainerRuntimeConfigs: each makes one config for each pool that it selects.

mod names;
mod source;
mod texts;

use statusguard_core::Kind;

use self::names::Names;
use self::source::{Source, Sources};
use self::texts::Texts;
use super::config::{self, files_of};
use super::{Evidence, Operator};
use crate::Unjudged;
use crate::cluster::CONFIG;
use crate::plan::change::{GIVE_A_DUMP, title};
use crate::words::{listed, sentence};

/// What one source has generated, after the change.
pub(in crate::plan) struct Product {
    /// The source's kind and name.
    pub source: String,
    pub configs: Vec<String>,
    /// The files that the change writes anew in those.
    pub edited: Vec<&'static str>,
    /// Why the kubelet does not start with it.
    pub fatal: Option<String>,
}

struct Controller<'o, 'a> {
    operator: &'o mut Operator<'a>,
    names: Names,
    texts: Texts,
}

pub(super) fn sync(operator: &mut Operator<'_>, kind: Kind) -> Vec<Product> {
    let old = source::read(operator.before, kind, operator.release);
    let new = source::read(operator.after, kind, operator.release);
    let is_kept = |source: &Source| {
        let versions = old.get(source.name()).zip(new.get(source.name()));
        versions.is_some_and(|(old, new)| old.is_like(new))
    };
    let (names, texts) = (Names::in_use(operator.before, kind), Texts::of(operator.before));
    let mut controller = Controller { operator, names, texts };
    for source in new.values().filter(|source| is_kept(source)) {
        controller.note_dropped_keys(old.get(source.name()), source);
    }
    if old.values().chain(new.values()).all(is_kept) {
        return Vec::new();
    }
    // Git does not show which source is the latest, so an edited one is taken to be.
    let mut stored = Vec::from_iter(old.values().filter(|source| source.is_accepted()));
    stored.sort_by_key(|source| (source.model.suffix.is_none(), !is_kept(source)));
    stored.into_iter().for_each(|source| controller.recall(source));
    for source in old.values().filter(|source| !new.contains_key(source.name())) {
        controller.delete(source);
    }
    for source in new.values().filter(|source| !is_kept(source)) {
        controller.generate(old.get(source.name()), source);
        controller.note_rivals(source, &old);
    }
    let accepted = new.values().filter(|source| source.is_accepted());
    accepted.map(|source| controller.product(old.get(source.name()), source)).collect()
}

impl Controller<'_, '_> {
    /// Finds the configs of a stored source, and puts in those that the input lacks.
    fn recall(&mut self, source: &Source) {
        for pool in &source.pools {
            let Some(name) = self.names.assign(source, pool) else { continue };
            if self.operator.before.named(CONFIG, &name).is_some() {
                self.texts.learn(source, pool, &files_of(self.operator.before, &name));
            } else {
                let files = self.texts.files(source, pool);
                config::write(self.operator.before, &name, pool, &files);
                config::write(self.operator.after, &name, pool, &files);
            }
        }
    }

    fn delete(&mut self, source: &Source) {
        for name in self.names.release(source.name()) {
            config::delete(self.operator.after, &name);
        }
        if !source.is_accepted() && self.operator.evidence == Evidence::Git {
            let reason =
                "the operator refuses it, and may have generated a config from an earlier spec";
            let unjudged = Unjudged::of_object(&source.live, reason).settled_by(GIVE_A_DUMP);
            self.operator.notes.unjudged.push(unjudged);
        }
    }

    fn generate(&mut self, old: Option<&Source>, source: &Source) {
        if let Some(refusal) = source.model.refusals.first() {
            return self.warn(
                source,
                &format!("has no effect, because the operator would refuse it: {refusal}"),
            );
        }
        let had_configs = self.names.of(source.name()).next().is_some();
        if had_configs && old.is_some_and(|old| !old.is_accepted()) {
            self.warn(
                source,
                "was refused; if this restores its last accepted spec, no node moves",
            );
        }
        let left = self.names.of(source.name()).map(|(pool, _)| pool.clone());
        let left = Vec::from_iter(left.filter(|pool| !source.pools.contains(pool)));
        if !left.is_empty() {
            self.warn(source, &format!("no longer selects {}, but the operator leaves the config that it generated there", listed(&left)));
        } else if source.pools.is_empty() {
            self.warn(source, "has no effect, because it selects no pool");
        }
        for pool in &source.pools {
            match self.names.assign(source, pool) {
                Some(name) => {
                    config::write(self.operator.after, &name, pool, &self.texts.files(source, pool))
                }
                None => self.warn(
                    source,
                    &format!("has no effect on {pool}, which has ten of its kind already"),
                ),
            }
        }
    }

    /// A newer kubelet may read a key that every known release drops.
    fn note_dropped_keys(&mut self, old: Option<&Source>, source: &Source) {
        if !source.is_accepted() || old.is_none_or(|old| old.model.unknown == source.model.unknown)
        {
            return;
        }
        if self.operator.release.is_some() {
            return self
                .warn(source, "changes only keys that the operator drops, so it has no effect");
        }
        let reason = "it changes only keys that no known release reads, and the release is unknown";
        let unjudged = Unjudged::of_object(&source.live, reason);
        self.operator
            .notes
            .unjudged
            .push(unjudged.settled_by("Check their spelling, or give --release."));
    }

    /// Only a cluster knows which of a pool's sources came last.
    fn note_rivals(&mut self, source: &Source, old: &Sources) {
        let is_rival = |other: &&Source| {
            other.name() != source.name()
                && !other.pools.is_disjoint(&source.pools)
                && other.model.files.keys().any(|path| source.model.files.contains_key(path))
        };
        let rivals = Vec::from_iter(old.values().filter(is_rival).map(Source::name));
        if rivals.is_empty() || !source.is_accepted() {
            return;
        }
        let rivals = listed(&rivals);
        if !old.contains_key(source.name()) {
            self.warn(
                source,
                &format!("writes the same files as {rivals}, and would hide what is set there"),
            );
        } else if self.operator.evidence == Evidence::Git {
            self.warn(source, &format!("writes the same files as {rivals}; the plan takes it to be the later, which wins"));
        }
    }

    fn product(&self, old: Option<&Source>, source: &Source) -> Product {
        let is_edited = |path: &&str| {
            old.is_none_or(|old| old.model.files.get(path) != source.model.files.get(path))
        };
        Product {
            source: title(&source.live.manifest),
            configs: self.names.of(source.name()).map(|(_, name)| name.clone()).collect(),
            edited: source.model.files.keys().copied().filter(is_edited).collect(),
            fatal: source.model.fatal.first().cloned(),
        }
    }

    fn warn(&mut self, source: &Source, predicate: &str) {
        self.operator
            .notes
            .warnings
            .push(sentence(format!("{} {predicate}", title(&source.live.manifest))));
    }
}
