//! What Kubernetes fills into its own kinds. A test leaves each field of `builtin-objects.yaml` out
//! of a write to a real API server, and fails if this table does not explain what comes instead.

use super::by_name::Filled::{self, Extended, From, Like, With};
use super::by_name::{Field, Origin, Tables};

/// A field that a manifest may lack.
const fn field(name: &'static str, value: Filled) -> Field {
    Field { name, value, up_to: Origin::Manifest }
}

/// A field that even a full copy may lack: it is newer than clients that are still in use, or is
/// in the status, which many clients clear.
const fn always(name: &'static str, value: Filled) -> Field {
    Field { name, value, up_to: Origin::FullCopy }
}

const fn in_spec(spec: &'static [&'static [Field]]) -> Tables {
    Tables { spec, status: &[] }
}

const POD_SPEC: &[Field] = &[
    field("defaultMode", With("420")),
    field("dnsPolicy", With(r#""ClusterFirst""#)),
    field("expirationSeconds", With("3600")),
    field("failureThreshold", With("3")),
    field("imagePullPolicy", With(r#""Always""#)),
    field("imagePullPolicy", With(r#""IfNotPresent""#)),
    field("path", With(r#""/""#)),
    field("periodSeconds", With("10")),
    field("protocol", With(r#""TCP""#)),
    field("pullPolicy", With(r#""Always""#)),
    field("pullPolicy", With(r#""IfNotPresent""#)),
    field("restartPolicy", With(r#""Always""#)),
    field("schedulerName", With(r#""default-scheduler""#)),
    field("scheme", With(r#""HTTP""#)),
    field("successThreshold", With("1")),
    field("terminationGracePeriodSeconds", With("30")),
    field("terminationMessagePath", With(r#""/dev/termination-log""#)),
    field("terminationMessagePolicy", With(r#""File""#)),
    field("timeoutSeconds", With("1")),
];

/// Of claims, volumes and the storage drivers that are part of Kubernetes.
const STORAGE: &[Field] = &[
    field("cachingMode", With(r#""ReadWrite""#)),
    field("fsType", With(r#""ext4""#)),
    field("fsType", With(r#""xfs""#)),
    field("iscsiInterface", With(r#""default""#)),
    field("keyring", With(r#""/etc/ceph/keyring""#)),
    field("kind", With(r#""Shared""#)),
    field("persistentVolumeReclaimPolicy", With(r#""Retain""#)),
    field("pool", With(r#""rbd""#)),
    field("storageMode", With(r#""ThinProvisioned""#)),
    field("user", With(r#""admin""#)),
    field("volumeMode", With(r#""Filesystem""#)),
];

const REPLICAS: &[Field] = &[field("replicas", With("1"))];

const ROLLOUT: &[Field] =
    &[field("revisionHistoryLimit", With("10")), field("type", With(r#""RollingUpdate""#))];

const JOB_SPEC: &[Field] = &[
    field("backoffLimit", With("6")),
    field("backoffLimit", With("2147483647")),
    always("completionMode", With(r#""NonIndexed""#)),
    field("completions", With("1")),
    field("parallelism", With("1")),
    always("podReplacementPolicy", With(r#""Failed""#)),
    always("podReplacementPolicy", With(r#""TerminatingOrFailed""#)),
    field("status", With(r#""True""#)),
];

const PENDING: &[Field] = &[always("phase", With(r#""Pending""#))];

pub(crate) const POD: Tables = Tables {
    spec: &[
        POD_SPEC,
        STORAGE,
        &[
            field("enableServiceLinks", With("true")),
            field("requests", From("limits")),
            field("containers", Extended),
            field("env", Extended),
            field("imagePullSecrets", Extended),
            field("initContainers", Extended),
            field("tolerations", Extended),
            field("volumeMounts", Extended),
            field("volumes", Extended),
        ],
    ],
    // The server gives every new pod this phase, so one that asks for it loses nothing.
    status: &[&[Field { name: "phase", value: With(r#""Pending""#), up_to: Origin::Creation }]],
};

pub(crate) const NODE: Tables =
    Tables { spec: &[], status: &[&[always("allocatable", Like("capacity"))]] };

pub(crate) const NAMESPACE: Tables =
    Tables { spec: &[], status: &[&[always("phase", With(r#""Active""#))]] };

pub(crate) const SERVICE: Tables = Tables {
    spec: &[&[
        always("allocateLoadBalancerNodePorts", With("true")),
        field("externalTrafficPolicy", With(r#""Cluster""#)),
        always("internalTrafficPolicy", With(r#""Cluster""#)),
        field("protocol", With(r#""TCP""#)),
        field("sessionAffinity", With(r#""None""#)),
        field("targetPort", Like("port")),
        field("timeoutSeconds", With("10800")),
        field("type", With(r#""ClusterIP""#)),
    ]],
    status: &[&[always("ipMode", With(r#""VIP""#))]],
};

pub(crate) const VOLUME: Tables = Tables { spec: &[STORAGE], status: &[PENDING] };

pub(crate) const CLAIM: Tables = VOLUME;

pub(crate) const REPLICATION_CONTROLLER: Tables =
    in_spec(&[POD_SPEC, STORAGE, REPLICAS, &[field("selector", From("template"))]]);

pub(crate) const REPLICA_SET: Tables = in_spec(&[POD_SPEC, STORAGE, REPLICAS]);

pub(crate) const DEPLOYMENT: Tables = in_spec(&[
    POD_SPEC,
    STORAGE,
    REPLICAS,
    ROLLOUT,
    &[
        field("maxSurge", With(r#""25%""#)),
        field("maxUnavailable", With(r#""25%""#)),
        field("progressDeadlineSeconds", With("600")),
    ],
]);

pub(crate) const STATEFUL_SET: Tables = in_spec(&[
    POD_SPEC,
    STORAGE,
    REPLICAS,
    ROLLOUT,
    &[
        always("maxUnavailable", With("1")),
        field("phase", With(r#""Pending""#)),
        field("podManagementPolicy", With(r#""OrderedReady""#)),
        always("whenDeleted", With(r#""Retain""#)),
        always("whenScaled", With(r#""Retain""#)),
    ],
]);

pub(crate) const DAEMON_SET: Tables = in_spec(&[
    POD_SPEC,
    STORAGE,
    ROLLOUT,
    &[always("maxSurge", With("0")), field("maxUnavailable", With("1"))],
]);

pub(crate) const JOB: Tables = in_spec(&[POD_SPEC, STORAGE, JOB_SPEC]);

pub(crate) const CRON_JOB: Tables = in_spec(&[
    POD_SPEC,
    STORAGE,
    &[
        field("concurrencyPolicy", With(r#""Allow""#)),
        field("failedJobsHistoryLimit", With("1")),
        field("status", With(r#""True""#)),
        field("successfulJobsHistoryLimit", With("3")),
    ],
]);

const BY_CPU: &str = r#"[{"type": "Resource",
    "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}]"#;
const SCALE_UP: &str = r#"[{"type": "Pods", "value": 4, "periodSeconds": 15},
    {"type": "Percent", "value": 100, "periodSeconds": 15}]"#;
const SCALE_DOWN: &str = r#"[{"type": "Percent", "value": 100, "periodSeconds": 15}]"#;

pub(crate) const AUTOSCALER: Tables = in_spec(&[&[
    field("metrics", With(BY_CPU)),
    field("minReplicas", With("1")),
    field("policies", With(SCALE_UP)),
    field("policies", With(SCALE_DOWN)),
    field("selectPolicy", With(r#""Max""#)),
]]);
