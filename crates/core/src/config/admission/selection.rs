//! Which pools a write reaches, and what else they merge.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::edit::{Edit, Side};
use crate::config::ignition::Index;
use crate::config::rendering::MergeOrder;
use crate::config::spec::Spec;
use crate::json::{Json, Object};
use crate::lookup::Part;
use crate::lookup::pools::PoolView;
use crate::lookup::query::{CONFIGS, ROLE};

/// Each pool costs a lookup and two merges, and the webhook has two seconds.
const MAX_POOLS: usize = 16;

/// A pool, and each side of the write that it selects.
pub(super) struct Reached<'e, 'w, 'a> {
    pub pool: PoolView<'w>,
    pub before: Option<&'e Side<'w, 'a>>,
    pub after: Option<&'e Side<'w, 'a>>,
}

/// Whether a rule must judge a pool that goes from one spec to another. `None` is no config.
pub(super) type Matters = for<'a> fn(Option<&Spec<'a>>, Option<&Spec<'a>>) -> bool;

pub(super) fn selects(pool: &PoolView<'_>, labels: &Object<'_>) -> bool {
    pool.config_selector.as_ref().is_some_and(|selector| selector.selects_labels(labels))
}

/// The pools for which the write `matters`. It looks nothing up unless there could be one.
pub(super) fn reached<'e, 'w, 'a>(
    edit: &'e Edit<'w, 'a>,
    matters: Matters,
) -> Vec<Reached<'e, 'w, 'a>> {
    let (before, after) = (edit.before.as_ref(), edit.after.as_ref());
    let is_unreadable = |side: &Side<'_, '_>| side.spec().is_none();
    if !edit.write.cluster.has_lookups() || before.into_iter().chain(after).any(is_unreadable) {
        return Vec::new();
    }
    let is_relabelled = edit.changes_labels();
    let (old, new) = (before.and_then(Side::spec), after.and_then(Side::spec));
    let if_kept = old.is_some() && new.is_some() && matters(old, new);
    let if_lost = is_relabelled && matters(old, None);
    let if_gained = is_relabelled && matters(None, new);
    let pools = (if_kept || if_lost || if_gained).then(|| edit.pools()).flatten();
    let reach = |pool: PoolView<'w>| {
        let [before, after] =
            [before, after].map(|side| side.filter(|side| selects(&pool, &side.labels)));
        let matters = match (before, after) {
            (Some(_), Some(_)) => if_kept,
            (Some(_), None) => if_lost,
            (None, Some(_)) => if_gained,
            (None, None) => false,
        };
        matters.then_some(Reached { pool, before, after })
    };
    pools.into_iter().flatten().filter_map(reach).take(MAX_POOLS).collect()
}

/// The source configs of some pools, apart from the one that is written.
pub(super) struct Others<'c> {
    written: Cow<'c, str>,
    configs: Vec<Other<'c>>,
}

struct Other<'c> {
    name: Cow<'c, str>,
    role: Option<Cow<'c, str>>,
    labels: Object<'c>,
    json: Json<'c>,
    spec: OnceCell<Option<Spec<'c>>>,
}

impl<'c> Others<'c> {
    /// `None` if no pool is reached, and it then looks nothing up.
    pub fn of_reached(edit: &Edit<'c, '_>, reached: &[Reached<'_, '_, '_>]) -> Option<Self> {
        let pools = Vec::from_iter(reached.iter().map(|it| &it.pool));
        pools.first().and_then(|_| Self::of(edit, &pools))
    }

    pub fn of(edit: &Edit<'c, '_>, pools: &[&PoolView<'_>]) -> Option<Self> {
        let selectors = pools.iter().filter_map(|pool| pool.config_selector.as_ref());
        let sources = Vec::from_iter(pools.iter().flat_map(|pool| pool.source_names()));
        let named = sources.iter().map(|name| Part::Named(name));
        let parts = Vec::from_iter(selectors.map(Part::SelectedBy).chain(named));
        let written = edit.write.name();
        let mut configs = Vec::new();
        for listed in edit.write.cluster.list_parts(&CONFIGS, &parts)? {
            let (name, labels) = (listed.name.as_str()?, Object::split(listed.labels));
            let role = labels.get(ROLE).as_str();
            if name != written {
                configs.push(Other {
                    name,
                    role,
                    labels,
                    json: listed.spec,
                    spec: OnceCell::new(),
                });
            }
        }
        Some(Self { written, configs })
    }

    /// What the pool merges, with the written config if it selects that. `None` if one cannot be judged.
    pub fn merged_by<'s, 'a: 's>(
        &'s self,
        pool: &PoolView<'_>,
        written: Option<&'s Side<'_, 'a>>,
        order: MergeOrder,
    ) -> Option<Vec<&'s Spec<'s>>> {
        let mut sorted: Vec<(_, &'s Spec<'s>)> = Vec::new();
        // A list comes nearly in order, so most of these go last.
        let mut insert = |key, spec| {
            sorted.insert(sorted.partition_point(|(earlier, _)| *earlier < key), (key, spec));
        };
        for other in self.configs.iter().filter(|other| selects(pool, &other.labels)) {
            insert(order.key(&other.name, other.role.as_deref()), other.spec()?);
        }
        if let Some(side) = written {
            insert(order.key(&self.written, side.role().as_deref()), side.spec()?);
        }
        Some(sorted.into_iter().map(|(_, spec)| spec).collect())
    }

    /// Whether every config that the pool last rendered from is here.
    pub fn are_all_of(&self, pool: &PoolView<'_>) -> bool {
        let known = Index::new(&mut self.configs.iter().map(|other| Cow::Borrowed(&*other.name)));
        pool.source_names().all(|name| name == self.written || known.position(&name).is_some())
    }
}

impl<'c> Other<'c> {
    fn spec(&self) -> Option<&Spec<'c>> {
        self.spec.get_or_init(|| Spec::of_other(self.json).ok()).as_ref()
    }
}
