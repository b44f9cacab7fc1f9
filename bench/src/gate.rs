//! `check` on a large tree beside `grep`, its memory on a List, and how soon it refuses aliases.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use statusguard_testkit::fixtures::{node, operator, pool, version};
use statusguard_testkit::merged;
use tempfile::TempDir;

use crate::command::measure_program;
use crate::{built, percentile, table};

const FILES: usize = 50_000;
const MIB: f64 = 1024.0 * 1024.0;

pub fn run() {
    tree();
    lists();
    aliases();
}

fn yaml(value: &Value) -> String {
    yaml_serde::to_string(value).unwrap()
}

fn list(items: impl Iterator<Item = Value>) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": Value::from_iter(items)})
}

fn check(folder: &Path, args: &[&str], code: i32) -> (f64, f64) {
    measure_program(
        Command::new(built("release/statusguard")).arg("check").args(args).current_dir(folder),
        code,
    )
}

/// As in a must-gather, many objects of other kinds refer to one of ours.
fn pod() -> Value {
    let container =
        json!({"name": "main", "image": "example.com/app:1", "args": vec!["--flag=value"; 40]});
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "a", "ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "n", "uid": "1"}]},
        "spec": {"nodeName": "n", "containers": [container, container]},
    })
}

fn tree() {
    let folder = TempDir::new().unwrap();
    let write = |name: String, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let (pod_text, item) = (yaml(&pod()), yaml(&json!([pod()])));
    for i in 0..FILES {
        write(format!("namespaces/{}/pods/{}/{i}.yaml", i / 500, i / 10), &pod_text);
    }
    write(
        "pods.yaml".into(),
        &format!("apiVersion: v1\nitems:\n{}kind: List\n", item.repeat(100_000_000 / item.len())),
    );
    let nodes = (0..100).map(|i| node(&format!("n{i}"), &["worker"]));
    for (i, object) in
        nodes.chain([pool("master"), pool("worker"), version(), operator()]).enumerate()
    {
        write(format!("cluster-scoped-resources/{i}.yaml"), &yaml(&object));
    }
    let grep = || {
        measure_program(
            Command::new("grep").args(["-rl", "MachineConfigPool", "."]).current_dir(&folder),
            0,
        )
    };
    let runs = Vec::from_iter((0..7).map(|_| (grep().0, check(folder.path(), &["."], 0))));
    let grep = percentile(&mut Vec::from_iter(runs.iter().map(|run| run.0)), 0.5);
    let seconds = percentile(&mut Vec::from_iter(runs.iter().map(|run| run.1.0)), 0.5);
    let memory = runs.iter().map(|run| run.1.1).fold(0.0, f64::max);
    table(
        "check on 50,000 files and a 100 MB list of other kinds",
        "seconds | grep -rl, seconds | ratio (budget 3) | peak MiB (budget 256)",
    );
    println!("| {seconds:.2} | {grep:.2} | {:.2} | {memory:.0} |", seconds / grep);
}

fn lists() {
    table(
        "check on a List of 20,000 pools with a finding each",
        "run | input, MiB | peak MiB | ratio (budget 4)",
    );
    let folder = TempDir::new().unwrap();
    let pools = list(
        (0..20_000).map(|i| merged(pool(&format!("p{i}")), json!({"spec": {"maxUnavailable": 0}}))),
    );
    for (name, text) in [("list.yaml", yaml(&pools)), ("list.json", pools.to_string())] {
        fs::write(folder.path().join(name), &text).unwrap();
        for (args, copies) in
            [(&[name][..], 1), (&[name, "--format=json"], 1), (&[name, "--old", name], 2)]
        {
            let (size, (_, memory)) =
                ((text.len() * copies) as f64 / MIB, check(folder.path(), args, 0));
            println!("| {} | {size:.0} | {memory:.0} | {:.1} |", args.join(" "), memory / size);
        }
    }
}

fn aliases() {
    table(
        "check on a pool whose aliases double at each level",
        "input, bytes | seconds | peak MiB (budget 256)",
    );
    let folder = TempDir::new().unwrap();
    let levels = String::from_iter(
        (0..18).map(|n| format!("  l{0}: &l{0} {{a: *l{n}, b: *l{n}}}\n", n + 1)),
    );
    let text = format!(
        "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\nspec:\n  l0: &l0 {{a: b}}\n{levels}"
    );
    fs::write(folder.path().join("pool.yaml"), &text).unwrap();
    let (seconds, memory) = check(folder.path(), &["pool.yaml"], 2);
    println!("| {} | {seconds:.3} | {memory:.0} |", text.len());
}
