//! The rules on a config that the operator takes, and that a node then fails on: `config-fatal`
//! where that is certain, and `config-breaks-node` where it depends on the node.

use std::cell::LazyCell;

use super::by_release::release_for;
use super::edit::{Edit, Side};
use super::invalid::reaches_another_pool;
use super::{faults, occupied};
use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::config::ignition::{Flaws, Value};
use crate::config::on_node::paths::ReadOnly;
use crate::config::on_node::{self, Nodes, services};
use crate::config::spec::{Spec, ipv6_switch};
use crate::judging::checks::Checks;
use crate::pool::{ARBITER, MASTER, WORKER};
use crate::release::{Fact, Holds, Unjudged};
use crate::source::registries::scope::has_malformed_digest;
use crate::wording::text::Quoted;

const FAILS: &str = ", so each node that gets this config would fail";

pub(super) fn inspect(edit: &Edit<'_, '_>, checks: &mut Checks<'_>) {
    // Both rules ask, and most configs have no such file among thousands.
    let has_read_only_file = LazyCell::new(|| {
        let files =
            sent(edit).and_then(Side::spec).map(|spec| ReadOnly::files(spec.ignition.tree()));
        files.is_some_and(|files| !(files.in_usr.is_empty() && files.in_root.is_empty()))
    });
    checks.run(Rule::ConfigFatal, || config_fatal(edit));
    checks.run(Rule::ConfigFatal, || {
        let found = if *has_read_only_file { files_in_usr(edit, FAILS) } else { Vec::new() };
        found.into_iter().filter(|_| runs_coreos(edit))
    });
    checks.run(Rule::ConfigBreaksNode, || {
        if *has_read_only_file { maybe_read_only(edit) } else { Vec::new() }
    });
    checks.run(Rule::ConfigBreaksNode, || config_breaks_node(edit));
}

fn config_fatal(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let cluster = &edit.write.cluster;
    let holds = |fact: Fact| {
        let holds = fact.on(release_for(edit));
        if holds == Holds::Unknown {
            cluster.leave_unjudged(Unjudged::DependsOnRelease);
        }
        holds
    };
    let nodes = Nodes { holds: &holds, leave_unjudged: &|why| cluster.leave_unjudged(why) };
    let found = brought(edit, &|spec| on_node::flaws(spec.ignition.tree(), &nodes), FAILS);
    if !found.is_empty() || sent(edit).is_none() {
        return found;
    }
    let found = faults(&Vec::from_iter(occupied::paths(edit).iter()), FAILS);
    found.into_iter().map(Fault::resting_on_other_objects).collect()
}

fn maybe_read_only(edit: &Edit<'_, '_>) -> Vec<Fault> {
    const DEGRADES: &str = ", so each CoreOS node would degrade";
    let mut found = files_in_usr(edit, DEGRADES);
    found.retain(|_| !runs_coreos(edit));
    found.extend(brought(edit, &|spec| ReadOnly::files(spec.ignition.tree()).in_root, DEGRADES));
    found
}

fn config_breaks_node(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let mut found = brought(edit, &risks, "");
    // OpenShift's operator refuses such a name, and OKD's hands it to the package manager.
    let misspelt = brought(edit, &misspelt_extensions, "");
    if !misspelt.is_empty() && Fact::OtherExtensions.on(release_for(edit)) != Holds::No {
        found.extend(misspelt);
    }
    found
}

/// The written config, if the operator takes it. Its own only repeat what their sources have.
fn sent<'e, 'w, 'a>(edit: &'e Edit<'w, 'a>) -> Option<&'e Side<'w, 'a>> {
    edit.after.as_ref().filter(|after| after.flaws().is_empty() && !after.is_the_operators())
}

/// What `find` finds in the written config, and the write brings to some node.
fn brought<'a>(
    edit: &Edit<'_, 'a>,
    find: &dyn Fn(&Spec<'a>) -> Flaws<'a>,
    harm: &str,
) -> Vec<Fault> {
    let after = sent(edit).and_then(Side::spec).map(find).unwrap_or_default();
    if after.is_empty() {
        return Vec::new();
    }
    let has_new_role = |before: &Side<'_, '_>| {
        let role = edit.after.as_ref().and_then(Side::role);
        role != before.role() && matches!(role.as_deref(), Some(MASTER | WORKER))
    };
    // What the operator refused, or gave to other pools, has not reached these nodes.
    let before = edit.before.as_ref().filter(|before| {
        before.flaws().is_empty() && !has_new_role(before) && !reaches_another_pool(edit)
    });
    faults(&after.new_since(&before.and_then(Side::spec).map(find).unwrap_or_default()), harm)
}

fn files_in_usr(edit: &Edit<'_, '_>, harm: &str) -> Vec<Fault> {
    brought(edit, &|spec| ReadOnly::files(spec.ignition.tree()).in_usr, harm)
}

fn runs_coreos(edit: &Edit<'_, '_>) -> bool {
    matches!(edit.after.as_ref().and_then(Side::role).as_deref(), Some(MASTER | ARBITER))
        || Fact::EveryNodeRunsCoreOs.on(release_for(edit)) == Holds::Yes
}

fn risks<'a>(spec: &Spec<'a>) -> Flaws<'a> {
    let mut flaws = Flaws::default();
    services::check_enabled(spec.ignition.tree(), &mut flaws);
    let mut flaws = flaws.within_config();
    if let Some((index, problem, remedy)) = ipv6_switch(spec.kernel_arguments) {
        flaws.add_item("kernelArguments", index, None, problem, remedy);
    }
    if has_malformed_digest(&spec.image) {
        let (problem, remedy) =
            ("has a malformed digest, so no node could pull it", "Copy it whole.");
        flaws.add("osImageURL", Some(&Value::Text(spec.image.clone())), problem, remedy);
    }
    flaws
}

fn misspelt_extensions<'a>(spec: &Spec<'a>) -> Flaws<'a> {
    /// Comparing names is dear.
    const MAX_NAMES: usize = 32;
    let mut flaws = Flaws::default();
    for (index, name) in spec.extensions.items().enumerate().take(MAX_NAMES) {
        let name = name.as_str().unwrap_or_default();
        // Other packages have names that are less alike, or as short as `nasm` and `wasm`.
        let is_slip = |known: &&str| {
            let most = (known.len() / 5).min(2);
            name.len().abs_diff(known.len()) <= most
                && (1..=most).contains(&strsim::osa_distance(&name, known))
        };
        if let Some(meant) = Fact::extension_names().find(is_slip) {
            let problem = format!("is {}, which no release can install", Quoted(&name));
            flaws.add_item("extensions", index, None, &problem, &format!("Did you mean {meant}?"));
        }
    }
    flaws
}
