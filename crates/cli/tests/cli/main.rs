//! The command, as a user runs it.

mod building;
mod cases;
mod comments;
mod dump;
mod faults;
mod files;
mod formats;
mod gate;
mod limits;
mod live;
mod lookups;
mod manifests;
mod plan;
mod pool_sources;
mod preflight;
mod released;
mod releases;
mod repository;
mod secrets;
mod verdicts;

use assert_cmd::Command;
use statusguard_testkit::Run;

/// The command with these space-separated arguments, at the root of the checkout.
fn statusguard(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_statusguard"));
    command.current_dir(statusguard_testkit::root()).env_clear().args(args.split_whitespace());
    command
}

fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}
