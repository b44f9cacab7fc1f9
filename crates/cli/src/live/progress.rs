//! One line on a terminal that says what is being read.

use std::io::{self, IsTerminal, Write};

use crate::output::printable;

const CLEAR_LINE: &str = "\r\x1b[K";
/// A line that wraps could not be cleared.
const MAX_CHARS: usize = 79;

/// Dropping it clears the line.
pub(super) struct Progress {
    is_shown: bool,
}

impl Progress {
    pub fn start() -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Self { is_shown: io::stderr().is_terminal() && !is_dumb }
    }

    pub fn show(&self, text: &str) {
        if self.is_shown {
            let line = String::from_iter(printable(text).chars().take(MAX_CHARS));
            let _ = write!(io::stderr(), "{CLEAR_LINE}{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show("");
    }
}
