//! `--live`, against servers and proxies on loopback that behave as a test says.

mod discovery;
mod kubeconfigs;
mod lists;
mod mock;
mod needs;
mod proxies;
mod saved;

use std::time::Duration;

use serde_json::{Value, json};
use statusguard_testkit::Run;
use tempfile::TempDir;

use self::mock::Mock;
use crate::{run, statusguard};

fn kubeconfig(cluster: Value, user: Value) -> Value {
    json!({
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    })
}

/// Runs `plan --live` with these files as `KUBECONFIG`, and with no other variables than `env`.
fn plan_with(files: &[&[u8]], env: &[(&str, &str)]) -> Run {
    let folder = TempDir::new().unwrap();
    let paths = files.iter().enumerate().map(|(index, text)| {
        let path = folder.path().join(index.to_string());
        std::fs::write(&path, text).unwrap();
        path
    });
    let mut command = statusguard("plan --live --format=json");
    command.env("KUBECONFIG", std::env::join_paths(paths).unwrap()).envs(env.iter().copied());
    run(command.timeout(Duration::from_secs(60)))
}

fn plan(cluster: Value, user: Value, env: &[(&str, &str)]) -> Run {
    plan_with(&[kubeconfig(cluster, user).to_string().as_bytes()], env)
}

/// Runs a command against the mock, with these settings, and this manifest on standard input.
fn run_live(server: &Mock, args: &str, settings: Value, manifest: &Value) -> Run {
    let folder = TempDir::new().unwrap();
    let mut command = statusguard(&format!("{args} --live --format=json"));
    let config = kubeconfig(json!({"server": server.url()}), json!({}));
    for (flag, content) in [("--kubeconfig", config), ("--settings", settings)] {
        let path = folder.path().join(flag);
        std::fs::write(&path, content.to_string()).unwrap();
        command.arg(flag).arg(path);
    }
    run(command.write_stdin(manifest.to_string()).timeout(Duration::from_secs(60)))
}

#[track_caller]
fn assert_read(run: &Run) {
    assert_eq!(run.code, 0, "{}{}", run.stderr, run.stdout);
}
