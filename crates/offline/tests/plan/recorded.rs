//! Plans held to what OpenShift's own controllers did.

use std::collections::BTreeMap;

use serde_json::json;
use statusguard_offline::{Plan, PoolChange, Update};
use statusguard_testkit::scenes::{self, Scene};
use statusguard_testkit::{entries, needs, real};

use crate::cluster::Cluster;

fn changes(plan: &Plan) -> impl Iterator<Item = (&str, &PoolChange)> {
    assert_eq!(plan.errors, []);
    plan.pools.iter().map(|pool| (pool.name.as_str(), pool.change.as_ref().unwrap()))
}

fn pools_where(plan: &Plan, holds: fn(&PoolChange) -> bool) -> Vec<&str> {
    changes(plan).filter(|(_, change)| holds(change)).map(|(name, _)| name).collect()
}

#[test]
fn each_scene_ends_as_it_did() {
    for Scene { case, cluster, outcome, .. } in scenes::of_openshift() {
        let (name, request, cluster) = (&case.name, &case.review["request"], Cluster(cluster));
        let plan = match request["operation"].as_str() {
            Some("DELETE") => cluster.plan(Update::Replace, &[], &[request["oldObject"].clone()]),
            _ => cluster.plan(Update::Replace, &[request["object"].clone()], &[]),
        };
        let counts = changes(&plan).map(|(pool, change)| (pool, change.machine_count));
        let planned = json!({
            "machineCount": BTreeMap::from_iter(counts),
            "retargeted": pools_where(&plan, |change| change.retargeted != Some(false)),
            "renderDegraded": pools_where(&plan, |change| change.render_fails),
        });
        // No version operator ran in the scenes, so no update reached a pool.
        let is_update = request["kind"]["kind"] == "ClusterVersion";
        let fields = planned.as_object().unwrap().iter();
        for (field, planned) in fields.filter(|(field, _)| !is_update || *field != "retargeted") {
            assert_eq!(planned, &outcome[field], "{name}: {field}");
        }

        // A plan knows of no orphaning delete, nor of nodes that beat the render controller to a
        // pool's edited target.
        let is_beyond_a_plan = request["options"]["propagationPolicy"] == "Orphan"
            || request["object"]["spec"]["configuration"]
                != request["oldObject"]["spec"]["configuration"]
                && request["operation"] == "UPDATE";
        let is_stranded = outcome["nodesNamingNoConfig"][0].is_string();
        let rules = ["config-missing", "config-in-use", "pool-in-use"];
        let is_told = plan.findings.iter().any(|found| rules.contains(&found.finding.rule.id()));
        assert!(is_beyond_a_plan || !is_stranded || is_told, "{name}");
    }
}

#[needs("../shared/real")]
#[test]
fn on_real_clusters_an_unchanged_config_retargets_nothing_and_a_lost_one_does() {
    let folder = real::folder();
    let mut dumps = entries(&folder.join("openshift"));
    dumps.retain(|dump| dump.join("mc.yaml").exists());
    assert!(!dumps.is_empty());
    for dump in dumps {
        let cluster = ["mc.yaml", "mcp.yaml", "node.yaml"].map(|f| real::objects(&dump.join(f)));
        let (configs, cluster) = (cluster[0].clone(), Cluster(cluster.concat()));
        for update in [Update::Merge, Update::Replace] {
            let plan = cluster.plan(update, &configs, &[]);
            assert_eq!(pools_where(&plan, |change| change.retargeted == Some(false)).len(), 2);
            let whole = plan.change.unwrap();
            assert_eq!(whole.summary, ["This change reboots no node."]);
            assert_eq!(whole.warnings, [""; 0]);
        }
        let plan = cluster.delete("MachineConfig", "99-worker-ssh");
        assert_eq!(pools_where(&plan, |change| change.retargeted == Some(true)), ["worker"]);
    }
}
