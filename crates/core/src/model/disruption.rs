//! Disruption: what a node does when one thing in its configuration changes.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;

use super::forecast::{NodeEdit, Origin};
use super::render::Item;
use super::world::{Pool, World};
use crate::Release;
use crate::collections::set_of;
use crate::json::Json;
use crate::lookup::{Listed, query};
use crate::release::{Fact, Holds};

const CRIO: &str = "crio.service";
const KUBELET: &str = "kubelet.service";
const CA_TRUST: &str = "coreos-update-ca-trust.service";
const IMAGE_REGISTRY: &str = "iri-registry.service";

type BuiltIn = (&'static str, Fact, &'static [Action<&'static str>]);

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

/// What a node goes through to take up a configuration, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Disruption {
    /// No service is touched.
    None,
    /// A service, or systemd, reloads.
    Reload,
    /// A service restarts.
    Restart,
    /// The node is drained, and reboots.
    Reboot,
}

/// Whether a node is drained. Of several answers, the greatest holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Drains {
    No,
    #[default]
    Unknown,
    Yes,
}

#[derive(Clone, Copy)]
enum Action<Service> {
    Drain,
    /// Whether it does depends on what changes inside `registries.conf`.
    MayDrain,
    DaemonReload,
    Reload(Service),
    Restart(Service),
    Reboot,
}

impl<Service> Action<Service> {
    fn disruption(&self) -> Disruption {
        match self {
            Self::Drain | Self::MayDrain => Disruption::None,
            Self::DaemonReload | Self::Reload(_) => Disruption::Reload,
            Self::Restart(_) => Disruption::Restart,
            Self::Reboot => Disruption::Reboot,
        }
    }

    fn drains(&self) -> Drains {
        match self {
            Self::Drain | Self::Reboot => Drains::Yes,
            Self::MayDrain => Drains::Unknown,
            Self::DaemonReload | Self::Reload(_) | Self::Restart(_) => Drains::No,
        }
    }
}

impl fmt::Display for Action<&str> {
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
struct Response<'a> {
    actions: Vec<Action<&'a str>>,
    /// The release is unknown, and on some a node reboots instead.
    depends_on: Option<Fact>,
}

impl<'a> Response<'a> {
    fn of(actions: &[Action<&'a str>]) -> Self {
        Self { actions: actions.to_vec(), depends_on: None }
    }

    fn disruption(&self) -> Disruption {
        self.actions.iter().map(Action::disruption).max().unwrap_or(Disruption::None)
    }

    fn drains(&self) -> Drains {
        self.actions.iter().map(Action::drains).max().unwrap_or(Drains::No)
    }

    fn read(entry: Json<'a>, depends_on: Option<Fact>) -> Self {
        let actions = entry.pick(["actions"])[0].records(["type", "reload", "restart"]).flatten();
        let each = actions.flat_map(|[type_, reload, restart]| {
            let service = |of: Json<'a>| of.pick(["serviceName"])[0].source().trim_matches('"');
            match type_.as_str().as_deref() {
                Some("None") => vec![],
                Some("Drain") => vec![Action::Drain],
                Some("DaemonReload") => vec![Action::DaemonReload],
                Some("Reload") => vec![Action::Reload(service(reload))],
                Some("Restart") => vec![Action::Restart(service(restart))],
                Some("Special") => vec![Action::MayDrain, Action::Reload(CRIO)],
                _ => vec![Action::Reboot],
            }
        });
        Self { actions: each.collect(), depends_on }
    }
}

/// A node disruption policy.
#[derive(Default)]
struct Policy<'a> {
    files: IndexMap<String, Response<'a>>,
    units: IndexMap<String, Response<'a>>,
    ssh_key: Response<'a>,
}

impl<'a> Policy<'a> {
    /// That of a cluster with this MachineConfiguration, whose status may be for another spec.
    fn of(configuration: Listed<'a>, status: Json<'a>, release: Option<Release>) -> Self {
        // The status lists the defaults of the cluster's own release, which may not be ours.
        let [published] = status.pick(["nodeDisruptionPolicyStatus"])[0].pick(["clusterPolicies"]);
        let mut policy = Self::default();
        policy.replace(published, None);
        let is_in_force = !policy.files.is_empty();
        if !is_in_force {
            policy = Self::built_in(release);
        }
        let fact = Fact::NodeDisruptionPolicies;
        let depends_on = (!is_in_force && fact.on(release) == Holds::Unknown).then_some(fact);
        policy.replace(configuration.spec.pick(["nodeDisruptionPolicy"])[0], depends_on);
        policy
    }

    /// An unknown release gets the newest one's.
    fn built_in(release: Option<Release>) -> Self {
        let response = |(key, fact, actions): &BuiltIn| {
            let depends_on = match fact.on(release) {
                Holds::Yes => None,
                Holds::Unknown if fact.on_newest() => Some(*fact),
                Holds::Unknown | Holds::No => return None,
            };
            Some(((*key).to_owned(), Response { depends_on, ..Response::of(actions) }))
        };
        let mut policy = Self::default();
        policy.files.extend(DEFAULT_FILES.iter().filter_map(response));
        policy.units.extend(DEFAULT_UNITS.iter().filter_map(response));
        policy
    }

    fn replace(&mut self, entries: Json<'a>, depends_on: Option<Fact>) {
        let [files, units, ssh_key] = entries.pick(["files", "units", "sshkey"]);
        for (responses, entries, key) in
            [(&mut self.files, files, "path"), (&mut self.units, units, "name")]
        {
            responses.extend(entries.items().filter_map(|entry| {
                let key = entry.pick([key])[0].as_str()?;
                Some((key.trim_end_matches('/').to_owned(), Response::read(entry, depends_on)))
            }));
        }
        if !ssh_key.pick(["actions"])[0].is_zero() {
            self.ssh_key = Response::read(ssh_key, None);
        }
    }

    fn response(&self, item: &Item, release: Option<Release>) -> Response<'a> {
        let listed = match item {
            Item::File(path) => {
                let mut places =
                    std::iter::successors(Some(&**path), |at| Some(at.rsplit_once('/')?.0));
                places.find_map(|at| self.files.get(at))
            }
            Item::Unit(name) => self.units.get(name),
            Item::User(_) => Some(&self.ssh_key),
            Item::UnitOrder if Fact::UnitOrderReboots.on(release) == Holds::Unknown => {
                return Response { actions: Vec::new(), depends_on: Some(Fact::UnitOrderReboots) };
            }
            // The daemon does not compare these.
            Item::ExtensionsImage | Item::Section(_) => return Response::default(),
            _ => None,
        };
        listed.cloned().unwrap_or_else(|| Response::of(&[Action::Reboot]))
    }
}

/// Says what the cluster's nodes do about each item.
pub(super) struct Daemon<'s, 'w, 'c> {
    world: &'s World<'w, 'c>,
    master: Option<&'s Pool<'w>>,
    registries_drain: Drains,
    /// Before the writes and after them. A sync may write the policy before the config, or after.
    policies: OnceCell<[Policy<'w>; 2]>,
    is_single_node: OnceCell<bool>,
    lacks_policy: Cell<bool>,
}

impl<'s, 'w, 'c> Daemon<'s, 'w, 'c> {
    pub fn new(
        world: &'s World<'w, 'c>,
        master: Option<&'s Pool<'w>>,
        registries_drain: Drains,
    ) -> Self {
        let (policies, is_single_node, lacks_policy) = Default::default();
        Self { world, master, registries_drain, policies, is_single_node, lacks_policy }
    }

    /// Whether an answer has rested on a policy that the cluster would not show.
    pub fn lacks_policy(&self) -> bool {
        self.lacks_policy.get()
    }

    pub fn edit(
        &self,
        item: Item,
        origin: Origin,
        writes: BTreeSet<usize>,
        release: Option<Release>,
    ) -> NodeEdit {
        let mut response = match item {
            Item::File(_) | Item::Unit(_) | Item::User(_) => {
                let policies = self.policies.get_or_init(|| self.read_policies(release));
                let [old, new] = policies.each_ref().map(|policy| policy.response(&item, release));
                if (old.disruption(), old.drains()) > (new.disruption(), new.drains()) {
                    old
                } else {
                    new
                }
            }
            _ => Policy::default().response(&item, release),
        };
        response.actions.retain_mut(|action| match (*action, self.registries_drain) {
            (Action::MayDrain, Drains::No) => false,
            (Action::Drain | Action::MayDrain, _) if self.is_single_node() => false,
            (Action::MayDrain, Drains::Yes) => {
                *action = Action::Drain;
                true
            }
            _ => true,
        });
        let cause = match &item {
            Item::File(name) | Item::Unit(name) => name.clone(),
            Item::User(name) => format!("the keys or password of {name}"),
            other => other.to_string(),
        };
        NodeEdit {
            disruption: Reverse(response.disruption()),
            drains: response.drains(),
            actions: response.actions.iter().map(ToString::to_string).collect(),
            caveat: response.depends_on.map(|fact| caveat(fact, &cause)),
            item: Some(item),
            cause,
            origin,
            writes,
        }
    }

    fn read_policies(&self, release: Option<Release>) -> [Policy<'w>; 2] {
        let query = &query::MACHINE_CONFIGURATION;
        let is_read = Fact::NodeDisruptionPolicies.on(release) != Holds::No;
        let found = is_read.then(|| self.world.get(query, "cluster")).flatten();
        self.lacks_policy.set(is_read && self.world.cluster.report_if_failed(query));
        let (old, new) = found.map_or((None, None), |found| (found.before, found.after));
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        let is_current = old.generation.is_identical(old.status.pick(["observedGeneration"])[0]);
        let [[was], [is]] = [old, new].map(|it| it.spec.pick(["nodeDisruptionPolicy"]));
        let status = if is_current { old.status } else { Json::ABSENT };
        let later_status = if was.is_identical(is) { status } else { Json::ABSENT };
        [Policy::of(old, status, release), Policy::of(new, later_status, release)]
    }

    /// The daemon drains no node of a cluster with one master.
    fn is_single_node(&self) -> bool {
        *self.is_single_node.get_or_init(|| {
            let masters = self.master.and_then(|pool| pool.before.as_ref()?.count("machineCount"));
            let infrastructure = masters
                .is_none_or(|count| count == 1)
                .then(|| self.world.get(&query::INFRASTRUCTURE, "cluster")?.before);
            match infrastructure
                .flatten()
                .and_then(|it| it.status.pick(["controlPlaneTopology"])[0].as_str())
            {
                Some(topology) => topology == "SingleReplica",
                None => masters == Some(1),
            }
        })
    }
}

fn caveat(fact: Fact, cause: &str) -> String {
    let releases = fact.releases();
    let older = match fact {
        Fact::UnitOrderReboots => format!("Nodes reboot for {cause} {releases}"),
        _ => format!("Nodes are spared a reboot for {cause} only {releases}"),
    };
    format!("{older}. The release is unknown, so the plan is for the newest; give --release.")
}

impl NodeEdit {
    /// A reboot that an operator causes by ways that the model does not follow.
    pub(super) fn reboot(cause: String, write: usize) -> Self {
        Self {
            disruption: Reverse(Disruption::Reboot),
            cause,
            item: None,
            origin: Origin::Writes,
            writes: set_of([write]),
            actions: Vec::new(),
            drains: Drains::Yes,
            caveat: None,
        }
    }
}
