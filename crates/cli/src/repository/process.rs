//! Runs a program on untrusted input, within limits on its time and its output.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub output_bytes: usize,
}

pub const LIMITS: Limits = Limits { time: Duration::from_secs(60), output_bytes: 64 << 20 };

/// How much of an error a report quotes. The cause is at its end.
const ERROR_CHARS: usize = 400;

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    NotOnPath,
    Failed(String),
}

/// Its standard output.
pub fn run(command: &mut Command, limits: Limits) -> Result<Vec<u8>, Error> {
    let name =
        Path::new(command.get_program()).file_stem().unwrap_or_default().display().to_string();
    let failed = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound => Error::NotOnPath,
        _ => Error::Failed(format!("{name} cannot be run: {cause}")),
    };
    let command = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, deadline) = (command.spawn().map_err(failed)?, Instant::now() + limits.time);
    let outputs =
        [read_apart(child.stdout.take(), limits), read_apart(child.stderr.take(), limits)];
    let too_slow = || format!("{name} took over the limit of {} seconds", limits.time.as_secs());
    let mut wait = || {
        let mut read = Vec::new();
        for output in &outputs {
            let left = deadline.saturating_duration_since(Instant::now());
            let bytes = output.recv_timeout(left).map_err(|_| too_slow())?;
            if bytes.len() > limits.output_bytes {
                return Err(format!(
                    "{name} gave over the limit of {} MiB",
                    limits.output_bytes >> 20
                ));
            }
            read.push(bytes);
        }
        // Its outputs are closed, so it is about to end.
        loop {
            match child.try_wait().map_err(|cause| cause.to_string())? {
                Some(status) if status.success() => return Ok(read.swap_remove(0)),
                Some(status) if read[1].is_empty() => {
                    return Err(format!("{name} ended with {status}"));
                }
                Some(_) => return Err(String::from_utf8_lossy(&read[1]).into_owned()),
                None if Instant::now() > deadline => return Err(too_slow()),
                None => std::thread::sleep(Duration::from_micros(200)),
            }
        }
    };
    wait().map_err(|error| {
        let _ = child.kill().and_then(|()| child.wait());
        Error::Failed(error)
    })
}

/// One byte over the limit is enough to refuse it.
fn read_apart(pipe: Option<impl Read + Send + 'static>, limits: Limits) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let read =
            pipe.map(|pipe| pipe.take(limits.output_bytes as u64 + 1).read_to_end(&mut bytes));
        read.is_some_and(|read| read.is_ok() && sender.send(bytes).is_ok())
    });
    receiver
}

/// A program's error as one clause, without its warnings and its advice.
pub fn clause(error: &str) -> String {
    let is_noise = |line: &&str| line.starts_with("# Warning") || line.starts_with("Use --debug");
    let words = error.lines().filter(|line| !is_noise(line)).flat_map(str::split_whitespace);
    let line = Vec::from_iter(words).join(" ");
    let line =
        line.trim_start_matches("Error: ").trim_start_matches("fatal: ").trim_end_matches('.');
    match line.char_indices().rev().nth(ERROR_CHARS) {
        // A word that is cut may be the rest of an address, with its password.
        Some((start, _)) => format!("... {}", line[start..].split_once(' ').unwrap_or_default().1),
        None => line.to_owned(),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::slow("exec sleep 60", "sh took over the limit of 1 seconds")]
    #[case::slow_with_closed_outputs(
        "exec sleep 60 >&- 2>&-",
        "sh took over the limit of 1 seconds"
    )]
    #[case::endless("exec yes", "sh gave over the limit of 1 MiB")]
    #[case::silent("exit 3", "sh ended with exit status: 3")]
    fn a_program_is_stopped_at_a_limit(#[case] script: &str, #[case] error: &str) {
        let limits = Limits { time: Duration::from_secs(1), output_bytes: 1 << 20 };
        let ran = run(Command::new("sh").args(["-c", script]), limits);
        assert_eq!(ran, Err(Error::Failed(error.into())));
    }
}
