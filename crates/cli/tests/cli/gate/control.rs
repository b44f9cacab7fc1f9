//! Leaving out files and findings.

use rstest::rstest;
use serde_json::json;

use crate::repository::{Repository, bad_pool, pool_with};

#[rstest]
#[case::glob(&[], ". --exclude *.yaml", 0)]
#[case::folder(&[], ". --exclude ./a/old", 0)]
#[case::from_the_named_folder(&[], "a --exclude old/**", 0)]
#[case::from_the_working_folder(&[], "a --exclude a/old/**", 0)]
#[case::named_and_excluded(&[], "a/old/p.yaml --exclude old", 0)]
#[case::another_glob(&[], ". --exclude old/**", 1)]
#[case::gitignore(&[(".gitignore", "old/")], ".", 0)]
#[case::own_file(&[("a/.statusguardignore", "/old/p.yaml")], ".", 0)]
#[case::from_above(&[(".statusguardignore", "a/old/*")], "a/old", 0)]
#[case::brought_back(&[(".gitignore", "*.yaml"), (".statusguardignore", "!p.yaml")], ".", 1)]
#[case::named_file(&[(".statusguardignore", "old/")], "a/old/p.yaml", 1)]
#[case::named_folder(&[(".gitignore", "old/")], "a/old", 1)]
#[case::named_as_found(&[(".statusguardignore", "old/")], "a/old/p.yaml --as-found", 0)]
fn a_path_is_left_out_and_counted(
    #[case] files: &[(&str, &str)],
    #[case] args: &str,
    #[case] code: i32,
) {
    let pool = bad_pool();
    let ran = Repository::with(&[files, &[("a/old/p.yaml", &pool)]].concat())
        .run(&format!("check {args}"));
    assert_eq!(
        (ran.code, ran.stdout.contains("Ignored 1 path.")),
        (code, code == 0),
        "{}",
        ran.stdout
    );
}

#[rstest]
#[case::on_the_line("maxUnavailable: '3' # statusguard: ignore RULE", 1)]
#[case::above("# statusguard: ignore RULE\n  # It is rewritten later.\n  maxUnavailable: '3'", 1)]
#[case::in_a_list_with_a_reason(
    "maxUnavailable: '3' # statusguard: ignore pool-quorum, RULE -- see above",
    1
)]
#[case::with_a_reason_after_a_colon("maxUnavailable: '3' # statusguard: ignore RULE: why", 1)]
#[case::another_rule("maxUnavailable: '3' # statusguard: ignore pool-quorum", 0)]
#[case::no_rule("maxUnavailable: '3' # statusguard: ignore", 0)]
#[case::another_lines("paused: false # statusguard: ignore RULE\n  maxUnavailable: '3'", 0)]
#[case::in_a_string("maxUnavailable: '3 # statusguard: ignore RULE '", 0)]
fn a_comment_silences_one_rule_on_one_line(#[case] lines: &str, #[case] ignored: i32) {
    let pool = pool_with(&lines.replace("RULE", "pool-max-unavailable-invalid"));
    let ran = Repository::with(&[("a.yaml", &pool)]).run("check . --format json");
    assert_eq!((ran.code, &ran.json()["ignored"]["findings"]), (1 - ignored, &json!(ignored)));
}
