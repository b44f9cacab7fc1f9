//! What `--base` reads from Git.

use std::fs;

use rstest::rstest;

use super::{Checkout, GATE, NAMESPACE, config};
use crate::run;

#[test]
fn the_base_is_where_the_branch_left_the_revision() {
    let checkout = Checkout::with(&[("mc.yaml", &config("a=1"))]);
    checkout.git("branch topic");
    checkout.commit(&[("mc.yaml", &config("a=2"))]);
    checkout.git("switch --quiet topic");
    checkout.commit(&[("ns.yaml", NAMESPACE)]);
    checkout.expect("plan --base main --fail-on-reboot", 0, "reboots no node");
}

#[rstest]
#[case::edited("mc.yaml", 1)]
#[case::tracked_though_ignored("ignored/tracked.yaml", 1)]
#[case::new("new/mc.yaml", 1)]
#[case::new_and_ignored("ignored/new/mc.yaml", 0)]
fn the_working_tree_is_the_head_and_is_left_as_it_is(#[case] path: &str, #[case] code: i32) {
    let (old, tracked) = (config("a=1"), config("b=1").replace("50-demo", "51-other"));
    let checkout = Checkout::with(&[
        (".gitignore", "ignored"),
        ("mc.yaml", &old),
        ("ignored/tracked.yaml", &tracked),
    ]);
    checkout.write(&[(path, &config("a=2").replace("50-demo", "52-new"))]);
    let index = || fs::read(checkout.top().join(".git/index")).unwrap();
    let before = index();
    checkout.expect("plan --base HEAD --fail-on-reboot", code, "This change reboots");
    assert_eq!(index(), before);
}

#[test]
fn a_path_limits_what_is_judged_even_if_the_change_removes_it() {
    let files = [("east/mc.yaml", &*config("a=1")), ("west/ns.yaml", NAMESPACE)];
    let checkout = Checkout::changing(&files, &[("east/mc.yaml", "")]);
    fs::remove_dir(checkout.top().join("east")).unwrap();
    checkout.expect(&format!("{GATE} --apply east"), 1, "reboots");
    checkout.expect(&format!("{GATE} --apply west"), 0, "reboots no node");
    checkout.expect(&format!("{GATE} --apply north"), 2, "north: is nothing that Git has");
    checkout.expect(&format!("{GATE} --exclude east"), 0, "reboots no node");
    assert_eq!(run(checkout.command(GATE).current_dir(checkout.top().join("west"))).code, 0);
}

#[test]
fn only_the_base_says_what_is_ignored() {
    let edits = [(".statusguardignore", "mc.yaml"), ("mc.yaml", &*config("a=2"))];
    let checkout = Checkout::changing(&[("mc.yaml", &config("a=1"))], &edits);
    checkout.expect(GATE, 1, "reboots");
    checkout.commit(&[("mc.yaml", &config("a=3"))]);
    checkout.expect(GATE, 0, "reboots no node");
}

#[test]
fn a_base_that_is_not_there_says_what_to_run() {
    let checkout = Checkout::changing(&[("ns.yaml", NAMESPACE)], &[]);
    checkout.expect("plan --base origin/main", 2, "git fetch origin main:refs/remotes/origin/main");
    checkout.expect("check --base=--all", 2, "has no revision --all");

    checkout.git("branch topic HEAD~1");
    checkout.git("switch --quiet topic");
    checkout.commit(&[("README", "text")]);
    checkout.git(&format!(
        "clone --quiet --depth=1 --no-single-branch file://{} ../shallow",
        checkout.top().display()
    ));
    let ran =
        run(checkout.command("plan --base origin/main").current_dir(checkout.beside("shallow")));
    assert!(ran.code == 2 && ran.stderr.contains("git fetch --unshallow"), "{}", ran.stderr);
    let ran = run(checkout.command("plan --base main").current_dir(checkout.beside("bin")));
    assert!(ran.code == 2 && ran.stderr.contains("needs a Git checkout"), "{}", ran.stderr);
}

#[test]
fn a_submodule_is_read_at_each_commit_or_else_is_in_doubt() {
    let nodes = Checkout::changing(&[("mc.yaml", &config("a=1"))], &[("mc.yaml", &config("a=2"))]);
    let checkout = Checkout::with(&[]);
    checkout.git(&format!("submodule --quiet add {} nodes", nodes.top().display()));
    checkout.commit(&[]);
    checkout.git("-C nodes switch --quiet --detach HEAD~1");
    checkout.commit(&[]);
    checkout.expect(GATE, 1, "reboots");

    checkout.git("-C nodes switch --quiet main");
    checkout.expect(GATE, 1, "reboots");
    checkout.git("submodule --quiet update");
    checkout.git("submodule --quiet deinit nodes");
    checkout.expect(GATE, 1, "reboots");
    fs::remove_dir_all(checkout.top().join(".git/modules")).unwrap();
    checkout.expect(GATE, 2, "git submodule update --init");
    checkout.commit(&[("ns.yaml", NAMESPACE)]);
    checkout.expect(GATE, 0, "reboots no node");
}
