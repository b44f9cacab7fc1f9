//! The table of facts by release. `CONTRIBUTING.md` says how to add a release, and where in
//! upstream's source each fact is read. Run `make generate` after a change.

use super::fact::Span::{All, Never, Since, Through};
use super::fact::{Minor, Okd, Span, facts};

/// The releases whose source was read, oldest first. 4.23 and 5.0 are one branch.
pub(super) const RELEASES: &[Minor] = &[
    Minor(4, 14),
    Minor(4, 15),
    Minor(4, 16),
    Minor(4, 17),
    Minor(4, 18),
    Minor(4, 19),
    Minor(4, 20),
    Minor(4, 21),
    Minor(4, 22),
    Minor(4, 23),
    Minor(5, 0),
    Minor(5, 1),
];

facts! {
    ReadsIgnition3_4(All, Alike):
        "Ignition 2.0 to 2.2, and 3.0 to 3.4, are read.",
    ReadsIgnition3_5(Since(Minor(4, 19)), Alike):
        "Ignition 3.5 is read.",
    ReadsNewerIgnition(Never, Alike):
        "Ignition 3.6 or later is read.",
    DropsSpecialModeBits(Through(Minor(4, 22)), Alike):
        "In Ignition 3.0 to 3.3, a mode's setuid, setgid and sticky bits are dropped in silence. Later releases refuse such a file, as all do in other versions of Ignition.",
    Kernel64kPages(Since(Minor(4, 15)), Alike):
        "The kernel type `64k-pages` exists.",
    WorkerConfigsMergeFirst(Since(Minor(4, 15)), Alike):
        "Configs of the role `worker` merge first. Before that, all merge by name.",
    RenderingChecksReconcilable(Since(Minor(4, 16)), Alike):
        "An irreconcilable change stops the pool from rendering. Before that it is rendered, and the first node reports it.",
    UnitOrderReboots(Through(Minor(4, 16)), Alike):
        "Reordering units reboots the nodes.",
    EveryNodeRunsCoreOs(Since(Minor(4, 19)), Alike):
        "Every node runs CoreOS, whose `/usr` is read-only. Before that, a worker may run RHEL.",
    NodeDisruptionPolicies(Since(Minor(4, 17)), Alike):
        "The MachineConfiguration's `nodeDisruptionPolicy` is followed.",
    CommonExtensions(All, Always):
        "The extensions `ipsec`, `kerberos`, `kernel-devel`, `sandboxed-containers` and `usbguard` exist.",
    ExtensionWasm(Through(Minor(4, 21)), Always):
        "The extension `wasm` exists.",
    ExtensionSysstat(Since(Minor(4, 18)), Always):
        "The extension `sysstat` exists.",
    ExtensionTwoNodeHa(Since(Minor(4, 19)), Always):
        "The extension `two-node-ha` exists.",
    OtherExtensions(Never, Always):
        "An extension of any other name is taken.",
    NoRebootForBasics(All, Alike):
        "The pull secret, SSH keys, `registries.conf`, `policy.json`, the containers' GPG key and the user CA bundle change with no reboot.",
    NoRebootForRegistriesD(Since(Minor(4, 16)), Alike):
        "Files in `/etc/containers/registries.d` change with no reboot.",
    NoRebootForNmstate(Since(Minor(4, 16)), Alike):
        "Files in `/etc/nmstate/openshift` change with no reboot.",
    NoRebootForCrioPolicies(Since(Minor(4, 18)), Alike):
        "Files in `/etc/crio/policies` change with no reboot.",
    NoRebootForCredentialProviders(Since(Minor(4, 22)), Alike):
        "The kubelet's credential providers change with no reboot.",
    NoRebootForInternalReleaseImage(Since(Minor(4, 22)), Alike):
        "The internal release image's files change with no reboot.",
    TlsProfileOnEveryNode(Since(Minor(4, 17)), Alike):
        "The APIServer's TLS profile is written to every node. Before that, it reaches only the pools that have a KubeletConfig.",
    ProfileForcesCgroupV1(Through(Minor(4, 15)), Alike):
        "A PerformanceProfile moves the whole cluster to cgroup v1.",
    KubeletSwapRefused(Since(Minor(4, 21)), Alike):
        "A KubeletConfig may not set `failSwapOn` or `memorySwap`.",
    KubeletLogLevelZero(Since(Minor(4, 22)), Alike):
        "A KubeletConfig's `logLevel` may be 0.",
    KubeletCgroupsMustMatch(Since(Minor(4, 22)), Alike):
        "A KubeletConfig's `systemReservedCgroup` must match its `systemCgroups`.",
    KubeletNumbersReadAsText(Since(Minor(4, 20)), Alike):
        "In a KubeletConfig, a number or a boolean is taken where text is wanted.",
    KubeletHasImageMaximumAge(Since(Minor(4, 16)), Alike):
        "The kubelet has the setting `imageMaximumGCAge`.",
    KubeletHasLogSettings(Since(Minor(4, 17)), Alike):
        "The kubelet has `podLogsDir`, `containerLogMaxWorkers` and `containerLogMonitorInterval`.",
    KubeletHasContainerSignals(Since(Minor(4, 16)), Alike):
        "The kubelet has the eviction signals `containerfs.available` and `containerfs.inodesFree`.",
    KubeletHasNoSwap(Since(Minor(4, 17)), Alike):
        "The kubelet has the `swapBehavior` `NoSwap`, and no longer `UnlimitedSwap`.",
    KubeletRefusesRepeats(Since(Minor(4, 18)), Alike):
        "The kubelet refuses an item that repeats in `enforceNodeAllocatable`.",
    KubeletHasValuesOf1_31(Since(Minor(4, 18)), Alike):
        "The kubelet has the options `distribute-cpus-across-cores` and `max-allowable-numa-nodes`, and may have the `-compressible` enforcements.",
    KubeletHasValuesOf1_32(Since(Minor(4, 19)), Alike):
        "The kubelet has the options `strict-cpu-reservation` and `prefer-align-cpus-by-uncorecache`.",
    KubeletReadsDropIns(Since(Minor(4, 21)), Alike):
        "The kubelet reads drop-ins from `/etc/openshift/kubelet.conf.d`.",
    KubeletRefusesNegativeImageAge(Since(Minor(4, 23)), Alike):
        "The kubelet refuses a negative `imageMinimumGCAge`.",
    KubeletHasSettingsOf1_33(Since(Minor(4, 20)), Alike):
        "The kubelet has every setting of Kubernetes 1.33, such as `crashLoopBackOff` and `userNamespaces`.",
    KubeletHasSettingsOf1_36(Since(Minor(4, 23)), Alike):
        "The kubelet has every setting of Kubernetes 1.36, such as `memoryReservationPolicy`.",
    KubeletHasOtherOptions(Never, Alike):
        "The kubelet's CPU or topology manager has an option that Kubernetes 1.36 lacks.",
    KubeletEnforcesSystemReserved(Since(Minor(4, 22)), Alike):
        "The operator gives workers a `systemReservedCgroup`, and drops it beside `reservedSystemCPUs`.",
    KubeletReservesFromConfig(Since(Minor(4, 23)), Alike):
        "The kubelet reads keys of `systemReserved` other than `cpu`, `memory` and `ephemeral-storage`.",
    MirrorFormChecked(Since(Minor(4, 16)), Alike):
        "The form of a mirror and of its source is checked.",
    OverrideStopsPatchUpdates(Through(Minor(4, 21)), Alike):
        "An unmanaged override in the ClusterVersion stops patch updates too.",
}

/// The names that `spec.extensions` can have, each with the fact that it needs.
const EXTENSIONS: [(&str, Fact); 8] = [
    ("ipsec", Fact::CommonExtensions),
    ("kerberos", Fact::CommonExtensions),
    ("kernel-devel", Fact::CommonExtensions),
    ("sandboxed-containers", Fact::CommonExtensions),
    ("usbguard", Fact::CommonExtensions),
    ("wasm", Fact::ExtensionWasm),
    ("sysstat", Fact::ExtensionSysstat),
    ("two-node-ha", Fact::ExtensionTwoNodeHa),
];

impl Fact {
    /// What must hold for an extension of this name to be installed.
    pub(crate) fn of_extension(name: &str) -> Self {
        let row = EXTENSIONS.iter().find(|(known, _)| *known == name);
        row.map_or(Self::OtherExtensions, |(_, fact)| *fact)
    }

    pub(crate) fn extension_names() -> impl Iterator<Item = &'static str> + Clone {
        EXTENSIONS.iter().map(|(name, _)| *name)
    }
}
