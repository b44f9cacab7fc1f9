//! What Kubernetes' own kinds keep. A test holds each row to a real API server.

use super::WrittenKind;
use super::strategy::{Fate, FilledIn, StatusDefault, Strategy};
use crate::json::{Defaults, Filled};

/// Groups that an API server implements in code, beside those with no dot in their name. Their
/// kinds follow no common pattern, so one that has no row is not judged.
const GROUPS: &[&str] = &[
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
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

pub(super) fn strategy(kind: &WrittenKind<'_>) -> Option<Strategy> {
    const USUAL: Strategy = filling(None);
    const fn filling(status: Option<StatusDefault>) -> Strategy {
        Strategy {
            others_via_status: Fate::Kept,
            metadata_dropped_via_status: &[],
            filled_in: Some(FilledIn { fields: DEFAULTS, status }),
            ..Strategy::CUSTOM
        }
    }
    Some(match (&*kind.group, &*kind.version, &*kind.name) {
        ("", "v1", "Pod") => {
            Strategy { metadata_dropped_via_status: &["ownerReferences"], ..USUAL }
        }
        ("", "v1", "Node") => Strategy {
            status_on_create: Fate::Kept,
            ..filling(Some(StatusDefault::AllocatableFromCapacity))
        },
        // Its spec holds only finalizers, which have a subresource of their own.
        ("", "v1", "Namespace") => Strategy {
            spec_via_status: Fate::Kept,
            ..filling(Some(StatusDefault::Phase("Active")))
        },
        ("", "v1", "PersistentVolume" | "PersistentVolumeClaim") => {
            filling(Some(StatusDefault::Phase("Pending")))
        }
        ("apps", "v1", "Deployment") => {
            Strategy { metadata_dropped_via_status: &["labels"], ..USUAL }
        }
        ("", "v1", "Service" | "ReplicationController" | "ResourceQuota")
        | ("apps", "v1", "ReplicaSet" | "StatefulSet" | "DaemonSet")
        | ("batch", "v1", "Job" | "CronJob")
        | ("autoscaling", "v2", "HorizontalPodAutoscaler")
        | ("policy", "v1", "PodDisruptionBudget")
        | ("networking.k8s.io", "v1", "Ingress") => USUAL,
        _ => return None,
    })
}

/// The fields that Kubernetes defaults in these kinds, by name. A name that stands for too much
/// only hides a dropped write, and never makes a false finding.
const DEFAULTS: &Defaults = &Defaults(&[
    ("backoffLimit", Filled::With("6")),
    ("backoffLimit", Filled::With("2147483647")),
    ("completionMode", Filled::With("\"NonIndexed\"")),
    ("completions", Filled::With("1")),
    ("concurrencyPolicy", Filled::With("\"Allow\"")),
    ("defaultMode", Filled::With("420")),
    ("dnsPolicy", Filled::With("\"ClusterFirst\"")),
    ("enableServiceLinks", Filled::With("true")),
    ("allocateLoadBalancerNodePorts", Filled::With("true")),
    ("expirationSeconds", Filled::With("3600")),
    ("externalTrafficPolicy", Filled::With("\"Cluster\"")),
    ("failedJobsHistoryLimit", Filled::With("1")),
    ("failureThreshold", Filled::With("3")),
    ("internalTrafficPolicy", Filled::With("\"Cluster\"")),
    ("maxSurge", Filled::With("\"25%\"")),
    ("maxUnavailable", Filled::With("\"25%\"")),
    ("maxUnavailable", Filled::With("1")),
    ("minReplicas", Filled::With("1")),
    ("parallelism", Filled::With("1")),
    ("path", Filled::With("\"/\"")),
    ("periodSeconds", Filled::With("10")),
    ("persistentVolumeReclaimPolicy", Filled::With("\"Retain\"")),
    ("phase", Filled::With("\"Pending\"")),
    ("podManagementPolicy", Filled::With("\"OrderedReady\"")),
    ("progressDeadlineSeconds", Filled::With("600")),
    ("protocol", Filled::With("\"TCP\"")),
    ("replicas", Filled::With("1")),
    ("restartPolicy", Filled::With("\"Always\"")),
    ("revisionHistoryLimit", Filled::With("10")),
    ("schedulerName", Filled::With("\"default-scheduler\"")),
    ("scheme", Filled::With("\"HTTP\"")),
    ("sessionAffinity", Filled::With("\"None\"")),
    ("successThreshold", Filled::With("1")),
    ("successfulJobsHistoryLimit", Filled::With("3")),
    ("terminationGracePeriodSeconds", Filled::With("30")),
    ("terminationMessagePath", Filled::With("\"/dev/termination-log\"")),
    ("terminationMessagePolicy", Filled::With("\"File\"")),
    ("timeoutSeconds", Filled::With("1")),
    ("type", Filled::With("\"ClusterIP\"")),
    ("volumeMode", Filled::With("\"Filesystem\"")),
    ("whenDeleted", Filled::With("\"Retain\"")),
    ("whenScaled", Filled::With("\"Retain\"")),
    // These follow from other fields.
    ("behavior", Filled::Variously),
    ("hostPort", Filled::Variously),
    ("imagePullPolicy", Filled::Variously),
    ("metrics", Filled::Variously),
    ("podReplacementPolicy", Filled::Variously),
    ("requests", Filled::Variously),
    ("sessionAffinityConfig", Filled::Variously),
    ("strategy", Filled::Variously),
    ("targetPort", Filled::Variously),
    ("updateStrategy", Filled::Variously),
]);
