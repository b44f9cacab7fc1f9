//! `drain-instance`: virtual machines that must migrate, and cannot.

use statusguard_core::Rule;

use super::{Drains, full_name};
use crate::cluster::Condition;
use crate::preflight::coverage::EVICTION_DEFAULT;
use crate::preflight::survey::Survey;
use crate::preflight::trouble::Trouble;
use crate::preflight::words::name;

pub(super) fn inspect(survey: &mut Survey<'_>, drains: &mut Drains<'_>) {
    let dump = survey.dump;
    let default = dump
        .of_kind("KubeVirt")
        .find_map(|live| live.manifest.tree.text(&["spec", "configuration", "evictionStrategy"]));
    for instance in dump.of_kind("VirtualMachineInstance") {
        let tree = &instance.manifest.tree;
        let is_running = tree.text(&["status", "phase"]) == Some("Running")
            && instance.manifest.metadata("deletionTimestamp").is_none();
        let pinned = Condition::with_status(instance, "LiveMigratable", "False");
        let Some(pinned) = pinned.filter(|_| is_running) else { continue };
        let own = tree.text(&["spec", "evictionStrategy"]);
        if own.is_none() {
            survey.needs(&EVICTION_DEFAULT);
        }
        if own.or(default) == Some("LiveMigrate") {
            let node = tree.text(&["status", "nodeName"]);
            let problem = format!(
                "Instance {} must migrate before its node{} drains, but has {}",
                full_name(instance),
                node.map(|node| format!(" {}", name(node))).unwrap_or_default(),
                pinned.account()
            );
            let trouble = Trouble::new(Rule::DrainInstance, instance, "status", problem);
            drains.report(survey, trouble.shown_by(Some(pinned)), node.as_slice());
        }
    }
}
