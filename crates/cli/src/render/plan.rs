//! A plan as a picture.

use anstyle::Style;
use statusguard_offline::{Phase, Plan, PoolPlan, PoolState};

use super::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, counted, printable, styled};

const BAR_CELLS: usize = 60;
/// A longer list ends with how many more it has. The JSON form has everything.
const LISTED: usize = 10;
const REASON_CHARS: usize = 140;

pub fn plan(plan: &Plan) -> String {
    let mut sections: Vec<String> = plan.pools.iter().map(pool).collect();
    let contested = plan.contested.iter().map(|node| {
        let line = format!(
            "{} is in no pool, because these all select it: {}",
            node.node,
            node.pools.join(", ")
        );
        styled(YELLOW, printable(&line)) + "\n"
    });
    sections.push(contested.collect());
    if plan.nodes == 0 && !plan.pools.is_empty() {
        let hint = "The input has no Nodes, so every pool looks empty. Add the output of oc get nodes -o yaml.";
        sections.push(styled(YELLOW, hint) + "\n");
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn pool(pool: &PoolPlan) -> String {
    let mut text = format!("{}  {}\n", styled(BOLD, printable(&pool.name)), headline(pool));
    text += &progress(pool).unwrap_or_default();
    text += &section("Held up by", blockers(pool));
    text += &section("Next", next(pool));
    text += &section("Waves, if all goes well", waves(pool));
    text + &section("The written status differs", differences(pool))
}

fn section(heading: &str, lines: Vec<String>) -> String {
    let heading = (!lines.is_empty()).then(|| format!("\n  {}\n", styled(BOLD, heading)));
    heading.into_iter().chain(lines.iter().map(|line| format!("    {line}\n"))).collect()
}

fn headline(pool: &PoolPlan) -> String {
    let target = printable(pool.target.as_deref().unwrap_or_default());
    let (style, state, detail) = match pool.state {
        PoolState::Updated => (GREEN, "updated", format!(" to {target}")),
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
        _ => (CYAN, "updating", format!(" to {target}, {} at a time", pool.limit.unwrap_or(1))),
    };
    styled(style, state) + &detail
}

fn look(phase: Phase) -> (Style, &'static str, &'static str) {
    match phase {
        Phase::Degraded => (RED, "x", "degraded"),
        Phase::Updating => (CYAN, "▒", "updating"),
        _ => (YELLOW, "!", "unhealthy"),
    }
}

/// A cell for each node, or for a share of a large pool. A lone node in trouble still shows.
fn progress(pool: &PoolPlan) -> Option<String> {
    let counts = pool.status.as_ref()?.counts;
    let (machines, ready) =
        (usize::try_from(counts.machines).ok()?, usize::try_from(counts.ready).ok()?);
    if machines == 0 {
        return Some(format!("  {}\n", styled(DIM, "no nodes")));
    }
    let troubled = [Phase::Updating, Phase::Degraded, Phase::Unhealthy]
        .map(|phase| (look(phase), pool.blockers.iter().filter(|b| b.phase == phase).count()));
    let waiting = machines.saturating_sub(ready + pool.blockers.len());
    let parts = [((GREEN, "█", "ready"), ready)]
        .into_iter()
        .chain(troubled)
        .chain([((DIM, "░", "waiting"), waiting)]);
    let (mut bar, mut legend) = (String::new(), Vec::new());
    for ((style, cell, name), nodes) in parts.filter(|(_, nodes)| *nodes > 0) {
        let cells = (nodes * machines.min(BAR_CELLS) / machines).max(1);
        bar += &styled(style, cell.repeat(cells));
        legend.push(format!("{} {nodes} {name}", styled(style, cell)));
    }
    let (updated, unavailable) = (counts.updated, counts.unavailable);
    Some(format!(
        "  {bar}  {updated} of {machines} updated, {unavailable} unavailable\n  {}\n",
        legend.join("   ")
    ))
}

fn blockers(pool: &PoolPlan) -> Vec<String> {
    let by_phase = pool.blockers.chunk_by(|a, b| a.phase == b.phase);
    let shown = by_phase.clone().flat_map(|same| same.iter().take(LISTED));
    let width =
        shown.map(|blocker| printable(&blocker.node).chars().count().min(64)).max().unwrap_or(0);
    let lines = by_phase.flat_map(|same| {
        let lines = same.iter().map(|blocker| {
            let (style, _, name) = look(blocker.phase);
            let mut reason: String = blocker.reason.chars().take(REASON_CHARS).collect();
            if reason.len() < blocker.reason.len() {
                reason += "...";
            }
            format!(
                "{}  {:width$}  {}",
                styled(style, format!("{name:9}")),
                printable(&blocker.node),
                printable(&reason)
            )
        });
        abridged(lines)
    });
    lines.collect()
}

fn next(pool: &PoolPlan) -> Vec<String> {
    match (pool.next.is_empty(), pool.waves.is_empty()) {
        (true, true) => Vec::new(),
        (true, false) if pool.state == PoolState::AwaitingQuorum => {
            vec!["no node, until the other pool is idle".into()]
        }
        (true, false) => vec!["no node, until some of those above finish or recover".into()],
        (false, _) => pool.next.iter().map(|node| printable(node)).collect(),
    }
}

fn waves(pool: &PoolPlan) -> Vec<String> {
    let lines = pool.waves.iter().enumerate().map(|(index, wave)| {
        format!("{}  {:10} {}", index + 1, counted(wave.len(), "node"), names(wave))
    });
    abridged(lines)
}

fn differences(pool: &PoolPlan) -> Vec<String> {
    let lines = pool.differences.iter().map(|difference| {
        let (written, computed) = (printable(&difference.written), printable(&difference.computed));
        format!("{:24} written {written}, computed {}", difference.field, styled(YELLOW, computed))
    });
    lines.collect()
}

fn names(nodes: &[String]) -> String {
    abridged(nodes.iter().map(|node| printable(node))).join(", ")
}

fn abridged(items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = items.len().saturating_sub(LISTED);
    items.take(LISTED).chain((more > 0).then(|| styled(DIM, format!("and {more} more")))).collect()
}
