//! What a run of the command did.

use serde_json::Value;

/// Its exit code and its output.
pub struct Run {
    /// The exit code.
    pub code: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Run {
    /// Standard output, which must be JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }

    /// Asserts that it exited with 2, and named this cause.
    #[track_caller]
    pub fn assert_failed_with(&self, cause: &str) {
        assert!(self.code == 2 && self.stderr.contains(cause), "{}: {}", self.code, self.stderr);
    }
}
