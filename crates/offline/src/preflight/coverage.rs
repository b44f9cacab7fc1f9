//! Says what the dump does not show, wholly or in part, and which command gets it.

use statusguard_core::{Level, Rule};

use super::checklist::Checklist;
use super::update::Update;
use crate::cluster::Coverage;
use crate::words::listed;
use crate::{DumpKind, Unjudged};

/// What goes unchecked without some kinds. One command gets them all.
pub(super) struct Topic {
    subject: &'static str,
    kinds: &'static [&'static str],
    /// While one of these rules is on, no cluster is ready until the kinds are seen in full.
    essential_to: &'static [Rule],
}

const fn topic(subject: &'static str, kinds: &'static [&'static str]) -> Topic {
    Topic { subject, kinds, essential_to: &[] }
}

const OPERATORS: Topic = Topic {
    essential_to: &[Rule::OperatorUnhealthy, Rule::OperatorNotUpgradeable],
    ..topic("Operators", &["ClusterOperator"])
};
const POOLS: Topic = Topic {
    essential_to: &[Rule::PoolDegraded, Rule::PoolPaused, Rule::PoolStalled],
    ..topic("Pools and nodes", &["MachineConfigPool", "Node"])
};
const CONFIGS: Topic = topic("MachineConfigs", &["MachineConfig"]);
const NODE_SETTINGS: Topic =
    topic("Kubelet and runtime settings", &["KubeletConfig", "ContainerRuntimeConfig"]);
const REGISTRIES: Topic = topic(
    "Registry settings",
    &["Image", "ImageDigestMirrorSet", "ImageTagMirrorSet", "ImageContentSourcePolicy"],
);
pub(super) const DRAINS: Topic = Topic {
    essential_to: &[Rule::DrainBudget, Rule::DrainNoRoom],
    ..topic("Drains", &["PodDisruptionBudget", "Pod"])
};
const MACHINES: Topic = topic("Virtual machines, if any", &["VirtualMachineInstance"]);
pub(super) const RUNNING_MACHINES: Topic = Topic {
    essential_to: &[Rule::DrainInstance, Rule::DrainNoRoom],
    ..topic("The virtual machines that some pods run", &["VirtualMachineInstance"])
};
pub(super) const EVICTION_DEFAULT: Topic = topic("The default eviction strategy", &["KubeVirt"]);
pub(super) const VOLUMES: Topic = topic("Volumes that tie a pod to a node", &["PersistentVolume"]);
const APIS: Topic = topic("Removed APIs", &["APIRequestCount"]);

pub(super) fn inspect(list: &mut Checklist<'_>, update: &Update<'_>) {
    list.needs(&OPERATORS);
    if !list.dump.is_hosted() {
        [POOLS, CONFIGS, NODE_SETTINGS, REGISTRIES].iter().for_each(|topic| list.needs(topic));
    }
    if !list.dump.is_single_node() {
        list.needs(&DRAINS);
        if !list.dump.runs_machines() {
            list.needs(&MACHINES);
        }
    }
    if update.is_to_later_minor() {
        list.needs(&APIS);
    } else if update.to.is_none() {
        let subject = "Whether the target is offered, removes an API or refuses a config";
        list.result.unjudged.push(Unjudged::new(subject, "no version was given with --to"));
    }
}

impl Checklist<'_> {
    /// Whether an object of this kind that the dump lacks is one that the cluster lacks.
    pub fn sees_every(&self, kind: &str) -> bool {
        self.dump.coverage_of(kind).is_complete()
    }

    /// Lists the topic as not checked, unless the dump has all of it.
    pub fn needs(&mut self, topic: &Topic) {
        let lacking =
            Vec::from_iter(topic.kinds.iter().copied().filter(|kind| !self.sees_every(kind)));
        let refusals = Vec::from_iter(lacking.iter().flat_map(|kind| self.refusals(kind)));
        let Some(first) = lacking.first() else { return };
        let reason = match self.dump.coverage_of(first) {
            _ if !refusals.is_empty() => listed(&refusals),
            Coverage::Absent => format!("the input has no {first}"),
            partial => partial.shortfall().unwrap_or_default().to_owned(),
        };
        self.lacks(topic, &lacking, reason);
    }

    /// Lists a topic as not checked, as far as these of its kinds go.
    pub fn lacks(&mut self, topic: &Topic, kinds: &[&'static str], reason: String) {
        let unjudged = Unjudged::new(topic.subject, reason).settled_by_output_of(topic.command());
        if topic.essential_to.iter().any(|rule| self.settings.level(*rule) != Level::Off) {
            self.result.missing.push(unjudged.clone());
        }
        self.record(kinds, unjudged);
    }

    /// Lists something as not checked. `kinds` are those that were then checked only in part.
    pub fn record(&mut self, kinds: &[&'static str], unjudged: Unjudged) {
        let known = &mut self.result.not_checked;
        let new = Vec::from_iter(kinds.iter().filter(|kind| !known.contains(kind)));
        known.extend(new);
        if !self.result.unjudged.contains(&unjudged) {
            self.result.unjudged.push(unjudged);
        }
    }

    fn refusals(&self, kind: &str) -> Vec<&str> {
        let group = DumpKind::named(kind).map(|kind| kind.group);
        let unread = self.dump.unread().filter(|it| it.kind == kind && Some(&*it.group) == group);
        unread.map(|unread| unread.reason.as_str()).collect()
    }
}

impl Topic {
    fn command(&self) -> String {
        DumpKind::command_for(&Vec::from_iter(
            self.kinds.iter().filter_map(|it| DumpKind::named(it)),
        ))
    }
}
