//! Which clusters get the objects that a host embeds.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use super::fleet_policy::GROUP as POLICIES;
use crate::read::{Manifest, Tree, digest};

/// The kinds that say who gets a policy, by API group.
pub(crate) const AUDIENCE_KINDS: [(&str, &str); 4] = [
    ("apps.open-cluster-management.io", "PlacementRule"),
    ("cluster.open-cluster-management.io", "Placement"),
    (POLICIES, "PlacementBinding"),
    (POLICIES, "PolicySet"),
];

/// A cluster is in it if it meets every requirement of one of the groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Audience(BTreeSet<BTreeSet<Requirement>>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Requirement {
    /// A label, or another property, has one of these values.
    In(String, BTreeSet<String>),
    NotIn(String, BTreeSet<String>),
    /// Another expression on this label.
    OnLabel(String, u64),
    /// Only an equal one is known to imply it.
    Other(u64),
    /// No binding is seen for the policy. One that is out of sight may choose any clusters.
    Unbound,
}

/// A host whose audience is given by other objects: its kind, namespace and name.
pub(crate) type Placed = (String, Option<String>, String);

impl Requirement {
    fn other(subject: &str, value: &impl Hash) -> Self {
        Self::Other(digest(&(subject, value)))
    }

    fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::In(key, own), Self::In(same, theirs)) => key == same && own.is_subset(theirs),
            (Self::In(key, own), Self::NotIn(same, theirs)) => {
                key == same && own.is_disjoint(theirs)
            }
            (Self::NotIn(key, own), Self::NotIn(same, theirs)) => {
                key == same && own.is_superset(theirs)
            }
            _ => self == other,
        }
    }
}

impl Audience {
    pub fn everyone() -> Self {
        Self::meeting([])
    }

    fn meeting(requirements: impl IntoIterator<Item = Requirement>) -> Self {
        Self([requirements.into_iter().collect()].into())
    }

    pub fn is_nobody(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a cluster's label of this key decides if it is in it.
    pub fn depends_on(&self, label: &str) -> bool {
        self.0.iter().flatten().any(|requirement| match requirement {
            Requirement::In(key, _) | Requirement::NotIn(key, _) | Requirement::OnLabel(key, _) => {
                key == label
            }
            Requirement::Other(_) | Requirement::Unbound => false,
        })
    }

    /// Whether each of its clusters is sure to be in the other.
    pub fn is_within(&self, other: &Self) -> bool {
        let implies = |own: &BTreeSet<Requirement>, theirs: &BTreeSet<Requirement>| {
            let loses_its_binding =
                own.contains(&Requirement::Unbound) && !theirs.contains(&Requirement::Unbound);
            loses_its_binding
                || theirs.iter().all(|wanted| own.iter().any(|given| given.implies(wanted)))
        };
        self.0.iter().all(|own| other.0.iter().any(|theirs| implies(own, theirs)))
    }

    /// Those that are in both. Hosts nest, and a Placement may have many groups.
    pub fn and(&self, other: &Self) -> Self {
        const MAX_GROUPS: usize = 1000;
        if self.0.len() * other.0.len() > MAX_GROUPS {
            return Self::meeting([Requirement::other("both", &(self, other))]);
        }
        Self(self.0.iter().flat_map(|own| other.0.iter().map(move |theirs| own | theirs)).collect())
    }

    /// As far as the host itself says.
    pub fn of_host(host: &Manifest) -> Self {
        let spec = |key| host.tree.get(&["spec", key]);
        let namespace = Requirement::In(
            "<namespace>".into(),
            host.namespace().map(String::from).into_iter().collect(),
        );
        match host.kind() {
            "SelectorSyncSet" => {
                Self::meeting(spec("clusterDeploymentSelector").into_iter().flat_map(selector))
            }
            "SyncSet" => {
                let names = host.tree.items_at(&["spec", "clusterDeploymentRefs"]).iter();
                let names = names.filter_map(|it| it.text(&["name"])).map(String::from);
                Self::meeting([namespace, Requirement::In("<name>".into(), names.collect())])
            }
            "ManifestWork" => Self::meeting([namespace]),
            "Policy" if spec("disabled").and_then(Tree::scalar).is_some_and(|it| *it == true) => {
                Self(BTreeSet::new())
            }
            _ => Self::everyone(),
        }
    }

    fn of_placement(placement: &Manifest) -> Self {
        let (mut shared, mut groups) = (Vec::new(), Vec::new());
        for (key, value) in placement.tree.get(&["spec"]).map_or(&[][..], Tree::members) {
            match &**key {
                "clusterSelector" => shared.extend(selector(value)),
                "clusterSets" if value.items().is_empty() => {}
                "clusterSets" => shared.push(Requirement::In("<set>".into(), texts(value.items()))),
                "predicates" => groups.extend(value.items().iter().map(|predicate| {
                    let selectors =
                        predicate.get(&["requiredClusterSelector"]).map_or(&[][..], Tree::members);
                    let each = selectors.iter().flat_map(|(key, value)| match &**key {
                        "labelSelector" => selector(value),
                        _ => vec![Requirement::other(key, value)],
                    });
                    each.collect()
                })),
                // It lets more clusters in, so the lack of it is the requirement.
                "tolerations" => {}
                _ => shared.push(Requirement::other(key, value)),
            }
        }
        shared
            .push(Requirement::other("tolerations", &placement.tree.get(&["spec", "tolerations"])));
        let groups =
            if groups.is_empty() { Self::everyone() } else { Self(groups.into_iter().collect()) };
        groups.and(&Self::meeting(shared))
    }
}

fn texts(items: &[Tree]) -> BTreeSet<String> {
    items.iter().map(|item| item.to_value().to_string()).collect()
}

fn selector(selector: &Tree) -> Vec<Requirement> {
    let labels = selector.get(&["matchLabels"]).map_or(&[][..], Tree::members).iter();
    let labels = labels
        .map(|(key, value)| Requirement::In(key.to_string(), texts(std::slice::from_ref(value))));
    let expressions = selector.items_at(&["matchExpressions"]).iter().map(|expression| {
        let key = expression.text(&["key"]).unwrap_or_default().to_owned();
        match expression.text(&["operator"]) {
            Some("In") => Requirement::In(key, texts(expression.items_at(&["values"]))),
            Some("NotIn") => Requirement::NotIn(key, texts(expression.items_at(&["values"]))),
            _ => Requirement::OnLabel(key, digest(expression)),
        }
    });
    labels.chain(expressions).collect()
}

/// What places a host: itself for a Policy, and its Placements for a set of ManifestWorks.
pub(crate) fn placed(host: &Manifest) -> Vec<Placed> {
    let at =
        |kind: &str, name: &str| (kind.into(), host.namespace().map(String::from), name.into());
    let placements = host.tree.items_at(&["spec", "placementRefs"]).iter();
    let placements =
        placements.filter_map(|it| it.text(&["name"])).map(|name| at("Placement", name));
    placements.chain((host.kind() == "Policy").then(|| at("Policy", host.name()))).collect()
}

/// The audience that some Placements and their bindings give to each thing that they place.
#[derive(Default)]
pub(crate) struct Placements(BTreeMap<Placed, Audience>);

impl Placements {
    pub fn new(objects: &[Manifest]) -> Self {
        let mut all = Self::default();
        let at = |object: &Manifest, kind: Option<&str>, name: Option<&str>| -> Placed {
            (
                kind.unwrap_or_default().into(),
                object.namespace().map(String::from),
                name.unwrap_or_default().into(),
            )
        };
        let of_kind = |start| {
            objects.iter().filter(move |it| {
                it.kind() == start || (start == "Placement" && it.kind() == "PlacementRule")
            })
        };
        for placement in of_kind("Placement") {
            let own = at(placement, Some(placement.kind()), Some(placement.name()));
            all.add(own, Audience::of_placement(placement));
        }
        for binding in of_kind("PlacementBinding") {
            let named = |it: &Tree| at(binding, it.text(&["kind"]), it.text(&["name"]));
            let placement = Vec::from_iter(binding.tree.get(&["placementRef"]).map(named));
            // An override may enforce what only informed.
            let is_overridden =
                binding.tree.text(&["bindingOverrides", "remediationAction"]).is_some();
            let as_written = (!is_overridden).then(|| Requirement::other("not overridden", &()));
            let audience = all.audience(&placement).and(&Audience::meeting(as_written));
            binding
                .tree
                .items_at(&["subjects"])
                .iter()
                .for_each(|it| all.add(named(it), audience.clone()));
        }
        for set in of_kind("PolicySet") {
            let audience = all.audience(&[at(set, Some("PolicySet"), Some(set.name()))]);
            for policy in set.tree.items_at(&["spec", "policies"]) {
                all.add(at(set, Some("Policy"), policy.text(&[])), audience.clone());
            }
        }
        all
    }

    fn add(&mut self, placed: Placed, more: Audience) {
        self.0.entry(placed).or_insert(Audience(BTreeSet::new())).0.extend(more.0);
    }

    /// What is placed out of sight has an audience of its own, which is the same on both sides.
    pub fn audience(&self, placed: &[Placed]) -> Audience {
        let unseen = |(kind, _, name): &Placed| match &**kind {
            "Policy" => Audience::meeting([Requirement::Unbound]),
            _ => Audience::meeting([Requirement::other("placed by", name)]),
        };
        let each = placed.iter().map(|it| self.0.get(it).cloned().unwrap_or_else(|| unseen(it)));
        if placed.is_empty() {
            Audience::everyone()
        } else {
            Audience(each.flat_map(|it| it.0).collect())
        }
    }
}
