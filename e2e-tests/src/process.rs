//! Servers that never outlive their test.

use std::ffi::OsStr;
use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use statusguard_testkit::find_program;

/// Kills the server when its standard input closes, which happens even if the test is killed.
const KEEPER: &str = r#""$@" </dev/null & server=$!; read -r _; kill -9 $server; wait"#;

/// A running server. Dropping it kills it.
pub struct Process {
    keeper: Child,
    log: PathBuf,
}

impl Process {
    /// Starts `program` in `folder`, which also gets its log.
    pub fn start(
        program: &Path,
        args: impl IntoIterator<Item: AsRef<OsStr>>,
        folder: &Path,
    ) -> Self {
        Self::start_with(&[], program, args, folder)
    }

    /// The same, with these environment variables.
    pub(crate) fn start_with(
        variables: &[(&str, &str)],
        program: &Path,
        args: impl IntoIterator<Item: AsRef<OsStr>>,
        folder: &Path,
    ) -> Self {
        let log = folder.join(program.file_name().unwrap()).with_extension("log");
        let output = File::create(&log).unwrap();
        let keeper = Command::new("sh")
            .args(["-c", KEEPER, "keeper"])
            .arg(program)
            .args(args)
            .current_dir(folder)
            // A server must not find the developer's own cluster.
            .env_clear()
            .env("HOME", folder)
            .envs(variables.iter().copied())
            .stdin(Stdio::piped())
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap();
        Self { keeper, log }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // `wait` closes the keeper's standard input first.
        let _ = self.keeper.wait();
        if std::thread::panicking() {
            let log = std::fs::read_to_string(&self.log).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(2)..].join("\n");
            eprintln!("--- end of {}\n{tail}", self.log.display());
        }
    }
}

/// A program that `make test` installs, or that the test names in `#[needs]`.
pub fn required_program(name: &str) -> PathBuf {
    find_program(name).unwrap_or_else(|| panic!("{name} is not in .tools or on PATH"))
}

/// A free loopback port that this process has not handed out before.
pub fn free_port() -> u16 {
    // Below the ephemeral range, so that no outgoing connection takes it before its server does.
    const FIRST: u16 = 20_000;
    const COUNT: u32 = 12_000;
    static HANDED_OUT: Mutex<u32> = Mutex::new(0);
    let mut handed_out = HANDED_OUT.lock().unwrap();
    let mut candidates = (0..COUNT).map(|_| {
        *handed_out += 1;
        FIRST + (std::process::id().wrapping_mul(211).wrapping_add(*handed_out) % COUNT) as u16
    });
    candidates.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).expect("a free port")
}

/// Polls until `is_ready`, and panics after two minutes.
#[track_caller]
pub fn wait_until(what: &str, mut is_ready: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_ready() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(150));
    }
}
