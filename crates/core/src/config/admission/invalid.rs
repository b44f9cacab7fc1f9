//! The rules on what a config says, whichever pool has it.

use super::by_release::refused_by_release;
use super::copied::of_another_controller;
use super::edit::{Edit, Side};
use super::faults;
use super::selection::{Others, reached, selects};
use crate::catalogue::finding::Fault;
use crate::config::ignition::{Flaw, Flaws};
use crate::config::rendering::MergeOrder;
use crate::config::spec::{Kernel, Spec, mistyped};
use crate::wording::text::Few;

const STOPS_POOLS: &str = ", so each pool that selects this config would stop rendering";

pub(super) fn config_invalid(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let Some(after) = edit.after.as_ref() else {
        return Vec::new();
    };
    let mistyped = mistyped(&edit.write.sent.spec);
    if !mistyped.is_empty() && edit.touches_spec() {
        return faults(&Vec::from_iter(mistyped.iter()), ", so the API server would refuse it");
    }
    // What every release refuses needs no lookup, so it comes first.
    if !after.flaws().is_empty() {
        return faults(&blamed(edit, Side::flaws), STOPS_POOLS);
    }
    let refused = refused_by_release(edit);
    if !refused.is_empty() {
        return refused;
    }
    kernel_clash(edit).into_iter().chain(of_another_controller(edit)).collect()
}

/// Those of the sent config's flaws that this write brings to a pool.
pub(super) fn blamed<'e, 'w, 'a>(
    edit: &'e Edit<'w, 'a>,
    flaws_of: for<'s> fn(&'s Side<'w, 'a>) -> &'s Flaws<'a>,
) -> Vec<&'e Flaw<'a>> {
    let Some(after) = edit.after.as_ref().map(flaws_of) else { return Vec::new() };
    match &edit.before {
        Some(before) if !reaches_another_pool(edit) => {
            let mut new = after.new_since(flaws_of(before));
            // A flaw such as a refused version hides others, which its repair brings to light.
            let may_hide = !before.flaws().is_empty() || before.spec().is_none();
            new.retain(|flaw| !may_hide || !is_in_untouched_field(edit, flaw));
            new
        }
        _ => after.iter().collect(),
    }
}

fn is_in_untouched_field(edit: &Edit<'_, '_>, flaw: &Flaw<'_>) -> bool {
    let (path, write) = (flaw.path(), edit.write);
    let (stored, sent) = (path.value_in(write.stored.json), path.value_in(write.sent.json));
    !stored.is_null() && write.change(stored, sent).is_none()
}

pub(super) fn config_key_ignored(edit: &Edit<'_, '_>) -> Vec<Fault> {
    edit.new_faults(ignored_keys)
}

fn ignored_keys<'a>(side: &Side<'_, 'a>) -> Option<Flaws<'a>> {
    Some(side.spec()?.ignition.ignored_keys.clone().within_config())
}

/// An old flaw is new to a pool that did not select the config before.
pub(super) fn reaches_another_pool(edit: &Edit<'_, '_>) -> bool {
    let (Some(before), Some(after)) = (&edit.before, &edit.after) else { return false };
    let pools = edit.changes_labels().then(|| edit.pools()).flatten();
    pools
        .into_iter()
        .flatten()
        .any(|pool| selects(&pool, &after.labels) && !selects(&pool, &before.labels))
}

/// `kernel-devel` in one config of a pool, and another kernel in a second. It needs lookups.
fn kernel_clash(edit: &Edit<'_, '_>) -> Option<Fault> {
    let reached = reached(edit, adds_to_the_kernel);
    let others = Others::of_reached(edit, &reached)?;
    // The order makes no difference to a clash.
    let merged = |pool, side| others.merged_by(pool, side, MergeOrder::ByName);
    let clashes = |pool, side| Some(Kernel::of(&merged(pool, side)?).clashes());
    let broken = reached.iter().filter(|it| {
        clashes(&it.pool, it.after) == Some(true) && clashes(&it.pool, it.before) == Some(false)
    });
    let pools =
        Some(Vec::from_iter(broken.map(|it| &it.pool.name))).filter(|pools| !pools.is_empty())?;
    let path = if edit.after.as_ref()?.spec()?.kernel().has_devel {
        "spec.extensions"
    } else {
        "spec.kernelType"
    };
    let problem = format!(
        "{path} would put the extension kernel-devel beside a kernel other than the default, so {} would stop rendering",
        Few(&pools)
    );
    Some(
        Fault::new(path, problem)
            .with_remedy("Remove one of the two: another config sets the other.")
            .resting_on_other_objects(),
    )
}

fn adds_to_the_kernel<'a>(before: Option<&Spec<'a>>, after: Option<&Spec<'a>>) -> bool {
    let [before, after] = [before, after].map(|spec| spec.map(Spec::kernel).unwrap_or_default());
    before.then(after) != before
}
