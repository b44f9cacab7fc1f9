//! The node disruption policy: what a node does when one thing in its configuration changes.
//!
//! The defaults, and how a cluster's own entries replace them, are those of
//! openshift/machine-config-operator at 7ff337a4f.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use statusguard::config::Item;

use super::Disruption;
use crate::read::Tree;

const CRIO: &str = "crio.service";
const KUBELET: &str = "kubelet.service";
const CA_TRUST: &str = "coreos-update-ca-trust.service";
const IMAGE_REGISTRY: &str = "iri-registry.service";

const DEFAULT_FILES: &[(&str, &[Action<'_>])] = &[
    ("/var/lib/kubelet/config.json", &[]),
    ("/etc/nmstate/openshift", &[]),
    ("/etc/containers/registries.conf", &[Action::MayDrain, Action::Reload(CRIO)]),
    ("/etc/containers/registries.d", &[Action::Reload(CRIO)]),
    ("/etc/containers/policy.json", &[Action::Reload(CRIO)]),
    ("/etc/crio/policies", &[Action::Reload(CRIO)]),
    ("/etc/machine-config-daemon/no-reboot/containers-gpg.pub", &[Action::Reload(CRIO)]),
    (
        "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt",
        &[Action::Restart(CA_TRUST), Action::Restart(CRIO)],
    ),
    ("/etc/pki/ca-trust/source/anchors/iri-root-ca.crt", &[Action::Restart(CA_TRUST)]),
    ("/etc/kubernetes/credential-providers", &[Action::Restart(KUBELET)]),
    (
        "/etc/systemd/system/kubelet.service.d/40-kubelet-crio-image-credential-provider.conf",
        &[Action::DaemonReload, Action::Restart(KUBELET)],
    ),
    ("/etc/iri-registry", &[Action::Restart(IMAGE_REGISTRY)]),
    ("/usr/local/bin/load-registry-image.sh", &[Action::Restart(IMAGE_REGISTRY)]),
];
const DEFAULT_UNITS: &[(&str, &[Action<'_>])] =
    &[(IMAGE_REGISTRY, &[Action::DaemonReload, Action::Restart(IMAGE_REGISTRY)])];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action<'a> {
    Drain,
    /// Whether it does depends on what changes inside `registries.conf`.
    MayDrain,
    DaemonReload,
    Reload(&'a str),
    Restart(&'a str),
    Reboot,
}

impl Action<'_> {
    fn disruption(self) -> Disruption {
        match self {
            Self::Drain | Self::MayDrain => Disruption::None,
            Self::DaemonReload | Self::Reload(_) => Disruption::Reload,
            Self::Restart(_) => Disruption::Restart,
            Self::Reboot => Disruption::Reboot,
        }
    }
}

impl fmt::Display for Action<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drain => f.write_str("drain"),
            Self::MayDrain => f.write_str("drain unless it only adds digest-only mirrors"),
            Self::DaemonReload => f.write_str("reload systemd"),
            Self::Reload(service) => write!(f, "reload {service}"),
            Self::Restart(service) => write!(f, "restart {service}"),
            Self::Reboot => f.write_str("reboot"),
        }
    }
}

#[derive(Default)]
pub(super) struct Policy<'a> {
    files: BTreeMap<&'a str, Vec<Action<'a>>>,
    units: BTreeMap<&'a str, Vec<Action<'a>>>,
    ssh_key: Vec<Action<'a>>,
}

impl<'a> Policy<'a> {
    /// The policy of a cluster with this MachineConfiguration.
    pub fn of(configuration: Option<&'a Tree>) -> Self {
        let at = |keys: &[&str]| configuration?.get(keys);
        let number = |keys: &[&str]| at(keys).and_then(Tree::scalar);
        let is_current =
            number(&["metadata", "generation"]) == number(&["status", "observedGeneration"]);
        // The status lists the defaults of the cluster's own release, which may not be ours.
        let published = at(&["status", "nodeDisruptionPolicyStatus", "clusterPolicies"])
            .filter(|policies| is_current && !list(policies, &["files"]).is_empty());
        let mut policy = if published.is_some() { Self::default() } else { Self::built_in() };
        for entries in [published, at(&["spec", "nodeDisruptionPolicy"])].into_iter().flatten() {
            policy.replace(entries);
        }
        policy
    }

    fn built_in() -> Self {
        let map = |entries: &[(&'a str, &[Action<'a>])]| {
            entries.iter().map(|(key, actions)| (*key, actions.to_vec())).collect()
        };
        Self { files: map(DEFAULT_FILES), units: map(DEFAULT_UNITS), ssh_key: Vec::new() }
    }

    fn replace(&mut self, entries: &'a Tree) {
        let keyed = |section, key| {
            let entries = list(entries, &[section]).iter();
            entries.filter_map(move |entry| Some((entry.text(&[key])?, read_actions(entry))))
        };
        self.files.extend(keyed("files", "path"));
        self.units.extend(keyed("units", "name"));
        let ssh_key = entries.get(&["sshkey"]).filter(|key| !list(key, &["actions"]).is_empty());
        if let Some(ssh_key) = ssh_key {
            self.ssh_key = read_actions(ssh_key);
        }
    }

    pub fn actions(&self, item: &Item) -> &[Action<'a>] {
        let listed = match item {
            Item::File(path) => {
                let above = self.files.iter().filter(|(at, _)| Path::new(path).starts_with(at));
                above.max_by_key(|(at, _)| at.len()).map(|(_, actions)| actions)
            }
            Item::Unit(name) => self.units.get(name.as_str()),
            Item::User(_) => Some(&self.ssh_key),
            // The daemon does not compare these.
            Item::ExtensionsImage | Item::Section(_) => return &[],
            _ => None,
        };
        listed.map_or(&[Action::Reboot], Vec::as_slice)
    }

    pub fn disruption(&self, item: &Item) -> Disruption {
        let each = self.actions(item).iter().map(|action| action.disruption());
        each.max().unwrap_or(Disruption::None)
    }
}

fn list<'t>(tree: &'t Tree, keys: &[&str]) -> &'t [Tree] {
    tree.get(keys).map(Tree::items).unwrap_or_default()
}

fn read_actions(entry: &Tree) -> Vec<Action<'_>> {
    let each = list(entry, &["actions"]).iter().flat_map(|action| {
        let service = |key| action.text(&[key, "serviceName"]).unwrap_or("a service");
        match action.text(&["type"]) {
            Some("None") => vec![],
            Some("Drain") => vec![Action::Drain],
            Some("DaemonReload") => vec![Action::DaemonReload],
            Some("Reload") => vec![Action::Reload(service("reload"))],
            Some("Restart") => vec![Action::Restart(service("restart"))],
            Some("Special") => vec![Action::MayDrain, Action::Reload(CRIO)],
            _ => vec![Action::Reboot],
        }
    });
    each.collect()
}
