//! Markdown fits in a comment on GitHub.

use rstest::rstest;
use serde_json::json;
use statusguard_testkit::fixtures::{node, pool};

use crate::{run, statusguard};

const LIMIT: usize = 65_536;

fn markdown(pools: usize) -> String {
    let names = (0..pools).map(|n| format!("{n}-{}", "x".repeat(50)));
    let items = Vec::from_iter(names.flat_map(|name| [pool(&name), node(&name, &[&name])]));
    let dump = json!({"kind": "List", "items": items}).to_string();
    let ran = run(statusguard("plan - --format markdown").write_stdin(dump));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    ran.stdout
}

#[rstest]
fn each_pool_is_shown_or_counted_as_cut(#[values(3, 300, 1500)] pools: usize) {
    let text = markdown(pools);
    assert!(text.len() < LIMIT, "{}", text.len());
    assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
    let cut = text.lines().last().unwrap().strip_prefix("**Cut to fit in a comment: ");
    assert_eq!(cut.is_some(), pools > 3, "{text}");
    let cut_rows: usize = cut
        .and_then(|cut| cut.split_once(" row"))
        .map_or(0, |(before, _)| before.rsplit(' ').next().unwrap().parse().unwrap());
    let overview = text.lines().skip_while(|line| !line.starts_with("| pool |")).skip(2);
    assert_eq!(overview.take_while(|line| !line.is_empty()).count() + cut_rows, pools);
}
