//! The `statusguard` command: the policy's rules, before the cluster.

mod allocator;
mod args;
mod by_cluster;
mod check;
mod cli;
mod commands;
mod dump;
mod explain;
mod input;
mod live;
mod manifests;
mod output;
mod plan;
mod preflight;
mod repository;
mod review;
mod threads;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;
use crate::commands::{Exit, Output};

/// Runs the command with this process's arguments. It is no API: only the two binaries call it.
#[doc(hidden)]
pub fn main() -> ExitCode {
    allocator::return_memory_promptly();
    threads::fit_to_limits();
    let Output { text, mut errors, mut exit } = cli::run(Cli::parse()).unwrap_or_else(Output::from);
    // anstream drops the colour unless this is a terminal, and under NO_COLOR.
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            errors.push(format!("cannot write the output: {error}"));
            exit = Exit::BadInput;
        }
        // A reader that has seen enough does not change the verdict.
        _ => {}
    }
    for error in errors {
        let _ = writeln!(anstream::stderr(), "{}", output::error_line(&error));
    }
    ExitCode::from(exit as u8)
}
