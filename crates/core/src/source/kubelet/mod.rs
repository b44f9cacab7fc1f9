//! KubeletConfigs: what the operator refuses, what then stops the kubelet, and which of several wins.

pub(crate) mod conf;
mod decode;
mod fields;
mod files;
mod form;
mod layers;
mod managers;
mod overridden;
mod relations;
mod spec;

pub(super) use files::{File, Setting};
use layers::Layers;
pub(super) use spec::Spec;

use super::flaw::{REFUSED, faults};
use super::targeting::{self, Edit};
use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::lookup::query::{KUBELET_CONFIGS, POOLS};
use crate::request::reader::Reader;
use crate::wording::text::Few;

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    let Some(edit) = Edit::of(write) else { return };
    let after = Spec::read(edit.after, &write.read);
    checks.run(Rule::KubeletConfigInvalid, || kubelet_config_invalid(&edit, &after));
    checks.run(Rule::KubeletConfigFatal, || kubelet_config_fatal(&edit, &after));
    checks.run(Rule::KubeletConfigOverridden, || {
        overridden::kubelet_config_overridden(&edit, &after)
    });
    checks.run(Rule::ConfigKeyIgnored, || spec::config_key_ignored(&edit, &after));
    checks.run(Rule::ConfigUnselected, || targeting::config_unselected(&edit));
}

/// Most writes have no flaw, so the stored spec is read only when a rule asks.
fn stored<'a>(edit: &Edit<'_, 'a>) -> Option<Spec<'a>> {
    edit.before.map(|spec| Spec::read(spec, &Reader::default()))
}

fn kubelet_config_invalid(edit: &Edit<'_, '_>, after: &Spec<'_>) -> Vec<Fault> {
    let before = if after.refused.is_empty() { None } else { stored(edit) };
    let old = before.as_ref().map(|before| &before.refused);
    let flaws = after.refused.new_since(old, &|fact| edit.holds(fact));
    if flaws.is_empty() {
        return Vec::from_iter(targeting::no_name_left(edit, &KUBELET_CONFIGS));
    }
    faults(&flaws, REFUSED)
}

fn kubelet_config_fatal(edit: &Edit<'_, '_>, after: &Spec<'_>) -> Vec<Fault> {
    if after.fatal.is_empty() {
        return Vec::new();
    }
    let holds = |fact| edit.holds(fact);
    // An old flaw is new to the nodes that it has not reached so far.
    let is_let_loose = |before: &Spec<'_>| {
        !after.is_refused(&holds) && (before.is_refused(&holds) || edit.reaches_another_pool())
    };
    let before = stored(edit).filter(|before| !is_let_loose(before));
    let flaws = after.fatal.new_since(before.as_ref().map(|before| &before.fatal), &holds);
    if flaws.is_empty() {
        return Vec::new();
    }
    let layers = Layers::of(edit).filter(|_| edit.write.cluster.is_complete(&POOLS));
    let pools = layers.map(|layers| layers.pools_that_get(edit.after)).unwrap_or_default();
    if pools.is_empty() {
        return faults(&flaws, ", so nodes would reboot and their kubelet would not start");
    }
    faults(&flaws, &format!(", so {} would reboot and the kubelet would not start", Few(&pools)))
}
