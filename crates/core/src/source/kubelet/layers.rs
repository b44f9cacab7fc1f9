//! The configs with a `kubelet.conf` that each pool merges. The last one wins.

use std::borrow::Cow;

use super::Spec;
use crate::config::MergeOrder;
use crate::json::{Object, quoted};
use crate::judging::inspection::Inspection;
use crate::lookup::Part;
use crate::lookup::pools::PoolView;
use crate::lookup::query::{KUBELET_CONFIGS, ROLE};
use crate::request::reader::Reader;
use crate::selector::Selector;
use crate::source::naming::{self, config_names};
use crate::source::targeting::{Edit, SELECTOR, merges_role, pools_of, sources_of};

/// The pools and the KubeletConfigs that bear on one that is written.
pub(super) struct Layers<'c, 'a> {
    write: &'c Inspection<'a>,
    pub pools: Vec<PoolView<'c>>,
    others: Vec<Other<'c>>,
    suffix: Option<Cow<'c, str>>,
    /// How many of the others get their names before it. Only `check` has several new ones.
    turn: usize,
}

pub(super) struct Other<'c> {
    pub name: Cow<'c, str>,
    suffix: Option<Cow<'c, str>>,
    json: Object<'c>,
    /// `None` if the operator refuses it now, and keeps what it generated from an earlier spec.
    pub spec: Option<Spec<'c>>,
}

/// Where a config comes from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'l> {
    /// The operator generates it for the pool unasked.
    Base,
    Other(&'l Other<'l>),
    Written,
}

pub(super) struct Layer<'l> {
    name: String,
    role: &'l str,
    pub origin: Origin<'l>,
}

impl<'c, 'a> Layers<'c, 'a> {
    pub fn of(edit: &Edit<'c, 'a>) -> Option<Self> {
        let (write, written) = (edit.write, edit.write.name());
        let pools = pools_around(edit)?;
        let listed = sources_of(&write.cluster, &KUBELET_CONFIGS, &pools)?;
        let (mut others, mut turn) = (Vec::new(), None);
        for listed in listed {
            let (name, json) = (listed.name.as_str()?, Object::split(listed.spec));
            if name == written {
                turn = Some(others.len());
                continue;
            }
            let spec = Some(Spec::read(&json, &Reader::default()))
                .filter(|spec| !spec.is_refused(&|fact| fact.on(write.cluster.release())));
            let suffix = naming::suffix(listed.annotations);
            if spec.is_some() || suffix.is_some() {
                others.push(Other { name, suffix, json, spec });
            }
        }
        let turn = turn.unwrap_or(others.len());
        Some(Self { write, pools, others, suffix: edit.suffix(), turn })
    }

    /// The pools whose `kubelet.conf` comes from the written object, if it has this spec.
    pub fn pools_that_get(&self, spec: &Object<'_>) -> Vec<String> {
        let generated = self.generated(spec);
        let gets_it = |pool: &&PoolView<'_>| {
            matches!(self.merged_by(pool, &generated).last(), Some(Origin::Written))
        };
        self.pools.iter().filter(gets_it).map(|pool| pool.name.to_string()).collect()
    }

    /// Every generated config of the cluster, if the written object has this spec.
    pub fn generated(&self, spec: &Object<'_>) -> Vec<Layer<'_>> {
        let mut sources = Vec::from_iter(self.others.iter().map(|other| {
            (Origin::Other(other), other.json.get(SELECTOR), other.suffix.as_deref())
        }));
        // If it claims another's suffix, it overwrites that one's config.
        let turn = if self.suffix.is_some() { sources.len() } else { self.turn };
        sources.insert(turn, (Origin::Written, spec.get(SELECTOR), self.suffix.as_deref()));
        let sources =
            Vec::from_iter(sources.into_iter().filter_map(|(origin, selector, suffix)| {
                Some((origin, Selector::read(selector)?, suffix))
            }));
        let mut layers = Vec::new();
        for pool in &self.pools {
            let role = &*pool.name;
            let base = format!("98-{role}-generated-kubelet");
            let mut merged =
                pool.sources.records(["name"]).flatten().filter_map(|[it]| it.as_str());
            if merged.any(|name| is_base_of(&name, &base)) {
                layers.push(Layer { name: base, role, origin: Origin::Base });
            }
            let labels = Object::split(pool.labels);
            let own = Vec::from_iter(sources.iter().filter(|it| it.1.selects_labels(&labels)));
            let names = config_names(role, "kubelet", &Vec::from_iter(own.iter().map(|it| it.2)));
            let named = own.iter().zip(names).filter_map(|(source, name)| Some((source.0, name?)));
            layers.extend(named.map(|(origin, name)| Layer { name, role, origin }));
        }
        layers
    }

    /// Those that the pool merges, in order.
    pub fn merged_by<'l>(&self, pool: &PoolView<'_>, generated: &[Layer<'l>]) -> Vec<Origin<'l>> {
        let mut merged: Vec<&Layer<'l>> = Vec::new();
        for layer in generated.iter().filter(|layer| merges_role(pool, layer.role)) {
            let at = merged.partition_point(|earlier| !self.precedes(layer, earlier));
            merged.insert(at, layer);
        }
        merged.iter().map(|layer| layer.origin).collect()
    }

    fn precedes(&self, one: &Layer<'_>, other: &Layer<'_>) -> bool {
        let precedes = |order: MergeOrder| {
            order.key(&one.name, Some(one.role)) < order.key(&other.name, Some(other.role))
        };
        // The release costs a lookup, so it is asked for only where the two orders differ.
        let is_settled = precedes(MergeOrder::ByName) == precedes(MergeOrder::WorkerFirst);
        precedes(MergeOrder::on(if is_settled { None } else { self.write.cluster.release() }))
    }
}

/// The pools that the written object selects, those that merge their configs, and those whose
/// configs these merge.
fn pools_around<'c>(edit: &Edit<'c, '_>) -> Option<Vec<PoolView<'c>>> {
    let (cluster, mut selected) = (&edit.write.cluster, Vec::new());
    for spec in edit.before.into_iter().chain([edit.after]) {
        selected.extend(pools_of(cluster, spec.get(SELECTOR))?);
    }
    let with_its_role = |pool: &PoolView<'_>| format!(r#"{{"{ROLE}":{}}}"#, quoted(&pool.name));
    let labels = Vec::from_iter(selected.iter().map(with_its_role));
    let mut parts = Vec::from_iter(labels.iter().map(|labels| Part::PoolsOfConfig(labels)));
    let merging = Vec::from_iter(cluster.pools_in(&parts)?);
    for selector in merging.iter().filter_map(|pool| pool.config_selector.as_ref()) {
        let Some(roles) = selector.values_for(ROLE) else { return cluster.pools() };
        parts.extend(roles.iter().map(|role| Part::Named(role)));
    }
    parts.extend(selected.iter().map(|pool| Part::Named(&pool.name)));
    Some(cluster.pools_in(&parts)?.collect())
}

/// The `97-` and the `98-` config of a pool hold the same file.
fn is_base_of(name: &str, base: &str) -> bool {
    name == base || name.strip_prefix("97") == base.strip_prefix("98")
}
