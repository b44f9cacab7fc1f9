//! The tables under a pool. Users' text in them is not yet escaped.

use anstyle::Style;
use statusguard_offline::{PoolChange, PoolPlan, PoolState};

use super::bar::look;
use super::outline::disruption_look;
use crate::output::{DIM, counted};

/// A longer list ends with how many more it has. The JSON form has everything.
pub const LISTED: usize = 10;
const ONCE_UNPAUSED: &str = "Waves once it is unpaused";
const REASON_CHARS: usize = 140;

pub struct Section {
    pub heading: &'static str,
    pub columns: &'static [&'static str],
    pub rows: Vec<Row>,
}

/// It has a cell for each column, or one alone that spans them.
pub struct Row {
    /// That of the first cell.
    pub style: Style,
    pub cells: Vec<String>,
}

impl Row {
    fn new(style: Style, cells: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { style, cells: cells.into_iter().map(Into::into).collect() }
    }

    fn plain(cells: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::new(Style::new(), cells)
    }
}

pub fn sections(pool: &PoolPlan) -> Vec<Section> {
    let mut sections = match &pool.change {
        None => vec![
            blockers(pool),
            next(pool),
            waves("Waves, if all goes well", &pool.waves),
            Section {
                heading: "What the pause holds back",
                ..edits(pool.held_back.as_ref().unwrap_or(&PoolChange::default()))
            },
            waves(ONCE_UNPAUSED, &pool.waves_once_unpaused),
            waves(idle_heading(pool), &pool.waves_if_retargeted),
            differences(pool),
        ],
        Some(change) if change.affected == 0 => vec![edits(change), moves(change)],
        Some(change) => vec![
            edits(change),
            moves(change),
            blockers(pool),
            Section { rows: stall(pool).into_iter().collect(), ..next(pool) },
            waves("Waves, if all goes well", &pool.waves),
            waves(ONCE_UNPAUSED, &pool.waves_once_unpaused),
        ],
    };
    sections.retain(|section| !section.rows.is_empty());
    sections
}

fn idle_heading(pool: &PoolPlan) -> &'static str {
    if pool.paused {
        "Waves that an update would take, once unpaused"
    } else {
        "Waves that an update would take"
    }
}

fn edits(change: &PoolChange) -> Section {
    let rows = change.edits.iter().map(|edit| {
        let (style, name) = disruption_look(edit.disruption);
        Row::new(style, [name, &edit.what])
    });
    Section { heading: "What changes", columns: &["disruption", "change"], rows: abridged(rows) }
}

fn moves(change: &PoolChange) -> Section {
    let moves = [("joining", &change.joins), ("leaving", &change.leaves)].into_iter();
    let rows = moves
        .filter(|(_, nodes)| !nodes.is_empty())
        .map(|(way, nodes)| Row::plain([way, &names(nodes)]));
    Section { heading: "Nodes that change pools", columns: &["way", "nodes"], rows: rows.collect() }
}

fn blockers(pool: &PoolPlan) -> Section {
    let rows = pool.blockers.chunk_by(|a, b| a.phase == b.phase).flat_map(|same| {
        abridged(same.iter().map(|blocker| {
            let (style, _, name) = look(blocker.phase);
            Row::new(style, [name, &blocker.node, &clipped(&blocker.reason)])
        }))
    });
    Section { heading: "Held up by", columns: &["state", "node", "reason"], rows: rows.collect() }
}

fn next(pool: &PoolPlan) -> Section {
    let rows = pool.next.iter().map(|node| Row::plain([node])).chain(stall(pool));
    Section { heading: "Next", columns: &["node"], rows: rows.collect() }
}

fn stall(pool: &PoolPlan) -> Option<Row> {
    let until = match pool.state {
        PoolState::AwaitingQuorum => "no node, until the other pool is idle",
        _ => "no node, until some of those above finish or recover",
    };
    (pool.next.is_empty() && !pool.waves.is_empty()).then(|| Row::plain([until]))
}

fn waves(heading: &'static str, waves: &[Vec<String>]) -> Section {
    let rows = waves.iter().enumerate().map(|(index, wave)| {
        Row::plain([(index + 1).to_string(), counted(wave.len(), "node"), names(wave)])
    });
    Section { heading, columns: &["wave", "size", "nodes"], rows: abridged(rows) }
}

fn differences(pool: &PoolPlan) -> Section {
    let rows = pool.differences.iter().map(|difference| {
        let values = format!("written {}, computed {}", difference.written, difference.computed);
        Row::plain([difference.field, &values])
    });
    let heading = "The written status differs";
    Section { heading, columns: &["field", "values"], rows: rows.collect() }
}

pub fn clipped(reason: &str) -> String {
    match reason.char_indices().nth(REASON_CHARS) {
        Some((end, _)) => format!("{}...", &reason[..end]),
        None => reason.to_owned(),
    }
}

fn names(nodes: &[String]) -> String {
    let shown = nodes.iter().take(LISTED).cloned();
    Vec::from_iter(shown.chain(more(nodes.len()))).join(", ")
}

fn abridged(rows: impl ExactSizeIterator<Item = Row>) -> Vec<Row> {
    let more = more(rows.len()).map(|more| Row::new(DIM, [more]));
    rows.take(LISTED).chain(more).collect()
}

fn more(all: usize) -> Option<String> {
    (all > LISTED).then(|| format!("and {} more", all - LISTED))
}
