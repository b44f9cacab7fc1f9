//! How the command grows on fleets: many clusters in one repository, and many pools in one cluster.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use statusguard_testkit::configs::{config, file, files};
use statusguard_testkit::fixtures::{node, pool, version};
use statusguard_testkit::merged;
use statusguard_testkit::registries::{digest_set, entry};
use statusguard_testkit::sources::kubelet_config;
use tempfile::TempDir;

use crate::command::measure_program;
use crate::{built, percentile, table};

const RUNS: usize = 9;
const CLEAR: i32 = 0;
const REBOOTS: i32 = 1;

/// For each tenth of the input.
const CLUSTERS: usize = 200;
const POOLS: usize = 30;
const CONFIGS: usize = 100;
const NODES: usize = 500;

pub fn run() {
    table("Fleets", "run | seconds | peak MiB | for ten times the input: time, memory (budget 11)");
    let check = "check new --old old";
    growth("check --old, 2,000 clusters whose folders were renamed", check, renamed_folders);
    growth("check --old, 1,000 configs on 300 pools", check, |folder, tenths| {
        write(folder, "old/pools.yaml", pools(tenths));
        write(folder, "new/configs.yaml", configs(tenths));
    });
    growth("check --old, 1,000 configs that 300 pools all select", check, |folder, tenths| {
        write(folder, "old/pools.yaml", pools(tenths));
        write(folder, "new/configs.yaml", (0..CONFIGS * tenths).map(|n| config_for(n, "worker")));
    });
    growth("check --old, 300 new pools on 5,000 nodes", check, |folder, tenths| {
        write(folder, "old/cluster.yaml", pools(0).chain(nodes(tenths)));
        write(folder, "new/pools.yaml", pools(tenths).skip(2).map(as_manifest));
    });
    growth("plan, 5,000 nodes on 300 pools", "plan old", |folder, tenths| {
        write(folder, "old/cluster.yaml", pools(tenths).chain(nodes(tenths)));
    });
    growth("the same, applying 1,000 configs", "plan old --apply new", |folder, tenths| {
        let base = config("00-base", "worker", json!({}));
        write(folder, "old/cluster.yaml", pools(tenths).chain(nodes(tenths)).chain([base]));
        write(folder, "new/configs.yaml", configs(tenths));
    });
    sources();
    identical_trees();
    table(
        "plan --old --apply on two renders of 5,000 objects",
        "of which MachineConfigs | seconds | to parse alone | ratio (budget 1.5)",
    );
    [100, 1_000, 5_000].into_iter().for_each(renders);
}

/// Each adds to a repository that has nothing else of OpenShift's.
fn sources() {
    fn adding(folder: &Path, objects: impl IntoIterator<Item = Value>) {
        write(folder, "old/app.yaml", [deployment(0)]);
        write(folder, "new/objects.yaml", objects);
    }
    fn pods(n: usize, pool: &str) -> Value {
        kubelet_config(&format!("pods-{n}"), pool, json!({"maxPods": 200 + n}))
    }
    let plan = "plan --old old --apply new";
    growth("plan --old, 300 new pools with a KubeletConfig each", plan, |folder, tenths| {
        let own = (0..POOLS * tenths).map(|n| (n, role(n, tenths))).flat_map(|(n, role)| {
            let label = format!("pools.operator.machineconfiguration.openshift.io/{role}");
            let labelled = merged(pool(&role), json!({"metadata": {"labels": {label: ""}}}));
            [as_manifest(labelled), pods(n, &role)]
        });
        adding(folder, own);
    });
    growth("plan --old, 1,000 configs of as many roles", plan, |folder, tenths| {
        adding(folder, (0..CONFIGS * tenths).map(|n| config_for(n, &format!("role-{n}"))));
    });
    growth("plan --old, 1,000 mirror sets", plan, |folder, tenths| {
        let set = |n| {
            digest_set(
                &format!("set-{n}"),
                [entry(&format!("apps.example/{n}"), &["mirror.example"])],
            )
        };
        adding(folder, (0..CONFIGS * tenths).map(set));
    });
    growth("plan --old, 1,000 KubeletConfigs of one pool", plan, |folder, tenths| {
        adding(folder, (0..CONFIGS * tenths).map(|n| pods(n, "worker")));
    });
}

fn identical_trees() {
    let folder = TempDir::new().unwrap();
    for (side, cluster) in (0..CLUSTERS).flat_map(|n| [("old", n), ("new", n)]) {
        let pods = kubelet_config("pods", "worker", json!({"maxPods": 200 + cluster}));
        let objects =
            (0..10).map(|n| config_for(n, "worker")).chain([pods, as_manifest(pool("infra"))]);
        write(folder.path(), &format!("{side}/{cluster}/nodes.yaml"), objects);
        write(folder.path(), &format!("{side}/{cluster}/apps.yaml"), (0..20).map(deployment));
    }
    let runs = ["plan --old old --apply new", "check new --old old"];
    let [(planned, _), (checked, _)] = in_turns(runs.map(|args| (folder.path(), args, CLEAR)));
    table(
        "Two identical trees of 200 clusters",
        "plan --old, seconds | check --old | ratio (budget 2)",
    );
    println!("| {planned:.3} | {checked:.3} | {:.2} |", planned / checked);
}

fn growth(name: &str, args: &str, fill: fn(&Path, usize)) {
    let folders = [1, 10].map(|tenths| {
        let folder = TempDir::new().unwrap();
        fill(folder.path(), tenths);
        folder
    });
    let [small, large] = in_turns(folders.each_ref().map(|folder| (folder.path(), args, CLEAR)));
    let (time, memory) = (large.0 / small.0, large.1 / small.1);
    println!("| {name} | {:.2} | {:.0} | {time:.1}, {memory:.1} |", large.0, large.1);
}

/// The head edits one config.
fn renders(config_count: usize) {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    for (name, edited) in [("base", "a"), ("head", "b")] {
        let configs = (1..config_count).map(|n| config_for(n, "worker"));
        let edited = config("edited", "worker", files(json!([file("/etc/edited", edited)])));
        let objects = configs.chain([edited]).chain((config_count..5_000).map(deployment));
        let text = write(folder, &format!("{name}.yaml"), objects);
        // In another API group, the same text is parsed and then dropped.
        let foreign = text.replace("machineconfiguration.openshift.io/v1", "example.com/v1");
        fs::write(folder.join(format!("foreign-{name}.yaml")), foreign).unwrap();
    }
    let [(planned, _), (parsed, _)] = in_turns([
        (folder, "plan --old base.yaml --apply head.yaml --fail-on-reboot", REBOOTS),
        (folder, "check foreign-base.yaml foreign-head.yaml", CLEAR),
    ]);
    println!("| {config_count} | {planned:.2} | {parsed:.2} | {:.2} |", planned / parsed);
}

/// The median seconds and memory of each run, which is a folder, arguments and an exit code.
fn in_turns(runs: [(&Path, &str, i32); 2]) -> [(f64, f64); 2] {
    let measure = |(folder, args, exit_code): (&Path, &str, i32)| {
        let mut command = Command::new(built("release/statusguard"));
        measure_program(command.args(args.split(' ')).current_dir(folder), exit_code)
    };
    let rounds = Vec::from_iter((0..RUNS).map(|_| runs.map(measure)));
    [0, 1].map(|place| {
        let (mut seconds, mut memory): (Vec<_>, Vec<_>) =
            rounds.iter().map(|round| round[place]).unzip();
        (percentile(&mut seconds, 0.5), percentile(&mut memory, 0.5))
    })
}

fn write(folder: &Path, name: &str, objects: impl IntoIterator<Item = Value>) -> String {
    let documents = objects.into_iter().map(|object| yaml_serde::to_string(&object).unwrap());
    let (path, text) = (folder.join(name), Vec::from_iter(documents).join("---\n"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, &text).unwrap();
    text
}

/// No two clusters are alike, and every path is an equally good partner.
fn renamed_folders(folder: &Path, tenths: usize) {
    for cluster in 0..CLUSTERS * tenths {
        for (side, patch) in [("old", cluster), ("new", cluster + 1)] {
            let update = json!({"spec": {"desiredUpdate": {"version": format!("4.18.{patch}")}}});
            let objects = [merged(version(), update), pool("infra")].map(as_manifest);
            write(folder, &format!("{side}/{side}-{cluster}/cluster.yaml"), objects);
        }
    }
}

fn as_manifest(object: Value) -> Value {
    let metadata = json!({"resourceVersion": null, "generation": null, "creationTimestamp": null});
    merged(object, json!({"metadata": metadata, "spec": {"configuration": null}, "status": null}))
}

fn role(n: usize, tenths: usize) -> String {
    format!("role-{}", n % (POOLS * tenths))
}

fn pools(tenths: usize) -> impl Iterator<Item = Value> {
    let custom = (0..POOLS * tenths).map(move |n| pool(&role(n, tenths)));
    [pool("master"), pool("worker")].into_iter().chain(custom)
}

fn nodes(tenths: usize) -> impl Iterator<Item = Value> {
    (0..NODES * tenths).map(move |n| node(&format!("node-{n}"), &["worker", &role(n, tenths)]))
}

fn configs(tenths: usize) -> impl Iterator<Item = Value> {
    (0..CONFIGS * tenths).map(move |n| config_for(n, &role(n, tenths)))
}

fn config_for(n: usize, role: &str) -> Value {
    config(&format!("50-{n}"), role, files(json!([file(&format!("/etc/{n}.conf"), "text")])))
}

fn deployment(n: usize) -> Value {
    let (name, labels) = (format!("app-{n}"), json!({"app": format!("app-{n}")}));
    let container = json!({"name": name, "image": "registry.example/app:1", "args": ["--serve"]});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": "apps"},
        "spec": {"replicas": 2, "selector": {"matchLabels": labels}, "template": template},
    })
}
