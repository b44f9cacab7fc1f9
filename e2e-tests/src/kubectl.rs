//! Runs `kubectl` against a test cluster.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// One command, until it is run.
pub struct Kubectl {
    pub(crate) command: Command,
    pub(crate) input: String,
}

/// What a command did.
#[derive(Debug)]
pub struct Output {
    /// Whether it exited with 0.
    pub succeeded: bool,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error, where warnings and refusals go.
    pub stderr: String,
}

impl Kubectl {
    /// Adds one argument.
    pub fn arg(mut self, argument: impl ToString) -> Self {
        self.command.arg(argument.to_string());
        self
    }

    /// Impersonates a user, who keeps every right.
    pub fn by(self, user: &str) -> Self {
        self.arg(format!("--as={user}")).arg("--as-group=system:cluster-admins")
    }

    /// Sends a merge patch.
    pub fn merge(self, patch: Value) -> Self {
        self.arg("--type=merge").arg("--patch").arg(patch)
    }

    /// Sends a manifest.
    pub fn manifest(self, manifest: &Value) -> Self {
        Self { input: manifest.to_string(), ..self.arg("--filename=-") }
    }

    /// Runs it.
    pub fn run(mut self) -> Output {
        let piped =
            self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        child.stdin.take().unwrap().write_all(self.input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        Output {
            succeeded: output.status.success(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs it, and panics if it fails.
    #[track_caller]
    pub fn succeed(self) -> Output {
        let command = format!("{:?}", self.command.get_args());
        let output = self.run();
        assert!(output.succeeded, "{command}: {}", output.stderr);
        output
    }

    /// Runs it, and gives the object that it prints.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.arg("--output=json").succeed().stdout).unwrap()
    }
}
