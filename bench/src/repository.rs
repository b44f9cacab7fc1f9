//! `plan --base` on a fleet's repository, beside the time of Kustomize's own builds.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use statusguard_testkit::find_program;
use tempfile::TempDir;

use crate::command::measure_program;
use crate::{built, percentile, table};

const CLUSTERS: usize = 200;
const FILES: usize = 20_000;
const RUNS: usize = 5;

pub fn run() {
    let Some(kustomize) = find_program("kustomize") else {
        return println!("\nNot measured: this part needs kustomize on PATH.");
    };
    let folder = TempDir::new().unwrap();
    let repository = folder.path().join("repository");
    write_fleet(&repository);
    let overlays =
        Vec::from_iter((0..CLUSTERS).map(|it| repository.join(format!("clusters/{it}"))));
    // The two sides differ by one word, so one side's time stands for each.
    let everything = 2.0 * build_each(&kustomize, &overlays);

    table(
        &format!(
            "plan --base on {CLUSTERS} clusters and {FILES} files, which take {everything:.1} s to build on both sides"
        ),
        "a commit to | renderers run | seconds | peak MiB | share of building everything | times its builds' own time | budget",
    );
    for (name, file, edit, code, budget) in [
        ("one cluster", "clusters/7/config.yaml", ("=1", "=2"), 1, "a share of 0.05"),
        ("no node kind", "base/app-0.yaml", ("replicas: 1", "replicas: 2"), 0, "no renderer"),
        ("the shared base", "base/config.yaml", ("=1", "=2"), 1, "1.3 times"),
    ] {
        let text = fs::read_to_string(repository.join(file)).unwrap();
        fs::write(repository.join(file), text.replace(edit.0, edit.1)).unwrap();
        git(&repository, &["commit", "--quiet", "--all", "--message=edit"]);
        let plan = || {
            let mut plan = Command::new(built("release/statusguard"));
            plan.args(["plan", "--base=HEAD~1", "--fail-on-reboot"]).current_dir(&repository);
            plan
        };
        let copies = TempDir::new().unwrap();
        let builds = copy_builds(&mut plan(), code, &kustomize, copies.path());
        let in_turns = |_| (measure_program(&mut plan(), code), build_each(&kustomize, &builds));
        let ((mut seconds, memory), mut own): ((Vec<_>, Vec<_>), Vec<_>) =
            (0..RUNS).map(in_turns).unzip();
        let seconds = percentile(&mut seconds, 0.5);
        let times = match builds.len() {
            0 => "-".to_owned(),
            _ => format!("{:.2}", seconds / percentile(&mut own, 0.5)),
        };
        println!(
            "| {name} | {} | {seconds:.2} | {:.0} | {:.3} | {times} | {budget} |",
            builds.len(),
            memory[0],
            seconds / everything,
        );
    }
}

/// Runs the plan with a stand-in that keeps what Kustomize is given. It returns each run's folder.
fn copy_builds(plan: &mut Command, code: i32, kustomize: &Path, copies: &Path) -> Vec<PathBuf> {
    let (stand_in, log) = (copies.join("kustomize"), copies.join("runs"));
    let script = format!(
        "#!/bin/sh\ncp -Rln ../. '{}' 2>/dev/null\nbasename \"$PWD\" >>'{}'\nexec '{}' \"$@\"\n",
        copies.display(),
        log.display(),
        kustomize.display()
    );
    fs::write(&stand_in, script).unwrap();
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(&log, "").unwrap();
    let path = format!("{}:{}", copies.display(), std::env::var("PATH").unwrap());
    measure_program(plan.env("PATH", path), code);
    fs::read_to_string(log).unwrap().lines().map(|name| copies.join(name)).collect()
}

/// Each overlay has a base, a config, a patch of the base's config, and its own applications.
fn write_fleet(repository: &Path) {
    let write_folder = |folder: &str, name: &str, apps: usize, more: &str| {
        let folder = repository.join(folder);
        fs::create_dir_all(&folder).unwrap();
        let mut kustomization = String::from("resources:\n- config.yaml\n");
        for index in 0..apps {
            kustomization += &format!("- app-{index}.yaml\n");
            fs::write(
                folder.join(format!("app-{index}.yaml")),
                deployment(&format!("{name}-{index}")),
            )
            .unwrap();
        }
        fs::write(folder.join("config.yaml"), config(name)).unwrap();
        fs::write(folder.join("kustomization.yaml"), kustomization + more).unwrap();
    };
    write_folder("base", "shared", 18, "");
    for cluster in 0..CLUSTERS {
        let patch =
            format!("- {{op: add, path: /spec/kernelArguments/-, value: cluster{cluster}}}");
        let more =
            format!("- ../../base\npatches:\n- target: {{name: 60-shared}}\n  patch: '{patch}'\n");
        write_folder(
            &format!("clusters/{cluster}"),
            &format!("c{cluster}"),
            FILES / CLUSTERS - 2,
            &more,
        );
    }
    git(repository, &["init", "--quiet"]);
    git(repository, &["add", "."]);
    git(repository, &["commit", "--quiet", "--message=fleet"]);
    // As a clone has it.
    git(repository, &["gc", "--quiet"]);
}

fn config(name: &str) -> String {
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 60-{name}
  labels: {{machineconfiguration.openshift.io/role: worker}}
spec:
  kernelArguments: [{name}=1]
"
    )
}

fn deployment(name: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}, namespace: apps}}
spec:
  replicas: 1
  selector: {{matchLabels: {{app: {name}}}}}
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec:
      containers: [{{name: main, image: example.com/{name}}}]
"
    )
}

fn git(repository: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]);
    assert!(git.args(args).current_dir(repository).status().unwrap().success());
}

/// Seconds, on all cores.
fn build_each(kustomize: &Path, folders: &[PathBuf]) -> f64 {
    let (start, next) = (Instant::now(), AtomicUsize::new(0));
    let work = || {
        while let Some(folder) = folders.get(next.fetch_add(1, Ordering::Relaxed)) {
            let mut build = Command::new(kustomize);
            build.arg("build").current_dir(folder);
            assert!(build.stdout(Stdio::null()).status().unwrap().success());
        }
    };
    let cores = std::thread::available_parallelism().unwrap().get();
    std::thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(work))));
    start.elapsed().as_secs_f64()
}
