//! A small cluster to plan changes to.

use serde_json::{Value, json};
use statusguard_offline::{Change, Part, Plan, PoolChange, Purpose, Update};
use statusguard_testkit::configs::{self, ROLE, config, ignition};
use statusguard_testkit::fixtures::{daemon_report, node, pool};
use statusguard_testkit::merged;

use crate::{between, dump, pool_named, source};

/// A spec with these files.
pub fn files(paths: &[&str]) -> Value {
    configs::files(paths.iter().map(|path| configs::file(path, "on")).collect())
}

pub fn ssh_key(key: &str) -> Value {
    ignition(json!({"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": [key]}]}}))
}

pub fn rendered(name: &str, spec: Value) -> Value {
    let spec = merged(json!({"osImageURL": "os:1"}), spec);
    merged(config(name, "", spec), json!({"metadata": {"labels": null}}))
}

/// The manifest that sets some fields of an object.
pub fn patch(kind: &str, name: &str, fields: Value) -> Value {
    let api_version = if kind == "Node" { "v1" } else { "machineconfiguration.openshift.io/v1" };
    merged(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), fields)
}

pub struct Cluster(pub Vec<Value>);

impl Cluster {
    /// The workers `a`, `b` and `c` have `/etc/base`. The infra node `i` has `/etc/tuning` too.
    pub fn at_rest() -> Self {
        let pool = |name: &str, nodes: usize, sources: Value| {
            let selector = json!({
                "matchLabels": null,
                "matchExpressions": [{"key": ROLE, "operator": "In", "values": ["worker", name]}],
            });
            let target = json!({"name": format!("rendered-{name}-1"), "source": sources});
            let spec = json!({"configuration": target, "machineConfigSelector": selector, "maxUnavailable": 2});
            merged(
                pool(name),
                json!({"spec": spec, "status": {"machineCount": nodes, "configuration": target}}),
            )
        };
        let node = |name, role| {
            let at = format!("rendered-{role}-1");
            let done = daemon_report(&[("currentConfig", &at), ("desiredConfig", &at)]);
            merged(node(name, &["worker", role]), done)
        };
        let selector = json!({"matchLabels": {ROLE: "master"}, "matchExpressions": null});
        let only_masters = json!({"spec": {"machineConfigSelector": selector}});
        Self(vec![
            pool("worker", 3, json!([{"name": "00-worker"}])),
            pool("infra", 1, json!([{"name": "00-worker"}, {"name": "50-tuning"}])),
            config("00-worker", "worker", files(&["/etc/base"])),
            config("50-tuning", "infra", files(&["/etc/tuning"])),
            rendered("rendered-worker-1", files(&["/etc/base"])),
            rendered("rendered-infra-1", files(&["/etc/base", "/etc/tuning"])),
            node("a", "worker"),
            node("b", "worker"),
            node("c", "worker"),
            node("i", "infra"),
            merged(pool("master", 0, json!([{"name": "00-master"}])), only_masters),
            config("00-master", "master", files(&["/etc/base"])),
            rendered("rendered-master-1", files(&["/etc/base"])),
        ])
    }

    /// `worker` has a new target, with `/etc/late` from `70-late`, which no node has yet.
    pub fn with_a_pending_file() -> Self {
        Self::at_rest()
            .with(config("70-late", "worker", files(&["/etc/late"])))
            .with(rendered("rendered-worker-2", files(&["/etc/base", "/etc/late"])))
            .edit("worker", json!({"spec": {"configuration": {"name": "rendered-worker-2"}}}))
            .without(|object| ["infra", "i"].iter().any(|name| object["metadata"]["name"] == *name))
    }

    pub fn with(mut self, object: Value) -> Self {
        self.0.push(object);
        self
    }

    pub fn without(mut self, is_left_out: impl Fn(&Value) -> bool) -> Self {
        self.0.retain(|object| !is_left_out(object));
        self
    }

    pub fn edit(mut self, name: &str, fields: Value) -> Self {
        let object = self.0.iter_mut().find(|object| object["metadata"]["name"] == name).unwrap();
        *object = merged(object.take(), fields);
        self
    }

    pub fn plan(&self, update: Update, applied: &[Value], deleted: &[Value]) -> Plan {
        let mut change = Change::new(Purpose::Plan, &Default::default(), update);
        for (part, objects) in [(Part::Applied, applied), (Part::Deleted, deleted)] {
            if !objects.is_empty() {
                assert_eq!(change.read(part, [Ok(source(objects))], &[]), []);
            }
        }
        change.plan(Some(&dump(&self.0)), &[])
    }

    pub fn sync(&self, old: &[Value], new: &[Value]) -> Plan {
        between(old, new).plan(Some(&dump(&self.0)), &[])
    }

    pub fn apply(&self, manifests: &[Value]) -> Plan {
        self.plan(Update::Merge, manifests, &[])
    }

    pub fn delete(&self, kind: &str, name: &str) -> Plan {
        self.plan(Update::Merge, &[], &[patch(kind, name, json!({}))])
    }
}

pub fn change_to<'a>(plan: &'a Plan, pool: &str) -> &'a PoolChange {
    assert_eq!(plan.errors, []);
    pool_named(plan, pool).change.as_ref().unwrap()
}
