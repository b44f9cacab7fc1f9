//! A KubeletConfig or a ContainerRuntimeConfig on one side of a change.

use std::collections::{BTreeMap, BTreeSet};

use statusguard_core::source::PoolSource;
use statusguard_core::{Kind, Release};

use crate::Dump;
use crate::cluster::{BUILT_IN_LABEL, BUILT_IN_POOLS, Live, POOL, POOL_LABEL};
use crate::read::Manifest;

pub(super) struct Source {
    pub live: Live,
    pub model: PoolSource,
    /// The names of the pools that it selects.
    pub pools: BTreeSet<String>,
}

/// By name.
pub(super) type Sources = BTreeMap<String, Source>;

pub(super) fn read(cluster: &Dump, kind: Kind, release: Option<Release>) -> Sources {
    let source = |live: &Live| {
        let model = PoolSource::read(kind, &live.manifest.to_value().to_string(), release)?;
        let pools = cluster.of_kind(POOL).map(|pool| &pool.manifest);
        let pools = pools.filter(|pool| model.selects(|key| label(pool, key)));
        let pools = pools.map(|pool| pool.name().to_owned()).collect();
        Some((live.manifest.name().to_owned(), Source { live: live.clone(), model, pools }))
    };
    cluster.of_kind(kind.name()).filter_map(source).collect()
}

/// The operator keeps two labels on each built-in pool, even if a dump was trimmed of them.
fn label<'a>(pool: &'a Manifest, key: &str) -> Option<&'a str> {
    let is_kept = key == BUILT_IN_LABEL || key.strip_prefix(POOL_LABEL) == Some(pool.name());
    pool.label(key).or((is_kept && BUILT_IN_POOLS.contains(&pool.name())).then_some(""))
}

impl Source {
    pub fn name(&self) -> &str {
        self.live.manifest.name()
    }

    pub fn is_accepted(&self) -> bool {
        self.model.refusals.is_empty()
    }

    /// Whether the operator does the same for both.
    pub fn is_like(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.model, &other.model);
        (&own.files, &own.refusals, &self.pools) == (&theirs.files, &theirs.refusals, &other.pools)
    }
}
