//! The rules on what a config says, whichever pool has it.

use super::edit::{Edit, Side};
use super::faults;
use super::selection::{Others, reached, selects};
use crate::config::ignition::{Flaw, Flaws};
use crate::config::spec::{Kernel, Spec};
use crate::finding::Fault;
use crate::text::Few;

const STOPS_POOLS: &str = ", so each pool that selects this config would stop rendering";

pub(super) fn config_invalid(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let Some(after) = edit.after.as_ref() else {
        return Vec::new();
    };
    if after.flaws().is_empty() {
        return Vec::from_iter(kernel_clash(edit));
    }
    let flaws: Vec<&Flaw<'_>> = match &edit.before {
        Some(before) if !reaches_another_pool(edit) => {
            let mut new = after.flaws().new_since(before.flaws());
            // A flaw such as a refused version hides others, which its repair brings to light.
            new.retain(|flaw| before.flaws().is_empty() || !is_in_untouched_field(edit, flaw));
            new
        }
        _ => after.flaws().iter().collect(),
    };
    faults(&flaws, STOPS_POOLS)
}

fn is_in_untouched_field(edit: &Edit<'_, '_>, flaw: &Flaw<'_>) -> bool {
    let (path, write) = (flaw.path(), edit.write);
    let (stored, sent) = (path.value_in(write.stored.json), path.value_in(write.sent.json));
    !stored.is_null() && write.change(stored, sent).is_none()
}

pub(super) fn config_key_ignored(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let after = edit.after.as_ref().filter(|_| edit.touches_spec());
    let Some(after) = after.and_then(ignored_keys).filter(|keys| !keys.is_empty()) else {
        return Vec::new();
    };
    let before = edit.before.as_ref().and_then(ignored_keys).unwrap_or_default();
    faults(&after.new_since(&before), "")
}

fn ignored_keys<'a>(side: &Side<'_, 'a>) -> Option<Flaws<'a>> {
    Some(side.spec()?.ignition.ignored_keys.clone().within_config())
}

/// An old flaw is new to a pool that did not select the config before.
fn reaches_another_pool(edit: &Edit<'_, '_>) -> bool {
    let (Some(before), Some(after)) = (&edit.before, &edit.after) else { return false };
    let pools = edit.changes_labels().then(|| edit.write.cluster.pools()).flatten();
    pools
        .iter()
        .flatten()
        .any(|pool| selects(pool, &after.labels) && !selects(pool, &before.labels))
}

/// `kernel-devel` in one config of a pool, and another kernel in a second. It needs lookups.
fn kernel_clash(edit: &Edit<'_, '_>) -> Option<Fault> {
    let reached = reached(edit, adds_to_the_kernel);
    let others = reached.first().and_then(|_| Others::of(edit))?;
    let clashes = |pool, side| Some(Kernel::of(&others.merged_by(pool, side)?).clashes());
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
            .with_remedy("Remove one of the two: another config sets the other."),
    )
}

fn adds_to_the_kernel<'a>(before: Option<&Spec<'a>>, after: Option<&Spec<'a>>) -> bool {
    let [before, after] = [before, after].map(|spec| spec.map(Spec::kernel).unwrap_or_default());
    before.then(after) != before
}
