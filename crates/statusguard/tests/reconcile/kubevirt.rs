use rstest::rstest;
use serde_json::{Value, json};
use statusguard::kubevirt::{KubeVirt, VirtualMachineInstance, count_outdated};
use statusguard_testkit::fixtures::TIME;
use statusguard_testkit::merged;

use crate::typed;

#[rstest]
#[case::old_launcher(json!({}), 1)]
#[case::current_launcher(json!({"status": {"launcherContainerImageVersion": "new"}}), 0)]
#[case::unreported(json!({"status": {"launcherContainerImageVersion": ""}}), 0)]
#[case::not_running(json!({"status": {"phase": "Scheduled"}}), 0)]
#[case::being_deleted(json!({"metadata": {"deletionTimestamp": TIME}}), 0)]
fn outdated(#[case] patch: Value, #[case] count: usize) {
    let running = json!({"status": {"phase": "Running", "launcherContainerImageVersion": "old"}});
    let instance: VirtualMachineInstance = typed(merged(running, patch));
    assert_eq!(count_outdated([&instance], "new", |_| false), count);
    assert_eq!(count_outdated([&instance], "new", |_| true), 1);
}

const PATH: &str = "/status/outdatedVirtualMachineInstanceWorkloads";

#[rstest]
#[case::absent(json!({}), json!([{"op": "add", "path": PATH, "value": 0}]))]
#[case::differs(json!({"outdatedVirtualMachineInstanceWorkloads": 3}), json!([{"op": "test", "path": PATH, "value": 3}, {"op": "replace", "path": PATH, "value": 0}]))]
#[case::equal(json!({"outdatedVirtualMachineInstanceWorkloads": 0}), json!(null))]
#[case::deploying(json!({"phase": "Deploying"}), json!(null))]
#[case::upgrading(json!({"targetDeploymentID": "b"}), json!(null))]
fn the_patch(#[case] status: Value, #[case] expected: Value) {
    let deployed =
        json!({"phase": "Deployed", "observedDeploymentID": "a", "targetDeploymentID": "a"});
    let kubevirt: KubeVirt = typed(json!({"status": merged(deployed, status)}));
    assert_eq!(json!(kubevirt.outdated_count_patch(0)), expected);
}
