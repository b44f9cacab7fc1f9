//! `--base` and `--old FOLDER`, which build both sides of a change.
#![cfg(unix)]

mod cases;
mod fleets;
mod git;
mod report;
mod syncs;
mod unproved;
mod untrusted;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use statusguard_testkit::find_program;
use tempfile::TempDir;

use crate::{Run, run, statusguard};

type Files<'a> = &'a [(&'a str, &'a str)];

const GATE: &str = "plan --base HEAD~1 --fail-on-reboot";
const CHART: &str = "{apiVersion: v2, name: demo, version: 1.0.0}";
const NAMESPACE: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: demo}}";

/// Its argument is on line 7.
fn config(argument: &str) -> String {
    format!(
        "apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-demo
  labels: {{machineconfiguration.openshift.io/role: worker}}
spec:
  kernelArguments: [\"{argument}\"]
"
    )
}

/// An Application for the cluster `east`, with these fields in its source.
fn application(source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: nodes}}
spec:
  destination: {{name: east}}
  source: {{repoURL: 'https://git.example.invalid/this.git', {source}}}
"
    )
}

/// A repository, beside the only programs that the command finds.
struct Checkout(TempDir);

impl Checkout {
    fn with(files: Files<'_>) -> Self {
        let checkout = Self(TempDir::new().unwrap());
        fs::create_dir(checkout.top()).unwrap();
        fs::create_dir(checkout.beside("bin")).unwrap();
        checkout.git("init --quiet --initial-branch=main");
        checkout.commit(files);
        checkout.having(&["git"])
    }

    /// The second commit writes the edits over the first.
    fn changing(files: Files<'_>, edits: Files<'_>) -> Self {
        let checkout = Self::with(files);
        checkout.commit(edits);
        checkout
    }

    fn having(self, programs: &[&str]) -> Self {
        for name in programs {
            let program = find_program(name).unwrap_or_else(|| panic!("{name} is not on PATH"));
            symlink(program, self.beside("bin").join(name)).unwrap();
        }
        self
    }

    fn with_renderers(self) -> Self {
        self.having(&["kustomize", "helm"])
    }

    fn top(&self) -> PathBuf {
        self.beside("checkout")
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// An empty text removes the file.
    fn write(&self, files: Files<'_>) {
        for (name, text) in files {
            let path = self.top().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            if text.is_empty() { fs::remove_file(path) } else { fs::write(path, text) }.unwrap();
        }
    }

    fn commit(&self, files: Files<'_>) {
        self.write(files);
        self.git("add --all --force");
        self.git("commit --quiet --allow-empty --message=change");
    }

    fn git(&self, args: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(["-c", "protocol.file.allow=always"]).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let ran = git.args(args.split(' ')).current_dir(self.top()).output().unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    }

    fn command(&self, args: &str) -> assert_cmd::Command {
        let mut command = statusguard(args);
        command.current_dir(self.top()).env("PATH", self.beside("bin"));
        command.env("GIT_CONFIG_GLOBAL", self.beside("gitconfig"));
        command
    }

    fn run(&self, args: &str) -> Run {
        run(&mut self.command(args))
    }

    /// The exit code, and all that it says with single spaces.
    fn answer(&self, args: &str) -> (i32, String) {
        let Run { code, stdout, stderr } = self.run(args);
        (code, Vec::from_iter(format!("{stdout} {stderr}").split_whitespace()).join(" "))
    }

    #[track_caller]
    fn expect(&self, args: &str, code: i32, said: &str) {
        let (got, text) = self.answer(args);
        assert!(got == code && text.contains(said), "exit {got}: {text}");
    }
}

fn script(path: &Path, text: &str) {
    fs::write(path, format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
