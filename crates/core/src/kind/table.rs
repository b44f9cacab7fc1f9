//! The table of kinds. To guard another, add a row at the end and run `make generate`.

use super::accounts::*;
use super::row::Action::{Create, Delete, Update, UpdateStatus};
use super::row::{Policy, RouteRules, Row, Scope, StatusAt, Values, kinds};
use crate::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};
use crate::{condition, config, pool, route, source, version};

const SPEC: &[&str] = &["spec"];
const LABELS: &[&str] = &["metadata", "labels"];

const fn kubevirt(plural: &'static str) -> Row {
    Row {
        group: "kubevirt.io",
        version: "v1",
        plural,
        scope: Scope::Namespaced,
        policy: Policy::KubeVirt,
        status: StatusAt::Subresource,
        status_default: None,
        // It holds cloud-init data.
        spec: Values::Secret,
        route_rules: RouteRules::Own,
        owner: "KubeVirt",
        controllers: KUBEVIRT,
        possible_controllers: POSSIBLY_KUBEVIRT,
        status_writers: &[],
        judged: &[Create, Update, UpdateStatus],
        looked_up: &[],
        looked_up_fields: &[],
        rules: &[route::inspect, condition::inspect],
    }
}

/// A kind from which the machine-config operator generates MachineConfigs.
const fn source(plural: &'static str) -> Row {
    Row {
        group: "machineconfiguration.openshift.io",
        version: "v1",
        plural,
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::IfListed,
        owner: "the machine-config operator",
        controllers: &[
            MACHINE_CONFIG_OPERATOR,
            NODE_TUNING_OPERATOR,
            COMPLIANCE_OPERATOR,
            GARBAGE_COLLECTOR,
        ],
        possible_controllers: &[NODE_OPERATORS, ADDED_NODE_OPERATORS],
        status_writers: &[],
        judged: &[Create, Update],
        looked_up: &[Create, Update, Delete],
        looked_up_fields: &[SPEC],
        rules: &[route::inspect_listed],
    }
}

/// One of the sources that together make the nodes' registry settings.
const fn registry_source(plural: &'static str) -> Row {
    Row {
        group: "config.openshift.io",
        // The version operator creates the Image, and a hosted control plane copies all four in.
        controllers: &[
            MACHINE_CONFIG_OPERATOR,
            NODE_TUNING_OPERATOR,
            COMPLIANCE_OPERATOR,
            GARBAGE_COLLECTOR,
            VERSION_OPERATOR,
            HOSTED_CLUSTER_CONFIG,
        ],
        rules: &[route::inspect_listed, source::registries::inspect_mirror_set],
        ..source(plural)
    }
}

/// One of the cluster's own settings, from which the operator writes files for every node.
const fn cluster_config(plural: &'static str, controllers: &'static [Account]) -> Row {
    Row { group: "config.openshift.io", controllers, judged: &[], ..source(plural) }
}

kinds! {
    /// OpenShift's group of nodes that share a configuration.
    MachineConfigPool => Row {
        group: "machineconfiguration.openshift.io",
        version: "v1",
        plural: "machineconfigpools",
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::Own,
        owner: "the machine-config operator",
        controllers: &[MACHINE_CONFIG_OPERATOR],
        // The SR-IOV operator pauses a pool to drain a node, and the compliance operator to remediate.
        possible_controllers: &[BESIDE_MACHINE_CONFIG_OPERATOR, SRIOV_OPERATOR, ADDED_NODE_OPERATORS],
        status_writers: &[],
        judged: &[Create, Update, UpdateStatus],
        looked_up: &[Create, Update, Delete],
        looked_up_fields: &[SPEC, LABELS],
        rules: &[route::inspect, pool::inspect, condition::inspect],
    },
    /// OpenShift's requested and running release.
    ClusterVersion => Row {
        group: "config.openshift.io",
        version: "v1",
        plural: "clusterversions",
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::Own,
        owner: "the version operator",
        controllers: &[VERSION_OPERATOR],
        possible_controllers: &[BESIDE_VERSION_OPERATOR, UPGRADE_OPERATOR],
        status_writers: &[INSTALLER],
        judged: &[Create, Update, UpdateStatus, Delete],
        looked_up: &[Update],
        looked_up_fields: &[&["spec", "desiredUpdate"], &["spec", "channel"]],
        rules: &[route::inspect, version::inspect, condition::inspect],
    },
    /// An OpenShift operator's report on itself.
    ClusterOperator => Row {
        group: "config.openshift.io",
        version: "v1",
        plural: "clusteroperators",
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::Own,
        owner: "that operator",
        controllers: &[RELEASE_OPERATOR_NAMESPACES, HOSTED_CLUSTER_CONFIG],
        possible_controllers: &[OPENSHIFT_NAMESPACES],
        status_writers: &[INSTALLER],
        judged: &[Create, Update, UpdateStatus],
        looked_up: &[],
        looked_up_fields: &[],
        rules: &[route::inspect, condition::inspect],
    },
    /// A KubeVirt installation.
    KubeVirt => kubevirt("kubevirts"),
    /// KubeVirt's definition of a virtual machine.
    VirtualMachine => Row {
        status_default: Some(("printableStatus", "Stopped")),
        ..kubevirt("virtualmachines")
    },
    /// KubeVirt's set of identical instances.
    VirtualMachineInstanceReplicaSet => kubevirt("virtualmachineinstancereplicasets"),
    /// KubeVirt's request to move an instance.
    VirtualMachineInstanceMigration => kubevirt("virtualmachineinstancemigrations"),
    /// KubeVirt's running virtual machine.
    VirtualMachineInstance => Row {
        status: StatusAt::MainResource,
        judged: &[Create, Update],
        rules: &[route::inspect_instance, condition::inspect],
        ..kubevirt("virtualmachineinstances")
    },
    /// A part of the configuration of OpenShift's nodes, or the whole that is rendered from them.
    MachineConfig => Row {
        group: "machineconfiguration.openshift.io",
        version: "v1",
        plural: "machineconfigs",
        scope: Scope::Cluster,
        policy: Policy::Configs,
        status: StatusAt::Nowhere,
        status_default: None,
        // It holds the pull secret and keys.
        spec: Values::Secret,
        route_rules: RouteRules::IfListed,
        owner: "the machine-config operator",
        controllers: &[
            MACHINE_CONFIG_OPERATOR,
            NODE_TUNING_OPERATOR,
            COMPLIANCE_OPERATOR,
            NETWORK_OPERATOR,
            GARBAGE_COLLECTOR,
        ],
        possible_controllers: &[NODE_OPERATORS, ADDED_NODE_OPERATORS],
        status_writers: &[],
        judged: &[Create, Update],
        looked_up: &[Create, Update, Delete],
        looked_up_fields: &[SPEC, LABELS, &["metadata", "annotations", config::GENERATED_BY]],
        rules: &[route::inspect_listed, config::inspect],
    },
    /// A machine of the cluster, as a member of a pool.
    Node => Row {
        group: "",
        version: "v1",
        plural: "nodes",
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::IfListed,
        owner: "the kubelet",
        // On a hosted cluster the config annotations hold hashes, and name no MachineConfig.
        controllers: &[MACHINE_CONFIG_OPERATOR, KUBELETS, NODE_CONTROLLERS, GARBAGE_COLLECTOR, HOSTED_CLUSTER_CONFIG],
        possible_controllers: &[NODE_OPERATORS, ADDED_NODE_OPERATORS, NODE_LABELLERS],
        status_writers: &[],
        judged: &[],
        looked_up: &[Update],
        looked_up_fields: &[
            LABELS,
            &["metadata", "annotations", CURRENT_CONFIG],
            &["metadata", "annotations", DESIRED_CONFIG],
        ],
        rules: &[route::inspect_listed, pool::inspect_node],
    },
    /// Settings for the kubelets of some pools.
    KubeletConfig => Row {
        rules: &[route::inspect_listed, source::kubelet::inspect],
        ..source("kubeletconfigs")
    },
    /// Settings for the container runtime of some pools.
    ContainerRuntimeConfig => Row {
        rules: &[route::inspect_listed, source::runtime::inspect],
        ..source("containerruntimeconfigs")
    },
    /// Mirrors from which nodes pull images by digest.
    ImageDigestMirrorSet => registry_source("imagedigestmirrorsets"),
    /// Mirrors from which nodes pull images by tag.
    ImageTagMirrorSet => registry_source("imagetagmirrorsets"),
    /// The older form of an ImageDigestMirrorSet.
    ImageContentSourcePolicy => Row {
        group: "operator.openshift.io",
        version: "v1alpha1",
        ..registry_source("imagecontentsourcepolicies")
    },
    /// OpenShift's settings for registries, in `config.openshift.io`. It is no container image.
    Image => Row {
        looked_up_fields: &[&["spec", "registrySources"]],
        rules: &[route::inspect_listed, source::registries::inspect_image],
        ..registry_source("images")
    },
    /// The proxy through which the cluster reaches the outside.
    Proxy => Row {
        // An address can hold a password.
        spec: Values::Secret,
        owner: "the network operator",
        ..cluster_config("proxies", &[NETWORK_OPERATOR, VERSION_OPERATOR, HOSTED_CLUSTER_CONFIG])
    },
    /// Settings of the API servers, whose TLS profile the kubelets follow.
    APIServer => cluster_config("apiservers", &[COMPLIANCE_OPERATOR, VERSION_OPERATOR, HOSTED_CLUSTER_CONFIG]),
    /// The cluster's feature set.
    FeatureGate => Row {
        owner: "the config operator",
        rules: &[route::inspect_listed, crate::feature_gate::inspect],
        judged: &[Create, Update],
        ..cluster_config("featuregates", &[CONFIG_OPERATOR, VERSION_OPERATOR, HOSTED_CLUSTER_CONFIG])
    },
    /// Settings for all nodes. It is the kind `Node` of `config.openshift.io`.
    NodeConfig as "Node" => cluster_config(
        "nodes",
        &[MACHINE_CONFIG_OPERATOR, NODE_TUNING_OPERATOR, VERSION_OPERATOR, HOSTED_CLUSTER_CONFIG],
    ),
    /// Low-latency tuning of a pool, from which the node tuning operator writes its configs.
    PerformanceProfile => Row {
        group: "performance.openshift.io",
        version: "v2",
        owner: "the node tuning operator",
        controllers: &[NODE_TUNING_OPERATOR, GARBAGE_COLLECTOR],
        looked_up_fields: &[
            SPEC,
            &["metadata", "annotations", "kubeletconfig.experimental"],
            &["metadata", "annotations", "performance.openshift.io/enable-rps"],
            &["metadata", "annotations", "performance.openshift.io/enable-physical-dev-rps"],
        ],
        rules: &[route::inspect_listed, source::profile::inspect],
        ..source("performanceprofiles")
    },
}
