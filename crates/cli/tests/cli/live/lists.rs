//! Lists from a server that is busy, forgetful, or not the one that was meant.

use std::time::{Duration, Instant};

use rstest::rstest;
use serde_json::json;
use statusguard_testkit::Run;
use statusguard_testkit::fixtures::node;

use super::mock::{Mock, answer, page, status};
use super::{assert_read, plan};

/// Plans a cluster that answers for its nodes as `nodes` does.
fn plan_with_nodes(mut nodes: impl FnMut(&str) -> String + Send + 'static) -> Run {
    let server = Mock::cluster_but(move |path| path.contains("/nodes?").then(|| nodes(path)));
    plan(json!({"server": server.url()}), json!({}), &[])
}

fn page_of(names: &[&str], next: &str) -> String {
    page(&Vec::from_iter(names.iter().map(|name| node(name, &["worker"]))), next)
}

#[rstest]
fn a_busy_server_is_left_alone_for_as_long_as_it_asks(#[values(429, 503)] code: u16) {
    let mut first = None;
    assert_read(&plan_with_nodes(move |_| match first.replace(Instant::now()) {
        None => answer(code, "Retry-After: 2\r\n", "busy"),
        Some(first) if first.elapsed() < Duration::from_secs(2) => answer(400, "", "too soon"),
        Some(_) => page_of(&[], ""),
    }));
}

#[rstest]
#[case::longer_than_the_timeout(3600, 1)]
#[case::too_often(0, 11)]
fn patience_ends(#[case] seconds: u64, #[case] requests: usize) {
    let header = format!("Retry-After: {seconds}\r\n");
    let server = Mock::cluster_but(move |_| Some(answer(429, &header, "busy")));
    plan(json!({"server": server.url()}), json!({}), &[]).assert_failed_with("asks for a pause");
    assert_eq!(server.requests().len(), requests);
}

#[test]
fn a_list_that_expires_is_begun_again_and_its_first_pages_are_forgotten() {
    let pages = [
        page_of(&["gone"], "a"),
        status(410, "Expired"),
        page_of(&["x"], "a"),
        page_of(&["y"], ""),
    ];
    let mut pages = pages.into_iter();
    assert_eq!(plan_with_nodes(move |_| pages.next().unwrap()).json()["nodes"], 2);
}

#[test]
fn a_list_that_always_expires_is_read_in_one_page() {
    let run = plan_with_nodes(|path| match path {
        _ if path.contains("continue=") => status(410, "Expired"),
        _ if path.contains("limit=0") => page_of(&["x", "y"], ""),
        _ => page_of(&["x"], "a"),
    });
    assert_eq!(run.json()["nodes"], 2);
    plan_with_nodes(|_| status(410, "Expired")).assert_failed_with("it expired three times");
}

#[rstest]
#[case::one_token(1, "repeated a continue token")]
#[case::a_circle_of_tokens(3, "repeated a continue token")]
#[case::ever_new_tokens(usize::MAX, "has no end after 2000 pages")]
fn a_list_with_no_end_is_an_error(#[case] tokens: usize, #[case] cause: &str) {
    let mut next = (0..tokens).cycle();
    plan_with_nodes(move |_| page_of(&[], &next.next().unwrap().to_string()))
        .assert_failed_with(cause);
}

#[rstest]
#[case::html("<html><body>Not Found</body></html>")]
#[case::a_gateways_json(r#"{"code": 404, "message": "no route"}"#)]
#[case::empty("")]
fn a_404_that_is_not_the_api_servers_is_an_error(#[case] body: &'static str) {
    plan_with_nodes(move |_| answer(404, "", body)).assert_failed_with("not as an API server does");
}

#[test]
fn gos_plain_404_means_not_served_only_from_an_api_server() {
    let plain = || answer(404, "", "404 page not found\n");
    for not_served in [plain(), status(404, "NotFound")] {
        let run = plan_with_nodes(move |_| not_served.clone());
        assert_eq!(run.json()["notChecked"], json!(["Node"]));
    }
    let router = Mock::cluster_but(move |path| (!path.contains("pools")).then(plain));
    plan(json!({"server": router.url()}), json!({}), &[])
        .assert_failed_with("not as an API server does");
}

#[rstest]
#[case::a_login_page("<html>Log in</html>")]
#[case::a_status(r#"{"apiVersion": "v1", "kind": "Status", "metadata": {}}"#)]
fn a_200_that_is_no_list_is_not_an_empty_one(#[case] body: &'static str) {
    plan_with_nodes(move |_| answer(200, "", body)).assert_failed_with("it has no list at");
}
