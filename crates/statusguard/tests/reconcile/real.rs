use k8s_openapi::api::core::v1::Node;
use serde_json::{Value, json};
use statusguard::kubevirt::{VirtualMachine, VirtualMachineInstance};
use statusguard::operator::ClusterOperator;
use statusguard::pool::{Fleet, MachineConfigPool};
use statusguard::version::ClusterVersion;
use statusguard_testkit::arbitrary::pointers;
use statusguard_testkit::{entries, needs, real};

use crate::{at, typed};

const EDITED_UPSTREAM: &str = "4.16.0-ec2-control-plane-updated-pdb-prohibits-draining";

#[needs("../shared/real")]
#[test]
fn our_counts_are_those_that_openshift_wrote() {
    let folder = real::folder();
    let mut agreeing = 0;
    for moment in entries(&folder.join("openshift")).iter().filter(|m| m.join("mcp.yaml").is_file())
    {
        let pools: Vec<MachineConfigPool> = typed(real::objects(&moment.join("mcp.yaml")).into());
        let nodes: Vec<Node> = typed(real::objects(&moment.join("node.yaml")).into());
        let fleet = Fleet::new(&pools, &nodes).unwrap();
        for pool in &pools {
            let ours = fleet.status(pool, &at(0)).unwrap().unwrap().counts;
            if moment.ends_with(EDITED_UPSTREAM) && pool.name() == "worker" {
                assert_eq!(
                    [ours.machines, ours.updated, ours.ready, ours.unavailable, ours.degraded],
                    [59, 22, 21, 15, 7]
                );
            } else {
                assert_eq!(
                    ours,
                    pool.status.as_ref().unwrap().counts,
                    "{moment:?} {}",
                    pool.name()
                );
                agreeing += 1;
            }
        }
    }
    assert!(agreeing >= 17, "{agreeing}");
}

#[needs("../shared/real")]
#[test]
fn every_real_object_survives_a_read_and_a_write() {
    let folder = real::folder();
    let mut compared = 0;
    for object in real::objects(&folder) {
        let copy = object.clone();
        let written = match object["kind"].as_str().unwrap() {
            "MachineConfigPool" => json!(typed::<MachineConfigPool>(copy)),
            "ClusterVersion" => json!(typed::<ClusterVersion>(copy)),
            "ClusterOperator" => json!(typed::<ClusterOperator>(copy)),
            "VirtualMachine" => json!(typed::<VirtualMachine>(copy)),
            "VirtualMachineInstance" => json!(typed::<VirtualMachineInstance>(copy)),
            _ => continue,
        };
        let leaves = |value: &Value| {
            let all =
                pointers(value).into_iter().map(|at| (value.pointer(&at).unwrap().clone(), at));
            // A null and an absent field are one thing to the API server.
            Vec::from_iter(
                all.filter(|(leaf, _)| !leaf.is_null() && !leaf.is_object() && !leaf.is_array()),
            )
        };
        assert_eq!(leaves(&written), leaves(&object), "{}", object["metadata"]["name"]);
        assert_eq!(written["metadata"]["managedFields"], object["metadata"]["managedFields"]);
        compared += 1;
    }
    assert!(compared > 300, "{compared}");
}
