//! The recorded cases through Kubewarden's own programs, when they are on PATH.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use rstest::rstest;
use serde_json::Value;
use statusguard_e2e::{Served, artifact, free_port, policy_server, required_program};
use statusguard_testkit::cases::{self, Outcome};
use statusguard_testkit::{needs, parse_yaml};
use tempfile::TempDir;

#[needs("kwctl")]
#[test]
fn every_recorded_case_through_kwctl() {
    let kwctl = required_program("kwctl");
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("trust.json"), "{}").unwrap();
    for case in cases::all() {
        std::fs::write(folder.path().join("request.json"), case.review["request"].to_string())
            .unwrap();
        let output = Command::new(&kwctl)
            .args(["run", "--sigstore-trust-config=trust.json", "--request-path=request.json"])
            .arg(format!("--settings-json={}", case.settings))
            .arg(artifact("annotated-policy.wasm"))
            .current_dir(folder.path())
            .env("HOME", folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let response = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(Outcome::of_response(&response), case.expected, "{}", case.name);
    }
}

#[needs("policy-server")]
#[rstest]
#[case::as_make_annotates(|_: &TempDir| artifact("annotated-policy.wasm"))]
#[case::annotated_by_the_library(annotated_by_library)]
#[tokio::test]
async fn every_recorded_case_through_policy_server(#[case] module: fn(&TempDir) -> PathBuf) {
    let (cases, folder, port) = (cases::all(), TempDir::new().unwrap(), free_port());
    let named = cases.iter().map(|case| (case.settings.to_string(), case));
    let by_settings: BTreeMap<_, _> = named.collect();
    let module = module(&folder);
    let policies = by_settings.values().map(|case| Served {
        module: module.clone(),
        ..Served::new(&case.name, case.settings.clone())
    });
    let _server = policy_server(&policies.collect::<Vec<_>>(), port, None, None, folder.path());
    let config = kube::Config::new(format!("http://127.0.0.1:{port}").parse().unwrap());
    let client = kube::Client::try_from(config).unwrap();
    for case in &cases {
        let path = format!("/validate/{}", by_settings[&case.settings.to_string()].name);
        let request = http::Request::post(path).header("content-type", "application/json");
        let request = request.body(case.review.to_string().into_bytes()).unwrap();
        let response = client.request::<Value>(request).await.unwrap()["response"].take();
        assert_eq!(Outcome::of_response(&response), case.expected, "{}", case.name);
        assert!(response["patch"].is_null(), "{}", case.name);
    }
}

#[needs("kwctl")]
#[test]
fn kwctl_reads_the_same_metadata_from_both_ways_of_annotating() {
    let kwctl = required_program("kwctl");
    let folder = TempDir::new().unwrap();
    let [by_kwctl, by_library] = [artifact("annotated-policy.wasm"), annotated_by_library(&folder)]
        .map(|module| {
            let output = Command::new(&kwctl)
                .args(["inspect", "--output=yaml"])
                .arg(module)
                .output()
                .unwrap();
            let mut metadata = parse_yaml(str::from_utf8(&output.stdout).unwrap()).remove(0);
            metadata["annotations"].as_object_mut().unwrap().remove("io.kubewarden.kwctl");
            metadata
        });
    assert_eq!(by_library["protocolVersion"], "v1");
    assert_eq!(by_kwctl, by_library);
}

fn annotated_by_library(folder: &TempDir) -> PathBuf {
    let (module, path) =
        (std::fs::read(artifact("policy.wasm")).unwrap(), folder.path().join("library.wasm"));
    std::fs::write(&path, xtask::annotated(module).unwrap()).unwrap();
    path
}
