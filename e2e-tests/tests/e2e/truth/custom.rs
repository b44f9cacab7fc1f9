//! CRDs with `/status`, without it, and with defaults, each looked up as deployed.

use rstest::rstest;
use serde_json::json;
use statusguard_e2e::{Backend, wait_until};
use statusguard_testkit::needs;
use statusguard_testkit::other_kinds::{crd_with_defaults, custom, custom_crd};

use super::forms::Subject;
use super::server::{Destination, Server};
use super::{defaults, walk};
use crate::other_kinds::Deployed;

#[rstest]
#[case::own_host(Backend::Host)]
#[needs("policy-server")]
#[case::policy_server(Backend::PolicyServer)]
fn on_custom_kinds(#[case] backend: Backend) {
    let deployed = Deployed::start(backend);
    let mut without_status = custom_crd("Gadget");
    without_status["spec"]["versions"][0]["subresources"].take();
    deployed.cluster.install(&[custom_crd("Widget"), without_status, crd_with_defaults("Gizmo")]);
    let server = Server::of(&deployed.cluster);
    let samples = ["Widget", "Gadget", "Gizmo"].map(custom);
    let [widget, gadget, gizmo] = samples.each_ref().map(|sample| Subject::store(&server, sample));
    let check_all = |writes: u32| {
        assert!(widget.check(writes) > writes / 10);
        assert!(gizmo.check(writes) > writes / 10);
        assert_eq!(gadget.check(writes), 0);
    };

    check_all(60);
    let walked = server.store(
        &samples[0],
        &json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "walked"}}),
    );
    walk::check(&server, &walked, 100);

    deployed.remove_conditions();
    check_all(80);
    assert!(defaults::check(&server, &samples[2]) > 0);

    // One CRD gains /status, and loses it again.
    for (subresources, has_status) in [(json!({"status": {}}), true), (json!({}), false)] {
        let patch =
            json!([{"op": "add", "path": "/spec/versions/0/subresources", "value": subresources}]);
        deployed
            .cluster
            .kubectl("patch crd gadgets.example.com --type=json --patch")
            .arg(patch)
            .succeed();
        wait_until("the server follows the CRD", || {
            server.routes(&gadget.path).contains(&Destination::Status) == has_status
        });
        assert_eq!(gadget.check(40) > 0, has_status);
    }
}
