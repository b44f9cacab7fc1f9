//! Forces a write through, and plays the render controller, for the tests of what comes next.

use serde_json::{Value, json};
use statusguard_core::model::{self, Counting, Failure, History, Question};
use statusguard_testkit::configs::ROLE;
use statusguard_testkit::{Write, merged};

use crate::cluster::FakeCluster;

impl FakeCluster {
    /// The cluster once the API server has stored the write.
    pub fn after(mut self, write: &Write) -> Self {
        let (stored, mut sent) = (&write.request["oldObject"], write.request["object"].clone());
        let is_written = |object: &Value| {
            object["kind"] == write.request["kind"]["kind"]
                && object["metadata"]["name"] == write.request["name"]
        };
        self.last_write = Some((self.objects.clone(), write.clone()));
        self.objects.retain(|object| !is_written(object));
        if sent.is_null() {
            return self;
        }
        let generation = stored["metadata"]["generation"].as_u64().unwrap_or(0);
        sent["metadata"]["generation"] =
            (generation + u64::from(sent["spec"] != stored["spec"])).into();
        self.with(sent)
    }

    /// The cluster once each pool has a new target, or has said that it cannot render. No node has
    /// moved. Of the sources, only their storage and FIPS reach a new target.
    pub fn rendered(mut self) -> Self {
        let Some((earlier, write)) = self.last_write.take() else { return self };
        let (kind, name) = (&write.request["kind"], write.request["name"].as_str().unwrap());
        let [before, after] = ["oldObject", "object"].map(|side| {
            Some(&write.request[side]).filter(|it| !it.is_null()).map(Value::to_string)
        });
        let writes = [model::Write {
            group: kind["group"].as_str().unwrap(),
            kind: kind["kind"].as_str().unwrap(),
            name,
            before: before.as_deref(),
            after: after.as_deref(),
        }];
        let question = Question {
            writes: &writes,
            counting: Counting::PoolStatus,
            history: History::Cluster,
            is_unfilled: |_| false,
        };
        for pool in model::forecast(&Self::of(earlier), None, question).pools {
            let Some(Failure::New(cause)) = pool.failure.filter(|_| pool.held_by.is_none()) else {
                continue;
            };
            let name = self.target_of(&pool.name);
            let target = self.objects.iter().find(|object| object["metadata"]["name"] == name);
            let Some(target) = target.cloned() else { continue };
            let is_unchecked = target["metadata"]["annotations"].to_string().contains("\"4.14");
            self = if is_unchecked && cause.contains("running nodes cannot take") {
                self.retargeted(&pool.name, target)
            } else {
                let degraded = json!([{"type": "RenderDegraded", "status": "True"}]);
                self.patched(&pool.name, json!({"status": {"conditions": degraded}}))
            };
        }
        self
    }

    fn retargeted(self, pool: &str, old: Value) -> Self {
        let roles = if pool == "master" { vec![pool] } else { vec!["worker", pool] };
        let sources = Vec::from_iter(self.objects.iter().filter(|object| {
            object["kind"] == "MachineConfig"
                && roles.iter().any(|role| object["metadata"]["labels"][ROLE] == *role)
        }));
        let name = format!("{}-next", self.target_of(pool));
        let mut target = merged(old, json!({"metadata": {"name": name, "generation": 1}}));
        for list in ["disks", "filesystems", "directories"] {
            let lists = sources.iter().map(|source| &source["spec"]["config"]["storage"][list]);
            target["spec"]["config"]["storage"][list] =
                lists.filter_map(Value::as_array).flatten().cloned().collect();
        }
        target["spec"]["fips"] = sources.iter().any(|source| source["spec"]["fips"] == true).into();
        let names = sources.iter().map(|source| json!({"name": source["metadata"]["name"]}));
        let patch = json!({
            "spec": {"configuration": {"name": name, "source": Value::from_iter(names)}},
            "status": {"updatedMachineCount": 0},
        });
        self.with(target).patched(pool, patch)
    }
}
