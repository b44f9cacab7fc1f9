//! What the render controller makes of each pool.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::configs::Configs;
use super::forecast::{Forecast, Unknown};
use super::generate::Generated;
use super::render::{Config, Render, Unrendered};
use super::world::{History, Pool, When, World};
use crate::Release;
use crate::catalogue::finding::Fault;
use crate::config::ignition::Flaws;
use crate::config::irreconcilable::{Overrides, obstacles};
use crate::lookup::pools::{MASTER, PoolView, WORKER};
use crate::lookup::{Freshness, query};
use crate::release::{Fact, Holds};
use crate::wording::path::Dotted;

pub(super) const RENDER_DEGRADED: &str = "RenderDegraded";

pub(super) enum Outcome<'w> {
    /// The writes touch nothing that the pool renders.
    Untouched,
    /// Only some of its configs are seen, and an earlier commit shows how those change.
    InPart {
        current: Rc<Render<'w>>,
        next: Rc<Render<'w>>,
    },
    /// Its configs change, and merge into the target that it had.
    Kept(Rc<Render<'w>>),
    /// It gets another target, or its first.
    Fresh(Rc<Render<'w>>),
    Refused(String),
    Unknown(Unknown),
}

impl From<Unrendered> for Outcome<'_> {
    fn from(why: Unrendered) -> Self {
        match why {
            Unrendered::Refused(cause) => Self::Refused(cause),
            Unrendered::Unknown(reason) => Self::Unknown(Unknown::because(reason)),
        }
    }
}

type Memo<'w> = RefCell<IndexMap<String, Option<Rc<Render<'w>>>>>;

pub(super) struct Controller<'s, 'w, 'c> {
    world: &'s World<'w, 'c>,
    pub pools: &'s [Pool<'w>],
    pub configs: &'s Configs<'w>,
    pub generated: Generated,
    by_target: IndexMap<&'s str, &'s Pool<'w>>,
    /// The configs that some pool has rendered. They are valid here, whatever our rules say.
    rendered_from: OnceCell<BTreeSet<String>>,
    /// Both by the name of a rendered config.
    stored: Memo<'w>,
    merged_sources: Memo<'w>,
}

impl<'s, 'w, 'c> Controller<'s, 'w, 'c> {
    pub fn new(
        world: &'s World<'w, 'c>,
        pools: &'s [Pool<'w>],
        configs: &'s Configs<'w>,
        generated: Generated,
    ) -> Self {
        let targets = pools.iter().filter_map(|pool| Some((&*pool.before.as_ref()?.target, pool)));
        let by_target =
            IndexMap::<_, _>::from_iter(targets.filter(|(target, _)| !target.is_empty()));
        let (rendered_from, stored, merged_sources) = Default::default();
        Self { world, pools, configs, generated, by_target, rendered_from, stored, merged_sources }
    }

    pub fn pool(&self, name: &str) -> Option<&'s Pool<'w>> {
        self.pools.get(self.pools.binary_search_by_key(&name, |pool| &pool.name).ok()?)
    }

    /// One controller renders for every pool. A part of a cluster may show only this pool's target.
    pub fn release_of(&self, pool: &Pool<'w>) -> Option<Release> {
        let cluster = self.world.cluster;
        cluster.release().or_else(|| {
            let old = pool.before.as_ref().filter(|old| !old.is(RENDER_DEGRADED))?;
            let target = cluster.get(&query::CONFIG_METADATA, &old.target, Freshness::Cached);
            cluster.release_at_hand(target.found()?.listed().annotations)
        })
    }

    pub fn render(&self, pool: &Pool<'w>, new: &PoolView<'w>) -> Outcome<'w> {
        let old = pool.before.as_ref();
        let is_released = self.generated.holds.releases(&pool.name);
        let is_touched = self.configs.changed_for(new).next().is_some();
        if !pool.changes_config_selector() && !is_touched && !is_released && !self.may_mend(pool) {
            return Outcome::Untouched;
        }
        let has_sources = old.map_or(self.configs.are_complete, |old| self.has_sources_of(old));
        let (release, selected) = (self.release_of(pool), self.configs.selected(new, When::After));
        if has_sources && selected.is_empty() {
            return Outcome::Refused("no MachineConfig is selected".into());
        }
        let is_trusted = |config: &Rc<Config<'w>>| {
            !self.configs.is_changed(&config.name) && (!has_sources || self.was_rendered(config))
        };
        let next = match Render::of(selected, release, &is_trusted) {
            Ok(next) => Rc::new(next),
            Err(why) => return why.into(),
        };
        if let Some(cause) = old.and_then(|old| self.obstacle(old, &next, has_sources, release)) {
            return Outcome::Refused(cause);
        }
        match old {
            _ if !has_sources => self.compare_in_part(pool, next).unwrap_or_else(Outcome::Unknown),
            Some(old) if !old.target.is_empty() => {
                // The name of a target that was spoilt by hand still stands for its sources.
                let is_mended = old.is(RENDER_DEGRADED) && self.configs.is_changed(&old.target);
                let sources = is_mended.then(|| self.merge(pool, old)).flatten();
                match sources.or_else(|| self.comparable(&old.target)) {
                    None => Outcome::Unknown(Unknown::lacking_configs()),
                    Some(current) if next.differences_from(&current, release).is_empty() => {
                        Outcome::Kept(next)
                    }
                    Some(_) => Outcome::Fresh(next),
                }
            }
            _ => Outcome::Fresh(next),
        }
    }

    fn compare_in_part(
        &self,
        pool: &Pool<'w>,
        next: Rc<Render<'w>>,
    ) -> Result<Outcome<'w>, Unknown> {
        let lacking = |reason: &str| Unknown::lacking("MachineConfig", reason);
        let old = match &pool.before {
            _ if self.world.question.history != History::Commit => {
                return Err(Unknown::lacking_configs());
            }
            Some(_) if pool.changes_config_selector() => {
                return Err(lacking(
                    "it selects other configs, and the input does not show them all",
                ));
            }
            Some(old) => old,
            None => {
                return Err(lacking("it is new, and the input does not show all of its configs"));
            }
        };
        let is_unchanged = |config: &Rc<Config<'w>>| !self.configs.is_changed(&config.name);
        let configs = self.configs.selected(old, When::Before);
        let held_back =
            "it is no longer kept from rendering, and the input does not show what that held back";
        let current = match Render::of(configs, self.release_of(pool), &is_unchanged) {
            Ok(_) if self.generated.holds.releases(&pool.name) => return Err(lacking(held_back)),
            Ok(current) => Rc::new(current),
            Err(Unrendered::Refused(_)) => return Err(lacking(held_back)),
            Err(Unrendered::Unknown(reason)) => return Err(Unknown::because(reason)),
        };
        match self.obstacles(&current, &next).iter().next() {
            None => Ok(Outcome::InPart { current, next }),
            Some(flaw) => Err(lacking(&format!(
                "running nodes cannot take an edit of {}, and the input does not show what they were installed with",
                Dotted(&flaw.path())
            ))),
        }
    }

    /// What no running node can take, among the configs of a pool whose target is not seen.
    pub fn first_boot_changes(&self, pool: &Pool<'w>) -> Vec<(usize, Fault)> {
        let Some((old, new)) = pool.before.as_ref().zip(pool.after.as_ref()) else {
            return Vec::new();
        };
        let changed = Vec::from_iter(self.configs.changed_for(new));
        if changed.is_empty() || self.stored(&old.target).is_some() {
            return Vec::new();
        }
        let release = self.release_of(pool);
        let is_unchanged = |config: &Rc<Config<'w>>| !self.configs.is_changed(&config.name);
        let next = Render::of(self.configs.selected(new, When::After), release, &is_unchanged);
        let Some((current, next)) = self.merge(pool, old).zip(next.ok()) else { return Vec::new() };
        let (known, found) = (self.obstacles(&current, &current), self.obstacles(&current, &next));
        let faults = found.new_since(&known).into_iter().filter_map(|flaw| {
            let config =
                changed.iter().rev().find(|config| config.asks_for(flaw)).or(changed.last())?;
            let write = *self.configs.by_name.get(&config.name)?.writes.first()?;
            let problem = flaw.describe() + ", so a running pool would take no more changes";
            Some((write, Fault::new(flaw.path(), problem).with_remedy(flaw.remedy.clone())))
        });
        faults.collect()
    }

    /// A pool can also fail for its target, and for what the cluster lets nodes change.
    fn may_mend(&self, pool: &Pool<'w>) -> bool {
        pool.before.as_ref().is_some_and(|old| {
            (self.configs.is_changed(&old.target)
                || self.world.writes(&query::MACHINE_CONFIGURATION))
                && old.is(RENDER_DEGRADED)
        })
    }

    /// Why the controller would not go from the pool's target to `next`.
    fn obstacle(
        &self,
        old: &PoolView<'w>,
        next: &Render<'w>,
        has_sources: bool,
        release: Option<Release>,
    ) -> Option<String> {
        // An edit by hand may have spoilt the target, so a degraded pool goes by the stored one.
        let target = match self.configs.by_name.get(&old.target) {
            _ if !has_sources => None,
            Some(slot) if slot.is_changed() && old.is(RENDER_DEGRADED) => {
                as_render(slot.after.clone()?)
            }
            _ => self.comparable(&old.target),
        };
        let found = self.obstacles(&*target?, next);
        let flaw = found.iter().next()?;
        // Where nothing checked the target, it may itself be the mistake, and its repair is taken.
        let is_unchecked = Fact::RenderingChecksReconcilable.on(release) != Holds::Yes;
        let reached = is_unchecked.then(|| self.stored(&old.reached())).flatten();
        if reached.is_some_and(|reached| self.obstacles(&reached, next).is_empty()) {
            return None;
        }
        let config = next.configs.iter().rev().find(|config| config.asks_for(flaw));
        let blame = config.map(|config| format!("with MachineConfig {:?}, ", config.name));
        Some(format!(
            "{}running nodes cannot take the change: {}",
            blame.unwrap_or_default(),
            flaw.describe()
        ))
    }

    /// The overrides cost a lookup, so they are read only if they could matter.
    fn obstacles(&self, current: &Render<'w>, next: &Render<'w>) -> Flaws<'w> {
        let found = obstacles(&current.merged, &next.merged, Overrides::default());
        if found.is_empty() {
            return found;
        }
        let configuration = self.world.get(&query::MACHINE_CONFIGURATION, "cluster");
        let overrides = configuration.and_then(|it| it.after).map(|it| Overrides::in_spec(it.spec));
        obstacles(&current.merged, &next.merged, overrides.unwrap_or_default())
    }

    fn was_rendered(&self, config: &Config<'w>) -> bool {
        let names = self.rendered_from.get_or_init(|| {
            let mut names = BTreeSet::new();
            for old in self.by_target.values().flat_map(|pool| &pool.before) {
                if old.is(RENDER_DEGRADED) {
                    continue;
                }
                names.extend(old.source_names().map(String::from));
                if old.source_names().next().is_none() {
                    let selected = self.configs.selected(old, When::Before);
                    names.extend(selected.iter().map(|config| config.name.to_string()));
                }
            }
            names
        });
        names.contains(&*config.name)
    }

    /// Whether every config that the pool merges is seen. A degraded pool's list is out of date.
    fn has_sources_of(&self, old: &PoolView<'w>) -> bool {
        let mut names = old.source_names().peekable();
        self.configs.are_complete
            || (names.peek().is_some()
                && !old.is(RENDER_DEGRADED)
                && names.all(|name| self.configs.get(&name, When::Before).is_some()))
    }

    fn merge(&self, pool: &Pool<'w>, old: &PoolView<'w>) -> Option<Rc<Render<'w>>> {
        let configs = self.configs.selected(old, When::Before);
        Render::of(configs, self.release_of(pool), &|_| true).ok().map(Rc::new)
    }

    /// What a rendered config holds. If a pool's target is not seen, its sources stand in.
    pub fn contents(&self, rendered: &str) -> Option<Rc<Render<'w>>> {
        self.stored(rendered).or_else(|| self.sources_of(rendered))
    }

    /// The same, to be compared with other merged sources. Whatever our merge gets wrong is then on
    /// both sides, and so is a fingerprint that stands for a generated file.
    pub fn comparable(&self, rendered: &str) -> Option<Rc<Render<'w>>> {
        self.sources_of(rendered).or_else(|| self.stored(rendered))
    }

    pub fn stored(&self, rendered: &str) -> Option<Rc<Render<'w>>> {
        remembered(&self.stored, rendered, &|| {
            as_render(Rc::new(Config::new(self.world.get(&query::CONFIGS, rendered)?.before?)))
        })
    }

    /// Whether the cluster is known to have no config of this name.
    pub fn lacks(&self, rendered: &str) -> bool {
        self.world.get(&query::CONFIGS, rendered).is_some_and(|config| config.before.is_none())
    }

    /// The sources of a pool that has stopped rendering are ahead of its target.
    fn sources_of(&self, rendered: &str) -> Option<Rc<Render<'w>>> {
        remembered(&self.merged_sources, rendered, &|| {
            let pool = self.by_target.get(rendered)?;
            let old = pool.before.as_ref()?;
            let is_ahead = old.is(RENDER_DEGRADED) || self.generated.holds.releases(&pool.name);
            let merged = (!is_ahead && self.has_sources_of(old)).then(|| self.merge(pool, old))?;
            merged.filter(|merged| !merged.configs.is_empty())
        })
    }

    /// That a config reaches no other pool is known only if the input has every pool.
    pub fn note_unreached(&self, forecast: &mut Forecast) {
        let has_every_pool = self.world.cluster.is_complete(&query::POOLS);
        let is_earlier_known =
            self.world.question.history == History::Commit || self.configs.are_complete;
        if has_every_pool && is_earlier_known {
            return;
        }
        let views = self.pools.iter().flat_map(|pool| pool.before.iter().chain(&pool.after));
        let reached: IndexSet<_> =
            IndexSet::from_iter(views.flat_map(|it| self.configs.changed_for(it)).map(Rc::as_ptr));
        for slot in self.configs.by_name.values().filter(|slot| slot.is_changed()) {
            let is_open = |config: &Rc<Config<'w>>| {
                let lacks_its_pool =
                    |role: &str| [MASTER, WORKER].contains(&role) && self.pool(role).is_none();
                !config.is_rendered()
                    && (!reached.contains(&Rc::as_ptr(config))
                        || config.role().is_some_and(|role| lacks_its_pool(&role)))
            };
            if slot.before.iter().chain(&slot.after).any(is_open) {
                let reason = "the input does not show which pools it reaches";
                forecast.leave_open(
                    slot.writes.first().copied(),
                    Unknown::lacking("MachineConfigPool", reason),
                );
            }
        }
    }
}

fn as_render(rendered: Rc<Config<'_>>) -> Option<Rc<Render<'_>>> {
    Render::of(vec![rendered], None, &|_| true).ok().map(Rc::new)
}

fn remembered<'w>(
    memo: &Memo<'w>,
    name: &str,
    find: &dyn Fn() -> Option<Rc<Render<'w>>>,
) -> Option<Rc<Render<'w>>> {
    if name.is_empty() {
        return None;
    }
    if let Some(known) = memo.borrow().get(name) {
        return known.clone();
    }
    let found = find();
    memo.borrow_mut().insert(name.to_owned(), found.clone());
    found
}
