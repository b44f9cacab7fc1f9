//! Finds the release that a cluster is on. It costs lookups, so a rule asks only when its answer
//! depends on it.

use std::cell::{Cell, OnceCell};

use super::{Fact, Holds, Release, Unjudged};
use crate::json::Json;
use crate::lookup::pools::{MASTER, PoolView, WORKER};
use crate::lookup::{Cluster, Freshness, Lookup, Part, query};

/// The state of an entry of the ClusterVersion's history whose update has finished.
pub const COMPLETED: &str = "Completed";
/// On a rendered config: the release whose controller rendered it.
pub const RENDERED_BY: &str = "machineconfiguration.openshift.io/release-image-version";

/// Each costs a lookup, and one controller renders for them all.
const MAX_POOLS: usize = 4;

type Choice<'f> = &'f dyn Fn(&PoolView<'_>) -> bool;

/// What one review has learnt of the release.
#[derive(Default)]
pub(crate) struct ReleaseSearch {
    /// The user's word, which no lookup overrules.
    given: Option<Release>,
    of_cluster: OnceCell<Option<Release>>,
    unjudged: Cell<Option<Unjudged>>,
    may_lag: Cell<bool>,
}

/// The release that renders for a pool, or else the cluster's. It may be one outside the table.
pub fn find(lookup: &dyn Lookup, pool: Option<&str>) -> Option<Release> {
    let parts = Vec::from_iter(pool.map(Part::Named));
    Cluster::new(Some(lookup)).search(&parts, &|listed| Some(&*listed.name) == pool)
}

impl ReleaseSearch {
    pub fn given(release: Option<Release>) -> Self {
        Self { given: release, ..Self::default() }
    }

    /// From here on a cached answer will do, which spares the API server.
    pub fn allow_lag(&self) {
        self.may_lag.set(true);
    }

    fn freshness(&self) -> Freshness {
        if self.may_lag.get() { Freshness::Cached } else { Freshness::Fresh }
    }

    pub fn unjudged(&self) -> Option<Unjudged> {
        self.unjudged.get()
    }
}

impl Release {
    fn in_annotations(annotations: Json<'_>) -> Option<Self> {
        let [version] = annotations.pick([RENDERED_BY]);
        Self::read(&version.as_str()?)
    }
}

impl Cluster<'_> {
    /// Whether a fact is true of the cluster. The review owns up to an answer that is unknown.
    pub fn holds(&self, fact: Fact) -> Holds {
        let holds = fact.on(self.release());
        if holds == Holds::Unknown {
            self.leave_unjudged(Unjudged::DependsOnRelease);
        }
        holds
    }

    /// The cluster's release, if the table has it.
    pub fn release(&self) -> Option<Release> {
        self.release_among(&[], &|_| false)
    }

    /// The release that renders for the chosen pools, or else the cluster's, if the table has it.
    /// The chosen pools are within `parts`.
    pub fn release_among(&self, parts: &[Part<'_>], is_chosen: Choice<'_>) -> Option<Release> {
        self.search(parts, is_chosen).filter(|release| release.is_known())
    }

    /// The release by the annotations of a rendered config that is at hand, with no lookup.
    pub fn release_at_hand(&self, annotations: Json<'_>) -> Option<Release> {
        self.release_search.given.or_else(|| Release::in_annotations(annotations))
    }

    /// Notes that a part of the object got no verdict. The first reason is kept.
    pub fn leave_unjudged(&self, why: Unjudged) {
        let unjudged = &self.release_search.unjudged;
        unjudged.set(unjudged.get().or(Some(why)));
    }

    fn search(&self, parts: &[Part<'_>], is_chosen: Choice<'_>) -> Option<Release> {
        let search = &self.release_search;
        search.given.or_else(|| self.newest_among_targets(parts, is_chosen)).or_else(|| {
            *search.of_cluster.get_or_init(|| {
                let parts = [MASTER, WORKER].map(Part::Named);
                self.newest_among_targets(&parts, &|pool| {
                    pool.name == MASTER || pool.name == WORKER
                })
                .or_else(|| self.newest_completed())
            })
        })
    }

    /// A pool that stopped rendering before an update still has the old release's target.
    fn newest_among_targets(&self, parts: &[Part<'_>], is_chosen: Choice<'_>) -> Option<Release> {
        let pools = self.pools_in(parts)?;
        let rendered = pools.filter(|pool| !pool.target.is_empty() && is_chosen(pool));
        let releases = rendered.take(MAX_POOLS).filter_map(|pool| {
            let target =
                self.get(&query::CONFIG_METADATA, &pool.target, self.release_search.freshness());
            Release::in_annotations(target.found()?.listed().annotations)
        });
        releases.max_by_key(|release| release.number)
    }

    fn newest_completed(&self) -> Option<Release> {
        let version = self
            .get(&query::CLUSTER_VERSION, "version", self.release_search.freshness())
            .found()?;
        let [history] = version.listed().status.pick(["history"]);
        let mut entries = history.records(["state", "version"]).flatten();
        let [_, newest] =
            entries.find(|[state, _]| state.as_str().as_deref() == Some(COMPLETED))?;
        Release::read(&newest.as_str()?)
    }
}
