//! What a drain needs to know of a pod. A cluster can have 150,000, so the rest is not kept, and
//! replicas share what they have in common.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::Value;

use crate::read::{Manifest, Tree, digest};

const MIRROR: &str = "kubernetes.io/config.mirror";
const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const DEFAULT_GRACE_SECONDS: i64 = 30;

/// Every field that is read, beside the name, the namespace and the resource version. A path
/// passes through lists.
pub(crate) const FIELDS: &[&[&str]] = &[
    &["metadata", "labels"],
    &["metadata", "annotations", MIRROR],
    &["metadata", "ownerReferences"],
    &["metadata", "deletionTimestamp"],
    &["metadata", "finalizers"],
    &["spec", "nodeName"],
    &["spec", "nodeSelector"],
    &["spec", "affinity", "nodeAffinity", REQUIRED],
    &["spec", "affinity", "podAffinity", REQUIRED],
    &["spec", "affinity", "podAntiAffinity", REQUIRED],
    &["spec", "tolerations"],
    &["spec", "priority"],
    &["spec", "preemptionPolicy"],
    &["spec", "terminationGracePeriodSeconds"],
    &["spec", "overhead"],
    &["spec", "resources", "requests"],
    &["spec", "containers", "name"],
    &["spec", "containers", "resources", "requests"],
    &["spec", "containers", "ports"],
    &["spec", "initContainers", "name"],
    &["spec", "initContainers", "resources", "requests"],
    &["spec", "initContainers", "restartPolicy"],
    &["spec", "volumes", "persistentVolumeClaim", "claimName"],
    &["status", "phase"],
    &["status", "conditions", "type"],
    &["status", "conditions", "status"],
];

type Labels = Arc<[(Arc<str>, Arc<str>)]>;

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub labels: Labels,
    /// Empty until it is scheduled.
    pub node: Arc<str>,
    pub template: Arc<Template>,
    /// The names of its volumes' claims.
    pub claims: Box<[Box<str>]>,
    pub phase: PodPhase,
    /// A deletion that a finalizer holds up.
    pub held_deletion: Option<Box<HeldDeletion>>,
    pub resource_version: Option<u64>,
    pub file: Arc<str>,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PodPhase {
    Pending,
    Ready,
    /// It runs, and is not ready.
    Unready,
    Terminating,
    Finished,
}

/// What a replacement of the pod would have too.
#[derive(Debug, Hash)]
pub(crate) struct Template {
    pub controller: Controller,
    pub placement: Placement,
    /// In thousandths, by resource. A host port is a resource of which each node has one.
    pub requests: Box<[(Box<str>, i64)]>,
    pub priority: i64,
    pub may_preempt: bool,
    pub grace_seconds: i64,
}

/// What becomes of a pod when its node is drained.
#[derive(Debug, Hash, PartialEq, Eq)]
pub(crate) enum Controller {
    /// A DaemonSet or the kubelet. A drain leaves the pod alone.
    Node,
    /// The VirtualMachineInstance of this name.
    Machine(Box<str>),
    /// A Job or another pod. It ends by itself, so its room may come free at any time.
    Task,
    /// Any other controller, which makes a new pod.
    Workload,
    /// It has an owner, and no controller.
    OwnerOnly,
    None,
}

/// The fields that say where a pod or a machine may run.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Placement {
    pub node_selector: Option<Tree>,
    /// The required `nodeSelectorTerms`.
    pub node_affinity: Option<Tree>,
    pub pod_affinity: Option<Tree>,
    pub pod_anti_affinity: Option<Tree>,
    pub tolerations: Option<Tree>,
}

#[derive(Clone, Debug)]
pub(crate) struct HeldDeletion {
    /// Its `deletionTimestamp`.
    pub due: String,
    pub finalizers: Vec<String>,
}

/// One copy of each part that pods have in common, by its digest.
#[derive(Clone, Debug, Default)]
pub(super) struct SharedParts {
    texts: HashMap<u64, Arc<str>>,
    labels: HashMap<u64, Labels>,
    templates: HashMap<u64, Arc<Template>>,
    /// Applications differ in their requests, and mostly agree in their tolerations.
    placements: HashMap<u64, Placement>,
}

impl Pod {
    pub fn of(file: &str, manifest: &Manifest) -> Self {
        let tree = &manifest.tree;
        let labels = tree.get(&["metadata", "labels"]).map(Tree::members).unwrap_or_default();
        let labels = labels
            .iter()
            .map(|(key, value)| (Arc::clone(key), value.text(&[]).unwrap_or_default().into()));
        let volumes = tree.items_at(&["spec", "volumes"]).iter();
        let claims = volumes.filter_map(|it| it.text(&["persistentVolumeClaim", "claimName"]));
        Self {
            labels: labels.collect(),
            node: tree.text(&["spec", "nodeName"]).unwrap_or_default().into(),
            template: Template::of(tree).into(),
            claims: claims.map(Box::from).collect(),
            phase: PodPhase::of(tree),
            held_deletion: HeldDeletion::of(manifest).map(Box::new),
            resource_version: super::resource_version(manifest),
            file: file.into(),
            line: tree.line,
        }
    }

    /// The same pod, without its own copy of what earlier ones have.
    pub(super) fn sharing(mut self, shared: &mut SharedParts) -> Self {
        let mut text = |text: &Arc<str>| {
            Arc::clone(shared.texts.entry(digest(text)).or_insert_with(|| Arc::clone(text)))
        };
        (self.node, self.file) = (text(&self.node), text(&self.file));
        let labels = || self.labels.iter().map(|(key, value)| (text(key), text(value))).collect();
        self.labels = Arc::clone(shared.labels.entry(digest(&self.labels)).or_insert_with(labels));
        let template = shared.templates.entry(digest(&self.template)).or_insert_with(|| {
            let mut template = self.template;
            if let Some(Template { placement, .. }) = Arc::get_mut(&mut template) {
                let known = shared.placements.entry(digest(placement));
                *placement = known.or_insert_with(|| placement.clone()).clone();
            }
            template
        });
        self.template = Arc::clone(template);
        self
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.iter().find(|(own, _)| **own == *key).map(|(_, value)| &**value)
    }

    /// Whether a drain of its node removes it, and waits until it is gone.
    pub fn is_drained(&self) -> bool {
        !self.node.is_empty() && self.template.controller != Controller::Node
    }

    /// Whether a drain asks to evict it, and the API server then consults its budgets.
    pub fn needs_eviction(&self) -> bool {
        self.is_drained() && matches!(self.phase, PodPhase::Ready | PodPhase::Unready)
    }
}

impl PodPhase {
    fn of(pod: &Tree) -> Self {
        let is_ready = |condition: &Tree| {
            condition.text(&["type"]) == Some("Ready")
                && condition.text(&["status"]) == Some("True")
        };
        match pod.text(&["status", "phase"]) {
            _ if pod.text(&["metadata", "deletionTimestamp"]).is_some() => Self::Terminating,
            Some("Succeeded" | "Failed") => Self::Finished,
            Some("Pending") | None => Self::Pending,
            _ if pod.items_at(&["status", "conditions"]).iter().any(is_ready) => Self::Ready,
            _ => Self::Unready,
        }
    }
}

impl Template {
    pub fn request(&self, resource: &str) -> i64 {
        self.requests.iter().find(|(own, _)| **own == *resource).map_or(0, |(_, amount)| *amount)
    }

    fn of(pod: &Tree) -> Self {
        let number = |key| pod.get(&["spec", key])?.scalar()?.as_i64();
        let (controller, spec) = (Controller::of(pod), pod.get(&["spec"]));
        // Each pod of a DaemonSet names its own node, and is never placed anywhere else.
        let movable = spec.filter(|_| controller != Controller::Node);
        Self {
            controller,
            placement: movable.map(Placement::of).unwrap_or_default(),
            requests: spec.map(requests).unwrap_or_default(),
            priority: number("priority").unwrap_or_default(),
            may_preempt: pod.text(&["spec", "preemptionPolicy"]) != Some("Never"),
            grace_seconds: number("terminationGracePeriodSeconds").unwrap_or(DEFAULT_GRACE_SECONDS),
        }
    }
}

impl Controller {
    fn of(pod: &Tree) -> Self {
        if pod.get(&["metadata", "annotations", MIRROR]).is_some() {
            return Self::Node;
        }
        let owners = pod.items_at(&["metadata", "ownerReferences"]);
        let controls = |owner: &&Tree| {
            owner.get(&["controller"]).and_then(Tree::scalar).is_some_and(|flag| *flag == true)
        };
        let Some(owner) = owners.iter().find(controls) else {
            return if owners.is_empty() { Self::None } else { Self::OwnerOnly };
        };
        let field = |key| owner.text(&[key]).unwrap_or_default();
        match (field("apiVersion"), field("kind")) {
            // A drain evicts the pods of any other group's DaemonSet.
            ("apps/v1", "DaemonSet") => Self::Node,
            (_, "VirtualMachineInstance") => Self::Machine(field("name").into()),
            (_, "Job" | "Pod" | "Build" | "TaskRun") => Self::Task,
            _ => Self::Workload,
        }
    }
}

impl Placement {
    /// A pod's spec and a VirtualMachineInstance's name these fields alike.
    pub fn of(spec: &Tree) -> Self {
        let at = |keys: &[&str]| spec.get(keys).filter(|tree| !tree.is_null()).cloned();
        Self {
            node_selector: at(&["nodeSelector"]),
            node_affinity: at(&["affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms"]),
            pod_affinity: at(&["affinity", "podAffinity", REQUIRED]),
            pod_anti_affinity: at(&["affinity", "podAntiAffinity", REQUIRED]),
            tolerations: at(&["tolerations"]),
        }
    }
}

impl HeldDeletion {
    fn of(manifest: &Manifest) -> Option<Self> {
        let due = manifest.metadata("deletionTimestamp")?.to_owned();
        let finalizers = manifest.tree.items_at(&["metadata", "finalizers"]).iter();
        let finalizers = finalizers.filter_map(|finalizer| finalizer.text(&[]));
        let finalizers = Vec::from_iter(finalizers.map(str::to_owned));
        (!finalizers.is_empty()).then_some(Self { due, finalizers })
    }
}

/// What the scheduler sets aside: the most that the pod needs while it starts or while it runs.
fn requests(spec: &Tree) -> Box<[(Box<str>, i64)]> {
    fn add<'a>(sum: &mut BTreeMap<&'a str, i64>, more: Option<&'a Tree>) {
        for (resource, amount) in amounts(more) {
            let sum = sum.entry(resource).or_default();
            *sum = sum.saturating_add(amount);
        }
    }
    const REQUESTS: &[&str] = &["resources", "requests"];
    let (mut total, mut starting) = (BTreeMap::new(), Vec::new());
    for container in spec.items_at(&["initContainers"]) {
        let mut with_sidecars = total.clone();
        add(&mut with_sidecars, container.get(REQUESTS));
        match container.text(&["restartPolicy"]) {
            Some("Always") => total = with_sidecars,
            _ => starting.extend(with_sidecars),
        }
    }
    let containers = spec.items_at(&["containers"]);
    containers.iter().for_each(|container| add(&mut total, container.get(REQUESTS)));
    for (resource, amount) in starting {
        let most = total.entry(resource).or_default();
        *most = amount.max(*most);
    }
    total.extend(amounts(spec.get(REQUESTS)));
    add(&mut total, spec.get(&["overhead"]));
    total.insert("pods", WHOLE);
    let ports = containers.iter().flat_map(|container| container.items_at(&["ports"]));
    let total = total.into_iter().filter(|(_, amount)| *amount > 0);
    let mut total = BTreeMap::from_iter(total.map(|(resource, amount)| (resource.into(), amount)));
    total.extend(ports.filter_map(host_port).map(|port| (port, WHOLE)));
    total.into_iter().collect()
}

/// One of a resource, in thousandths.
pub(crate) const WHOLE: i64 = 1000;
/// How the name of a host port's resource begins.
pub(crate) const HOST_PORT: &str = "host port ";

/// A port on one address alone may share its number, so it does not count.
fn host_port(port: &Tree) -> Option<Box<str>> {
    let number = port.get(&["hostPort"])?.scalar()?.as_u64().filter(|number| *number > 0)?;
    let protocol = port.text(&["protocol"]).unwrap_or("TCP");
    let is_everywhere = port.text(&["hostIP"]).is_none_or(|address| address == "0.0.0.0");
    is_everywhere.then(|| format!("{HOST_PORT}{number}/{protocol}").into())
}

/// The quantities of a map of resources, in thousandths.
pub(crate) fn amounts(resources: Option<&Tree>) -> impl Iterator<Item = (&str, i64)> {
    let resources = resources.map(Tree::members).unwrap_or_default().iter();
    resources.filter_map(|(resource, amount)| Some((&**resource, thousandths(amount.scalar()?)?)))
}

fn thousandths(quantity: &Value) -> Option<i64> {
    #[rustfmt::skip]
    const SUFFIXES: [(&str, f64, i32); 15] = [
        ("Ki", 2., 10), ("Mi", 2., 20), ("Gi", 2., 30), ("Ti", 2., 40), ("Pi", 2., 50), ("Ei", 2., 60),
        ("k", 10., 3), ("M", 10., 6), ("G", 10., 9), ("T", 10., 12), ("P", 10., 15), ("E", 10., 18),
        ("m", 10., -3), ("u", 10., -6), ("n", 10., -9),
    ];
    let written = |text: &str| {
        let mut scaled = SUFFIXES.iter().filter_map(|(suffix, base, power)| {
            Some((text.strip_suffix(suffix)?, base.powi(*power)))
        });
        let (number, scale) = scaled.next().unwrap_or((text, 1.));
        Some(number.parse::<f64>().ok()? * scale)
    };
    let amount = quantity.as_f64().or_else(|| written(quantity.as_str()?))?;
    (amount >= 0.).then(|| (amount * 1000.).round() as i64)
}
