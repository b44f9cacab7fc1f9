//! The table of kinds. To guard another, add a row at the end and run `make generate`.

use super::row::Account::{Namespace, ServiceAccountsFrom, User, UsersFrom};
use super::row::Action::{Create, Delete, Update, UpdateStatus};
use super::row::{Account, Policy, RouteRules, Row, Scope, StatusAt, Values, kinds};
use crate::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};
use crate::{condition, config, pool, route, version};

const MACHINE_CONFIG_OPERATOR: Account = Namespace("openshift-machine-config-operator");
const GARBAGE_COLLECTOR: Account = Namespace("kube-system");
/// The version operator runs as this user during installation and on hosted control planes.
const INSTALLER: Account = User("system:admin");

const fn kubevirt(plural: &'static str) -> Row {
    Row {
        group: "kubevirt.io",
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

kinds! {
    /// OpenShift's group of nodes that share a configuration.
    MachineConfigPool => Row {
        group: "machineconfiguration.openshift.io",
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
        plural: "clusterversions",
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::Own,
        owner: "the version operator",
        controllers: &[Namespace("openshift-cluster-version")],
        status_writers: &[INSTALLER],
        judged: &[Create, Update, UpdateStatus, Delete],
        looked_up: &[Update],
        looked_up_fields: &[&["spec", "desiredUpdate"]],
        rules: &[route::inspect, version::inspect, condition::inspect],
    },
    /// An OpenShift operator's report on itself.
    ClusterOperator => Row {
        group: "config.openshift.io",
        plural: "clusteroperators",
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::Own,
        owner: "that operator",
        controllers: &[UsersFrom("system:serviceaccount:"), User("system:hosted-cluster-config")],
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
        looked_up_fields: &[&["spec"], &["metadata", "labels"]],
        rules: &[route::inspect_listed, config::inspect],
    },
    /// A machine of the cluster, as a member of a pool.
    Node => Row {
        group: "",
        plural: "nodes",
        scope: Scope::Cluster,
        policy: Policy::OpenShift,
        status: StatusAt::Subresource,
        status_default: None,
        spec: Values::Plain,
        route_rules: RouteRules::IfListed,
        owner: "the kubelet",
        controllers: &[MACHINE_CONFIG_OPERATOR, GARBAGE_COLLECTOR, UsersFrom("system:node:")],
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
}
