//! The kubelet's settings, from Kubernetes 1.27 to 1.36, with what each may hold by itself.
//! A bound is here only if the kubelet of every release that knows the field enforces it.

use self::Access::{Forbidden, ForbiddenWhere};
use self::Shape::{
    Amount, Any, Duration, Flag, Fraction, Headers, Int32, Int64, List, Map, Record, Text,
};
use super::form::Form;
use super::form::Form::OneOf;
use crate::release::Fact;
use crate::release::Fact::{
    KubeletHasImageMaximumAge, KubeletHasLogSettings, KubeletHasSettingsOf1_33,
    KubeletHasSettingsOf1_36, KubeletSwapRefused,
};

const TEXT: Shape = Text(Form::Any);
const TEXTS: Shape = List(&TEXT);
const TEXT_MAP: Shape = Map(Form::Any, &TEXT);
const INTEGER: Shape = Int32(i32::MIN, i32::MAX);
const LONG: Shape = Int64(i64::MIN);
const COUNT: Shape = Int32(0, i32::MAX);
const PORT: Shape = Int32(0, 65535);
const DURATION: Shape = Duration(i32::MIN, i32::MAX);
const OPERATORS: Access = Forbidden("Remove it: the operator sets it.");

const SIGNALS: Form = OneOf(&[
    "memory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "pid.available",
    "containerfs.available",
    "containerfs.inodesFree",
    "allocatableMemory.available",
]);

const ENFORCEMENTS: Form = OneOf(&[
    "pods",
    "system-reserved",
    "kube-reserved",
    "none",
    "system-reserved-compressible",
    "kube-reserved-compressible",
]);

const AUTHENTICATION: &[Field] = &[
    field("anonymous", Record(&[exact("enabled", Flag).base("false")])),
    field("webhook", Record(&[exact("enabled", Flag), field("cacheTTL", DURATION)])),
    field("x509", Record(&[field("clientCAFile", TEXT).base("/etc/kubernetes/kubelet-ca.crt")])),
];

const AUTHORIZATION: &[Field] = &[
    field("mode", Text(OneOf(&["Webhook", "AlwaysAllow"]))),
    field(
        "webhook",
        Record(&[field("cacheAuthorizedTTL", DURATION), field("cacheUnauthorizedTTL", DURATION)]),
    ),
];

const LOGGING: &[Field] = &[
    field("flushFrequency", Any),
    field("format", Text(OneOf(&["text", "json"]))),
    field("options", Any),
    field("verbosity", LONG),
    field("vmodule", List(&Any)),
];

const CRASH_LOOP: &[Field] = &[exact("maxContainerRestartPeriod", Duration(1000, 300_000))];
const MEMORY_RESERVATION: &[Field] =
    &[field("numaNode", INTEGER), field("limits", Map(Form::MemoryKind, &Amount))];
const PRIORITY: &[Field] = &[field("priority", INTEGER), field("shutdownGracePeriodSeconds", LONG)];
const SWAP: &[Field] =
    &[field("swapBehavior", Text(SWAP_BEHAVIORS)).access(ForbiddenWhere(KubeletSwapRefused))];
const TRACING: &[Field] =
    &[exact("endpoint", TEXT), exact("samplingRatePerMillion", Int32(0, 1_000_000))];

const TAINT: &[Field] = &[
    field("effect", Text(OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"]))),
    field("key", Text(Form::LabelKey)),
    field("timeAdded", Text(Form::Unset)),
    field("value", Text(Form::LabelValue)),
];

const SWAP_BEHAVIORS: Form = OneOf(&["NoSwap", "LimitedSwap", "UnlimitedSwap"]);
const VERIFICATIONS: Form = OneOf(&[
    "NeverVerify",
    "NeverVerifyPreloadedImages",
    "NeverVerifyAllowlistedImages",
    "AlwaysVerify",
]);
const TOPOLOGY_POLICIES: Form = OneOf(&["none", "best-effort", "restricted", "single-numa-node"]);
const TLS_VERSIONS: Form = OneOf(&["VersionTLS12", "VersionTLS13", "VersionTLS11", "VersionTLS10"]);

pub(super) static FIELDS: &[Field] = &[
    field("address", TEXT),
    field("allowedUnsafeSysctls", List(&Text(Form::Sysctl))),
    field("apiVersion", TEXT).base("kubelet.config.k8s.io/v1beta1"),
    field("authentication", Record(AUTHENTICATION)),
    field("authorization", Record(AUTHORIZATION)),
    field("cgroupDriver", TEXT).access(OPERATORS),
    field("cgroupRoot", TEXT).base("/"),
    exact("cgroupsPerQOS", Flag),
    field("clusterDNS", TEXTS).access(OPERATORS),
    field("clusterDomain", TEXT).access(OPERATORS),
    field("configMapAndSecretChangeDetectionStrategy", Text(OneOf(&["Watch", "Cache", "Get"]))),
    exact("containerLogMaxFiles", Int32(2, i32::MAX)),
    field("containerLogMaxSize", Text(Form::LogSize)).base("50Mi"),
    exact("containerLogMaxWorkers", Int32(1, i32::MAX)).known(KubeletHasLogSettings),
    exact("containerLogMonitorInterval", Duration(3000, i32::MAX)).known(KubeletHasLogSettings),
    field("containerRuntimeEndpoint", TEXT),
    field("contentType", TEXT),
    exact("cpuCFSQuota", Flag),
    exact("cpuCFSQuotaPeriod", Duration(1, 1000)),
    field("cpuManagerPolicy", Text(OneOf(&["none", "static"]))),
    field("cpuManagerPolicyOptions", TEXT_MAP),
    field("cpuManagerReconcilePeriod", DURATION),
    field("crashLoopBackOff", Record(CRASH_LOOP)).known(KubeletHasSettingsOf1_33),
    field("enableContentionProfiling", Flag),
    exact("enableControllerAttachDetach", Flag),
    exact("enableDebugFlagsHandler", Flag),
    exact("enableDebuggingHandlers", Flag),
    exact("enableProfilingHandler", Flag),
    exact("enableServer", Flag),
    exact("enableSystemLogHandler", Flag),
    field("enableSystemLogQuery", Flag).base("true"),
    field("enforceNodeAllocatable", List(&Text(ENFORCEMENTS))),
    field("eventBurst", COUNT),
    exact("eventRecordQPS", COUNT),
    field("evictionHard", Map(SIGNALS, &Text(Form::Threshold))),
    field("evictionMaxPodGracePeriod", INTEGER),
    field("evictionMinimumReclaim", Map(SIGNALS, &Text(Form::Reclaim))),
    field("evictionPressureTransitionPeriod", DURATION),
    field("evictionSoft", Map(SIGNALS, &Text(Form::Threshold))),
    field("evictionSoftGracePeriod", Map(SIGNALS, &Text(Form::GracePeriod))),
    exact("failCgroupV1", Flag).known(KubeletHasSettingsOf1_33),
    exact("failSwapOn", Flag).access(ForbiddenWhere(KubeletSwapRefused)),
    field("featureGates", Map(Form::Any, &Flag))
        .access(Forbidden("Remove it: gates are set in the FeatureGate named cluster.")),
    field("fileCheckFrequency", DURATION),
    field("hairpinMode", Text(OneOf(&["promiscuous-bridge", "hairpin-veth", "none"]))),
    field("healthzBindAddress", TEXT),
    exact("healthzPort", PORT),
    field("httpCheckFrequency", DURATION),
    exact("imageGCHighThresholdPercent", Int32(0, 100)),
    exact("imageGCLowThresholdPercent", Int32(0, 100)),
    field("imageMaximumGCAge", Duration(0, i32::MAX)).known(KubeletHasImageMaximumAge),
    field("imageMinimumGCAge", DURATION),
    field("imagePullCredentialsVerificationPolicy", Text(VERIFICATIONS))
        .known(KubeletHasSettingsOf1_33),
    field("imageServiceEndpoint", TEXT),
    exact("iptablesDropBit", Int32(0, 31)),
    exact("iptablesMasqueradeBit", Int32(0, 31)),
    field("kernelMemcgNotification", Flag),
    field("kind", TEXT).base("KubeletConfiguration"),
    field("kubeAPIBurst", COUNT).base("100"),
    field("kubeAPIQPS", COUNT).base("50"),
    field("kubeReserved", TEXT_MAP),
    field("kubeReservedCgroup", TEXT),
    field("kubeletCgroups", TEXT),
    exact("localStorageCapacityIsolation", Flag),
    field("logging", Record(LOGGING)),
    exact("makeIPTablesUtilChains", Flag),
    field("maxOpenFiles", Int64(0)),
    exact("maxParallelImagePulls", Int32(1, i32::MAX)),
    field("maxPods", COUNT).base("250"),
    field("memoryManagerPolicy", Text(OneOf(&["None", "Static"]))),
    field("memoryReservationPolicy", Text(OneOf(&["None", "TieredReservation"])))
        .known(KubeletHasSettingsOf1_36),
    field("memorySwap", Record(SWAP)),
    exact("memoryThrottlingFactor", Fraction),
    exact("mergeDefaultEvictionSettings", Flag).known(KubeletHasSettingsOf1_33),
    field("nodeLeaseDurationSeconds", COUNT),
    exact("nodeStatusMaxImages", Int32(-1, i32::MAX)),
    field("nodeStatusReportFrequency", DURATION).base("300000ms"),
    field("nodeStatusUpdateFrequency", DURATION),
    exact("oomScoreAdj", Int32(-1000, 1000)),
    field("podCIDR", TEXT),
    field("podLogsDir", Text(Form::CleanPath)).known(KubeletHasLogSettings),
    field("podPidsLimit", LONG).base("4096"),
    field("podsPerCore", COUNT),
    field("port", PORT),
    field("preloadedImagesVerificationAllowlist", TEXTS).known(KubeletHasSettingsOf1_33),
    exact("protectKernelDefaults", Flag).base("true"),
    field("providerID", TEXT),
    field("qosReserved", Map(OneOf(&["memory"]), &Text(Form::WholePercentage))),
    field("readOnlyPort", PORT),
    exact("registerNode", Flag),
    field("registerWithTaints", List(&Record(TAINT))),
    field("registryBurst", COUNT),
    exact("registryPullQPS", COUNT),
    field("reservedMemory", List(&Record(MEMORY_RESERVATION))),
    field("reservedSystemCPUs", Text(Form::CpuSet)),
    exact("resolvConf", TEXT),
    field("rotateCertificates", Flag).base("true"),
    field("runOnce", Flag),
    field("runtimeRequestTimeout", DURATION),
    exact("seccompDefault", Flag),
    exact("serializeImagePulls", Flag).base("false"),
    field("serverTLSBootstrap", Flag).base("true"),
    field("showHiddenMetricsForVersion", TEXT),
    field("shutdownGracePeriod", Duration(1000, i32::MAX)),
    field("shutdownGracePeriodByPodPriority", List(&Record(PRIORITY))),
    field("shutdownGracePeriodCriticalPods", Duration(1000, i32::MAX)),
    exact("singleProcessOOMKill", Flag).known(KubeletHasSettingsOf1_33),
    field("staticPodPath", TEXT).access(OPERATORS),
    field("staticPodURL", TEXT),
    field("staticPodURLHeader", Headers),
    field("streamingConnectionIdleTimeout", DURATION),
    field("syncFrequency", Duration(0, i32::MAX)),
    field("systemCgroups", TEXT).base("/system.slice"),
    field("systemReserved", TEXT_MAP),
    field("systemReservedCgroup", TEXT),
    field("tlsCertFile", TEXT),
    field("tlsCipherSuites", List(&Text(Form::CipherSuite))),
    field("tlsCurvePreferences", Any),
    field("tlsMinVersion", Text(TLS_VERSIONS)),
    field("tlsPrivateKeyFile", TEXT),
    field("topologyManagerPolicy", Text(TOPOLOGY_POLICIES)),
    field("topologyManagerPolicyOptions", TEXT_MAP),
    field("topologyManagerScope", Text(OneOf(&["container", "pod"]))),
    field("tracing", Record(TRACING)),
    field("userNamespaces", Record(&[exact("idsPerPod", Int64(65536))]))
        .known(KubeletHasSettingsOf1_33),
    field("volumePluginDir", TEXT),
    field("volumeStatsAggPeriod", DURATION),
];

/// One setting.
pub(super) struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub zero: Zero,
    pub access: Access,
    /// Its value in the operator's own `kubelet.conf`, where all releases and pools agree.
    pub base: Option<&'static str>,
    /// The releases that know it, unless all do. The others drop it.
    pub known: Option<Fact>,
    /// See [`letters`].
    pub letters: u32,
}

/// The type that the operator demands, and the values of it with which the kubelet starts.
pub(super) enum Shape {
    /// Anything. It is not looked into.
    Any,
    Flag,
    /// With its least and greatest value.
    Int32(i32, i32),
    /// With its least value.
    Int64(i64),
    /// A number above 0, up to 1.
    Fraction,
    /// With its least and greatest length in milliseconds.
    Duration(i32, i32),
    /// A quantity that is not zero.
    Amount,
    Text(Form),
    List(&'static Shape),
    /// With the form of its keys.
    Map(Form, &'static Shape),
    Record(&'static [Field]),
    /// A map of lists of texts, none of which may be shown.
    Headers,
}

/// What `0`, `false`, `""` or `"0s"` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Zero {
    /// Nothing: Go cannot tell it from a field that was left out.
    IsUnset,
    IsAValue,
}

/// Whether the operator lets a KubeletConfig set it.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Open,
    /// With the remedy.
    Forbidden(&'static str),
    ForbiddenWhere(Fact),
}

pub(super) const fn field(name: &'static str, shape: Shape) -> Field {
    let (zero, access) = (Zero::IsUnset, Access::Open);
    Field { name, shape, zero, access, base: None, known: None, letters: letters(name) }
}

/// A field for which zero is a value like any other.
pub(super) const fn exact(name: &'static str, shape: Shape) -> Field {
    Field { zero: Zero::IsAValue, ..field(name, shape) }
}

impl Field {
    pub const fn base(self, value: &'static str) -> Self {
        Self { base: Some(value), ..self }
    }

    pub const fn known(self, fact: Fact) -> Self {
        Self { known: Some(fact), ..self }
    }

    pub const fn access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// Go matches keys in any letter case.
    pub fn find(fields: &'static [Self], key: &str) -> Option<&'static Self> {
        let letters = letters(key);
        fields.iter().find(|field| field.letters == letters && field.name.eq_ignore_ascii_case(key))
    }
}

/// The letters of a name, as a set of bits. It rules most names out at little cost.
pub(super) const fn letters(name: &str) -> u32 {
    let (mut set, mut rest) = (0, name.as_bytes());
    while let [byte, others @ ..] = rest {
        set |= 1 << (*byte % 32);
        rest = others;
    }
    set
}
