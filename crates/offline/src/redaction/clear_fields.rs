//! The fields whose text a redacted dump keeps. A field that is only compared need not be here,
//! since equal texts have equal digests.

use crate::cluster::MACHINES;
use crate::read::fields::{Fields, Paths};

const EVERY_KIND: Paths = &[
    &["apiVersion"],
    &["kind"],
    &["metadata", "name"],
    &["metadata", "generateName"],
    &["metadata", "namespace"],
    &["metadata", "uid"],
    &["metadata", "resourceVersion"],
    &["metadata", "creationTimestamp"],
    &["metadata", "deletionTimestamp"],
    &["metadata", "labels"],
    &["metadata", "ownerReferences"],
    &["metadata", "finalizers"],
    &["status", "conditions"],
    &["status", "phase"],
];

/// For a kind whose API has no field for a secret.
const WHOLE: Paths = &[&["spec"], &["status"]];

const CONFIG: &str = "config.openshift.io";
const OPERATOR: &str = "operator.openshift.io";
const KUBEVIRT: &str = "kubevirt.io";

/// By API group and kinds.
#[rustfmt::skip]
const KINDS: &[(&str, &[&str], Paths)] = &[
    ("", &["Node"], &[&["spec", "taints"], &["status", "allocatable"], &["status", "nodeInfo"]]),
    ("", &["PersistentVolume"], &[&["spec", "claimRef"], &["spec", "nodeAffinity"]]),
    ("apiextensions.k8s.io", &["CustomResourceDefinition"], WHOLE),
    ("apiserver.openshift.io", &["APIRequestCount"], WHOLE),
    ("policy", &["PodDisruptionBudget"], WHOLE),
    (CONFIG, &["ClusterVersion", "Image", "ImageDigestMirrorSet", "ImageTagMirrorSet"], WHOLE),
    (CONFIG, &["APIServer", "FeatureGate", "Network", "Node"], WHOLE),
    (CONFIG, &["ClusterOperator"], &[&["status", "versions"], &["status", "relatedObjects"]]),
    (CONFIG, &["Proxy"], &[&["spec", "noProxy"], &["spec", "trustedCA"]]),
    (CONFIG, &["Infrastructure"], &[
        &["status", "controlPlaneTopology"], &["status", "infrastructureTopology"],
        &["status", "infrastructureName"], &["status", "platform"], &["status", "platformStatus", "type"],
    ]),
    (MACHINES, &["MachineConfigPool", "KubeletConfig", "ContainerRuntimeConfig"], WHOLE),
    // Its Ignition config has been redacted by a list of its own.
    (MACHINES, &["MachineConfig"], &[
        &["spec", "config"], &["spec", "kernelArguments"], &["spec", "kernelType"], &["spec", "extensions"],
        &["spec", "osImageURL"], &["spec", "baseOSExtensionsContainerImage"],
    ]),
    (MACHINES, &["MachineOSConfig"], &[&["spec", "machineConfigPool"]]),
    (OPERATOR, &["ImageContentSourcePolicy"], WHOLE),
    (OPERATOR, &["MachineConfiguration"], &[
        &["spec", "nodeDisruptionPolicy"], &["spec", "irreconcilableValidationOverrides"], &["status"],
    ]),
    (KUBEVIRT, &["KubeVirt"], &[&["spec", "configuration", "evictionStrategy"]]),
    (KUBEVIRT, &["VirtualMachine"], &[&["status", "printableStatus"]]),
    (KUBEVIRT, &["VirtualMachineInstance"], &[
        &["spec", "evictionStrategy"], &["spec", "nodeSelector"], &["spec", "affinity"],
        &["spec", "tolerations"], &["status", "nodeName"],
    ]),
    ("performance.openshift.io", &["PerformanceProfile"], WHOLE),
    ("tuned.openshift.io", &["Tuned"], &[&["spec"]]),
    ("cluster.open-cluster-management.io", &["ClusterCurator"], &[&["spec", "desiredCuration"], &["spec", "upgrade"]]),
    ("compliance.openshift.io", &["ScanSettingBinding"], &[&["profiles"], &["settingsRef"]]),
    ("hive.openshift.io", &["ClusterDeployment"], &[&["spec", "powerState"]]),
    ("lca.openshift.io", &["ImageBasedUpgrade"], &[&["spec", "stage"]]),
    ("machine.openshift.io", &["ControlPlaneMachineSet"], &[&["spec", "state"], &["spec", "strategy"]]),
    ("nodeobservability.olm.openshift.io", &["NodeObservability"], &[&["spec", "type"]]),
    ("sriovnetwork.openshift.io", &["SriovOperatorConfig"], &[&["spec", "configurationMode"]]),
];

/// How the keys of the annotations begin that the rules read.
const ANNOTATIONS: [&str; 6] = [
    "cloudcredential.openshift.io/",
    "performance.openshift.io/",
    "machineconfiguration.openshift.io/",
    "include.release.openshift.io/",
    "kubernetes.io/config.mirror",
    "statusguard/",
];

pub(super) fn clear_fields(group: &str, kind: &str) -> Fields {
    let row = KINDS.iter().find(|(own, kinds, _)| *own == group && kinds.contains(&kind));
    Fields::of(&[EVERY_KIND, row.map_or(&[], |(.., paths)| paths)].concat())
}

pub(super) fn is_clear_annotation(key: &str) -> bool {
    ANNOTATIONS.iter().any(|start| key.starts_with(start))
}
