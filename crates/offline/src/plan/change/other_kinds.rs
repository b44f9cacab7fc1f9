//! Applies the table of kinds to the edits that are not planned in full.

use std::collections::BTreeSet;

use serde_json::Value;
use statusguard::pool::MachineConfigPool;

use super::input::{Batch, Edit};
use super::notes::{FILL_IT_IN, Notes, title};
use super::states::Given;
use super::{assumed, selection};
use crate::cluster::POOL;
use crate::node_effects::{self, Effect, Pools, Row};
use crate::{Dump, Unjudged, Update};

/// A reboot that an operator causes by ways that the plan does not follow.
pub(super) struct Reboot {
    /// `None` for every pool.
    pub pools: Option<BTreeSet<String>>,
    /// As in `the update to 4.18.9`.
    pub cause: String,
    /// The edited object's kind and name.
    pub source: String,
}

impl Reboot {
    pub fn reaches(&self, pool: &MachineConfigPool) -> bool {
        self.pools.as_ref().is_none_or(|names| names.contains(pool.name()))
    }
}

pub(super) fn reboots(
    batch: &Batch<'_>,
    after: &Dump,
    given: Given<'_>,
    notes: &mut Notes,
) -> Vec<Reboot> {
    let mut reboots = Vec::new();
    for edit in &batch.edits {
        for row in node_effects::rows(edit.manifest()) {
            match judge(row, edit, after, given) {
                Ok(reboot) => reboots.extend(reboot),
                Err(unjudged) => notes.unjudged.push(*unjudged),
            }
        }
    }
    reboots
}

fn judge(
    row: &Row,
    edit: &Edit<'_>,
    cluster: &Dump,
    given: Given<'_>,
) -> Result<Option<Reboot>, Box<Unjudged>> {
    let (manifest, subject) = (edit.manifest(), row.subject());
    let unjudged = |reason: String, remedy: &str| {
        Box::new(Unjudged::of_write(edit.write, reason).settled_by(remedy))
    };
    let live = given.dump.and_then(|dump| dump.partner(manifest).ok().flatten());
    let earlier = live.map(|live| &live.manifest).or(edit.old.as_ref());
    let is_unseen = earlier.is_none() && !given.shows_all(manifest.group(), manifest.kind());
    let before = earlier.map(|earlier| earlier.to_value()).unwrap_or_default();
    let after = edit.result(earlier, given.update());
    let effect = row.effect(&before, &after);
    // A write that leaves no field out, and a deletion, can change a field that they do not name.
    let clears = !edit.is_planned() && (edit.is_deletion() || given.update() == Update::Replace);
    if is_unseen
        && effect != Some(Effect::CannotTell)
        && (clears || row.is_set_by(&manifest.to_value()))
    {
        let reason = format!("it may change {subject}, and the input does not show what it is now");
        return Err(unjudged(reason, &given.remedy_for(manifest)));
    }
    let (pools, cause) = match effect {
        None => return Ok(None),
        Some(Effect::Reboots(pools, cause)) => (pools, cause),
        Some(Effect::Unfilled) => {
            return Err(unjudged(format!("it has a placeholder in {subject}"), FILL_IT_IN));
        }
        Some(Effect::CannotTell) => {
            let reason =
                format!("it changes {subject}, and its operator decides whether nodes reboot");
            return Err(unjudged(reason, "Review it by hand, or try it on a test cluster."));
        }
    };
    let names = match pools {
        Pools::All => None,
        Pools::Worker => Some(BTreeSet::from(["worker".to_owned()])),
        Pools::Selected => Some(tuned_pools([&before, &after], cluster, given)),
    };
    let is_shown = |name: &String| given.dump.is_none() || cluster.named(POOL, name).is_some();
    if names.as_ref().is_some_and(|names| !names.iter().any(is_shown)) {
        let reason = format!("it changes {subject} of a pool that the input does not show");
        return Err(unjudged(reason, "Add the output of oc get machineconfigpools -o yaml."));
    }
    Ok(Some(Reboot { pools: names, cause, source: title(manifest) }))
}

/// The pools of a PerformanceProfile: by their labels, or else by the nodes that both select.
fn tuned_pools(profiles: [&Value; 2], cluster: &Dump, given: Given<'_>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for profile in profiles.into_iter().filter(|profile| !profile.is_null()) {
        let [of_pool, of_nodes] = ["machineConfigPoolSelector", "nodeSelector"]
            .map(|key| selection::Labels::from_map(&profile["spec"][key]));
        let pools = || cluster.of_kind(POOL).map(|live| &live.manifest);
        let mut own = Vec::from_iter(pools().filter(|pool| of_pool.are_all_on(pool)));
        if own.is_empty() {
            own.extend(pools().filter(|pool| of_nodes.are_selected_by(pool, "nodeSelector")));
        }
        if own.is_empty() && given.dump.is_none() {
            let name = profile["metadata"]["name"].as_str().unwrap_or_default();
            names.insert(
                of_pool
                    .role()
                    .or(of_nodes.role())
                    .map_or_else(|| assumed::pool_of(name), str::to_owned),
            );
        }
        names.extend(own.into_iter().map(|pool| pool.name().to_owned()));
    }
    names
}
