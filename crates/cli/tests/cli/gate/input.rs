//! What a failed command leaves in place of objects is never all clear.

use rstest::rstest;
use statusguard_testkit::root;

use crate::repository::{POOL_TYPE, Repository, pool_with};
use crate::run;

const NO_OBJECT: &str = "did the command that writes it fail?";

#[rstest]
#[case::nothing("", NO_OBJECT)]
#[case::kubectls_error("error: You must be logged in to the server (Unauthorized)\n", NO_OBJECT)]
#[case::kustomizes_error("Error: accumulating resources: a.yaml: no such file\n", NO_OBJECT)]
#[case::the_servers_error(
    r#"{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 403}"#,
    NO_OBJECT
)]
#[case::a_table("NAME     CONFIG\nmaster   rendered-master-1\n", NO_OBJECT)]
#[case::a_cut_list("apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Service\n", "cut short")]
#[case::an_archive("PK\u{3}\u{4}", "unpack it")]
fn it_exits_with_2_and_names_the_cause(#[case] text: &str, #[case] cause: &str) {
    let request = root().join("e2e-tests/cases/pool-kubectl-replace.json");
    let repository = Repository::with(&[
        ("out.yaml", text),
        ("pool.yaml", &pool_with("")),
        ("request.json", &std::fs::read_to_string(request).unwrap()),
    ]);
    let commands = [
        "check pool.yaml out.yaml",
        "check pool.yaml --old out.yaml",
        "review request.json --old out.yaml",
    ];
    for args in commands {
        repository.run(args).assert_failed_with(cause);
    }
    run(repository.command("check -").write_stdin(text)).assert_failed_with(cause);
    assert_eq!(repository.check("pool.yaml out.yaml --as-found").0, 0);
}

#[test]
fn a_cut_list_of_our_kinds_fails_in_a_folder_too() {
    let cut = format!("apiVersion: v1\nitems:\n- {}", POOL_TYPE.replace('\n', "\n  "));
    let repository = Repository::with(&[("dump/pools.yaml", &cut), ("pool.yaml", &pool_with(""))]);
    for args in ["check dump", "check pool.yaml --old dump"] {
        repository.run(args).assert_failed_with("cut short");
    }
}

#[rstest]
#[case::of_a_payload("include.release.openshift.io/hypershift: 'true'", 0)]
#[case::of_a_user("example.com/owner: me", 1)]
fn only_a_release_payload_reads_an_operators_status(
    #[case] annotation: &str,
    #[case] judged: usize,
) {
    let operator = format!(
        "apiVersion: config.openshift.io/v1\nkind: ClusterOperator\nmetadata:\n  name: a\n  annotations: {{{annotation}}}\nstatus: {{versions: [{{name: operator, version: 0.0.1-snapshot}}]}}\n"
    );
    let report =
        Repository::with(&[("a.yaml", &operator)]).run("check a.yaml --format json").json();
    assert_eq!(report["objects"].as_array().unwrap().len(), judged);
}
