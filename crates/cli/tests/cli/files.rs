#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use statusguard_testkit::root;
use tempfile::TempDir;

use crate::{run, statusguard};

#[test]
fn a_walk_finds_each_manifest_once_and_survives_the_rest() {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    for name in ["a.yaml", "B.YML", "deep/er/c.Json", "notes.txt", ".git/d.yaml"] {
        fs::create_dir_all(at(name).parent().unwrap()).unwrap();
        fs::copy(root().join("examples/infra-pool.yaml"), at(name)).unwrap();
    }
    fs::write(at("bad.yaml"), "a: 1\n\tb: 2").unwrap();
    for (target, link) in [
        ("..", "deep/loop"),
        ("a.yaml", "same.yaml"),
        ("gone", "broken"),
        ("self", "self"),
        ("gone", "lost.yaml"),
    ] {
        symlink(target, at(link)).unwrap();
    }

    let checked = run(statusguard("check . a.yaml --format json").current_dir(&folder));
    let files = |list: &str| {
        Vec::from_iter(
            checked.json()[list].as_array().unwrap().iter().map(|item| item["file"].clone()),
        )
    };
    assert_eq!(files("objects"), ["./B.YML", "./a.yaml", "./deep/er/c.Json"]);
    assert_eq!(files("errors"), ["./bad.yaml", "./lost.yaml"]);
    assert_eq!(checked.code, 2);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_statusguard"));
    let output = command
        .arg("check")
        .arg(root().join("examples"))
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}
