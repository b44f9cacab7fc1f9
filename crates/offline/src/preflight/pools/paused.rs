//! `pool-paused`. Unpausing starts all that the pause has held back, so the advice says what that is.

use statusguard_core::Rule;

use super::Pool;
use crate::cluster::Condition;
use crate::plan::update::under_way;
use crate::preflight::survey::Survey;
use crate::preflight::trouble::Trouble;
use crate::preflight::words::{argument, name};
use crate::words::counted;

enum HeldBack<'a> {
    Nothing,
    Move {
        nodes: usize,
        target: &'a str,
    },
    /// The update under way has yet to give the pool its new target.
    ComingUpdate,
    Unknown,
}

pub(super) fn inspect(survey: &mut Survey<'_>, pool: &Pool<'_>) {
    if !pool.typed.is_paused() {
        return;
    }
    let trouble = |outcome: &str| {
        let problem = format!("Pool {} is paused, so {outcome}", name(pool.name()));
        Trouble::new(Rule::PoolPaused, pool.live, "spec.paused", problem)
    };
    let trouble = if pool.is_required() {
        trouble("no update can finish")
    } else {
        trouble("its nodes would stay on the old release").only_warning()
    };
    let own = argument(pool.name());
    survey.report(match held_back(survey, pool) {
        HeldBack::Nothing => trouble.next(
            "It holds back no change now, only the reboots of the next update. If those are welcome, unpause it",
            format!(r#"oc patch mcp {own} --type=merge -p '{{"spec":{{"paused":false}}}}'"#),
        ),
        HeldBack::Move { nodes, target } => {
            let (nodes, target) = (counted(nodes, "node"), name(target));
            let purpose = format!(
                "It holds back the move of {nodes} to {target}. Unpausing starts that move, which may reboot each node, so look at it first"
            );
            trouble.next(purpose, "statusguard plan --live")
        }
        HeldBack::ComingUpdate => trouble.advise(
            "It holds its nodes back from the update that is under way. Unpause it only when each of them may reboot.",
        ),
        HeldBack::Unknown => trouble.next(
            "What it holds back is not known, and unpausing may reboot its nodes, so look first",
            "statusguard plan --live",
        ),
    });
}

fn held_back<'a>(survey: &Survey<'_>, pool: &Pool<'a>) -> HeldBack<'a> {
    let Some(target) = pool.typed.target() else { return HeldBack::Unknown };
    let has_every_node = survey.sees_every("Node") && pool.size() == pool.members.len();
    // Such a pool has a change waiting that its target does not show.
    let cannot_render = Condition::with_status(pool.live, "RenderDegraded", "True").is_some();
    match pool.waiting() {
        _ if !has_every_node => HeldBack::Unknown,
        0 if cannot_render => HeldBack::Unknown,
        0 if under_way(survey.dump).is_some() => HeldBack::ComingUpdate,
        0 => HeldBack::Nothing,
        nodes => HeldBack::Move { nodes, target },
    }
}
