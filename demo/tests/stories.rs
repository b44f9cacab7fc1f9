//! The demo, on the module that `make` built.

use std::process::Command;

#[test]
fn it_denies_the_mistakes_and_allows_the_rest() {
    let output = Command::new(env!("CARGO_BIN_EXE_demo")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let stories = printed.lines().filter(|line| line.starts_with(char::is_uppercase));
    let verdicts = Vec::from_iter(stories.filter_map(|line| line.rsplit(' ').next()));
    let expected = "allowed allowed allowed DENIED DENIED allowed DENIED DENIED allowed allowed";
    assert_eq!(verdicts.join(" "), expected);
    assert!(printed.contains("Warning: [change-reboots] This reboots 4 nodes"), "{printed}");
    assert!(printed.contains("Warning: [change-drains] "), "{printed}");
    assert!(printed.contains("It is approved."), "{printed}");
    assert!(printed.contains("\n  [kubelet-config-fatal] "), "{printed}");
    assert!(printed.contains("\n  [update-downgrade] "), "{printed}");
    assert!(printed.contains("\n  Warning: [status-via-main] "), "{printed}");
}
