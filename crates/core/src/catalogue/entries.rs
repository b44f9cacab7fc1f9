//! Every rule. Messages, settings validation, `explain`, the schema and the manual read this.
//!
//! A remedy ends each message, and shares a warning's 256 bytes with the problem: keep it short.
//! An example is a shell command.

use crate::catalogue::rule::{Level, Reads, RuleInfo, catalogue};

catalogue! {
    "Every kind" {
        StatusViaMain("status-via-main", Deny, Request) {
            summary: "An update of the main resource asks for a change of `status`, on a kind that has `/status`.",
            reason: "The API server answers 200 and drops the status, so the writer believes in a change that never happened.",
            example: "kubectl patch mcp worker --type=merge -p '{\"status\":{\"readyMachineCount\":2}}'",
            remedy: "Send it with --subresource=status, or remove status from the manifest.",
        }
        StatusOnCreate("status-on-create", Warn, Request) {
            summary: "Someone other than its controllers creates an object with a status, on a kind that has `/status`.",
            reason: "The API server creates the object without that status.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"config.openshift.io/v1\",\"kind\":\"ClusterOperator\",\"metadata\":{\"name\":\"demo\"},\"spec\":{},\"status\":{\"versions\":[{\"name\":\"operator\",\"version\":\"4.18.5\"}]}}'",
            remedy: "Remove status from the manifest; the controller writes it.",
        }
        SpecViaStatus("spec-via-status", Deny, Request) {
            summary: "A write to `/status` asks for a change of `spec`, labels, annotations, finalizers or owner references.",
            reason: "The API server answers 200 and keeps only the status.",
            example: "kubectl patch mcp worker --subresource=status --type=merge -p '{\"spec\":{\"paused\":true}}'",
            remedy: "Send it to the main resource, without --subresource=status.",
        }
        StatusWriter("status-writer", Deny, Request) {
            summary: "The status changes, and the writer is neither a controller of the kind nor a listed status writer.",
            reason: "Upgrades and alerts act on status as a record of what the controller saw. A forged one can start the next step too early.",
            example: "kubectl patch mcp worker --subresource=status --type=merge -p '{\"status\":{\"readyMachineCount\":6}}'",
            remedy: "Fix the cause and let the controller report it. To override, use break-glass or the statusWriters setting.",
        }
        ConditionsInvalid("conditions-invalid", Deny, Request) {
            summary: "`status.conditions` repeats a type, or has a status other than `True`, `False` or `Unknown`, and the stored one did not have that same fault.",
            reason: "Readers disagree on which repeat counts, and take any other status as not True.",
            example: "kubectl patch clusteroperator etcd --subresource=status --type=merge -p '{\"status\":{\"conditions\":[{\"type\":\"Available\",\"status\":\"yes\"}]}}'",
            remedy: "Give each type once, with the status \"True\", \"False\" or \"Unknown\".",
        }
        Unreadable("unreadable", Warn, Request) {
            summary: "The request, or a field that a rule needs, cannot be read.",
            reason: "The rules that need the field could not judge it. The other rules still ran.",
            example: "kubectl patch mcp worker --type=merge -p '{\"spec\":{\"nodeSelector\":\"worker\"}}'",
            remedy: "Give it the form that kubectl explain shows.",
        }
    }
    "MachineConfigPool" {
        PoolConfigurationEmpty("pool-configuration-empty", Deny, Request) {
            summary: "`spec.configuration.name` goes from set to empty. In a stored pool: it is empty while `status.configuration.name` is set.",
            reason: "That name is the pool's target. Without it no node is updated, and the machine-config operator reports the pool as invalid.",
            example: "kubectl patch mcp worker --type=merge -p '{\"spec\":{\"configuration\":null}}'",
            remedy: "Keep spec.configuration as it is: use kubectl apply or patch, not replace.",
        }
        PoolConfigurationUnset("pool-configuration-unset", Off, Request) {
            summary: "A pool is created, or found stored, with no `spec.configuration.name`.",
            reason: "The pool has no target until the render controller fills one in. Every custom pool is born that way, so the rule is off unless you ask for it.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfigPool\",\"metadata\":{\"name\":\"edge\"},\"spec\":{}}'",
            remedy: "Name a rendered MachineConfig, or set this rule to off to let the render controller choose it.",
        }
        PoolConfigurationEdited("pool-configuration-edited", Warn, Request) {
            summary: "Someone other than a controller points `spec.configuration.name` at another name.",
            reason: "The render controller will put it back, perhaps after nodes have begun to reboot.",
            example: "kubectl patch mcp worker --type=merge -p '{\"spec\":{\"configuration\":{\"name\":\"rendered-worker-old\"}}}'",
            remedy: "Change the MachineConfigs instead.",
        }
        PoolMaxUnavailableInvalid("pool-max-unavailable-invalid", Deny, Request) {
            summary: "`spec.maxUnavailable` is negative, too large for 32 bits, or a string other than digits and `%`.",
            reason: "The API server stores it, and the pool stops syncing.",
            example: "kubectl patch mcp worker --type=merge -p '{\"spec\":{\"maxUnavailable\":\"3\"}}'",
            remedy: "Use a whole number without quotes, or a whole percentage such as \"10%\".",
        }
        PoolMaxUnavailableZero("pool-max-unavailable-zero", Warn, Request) {
            summary: "`spec.maxUnavailable` is `0` or `\"0%\"`.",
            reason: "The controller treats it as 1, so nodes still drain and reboot.",
            example: "kubectl patch mcp worker --type=merge -p '{\"spec\":{\"maxUnavailable\":0}}'",
            remedy: "To stop updates, set spec.paused to true.",
        }
        PoolQuorum("pool-quorum", Warn, Request) {
            summary: "On `master`, the limit is above 1 and above (n - 1) / 2, where n is the stored `machineCount`, or 3.",
            reason: "etcd needs more than half of the control plane to be up.",
            example: "kubectl patch mcp master --type=merge -p '{\"spec\":{\"maxUnavailable\":2}}'",
            remedy: "Set it to 1, or remove it.",
        }
        PoolSelectorInvalid("pool-selector-invalid", Deny, Request) {
            summary: "`spec.nodeSelector` or `spec.machineConfigSelector` has a bad operator, number of values or label syntax, or a value that is no string.",
            reason: "The controller matches each node and each config against every pool, so one bad selector stops them all.",
            example: "kubectl patch mcp infra --type=merge -p '{\"spec\":{\"nodeSelector\":{\"matchExpressions\":[{\"key\":\"zone\",\"operator\":\"In\"}]}}}'",
            remedy: "Write a valid label selector.",
        }
        PoolSelectorEmpty("pool-selector-empty", Warn, Request) {
            summary: "`spec.nodeSelector` is absent or empty.",
            reason: "In a pool, an empty selector selects no node.",
            example: "kubectl patch mcp infra --type=merge -p '{\"spec\":{\"nodeSelector\":null}}'",
            remedy: "Select a role, such as matchLabels: {node-role.kubernetes.io/infra: \"\"}.",
        }
        PoolBaseMissing("pool-base-missing", Deny, Request) {
            summary: "`spec.machineConfigSelector` does not select the pool's base configs. Their role is the pool's own name for `master` and `arbiter`, and `worker` for every other pool.",
            reason: "Without them the pool cannot render, or renders a node with no kubelet.",
            example: "kubectl patch mcp infra --type=merge -p '{\"spec\":{\"machineConfigSelector\":{\"matchExpressions\":[{\"key\":\"machineconfiguration.openshift.io/role\",\"operator\":\"In\",\"values\":[\"infra\"]}]}}}'",
            remedy: "Select the role worker beside the pool's own, with the operator In.",
        }
        PoolMasterPaused("pool-master-paused", Warn, Request) {
            summary: "`master` becomes paused.",
            reason: "No update of the cluster can finish until it is unpaused.",
            example: "kubectl patch mcp master --type=merge -p '{\"spec\":{\"paused\":true}}'",
            remedy: "Before the next update, see what it holds back with statusguard plan, then unpause it.",
        }
        PoolStatusCounts("pool-status-counts", Deny, Request) {
            summary: "A count is negative or above `machineCount`; ready plus unavailable is above it; or `Updated=True` while not every node is updated and ready.",
            reason: "No set of nodes gives those counts, and an upgrade moves on when a pool says that it is updated.",
            example: "kubectl patch mcp worker --subresource=status --type=merge -p '{\"status\":{\"updatedMachineCount\":99}}'",
            remedy: "Compute the counts and Updated from one list of the pool's nodes.",
        }
        PoolStatusConfiguration("pool-status-configuration", Deny, Request) {
            summary: "`status.configuration.name` moves to a name other than the spec's, or before every node is updated and ready. From empty, any name is fine.",
            reason: "It records what every node has reached, and the operator finishes an upgrade on its word.",
            example: "kubectl patch mcp worker --subresource=status --type=merge -p '{\"status\":{\"configuration\":{\"name\":\"rendered-worker-new\"}}}'",
            remedy: "Copy spec.configuration once all nodes are updated and ready.",
        }
    }
    "ClusterVersion" {
        UpdateInvalid("update-invalid", Deny, Request) {
            summary: "`spec.desiredUpdate` has none of `version`, `image`, `architecture` and `acceptRisks`, or `version` is not a semantic version.",
            reason: "The API server stores it, and the version operator reports the ClusterVersion as invalid.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"v4.19\"}}}'",
            remedy: "Give a full version such as 4.19.2, or remove spec.desiredUpdate.",
        }
        UpdateMismatch("update-mismatch", Deny, Request) {
            summary: "The status knows `spec.desiredUpdate.image` as a version other than `spec.desiredUpdate.version`.",
            reason: "Patching only the version leaves the last update's image behind, and no update starts.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.18.9\"}}}'  # image is still 4.18.5's",
            remedy: "Set the matching image too, or set image to null.",
        }
        UpdateUnlisted("update-unlisted", Warn, Request) {
            summary: "A version with no image is neither current nor in `status.availableUpdates`, or an image with no version is unknown to the status. Against an earlier commit, `check` reports a version of a later minor than the channel's.",
            reason: "The operator cannot resolve such a version, and statusguard cannot check such an image. The list may be about to change, so this only warns.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.19.7\",\"image\":null}}}'",
            remedy: "Choose from oc adm upgrade, or confirm the path and give both version and image.",
        }
        UpdateDowngrade("update-downgrade", Deny, Request) {
            summary: "The target is below the current version, even with `force`. Going back to the previous version within one minor is allowed, and so is any target that the status offers.",
            reason: "Stored data and APIs are migrated forwards only, so a downgrade can leave the cluster beyond repair.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.16.9\",\"image\":null,\"force\":true}}}'",
            remedy: "Choose a newer version from oc adm upgrade; a cluster cannot go back.",
        }
        UpdateSkipsMinor("update-skips-minor", Deny, Request) {
            summary: "The target is a later minor, more than one ahead of the current version or of the last completed one, and the status does not offer it. From 4.22 or later to 5.0 is one step.",
            reason: "Each minor release migrates from the one before it.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.20.1\",\"image\":null}}}'  # the cluster is at 4.18.5",
            remedy: "Update one minor at a time, and let each update complete.",
        }
        UpdateBlocked("update-blocked", Warn, Request) {
            summary: "The target is a later minor while `Upgradeable=False`, or an unmanaged override stops the update. Through 4.21 an override stops a patch too.",
            reason: "Without force, the version operator refuses the update.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.19.2\",\"image\":null}}}'  # with Upgradeable=False",
            remedy: "Resolve that first; oc adm upgrade shows the details.",
        }
        UpdateNotRecommended("update-not-recommended", Warn, Request) {
            summary: "The target is in `status.conditionalUpdates`, and its `Recommended` condition is not `True`.",
            reason: "A known risk of that release applies to this cluster, or could not be ruled out.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.18.11\",\"image\":null}}}'",
            remedy: "Read the risks with oc adm upgrade --include-not-recommended.",
        }
        UpdateUnsettled("update-unsettled", Warn, Request) {
            summary: "The target is not the current version, while `Invalid`, `Failing` or `Progressing` is `True`.",
            reason: "The cluster would start another update before it has settled. `oc adm upgrade` stops here too.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.18.9\",\"image\":null}}}'  # with Failing=True",
            remedy: "Let the cluster settle first, unless this update is the repair.",
        }
        UpdateForced("update-forced", Warn, Request) {
            summary: "`spec.desiredUpdate.force` is set.",
            reason: "The release's signature and the update's preconditions are not checked.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"force\":true}}}'",
            remedy: "Remove force, unless you have verified the release yourself.",
        }
        UpdateImageTag("update-image-tag", Warn, Request) {
            summary: "`spec.desiredUpdate.image` has no digest, or one that is cut short or not in lower-case hexadecimal.",
            reason: "Signatures are made for digests, so a tag cannot be verified.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"image\":\"registry.example/release:4.18.5\"}}}'",
            remedy: "Use the form NAME@sha256:DIGEST, from oc adm release info.",
        }
        VersionOverrides("version-overrides", Warn, Request) {
            summary: "An entry of `spec.overrides` with `unmanaged: true` is added, or switched on.",
            reason: "The version operator stops managing that object, and blocks minor updates. Older releases block patch updates too.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"overrides\":[{\"group\":\"apps\",\"kind\":\"Deployment\",\"namespace\":\"demo\",\"name\":\"demo\",\"unmanaged\":true}]}}'",
            remedy: "Remove it before the next update, once the object may be put back.",
        }
        VersionClusterId("version-cluster-id", Deny, Request) {
            summary: "`spec.clusterID` is set to something other than an RFC 4122 version 4 UUID.",
            reason: "The version operator reports the ClusterVersion as invalid, and cannot ask for updates.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"clusterID\":\"my-cluster\"}}'",
            remedy: "Keep the cluster's id. Only if it never had one, make one with uuidgen -r.",
        }
        VersionClusterIdChanged("version-cluster-id-changed", Warn, Request) {
            summary: "`spec.clusterID` goes from one valid UUID to another.",
            reason: "Support, telemetry and the update service know the cluster by it. A manifest copied from another cluster gives both the same id.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"clusterID\":\"0b9d4c1e-7a2f-4e63-8c55-91f0a3d6e274\"}}'",
            remedy: "Leave clusterID out of shared manifests.",
        }
        VersionChannelUnknown("version-channel-unknown", Warn, Request) {
            summary: "`spec.channel` changes to a name that `status.desired.channels` lacks.",
            reason: "The running release is not in that channel, so the cluster is offered no update.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"channel\":\"stabel-4.19\"}}'",
            remedy: "Choose a channel from oc adm upgrade.",
        }
        VersionDeleted("version-deleted", Deny, Request) {
            summary: "The ClusterVersion is deleted.",
            reason: "Its history and the cluster's id go with it.",
            example: "kubectl delete clusterversion version",
            remedy: "Edit it instead; oc adm upgrade --clear withdraws an update request.",
        }
        VersionHistory("version-history", Deny, Request) {
            summary: "The newest stored entry of `status.history` is gone, or was `Completed` and no longer is.",
            reason: "Update preconditions read the history to learn which release the cluster has reached.",
            example: "kubectl patch clusterversion version --subresource=status --type=merge -p '{\"status\":{\"history\":[]}}'",
            remedy: "Add new entries in front, and prune only older ones.",
        }
        VersionDesired("version-desired", Deny, Request) {
            summary: "`status.desired` is wiped, or moves to a release that the history lacks, or to the requested release while the status refuses that update.",
            reason: "Clients take it as the running release. If it follows a refused request, a retry is told that the cluster is already there.",
            example: "kubectl patch clusterversion version --subresource=status --type=merge -p '{\"status\":{\"desired\":{\"version\":\"4.19.2\",\"image\":\"\"}}}'",
            remedy: "Move it only to an accepted release that has a history entry.",
        }
    }
    "VirtualMachineInstance" {
        InstanceStatusReverted("instance-status-reverted", Warn, Request) {
            summary: "A listed status writer, or an added controller, asks for a change of an instance's status.",
            reason: "KubeVirt's own webhook puts the old status back for all but its own accounts.",
            example: "kubectl patch vmi demo --as=backup --type=merge -p '{\"status\":{\"phase\":\"Failed\"}}'",
            remedy: "Change the VirtualMachine, or use virtctl, and let KubeVirt report it.",
        }
    }
    "Pools and nodes" {
        PoolOverlap("pool-overlap", Deny, OtherObjects) {
            summary: "A node would match two custom pools.",
            reason: "The controller drops it from every pool, says so only in its log, and never updates it again.",
            example: "kubectl label node infra-1 node-role.kubernetes.io/gpu=",
            remedy: "Keep each node in one custom pool: narrow a nodeSelector, or remove a label first. A node that changes pools may reboot.",
        }
        PoolSelectsMaster("pool-selects-master", Warn, OtherObjects) {
            summary: "A master would match a custom pool.",
            reason: "It stays in `master`, and gets none of that pool's configs.",
            example: "kubectl label node master-1 node-role.kubernetes.io/infra=",
            remedy: "Give configs for masters the role master.",
        }
        NodeUnmanaged("node-unmanaged", Warn, OtherObjects) {
            summary: "A node that is in a pool would match none.",
            reason: "It gets no more configs and no more updates.",
            example: "kubectl label node worker-1 node-role.kubernetes.io/worker-",
            remedy: "Label it for worker or another pool, which may reboot it.",
        }
        PoolInUse("pool-in-use", Deny, OtherObjects) {
            summary: "A pool is deleted while a node's `currentConfig` or `desiredConfig` names a config that the pool owns.",
            reason: "The garbage collector takes those configs, and the node degrades.",
            example: "kubectl delete mcp infra",
            remedy: "First relabel its nodes into another pool, which may reboot them, and let that pool update.",
        }
        ConfigMissing("config-missing", Deny, OtherObjects) {
            summary: "An update points a pool's `spec.configuration.name`, or a node's `currentConfig` or `desiredConfig`, at a MachineConfig that does not exist.",
            reason: "A node that cannot fetch the config that it names degrades.",
            example: "kubectl annotate node worker-1 --overwrite machineconfiguration.openshift.io/desiredConfig=rendered-worker-gone",
            remedy: "Name one of this pool's own rendered configs; oc get machineconfigs lists them.",
        }
        UpdatePoolsUnready("update-pools-unready", Warn, OtherObjects) {
            summary: "An update is requested while `master` is paused, or a pool has `Degraded` or `RenderDegraded` true.",
            reason: "The update would start, and then wait for that pool.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.18.9\",\"image\":null}}}'  # with a degraded pool",
            remedy: "First see what to repair, and what a pause holds back, with statusguard preflight.",
        }
    }
    "MachineConfig" {
        ConfigInvalid("config-invalid", Deny, Request) {
            summary: "The machine-config operator or the API server would refuse the config. With lookups, also what only the cluster's release refuses, and a copy of a generated config that names another `generated-by-controller-version`.",
            reason: "Every pool that selects it stops rendering.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfig\",\"metadata\":{\"name\":\"60-motd\",\"labels\":{\"machineconfiguration.openshift.io/role\":\"worker\"}},\"spec\":{\"config\":{\"ignition\":{\"version\":\"3.4.0\"},\"storage\":{\"files\":[{\"path\":\"etc/motd\",\"contents\":{\"source\":\"data:,hello\"}}]}}}}'",
            remedy: "Correct that field; Butane writes valid configs.",
        }
        ConfigKeyIgnored("config-key-ignored", Warn, Request) {
            summary: "`spec.config` has a key that Ignition does not know, or a KubeletConfig has a near miss of one of the kubelet's.",
            reason: "It is ignored, so the setting never reaches a node.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfig\",\"metadata\":{\"name\":\"60-units\",\"labels\":{\"machineconfiguration.openshift.io/role\":\"worker\"}},\"spec\":{\"config\":{\"ignition\":{\"version\":\"3.4.0\",\"systemd\":{\"units\":[{\"name\":\"kdump.service\",\"enabled\":true}]}}}}}'",
            remedy: "Move the key to where it belongs, or remove it.",
        }
        ConfigModeMasked("config-mode-masked", Warn, Request) {
            summary: "In Ignition 3.0 to 3.3, a mode has a setuid, setgid or sticky bit that the release drops, or may drop. `mode: 644`, meant as octal, is one.",
            reason: "The file gets a mode that nobody meant, and from 4.23 the operator refuses the config.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfig\",\"metadata\":{\"name\":\"60-motd\",\"labels\":{\"machineconfiguration.openshift.io/role\":\"worker\"}},\"spec\":{\"config\":{\"ignition\":{\"version\":\"3.2.0\"},\"storage\":{\"files\":[{\"path\":\"/etc/motd\",\"mode\":644,\"contents\":{\"source\":\"data:,hello\"}}]}}}}'",
            remedy: "Write the mode in octal, with its leading zero.",
        }
        ConfigFatal("config-fatal", Deny, Request) {
            summary: "A node would certainly fail on the config: it cannot decode or write a file, the kubelet or CRI-O cannot parse one, or their unit is masked or starts nothing. A file under the read-only `/usr` counts on masters, and on every node from 4.19.",
            reason: "The operator takes it. The pool's first node degrades, or reboots and stays down.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfig\",\"metadata\":{\"name\":\"60-no-kubelet\",\"labels\":{\"machineconfiguration.openshift.io/role\":\"worker\"}},\"spec\":{\"config\":{\"ignition\":{\"version\":\"3.4.0\"},\"systemd\":{\"units\":[{\"name\":\"kubelet.service\",\"mask\":true}]}}}}'",
            remedy: "Correct that file or unit.",
        }
        ConfigBreaksNode("config-breaks-node", Warn, Request) {
            summary: "A config or a PerformanceProfile has the kernel argument `ipv6.disable=1`. Or the config has a misspelt extension, an image with a malformed digest or a disabled kubelet. Or it has a file in a read-only place, and its nodes may not run CoreOS.",
            reason: "The operator takes it, and the first node that applies it is likely to fail.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfig\",\"metadata\":{\"name\":\"60-no-ipv6\",\"labels\":{\"machineconfiguration.openshift.io/role\":\"worker\"}},\"spec\":{\"kernelArguments\":[\"ipv6.disable=1\"]}}'",
            remedy: "Take that out of the config.",
        }
        ConfigIrreconcilable("config-irreconcilable", Deny, OtherObjects) {
            summary: "The write changes what cannot change after installation, such as disks, filesystems, users or FIPS, for a pool that has a rendered config. It only warns if the pool has no nodes, or if a node moves to a pool that differs in those. With no dump, `check` warns of a file that has `append`.",
            reason: "The pool stops rendering, and takes no other change until this one is undone.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfig\",\"metadata\":{\"name\":\"60-user\",\"labels\":{\"machineconfiguration.openshift.io/role\":\"worker\"}},\"spec\":{\"config\":{\"ignition\":{\"version\":\"3.4.0\"},\"passwd\":{\"users\":[{\"name\":\"backup\"}]}}}}'",
            remedy: "Set it at installation, or make the change with a systemd unit.",
        }
        ConfigUnselected("config-unselected", Warn, Request) {
            summary: "A KubeletConfig or a ContainerRuntimeConfig has no selector, or one that no pool can match. With lookups, also one that reaches no pool, and a MachineConfig that no pool selects when it is created or its labels change.",
            reason: "It does nothing. A selector of `{}` also stops every pool from rendering.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfig\",\"metadata\":{\"name\":\"60-quiet\",\"labels\":{\"machineconfiguration.openshift.io/role\":\"wroker\"}},\"spec\":{\"kernelArguments\":[\"quiet\"]}}'",
            remedy: "Label it with a pool's role, or create the pool.",
        }
        ConfigRegenerated("config-regenerated", Warn, OtherObjects) {
            summary: "A pool's current target is deleted or edited, while that pool renders well.",
            reason: "The controller puts it back as it was.",
            example: "kubectl delete machineconfig rendered-worker-new",
            remedy: "Change the MachineConfigs that it is rendered from.",
        }
        ConfigInUse("config-in-use", Deny, OtherObjects) {
            summary: "A config that a node's `currentConfig` or `desiredConfig` names, and that is no pool's target, is deleted or edited.",
            reason: "Nothing can rebuild it, and the node degrades.",
            example: "kubectl delete machineconfig rendered-worker-old",
            remedy: "Wait until every node has left it; oc adm prune renderedmachineconfigs removes only unused ones.",
        }
    }
    "KubeletConfig and ContainerRuntimeConfig" {
        KubeletConfigInvalid("kubelet-config-invalid", Deny, Request) {
            summary: "The operator would refuse a KubeletConfig: it has a value of the wrong type, a field that the operator forbids, an invalid selector, or `autoSizingReserved` with `systemReserved`. With lookups, also an eleventh for a pool.",
            reason: "The API server stores it. None of its settings reaches a node, and the pools that it selects stop rendering.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"KubeletConfig\",\"metadata\":{\"name\":\"more-pods\"},\"spec\":{\"machineConfigPoolSelector\":{\"matchLabels\":{\"pools.operator.machineconfiguration.openshift.io/worker\":\"\"}},\"kubeletConfig\":{\"maxPods\":\"500\"}}}'",
            remedy: "Correct that field.",
        }
        KubeletConfigFatal("kubelet-config-fatal", Deny, Request) {
            summary: "The kubelet would not start with a KubeletConfig's settings and its own defaults. A PerformanceProfile's annotation `kubeletconfig.experimental` counts as a KubeletConfig.",
            reason: "The operator does not check them. The pool's first node reboots, and stays down.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"KubeletConfig\",\"metadata\":{\"name\":\"image-gc\"},\"spec\":{\"machineConfigPoolSelector\":{\"matchLabels\":{\"pools.operator.machineconfiguration.openshift.io/worker\":\"\"}},\"kubeletConfig\":{\"imageGCHighThresholdPercent\":75}}}'",
            remedy: "Correct that field.",
        }
        KubeletConfigOverridden("kubelet-config-overridden", Warn, OtherObjects) {
            summary: "A KubeletConfig hides a setting of another that it does not repeat, or is edited while it is hidden in every pool that it selects.",
            reason: "Each holds the whole of `kubelet.conf`, so they are not merged. The last one undoes the others in silence.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"KubeletConfig\",\"metadata\":{\"name\":\"pids\"},\"spec\":{\"machineConfigPoolSelector\":{\"matchLabels\":{\"pools.operator.machineconfiguration.openshift.io/worker\":\"\"}},\"kubeletConfig\":{\"podPidsLimit\":8192}}}'",
            remedy: "Merge the two into one KubeletConfig.",
        }
        RuntimeConfigInvalid("runtime-config-invalid", Deny, Request) {
            summary: "The operator would refuse a ContainerRuntimeConfig: a limit, a size, a log level, a runtime or the selector is invalid. With lookups, also an eleventh for a pool.",
            reason: "The API server stores it. None of its settings reaches a node, and the pools that it selects stop rendering.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"ContainerRuntimeConfig\",\"metadata\":{\"name\":\"pids\"},\"spec\":{\"machineConfigPoolSelector\":{\"matchLabels\":{\"pools.operator.machineconfiguration.openshift.io/worker\":\"\"}},\"containerRuntimeConfig\":{\"pidsLimit\":-1}}}'",
            remedy: "Correct that field.",
        }
    }
    "Registries" {
        RegistryConfigInvalid("registry-config-invalid", Deny, Request) {
            summary: "An entry of a mirror set or of the Image's `registrySources` is malformed, a source that is never to be contacted is its own mirror, or registries are both allowed and blocked.",
            reason: "One bad entry freezes every registry setting of the cluster, and nothing on the object says so.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"config.openshift.io/v1\",\"kind\":\"ImageDigestMirrorSet\",\"metadata\":{\"name\":\"apps\"},\"spec\":{\"imageDigestMirrors\":[{\"source\":\"apps.example/team\",\"mirrors\":[\"apps.example/team\"],\"mirrorSourcePolicy\":\"NeverContactSource\"}]}}'",
            remedy: "Correct that entry.",
        }
        RegistryMirrorConflict("registry-mirror-conflict", Deny, OtherObjects) {
            summary: "A write gives one source both values of `mirrorSourcePolicy`, within a mirror set or across the three kinds of them. The default is `AllowContactingSource`.",
            reason: "It freezes every registry setting of the cluster, and nothing on the objects says so.",
            example: "kubectl create -f - <<<'{\"apiVersion\":\"config.openshift.io/v1\",\"kind\":\"ImageDigestMirrorSet\",\"metadata\":{\"name\":\"apps\"},\"spec\":{\"imageDigestMirrors\":[{\"source\":\"apps.example/team\",\"mirrors\":[\"mirror.example/team\"]},{\"source\":\"apps.example/team\",\"mirrors\":[\"backup.example/team\"],\"mirrorSourcePolicy\":\"NeverContactSource\"}]}}'",
            remedy: "Give every entry for that source the same mirrorSourcePolicy.",
        }
        RegistryReleaseBlocked("registry-release-blocked", Deny, OtherObjects) {
            summary: "The Image's `allowedRegistries` leaves out the repository of the running release, or `blockedRegistries` covers it and every mirror of it. The second only warns.",
            reason: "In the first case nodes cannot pull OpenShift's own images. In the second the operator ignores the entry, so nothing in it is blocked.",
            example: "kubectl patch images.config.openshift.io cluster --type=merge -p '{\"spec\":{\"registrySources\":{\"allowedRegistries\":[\"apps.example\"]}}}'",
            remedy: "Add it, even if a mirror serves it.",
        }
    }
    "What a write does to nodes" {
        ChangeReboots("change-reboots", Warn, OtherObjects) {
            summary: "A write will reboot nodes, now or when their pool is unpaused. At the level `deny` it is refused, unless the pools are paused or the write is approved.",
            reason: "Nothing else says so before the first node is drained.",
            example: "kubectl apply -f examples/chrony.yaml --dry-run=server",
            remedy: "Pause the pool first to hold it back.",
        }
        ChangeDrains("change-drains", Warn, OtherObjects) {
            summary: "A write will drain nodes with no reboot. If this rule is stricter than `change-reboots`, it also covers the nodes that reboot.",
            reason: "Every pod of those nodes is evicted.",
            example: "kubectl patch images.config.openshift.io cluster --type=merge -p '{\"spec\":{\"registrySources\":{\"blockedRegistries\":[\"apps.example\"]}}}'",
            remedy: "Pause the pool first to hold it back.",
        }
        ChangeIrreversible("change-irreversible", Deny, Request) {
            summary: "A write turns on the feature set `TechPreviewNoUpgrade`, `DevPreviewNoUpgrade` or `CustomNoUpgrade`, and does not set or change the annotation `statusguard/approved`.",
            reason: "It can never be turned off, and the cluster takes no minor update again. A warning would come too late.",
            example: "kubectl patch featuregate cluster --type=merge -p '{\"spec\":{\"featureSet\":\"TechPreviewNoUpgrade\"}}'",
            remedy: "If you mean it, set the annotation statusguard/approved to a new reason in the same write.",
        }
    }
    "Manifests" {
        FieldUnknown("field-unknown", Warn, Manifest) {
            summary: "The spec of a guarded kind has a field that its schema lacks.",
            reason: "The API server prunes it before the policy can see it, so the setting is lost.",
            example: "statusguard check - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfigPool\",\"metadata\":{\"name\":\"worker\"},\"spec\":{\"pause\":true}}'",
            remedy: "Correct the name, or remove the field.",
        }
        FieldMistyped("field-mistyped", Deny, Manifest) {
            summary: "A field of the spec has another type than its schema demands, such as `paused: \"true\"`, and no rule of its kind says so.",
            reason: "The API server refuses the manifest, so the sync fails.",
            example: "statusguard check - <<<'{\"apiVersion\":\"machineconfiguration.openshift.io/v1\",\"kind\":\"MachineConfigPool\",\"metadata\":{\"name\":\"worker\"},\"spec\":{\"paused\":\"true\"}}'",
            remedy: "Give it the form that kubectl explain shows.",
        }
    }
    "Before an update" {
        UpdateInProgress("update-in-progress", Deny, Dump) {
            summary: "The ClusterVersion has `Progressing`, `Failing` or `Invalid` true.",
            reason: "The cluster has not settled on its current release.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Let it finish, or repair it; oc adm upgrade status shows more.",
        }
        OperatorUnhealthy("operator-unhealthy", Deny, Dump) {
            summary: "An operator is not `Available` or is `Degraded`, or either of those is `Unknown`.",
            reason: "An update waits for each operator to be healthy.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Repair it first; oc describe clusteroperator shows the cause.",
        }
        OperatorNotUpgradeable("operator-not-upgradeable", Deny, Dump) {
            summary: "The target is a later minor, and an operator has `Upgradeable=False`.",
            reason: "The version operator refuses that update.",
            example: "statusguard preflight examples/troubled-cluster.yaml --to 4.19.2",
            remedy: "Do what the operator's message asks for first.",
        }
        PoolDegraded("pool-degraded", Deny, Dump) {
            summary: "A pool has `Degraded`, `RenderDegraded` or `NodeDegraded` true, or a degraded node.",
            reason: "A degraded pool blocks the machine-config operator's part of an update.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Repair it first; oc describe machineconfigpool shows the cause.",
        }
        PoolPaused("pool-paused", Deny, Dump) {
            summary: "A pool is paused. This is only a warning unless an update waits for the pool, as for `master`.",
            reason: "Its nodes are not updated, and an update that waits for them cannot finish.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "See what the pause holds back with statusguard plan, and unpause once those reboots are welcome.",
        }
        PoolStalled("pool-stalled", Deny, Dump) {
            summary: "Nodes that are unavailable, and not updating or down for over an hour, fill a pool's `maxUnavailable`. In a pool that an update waits for, one is enough.",
            reason: "The controller starts no other node of that pool, or the update waits for that node.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Repair those nodes, and uncordon each once the work on it is done.",
        }
        NodeUnavailable("node-unavailable", Warn, Dump) {
            summary: "A node is unavailable, and not updating, in a pool that still has room.",
            reason: "It takes one of the pool's places, and is not updated itself.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Repair the node, and uncordon it once the work on it is done.",
        }
        DrainBudget("drain-budget", Deny, Dump) {
            summary: "A running pod cannot be evicted: its disruption budget allows no disruption, or two budgets select it. This is only a warning if its pool is paused, or the budget has every pod healthy and its operator is known to move them off a cordoned node.",
            reason: "Its node never drains, so the pool's update stops there.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Ask its owner to add a replica, or to relax the budget.",
        }
        DrainInstance("drain-instance", Deny, Dump) {
            summary: "A running instance has the eviction strategy `LiveMigrate`, and `LiveMigratable=False`. This is only a warning if its pool is paused, or for the strategy `External`.",
            reason: "Its node never drains, so the pool's update stops there.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Ask its owner to make it migratable, or to shut it down for the update.",
        }
        DrainNoRoom("drain-no-room", Deny, Dump) {
            summary: "A drain waits for a pod that no other node can take: that of a machine that must migrate, or one whose budget needs the replacement before it lets the node's next pod go.",
            reason: "Its node never drains, so the pool's update stops there.",
            example: "statusguard preflight examples/crowded-cluster.yaml",
            remedy: "Add a node that can take it, make room on one, or shut it down for the update.",
        }
        DrainStops("drain-stops", Warn, Dump) {
            summary: "A drain powers a running machine off, or deletes a pod that has no controller.",
            reason: "The machine's work is cut off, and nothing makes the pod again.",
            example: "statusguard preflight examples/crowded-cluster.yaml",
            remedy: "Tell its owner before the update.",
        }
        DrainTerminating("drain-terminating", Warn, Dump) {
            summary: "A pod that is being deleted has a finalizer.",
            reason: "A drain waits until the pod is gone, and it stays until the finalizer's controller lets it go.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Repair the controller that should remove the finalizer.",
        }
        ApiRemoved("api-removed", Warn, Dump) {
            summary: "An API that the target's Kubernetes removes was called in the last 24 hours.",
            reason: "Its callers fail after the update.",
            example: "statusguard preflight examples/troubled-cluster.yaml --to 4.19.2",
            remedy: "Move each caller to a newer version of the API.",
        }
        AlertFiring("alert-firing", Warn, Dump) {
            summary: "An alert that is critical, or that bears on updates, is firing in the file given with `--alerts`.",
            reason: "An update restarts every component and node, which a cluster in trouble may not survive.",
            example: "statusguard preflight examples/troubled-cluster.yaml --alerts examples/alerts.json",
            remedy: "Resolve the alert before the update.",
        }
        UpdateBreaksConfig("update-breaks-config", Deny, Dump) {
            summary: "A stored config or source is accepted now and the target refuses it, or a config has the annotation `generated-by-controller-version` and nothing will generate it again.",
            reason: "Its pools stop rendering in the middle of the update.",
            example: "statusguard preflight examples/troubled-cluster.yaml --to 4.19.2",
            remedy: "Correct it before the update.",
        }
        ConfigPinsImage("config-pins-image", Warn, Dump) {
            summary: "A user's config sets `osImageURL`.",
            reason: "Its nodes keep that image, and do not get the release's operating system.",
            example: "statusguard preflight examples/troubled-cluster.yaml",
            remedy: "Build that image again on the target's base image, and switch to it as part of the update.",
        }
    }
}
