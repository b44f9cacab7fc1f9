//! How rules read objects other than the one that is written. The core itself does no I/O.

mod cluster;
mod index;
pub mod nodes;
pub(crate) mod pools;
pub(crate) mod query;

use std::borrow::Cow;

pub(crate) use cluster::{Cluster, Got, Listed};
pub use index::ListIndex;
pub use pools::{BUILT_IN_LABEL, POOL_LABEL};
pub use query::{Query, ROLE};

use crate::selector::Selector;

/// A source of a cluster's objects. All that the rules ask for are cluster-wide.
///
/// ```
/// use statusguard_core::lookup::{Answer, Freshness, Lookup, Query};
/// use statusguard_core::in_context::{Context, review_in};
/// use statusguard_core::{Rule, Settings};
///
/// struct EmptyCluster;
///
/// impl Lookup for EmptyCluster {
///     fn get(&self, _: &Query, _name: &str, _: Freshness) -> Answer<'_> {
///         Answer::NotFound
///     }
///
///     fn list(&self, _: &Query) -> Answer<'_> {
///         Answer::Found(r#"{"items": []}"#.into())
///     }
/// }
///
/// let request = br#"{
///   "kind": {"group": "machineconfiguration.openshift.io", "kind": "MachineConfigPool"},
///   "operation": "UPDATE",
///   "userInfo": {"username": "admin"},
///   "oldObject": {"spec": {"configuration": {"name": "rendered-a"}}},
///   "object": {"spec": {"configuration": {"name": "rendered-b"}}}
/// }"#;
/// let context = Context { lookup: Some(&EmptyCluster), release: None };
/// let verdict = review_in(request, &Settings::default(), context).verdict;
/// assert!(verdict.denials().any(|finding| finding.rule == Rule::ConfigMissing));
/// ```
pub trait Lookup {
    /// The object with this name, which is always a valid one.
    fn get(&self, query: &Query, name: &str, freshness: Freshness) -> Answer<'_>;

    /// The query's objects, as `{"items": […]}`. The list may lag behind the cluster.
    fn list(&self, query: &Query) -> Answer<'_>;

    /// Some of the list's objects, in its order, among which are all those of these parts. A source
    /// that answers many reviews so spares each the whole list. With `None`, that is asked for.
    fn list_parts(&self, _: &Query, _: &[Part<'_>]) -> Option<Vec<&str>> {
        None
    }

    /// Whether an object that the list lacks is one that the cluster lacks.
    fn is_complete(&self, _: &Query) -> bool {
        true
    }
}

/// A part of a list that a rule needs. The rule may be given more, so it still tests each object.
#[derive(Clone, Copy, Debug)]
pub enum Part<'p> {
    Named(&'p str),
    SelectedBy(&'p Selector<'p>),
    /// The pools that select a node with these labels, given as JSON, or whose selector is unusable.
    PoolsOfNode(&'p str),
    /// Likewise for a MachineConfig.
    PoolsOfConfig(&'p str),
    /// The KubeletConfigs or ContainerRuntimeConfigs that select a pool with these labels.
    SourcesOfPool(&'p str),
    /// The mirror sets that have an entry for this source.
    MirrorsOf(&'p str),
}

/// How old an answer may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// It may come from a cache.
    Cached,
    /// It must come from the API server, because a denial may rest on it.
    Fresh,
}

/// What a [`Lookup`] knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<'a> {
    /// The object or the list, as JSON.
    Found(Cow<'a, str>),
    /// The object certainly does not exist.
    NotFound,
    /// It cannot be known. That silences the rules that asked.
    Unavailable(Outage),
}

/// Why an answer is unavailable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outage {
    /// The cluster did not answer, or refused to. The verdict gets an `unreadable` warning.
    Failed,
    /// The source never had this kind, as when a dump lacks it. The verdict gets no finding.
    NotCollected,
}
