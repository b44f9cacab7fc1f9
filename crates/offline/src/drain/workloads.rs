//! `drain-instance`, `drain-stops` and `drain-terminating`: what a drain does to each machine and
//! pod, whatever room and budgets there are.

use std::collections::HashMap;

use statusguard_core::Rule;

use super::{Consulted, Forecast, NamedPod, Obstacle, Pods, full_name};
use crate::Dump;
use crate::cluster::pod::Controller;
use crate::cluster::{Condition, Live};
use crate::draft::Draft;
use crate::words::{argument, listed_by, name};

/// What KubeVirt does when a drain evicts a machine's pod.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Eviction {
    Migrates,
    PowersOff,
    /// The machine must migrate, and cannot.
    Refused,
    /// It waits for some other controller.
    LeftToOthers,
    Unknown,
}

/// The machines, by the places of their pods.
pub(super) struct Machines<'a>(HashMap<u32, (Option<&'a Live>, Eviction)>);

impl<'a> Machines<'a> {
    /// The machine, if it leaves this pod only once a new one runs on another node.
    pub fn migrating(&self, pod: u32) -> Option<&'a Live> {
        self.0.get(&pod).filter(|(_, eviction)| *eviction == Eviction::Migrates)?.0
    }

    /// KubeVirt answers an eviction before any budget is asked.
    pub fn asks_budgets(&self, pod: u32) -> bool {
        self.0.get(&pod).is_none_or(|(_, eviction)| *eviction == Eviction::PowersOff)
    }
}

pub(super) fn inspect<'a>(
    dump: &'a Dump,
    pods: &Pods<'a>,
    forecast: &mut Forecast<'a>,
) -> Machines<'a> {
    let evictions = inspect_machines(dump, pods, forecast);
    let mut machines = HashMap::new();
    for (place, named) in pods.leaving() {
        if let Controller::Machine(own) = &named.pod.template.controller {
            // In the middle of a migration, the pod on the other node is the target.
            let known = evictions.get(&(named.namespace, &**own));
            let known =
                known.filter(|(live, _)| node_of(live).is_none_or(|n| *n == *named.pod.node));
            let entry = known.map_or((None, Eviction::Unknown), |(live, it)| (Some(*live), *it));
            machines.insert(place as u32, entry);
        }
        let drafts = held_by_finalizer(named).or_else(|| never_replaced(named));
        let nodes = || vec![&*named.pod.node];
        forecast.obstacles.extend(drafts.map(|draft| Obstacle { draft, nodes: nodes() }));
    }
    if !machines.is_empty() {
        forecast.consulted.push(Consulted::Machines);
    }
    Machines(machines)
}

fn node_of(instance: &Live) -> Option<&str> {
    instance.manifest.tree.text(&["status", "nodeName"])
}

fn inspect_machines<'a>(
    dump: &'a Dump,
    pods: &Pods<'a>,
    forecast: &mut Forecast<'a>,
) -> HashMap<(&'a str, &'a str), (&'a Live, Eviction)> {
    let default = dump.of_kind("KubeVirt").next().map(|live| {
        live.manifest.tree.text(&["spec", "configuration", "evictionStrategy"]).unwrap_or("None")
    });
    let mut evictions = HashMap::new();
    for instance in dump.of_kind("VirtualMachineInstance") {
        let (manifest, node) = (&instance.manifest, node_of(instance));
        let is_running = manifest.tree.text(&["status", "phase"]) == Some("Running")
            && manifest.metadata("deletionTimestamp").is_none();
        if !is_running || !pods.is_drained(node.unwrap_or_default()) {
            continue;
        }
        let strategy = manifest.tree.text(&["spec", "evictionStrategy"]).or(default);
        if strategy.is_none() && !forecast.consulted.contains(&Consulted::EvictionDefault) {
            forecast.consulted.push(Consulted::EvictionDefault);
        }
        let migratable = Condition::of(instance, "LiveMigratable");
        let eviction = match (strategy, migratable.map(Condition::status)) {
            (Some("LiveMigrate" | "LiveMigrateIfPossible"), Some("True")) => Eviction::Migrates,
            (Some("LiveMigrate"), Some("False")) => Eviction::Refused,
            (Some("LiveMigrateIfPossible"), Some("False")) | (Some("None"), _) => {
                Eviction::PowersOff
            }
            (Some("External"), _) => Eviction::LeftToOthers,
            _ => Eviction::Unknown,
        };
        let pinned = migratable.filter(|migratable| migratable.status() == "False");
        if let Some(draft) = told(instance, eviction, pinned) {
            forecast.obstacles.push(Obstacle { draft, nodes: Vec::from_iter(node) });
        }
        let namespace = manifest.metadata("namespace").unwrap_or_default();
        evictions.insert((namespace, manifest.name()), (instance, eviction));
    }
    evictions
}

fn told<'a>(
    instance: &'a Live,
    eviction: Eviction,
    pinned: Option<Condition<'a>>,
) -> Option<Draft<'a>> {
    let own = full_name(instance);
    let node = node_of(instance).map(|node| format!(" {}", name(node))).unwrap_or_default();
    let draft = |rule, problem| Draft::new(rule, instance, "spec.evictionStrategy", problem);
    Some(match eviction {
        Eviction::Migrates | Eviction::Unknown => return None,
        Eviction::Refused => {
            let why = pinned?.account();
            let problem =
                format!("Instance {own} must migrate before its node{node} drains, but has {why}");
            draft(Rule::DrainInstance, problem).shown_by(pinned)
        }
        Eviction::LeftToOthers => {
            let problem = format!(
                "Instance {own} has the eviction strategy External, so its node{node} drains only once another controller has moved or stopped it"
            );
            let advice = "Confirm that such a controller runs, or shut it down for the update.";
            draft(Rule::DrainInstance, problem).advise(advice).only_warning()
        }
        Eviction::PowersOff => {
            let why = pinned.map_or_else(
                || "its eviction strategy is None".to_owned(),
                |pinned| format!("it has {}", pinned.account()),
            );
            let problem =
                format!("Instance {own} is powered off when its node{node} drains, because {why}");
            let advice = "Tell its owner, who can shut it down first, or let it migrate.";
            draft(Rule::DrainStops, problem).advise(advice)
        }
    })
}

/// A drain waits until each pod is gone, and a finalizer can keep one for ever.
fn held_by_finalizer(named: NamedPod<'_>) -> Option<Draft<'_>> {
    let deletion = named.pod.held_deletion.as_ref()?;
    let problem = format!(
        "Pod {} was due to go at {}, and is kept by {}. A drain of {} waits until it is gone",
        named.full_name(),
        name(&deletion.due),
        listed_by(&deletion.finalizers, |finalizer| format!("the finalizer {}", name(finalizer))),
        name(&named.pod.node)
    );
    let command =
        format!("oc describe pod -n {} {}", argument(named.namespace), argument(named.name));
    let draft =
        Draft::about(Rule::DrainTerminating, named.subject(), "metadata.finalizers", problem);
    let purpose = "Repair the controller that should remove the finalizer";
    Some(draft.since(Some(&deletion.due)).next(purpose, command))
}

fn never_replaced(named: NamedPod<'_>) -> Option<Draft<'_>> {
    // Operators make these pods again themselves: the platform's guards and installers, and catalogs.
    let is_remade = || {
        let is_owned = named.pod.template.controller == Controller::OwnerOnly;
        (named.is_platforms() && (is_owned || named.pod.label("app") == Some("guard")))
            || named.pod.label("olm.catalogSource").is_some()
    };
    let is_loose =
        matches!(named.pod.template.controller, Controller::None | Controller::OwnerOnly);
    (is_loose && named.pod.needs_eviction() && !is_remade()).then(|| {
        let (own, node) = (named.full_name(), name(&named.pod.node));
        let problem =
            format!("Pod {own} has no controller, so a drain of {node} deletes it for good");
        Draft::about(Rule::DrainStops, named.subject(), "metadata.ownerReferences", problem)
            .advise("Tell its owner, who can let it finish, or give it a controller.")
    })
}
