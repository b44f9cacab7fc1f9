//! Which writes the deployed policy is kept from. The tests in `truth` show that its conditions
//! hide no finding.

use serde_json::{Value, json};
use statusguard::Kind;
use statusguard_core::kind_table::RouteRules;
use statusguard_e2e::{Backend, Deployment, Kubectl, all_crds, resource_of, wait_until};
use statusguard_testkit::fixtures::condition;
use statusguard_testkit::merged;
use statusguard_testkit::other_kinds::{built_in, custom, custom_crd};

use super::{Deployed, FOLDER, break_glass, probe};

const OPERATORS: &[&str] = &[
    "system:admin",
    "system:serviceaccount:demo:operator",
    "system:serviceaccount:openshift-operators:operator",
    "system:serviceaccount:kube-system-tools:operator",
];

const CONTROL_PLANE: &[&str] = &[
    "system:apiserver",
    "system:kube-controller-manager",
    "system:kube-scheduler",
    "system:node:worker-1",
    "system:serviceaccount:kube-system:deployment-controller",
    "system:serviceaccount:kubewarden:kubewarden-controller",
    "system:serviceaccount:openshift-infra:build-controller",
];

#[test]
fn it_warns_fails_open_and_is_installed_only_on_request() {
    let [policy] = &Deployment::render(FOLDER).policies()[..] else {
        panic!("it is not one policy")
    };
    let required = json!({"spec": {"mutating": true, "failurePolicy": "Ignore", "timeoutSeconds": 2, "settings": {"mode": "warn"}}});
    assert_eq!(&merged(policy.clone(), required), policy);
    assert!(policy["metadata"]["annotations"]["io.kubewarden.policy.severity"].is_string());
    let lists_kinds = |policy: &Value| !policy["spec"]["settings"]["otherKinds"].is_null();
    assert!(!Deployment::render("deploy").policies().iter().any(lists_kinds));
}

/// With Fail and no server, a request is refused in this way exactly if it is sent there.
#[track_caller]
fn reaches(request: Kubectl) -> bool {
    let output = request.arg("--dry-run=server").run();
    let reached = output.stderr.contains("connection refused");
    // Validation comes after the webhook.
    assert!(reached || output.succeeded || output.stderr.contains("is invalid"), "{output:?}");
    reached
}

#[test]
fn only_a_write_that_may_lose_something_reaches_the_webhook() {
    let mut deployed = Deployed::start(Backend::Host);
    deployed.cluster.install(&[all_crds(), vec![custom_crd("Widget")]].concat());
    let widget = custom("Widget");
    deployed.cluster.kubectl("create").manifest(&widget.manifest("demo")).succeed();
    let report = deployed.cluster.kubectl("patch widget demo --subresource=status");
    let stored = report.merge(json!({"status": widget.status})).json();
    deployed.webhook.kill();

    creations(&deployed);
    updates(&deployed, &stored);
    writers(&deployed);
    let metrics = deployed.cluster.kubectl("get --raw=/metrics").succeed().stdout;
    assert!(metrics.contains("apiserver_admission_match_condition_exclusions_total"));
    assert!(!metrics.contains("apiserver_admission_match_condition_evaluation_errors_total"));
}

fn creations(deployed: &Deployed) {
    let create =
        |object: &Value| deployed.cluster.kubectl("create --validate=false").manifest(object);
    let widget = |status: Value| {
        let mut widget = custom("Widget").manifest("new");
        widget["status"] = status;
        widget
    };
    let zeros = json!({"a": 0, "b": "", "c": false, "d": [], "e": {}, "f": null});
    for status in [json!(null), json!({}), zeros] {
        assert!(!reaches(create(&widget(status.clone()))), "{status}");
    }
    let wide = Value::from_iter((0..50_000).map(|key| (key.to_string(), 0)));
    for status in
        [json!({"phase": "Pending"}), json!({"a": [0.5]}), json!("text"), json!([1]), wide]
    {
        assert!(reaches(create(&widget(status.clone()))), "{:.40}", status.to_string());
    }
    for kind in ["Namespace", "PersistentVolumeClaim", "Service", "DaemonSet"] {
        assert!(!reaches(create(&built_in(kind).manifest("new"))), "{kind}");
    }
    for (api_version, kind, body) in [
        ("v1", "Secret", json!({"stringData": {"status": "a"}})),
        ("v1", "Event", json!({"involvedObject": {"namespace": "default"}})),
        ("coordination.k8s.io/v1", "Lease", json!({})),
        (
            "authentication.k8s.io/v1",
            "TokenReview",
            json!({"metadata": null, "spec": {"token": "a"}, "status": {"authenticated": true}}),
        ),
    ] {
        let head = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "new"}});
        assert!(!reaches(create(&merged(head, body))), "{kind}");
    }
    assert!(!reaches(create(&custom_crd("Gadget"))));
    for namespace in ["kube-system", "kubewarden"] {
        assert!(!reaches(create(&probe()).arg("--namespace").arg(namespace)), "{namespace}");
    }
    // The real schemas of these prune conditions from a status before admission.
    let pruning = [
        Kind::Image,
        Kind::ImageDigestMirrorSet,
        Kind::ImageTagMirrorSet,
        Kind::ImageContentSourcePolicy,
        Kind::APIServer,
    ];
    for kind in Kind::ALL.iter().filter(|kind| !pruning.contains(kind)) {
        let object = json!({
            "apiVersion": resource_of(*kind).api_version,
            "kind": kind.name(),
            "metadata": {"name": "new"},
            "status": {"conditions": [condition("Ready", "True")]},
        });
        // No other policy runs the route rules on these.
        let is_left_to_it =
            kind.row().route_rules == RouteRules::IfListed && kind.has_status_subresource();
        assert_eq!(reaches(create(&object)), is_left_to_it, "{kind}");
    }
}

fn updates(deployed: &Deployed, stored: &Value) {
    let kubectl = |args: &str| deployed.cluster.kubectl(args);
    for (patch, is_of_status) in [
        (json!({"status": {"phase": "Failed"}}), true),
        (json!({"status": null}), true),
        (json!({"status": "text"}), true),
        (json!({"spec": {"size": 3}}), false),
        (json!({"spec": null}), false),
        (json!({"spec": [1]}), false),
        (json!({"more": 1}), false),
        (json!({"metadata": {"labels": {"a": ""}}}), false),
        (json!({"metadata": {"finalizers": ["example.com/a"]}}), false),
    ] {
        let patched = |args: &str| reaches(kubectl(args).merge(patch.clone()));
        assert_eq!(patched("patch widget demo"), is_of_status, "{patch}");
        assert_eq!(patched("patch widget demo --subresource=status"), !is_of_status, "{patch}");
    }
    let stale = json!({"metadata": {"resourceVersion": "1"}, "status": {"phase": "Failed"}});
    let refusal = kubectl("replace").manifest(&merged(stored.clone(), stale)).run().stderr;
    assert!(refusal.contains("Conflict"), "{refusal}");
}

fn writers(deployed: &Deployed) {
    let create = |user: &str| deployed.cluster.kubectl("create").by(user).manifest(&probe());
    CONTROL_PLANE.iter().for_each(|user| assert!(!reaches(create(user)), "{user}"));
    OPERATORS.iter().for_each(|user| assert!(reaches(create(user)), "{user}"));

    deployed
        .configure(json!({"matchConditions": judging_controllers()["spec"]["matchConditions"]}));
    wait_until("controllers are judged", || reaches(create(CONTROL_PLANE[0])));
    assert!(reaches(create(OPERATORS[1])));
    assert!(!reaches(create(OPERATORS[1]).arg(break_glass())));
}

/// The policy with the component `judge-controllers` added.
fn judging_controllers() -> Value {
    let overlay =
        json!({"resources": [FOLDER], "components": ["deploy/components/judge-controllers"]});
    Deployment::render_overlay(&overlay).policies().remove(0)
}
