//! What Kubernetes' own kinds keep. A test holds each row to a real API server.

use super::defaults::{Tables, table};
use super::strategy::{Fate, Strategy};
use crate::request::WrittenKind;

/// Groups that an API server implements in code, beside those with no dot in their name. Their
/// kinds follow no common pattern, so one that has no row is not judged.
const GROUPS: &[&str] = &[
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
    "storagemigration.k8s.io",
    "apps.openshift.io",
    "build.openshift.io",
    "image.openshift.io",
    "project.openshift.io",
    "route.openshift.io",
    "template.openshift.io",
];

pub(super) fn is_built_in(group: &str) -> bool {
    !group.contains('.') || GROUPS.contains(&group)
}

/// What the server drops of this kind, and what it fills in.
pub(super) fn row(kind: &WrittenKind<'_>) -> Option<(Strategy<'static>, Tables)> {
    let usual = Strategy {
        others_via_status: Fate::Kept,
        metadata_dropped_via_status: &[],
        ..Strategy::CUSTOM
    };
    let dropping = |metadata_dropped_via_status| Strategy { metadata_dropped_via_status, ..usual };
    Some(match (&*kind.group, &*kind.version, &*kind.name) {
        ("", "v1", "Pod") => (dropping(&["ownerReferences"]), table::POD),
        ("", "v1", "Node") => (Strategy { status_on_create: Fate::Kept, ..usual }, table::NODE),
        // Its spec holds only finalizers, which have a subresource of their own.
        ("", "v1", "Namespace") => {
            (Strategy { spec_via_status: Fate::Kept, ..usual }, table::NAMESPACE)
        }
        ("", "v1", "Service") => (usual, table::SERVICE),
        ("", "v1", "PersistentVolume") => (usual, table::VOLUME),
        ("", "v1", "PersistentVolumeClaim") => (usual, table::CLAIM),
        ("", "v1", "ReplicationController") => (usual, table::REPLICATION_CONTROLLER),
        ("apps", "v1", "Deployment") => (dropping(&["labels"]), table::DEPLOYMENT),
        ("apps", "v1", "ReplicaSet") => (usual, table::REPLICA_SET),
        ("apps", "v1", "StatefulSet") => (usual, table::STATEFUL_SET),
        ("apps", "v1", "DaemonSet") => (usual, table::DAEMON_SET),
        ("batch", "v1", "Job") => (usual, table::JOB),
        ("batch", "v1", "CronJob") => (usual, table::CRON_JOB),
        ("autoscaling", "v2", "HorizontalPodAutoscaler") => (usual, table::AUTOSCALER),
        ("", "v1", "ResourceQuota")
        | ("policy", "v1", "PodDisruptionBudget")
        | ("networking.k8s.io", "v1", "Ingress") => (usual, Tables::NONE),
        _ => return None,
    })
}
