//! A forecast in one sentence, and what to do about it. It names pools, paths and units alone.

use std::cmp::Reverse;

use crate::catalogue::finding::Fault;
use crate::collections::set_of;
use crate::judging::inspection::Inspection;
use crate::model::PoolForecast;
use crate::request::Action;
use crate::wording::text::clipped;
use crate::{Kind, Level, Rule};

/// The rest are counted, since a warning has 256 bytes.
const NAMED: usize = 2;
const CAUSE_BYTES: usize = 80;

/// Whether the pool takes the change only after some later write.
pub(super) fn waits(pool: &PoolForecast) -> bool {
    pool.is_paused || pool.held_by.is_some()
}

pub(super) fn fault(
    write: &Inspection<'_>,
    rule: Rule,
    pools: &[&PoolForecast],
    is_held: bool,
) -> Fault {
    let count = |pool: &PoolForecast| {
        if rule == Rule::ChangeReboots { pool.rebooting } else { pool.affected }
    };
    let mut pools = pools.to_vec();
    tiny_sort::stable::sort_by_key(&mut pools, |pool| {
        (waits(pool), Reverse(count(pool)), &pool.name)
    });
    // To count one pool takes more room than to name it.
    let (named, rest) = pools.split_at(if pools.len() > NAMED + 1 { NAMED } else { pools.len() });
    let mut clauses = Vec::from_iter(named.iter().map(|pool| clause(pool, count(pool))));
    if !rest.is_empty() {
        let nodes = rest.iter().map(|pool| count(pool)).fold(0, usize::saturating_add);
        clauses.push(format!("{nodes} nodes of {} more pools", rest.len()));
    }
    let verb = if rule == Rule::ChangeReboots { "reboots" } else { "drains" };
    let problem = format!("This {verb} {}{}", joined(&clauses, ", and "), causes(&pools));
    let path = if write.kind.guarded == Some(Kind::Node) { "metadata" } else { "spec" };
    Fault::new(path, problem).with_remedy(remedy(write, rule, &pools, is_held))
}

fn clause(pool: &PoolForecast, nodes: usize) -> String {
    let mut clause = format!("{nodes} node{} of {}", if nodes == 1 { "" } else { "s" }, pool.name);
    if let Some(source) = &pool.held_by {
        clause += &format!(" once {source} lets it render");
    } else if pool.is_paused {
        clause += " at the unpause";
    }
    if let Some(limit) = pool.limit.filter(|_| nodes > 1) {
        clause += &format!(", {} at a time", limit.min(nodes));
    }
    clause
}

fn causes(pools: &[&PoolForecast]) -> String {
    let all = set_of(pools.iter().flat_map(|pool| pool.causes()));
    let shown =
        |cause: &&str| clipped(cause.escape_debug().to_string().replace("\\'", "'"), CAUSE_BYTES);
    let mut causes = Vec::from_iter(all.iter().take(NAMED).map(shown));
    causes.extend((all.len() > NAMED).then(|| format!("{} more", all.len() - NAMED)));
    if causes.is_empty() { String::new() } else { format!(", for {}", joined(&causes, " and ")) }
}

fn joined(parts: &[String], before_last: &str) -> String {
    match parts {
        [earlier @ .., last] if !earlier.is_empty() => earlier.join(", ") + before_last + last,
        _ => parts.concat(),
    }
}

fn remedy(write: &Inspection<'_>, rule: Rule, pools: &[&PoolForecast], is_held: bool) -> String {
    let running = pools.iter().filter(|pool| !waits(pool)).count();
    let is_unpause = write.kind.guarded == Some(Kind::MachineConfigPool)
        && write.stored.spec.get("paused").as_bool() == Some(true);
    let to_hold_back = match running {
        0 => return "Nothing moves until then.".into(),
        _ if super::approval(write).is_some() => return "It is approved.".into(),
        _ if write.kind.guarded == Some(Kind::ClusterVersion) => {
            "Ask statusguard preflight first whether it will finish"
        }
        _ if is_unpause => "Keep the pool paused to hold it back",
        1 => "Pause the pool first to hold it back",
        _ => "Pause the pools first to hold it back",
    };
    let to_approve = match write.action {
        _ if !is_held || write.settings.level(rule) != Level::Deny => "",
        Action::Delete => {
            " To approve it, first annotate the object with statusguard/approved='delete: REASON'."
        }
        _ => {
            " To approve it, set the annotation statusguard/approved to a new reason in this write."
        }
    };
    format!("{to_hold_back}.{to_approve}")
}
