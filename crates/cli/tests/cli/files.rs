#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use statusguard_testkit::root;
use tempfile::TempDir;

use crate::repository::Repository;
use crate::{run, statusguard};

#[test]
fn a_walk_finds_each_manifest_once_and_survives_the_rest() {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    for name in ["a.yaml", "B.YML", "deep/er/c.Json", "notes.txt", ".git/d.yaml"] {
        fs::create_dir_all(at(name).parent().unwrap()).unwrap();
        fs::copy(root().join("examples/infra-pool.yaml"), at(name)).unwrap();
    }
    fs::write(at("bad.yaml"), "apiVersion: kubevirt.io/v1\nkind: KubeVirt\n\tb: 2").unwrap();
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
    assert_eq!(files("errors"), ["./bad.yaml"]);
    assert_eq!(files("unchecked"), ["./lost.yaml"]);
    assert_eq!(checked.code, 2);
    let codes = ["check lost.yaml", "check lost.yaml --as-found"]
        .map(|args| run(statusguard(args).current_dir(&folder)).code);
    assert_eq!(codes, [2, 0]);
}

#[rstest::rstest]
#[case::check("check new --old dump", 0)]
#[case::review("review request.json --old dump", 1)]
#[case::plan("plan dump --apply new --fail-on-reboot", 1)]
#[case::preflight("preflight troubled", 1)]
fn dangling_links_and_pipes_in_a_folder_change_no_answer(#[case] args: &str, #[case] code: i32) {
    let read = |path| fs::read_to_string(root().join(path)).unwrap();
    let repository = Repository::with(&[
        ("dump/cluster.yaml", &read("examples/idle-cluster.yaml")),
        ("new/chrony.yaml", &read("examples/chrony.yaml")),
        ("troubled/cluster.yaml", &read("examples/troubled-cluster.yaml")),
        ("request.json", &read("e2e-tests/cases/pool-kubectl-replace.json")),
    ]);
    for folder in [".", "dump", "new", "troubled"].map(|name| repository.path().join(name)) {
        symlink("gone", folder.join("lost.yaml")).unwrap();
        symlink("circle.yaml", folder.join("circle.yaml")).unwrap();
        let pipes = [".gitignore", ".statusguardignore", "kustomization.yaml", "pipe.yaml"];
        assert!(Command::new("mkfifo").args(pipes).current_dir(folder).status().unwrap().success());
    }
    let ran = run(repository.command(args).timeout(Duration::from_secs(120)));
    assert_eq!(ran.code, code, "{}", ran.stderr);
    assert!(ran.stderr.contains("lost.yaml: is a link that leads nowhere"), "{}", ran.stderr);
}

#[rstest::rstest]
#[case::unlisted(0o000)]
#[case::listed_but_not_entered(0o444)]
fn a_folder_that_cannot_be_searched_is_an_error(#[case] mode: u32) {
    const NOBODY: u32 = 65534;
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    let set_mode =
        |name, mode| fs::set_permissions(at(name), fs::Permissions::from_mode(mode)).unwrap();
    fs::create_dir_all(at("locked/inner")).unwrap();
    fs::copy(env!("CARGO_BIN_EXE_statusguard"), at("statusguard")).unwrap();
    set_mode(".", 0o755);
    set_mode("locked", mode);
    // By way of a shell, since a file that was just written may still be open in a forked test.
    let mut command = Command::new("sh");
    command.args(["-c", "for try in 1 2 3; do ./statusguard check .; code=$?; [ $code = 126 ] || break; sleep 1; done; exit $code"]);
    // Nothing is locked to root.
    if at(".").metadata().unwrap().uid() == 0 {
        command.uid(NOBODY);
    }
    let output = command.current_dir(&folder).output().unwrap();
    set_mode("locked", 0o755);
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("./locked") && stderr.contains("cannot be searched"), "{stderr}");
    assert_eq!(output.status.code(), Some(2));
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
