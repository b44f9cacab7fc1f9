//! Where the writes send each pool's nodes, and what differs there.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;

use super::controller::{Controller, Outcome, RENDER_DEGRADED};
use super::disruption::Daemon;
use super::forecast::{Failure, Forecast, NodeEdit, Origin, PoolForecast, Unknown, new_target};
use super::nodes::{Node, Nodes};
use super::render::{Config, Item, Render};
use super::world::{Pool, When, World};
use crate::collections::set_of;
use crate::lookup::pools::PoolView;
use crate::lookup::query;

/// A way from one rendered config to another, which many nodes may share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Way<'a> {
    from: &'a str,
    /// Where the node was going anyway. The writes are not blamed for that part of the way.
    bound_for: &'a str,
    to: &'a str,
    old_pool: Option<&'a str>,
}

/// Those who go one way.
#[derive(Default)]
struct Party {
    nodes: usize,
    /// The writes that set them going, apart from those of configs.
    writes: BTreeSet<usize>,
}

pub(super) struct Rollout<'s, 'w, 'c> {
    world: &'s World<'w, 'c>,
    controller: &'s Controller<'s, 'w, 'c>,
    nodes: &'s Nodes<'w>,
    pub daemon: Daemon<'s, 'w, 'c>,
    image_built: OnceCell<BTreeSet<String>>,
}

impl<'s, 'w, 'c> Rollout<'s, 'w, 'c> {
    pub fn new(
        world: &'s World<'w, 'c>,
        controller: &'s Controller<'s, 'w, 'c>,
        nodes: &'s Nodes<'w>,
    ) -> Self {
        let daemon =
            Daemon::new(world, controller.pool("master"), controller.generated.registries_drain);
        Self { world, controller, nodes, daemon, image_built: OnceCell::new() }
    }

    /// `None` for a pool that is deleted.
    pub fn of(&self, pool: &'s Pool<'w>, forecast: &mut Forecast) -> Option<PoolForecast> {
        let (old, new) = (pool.before.as_ref(), pool.after.as_ref()?);
        let (members, unseen) = (self.nodes.members(&pool.name), self.nodes.unseen(pool));
        let nodes = unseen.map(|unseen| unseen.saturating_add(members.len()));
        let is_degraded = new.is(RENDER_DEGRADED);
        let mut planned = PoolForecast {
            name: pool.name.to_string(),
            is_new: old.is_none(),
            is_paused: new.is_paused,
            held_by: self
                .controller
                .generated
                .holds
                .holder(&pool.name, When::After)
                .map(str::to_owned),
            retargeted: Some(false),
            nodes,
            limit: nodes.and_then(|nodes| new.limit(nodes)),
            may_be_repaired: self.is_in_trouble(pool, new),
            is_rolling_out: old.is_some_and(PoolView::is_rolling_out),
            ..PoolForecast::default()
        };
        let outcome = self.controller.render(pool, new);
        let sources =
            |render: &Render<'_>| render.configs.iter().map(|it| it.name.to_string()).collect();
        match &outcome {
            Outcome::Unknown(unknown) => {
                planned.retargeted.take_if(|_| old.is_some());
                planned.unknown = Some(unknown.clone());
                return Some(planned);
            }
            Outcome::Refused(cause) if is_degraded => {
                planned.failure = Some(Failure::Old(Some(cause.clone())))
            }
            Outcome::Refused(cause) => planned.failure = Some(Failure::New(cause.clone())),
            Outcome::Untouched | Outcome::InPart { .. } => {
                planned.failure = is_degraded.then_some(Failure::Old(None));
            }
            Outcome::Kept(next) => planned.target = Some((new.target.to_string(), sources(next))),
            Outcome::Fresh(next) => {
                planned.target = Some((self.name_for(pool, new, next), sources(next)));
                planned.retargeted = Some(old.is_some());
                if old.is_some() && new.target.is_empty() && unseen != Some(0) {
                    planned.unknown =
                        Some(Unknown::because("the input does not show what its nodes have now"));
                }
            }
        }
        if let Some(source) = self.controller.generated.holds.new_holder(&pool.name) {
            planned.failure.get_or_insert(Failure::New(format!("the operator refuses {source}")));
        }
        if pool.is_resumed() && new.target.is_empty() && nodes != Some(0) {
            let reason = "it lifts a pause, and the input does not show what that has held back";
            forecast.leave_open(pool.write, Unknown::lacking("MachineConfigPool", reason));
        }
        let is_behind = self.send_nodes(pool, new, &outcome, &mut planned);
        if let Outcome::InPart { current, next } = &outcome {
            let items = next.differences_from(current, self.controller.release_of(pool));
            planned.add_for_all(self.edits(
                pool,
                items,
                [current, next],
                [&current.configs, &next.configs],
                &BTreeSet::new(),
            ));
        }
        let doubt = self.controller.generated.doubts.get(&*pool.name);
        planned.unknown = planned.unknown.or(doubt.cloned());
        let is_spared =
            (planned.affected > 0 || !planned.edits.is_empty()) && !planned.needs_reboot();
        if is_spared && self.is_built_as_image(pool) {
            planned
                .unknown
                .get_or_insert_with(|| Unknown::because("the pool is built as an image"));
        } else if is_spared && is_behind && planned.unknown.is_none() {
            forecast.notes.push(format!(
                "Some nodes of {} have yet to take an earlier update, which may still reboot them.",
                pool.name
            ));
        }
        forecast.is_worst_case |= self.daemon.lacks_policy();
        Some(planned)
    }

    /// Adds each way's edits to the plan, and says whether some node had not yet reached its target.
    fn send_nodes(
        &self,
        pool: &'s Pool<'w>,
        new: &PoolView<'w>,
        outcome: &Outcome<'w>,
        planned: &mut PoolForecast,
    ) -> bool {
        let target = planned.target.as_ref().map_or(&*new.target, |(name, _)| name).to_owned();
        let (reached, members) = (new.reached(), self.nodes.members(&pool.name));
        let mut parties = IndexMap::<_, Party>::new();
        for node in members {
            let Some(way) = self.way_of(node, new, &target) else { continue };
            let party = parties.entry(way).or_default();
            let old_pool = way
                .old_pool
                .filter(|old| *old != pool.name)
                .and_then(|it| self.controller.pool(it));
            party.nodes += 1;
            party.writes.extend(node.write.filter(|_| node.before != node.after));
            party
                .writes
                .extend(old_pool.filter(|old| old.changes_node_selector()).and_then(|it| it.write));
        }
        // An empty pool has the way that a node of it would go.
        let unseen = self.nodes.unseen(pool).unwrap_or_default();
        if let Some(way) =
            way_of_unseen_node(pool, &reached, &target).filter(|_| unseen > 0 || members.is_empty())
        {
            let going = counted_on_the_way(pool, new, &way).unwrap_or(unseen);
            parties.entry(way).or_default().nodes += going.min(unseen);
        }
        let mut own_writes = set_of(pool.write.filter(|_| {
            pool.is_resumed() || pool.changes_config_selector() || pool.changes_node_selector()
        }));
        own_writes.extend(self.controller.generated.holds.releasing_write(&pool.name));
        for (way, party) in &parties {
            planned.affected += party.nodes;
            let Some(edits) = self.edits_on(
                way,
                pool,
                outcome,
                &target,
                &set_of(party.writes.iter().chain(&own_writes).copied()),
            ) else {
                planned.unknown = Some(Unknown::lacking_configs());
                continue;
            };
            if edits.iter().any(NodeEdit::reboots) {
                planned.rebooting += party.nodes;
            }
            planned.edits.extend(edits);
        }
        planned.may_be_repaired |= self.takes_back_what_is_rolling_out(new, outcome, planned);
        parties.keys().any(|way| way.from != way.bound_for)
    }

    /// `None` if the writes send the node nowhere new.
    fn way_of<'a>(
        &'a self,
        node: &'a Node<'w>,
        new: &PoolView<'w>,
        target: &'a str,
    ) -> Option<Way<'a>> {
        let (was, is) = node.before.as_ref().zip(node.after.as_ref())?;
        let (from, old_pool) = (&*was.desired, was.pool.as_deref());
        let heading = old_pool.and_then(|name| self.controller.pool(name)?.before.as_ref());
        let heading =
            heading.filter(|old| !old.target.is_empty() && (!old.is_paused || new.is_paused));
        let bound_for = heading.map_or(from, |old| &old.target);
        if !["", from, bound_for].contains(&target) {
            return Some(Way { from, bound_for, to: target, old_pool });
        }
        // An edit of its annotations sets its daemon going too.
        let (from, to) =
            (if is.current == was.current { from } else { &*is.current }, &*is.desired);
        let can_start = |name: &str| !name.is_empty() && !self.controller.lacks(name);
        (from != to && can_start(from) && can_start(to)).then_some(Way {
            from,
            bound_for: from,
            to,
            old_pool,
        })
    }

    /// `None` if too little is seen to tell.
    fn edits_on(
        &self,
        way: &Way<'_>,
        pool: &Pool<'w>,
        outcome: &Outcome<'w>,
        target: &str,
        writes: &BTreeSet<usize>,
    ) -> Option<Vec<NodeEdit>> {
        let controller = self.controller;
        let names = set_of([way.bound_for, way.from]).into_iter();
        let (end, starts): (_, Vec<_>) = match outcome {
            Outcome::Fresh(next) if way.to == target => {
                (Rc::clone(next), names.filter_map(|name| controller.comparable(name)).collect())
            }
            _ => (
                controller.contents(way.to)?,
                names.filter_map(|name| controller.contents(name)).collect(),
            ),
        };
        let release = controller.release_of(pool);
        let differences = starts.iter().map(|start| end.differences_from(start, release));
        let mut items =
            differences.reduce(|these, those| set_of(these.intersection(&those).cloned()))?;
        items.extend(self.held_back_image(way, pool));
        let old_pool = way.old_pool.and_then(|name| controller.pool(name)?.before.as_ref());
        let old =
            old_pool.map(|old| controller.configs.selected(old, When::Before)).unwrap_or_default();
        let new = controller.configs.selected(pool.after.as_ref()?, When::After);
        Some(self.edits(pool, items, [starts.first()?, &end], [&old, &new], writes))
    }

    /// A release's OS image is in no source, so only the old target shows that a pause held it back.
    fn held_back_image(&self, way: &Way<'_>, pool: &Pool<'w>) -> Option<Item> {
        let old = pool
            .before
            .as_ref()
            .filter(|_| pool.is_resumed() && way.old_pool == Some(&pool.name))?;
        let (held_back, start) =
            (self.controller.contents(&old.target)?, self.controller.contents(way.from)?);
        held_back.differences_from(&start, None).get(&Item::OsImage).cloned()
    }

    /// What a node does for each item, and whose doing that is, as its configs go from `old` to `new`.
    fn edits(
        &self,
        pool: &Pool<'w>,
        items: BTreeSet<Item>,
        [start, end]: [&Render<'w>; 2],
        [old, new]: [&[Rc<Config<'w>>]; 2],
        writes: &BTreeSet<usize>,
    ) -> Vec<NodeEdit> {
        let (gained, lost) = (asking_more(new, old), asking_more(old, new));
        let release = self.controller.release_of(pool);
        let slot = |config: &Config<'w>| self.controller.configs.by_name.get(&config.name);
        let edit = |item: Item| {
            let [gained, lost] =
                [&gained, &lost].map(|all| all.get(&item).map_or(&[][..], Vec::as_slice));
            let standing =
                || new.iter().rev().find(|it| end.has(&item) && it.items().contains_key(&item));
            let origin = match (gained.last(), lost.last()) {
                (Some(config), _) | (None, Some(config))
                    if slot(config).is_some_and(|it| it.is_generated) =>
                {
                    Origin::Writes
                }
                (Some(config), _) => Origin::Config(config.name.to_string()),
                (None, Some(config)) if start.has(&item) => {
                    Origin::LostConfig(config.name.to_string())
                }
                _ => standing()
                    .map_or(Origin::Unknown, |config| Origin::Config(config.name.to_string())),
            };
            let slots = gained.iter().chain(lost).filter_map(|config| slot(config));
            let mut writes = set_of(slots.flat_map(|slot| &slot.writes).chain(writes).copied());
            if writes.is_empty() {
                // It comes of how the changed configs fit together, as the order of units does.
                let changed = old.iter().chain(new).filter_map(|config| slot(config));
                writes
                    .extend(changed.filter(|slot| slot.is_changed()).flat_map(|slot| &slot.writes));
            }
            self.daemon.edit(item, origin, writes, release)
        };
        items.into_iter().map(edit).collect()
    }

    /// A name is a hash of the contents, so a revert gives nodes a name that they may still have.
    fn name_for(&self, pool: &Pool<'w>, new: &PoolView<'w>, next: &Render<'w>) -> String {
        let (reached, prefix) = (new.reached(), format!("rendered-{}", pool.name));
        let standings = self.nodes.members(&pool.name).iter().flat_map(|node| &node.before);
        let known = standings.flat_map(|node| [&*node.current, &*node.desired]).chain([&*reached]);
        let image =
            |render: &Render<'w>| render.configs.first()?.fields().get("osImageURL").as_str();
        let is_same = |name: &&str| {
            // The sources do not say which OS image a release brings.
            let both = self.controller.stored(name).zip(self.controller.stored(&new.target));
            both.is_some_and(|(earlier, target)| {
                image(&earlier) == image(&target)
                    && next
                        .differences_from(&earlier, None)
                        .iter()
                        .all(|item| *item == Item::UnitOrder)
            })
        };
        let own = known.filter(|name| {
            *name != new.target && name.rsplit_once('-').is_some_and(|it| it.0 == prefix)
        });
        set_of(own).into_iter().find(is_same).map_or_else(|| new_target(&pool.name), str::to_owned)
    }

    fn is_in_trouble(&self, pool: &Pool<'w>, new: &PoolView<'w>) -> bool {
        // A config can also stop nodes long after they have taken it.
        let limit = new.count("machineCount").and_then(|nodes| new.limit(nodes));
        let has_lost_nodes = limit.is_some() && new.count("unavailableMachineCount") > limit;
        ["Degraded", "NodeDegraded", RENDER_DEGRADED].iter().any(|type_| new.is(type_))
            || new.count("degradedMachineCount").is_some_and(|count| count > 0)
            || self.controller.generated.holds.was_harmed(&pool.name)
            || (has_lost_nodes && !self.world.only_creates())
    }

    fn takes_back_what_is_rolling_out(
        &self,
        new: &PoolView<'w>,
        outcome: &Outcome<'w>,
        planned: &PoolForecast,
    ) -> bool {
        let (Outcome::Fresh(next), true) = (outcome, planned.is_rolling_out) else { return false };
        let (controller, reached) = (self.controller, new.reached());
        let (Some(target), Some(start), Some(current)) = (
            controller.stored(&new.target),
            controller.stored(&reached),
            controller.comparable(&new.target),
        ) else {
            return false;
        };
        let rolling = target.differences_from(&start, None);
        let changed = next.differences_from(&current, None);
        if !self.world.only_creates() {
            return !changed.is_disjoint(&rolling);
        }
        // A new config can override a file, but it only adds to the arguments.
        planned.target.as_ref().is_some_and(|(name, _)| *name == reached)
            || (changed.is_subset(&rolling) && !changed.contains(&Item::KernelArguments))
    }

    fn is_built_as_image(&self, pool: &Pool<'w>) -> bool {
        let named = self.image_built.get_or_init(|| {
            let builds =
                self.world.seen(&query::OS_CONFIGS).into_iter().filter_map(|build| build.after);
            let pools =
                builds.map(|build| build.spec.pick(["machineConfigPool"])[0].pick(["name"])[0]);
            set_of(pools.filter_map(|name| name.as_str().map(String::from)))
        });
        let mut standings = self.nodes.members(&pool.name).iter().flat_map(|node| &node.after);
        named.contains(&*pool.name) || standings.any(|node| node.takes_an_image)
    }
}

/// That of a node that is not seen. It has at least the config that the whole pool has reached.
fn way_of_unseen_node<'a>(pool: &'a Pool<'_>, reached: &'a str, to: &'a str) -> Option<Way<'a>> {
    let target = Some(&*pool.before.as_ref()?.target).filter(|target| !target.is_empty())?;
    let from = if reached.is_empty() && !pool.is_resumed() { target } else { reached };
    let bound_for = if pool.is_resumed() { from } else { target };
    // Some nodes may have left `from`, so a revert to it moves them.
    let from = if from == to { bound_for } else { from };
    (bound_for != to).then_some(Way { from, bound_for, to, old_pool: Some(&pool.name) })
}

/// How many nodes go that way, where the status shows that not all do.
fn counted_on_the_way(pool: &Pool<'_>, new: &PoolView<'_>, way: &Way<'_>) -> Option<usize> {
    let nodes = new.count("machineCount")?;
    // A status that calls every node updated has not yet seen the target.
    let updated = new.count("updatedMachineCount").filter(|updated| *updated < nodes)?;
    if way.to == new.reached() {
        Some(updated.saturating_add(new.count("unavailableMachineCount")?))
    } else {
        (pool.is_resumed() && way.to == new.target).then_some(nodes - updated)
    }
}

/// For each item, those of `these` that ask for it otherwise than their namesakes in `those` do.
fn asking_more<'a, 'w>(
    these: &'a [Rc<Config<'w>>],
    those: &[Rc<Config<'w>>],
) -> IndexMap<&'a Item, Vec<&'a Config<'w>>> {
    let namesakes = IndexMap::<_, _>::from_iter(those.iter().map(|config| (&*config.name, config)));
    let mut askers = IndexMap::<_, Vec<_>>::new();
    for config in these {
        let namesake = namesakes.get(&*config.name);
        if namesake.is_some_and(|other| Rc::ptr_eq(config, other)) {
            continue;
        }
        for (item, value) in config.items() {
            if namesake.is_none_or(|other| other.items().get(item) != Some(value)) {
                askers.entry(item).or_default().push(&**config);
            }
        }
    }
    askers
}
