//! Kubeconfigs that kube alone would panic on, or read otherwise than kubectl does.

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::mock::{Mock, status};
use super::{assert_read, kubeconfig, plan, plan_with};

#[rstest]
#[case::no_scheme("ADDRESS")]
#[case::no_scheme_and_a_path("ADDRESS/prefix")]
#[case::only_a_path("/prefix")]
#[case::a_star("*")]
#[case::empty("")]
#[case::another_scheme("ftp://ADDRESS")]
fn a_server_that_is_no_whole_url_is_an_error(#[case] server: &str) {
    let server = server.replace("ADDRESS", &Mock::cluster().address.to_string());
    plan(json!({"server": server}), json!({}), &[]).assert_failed_with("https://HOST:PORT");
}

fn unverified(server: &Mock) -> Value {
    json!({"server": server.url(), "insecure-skip-tls-verify": true})
}

fn plugin_that_prints(token: &str) -> Value {
    let credential = json!({"status": {"token": token}}).to_string();
    let args = json!(["-c", r#"printf %s "$0""#, credential]);
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": args}})
}

#[rstest]
#[case::inline(json!({"token": "marked\n"}))]
#[case::from_a_provider(json!({"auth-provider": {"name": "oidc", "config": {"id-token": "marked\n"}}}))]
#[case::from_a_plugin(plugin_that_prints("marked\n"))]
fn a_token_that_no_header_can_hold_is_an_error(#[case] user: Value) {
    let failed = plan(unverified(&Mock::secure_cluster()), user, &[]);
    failed.assert_failed_with("the token has a line break");
    assert!(!failed.stderr.contains("marked") && !failed.stderr.contains("panic"));
}

#[test]
fn a_file_that_ends_in_half_a_utf16_character_is_an_error() {
    plan_with(&[b"\xff\xfea"], &[]).assert_failed_with("is no valid kubeconfig");
}

#[test]
fn an_address_with_no_room_for_a_path_is_an_error() {
    let server = format!("{}/{}", Mock::cluster().url(), "a".repeat(65_480));
    let failed = plan(json!({"server": server}), json!({}), &[]);
    assert!(failed.code == 2 && !failed.stderr.contains("panic"), "{}", failed.stderr);
}

#[rstest]
#[case::the_file_ends_in_a_newline(None, Some("filed\n"), Ok("filed"))]
#[case::the_file_comes_first(Some("inline"), Some(" filed\r\n"), Ok("filed"))]
#[case::an_empty_token_is_none(Some(""), None, Err("tokenFile: No such file"))]
#[case::the_file_is_missing(Some("inline"), None, Ok("inline"))]
#[case::the_file_is_empty(Some("inline"), Some("\n"), Ok("inline"))]
#[case::only_an_empty_file(None, Some("\n"), Err("tokenFile: it is empty"))]
fn the_token_is_the_one_that_kubectl_sends(
    #[case] token: Option<&str>,
    #[case] in_file: Option<&str>,
    #[case] sent: Result<&str, &str>,
) {
    let (server, file) = (Mock::secure_cluster(), NamedTempFile::new().unwrap());
    match in_file {
        Some(text) => std::fs::write(&file, text).unwrap(),
        None => std::fs::remove_file(&file).unwrap(),
    }
    let user = json!({"token": token, "tokenFile": file.path()});
    let run = plan(unverified(&server), user, &[]);
    match sent {
        Ok(token) => {
            assert_read(&run);
            assert!(server.requests()[0].contains(&format!("authorization: Bearer {token}\n")));
        }
        Err(cause) => run.assert_failed_with(cause),
    }
}

#[test]
fn an_empty_current_context_is_none() {
    let whole = kubeconfig(json!({"server": Mock::cluster().url()}), json!({})).to_string();
    let empty = br#"current-context: """#;
    assert_read(&plan_with(&[empty, whole.as_bytes()], &[]));
    plan_with(&[empty], &[]).assert_failed_with("has no current context; pass --context");
}

#[rstest]
#[case::a_token(json!({"token": "marked"}))]
#[case::a_token_file(json!({"tokenFile": statusguard_testkit::root().join("rustfmt.toml")}))]
#[case::a_password(json!({"username": "admin", "password": "marked"}))]
#[case::from_a_provider(json!({"auth-provider": {"name": "oidc", "config": {"id-token": "marked"}}}))]
#[case::from_a_plugin(plugin_that_prints("marked"))]
fn no_credential_is_sent_over_plain_http(#[case] mut user: Value) {
    let server = Mock::cluster();
    user["as"] = json!("auditor");
    assert_read(&plan(json!({"server": server.url()}), user, &[]));
    let requests = server.requests().concat();
    assert!(!requests.contains("authorization") && requests.contains("impersonate-user: auditor"));
}

#[test]
fn a_plain_server_that_wants_a_login_is_told_apart() {
    let server = Mock::cluster_but(|_| Some(status(401, "Unauthorized")));
    plan(json!({"server": server.url()}), json!({"token": "marked"}), &[])
        .assert_failed_with("no credential is sent over plain HTTP");
}
