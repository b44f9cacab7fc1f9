//! The rules on what only some releases refuse. They look the release up last of all.

use super::edit::{Edit, Side};
use super::faults;
use super::invalid::blamed;
use super::selection::selects;
use crate::Release;
use crate::catalogue::finding::Fault;
use crate::config::ignition::Flaws;
use crate::release::{Fact, Holds, Unjudged};

/// The part of `config-invalid` that depends on the release.
pub(super) fn refused_by_release(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let Some(after) = &edit.after else { return Vec::new() };
    let cluster = &edit.write.cluster;
    // The operator writes for its own release, which in an update is ahead of every target.
    let is_at_stake = !after.release_flaws().is_empty() && !after.is_the_operators();
    let mut flaws = if is_at_stake { blamed(edit, Side::release_flaws) } else { Vec::new() };
    if let Some(release) = flaws.first().and_then(|_| release_for(edit)) {
        flaws.retain(|flaw| flaw.is_refused_on(Some(release)));
        if !flaws.is_empty() {
            let harm = format!(" on {release}, so each pool that selects this config would stop");
            return faults(&flaws, &harm)
                .into_iter()
                .map(Fault::resting_on_other_objects)
                .collect();
        }
    }
    let is_open = (!flaws.is_empty()).then_some(Unjudged::DependsOnRelease);
    if let Some(why) = after.unjudged().or(is_open) {
        cluster.leave_unjudged(why);
    }
    Vec::new()
}

pub(super) fn config_mode_masked(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let new = edit.new_faults(masked_modes);
    let is_kept = || Fact::DropsSpecialModeBits.on(release_for(edit)) == Holds::No;
    if new.is_empty() || is_kept() { Vec::new() } else { new }
}

fn masked_modes<'a>(side: &Side<'_, 'a>) -> Option<Flaws<'a>> {
    Some(side.spec()?.ignition.masked_modes().within_config())
}

/// The release that renders for the pools which select the written config.
pub(super) fn release_for(edit: &Edit<'_, '_>) -> Option<Release> {
    *edit.release.get_or_init(|| {
        let (cluster, config) = (&edit.write.cluster, edit.after.as_ref()?);
        cluster.release_among(&[config.pools()], &|pool| selects(pool, &config.labels))
    })
}
