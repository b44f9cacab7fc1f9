//! Says what the dump does not show, wholly or in part, and which command gets it.

use super::survey::Survey;
use super::update::Update;
use crate::cluster::Coverage;
use crate::words::listed;
use crate::{DumpKind, Unjudged};

/// What goes unchecked without some kinds. One command gets them all.
pub(super) struct Topic {
    subject: &'static str,
    kinds: &'static [&'static str],
}

const OPERATORS: Topic = Topic { subject: "Operators", kinds: &["ClusterOperator"] };
const POOLS: Topic = Topic { subject: "Pools and nodes", kinds: &["MachineConfigPool", "Node"] };
const CONFIGS: Topic = Topic { subject: "MachineConfigs", kinds: &["MachineConfig"] };
const NODE_SETTINGS: Topic = Topic {
    subject: "Kubelet and runtime settings",
    kinds: &["KubeletConfig", "ContainerRuntimeConfig"],
};
const REGISTRIES: Topic = Topic {
    subject: "Registry settings",
    kinds: &["Image", "ImageDigestMirrorSet", "ImageTagMirrorSet", "ImageContentSourcePolicy"],
};
pub(super) const DRAINS: Topic =
    Topic { subject: "Drains", kinds: &["PodDisruptionBudget", "Pod"] };
const MACHINES: Topic =
    Topic { subject: "Virtual machines, if any", kinds: &["VirtualMachineInstance"] };
pub(super) const EVICTION_DEFAULT: Topic =
    Topic { subject: "The default eviction strategy", kinds: &["KubeVirt"] };
const APIS: Topic = Topic { subject: "Removed APIs", kinds: &["APIRequestCount"] };

pub(super) fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    for topic in [OPERATORS, POOLS, CONFIGS, NODE_SETTINGS, REGISTRIES] {
        survey.needs(&topic);
    }
    if !survey.dump.is_single_node() {
        survey.needs(&DRAINS);
        survey.needs(&MACHINES);
    }
    if update.is_to_later_minor() {
        survey.needs(&APIS);
    } else if update.to.is_none() {
        let subject = "Whether the target is offered, removes an API or refuses a config";
        survey.result.unjudged.push(Unjudged::new(subject, "no version was given with --to"));
    }
}

impl Survey<'_> {
    /// Whether an object of this kind that the dump lacks is one that the cluster lacks.
    pub fn sees_every(&self, kind: &str) -> bool {
        self.dump.coverage_of(kind).is_complete() && self.refusals(kind).is_empty()
    }

    /// Lists the topic as not checked, unless the dump has all of it.
    pub fn needs(&mut self, topic: &Topic) {
        let lacking =
            Vec::from_iter(topic.kinds.iter().copied().filter(|kind| !self.sees_every(kind)));
        let refusals = Vec::from_iter(lacking.iter().flat_map(|kind| self.refusals(kind)));
        let Some(first) = lacking.first() else { return };
        let unjudged = if refusals.is_empty() {
            let reason = match self.dump.coverage_of(first) {
                Coverage::Absent => format!("the input has no {first}"),
                partial => partial.shortfall().unwrap_or_default().to_owned(),
            };
            Unjudged::new(topic.subject, reason).settled_by_output_of(topic.command())
        } else {
            Unjudged::new(topic.subject, listed(&refusals))
        };
        self.record(&lacking, unjudged);
    }

    /// Lists a topic as not checked, on evidence that only a rule has.
    pub fn lacks_some(&mut self, topic: &Topic, kind: &'static str, reason: String) {
        self.record(
            &[kind],
            Unjudged::new(topic.subject, reason).settled_by_output_of(topic.command()),
        );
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
        let unread = self.options.unread.iter().filter(|(unread, _)| unread == kind);
        unread.map(|(_, why)| why.as_str()).collect()
    }
}

impl Topic {
    fn command(&self) -> String {
        let kinds = Vec::from_iter(self.kinds.iter().filter_map(|kind| DumpKind::named(kind)));
        let resources = Vec::from_iter(kinds.iter().map(|kind| kind.resource())).join(",");
        let scope = if kinds.iter().any(|kind| kind.is_namespaced()) { " -A" } else { "" };
        format!("oc get {resources}{scope} -o yaml")
    }
}
