//! The rule on two KubeletConfigs for one pool. They are not merged: the later hides the earlier.

use super::files::{File, Setting};
use super::layers::{Layers, Origin, Other};
use super::{Spec, stored};
use crate::catalogue::finding::Fault;
use crate::json::Object;
use crate::source::targeting::{Edit, SELECTOR, selects};
use crate::wording::text::{Few, Quoted};

const AUTO_SIZING: &str = "autoSizingReserved";

/// A setting of another KubeletConfig that a pool no longer gets.
#[derive(PartialEq, Eq)]
struct Loss<'l> {
    pool: &'l str,
    owner: &'l str,
    setting: String,
}

pub(super) fn kubelet_config_overridden(edit: &Edit<'_, '_>, after: &Spec<'_>) -> Option<Fault> {
    if after.is_refused(&|fact| fact.on(edit.write.cluster.release())) {
        return None;
    }
    let layers = Layers::of(edit)?;
    let (settings, before) = (after.settings(), stored(edit).map(|before| before.settings()));
    let mut losses = losses(&layers, edit.after, &settings);
    if let Some((spec, settings)) = edit.before.zip(before.as_ref()) {
        let old = self::losses(&layers, spec, settings);
        losses.retain(|loss| !old.contains(loss));
    }
    hides_another(&losses)
        .or_else(|| is_hidden(&layers, edit.after, &before.unwrap_or_default(), &settings))
}

fn losses<'l>(layers: &'l Layers<'_, '_>, spec: &Object<'_>, own: &[Setting]) -> Vec<Loss<'l>> {
    let (generated, mut losses) = (layers.generated(spec), Vec::new());
    for pool in &layers.pools {
        let merged = layers.merged_by(pool, &generated);
        for file in [File::KubeletConf, File::NodeSizing] {
            let Some(other) = hidden_by_written(&merged, file, own) else { continue };
            let lost =
                settings_of(other).into_iter().filter(|it| it.file == file && is_lost(it, own));
            losses.extend(lost.map(|it| Loss {
                pool: &pool.name,
                owner: &other.name,
                setting: it.name,
            }));
        }
    }
    losses
}

/// The KubeletConfig whose file the pool would have, were it not for the written one.
fn hidden_by_written<'l>(
    merged: &[Origin<'l>],
    file: File,
    own: &[Setting],
) -> Option<&'l Other<'l>> {
    let has_file = |settings: &[Setting]| settings.iter().any(|setting| setting.file == file);
    let mut writers = merged.iter().rev().filter(|origin| match origin {
        _ if file == File::KubeletConf => true,
        Origin::Base => false,
        Origin::Other(other) => has_file(&settings_of(other)),
        Origin::Written => has_file(own),
    });
    writers.next().filter(|origin| matches!(origin, Origin::Written))?;
    match writers.find(|origin| !matches!(origin, Origin::Written))? {
        Origin::Other(other) => Some(other),
        Origin::Base | Origin::Written => None,
    }
}

fn settings_of(other: &Other<'_>) -> Vec<Setting> {
    other.spec.as_ref().map(Spec::settings).unwrap_or_default()
}

/// Automatic sizing and fixed amounts cannot stand together, so each replaces the other.
fn is_lost(setting: &Setting, own: &[Setting]) -> bool {
    let is_replaced = |by: &Setting| {
        by.name == setting.name
            || by.file == setting.file
                && (setting.name == AUTO_SIZING || by.name == AUTO_SIZING && by.value.is_some())
    };
    setting.value.is_some() && !own.iter().any(is_replaced)
}

fn hides_another(losses: &[Loss<'_>]) -> Option<Fault> {
    let first = losses.first()?;
    let (mut pools, mut settings) = (Vec::new(), Vec::new());
    for loss in losses.iter().filter(|loss| loss.owner == first.owner) {
        if !pools.contains(&loss.pool) {
            pools.push(loss.pool);
        }
        if loss.pool == first.pool {
            settings.push(&loss.setting);
        }
    }
    let problem = format!(
        "this would undo {} of KubeletConfig {} in {}, since only the last one for a pool counts",
        Few(&settings),
        Quoted(first.owner),
        Few(&pools)
    );
    Some(Fault::new("spec", problem).assuming_whole_object())
}

/// The write changes `kubelet.conf`, and each pool that it selects takes that from another.
fn is_hidden(
    layers: &Layers<'_, '_>,
    spec: &Object<'_>,
    before: &[Setting],
    after: &[Setting],
) -> Option<Fault> {
    let added = after.iter().filter(|setting| !before.contains(setting));
    let removed = before.iter().filter(|old| after.iter().all(|setting| setting.name != old.name));
    let changed = added.chain(removed).filter(|setting| setting.file == File::KubeletConf);
    let mut changed = Some(Vec::from_iter(changed)).filter(|it| !it.is_empty())?;
    let generated = layers.generated(spec);
    let mut winner = None;
    for pool in layers.pools.iter().filter(|pool| selects(spec.get(SELECTOR), pool)) {
        let merged = layers.merged_by(pool, &generated);
        match merged.last() {
            Some(Origin::Other(other)) if merged.iter().any(|it| matches!(it, Origin::Written)) => {
                winner = Some(*other);
            }
            _ => return None,
        }
    }
    let (winner, theirs) = (winner?, settings_of(winner?));
    // A value that the winner has too reaches the nodes all the same.
    changed.retain(|setting| !(after.contains(setting) && theirs.contains(setting)));
    let changed =
        Some(Vec::from_iter(changed.iter().map(|it| &it.name))).filter(|it| !it.is_empty())?;
    let problem = format!(
        "{} would reach no node, since KubeletConfig {} hides this one in every pool that it selects",
        Few(&changed),
        Quoted(&winner.name)
    );
    Some(Fault::new("spec", problem))
}
