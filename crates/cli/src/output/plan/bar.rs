//! A pool's progress as a picture.

use anstyle::Style;
use statusguard_offline::{Phase, PoolPlan, PoolState};

use crate::output::{CYAN, DIM, GREEN, RED, YELLOW, styled};

/// Leaves room on the line for the counts of a pool of thousands.
const CELLS: usize = 34;

pub fn look(phase: Phase) -> (Style, &'static str, &'static str) {
    match phase {
        Phase::Degraded => (RED, "x", "degraded"),
        Phase::Updating => (CYAN, "▒", "updating"),
        Phase::Unhealthy => (YELLOW, "!", "unhealthy"),
    }
}

/// A cell for each node, or for a share of a large pool. A lone node in trouble still shows.
pub fn progress(pool: &PoolPlan) -> Option<String> {
    // Its counts are of a target that the update is about to replace.
    let status = pool.status.as_ref().filter(|_| pool.state != PoolState::AwaitingUpdate);
    let counts = status.map(|status| status.counts).filter(|c| c.machines > 0)?;
    let (machines, ready) =
        (usize::try_from(counts.machines).ok()?, usize::try_from(counts.ready).ok()?);
    let troubled = [Phase::Updating, Phase::Degraded, Phase::Unhealthy]
        .map(|phase| (look(phase), pool.blockers.iter().filter(|b| b.phase == phase).count()));
    let waiting = machines.saturating_sub(ready + pool.blockers.len());
    let parts = [((GREEN, "█", "ready"), ready)]
        .into_iter()
        .chain(troubled)
        .chain([((DIM, "░", "waiting"), waiting)]);
    let (mut bar, mut legend) = (String::new(), Vec::new());
    for ((style, cell, name), nodes) in parts.filter(|(_, nodes)| *nodes > 0) {
        let cells = (nodes * machines.min(CELLS) / machines).max(1);
        bar += &styled(style, cell.repeat(cells));
        legend.push(format!("{} {nodes} {name}", styled(style, cell)));
    }
    let (updated, unavailable) = (counts.updated, counts.unavailable);
    Some(format!(
        "  {bar}  {updated} of {machines} updated, {unavailable} unavailable\n  {}\n",
        legend.join("   ")
    ))
}
