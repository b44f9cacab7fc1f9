//! The node disruption policy: what a node does when one thing in its configuration changes.
//!
//! How a cluster's own entries replace the defaults is as in openshift/machine-config-operator at
//! 7ff337a4f. The table of releases says which release has each default.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use statusguard_core::Release;
use statusguard_core::config::Item;
use statusguard_core::release::{Fact, Holds};

use super::Disruption;
use crate::read::Tree;

const CRIO: &str = "crio.service";
const KUBELET: &str = "kubelet.service";
const CA_TRUST: &str = "coreos-update-ca-trust.service";
const IMAGE_REGISTRY: &str = "iri-registry.service";

/// Stands for the order of the units, which is no item of a config.
pub(super) const UNIT_ORDER: Item = Item::Section("systemd.units");

type BuiltIn = (&'static str, Fact, &'static [Action<'static>]);

#[rustfmt::skip]
const DEFAULT_FILES: &[BuiltIn] = &[
    ("/var/lib/kubelet/config.json", Fact::NoRebootForBasics, &[]),
    ("/etc/containers/registries.conf", Fact::NoRebootForBasics, &[Action::MayDrain, Action::Reload(CRIO)]),
    ("/etc/containers/policy.json", Fact::NoRebootForBasics, &[Action::Reload(CRIO)]),
    ("/etc/machine-config-daemon/no-reboot/containers-gpg.pub", Fact::NoRebootForBasics, &[Action::Reload(CRIO)]),
    ("/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt", Fact::NoRebootForBasics,
        &[Action::Restart(CA_TRUST), Action::Restart(CRIO)]),
    ("/etc/nmstate/openshift", Fact::NoRebootForNmstate, &[]),
    ("/etc/containers/registries.d", Fact::NoRebootForRegistriesD, &[Action::Reload(CRIO)]),
    ("/etc/crio/policies", Fact::NoRebootForCrioPolicies, &[Action::Reload(CRIO)]),
    ("/etc/kubernetes/credential-providers", Fact::NoRebootForCredentialProviders, &[Action::Restart(KUBELET)]),
    ("/etc/systemd/system/kubelet.service.d/40-kubelet-crio-image-credential-provider.conf",
        Fact::NoRebootForCredentialProviders, &[Action::DaemonReload, Action::Restart(KUBELET)]),
    ("/etc/pki/ca-trust/source/anchors/iri-root-ca.crt", Fact::NoRebootForInternalReleaseImage, &[Action::Restart(CA_TRUST)]),
    ("/etc/iri-registry", Fact::NoRebootForInternalReleaseImage, &[Action::Restart(IMAGE_REGISTRY)]),
    ("/usr/local/bin/load-registry-image.sh", Fact::NoRebootForInternalReleaseImage, &[Action::Restart(IMAGE_REGISTRY)]),
];
const DEFAULT_UNITS: &[BuiltIn] = &[(
    IMAGE_REGISTRY,
    Fact::NoRebootForInternalReleaseImage,
    &[Action::DaemonReload, Action::Restart(IMAGE_REGISTRY)],
)];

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
    pub fn disruption(self) -> Disruption {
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

/// What a node does for one item.
#[derive(Clone, Default)]
pub(super) struct Entry<'a> {
    pub actions: Vec<Action<'a>>,
    /// The release is unknown, and on some a node reboots instead.
    pub depends_on: Option<Fact>,
}

impl<'a> Entry<'a> {
    fn of(actions: &[Action<'a>]) -> Self {
        Self { actions: actions.to_vec(), depends_on: None }
    }

    pub fn disruption(&self) -> Disruption {
        self.actions.iter().map(|action| action.disruption()).max().unwrap_or(Disruption::None)
    }
}

#[derive(Default)]
pub(super) struct Policy<'a> {
    files: BTreeMap<&'a str, Entry<'a>>,
    units: BTreeMap<&'a str, Entry<'a>>,
    ssh_key: Entry<'a>,
    unit_order: Entry<'a>,
}

impl<'a> Policy<'a> {
    /// The policy of a cluster with this MachineConfiguration.
    pub fn of(configuration: Option<&'a Tree>, release: Option<Release>) -> Self {
        let at = |keys: &[&str]| configuration?.get(keys);
        let number = |keys: &[&str]| at(keys).and_then(Tree::scalar);
        let is_current =
            number(&["metadata", "generation"]) == number(&["status", "observedGeneration"]);
        // The status lists the defaults of the cluster's own release, which may not be ours.
        let published = at(&["status", "nodeDisruptionPolicyStatus", "clusterPolicies"])
            .filter(|policies| is_current && !policies.items_at(&["files"]).is_empty());
        let mut policy =
            if published.is_some() { Self::default() } else { Self::built_in(release) };
        for entries in [published, at(&["spec", "nodeDisruptionPolicy"])].into_iter().flatten() {
            policy.replace(entries);
        }
        policy
    }

    /// An unknown release gets the newest one's.
    fn built_in(release: Option<Release>) -> Self {
        let entry = |(key, fact, actions): &BuiltIn| match fact.on(release) {
            Holds::Yes => Some((*key, Entry::of(actions))),
            Holds::Unknown if fact.on_newest() => {
                Some((*key, Entry { depends_on: Some(*fact), ..Entry::of(actions) }))
            }
            Holds::Unknown | Holds::No => None,
        };
        let unit_order = match Fact::UnitOrderReboots.on(release) {
            Holds::Yes => Entry::of(&[Action::Reboot]),
            Holds::Unknown => {
                Entry { actions: Vec::new(), depends_on: Some(Fact::UnitOrderReboots) }
            }
            Holds::No => Entry::default(),
        };
        let [files, units] =
            [DEFAULT_FILES, DEFAULT_UNITS].map(|rows| rows.iter().filter_map(entry).collect());
        Self { files, units, ssh_key: Entry::default(), unit_order }
    }

    fn replace(&mut self, entries: &'a Tree) {
        let keyed = |section, key| {
            let entries = entries.items_at(&[section]).iter();
            entries.filter_map(move |entry| Some((entry.text(&[key])?, read_entry(entry))))
        };
        self.files.extend(keyed("files", "path"));
        self.units.extend(keyed("units", "name"));
        let ssh_key = entries.get(&["sshkey"]).filter(|key| !key.items_at(&["actions"]).is_empty());
        if let Some(ssh_key) = ssh_key {
            self.ssh_key = read_entry(ssh_key);
        }
    }

    pub fn entry(&self, item: &Item) -> Entry<'a> {
        let listed = match item {
            Item::File(path) => {
                let above = self.files.iter().filter(|(at, _)| Path::new(path).starts_with(at));
                above.max_by_key(|(at, _)| at.len()).map(|(_, entry)| entry)
            }
            Item::Unit(name) => self.units.get(name.as_str()),
            Item::User(_) => Some(&self.ssh_key),
            _ if *item == UNIT_ORDER => Some(&self.unit_order),
            // The daemon does not compare these.
            Item::ExtensionsImage | Item::Section(_) => return Entry::default(),
            _ => None,
        };
        listed.cloned().unwrap_or_else(|| Entry::of(&[Action::Reboot]))
    }
}

fn read_entry(entry: &Tree) -> Entry<'_> {
    let each = entry.items_at(&["actions"]).iter().flat_map(|action| {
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
    Entry { actions: each.collect(), depends_on: None }
}
