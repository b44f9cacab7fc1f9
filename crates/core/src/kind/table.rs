//! The table of kinds. To guard another, add a row at the end and run `make generate`.

use super::row::Account::{Namespace, ServiceAccountsFrom, User, UsersFrom};
use super::row::Action::{Create, Delete, Update, UpdateStatus};
use super::row::{Account, Policy, RouteRules, Row, Scope, StatusAt, Values, kinds};
use crate::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};
use crate::{condition, config, pool, route, source, version};

const MACHINE_CONFIG_OPERATOR: Account = Namespace("openshift-machine-config-operator");
const GARBAGE_COLLECTOR: Account = Namespace("kube-system");
/// The version operator runs as this user during installation and on hosted control planes.
const INSTALLER: Account = User("system:admin");
const VERSION_OPERATOR: Account = Namespace("openshift-cluster-version");
const HOSTED_CLUSTER_CONFIG: Account = User("system:hosted-cluster-config");
const NODE_TUNING_OPERATOR: Account = Namespace("openshift-cluster-node-tuning-operator");
const COMPLIANCE_OPERATOR: Account = Namespace("openshift-compliance");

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
        // Other distributions install KubeVirt in a namespace of their own.
        controllers: &[
            Namespace("kubevirt"),
            Namespace("openshift-cnv"),
            ServiceAccountsFrom("kubevirt-"),
        ],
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
        status_writers: &[],
        judged: &[Create, Update],
        looked_up: &[Create, Update],
        looked_up_fields: &[&["spec"]],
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
        status_writers: &[],
        judged: &[Create, Update, UpdateStatus],
        looked_up: &[Create, Update, Delete],
        looked_up_fields: &[&["spec", "nodeSelector"], &["spec", "configuration", "name"]],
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
        status_writers: &[INSTALLER],
        judged: &[Create, Update, UpdateStatus, Delete],
        looked_up: &[Update],
        looked_up_fields: &[&["spec", "desiredUpdate"]],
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
        controllers: &[UsersFrom("system:serviceaccount:"), HOSTED_CLUSTER_CONFIG],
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
        controllers: &[MACHINE_CONFIG_OPERATOR, GARBAGE_COLLECTOR],
        status_writers: &[],
        judged: &[Create, Update],
        looked_up: &[Create, Update, Delete],
        looked_up_fields: &[&["spec"], &["metadata", "labels"], &["metadata", "annotations", config::GENERATED_BY]],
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
        controllers: &[MACHINE_CONFIG_OPERATOR, GARBAGE_COLLECTOR, UsersFrom("system:node:"), HOSTED_CLUSTER_CONFIG],
        status_writers: &[],
        judged: &[],
        looked_up: &[Update],
        looked_up_fields: &[
            &["metadata", "labels"],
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
}
