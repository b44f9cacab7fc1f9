//! The rules that judge a KubeletConfig or a ContainerRuntimeConfig by itself.

use rstest::rstest;
use serde_json::{Value, json};
use statusguard_core::Settings;
use statusguard_core::in_context::{Context, review_in};
use statusguard_core::release::Unjudged;
use statusguard_testkit::cases::Outcome;
use statusguard_testkit::sources::{self, kubelet_config, pool_selector, runtime_config};
use statusguard_testkit::{Write, merged, parse_yaml};

use crate::{assert_finds, assert_within_limits, outcome, verdict};

const INVALID: &str = "kubelet-config-invalid";
const FATAL: &str = "kubelet-config-fatal";
const RUNTIME: &str = "runtime-config-invalid";

fn flow(members: &str) -> Value {
    parse_yaml(&format!("{{{members}}}")).remove(0)
}

fn kubelet(settings: &str) -> Value {
    kubelet_config("test", "worker", flow(settings))
}

fn with_spec(object: Value, spec: &str) -> Value {
    merged(object, json!({"spec": flow(spec)}))
}

fn outcome_on(release: &str, object: Value) -> Outcome {
    let request = Write::create(object).request.to_string();
    let context = Context { release: Some(release.parse().unwrap()), ..Context::default() };
    outcome(&review_in(request.as_bytes(), &Settings::default(), context).verdict)
}

#[test]
fn each_recorded_source_is_denied_by_the_rule_for_what_became_of_it() {
    let mut text = String::new();
    for recorded in sources::recorded() {
        let (case, object) = (&recorded.case, &recorded.object);
        assert_eq!(
            outcome_on("5.1", object.clone()).deny,
            Outcome::listed(recorded.rule()).deny,
            "{case}"
        );
        let verdict = verdict(&Write::create(object.clone()));
        assert_eq!(
            outcome(&verdict).deny,
            Outcome::listed(recorded.rule_on_every_release()).deny,
            "{case}"
        );
        assert_within_limits(&verdict);
        verdict.findings.iter().for_each(|finding| text += &format!("{case}\n  {finding}\n"));
    }
    insta::assert_snapshot!(text);
}

#[rstest]
#[case("maxPods: 2147483647", "maxPods: 2147483648")]
#[case("maxPods: 500.0", "MAXPODS: true")]
#[case("podPidsLimit: 2147483648", "podPidsLimit: '4096'")]
#[case("protectKernelDefaults: false", "protectKernelDefaults: 'false'")]
#[case("cgroupDriver: ''", "cgroupdriver: systemd")]
#[case("clusterDNS: []", "clusterDNS: 192.0.2.1")]
#[case("featureGates: {}", "featureGates: {NodeSwap: false}")]
#[case("runtimeRequestTimeout: 1h2m3.5s", "runtimeRequestTimeout: 2 m")]
#[case("runtimeRequestTimeout: '0'", "runtimeRequestTimeout: 0")]
#[case("cpuManagerPolicy: ''", "cpuManagerPolicy: [static]")]
#[case("authentication: {webhook: {cacheTTL: 0s}}", "authentication: {Webhook: {cacheTTL: 5}}")]
#[case("logging: {flushFrequency: 0, verbosity: 0}", "logging: {verbosity: high}")]
#[case("memoryThrottlingFactor: 1", "memoryThrottlingFactor: '0.9'")]
#[case("reservedMemory: [{limits: {memory: 1024}}]", "reservedMemory: [{limits: {memory: 1GB}}]")]
#[case("systemReserved: {memory: null}", "systemReserved: [{memory: 1Gi}]")]
fn the_operator_takes_one_and_refuses_its_neighbour(#[case] taken: &str, #[case] refused: &str) {
    assert_finds(Write::create(kubelet(taken)), "");
    assert_finds(Write::create(kubelet(refused)), INVALID);
}

#[rstest]
#[case("maxPods: 0", "maxPods: -1")]
#[case("port: 65535", "port: 65536")]
#[case("oomScoreAdj: -1000", "oomScoreAdj: -1001")]
#[case("maxOpenFiles: 0", "maxOpenFiles: -1")]
#[case("containerLogMaxFiles: 2", "containerLogMaxFiles: 0")]
#[case("containerLogMaxSize: 1.5G", "containerLogMaxSize: 1.5Gi")]
#[case("containerLogMaxSize: '-1'", "containerLogMaxSize: 100MB")]
#[case("cpuCFSQuotaPeriod: 100ms", "cpuCFSQuotaPeriod: 2s")]
#[case("memoryThrottlingFactor: 0.5", "memoryThrottlingFactor: 0")]
#[case("imageGCHighThresholdPercent: 81", "imageGCHighThresholdPercent: 80")]
#[case("imageGCHighThresholdPercent: 100", "imageGCHighThresholdPercent: 101")]
#[case("imageGCLowThresholdPercent: 84", "imageGCLowThresholdPercent: 85")]
#[case("imageGCLowThresholdPercent: 0", "imageGCHighThresholdPercent: 0")]
#[case("evictionHard: {nodefs.available: 100%}", "evictionHard: {nodefs.available: 101%}")]
#[case("evictionHard: {memory.available: 1e9}", "evictionHard: {memory.available: 200K}")]
#[case("evictionSoft: {memory.available: 0%}", "evictionSoft: {memory.available: 1%}")]
#[case(
    "evictionSoftGracePeriod: {pid.available: 0s}",
    "evictionSoftGracePeriod: {pid.available: -1s}"
)]
#[case(
    "evictionMinimumReclaim: {pid.available: '0'}",
    "evictionMinimumReclaim: {pid.available: 0%}"
)]
#[case("systemReserved: {memory: ''}", "kubeReserved: {memory: ''}")]
#[case("kubeReserved: {pid: '1000'}", "kubeReserved: {pids: '1000'}")]
#[case("reservedSystemCPUs: '0', kubeReserved: {cpu: all}", "kubeReserved: {cpu: all}")]
#[case("reservedSystemCPUs: 3-3", "reservedSystemCPUs: 3-1")]
#[case("kubeReservedCgroup: /a.slice", "kubeReservedCgroup: /a.slice, reservedSystemCPUs: 0-1")]
#[case("enforceNodeAllocatable: [none]", "enforceNodeAllocatable: [none, pods]")]
#[case("enforceNodeAllocatable: []", "enforceNodeAllocatable: [all]")]
#[case("cgroupsPerQOS: true", "cgroupsPerQOS: false")]
#[case("qosReserved: {memory: 50%}", "qosReserved: {memory: 1Gi}")]
#[case("cpuManagerPolicyOptions: {}", "cpuManagerPolicyOptions: {full-pcpus-only: 'true'}")]
#[case(
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {newer-than-us: 'yes'}",
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {full-pcpu-only: 'true'}"
)]
#[case(
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {full-pcpus-only: 'True'}",
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {full-pcpus-only: 'yes'}"
)]
#[case(
    "cpuManagerPolicy: static, systemReserved: {cpu: '0'}, kubeReserved: {cpu: 1m}",
    "cpuManagerPolicy: static, systemReserved: {cpu: '0'}"
)]
#[case(
    "topologyManagerPolicyOptions: {prefer-closest-numa-nodes: 'on'}",
    "topologyManagerPolicyOptions: {prefer-closest-numa-nodes: 'on'}, topologyManagerPolicy: restricted"
)]
#[case("memoryManagerPolicy: None", "memoryManagerPolicy: Static")]
#[case(
    "reservedMemory: [{limits: {hugepages-1Gi: 1Gi}}]",
    "reservedMemory: [{limits: {cpu: '1'}}]"
)]
#[case(
    "allowedUnsafeSysctls: [net/core/*, kernel.sem]",
    "allowedUnsafeSysctls: [vm.max_map_count]"
)]
#[case("shutdownGracePeriod: 1s", "shutdownGracePeriod: 999ms")]
#[case(
    "shutdownGracePeriod: 0s, shutdownGracePeriodByPodPriority: [{priority: 0}]",
    "shutdownGracePeriod: 1m, shutdownGracePeriodByPodPriority: [{priority: 0}]"
)]
#[case("maxParallelImagePulls: 5", "maxParallelImagePulls: 2, serializeImagePulls: true")]
#[case("tlsMinVersion: VersionTLS12", "tlsMinVersion: TLS1.2")]
#[case(
    "tlsCipherSuites: [TLS_AES_128_GCM_SHA256, TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305]",
    "tlsCipherSuites: [TLS_DHE_RSA_WITH_AES_128_GCM_SHA256]"
)]
#[case("authorization: {mode: AlwaysAllow}", "authorization: {mode: RBAC}")]
#[case("enableSystemLogQuery: false", "enableSystemLogHandler: false")]
#[case(
    "registerWithTaints: [{key: a, effect: NoExecute}]",
    "registerWithTaints: [{key: a, effect: Never}]"
)]
#[case(
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {distribute-cpus-across-dies: 'true'}",
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {distribute-cpu-across-numa: 'true'}"
)]
#[case(
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {full-pcpus-only: 'false', distribute-cpus-across-cores: 'true'}",
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {full-pcpus-only: 'true', distribute-cpus-across-cores: 'true'}"
)]
#[case(
    "topologyManagerPolicy: restricted, topologyManagerPolicyOptions: {max-allowable-numa-nodes: '8'}",
    "topologyManagerPolicy: restricted, topologyManagerPolicyOptions: {max-allowable-numa-nodes: '7'}"
)]
#[case("registerWithTaints: [{key: a, value: b}]", "registerWithTaints: [{key: a, value: b c}]")]
#[case(
    "registerWithTaints: [{key: a, timeAdded: null}]",
    "registerWithTaints: [{key: a, timeAdded: '2026-01-01T00:00:00Z'}]"
)]
#[case(
    "reservedMemory: [{limits: {memory: 1Gi}}, {numaNode: 1, limits: {memory: 1Gi}}]",
    "reservedMemory: [{limits: {memory: 1Gi}}, {numaNode: 0, limits: {memory: 1Gi}}]"
)]
#[case(
    "kubeReservedCgroup: /a.slice, enforceNodeAllocatable: [kube-reserved-compressible]",
    "kubeReservedCgroup: /a.slice, enforceNodeAllocatable: [kube-reserved, kube-reserved-compressible]"
)]
#[case(
    "kubeReservedCgroup: /a.slice, enforceNodeAllocatable: [none], cgroupsPerQOS: false",
    "kubeReservedCgroup: /a.slice, enforceNodeAllocatable: [kube-reserved], cgroupsPerQOS: false"
)]
fn the_kubelet_starts_with_one_and_not_with_its_neighbour(
    #[case] starts: &str,
    #[case] fatal: &str,
) {
    assert_finds(Write::create(kubelet(starts)), "");
    assert_finds(Write::create(kubelet(fatal)), FATAL);
}

#[rstest]
#[case::default_eviction("systemReserved: {memory: 1Gi}", "")]
#[case::default_amount("systemReserved: {cpu: '1'}", "")]
#[case::all_three("systemReserved: {memory: 1000Mi}, kubeReserved: {memory: 24Mi}", "")]
#[case::other_thresholds("systemReserved: {memory: 1Gi}, evictionHard: {pid.available: 1%}", FATAL)]
#[case::one_byte_over("systemReserved: {memory: 1Gi}, kubeReserved: {memory: '1'}", FATAL)]
#[case::sized_elsewhere("kubeReserved: {memory: 2Gi}", "")]
#[case::share_of_the_machine(
    "systemReserved: {memory: 2Gi}, evictionHard: {memory.available: 1%}",
    ""
)]
fn static_memory_must_add_up_where_the_sum_is_known(#[case] kept: &str, #[case] rules: &str) {
    let nodes = "[{numaNode: 0, limits: {memory: 1Gi}}, {numaNode: 1, limits: {memory: 100Mi}}]";
    let settings = format!("memoryManagerPolicy: Static, reservedMemory: {nodes}, {kept}");
    assert_finds(Write::create(kubelet(&settings)), rules);
}

#[rstest]
#[case("kubeletConfig: {failSwapOn: false}", INVALID, "4.21", "4.20")]
#[case("kubeletConfig: {memorySwap: {swapBehavior: LimitedSwap}}", INVALID, "4.21", "4.20")]
#[case("logLevel: 0", INVALID, "4.21", "4.22")]
#[case("kubeletConfig: {systemReservedCgroup: /a.slice}", INVALID, "4.22", "4.21")]
#[case("kubeletConfig: {systemReserved: {cpu: 1}}", INVALID, "4.19", "4.20")]
#[case("kubeletConfig: {failCgroupV1: 'no'}", INVALID, "4.20", "4.14")]
#[case("kubeletConfig: {imageMaximumGCAge: 2m}", FATAL, "4.16", "4.15")]
#[case("kubeletConfig: {containerLogMaxWorkers: 0}", FATAL, "4.17", "4.16")]
#[case("kubeletConfig: {enforceNodeAllocatable: [system-reserved]}", FATAL, "4.21", "4.22")]
#[case("kubeletConfig: {systemReserved: {storage: 1Gi}}", FATAL, "4.23", "4.22")]
#[case(
    "kubeletConfig: {cpuManagerPolicy: static, cpuManagerPolicyOptions: {whole-cores: 'true'}}",
    FATAL,
    "5.1",
    "5.9"
)]
#[case("kubeletConfig: {podLogsDir: /var/log/pods/}", FATAL, "4.17", "4.16")]
#[case("kubeletConfig: {imagePullCredentialsVerificationPolicy: Always}", FATAL, "4.20", "4.19")]
#[case("kubeletConfig: {memoryReservationPolicy: Tiered}", FATAL, "4.23", "4.22")]
#[case("kubeletConfig: {userNamespaces: {idsPerPod: 100000}}", FATAL, "4.20", "4.19")]
#[case(
    "kubeletConfig: {preloadedImagesVerificationAllowlist: [example.com/a]}",
    FATAL,
    "4.20",
    "4.19"
)]
fn what_releases_disagree_on_is_denied_only_on_one_that_fails(
    #[case] spec: &str,
    #[case] rule: &str,
    #[case] fails: &str,
    #[case] works: &str,
) {
    let object = with_spec(kubelet(""), spec);
    assert_eq!(outcome_on(fails, object.clone()), Outcome::listed(rule));
    assert_eq!(outcome_on(works, object.clone()), Outcome::listed(""));
    assert_finds(Write::create(object), "");
}

#[rstest]
#[case("autoSizingReserved: true, kubeletConfig: {systemReserved: {}}", "")]
#[case("autoSizingReserved: true, kubeletConfig: {systemReserved: {cpu: '1'}}", INVALID)]
#[case("logLevel: 10", "")]
#[case("logLevel: 11", INVALID)]
#[case("kubeletConfig: text", INVALID)]
#[case("machineConfigPoolSelector: {matchExpressions: [{key: a, operator: In}]}", INVALID)]
#[case("machineConfigPoolSelector: null", "~config-unselected")]
#[case("machineConfigPoolSelector: {matchLabels: null}", "~config-unselected")]
#[case("kubeletConfig: {maxPod: 500}", "~config-key-ignored")]
#[case("kubeletConfig: {pidsLimit: 2048}", "~config-key-ignored")]
#[case("kubeletConfig: {logLevel: 4}", "~config-key-ignored")]
#[case("kubeletConfig: {authentication: {anonymus: {}}}", "~config-key-ignored")]
#[case("kubeletConfig: {maxpods: 500, quantumSchedulingWindow: [5]}", "")]
fn the_rest_of_a_spec(#[case] spec: &str, #[case] rules: &str) {
    assert_finds(Write::create(with_spec(kubelet(""), spec)), rules);
}

#[test]
fn a_misspelt_swap_behavior_is_fatal_until_the_operator_refuses_any() {
    let object = kubelet("memorySwap: {swapBehavior: Limited}");
    assert_eq!(outcome_on("4.20", object.clone()), Outcome::listed(FATAL));
    assert_eq!(outcome_on("4.21", object), Outcome::listed(INVALID));
}

#[rstest]
#[case("failSwapOn: false", Some(Unjudged::DependsOnRelease))]
#[case("imageMaximumGCAge: 1m", Some(Unjudged::DependsOnRelease))]
#[case("imageMaximumGCAge: 1h", None)]
fn what_only_some_releases_take_is_left_unjudged(
    #[case] settings: &str,
    #[case] why: Option<Unjudged>,
) {
    let request = Write::create(kubelet(settings)).request.to_string();
    assert_eq!(
        review_in(request.as_bytes(), &Settings::default(), Context::default()).unjudged,
        why
    );
}

#[test]
fn the_masters_of_two_nodes_have_a_shutdown_period_by_default() {
    let for_masters = |period: &str| {
        let settings = json!({"shutdownGracePeriodCriticalPods": period});
        Write::create(kubelet_config("test", "master", settings))
    };
    assert_finds(for_masters("90s"), "");
    assert_finds(for_masters("91s"), FATAL);
}

#[rstest]
#[case::refused(
    kubelet("clusterDomain: a, maxPod: 1"),
    "kubeletConfig: {maxPods: 300}",
    "kubeletConfig: {podsPerCore: x}",
    INVALID
)]
#[case::fatal(
    kubelet("imageGCHighThresholdPercent: 75"),
    "kubeletConfig: {maxPods: 300}",
    "kubeletConfig: {maxPods: -1}",
    FATAL
)]
#[case::one_of_two(
    kubelet("maxPods: -1, port: -1"),
    "kubeletConfig: {port: null}",
    "kubeletConfig: {port: -2}",
    FATAL
)]
#[case::moved_in_its_list(
    kubelet("allowedUnsafeSysctls: [vm.a]"),
    "kubeletConfig: {allowedUnsafeSysctls: [net.a, vm.a]}",
    "kubeletConfig: {allowedUnsafeSysctls: [vm.a, vm.b]}",
    FATAL
)]
#[case::runtime(runtime_config("test", "worker", json!({"pidsLimit": 1})), "containerRuntimeConfig: {logLevel: info}", "containerRuntimeConfig: {logLevel: all}", RUNTIME)]
fn an_old_fault_blocks_only_a_new_one(
    #[case] stored: Value,
    #[case] harmless: &str,
    #[case] harmful: &str,
    #[case] rule: &str,
) {
    assert_finds(Write::put(stored.clone(), with_spec(stored.clone(), harmless)), "");
    assert_finds(Write::patch(stored.clone(), json!({"metadata": {"labels": {"a": "b"}}})), "");
    assert_finds(Write::delete(stored.clone()), "");
    assert_finds(Write::put(stored.clone(), with_spec(stored, harmful)), rule);
}

#[test]
fn an_edit_that_first_lets_a_fatal_value_reach_nodes_is_denied() {
    let fatal = kubelet("maxPods: -1");
    assert_finds(Write::put(kubelet("maxPods: -1, clusterDomain: a"), fatal.clone()), FATAL);
    let unselected = with_spec(fatal, "machineConfigPoolSelector: null");
    let selects = json!({"spec": {"machineConfigPoolSelector": pool_selector("worker")}});
    assert_finds(Write::patch(unselected, selects), FATAL);
}

#[test]
fn removing_the_setting_that_made_another_safe_is_denied() {
    let stored = kubelet("imageGCHighThresholdPercent: 75, imageGCLowThresholdPercent: 50");
    assert_finds(Write::put(stored, kubelet("imageGCHighThresholdPercent: 75")), FATAL);
}

#[test]
fn a_stored_fault_shows_in_an_audit_and_a_controller_is_only_warned() {
    let tuner = "system:serviceaccount:openshift-cluster-node-tuning-operator:tuner";
    assert_finds(Write::audit(kubelet("maxPods: -1")), FATAL);
    assert_finds(Write::create(kubelet("maxPods: -1")).by(tuner), "~kubelet-config-fatal");
}

#[test]
fn thousands_of_faults_give_a_few_findings_and_block_no_edit() {
    let stored =
        kubelet_config("test", "worker", json!({"allowedUnsafeSysctls": vec!["vm.\n"; 5000]}));
    let verdict = verdict(&Write::create(stored.clone()));
    assert_eq!(verdict.findings.len(), 3);
    assert_within_limits(&verdict);
    assert_finds(Write::patch(stored, json!({"spec": {"logLevel": 4}})), "");
}

#[rstest]
#[case("memorySwap: {swapBehavior: UnlimitedSwap}", "4.17", "4.16")]
#[case("memorySwap: {swapBehavior: NoSwap}", "4.16", "4.17")]
#[case("evictionHard: {containerfs.available: 10%}", "4.15", "4.16")]
#[case("enforceNodeAllocatable: [pods, pods]", "4.18", "4.17")]
#[case("imageMinimumGCAge: -1m", "4.23", "4.22")]
#[case(
    "cpuManagerPolicy: static, cpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}",
    "4.18",
    "4.20"
)]
fn a_value_is_fatal_on_some_releases(
    #[case] settings: &str,
    #[case] fails: &str,
    #[case] works: &str,
) {
    assert_eq!(outcome_on(fails, kubelet(settings)), Outcome::listed(FATAL));
    assert_eq!(outcome_on(works, kubelet(settings)), Outcome::listed(""));
    assert_finds(Write::create(kubelet(settings)), "");
}

#[rstest]
fn no_message_shows_a_header(
    #[values("{Authorization: SECRET}", "SECRET", "{'Authorization: SECRET': {}}", "[SECRET]")]
    headers: &str,
) {
    let verdict = verdict(&Write::create(kubelet(&format!("staticPodURLHeader: {headers}"))));
    assert_eq!(outcome(&verdict), Outcome::listed(INVALID));
    assert!(!format!("{verdict:?}").contains("SECRET"), "{verdict:#?}");
}

#[rstest]
#[case::both_pools("matchLabels: {POOL/master: '', POOL/worker: ''}", "~config-unselected")]
#[case::a_value("matchLabels: {POOL/worker: 'true'}", "~config-unselected")]
#[case::two_values(
    "matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [c]}]",
    "~config-unselected"
)]
#[case::there_and_not(
    "matchExpressions: [{key: a, operator: Exists}, {key: a, operator: DoesNotExist}]",
    "~config-unselected"
)]
#[case::a_custom_pool_with_two_labels("matchLabels: {POOL/infra: '', POOL/worker: ''}", "")]
#[case::all_but_one("matchExpressions: [{key: POOL/master, operator: DoesNotExist}]", "")]
#[case::an_unquoted_value("matchLabels: {a: true}", INVALID)]
fn a_selector_that_no_pool_can_match(#[case] selector: &str, #[case] rules: &str) {
    let mut config = kubelet("maxPods: 300");
    config["spec"]["machineConfigPoolSelector"] =
        flow(&selector.replace("POOL", "pools.operator.machineconfiguration.openshift.io"));
    assert_finds(Write::create(config), rules);
}
