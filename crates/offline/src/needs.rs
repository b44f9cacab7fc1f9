//! Which kinds each command reads from a cluster. `--live`, the reading of a folder and the
//! manual's table all follow this.

use std::collections::BTreeSet;

use statusguard_core::Settings;
use statusguard_core::lookup::Query;
use statusguard_core::model::kinds;

use crate::{DumpKind, PartnerPlace, Prefilter};

/// The kinds that one command reads.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// The command, as the manual names it.
    pub command: &'static str,
    /// The kind without which it has no answer.
    required: Option<&'static str>,
    /// In the order to read them: a later kind then has whatever an earlier one has come to name.
    others: &'static [&'static [&'static str]],
}

const POOL: &str = "MachineConfigPool";
const SOURCES: &[&str] = &[
    "KubeletConfig",
    "ContainerRuntimeConfig",
    "Image",
    "ImageDigestMirrorSet",
    "ImageTagMirrorSet",
    "ImageContentSourcePolicy",
];

const WORKLOADS: &[&str] = &["PersistentVolume", "PodDisruptionBudget", "Pod"];

impl Needs {
    /// For the rules that read other objects. The manifests' own kinds come on top.
    pub const CHECK: Self = Self {
        command: "check",
        required: None,
        others: &[
            &["ClusterVersion", POOL, "Node", "MachineConfig", "MachineConfiguration"],
            &["MachineOSConfig", "Infrastructure"],
            SOURCES,
        ],
    };
    /// For where each pool stands.
    pub const PLAN: Self = Self {
        command: "plan",
        required: Some(POOL),
        others: &[&["Node", "MachineOSConfig", "ClusterVersion"]],
    };
    /// For a change. The other kinds that the change edits come on top.
    pub const PLAN_CHANGE: Self = Self {
        command: "plan --apply",
        required: Some(POOL),
        others: &[
            &["Node", "MachineOSConfig", "ClusterVersion", "MachineConfig", "MachineConfiguration"],
            &["Infrastructure"],
            SOURCES,
        ],
    };
    /// For what holds up the drains of a plan that has some.
    pub const PLAN_DRAINS: Self = Self {
        command: "plan, if nodes would be drained",
        required: None,
        others: &[&["Infrastructure", "KubeVirt", "VirtualMachineInstance"], WORKLOADS],
    };
    /// For whether an update will finish.
    pub const PREFLIGHT: Self = Self {
        command: "preflight",
        required: Some("ClusterVersion"),
        others: &[
            &["ClusterOperator", "Infrastructure", POOL, "Node", "MachineConfig"],
            &["APIRequestCount", "KubeVirt", "VirtualMachineInstance"],
            SOURCES,
            WORKLOADS,
        ],
    };
    /// Every command's.
    pub const ALL: [Self; 5] =
        [Self::CHECK, Self::PLAN, Self::PLAN_CHANGE, Self::PLAN_DRAINS, Self::PREFLIGHT];

    /// The kind without which the command has no answer.
    pub fn required(self) -> Option<DumpKind> {
        self.required.and_then(DumpKind::named)
    }

    /// Every kind, the required one first.
    pub fn kinds(self) -> impl Iterator<Item = DumpKind> {
        let others = self.others.iter().copied().flatten().copied();
        self.required.into_iter().chain(others).filter_map(DumpKind::named)
    }

    /// What the plan of a change to these places reads beside them and [`Self::PLAN_CHANGE`].
    pub fn beside(written: &BTreeSet<PartnerPlace>) -> Vec<PartnerPlace> {
        let is_written = |kinds: &[&str]| written.iter().any(|place| kinds.contains(&&*place.kind));
        let asked = Query::ON_WRITES.iter().filter(|(_, kinds)| is_written(kinds));
        let places = asked.map(|(query, _)| PartnerPlace {
            group: query.group.into(),
            version: query.version.into(),
            kind: query.kind.into(),
            namespace: None,
        });
        places.collect()
    }

    /// Picks out a folder's files with a kind that any command reads. CRDs are large and many, and
    /// only `otherKinds` needs them.
    pub fn prefilter_of_all(settings: &Settings) -> Prefilter {
        let kept = DumpKind::ALL.iter().map(|kind| kind.name);
        let kept = kept.filter(|kind| *kind != "CustomResourceDefinition");
        Prefilter::new(settings).and_kinds(kept.chain(kinds::names()))
    }

    /// Picks out a folder's files with these kinds, or with those that the settings judge.
    pub fn prefilter(self, settings: &Settings) -> Prefilter {
        self.added_to(Prefilter::new(settings))
    }

    /// The same prefilter, which picks out the files with these kinds too.
    pub fn added_to(self, prefilter: Prefilter) -> Prefilter {
        prefilter.and_kinds(self.kinds().map(|kind| kind.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_a_kind_that_a_dump_keeps() {
        for needs in Needs::ALL {
            let named = needs.required.iter().count() + needs.others.concat().len();
            assert_eq!(needs.kinds().count(), named, "{}", needs.command);
        }
    }

    #[test]
    fn a_plan_reads_whatever_a_rule_or_the_model_looks_up() {
        let kinds = Vec::from_iter(Needs::PLAN_CHANGE.kinds().chain(Needs::PLAN_DRAINS.kinds()));
        let queries = Query::KINDS.iter().filter(|query| query.kind != "CustomResourceDefinition");
        for query in queries {
            assert!(kinds.iter().any(|kind| kind.name == query.kind), "{}", query.kind);
        }
    }
}
