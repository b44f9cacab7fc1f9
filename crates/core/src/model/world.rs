//! A cluster's objects on both sides of some writes.

use std::borrow::Cow;

use crate::Kind;
use crate::json::{Comparison, Json, Keys, Object, Omitted, order_of, same_bytes};
use crate::lookup::pools::PoolView;
use crate::lookup::{Cluster, Freshness, Got, Listed, Query, query};

/// The writes to forecast, and what else is known.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub writes: &'a [Write<'a>],
    pub counting: Counting,
    pub history: History,
    /// Whether a value is a placeholder, which something else fills in.
    pub is_unfilled: fn(&str) -> bool,
}

/// One object before and after, as JSON. There is none before a creation, or after a deletion.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
}

/// Where the numbers of nodes come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counting {
    EachNode,
    /// The nodes are listed only for a write that moves some between pools.
    PoolStatus,
}

/// What shows how things were before the writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum History {
    /// Only the cluster does.
    Cluster,
    /// An earlier commit does too, so configs can be compared where the cluster's others are unseen.
    Commit,
}

/// One side of the writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    Before,
    After,
}

/// Something on both sides of the writes. It is on at least one.
pub(crate) struct Versions<'w, T> {
    pub name: Cow<'w, str>,
    pub before: Option<T>,
    pub after: Option<T>,
    /// Its place among the writes.
    pub write: Option<usize>,
}

pub(crate) type Pool<'w> = Versions<'w, PoolView<'w>>;

pub(crate) struct World<'w, 'c> {
    pub cluster: &'w Cluster<'c>,
    pub question: Question<'w>,
}

impl<T> Versions<'_, T> {
    pub fn at(&self, when: When) -> Option<&T> {
        match when {
            When::Before => self.before.as_ref(),
            When::After => self.after.as_ref(),
        }
    }
}

impl<'w, 'c> World<'w, 'c> {
    pub fn new(cluster: &'w Cluster<'c>, question: Question<'w>) -> Self {
        Self { cluster, question }
    }

    pub fn writes(&self, query: &Query) -> bool {
        self.writes_of(query).next().is_some()
    }

    /// Whether any write is of a config, or of what decides how configs are made or rendered.
    pub fn writes_configs(&self) -> bool {
        let others = [query::CONFIGS, query::MACHINE_CONFIGURATION];
        others.iter().chain(query::SOURCES).any(|query| self.writes(query))
    }

    pub fn only_creates(&self) -> bool {
        self.question.writes.iter().all(|write| write.before.is_none())
    }

    fn writes_of(&self, query: &Query) -> impl Iterator<Item = (usize, &'w Write<'w>)> {
        let writes = self.question.writes.iter().enumerate();
        writes.filter(|(_, write)| write.kind == query.kind && write.group == query.group)
    }

    /// By name. `None` if the kind cannot be listed.
    pub fn list(&self, query: &'static Query) -> Option<Vec<Versions<'w, Listed<'w>>>> {
        Some(self.with_writes(query, self.cluster.list(query)?))
    }

    /// What can be seen of a kind, which is at least what is written.
    pub fn seen(&self, query: &'static Query) -> Vec<Versions<'w, Listed<'w>>> {
        self.with_writes(query, self.cluster.list(query).unwrap_or_default())
    }

    /// A write knows its object better than a list, which lags.
    pub fn with_writes(
        &self,
        query: &Query,
        listed: Vec<Listed<'w>>,
    ) -> Vec<Versions<'w, Listed<'w>>> {
        let listed = listed.into_iter().map(unwritten);
        let written = self.writes_of(query).map(|(index, write)| written(index, write));
        let mut all = Vec::from_iter(listed.chain(written).map(|object| {
            (object.before.or(object.after).and_then(|it| it.namespace.as_str()), object)
        }));
        // Of namesakes, the last is kept.
        all.reverse();
        tiny_sort::stable::sort_by(&mut all, |(own, one), (theirs, other)| {
            order_of(one.name.as_bytes(), other.name.as_bytes()).then_with(|| own.cmp(theirs))
        });
        all.dedup_by(|(own, one), (theirs, other)| {
            same_bytes(one.name.as_bytes(), other.name.as_bytes()) && own == theirs
        });
        all.into_iter().map(|(_, it)| it).filter(|it| it.before.or(it.after).is_some()).collect()
    }

    /// One object. Both of its sides are absent if it does not exist, and `None` is no answer.
    pub fn get(&self, query: &'static Query, name: &str) -> Option<Versions<'w, Listed<'w>>> {
        if let Some((index, write)) = self.writes_of(query).find(|(_, write)| write.name == name) {
            return Some(written(index, write));
        }
        match self.cluster.get(query, name, Freshness::Cached) {
            Got::Found(object) => {
                Some(unwritten(Listed::of_text(self.cluster.keep(object.into_text()))))
            }
            Got::NotFound => {
                Some(Versions { name: "".into(), before: None, after: None, write: None })
            }
            Got::Unavailable => None,
        }
    }

    /// By name. The controllers alone decide a pool's target and status, whatever is sent.
    pub fn pools(&self) -> Option<Vec<Pool<'w>>> {
        let pools = self.list(&query::POOLS)?.into_iter().map(|pool| {
            let before = pool.before.map(PoolView::of);
            let after = pool.after.map(PoolView::of).map(|sent| PoolView {
                target: before.as_ref().map(|old| old.target.clone()).unwrap_or_default(),
                status: before.as_ref().map(|old| old.status).unwrap_or_default(),
                ..sent
            });
            Versions { name: pool.name, before, after, write: pool.write }
        });
        Some(pools.collect())
    }

    /// As in `KubeletConfig pods`.
    pub fn title(kind: Kind, name: &str) -> String {
        format!("{kind} {}", crate::wording::text::clipped(name.to_owned(), 253))
    }
}

fn unwritten(object: Listed<'_>) -> Versions<'_, Listed<'_>> {
    let name = object.name.as_str().unwrap_or_default();
    Versions { name, before: Some(object), after: Some(object), write: None }
}

fn written<'w>(index: usize, write: &Write<'w>) -> Versions<'w, Listed<'w>> {
    let [before, after] = [write.before, write.after].map(|text| text.map(Listed::of_text));
    Versions { name: write.name.into(), before, after, write: Some(index) }
}

/// Whether two sets of labels are the same. An empty value is a value.
pub(super) fn are_same_labels(one: Json<'_>, other: Json<'_>) -> bool {
    one.is_identical(other) || {
        let (one, other) = (Object::split(one), Object::split(other));
        Comparison::of_objects(&one, &other, Omitted::IsRemoved, Keys::Labels).is_same()
    }
}

impl Pool<'_> {
    pub fn changes_node_selector(&self) -> bool {
        let [old, new] = [&self.before, &self.after].map(|pool| {
            pool.as_ref().map_or(Some(Default::default()), |pool| pool.node_selector.clone())
        });
        old != new
    }

    pub fn changes_config_selector(&self) -> bool {
        let both = self.before.as_ref().zip(self.after.as_ref());
        both.is_none_or(|(old, new)| old.config_selector != new.config_selector)
    }

    pub fn changes_labels(&self) -> bool {
        let both = self.before.as_ref().zip(self.after.as_ref());
        both.is_none_or(|(old, new)| !are_same_labels(old.labels, new.labels))
    }

    pub fn is_resumed(&self) -> bool {
        let both = self.before.as_ref().zip(self.after.as_ref());
        both.is_some_and(|(old, new)| old.is_paused && !new.is_paused)
    }

    pub fn needs_configs(&self) -> bool {
        self.write.is_some()
            && (self.changes_config_selector() || self.changes_labels() || self.is_resumed())
    }
}
