//! Every rule. Messages, settings validation, `explain`, the schema and the manual read this.
//!
//! A remedy ends each message, and shares a warning's 256 bytes with the problem: keep it short.

use crate::rule::{Level, RuleInfo, catalogue};

catalogue! {
    "Every kind" {
        StatusViaMain("status-via-main", Deny) {
            summary: "An update of the main resource asks for a change of `status`, on a kind that has `/status`.",
            reason: "The API server answers 200 and drops the status, so the writer believes in a change that never happened.",
            example: "kubectl patch mcp worker --type=merge -p '{\"status\":{\"readyMachineCount\":2}}'",
            remedy: "Send it with --subresource=status, or remove status from the manifest.",
        }
        StatusOnCreate("status-on-create", Warn) {
            summary: "Someone other than its controllers creates an object with a status, on a kind that has `/status`.",
            reason: "The API server creates the object without that status.",
            example: "kubectl create -f exported-pool.yaml  # still has its status",
            remedy: "Remove status from the manifest; the controller writes it.",
        }
        SpecViaStatus("spec-via-status", Deny) {
            summary: "A write to `/status` asks for a change of `spec`, labels, annotations, finalizers or owner references.",
            reason: "The API server answers 200 and keeps only the status.",
            example: "kubectl patch mcp worker --subresource=status --type=merge -p '{\"spec\":{\"paused\":true}}'",
            remedy: "Send it to the main resource, without --subresource=status.",
        }
        StatusWriter("status-writer", Deny) {
            summary: "The status changes, and the writer is neither a controller of the kind nor a listed status writer.",
            reason: "Upgrades and alerts act on status as a record of what the controller saw. A forged one can start the next step too early.",
            example: "kubectl patch mcp worker --subresource=status --type=merge -p '{\"status\":{\"readyMachineCount\":6}}'",
            remedy: "Fix the cause and let the controller report it, or list the writer in the statusWriters setting.",
        }
        ConditionsInvalid("conditions-invalid", Deny) {
            summary: "`status.conditions` repeats a type, or has a status other than `True`, `False` or `Unknown`, and the stored one did not have that same fault.",
            reason: "Readers disagree on which repeat counts, and take any other status as not True.",
            example: "status: {conditions: [{type: Available, status: \"yes\"}]}",
            remedy: "Give each type once, with the status \"True\", \"False\" or \"Unknown\".",
        }
        Unreadable("unreadable", Warn) {
            summary: "The request, or a field that a rule needs, cannot be read.",
            reason: "The rules that need the field could not judge it. The other rules still ran.",
            example: "spec: {nodeSelector: worker}",
            remedy: "Give it the form that kubectl explain shows.",
        }
    }
    "MachineConfigPool" {
        PoolConfigurationEmpty("pool-configuration-empty", Deny) {
            summary: "`spec.configuration.name` goes from set to empty. In a stored pool: it is empty while `status.configuration.name` is set.",
            reason: "That name is the pool's target. Without it no node is updated, and the machine-config operator reports the pool as invalid.",
            example: "kubectl replace -f original-pool.yaml",
            remedy: "Keep spec.configuration as it is: use kubectl apply or patch, not replace.",
        }
        PoolConfigurationUnset("pool-configuration-unset", Off) {
            summary: "A pool is created, or found stored, with no `spec.configuration.name`.",
            reason: "The pool has no target until the render controller fills one in. Every custom pool is born that way, so the rule is off unless you ask for it.",
            example: "kubectl create -f infra-pool.yaml  # has only the two selectors",
            remedy: "Name a rendered MachineConfig, or set this rule to off to let the render controller choose it.",
        }
        PoolConfigurationEdited("pool-configuration-edited", Warn) {
            summary: "Someone other than a controller points `spec.configuration.name` at another name.",
            reason: "The render controller will put it back, perhaps after nodes have begun to reboot.",
            example: "kubectl patch mcp worker --type=merge -p '{\"spec\":{\"configuration\":{\"name\":\"rendered-worker-old\"}}}'",
            remedy: "Change the MachineConfigs instead.",
        }
        PoolMaxUnavailableInvalid("pool-max-unavailable-invalid", Deny) {
            summary: "`spec.maxUnavailable` is negative, or a string other than digits and `%`.",
            reason: "The API server stores it, and the pool stops syncing.",
            example: "spec: {maxUnavailable: \"3\"}",
            remedy: "Use a whole number without quotes, or a whole percentage such as \"10%\".",
        }
        PoolMaxUnavailableZero("pool-max-unavailable-zero", Warn) {
            summary: "`spec.maxUnavailable` is `0` or `\"0%\"`.",
            reason: "The controller treats it as 1, so nodes still drain and reboot.",
            example: "spec: {maxUnavailable: 0}",
            remedy: "To stop updates, set spec.paused to true.",
        }
        PoolQuorum("pool-quorum", Warn) {
            summary: "On `master`, the limit is above 1 and above (n - 1) / 2, where n is the stored `machineCount`, or 3.",
            reason: "etcd needs more than half of the control plane to be up.",
            example: "kubectl patch mcp master --type=merge -p '{\"spec\":{\"maxUnavailable\":2}}'",
            remedy: "Set it to 1, or remove it.",
        }
        PoolSelectorInvalid("pool-selector-invalid", Deny) {
            summary: "`spec.nodeSelector` or `spec.machineConfigSelector` has a bad operator, number of values or label syntax.",
            reason: "The controller matches each node against every pool, so one bad nodeSelector stops them all.",
            example: "spec: {nodeSelector: {matchExpressions: [{key: zone, operator: In}]}}",
            remedy: "Write a valid label selector.",
        }
        PoolSelectorEmpty("pool-selector-empty", Warn) {
            summary: "`spec.nodeSelector` is absent or empty.",
            reason: "In a pool, an empty selector selects no node.",
            example: "spec: {nodeSelector: {}}",
            remedy: "Select a role, such as matchLabels: {node-role.kubernetes.io/infra: \"\"}.",
        }
        PoolStatusCounts("pool-status-counts", Deny) {
            summary: "A count is negative or above `machineCount`; ready plus unavailable is above it; or `Updated=True` while not every node is updated and ready.",
            reason: "No set of nodes gives those counts, and an upgrade moves on when a pool says that it is updated.",
            example: "status: {machineCount: 6, updatedMachineCount: 7}",
            remedy: "Compute the counts and Updated from one list of the pool's nodes.",
        }
        PoolStatusConfiguration("pool-status-configuration", Deny) {
            summary: "`status.configuration.name` moves to a name other than the spec's, or before every node is updated and ready. From empty, any name is fine.",
            reason: "It records what every node has reached, and the operator finishes an upgrade on its word.",
            example: "status: {configuration: {name: rendered-worker-new}, machineCount: 6, updatedMachineCount: 5}",
            remedy: "Copy spec.configuration once all nodes are updated and ready.",
        }
    }
    "ClusterVersion" {
        UpdateInvalid("update-invalid", Deny) {
            summary: "`spec.desiredUpdate` has none of `version`, `image`, `architecture` and `acceptRisks`, or `version` is not a semantic version.",
            reason: "The API server stores it, and the version operator reports the ClusterVersion as invalid.",
            example: "spec: {desiredUpdate: {version: v4.19}}",
            remedy: "Give a full version such as 4.19.2, or remove spec.desiredUpdate.",
        }
        UpdateMismatch("update-mismatch", Deny) {
            summary: "The status knows `spec.desiredUpdate.image` as a version other than `spec.desiredUpdate.version`.",
            reason: "Patching only the version leaves the last update's image behind, and no update starts.",
            example: "kubectl patch clusterversion version --type=merge -p '{\"spec\":{\"desiredUpdate\":{\"version\":\"4.18.9\"}}}'  # image is still 4.18.5's",
            remedy: "Set the matching image too, or set image to null.",
        }
        UpdateUnlisted("update-unlisted", Warn) {
            summary: "A version with no image is neither current nor in `status.availableUpdates`, or an image with no version is unknown to the status.",
            reason: "The operator cannot resolve such a version, and statusguard cannot check such an image. The list may be about to change, so this only warns.",
            example: "spec: {desiredUpdate: {version: 4.19.7}}  # not offered in this channel",
            remedy: "Choose from oc adm upgrade, or give both version and image.",
        }
        UpdateDowngrade("update-downgrade", Deny) {
            summary: "The target is below the current version, even with `force`. Going back to the previous version within one minor is allowed, and so is any target that the status offers.",
            reason: "Stored data and APIs are migrated forwards only, so a downgrade can leave the cluster beyond repair.",
            example: "oc adm upgrade --force --allow-explicit-upgrade --to-image \"$OLDER_RELEASE\"",
            remedy: "Choose a newer version from oc adm upgrade, or restore an etcd backup to go back.",
        }
        UpdateSkipsMinor("update-skips-minor", Deny) {
            summary: "The target is more than one minor ahead of the current version, or of the last completed one, and the status does not offer it. From 4.22 or later to 5.0 is one step.",
            reason: "Each minor release migrates from the one before it.",
            example: "spec: {desiredUpdate: {version: 4.20.1}}  # the cluster is at 4.18.5",
            remedy: "Update one minor at a time, and let each update complete.",
        }
        UpdateBlocked("update-blocked", Warn) {
            summary: "The target is a later minor while `Upgradeable=False`.",
            reason: "An operator has said that the next minor is unsafe. Without force, the version operator refuses the update.",
            example: "spec: {desiredUpdate: {version: 4.19.2}}  # at 4.18.5, with Upgradeable=False",
            remedy: "Resolve that first; oc adm upgrade shows the details.",
        }
        UpdateForced("update-forced", Warn) {
            summary: "`spec.desiredUpdate.force` is set.",
            reason: "The release's signature and the update's preconditions are not checked.",
            example: "oc adm upgrade --force --to 4.19.2",
            remedy: "Remove force, unless you have verified the release yourself.",
        }
        UpdateImageTag("update-image-tag", Warn) {
            summary: "`spec.desiredUpdate.image` has no digest.",
            reason: "Signatures are made for digests, so a tag cannot be verified.",
            example: "spec: {desiredUpdate: {image: \"registry.example/release:4.18.9\"}}",
            remedy: "Use the form NAME@sha256:DIGEST, from oc adm release info.",
        }
        VersionOverrides("version-overrides", Warn) {
            summary: "An entry of `spec.overrides` with `unmanaged: true` is added, or switched on.",
            reason: "The version operator stops managing that object, and blocks minor updates.",
            example: "spec: {overrides: [{group: apps, kind: Deployment, namespace: demo, name: demo, unmanaged: true}]}",
            remedy: "Remove the override before the next update.",
        }
        VersionClusterId("version-cluster-id", Deny) {
            summary: "`spec.clusterID` is set to something other than an RFC 4122 version 4 UUID.",
            reason: "The version operator reports the ClusterVersion as invalid, and cannot ask for updates.",
            example: "spec: {clusterID: my-cluster}",
            remedy: "Keep the cluster's id, or make a new one with uuidgen -r.",
        }
        VersionHistory("version-history", Deny) {
            summary: "The newest stored entry of `status.history` is gone, or was `Completed` and no longer is.",
            reason: "Update preconditions read the history to learn which release the cluster has reached.",
            example: "kubectl patch clusterversion version --subresource=status --type=merge -p '{\"status\":{\"history\":[]}}'",
            remedy: "Add new entries in front, and prune only older ones.",
        }
        VersionDesired("version-desired", Deny) {
            summary: "`status.desired` moves to a release that the history lacks, or to the requested release while the status refuses that update.",
            reason: "Clients take it as the running release. If it follows a refused request, a retry is told that the cluster is already there.",
            example: "status: {desired: {version: 4.3.13}, conditions: [{type: ReleaseAccepted, status: \"False\"}]}",
            remedy: "Move it only to an accepted release that has a history entry.",
        }
    }
}
