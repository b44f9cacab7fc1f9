//! The nodes that a pod may use, by its selector, its affinity, their taints and its volumes.

use std::collections::HashMap;

use roaring::{MultiOps, RoaringBitmap};
use statusguard_core::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};

use crate::cluster::pod::Placement;
use crate::cluster::{Condition, Live};
use crate::drain::labels::{LabelIndex, Requirement};
use crate::read::Tree;

/// Stands for `matchFields`' one field. No label has such a key.
const NAME: &str = " name";
pub(super) const HOSTNAME: &str = "kubernetes.io/hostname";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Taint<'a> {
    key: &'a str,
    value: &'a str,
    effect: &'a str,
}

pub(super) struct Nodes<'a> {
    pub labels: LabelIndex<'a>,
    /// The nodes that have each set of taints.
    tainted: HashMap<Vec<Taint<'a>>, RoaringBitmap>,
}

/// Whether it is in the middle of an update, from which it comes back drained and schedulable.
pub(super) fn is_returning(node: &Live) -> bool {
    let config = |key| node.manifest.tree.text(&["metadata", "annotations", key]);
    config(CURRENT_CONFIG) != config(DESIRED_CONFIG)
}

/// Those that keep a new pod away.
pub(super) fn taints(node: &Live) -> Vec<Taint<'_>> {
    let tree = &node.manifest.tree;
    let mut taints = Vec::from_iter(tree.items_at(&["spec", "taints"]).iter().map(|taint| {
        let field = |key| taint.text(&[key]).unwrap_or_default();
        Taint { key: field("key"), value: field("value"), effect: field("effect") }
    }));
    let implied = |key| Taint { key, value: "", effect: "NoSchedule" };
    if tree.get(&["spec", "unschedulable"]).and_then(Tree::scalar).is_some_and(|it| *it == true) {
        taints.push(implied("node.kubernetes.io/unschedulable"));
    }
    if Condition::of(node, "Ready").is_some_and(|ready| ready.status() != "True") {
        taints.push(implied("node.kubernetes.io/not-ready"));
    }
    let is_passing = |key: &str| key.starts_with("node.kubernetes.io/") && is_returning(node);
    taints.retain(|taint| taint.effect != "PreferNoSchedule" && !is_passing(taint.key));
    taints
}

impl<'a> Nodes<'a> {
    pub fn new(nodes: &[&'a Live]) -> Self {
        let (mut labels, mut tainted) = (LabelIndex::default(), HashMap::<_, RoaringBitmap>::new());
        for (place, node) in (0..).zip(nodes) {
            let own = node.manifest.tree.get(&["metadata", "labels"]).map(Tree::members);
            for (key, value) in own.unwrap_or_default() {
                labels.insert(place, key, value.text(&[]).unwrap_or_default());
            }
            labels.insert(place, NAME, node.manifest.name());
            tainted.entry(taints(node)).or_default().insert(place);
        }
        Self { labels, tainted }
    }

    /// `volumes` has the `nodeSelectorTerms` of each volume that only some nodes reach.
    pub fn open_to(&self, placement: &Placement, volumes: &[&Tree]) -> RoaringBitmap {
        let tolerations = placement.tolerations.as_ref().map(Tree::items).unwrap_or_default();
        let is_tolerated = |taint: &Taint<'_>| tolerations.iter().any(|it| tolerates(it, taint));
        let tolerated = self.tainted.iter().filter(|(taints, _)| taints.iter().all(is_tolerated));
        let selector = Requirement::of_labels(placement.node_selector.as_ref());
        let open = self.labels.narrow(tolerated.map(|(_, nodes)| nodes).union(), selector);
        let affinities = placement.node_affinity.iter().chain(volumes.iter().copied());
        affinities.fold(open, |open, terms| {
            let meeting = |term| self.labels.narrow(open.clone(), requirements(term));
            // An empty term matches no node.
            let terms = terms.items().iter().filter(|term| requirements(term).next().is_some());
            terms.map(meeting).union()
        })
    }
}

fn requirements(term: &Tree) -> impl Iterator<Item = Requirement<'_>> {
    let fields = term.items_at(&["matchFields"]).iter();
    let fields = fields.map(|field| Requirement::of_expression(field).on_key(NAME));
    Requirement::of_selector(term).chain(fields)
}

/// Whether it names its nodes, so that no new node would do.
pub(super) fn names_its_nodes(placement: &Placement, volumes: &[&Tree]) -> bool {
    let affinities = placement.node_affinity.iter().chain(volumes.iter().copied());
    let required = affinities.flat_map(Tree::items).flat_map(requirements);
    let mut all = Requirement::of_labels(placement.node_selector.as_ref()).chain(required);
    all.any(|it| it.is_list_of(HOSTNAME) || it.is_list_of(NAME))
}

fn tolerates(toleration: &Tree, taint: &Taint<'_>) -> bool {
    let field = |key| toleration.text(&[key]);
    let compares_values = matches!(field("operator"), None | Some("Equal"));
    field("effect").is_none_or(|effect| effect == taint.effect)
        && field("key").is_none_or(|key| key == taint.key)
        && (!compares_values || field("value").unwrap_or_default() == taint.value)
}
