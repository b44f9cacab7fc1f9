//! The node disruption policy that would spare a change its reboot.

use std::collections::BTreeSet;
use std::path::Path;

use statusguard_core::Release;
use statusguard_core::model::{Item, NodeEdit};
use statusguard_core::release::{Fact, Holds};

use super::outlook::Outlook;
use crate::change::Inquiry;

const CHRONY: &str = "chronyd.service";

/// Files and folders that one service alone reads, as it starts. With no service, each is read anew
/// whenever it is used. A row must be certain: a wrong one leaves nodes on their old settings.
const FILES: [(&str, Option<&str>); 10] = [
    ("/etc/chrony.conf", Some(CHRONY)),
    ("/etc/chrony.keys", Some(CHRONY)),
    ("/etc/ssh/sshd_config", Some("sshd.service")),
    ("/etc/ssh/sshd_config.d", Some("sshd.service")),
    ("/etc/systemd/journald.conf", Some("systemd-journald.service")),
    ("/etc/systemd/journald.conf.d", Some("systemd-journald.service")),
    ("/etc/issue", None),
    ("/etc/issue.d", None),
    ("/etc/motd", None),
    ("/etc/motd.d", None),
];
/// Units that can be restarted under running pods.
const UNITS: [&str; 1] = [CHRONY];

fn row_of(path: &str) -> Option<(&'static str, Option<&'static str>)> {
    FILES.into_iter().find(|(known, _)| Path::new(path).starts_with(known))
}

pub(super) fn can_be_spared(edit: &NodeEdit, inquiry: &Inquiry<'_>) -> bool {
    let service = match &edit.item {
        Some(Item::File(path)) => row_of(path).map(|(_, service)| service),
        Some(Item::Unit(name)) => UNITS.into_iter().find(|unit| unit == name).map(Some),
        _ => None,
    };
    // A restart would fail on a masked unit, and start one that is turned off.
    let turns_off = |name: &str| {
        let units = edit.writes.iter().filter_map(|at| {
            inquiry.objects[*at].after["spec"]["config"]["systemd"]["units"].as_array()
        });
        units
            .flatten()
            .any(|unit| unit["name"] == name && (unit["mask"] == true || unit["enabled"] == false))
    };
    service.is_some_and(|service| !service.is_some_and(turns_off))
}

/// As YAML, if such a policy covers everything for which a node would reboot.
pub(super) fn sparing_policy(outlook: &Outlook, release: Option<Release>) -> Option<String> {
    let pools = outlook.pools.values().filter(|pool| pool.forecast.reboots());
    let causes =
        Vec::from_iter(pools.flat_map(|pool| &pool.causes).filter(|cause| cause.edit.reboots()));
    let is_followed = Fact::NodeDisruptionPolicies.on(release) != Holds::No;
    if !is_followed || causes.is_empty() || !causes.iter().all(|cause| cause.can_be_spared) {
        return None;
    }
    let restart = |service: &str| format!("{{type: Restart, restart: {{serviceName: {service}}}}}");
    let (mut files, mut units) = (BTreeSet::new(), BTreeSet::new());
    for item in causes.iter().filter_map(|cause| cause.edit.item.as_ref()) {
        match item {
            Item::File(path) => files.extend(row_of(path).map(|(path, service)| {
                let action = service.map_or_else(|| "{type: None}".to_owned(), restart);
                format!("    - path: {path}\n      actions:\n      - {action}\n")
            })),
            Item::Unit(name) => {
                units.insert(format!("    - name: {name}\n      actions:\n      - {{type: DaemonReload}}\n      - {}\n", restart(name)));
            }
            _ => {}
        }
    }
    let sections =
        [("files", files), ("units", units)].into_iter().filter(|(_, entries)| !entries.is_empty());
    let sections =
        sections.map(|(name, entries)| format!("    {name}:\n{}", String::from_iter(entries)));
    Some(format!("spec:\n  nodeDisruptionPolicy:\n{}", String::from_iter(sections)))
}
