//! KubeletConfigs and ContainerRuntimeConfigs: each makes one config for each pool that it selects.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;

use super::{Files, Operator, fingerprinted};
use crate::collections::{map_of, set_of};
use crate::json::Object;
use crate::lookup::pools::{BUILT_IN_LABEL, MASTER, POOL_LABEL, WORKER};
use crate::lookup::{Listed, query};
use crate::model::forecast::Unknown;
use crate::model::world::{Pool, Versions, When, World};
use crate::pool::ARBITER;
use crate::selector::{LabelIndex, Selector};
use crate::source::{KUBELET_CONF, PoolSource, Values, config_names};
use crate::wording::text::Few;
use crate::{Kind, Release};

/// A source's title, and the place of its write.
type Holder = (String, Option<usize>);
type Labels<'w> = IndexMap<Cow<'w, str>, Cow<'w, str>>;

/// A pool does not render, and gets no condition that says so, while a source that matches it is
/// refused.
#[derive(Default)]
pub(in crate::model) struct Holds {
    /// By pool: the first such source before the writes, and after them.
    by_pool: IndexMap<String, [Option<Holder>; 2]>,
    /// Whether a source that stops the kubelet is edited or deleted.
    replaces_fatal_source: bool,
}

impl Holds {
    pub fn holder(&self, pool: &str, when: When) -> Option<&str> {
        Some(&self.by_pool.get(pool)?[when as usize].as_ref()?.0)
    }

    pub fn new_holder(&self, pool: &str) -> Option<&str> {
        self.holder(pool, When::After).filter(|_| self.holder(pool, When::Before).is_none())
    }

    pub fn releases(&self, pool: &str) -> bool {
        self.holder(pool, When::Before).is_some() && self.holder(pool, When::After).is_none()
    }

    pub fn releasing_write(&self, pool: &str) -> Option<usize> {
        self.by_pool.get(pool).filter(|_| self.releases(pool))?[0].as_ref()?.1
    }

    /// Whether the writes take away a source that has harmed the pool, or may have.
    pub fn was_harmed(&self, pool: &str) -> bool {
        self.replaces_fatal_source || self.releases(pool)
    }

    fn add(&mut self, pool: &str, when: When, source: &str, write: Option<usize>) {
        let holder = &mut self.by_pool.entry(pool.to_owned()).or_default()[when as usize];
        holder.get_or_insert_with(|| (source.to_owned(), write));
    }
}

/// A source on one side of the writes.
struct Source {
    model: Rc<PoolSource>,
    /// The pools that it selects.
    pools: BTreeSet<String>,
    is_refused: bool,
    /// An empty selector, and an invalid one, select no pool and hold them all.
    holds_every_pool: bool,
}

type Sources<'w> = Vec<Versions<'w, Source>>;

/// What decides a file's text: its path, the role whose base it starts from, and its values.
type Recipe = (&'static str, &'static str, Values);

struct Controller<'o, 's, 'w, 'c> {
    operator: &'o mut Operator<'s, 'w, 'c>,
    kind: Kind,
    /// The name of each generated config, by pool and then source. The names decide which wins.
    names: IndexMap<String, IndexMap<String, String>>,
    /// The pools for which each source has one.
    served: IndexMap<String, BTreeSet<String>>,
    /// The real text of each file, where the cluster shows it.
    texts: IndexMap<Recipe, String>,
}

pub(super) fn sync(operator: &mut Operator<'_, '_, '_>, kind: Kind, holds: &mut Holds) {
    let sources = read(operator.world, operator.pools, kind);
    let (names, served, texts) = Default::default();
    let mut controller = Controller { operator, kind, names, served, texts };
    for source in &sources {
        controller.note_holds(source, holds);
        controller.note_dropped_keys(source);
    }
    if sources.iter().all(is_kept) {
        return;
    }
    controller.read_configs();
    // Git does not show which source is the latest, so an edited one is taken to be.
    let mut stored =
        Vec::from_iter(sources.iter().filter_map(|it| Some((it, it.before.as_ref()?))));
    tiny_sort::stable::sort_by_key(&mut stored, |(it, old)| {
        (old.model.suffix.is_none(), !is_kept(it), &it.name)
    });
    for (source, old) in stored.into_iter().filter(|(_, old)| !old.is_refused) {
        controller.recall(&source.name, old);
    }
    sources.iter().filter(|source| source.after.is_none()).for_each(|gone| controller.delete(gone));
    for source in sources.iter().filter(|source| !is_kept(source)) {
        controller.generate(source, holds);
        controller.note_unseen_base(source);
    }
}

/// What the operator makes of a KubeletConfig or a ContainerRuntimeConfig as it is stored.
pub struct StoredSource {
    pub kind: Kind,
    pub name: String,
    /// The pools for which it generates a config.
    pub serves: BTreeSet<String>,
    /// The pools that it keeps from rendering.
    pub holds: Vec<String>,
}

pub(in crate::model) fn stored<'w>(
    world: &World<'w, '_>,
    pools: &[Pool<'w>],
    kind: Kind,
) -> Vec<StoredSource> {
    let sources = read(world, pools, kind).into_iter().filter_map(|it| Some((it.name, it.before?)));
    let stored = sources.map(|(name, source)| {
        let holds = source.held(pools).map(str::to_owned).collect();
        let serves = if source.is_refused { BTreeSet::new() } else { source.pools };
        StoredSource { kind, name: name.into_owned(), serves, holds }
    });
    stored.collect()
}

impl Source {
    fn held<'s>(&'s self, pools: &'s [Pool<'_>]) -> impl Iterator<Item = &'s str> {
        let every = if self.holds_every_pool { pools } else { &[] };
        let selected = self.pools.iter().filter(|_| self.is_refused).map(|name| &**name);
        every.iter().map(|pool| &*pool.name).chain(selected)
    }
}

/// Whether the operator does the same for it on both sides.
fn is_kept(source: &Versions<'_, Source>) -> bool {
    source.before.as_ref().zip(source.after.as_ref()).is_some_and(|(old, new)| {
        (old.is_refused, &old.pools) == (new.is_refused, &new.pools)
            && old.model.files == new.model.files
    })
}

fn read<'w>(world: &World<'w, '_>, pools: &[Pool<'w>], kind: Kind) -> Sources<'w> {
    let query =
        if kind == Kind::KubeletConfig { &query::KUBELET_CONFIGS } else { &query::RUNTIME_CONFIGS };
    let seen = world.seen(query);
    if seen.is_empty() {
        return Vec::new();
    }
    let release: Option<Release> = world.cluster.release();
    let [old_pools, new_pools] =
        [When::Before, When::After].map(|when| PoolLabels::of(pools, when));
    let sources = seen.into_iter().map(|Versions { name, before, after, write }| {
        let is_same = before.zip(after).is_some_and(|(old, new)| old.spec.is_identical(new.spec));
        let model =
            |listed: Listed<'w>| PoolSource::read(kind, listed.json.source(), release).map(Rc::new);
        let mut old = before.and_then(|listed| Some(old_pools.source(listed, model(listed)?)));
        // The operator's own word is better than ours, but a source that selects no pool only waits.
        if let Some((old, has_failed)) = old.as_mut().zip(before.and_then(has_failed)) {
            old.is_refused = has_failed && (old.is_refused || !old.pools.is_empty());
        }
        let new = after.and_then(|listed| match &old {
            Some(old) if is_same => Some(Source {
                is_refused: old.is_refused,
                ..new_pools.source(listed, Rc::clone(&old.model))
            }),
            _ => Some(new_pools.source(listed, model(listed)?)),
        });
        Versions { name, before: old, after: new, write }
    });
    sources.collect()
}

/// What its status says of its present spec.
fn has_failed(source: Listed<'_>) -> Option<bool> {
    let [observed, conditions] = source.status.pick(["observedGeneration", "conditions"]);
    let [type_, status] = conditions.records(["type", "status"]).flatten().last()?;
    let has_failed = match &*type_.as_str()? {
        "Failure" => true,
        "Accepted" => status.as_str()? != "True",
        _ => false,
    };
    observed.is_identical(source.generation).then_some(has_failed)
}

/// The pools on one side, as sources see them.
struct PoolLabels<'w> {
    pools: Vec<(Cow<'w, str>, Labels<'w>)>,
    index: LabelIndex,
}

impl<'w> PoolLabels<'w> {
    fn of(pools: &[Pool<'w>], when: When) -> Self {
        let mut all = Self { pools: Vec::new(), index: LabelIndex::default() };
        for pool in pools.iter().filter_map(|pool| pool.at(when)) {
            let mut labels = IndexMap::new();
            // The operator keeps these on each built-in pool, even if a dump was trimmed of them.
            if [MASTER, WORKER].contains(&&*pool.name) {
                labels.insert(BUILT_IN_LABEL.into(), "".into());
                labels.insert(format!("{POOL_LABEL}{}", pool.name).into(), "".into());
            }
            for (key, value) in Object::split(pool.labels).iter() {
                labels.insert(key.clone(), value.as_str().unwrap_or_default());
            }
            all.index.push(&labels);
            all.pools.push((pool.name.clone(), labels));
        }
        all
    }

    fn source(&self, listed: Listed<'w>, model: Rc<PoolSource>) -> Source {
        let [json] = listed.spec.pick(["machineConfigPoolSelector"]);
        let selector = Selector::read(json).unwrap_or_default();
        let candidates =
            self.index.candidates(&selector).into_iter().filter_map(|at| self.pools.get(at));
        let selected = candidates.filter(|(_, labels)| selector.selects(|key| labels.get(key)));
        Source {
            pools: set_of(selected.map(|(name, _)| name.to_string())),
            is_refused: !model.refusals.is_empty(),
            holds_every_pool: !json.is_null() && selector.is_empty(),
            model,
        }
    }
}

impl<'w> Controller<'_, '_, 'w, '_> {
    fn note_holds(&self, source: &Versions<'w, Source>, holds: &mut Holds) {
        for when in [When::Before, When::After] {
            for pool in source.at(when).into_iter().flat_map(|side| side.held(self.operator.pools))
            {
                holds.add(pool, when, &World::title(self.kind, &source.name), source.write);
            }
        }
        let was_fatal = source.before.as_ref().is_some_and(|old| !old.model.fatal.is_empty());
        holds.replaces_fatal_source |= was_fatal && !is_kept(source);
    }

    /// A newer kubelet may read a key that every known release drops.
    fn note_dropped_keys(&mut self, source: &Versions<'w, Source>) {
        let both = source.before.as_ref().zip(source.after.as_ref());
        if !both.is_some_and(|(old, new)| !new.is_refused && old.model.unknown != new.model.unknown)
        {
            return;
        }
        if is_kept(source) && self.operator.world.cluster.release().is_none() {
            let reason =
                "it changes only keys that no known release reads, and the release is unknown";
            let unknown =
                Unknown::because(reason).settled_by("Check their spelling, or give --release.");
            self.operator.forecast.leave_open(source.write, unknown);
        }
    }

    /// A custom pool that gains or loses a source goes between its own base and that of `worker`.
    fn note_unseen_base(&mut self, source: &Versions<'w, Source>) {
        let [old, new] = [&source.before, &source.after]
            .map(|side| side.as_ref().filter(|it| !it.is_refused).map(|it| &it.pools));
        let is_in =
            |side: Option<&BTreeSet<String>>, pool| side.is_some_and(|it| it.contains(pool));
        for pool in old.into_iter().chain(new).flatten() {
            let changes_base = self.kind == Kind::KubeletConfig
                && ![MASTER, ARBITER, WORKER].contains(&&**pool)
                && is_in(old, pool) != is_in(new, pool);
            if changes_base && self.has_latency_profile().is_none() {
                let reason = "its kubelet.conf changes if the workers have a latency profile, and the input does not show that";
                let unknown = Unknown::because(reason)
                    .settled_by("Add the output of oc get nodes.config cluster -o yaml.");
                self.operator.doubts.insert(pool.clone(), unknown);
            }
        }
    }

    /// Takes note of the configs that name their owner, and of the files with no source's values.
    fn read_configs(&mut self) {
        let configs = Vec::from_iter(
            self.operator.configs.by_name.values().filter_map(|it| it.before.clone()),
        );
        for config in configs {
            let owner = config.owners().find(|(kind, _)| kind == self.kind.name());
            if let Some(((_, source), pool)) = owner.zip(config.role()) {
                self.take_name(&source, &pool, &config.name);
            }
        }
        for pool in [MASTER, WORKER] {
            let base =
                self.operator.files_of(&format!("98-{pool}-generated-kubelet"), When::Before);
            let recipe = self.recipe(KUBELET_CONF, pool, &Values::new());
            self.texts.extend(base.get(KUBELET_CONF).map(|file| (recipe, file.clone())));
        }
    }

    /// Finds the configs of a stored source, and puts in those that are not seen.
    fn recall(&mut self, source: &str, old: &Source) {
        for pool in &old.pools {
            let Some(name) = self.name_for(source, old, pool) else { continue };
            if self.operator.configs.get(&name, When::Before).is_none() {
                let config = self.operator.config(&name, pool, &self.files(old, pool));
                self.operator.configs.assume(config);
                continue;
            }
            let stored = self.operator.files_of(&name, When::Before);
            for (path, values) in &old.model.files {
                let recipe = self.recipe(path, pool, values);
                self.texts.extend(stored.get(*path).map(|file| (recipe, file.clone())));
            }
        }
    }

    fn delete(&mut self, source: &Versions<'w, Source>) {
        for pool in self.served.swap_remove(&*source.name).unwrap_or_default() {
            if let Some(name) =
                self.names.get_mut(&pool).and_then(|own| own.shift_remove(&*source.name))
            {
                self.operator.configs.generate(&name, None, &set_of(source.write));
            }
        }
    }

    fn generate(&mut self, source: &Versions<'w, Source>, holds: &mut Holds) {
        let Some(new) = source.after.as_ref().filter(|new| !new.is_refused) else { return };
        let title = World::title(self.kind, &source.name);
        let served = self.served.get(&*source.name).cloned().unwrap_or_default();
        let forecast = &mut *self.operator.forecast;
        if !served.is_empty() && source.before.as_ref().is_some_and(|old| old.is_refused) {
            forecast.is_worst_case = true;
            forecast.notes.push(format!(
                "{title} was refused. If this restores its last accepted spec, its own files stay as they are."
            ));
        }
        let left = Vec::from_iter(served.iter().filter(|pool| !new.pools.contains(pool.as_str())));
        if !left.is_empty() {
            forecast.notes.push(format!(
                "{title} no longer selects {}, but the operator leaves the config that it generated there.",
                Few(&left)
            ));
        }
        for pool in &new.pools {
            let Some(name) = self.name_for(&source.name, new, pool) else {
                holds.add(pool, When::After, &title, source.write);
                continue;
            };
            let pools = self.operator.pools;
            let own =
                pools.binary_search_by(|it| (*it.name).cmp(pool)).ok().and_then(|at| pools.get(at));
            let relabelled = own.filter(|pool| pool.changes_labels()).and_then(|pool| pool.write);
            let config = self.operator.config(&name, pool, &self.files(new, pool));
            self.operator.configs.generate(
                &name,
                Some(config),
                &set_of(source.write.into_iter().chain(relabelled)),
            );
        }
    }

    /// The source's config for a pool, which gets the next name if it has none. `None` if no name is left.
    fn name_for(&mut self, source: &str, side: &Source, pool: &str) -> Option<String> {
        let taken = self.names.get(pool);
        if let Some(name) = taken.and_then(|names| names.get(source)) {
            return Some(name.clone());
        }
        let subject = if self.kind == Kind::KubeletConfig { "kubelet" } else { "containerruntime" };
        let endings = taken.into_iter().flatten().filter_map(|(_, name)| name.rsplit_once(subject));
        let mut suffixes =
            Vec::from_iter(endings.map(|(_, rest)| Some(rest.trim_start_matches('-'))));
        suffixes.push(side.model.suffix.as_deref());
        let name = config_names(pool, subject, &suffixes).pop().flatten()?;
        self.take_name(source, pool, &name);
        Some(name)
    }

    fn take_name(&mut self, source: &str, pool: &str, config: &str) {
        self.names.entry(pool.to_owned()).or_default().insert(source.to_owned(), config.to_owned());
        self.served.entry(source.to_owned()).or_default().insert(pool.to_owned());
    }

    fn files(&self, source: &Source, pool: &str) -> Files {
        let files = source.model.files.iter().map(|(path, values)| {
            let recipe = self.recipe(path, pool, values);
            let known = self.texts.get(&recipe).cloned();
            ((*path).to_owned(), known.unwrap_or_else(|| fingerprinted(path, &recipe)))
        });
        map_of(files)
    }

    fn recipe(&self, path: &'static str, pool: &str, values: &Values) -> Recipe {
        let role = match [MASTER, ARBITER, WORKER].into_iter().find(|role| *role == pool) {
            Some(own) => own,
            None if path == KUBELET_CONF && self.has_latency_profile() == Some(true) => "custom",
            None => WORKER,
        };
        (path, role, values.clone())
    }

    /// Only `worker` gets that profile, and the custom pools' base then differs from its own.
    /// `None` if that is not seen.
    fn has_latency_profile(&self) -> Option<bool> {
        let node = self.operator.world.get(&query::NODE_CONFIG, "cluster")?.before;
        let profile = node.and_then(|node| node.spec.pick(["workerLatencyProfile"])[0].as_str());
        Some(profile.is_some_and(|profile| !["", "Default"].contains(&&*profile)))
    }
}
