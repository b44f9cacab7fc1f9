//! The rule against changing what only a node's first boot applies.

use std::cell::LazyCell;

use super::edit::Edit;
use super::risk::could_obstruct;
use super::selection::{Others, Reached, reached};
use super::{faults, rendered};
use crate::catalogue::finding::Fault;
use crate::config::irreconcilable::{Overrides, first_boot_differences, obstacles};
use crate::config::rendering::{MergeOrder, Rendering};
use crate::config::spec::Spec;
use crate::json::Json;
use crate::lookup::{Cluster, Freshness, query};
use crate::pool::Running;
use crate::release::{Fact, Holds};
use crate::wording::text::Few;

/// Each costs a lookup and two merges.
const MAX_RUNNING_CONFIGS: usize = 3;

/// What an obstacle does to a pool, from the least to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    /// It has no nodes, and is perhaps being retired.
    NoNodes,
    /// Its nodes could apply the change, but the controller compares with the target.
    OnlyTheTarget,
    NodeDegrades,
    RenderingStops,
}

impl Harm {
    /// Ends a fault that has told the obstacle.
    pub fn told(self, fault: Fault, pools: &[impl AsRef<str>]) -> Fault {
        let pools = Few(pools);
        match self {
            Self::NoNodes => fault
                .continued(&format!(", which no running node can apply, but {pools} has none"))
                .with_remedy("Undo this before the pool gets a node.")
                .only_warning(),
            Self::OnlyTheTarget => fault
                .continued(&format!(", so {pools} would stop rendering"))
                .with_remedy("No node has its target: afterwards, make what they run the target.")
                .only_warning(),
            Self::NodeDegrades => fault.continued(&format!(", so a node of {pools} would degrade")),
            Self::RenderingStops => fault.continued(&format!(", so {pools} would stop rendering")),
        }
    }
}

pub(super) fn config_irreconcilable(edit: &Edit<'_, '_>) -> Vec<Fault> {
    if edit.leaves_it_invalid() {
        return Vec::new();
    }
    let in_target = rendered::irreconcilable_edit(edit);
    if !in_target.is_empty() {
        return in_target;
    }
    let mut reached = reached(edit, could_obstruct);
    // A target that is given a role cannot be its own measure.
    reached.retain(|it| !it.pool.target.is_empty() && it.pool.target != edit.write.name());
    let Some(others) = Others::of_reached(edit, &reached) else { return Vec::new() };
    let cluster = &edit.write.cluster;
    let overrides = LazyCell::new(|| overrides(cluster));
    let trial = Trial { cluster, others, overrides: &|| *overrides };
    let mut harmed: Vec<_> =
        reached.iter().filter_map(|it| Some((&it.pool.name, trial.harm_to(it)?))).collect();
    let Some(worst) = harmed.iter().map(|(_, (harm, _))| *harm).max() else { return Vec::new() };
    harmed.retain(|(_, (harm, _))| *harm == worst);
    let pools = Vec::from_iter(harmed.iter().map(|(pool, _)| *pool));
    // The first pool's obstacles are told. The others' are nearly always the same.
    let found = harmed.into_iter().take(1).flat_map(|(_, (_, faults))| faults);
    found.map(|fault| worst.told(fault, &pools)).collect()
}

/// Tries the write on each pool that it reaches.
struct Trial<'t, 'c> {
    cluster: &'t Cluster<'c>,
    others: Others<'t>,
    overrides: &'t dyn Fn() -> Overrides,
}

impl Trial<'_, '_> {
    /// `None` if no harm is known.
    fn harm_to(&self, reached: &Reached<'_, '_, '_>) -> Option<(Harm, Vec<Fault>)> {
        let (cluster, pool) = (self.cluster, &reached.pool);
        let get = |name: &str| cluster.get(&query::CONFIGS, name, Freshness::Cached).found();
        let target = get(&pool.target)?;
        let target = target.listed();
        let release = cluster.release_at_hand(target.annotations);
        // With an unknown release, an obstacle counts only if it stands in each order.
        let obstacles_from = |current: Json<'_>| {
            let current = Spec::of_other(current).ok()?;
            let orders = MergeOrder::possible_on(release).iter();
            let found = orders.map(|order| self.new_obstacles(reached, &current, *order));
            found.reduce(|first, other| other.and(first))?
        };
        let found = obstacles_from(target.spec)?;
        // The target may itself be the mistake, which no node has taken.
        let is_beyond_a_node = match Running::in_pool(cluster, pool) {
            Running::NoNodes => return Some((Harm::NoNodes, found)),
            Running::Configs(names) if names.contains(&pool.target) => true,
            Running::Configs(names) => {
                let mut running =
                    names.iter().take(MAX_RUNNING_CONFIGS).filter_map(|name| get(name));
                running.any(|config| obstacles_from(config.listed().spec).is_some())
            }
        };
        let harm = match (is_beyond_a_node, Fact::RenderingChecksReconcilable.on(release)) {
            (true, Holds::No) => Harm::NodeDegrades,
            (true, Holds::Yes | Holds::Unknown) => Harm::RenderingStops,
            (false, Holds::Yes) => Harm::OnlyTheTarget,
            (false, Holds::No | Holds::Unknown) => return None,
        };
        Some((harm, found))
    }

    /// What stands between `current` and the pool's configs after the write, and does not now.
    /// `None` if nothing is known to.
    fn new_obstacles(
        &self,
        Reached { pool, before, after }: &Reached<'_, '_, '_>,
        current: &Spec<'_>,
        order: MergeOrder,
    ) -> Option<Vec<Fault>> {
        // A config that we cannot see may supply what seems to be lost, so `current` stands in for it.
        let unseen = (!self.others.are_all_of(pool)).then_some(current);
        let render = |side| {
            let seen = self.others.merged_by(pool, side, order)?;
            Some(Rendering::of(&Vec::from_iter(unseen.into_iter().chain(seen))))
        };
        let (current, next) = (Rendering::of(&[current]), render(*after)?);
        if obstacles(&current, &next, Overrides::default()).is_empty() {
            return None;
        }
        let old = obstacles(&current, &render(*before)?, (self.overrides)());
        let new = obstacles(&current, &next, (self.overrides)());
        // Deleting the config that changed a disk is the first step of putting the disk back.
        let mut added = new.new_since(&old);
        added.retain(|flaw| after.is_some() || !old.iter().any(|old| old.has_subject_of(flaw)));
        Some(faults(&added, "")).filter(|faults| !faults.is_empty())
    }
}

/// If they cannot be read, there are none.
pub(super) fn overrides(cluster: &Cluster<'_>) -> Overrides {
    let found = cluster.get(&query::MACHINE_CONFIGURATION, "cluster", Freshness::Fresh).found();
    found.map(|found| Overrides::in_spec(found.listed().spec)).unwrap_or_default()
}

/// What only a first boot applies, and differs between two rendered configs. It is empty if either
/// cannot be read.
pub(crate) fn differences_for_a_node(
    cluster: &Cluster<'_>,
    from: &str,
    to: &str,
) -> Vec<&'static str> {
    let get = |name| cluster.get(&query::CONFIGS, name, Freshness::Cached).found();
    let compare = || {
        let (from, to) = (get(from)?, get(to)?);
        let [from, to] = [&from, &to].map(|config| Spec::of_other(config.listed().spec).ok());
        let (from, to) = (Rendering::of(&[&from?]), Rendering::of(&[&to?]));
        let differences = |overrides| first_boot_differences(&from, &to, overrides);
        (!differences(Overrides::default()).is_empty()).then(|| differences(overrides(cluster)))
    };
    compare().unwrap_or_default()
}
