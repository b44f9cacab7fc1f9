//! Whatever a manifest leaves out, what the server puts in its place is no finding.

use serde_json::{Value, json};
use statusguard_testkit::arbitrary::pointers;
use statusguard_testkit::merged;
use statusguard_testkit::other_kinds::Sample;

use super::server::{Destination, Server, Verb};

/// Clients that are still in use were built before these, and lose them from a full copy too.
const NEWER_FIELDS: &[&str] = &[
    "allocateLoadBalancerNodePorts",
    "completionMode",
    "internalTrafficPolicy",
    "ipMode",
    "persistentVolumeClaimRetentionPolicy",
    "podReplacementPolicy",
];

/// Stores an object that has no field at its default, and sends it back without each field in
/// turn, by the route that drops that field. Gives the number of writes.
pub fn check(server: &Server, sample: &Sample) -> usize {
    let manifest = sample.tuned("tuned");
    let path = server.store(sample, &manifest);
    let stored = server.stored(&path);
    let version = json!({"resourceVersion": stored["metadata"]["resourceVersion"]});
    let manifest = merged(manifest, json!({"metadata": version, "status": sample.status}));
    let is_newer = |field: &str| NEWER_FIELDS.contains(&field.rsplit('/').next().unwrap());

    let mut writes = 0;
    for (route, half) in [(Destination::Status, "/spec"), (Destination::Main, "/status")] {
        // The main resource refuses many a manifest that lacks what the server added to its spec.
        let whole = match route {
            Destination::Status => manifest.clone(),
            Destination::Main => merged(manifest.clone(), json!({"spec": stored["spec"]})),
        };
        for field in pointers(&manifest).iter().filter(|field| field.starts_with(half)) {
            let originals = [Some(&whole), is_newer(field).then_some(&stored)];
            for sent in originals.into_iter().flatten().filter_map(|object| without(object, field))
            {
                let answer =
                    server.send(Verb::Put, &format!("{}?dryRun=All", route.of(&path)), &sent);
                assert!(answer.rules().is_empty(), "{path} without {field}: {:?}", answer.warnings);
                writes += 1;
            }
        }
    }
    writes
}

/// `None` for an entry of a list, which no client leaves out by accident.
fn without(object: &Value, field: &str) -> Option<Value> {
    let (mut object, (parent, key)) = (object.clone(), field.rsplit_once('/')?);
    object.pointer_mut(parent)?.as_object_mut()?.remove(key)?;
    Some(object)
}
