//! Where the objects of a kind are found that only the cluster knows.

use rstest::rstest;
use serde_json::json;
use statusguard_testkit::Run;

use super::mock::{Mock, answer, status};
use super::{assert_read, run_live};

const GROUP: &str = "/apis/example.com/v1";

fn kinds(kind: &str) -> String {
    let resources = ["cacti/status", "cacti"].map(|name| {
        json!({"name": name, "singularName": "", "kind": kind, "namespaced": true, "verbs": ["list"]})
    });
    answer(200, "", &json!({"groupVersion": "example.com/v1", "resources": resources}).to_string())
}

/// Checks a cactus against a cluster that gives these answers, in turn, about its group.
fn check_cactus(answers: Vec<String>) -> (Run, Vec<String>) {
    let mut answers = answers.into_iter();
    let server = Mock::cluster_but(move |path| (path == GROUP).then(|| answers.next().unwrap()));
    let metadata = json!({"name": "a", "namespace": "desert"});
    let cactus = json!({"apiVersion": "example.com/v1", "kind": "Cactus", "metadata": metadata});
    let settings = json!({"otherKinds": [{"group": "example.com", "kind": "*"}]});
    (run_live(&server, "check -", settings, &cactus), server.paths())
}

#[test]
fn the_plural_and_the_scope_come_from_the_server_even_if_it_is_busy() {
    let (run, paths) = check_cactus(vec![answer(503, "Retry-After: 0\r\n", ""), kinds("Cactus")]);
    assert_read(&run);
    assert!(paths.contains(&format!("{GROUP}/namespaces/desert/cacti")), "{paths:?}");
}

#[rstest]
#[case::no_such_group(status(404, "NotFound"))]
#[case::no_such_kind(kinds("Fern"))]
#[case::forbidden(status(403, "Forbidden"))]
fn a_kind_that_is_not_found_is_not_checked(#[case] answer: String) {
    let report = check_cactus(vec![answer]).0.json();
    assert!(report["notChecked"].as_array().unwrap().contains(&json!("Cactus")), "{report}");
}

#[rstest]
#[case::a_404(404, "not as an API server does")]
#[case::a_200(200, "is no Kubernetes API server")]
fn a_proxys_page_is_an_error(#[case] code: u16, #[case] cause: &str) {
    check_cactus(vec![answer(code, "", "<html></html>")]).0.assert_failed_with(cause);
}
