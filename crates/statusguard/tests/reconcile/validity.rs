use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rstest::rstest;
use serde_json::{Value, json};
use statusguard::pool::{ExpectedRelease, MachineConfigPool};
use statusguard_testkit::fixtures::{self, daemon_report};
use statusguard_testkit::merged;

use crate::typed;

#[rstest]
#[case::valid(json!({}), "rendered-a=v2 00-base=v2", "")]
#[case::users_source(json!({}), "rendered-a=v2 00-base=", "")]
#[case::no_target(json!({"spec": {"configuration": null}, "status": null}), "", "configuration spec for pool worker is empty")]
#[case::nothing_reached(json!({"status": {"configuration": null}}), "", "configuration status for pool worker is empty")]
#[case::no_sources(json!({"status": {"configuration": {"source": null}}}), "", "list of MachineConfigs that were used to generate configuration for pool worker is empty")]
#[case::source_missing(json!({}), "rendered-a=v2", "MachineConfig 00-base was not found")]
#[case::old_source(json!({}), "rendered-a=v2 00-base=v1", "controller version mismatch for 00-base expected v2 has v1")]
#[case::unversioned_render(json!({}), "rendered-a= 00-base=v1", "controller version mismatch for rendered-a expected v2 has no version")]
fn validity(#[case] patch: Value, #[case] configs: &str, #[case] error: &str) {
    let configs = configs.split_whitespace().map(|config| {
        let (name, version) = config.split_once('=').unwrap();
        let annotated =
            daemon_report(&[("generated-by-controller-version", version)])["metadata"].take();
        (name, if version.is_empty() { ObjectMeta::default() } else { typed(annotated) })
    });
    let configs: BTreeMap<_, _> = configs.collect();
    let pool: MachineConfigPool = typed(merged(fixtures::pool("worker"), patch));
    let outcome = pool.validate("v2", |name| configs.get(name));
    assert_eq!(outcome.err().map(|error| error.to_string()).unwrap_or_default(), error);
}

#[rstest]
#[case::reached("os-b", "release-image-version=4.19.2", "")]
#[case::old_controller(
    "os-a",
    "generated-by-controller-version=v1",
    "controller version mismatch for rendered-a expected v2 has v1"
)]
#[case::old_image(
    "os-a",
    "release-image-version=4.19.1",
    "osImageURL mismatch for worker in rendered-a expected: os-b got: os-a"
)]
#[case::users_image("mine", "release-image-version=4.19.2 os-image-url-overridden=", "")]
#[case::old_release(
    "os-b",
    "release-image-version=4.19.1",
    "release image version mismatch for worker in rendered-a expected: 4.19.2 got: 4.19.1"
)]
#[case::no_release(
    "os-b",
    "",
    "unable to access annotation machineconfiguration.openshift.io/release-image-version for rendered-a expected: 4.19.2"
)]
fn validity_for_a_release(#[case] os_image: &str, #[case] annotations: &str, #[case] error: &str) {
    let mut all = vec![("generated-by-controller-version", "v2")];
    all.extend(annotations.split_whitespace().map(|entry| entry.split_once('=').unwrap()));
    let rendered: ObjectMeta = typed(daemon_report(&all)["metadata"].take());
    let source = ObjectMeta::default();
    let look_up =
        |name: &str| Some(if name == "rendered-a" { (&rendered, os_image) } else { (&source, "") });
    let pool: MachineConfigPool = typed(fixtures::pool("worker"));
    let outcome = pool.validate_release(ExpectedRelease::new("4.19.2", "v2", "os-b"), look_up);
    assert_eq!(outcome.err().map(|error| error.to_string()).unwrap_or_default(), error);
}
