//! The sentences of a plan. Users' text in them is not yet escaped.

use std::collections::HashMap;

use anstyle::Style;
use statusguard_core::Level;
use statusguard_offline::{
    ClusterUpdate, Diagnostic, Disruption, Plan, PoolChange, PoolPlan, PoolState,
};

use super::section::{LISTED, clipped};
use crate::output::{CYAN, DIM, GREEN, RED, YELLOW, counted};

pub const HOW_TO_SPARE: &str = "From 4.17, the nodes need not reboot for this. Add these entries to \
    the MachineConfiguration cluster, beside any that it has, and apply that first, by itself:";

/// What a pool does: a word or two, and the rest of the phrase.
pub struct Headline {
    pub style: Style,
    pub state: &'static str,
    pub detail: String,
    /// A last clause, which stays on one line.
    pub pace: Option<String>,
}

/// What a change leaves alone is never mentioned.
pub fn pools(plan: &Plan) -> impl Iterator<Item = &PoolPlan> {
    plan.pools.iter().filter(|pool| !pool.change.as_ref().is_some_and(PoolChange::is_left_alone))
}

/// The parts of a change of which the answer says nothing.
pub fn unjudged(plan: &Plan) -> Vec<String> {
    let lines = plan.unjudged.iter().take(LISTED).map(|part| format!("Not judged: {part}"));
    let more = plan.unjudged.len().saturating_sub(LISTED);
    lines.chain((more > 0).then(|| format!("The JSON form has {more} more."))).collect()
}

pub fn headline(pool: &PoolPlan) -> Headline {
    let (style, state, mut detail) = match &pool.change {
        Some(change) => outcome(pool, change),
        None => state(pool),
    };
    if pool.paused && state != "paused" {
        detail += "; paused, so it starts no update";
    }
    let is_moving = pool.change.is_none() && state == "updating";
    let pace = is_moving.then(|| format!("{} at a time", pool.limit.unwrap_or(1)));
    Headline { style, state, detail, pace }
}

fn state(pool: &PoolPlan) -> (Style, &'static str, String) {
    let target = pool.target.as_deref().unwrap_or_default();
    match pool.state {
        PoolState::Updated if pool.paused => (YELLOW, "paused", format!(", and idle at {target}")),
        PoolState::Updated => (GREEN, "updated", format!(" to {target}")),
        PoolState::AwaitingUpdate => {
            let release = match &pool.release {
                Some(release) => format!("its nodes are at {target}, of {release}"),
                None => format!("nothing shows that {target} is of the new release"),
            };
            (YELLOW, "waiting", format!(" for the cluster's update; {release}"))
        }
        PoolState::Paused => (YELLOW, "paused", format!("; will not update to {target}")),
        PoolState::Deleting => (YELLOW, "being deleted", "; starts no update".into()),
        PoolState::AwaitingQuorum => {
            (YELLOW, "waiting", "; master and arbiter never update at once".into())
        }
        PoolState::NoTarget => (RED, "no target", "; spec.configuration.name is empty".into()),
        PoolState::NodesUnknown => (YELLOW, "unknown", format!("; its target is {target}")),
        PoolState::Invalid => (RED, "stopped", "; spec.maxUnavailable is invalid".into()),
        PoolState::ImageBuilt => {
            (DIM, "not planned", "; a pool built as an image is out of scope".into())
        }
        PoolState::Updating => (CYAN, "updating", format!(" to {target}")),
    }
}

fn outcome(pool: &PoolPlan, change: &PoolChange) -> (Style, &'static str, String) {
    let (style, state) = match change.retargeted {
        _ if change.render_fails => (RED, "fails to render"),
        _ if change.created => (CYAN, "new pool"),
        None => (YELLOW, "cannot be known"),
        Some(true) => (CYAN, "gets a new configuration"),
        Some(false) => (GREEN, "keeps its configuration"),
    };
    let of_all = |count| format!("{count} of {}", counted(change.machine_count, "node"));
    let detail = match change.disruption {
        _ if change.rebooting > 0 => format!("; reboots {}", of_all(change.rebooting)),
        Some(Disruption::Reboot) if is_uncounted(pool) => "; its nodes reboot".into(),
        Some(_) if change.affected > 0 => {
            format!("; updates {} with no reboot", of_all(change.affected))
        }
        _ => String::new(),
    };
    (style, state, detail)
}

/// Whether nothing says how many nodes it has after a change.
pub fn is_uncounted(pool: &PoolPlan) -> bool {
    pool.state == PoolState::NodesUnknown
        && pool.change.as_ref().is_some_and(|it| it.machine_count == 0)
}

pub fn disruption_look(disruption: Disruption) -> (Style, &'static str) {
    match disruption {
        Disruption::None => (GREEN, "none"),
        Disruption::Reload => (CYAN, "reload"),
        Disruption::Restart => (YELLOW, "restart"),
        _ => (RED, "reboot"),
    }
}

/// What stands under a pool's headline.
pub fn pool_notes(pool: &PoolPlan) -> Vec<String> {
    let mut notes =
        Vec::from_iter(pool.empty_because.iter().map(|why| format!("No nodes: {why}.")));
    let fails_to_render = pool.status.iter().any(|s| s.conditions.is_true("RenderDegraded"));
    match &pool.change {
        // The condition's message can quote a config, so it is not repeated.
        None if fails_to_render => notes.push(
            "It fails to render, so it gets no new configuration. Its RenderDegraded condition says why."
                .into(),
        ),
        Some(change) if !change.actions.is_empty() => {
            notes.push(format!("In place of a reboot: {}.", change.actions.join(", ")));
        }
        _ => {}
    }
    notes.extend(pool.held_back.iter().map(held_back));
    notes
}

fn held_back(change: &PoolChange) -> String {
    let nodes = counted(change.affected, "node");
    match (change.disruption, change.drains) {
        _ if change.rebooting > 0 => {
            format!("Unpausing it reboots {}.", counted(change.rebooting, "node"))
        }
        (None, _) => {
            format!(
                "Unpausing it may reboot its nodes. What changes on them {}.",
                change.because.join("; ")
            )
        }
        (_, Some(false)) => format!("Unpausing it updates {nodes} with no drain or reboot."),
        (_, Some(true)) => format!("Unpausing it drains {nodes}, with no reboot."),
        (_, None) => format!("Unpausing it may drain {nodes}, with no reboot."),
    }
}

/// The heading and the sentences.
pub fn schedule(plan: &Plan) -> Option<(&'static str, Vec<String>)> {
    let schedule = plan.schedule.as_ref()?;
    let heading = match schedule.operators {
        Some(_) => "How long an update of the cluster takes, if nothing stalls",
        None => "How long the nodes take, if nothing stalls",
    };
    Some((heading, schedule.sentences()))
}

/// A large cluster can have hundreds of findings on its drains, so each rule's are cut short.
pub fn warned(plan: &Plan) -> (Vec<&Diagnostic>, Option<String>) {
    let mut counts = HashMap::<_, usize>::new();
    let warnings = plan.findings.iter().filter(|found| found.finding.level == Level::Warn);
    let (shown, cut): (Vec<_>, Vec<_>) = warnings.partition(|found| {
        let count = counts.entry(found.finding.rule).or_default();
        *count += 1;
        *count <= LISTED || !found.finding.rule.id().starts_with("drain-")
    });
    (shown, (!cut.is_empty()).then(|| format!("The JSON form has {} more on drains.", cut.len())))
}

pub fn cluster_update(update: &ClusterUpdate) -> String {
    let part = |word, text: &Option<String>| {
        text.as_ref().map(|text| format!(" {word} {text}")).unwrap_or_default()
    };
    let what = if update.from.is_some() { "An update" } else { "The installation" };
    let (from, to) = (part("from", &update.from), part("to", &update.to));
    let mut text =
        format!("{what} of the cluster{from}{to} is under way{}", part("since", &update.since));
    text += if update.failing { ", and is failing" } else { "" };
    if let Some(message) = &update.message {
        text += &format!(": {}", clipped(message).trim_end_matches('.'));
    }
    text + "."
}

/// What follows the pools.
pub fn warnings(plan: &Plan) -> Vec<String> {
    let contested = plan.contested.iter().take(LISTED).map(|node| {
        let pools = node.pools.join(", ");
        format!("{} is in no pool, because these all select it: {pools}", node.node)
    });
    let mut warnings: Vec<_> = contested.collect();
    if plan.contested.len() > LISTED {
        warnings.push(format!("The same goes for {} more.", plan.contested.len() - LISTED));
    }
    if plan.nodes == 0 && !plan.pools.is_empty() && plan.change.is_none() {
        let hint = "The input has no Nodes, so every pool looks empty. Add the output of oc get nodes -o yaml.";
        warnings.push(hint.into());
    }
    warnings.extend(plan.notes.iter().cloned());
    if !plan.not_checked.is_empty() {
        let kinds = plan.not_checked.join(", ");
        warnings.push(format!(
            "Not checked, because the cluster lacks these kinds or you may not list them: {kinds}."
        ));
    }
    warnings
}
