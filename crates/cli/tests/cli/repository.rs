//! A folder of files to run the command in, and manifests to put there.

use std::collections::BTreeSet;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, run, statusguard};

pub const POOL_TYPE: &str =
    "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfigPool\n";
const SELECTORS: &str = "  machineConfigSelector:
    matchExpressions:
    - {key: machineconfiguration.openshift.io/role, operator: In, values: [worker, infra]}
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/infra: ''}
";

/// A sound pool with one more line in its spec, which is line 10.
pub fn pool_with(line: &str) -> String {
    format!("{POOL_TYPE}metadata: {{name: infra}}\nspec:\n{SELECTORS}  {line}\n")
}

pub fn bad_pool() -> String {
    pool_with("maxUnavailable: '3'")
}

pub struct Repository(TempDir);

impl Repository {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = statusguard(args);
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, args: &str) -> Run {
        run(&mut self.command(args))
    }

    /// The exit code, and the rules that `check` finds, with spaces between them.
    pub fn check(&self, args: &str) -> (i32, String) {
        let ran = self.run(&format!("check --format json {args}"));
        (ran.code, Vec::from_iter(rules(&ran.json())).join(" "))
    }
}

pub fn findings(report: &Value) -> impl Iterator<Item = &Value> {
    let objects = report["objects"].as_array().unwrap();
    objects.iter().flat_map(|object| object["findings"].as_array().unwrap())
}

pub fn rules(report: &Value) -> BTreeSet<&str> {
    findings(report).map(|finding| finding["rule"].as_str().unwrap()).collect()
}
