//! The writes to measure.

use serde_json::{Value, json};
use statusguard_testkit::fixtures::{self, TIME, condition, release, visit};
use statusguard_testkit::other_kinds::built_in;
use statusguard_testkit::{Write, merged, real, shared};

pub struct Workload {
    /// The kind and the sort of write.
    pub group: String,
    pub write: Write,
}

pub fn origin() -> &'static str {
    if shared("real").is_some() { "real objects" } else { "generated objects" }
}

fn objects() -> Vec<Value> {
    let Some(folder) = shared("real") else {
        let others =
            [fixtures::kubevirt("VirtualMachine"), fixtures::kubevirt("VirtualMachineInstance")];
        let sized = [pool(7), pool(14), operator(6), operator(80), version(2), version(150)];
        return sized.into_iter().chain(others.map(with_devices)).collect();
    };
    let mut objects = real::objects(&folder);
    objects.retain(|object| object["kind"] != "Node" && object["status"].is_object());
    // Nothing is denied on an object that is being deleted.
    objects.retain(|object| object["metadata"]["deletionTimestamp"].is_null());
    objects
}

fn many(count: usize, entry: impl Fn(usize) -> Value) -> Value {
    (0..count).map(entry).collect()
}

fn pool(sources: usize) -> Value {
    let source = |i| json!({"apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfig", "name": format!("{i}-worker-generated")});
    let section = json!({"configuration": {"source": many(sources, source)}});
    merged(fixtures::pool("worker"), json!({"spec": section, "status": section}))
}

fn operator(related: usize) -> Value {
    let object = |i| json!({"group": "apps", "name": format!("operand-{i}"), "namespace": "openshift-demo", "resource": "deployments"});
    merged(fixtures::operator(), json!({"status": {"relatedObjects": many(related, object)}}))
}

fn with_devices(object: Value) -> Value {
    let disks = many(12, |i| json!({"disk": {"bus": "virtio"}, "name": format!("disk-{i}")}));
    merged(object, json!({"spec": {"domain": {"devices": {"disks": disks}}}}))
}

/// With 150 conditional updates, an update of it is a request of about 330 KB.
pub fn version(conditional_updates: usize) -> Value {
    let text = "Clusters with this configuration may be affected by a known issue. ".repeat(3);
    let risk = json!({"name": "KnownIssue", "message": text, "url": "https://example.com/issue", "matchingRules": [{"type": "Always"}]});
    let update = |i| {
        let condition = merged(condition("Recommended", "False"), json!({"message": text}));
        json!({"release": release(&format!("4.19.{}", i + 3)), "risks": [risk, risk], "conditions": [condition]})
    };
    merged(
        fixtures::version(),
        json!({"status": {"conditionalUpdates": many(conditional_updates, update)}}),
    )
}

/// No dump has the full history of a cluster that has been updated for years.
fn old_cluster() -> Value {
    let history = many(100, |i| visit(&format!("4.18.{}", 99 - i), "Completed"));
    merged(
        fixtures::version(),
        json!({"status": {"history": history, "desired": release("4.18.99")}}),
    )
}

/// A condition changes, and so does whatever else makes this kind's status rules run.
pub fn status_write(stored: &Value) -> Write {
    let mut sent = stored.clone();
    let status = &mut sent["status"];
    match status["conditions"].as_array_mut().and_then(|conditions| conditions.last_mut()) {
        Some(last) => {
            *last = merged(last.take(), json!({"message": "Progress", "lastTransitionTime": TIME}))
        }
        None => status["conditions"] = json!([condition("Ready", "False")]),
    }
    if stored["kind"] == "MachineConfigPool" {
        status["degradedMachineCount"] = status["machineCount"].clone();
    }
    if let Some(history) = status.get_mut("history").and_then(Value::as_array_mut) {
        history.insert(0, visit("4.99.0", "Partial"));
        status["desired"] = release("4.99.0");
    }
    Write::put(stored.clone(), sent).as_status_report()
}

fn admin_edit(stored: &Value) -> Write {
    // The last conditional update is the dearest to look up.
    let offers = stored["status"]["conditionalUpdates"].as_array();
    let target = offers
        .and_then(|all| all.last())
        .map_or(&stored["status"]["desired"], |last| &last["release"]);
    let patch = match stored["kind"].as_str().unwrap() {
        "MachineConfigPool" => json!({"spec": {"maxUnavailable": 1}}),
        "ClusterVersion" => {
            json!({"spec": {"desiredUpdate": {"version": target["version"], "image": target["image"], "force": null}}})
        }
        "VirtualMachine" => json!({"spec": {"runStrategy": "Halted"}}),
        _ => json!({"metadata": {"labels": {"team": "platform"}}}),
    };
    Write::patch(stored.clone(), patch)
}

fn denial(stored: &Value) -> Write {
    let mut sent = status_write(stored).request["object"].take();
    if stored["kind"] == "ClusterVersion" {
        sent["spec"]["desiredUpdate"] = merged(release("4.1.0"), json!({"force": true}));
    }
    Write::put(stored.clone(), sent)
}

pub fn all() -> Vec<Workload> {
    type Build = fn(&Value) -> Write;
    let sorts: [(&str, Build); 3] =
        [("status write", status_write), ("admin's edit", admin_edit), ("denial", denial)];
    let mut workloads = Vec::new();
    for object in objects().into_iter().chain([old_cluster()]) {
        for (sort, write) in sorts {
            // The meter traps on a host call. Of these writes, only an update request needs one.
            let asks_for_update = object["kind"] == "ClusterVersion" && sort != "status write";
            let settings =
                json!({"lookups": !asks_for_update, "rules": {"pool-configuration-unset": "deny"}});
            let write = write(&object).under(settings);
            let verdict = statusguard_core::review_payload(&write.payload(), None);
            assert_eq!(verdict.allowed, sort != "denial", "{sort}: {verdict:?}");
            workloads.push(Workload {
                group: format!("{}, {sort}", object["kind"].as_str().unwrap()),
                write,
            });
        }
    }
    workloads
        .sort_by_cached_key(|workload| (workload.group.clone(), workload.write.payload().len()));
    workloads
}

/// Writes with no finding, on generated objects. The meter traps on a host call, so a lookup
/// would end the run.
pub fn other_kinds() -> Vec<Workload> {
    let settings = json!({"lookups": true, "otherKinds": [{"group": "*", "kind": "*"}]});
    let conditions = json!({"status": {"conditions": [condition("Ready", "True")]}});
    let mut workloads = Vec::new();
    for kind in ["Pod", "Deployment"] {
        let stored = merged(built_in(kind).stored(), conditions.clone());
        let unready = json!({"status": {"conditions": [condition("Ready", "False")]}});
        let new = merged(built_in(kind).tuned("demo"), json!({"status": {}}));
        for (sort, write) in [
            ("creation", Write::create(new)),
            ("status write", Write::patch(stored.clone(), unready).on_status()),
            ("admin's edit", admin_edit(&stored)),
        ] {
            let write = write.under(settings.clone());
            assert_eq!(statusguard_core::review_payload(&write.payload(), None).findings, []);
            workloads.push(Workload { group: format!("{kind}, {sort}"), write });
        }
    }
    workloads
}
