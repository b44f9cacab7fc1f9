//! Forces a write through, and plays the render controller, for the tests of what comes next.

use serde_json::{Value, from_value, json};
use statusguard::pool::MachineConfigPool;
use statusguard_core::Release;
use statusguard_core::config::{MachineConfig, Merged, Overrides, selected};
use statusguard_core::release::{Fact, Holds};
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
        self.objects.retain(|object| !is_written(object));
        if sent.is_null() {
            return self;
        }
        let generation = stored["metadata"]["generation"].as_u64().unwrap_or(0);
        sent["metadata"]["generation"] =
            (generation + u64::from(sent["spec"] != stored["spec"])).into();
        self.with(sent)
    }

    /// The cluster once each pool has a new target, or has said that it cannot render. No node
    /// has moved. Of the sources, only their storage and FIPS reach a new target.
    pub fn rendered(mut self) -> Self {
        for pool in self.all::<MachineConfigPool>("MachineConfigPool") {
            let name = pool.metadata.name.clone().unwrap();
            let configs = self.all::<MachineConfig>("MachineConfig");
            let target = self.target_of(&name);
            let Some(target) = configs.iter().find(|config| config.name() == target) else {
                continue;
            };
            let (sources, release) =
                (selected(&pool.spec.unmodelled, &configs), Release::of_rendered(target));
            let merges =
                Merged::on(release, sources.clone()).ok().zip(Merged::from_rendered(target).ok());
            let is_reconcilable = merges.map(|(next, current)| {
                next.check_reconcilable(&current, Overrides::default()).is_ok()
            });
            self = match (is_reconcilable, Fact::RenderingChecksReconcilable.on(release)) {
                (Some(true), _) => self,
                (Some(false), Holds::No) => self.retargeted(&name, target, &sources),
                _ => self.patched(&name, json!({"status": {"conditions": [{"type": "RenderDegraded", "status": "True"}]}})),
            };
        }
        self
    }

    fn retargeted(self, pool: &str, old: &MachineConfig, sources: &[&MachineConfig]) -> Self {
        let name = format!("{}-next", old.name());
        let mut target = merged(json!(old), json!({"metadata": {"name": name, "generation": 1}}));
        for list in ["disks", "filesystems", "directories"] {
            let of = |source: &&MachineConfig| {
                json!(source)["spec"]["config"]["storage"][list].as_array().cloned()
            };
            target["spec"]["config"]["storage"][list] =
                sources.iter().filter_map(of).flatten().collect();
        }
        target["spec"]["fips"] = sources.iter().any(|source| source.spec.fips == Some(true)).into();
        let names = Value::from_iter(sources.iter().map(|source| json!({"name": source.name()})));
        let patch = json!({
            "spec": {"configuration": {"name": name, "source": names}},
            "status": {"updatedMachineCount": 0},
        });
        self.with(target).patched(pool, patch)
    }

    /// Those that the controller could not read are left out.
    fn all<T: serde::de::DeserializeOwned>(&self, kind: &str) -> Vec<T> {
        let objects = self.objects.iter().filter(|object| object["kind"] == kind);
        objects.filter_map(|object| from_value(object.clone()).ok()).collect()
    }
}
