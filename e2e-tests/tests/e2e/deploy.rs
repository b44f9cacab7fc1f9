//! `deploy/`, rendered by kustomize, with its `matchConditions` on a real API server.

use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};
use statusguard::{Kind, Settings, Softening};
use statusguard_e2e::{Backend, Cluster, Webhook, find_program};
use statusguard_testkit::fixtures::{ADMIN, GITOPS, kubevirt, of_kind};
use statusguard_testkit::{Write, merged, parse_yaml, read_yaml, root};

fn rendered(folder: &str, kind: &str) -> Vec<Value> {
    let output = Command::new(find_program("kubectl").unwrap())
        .arg("kustomize")
        .arg(root().join(folder))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut objects = parse_yaml(str::from_utf8(&output.stdout).unwrap());
    objects.retain(|object| object["kind"] == kind);
    objects
}

pub fn policies(folder: &str) -> Vec<Value> {
    rendered(folder, "ClusterAdmissionPolicy")
}

fn sorted_rules(objects: &[Value], at: &str) -> Vec<String> {
    let rules = objects.iter().flat_map(|object| object.pointer(at).unwrap().as_array().unwrap());
    let mut rules: Vec<_> = rules.map(Value::to_string).collect();
    rules.sort();
    rules
}

#[rstest]
#[case("deploy", json!({}))]
#[case("deploy/overlays/warn", json!({"mode": "warn"}))]
#[case("deploy/overlays/judge-controllers", json!({}))]
fn the_policies_follow_the_metadata_and_fail_open(#[case] folder: &str, #[case] settings: Value) {
    let (policies, metadata) = (policies(folder), read_yaml("policy-metadata.yml"));
    assert_eq!(sorted_rules(&policies, "/spec/rules"), sorted_rules(&metadata, "/rules"));
    let image = read_yaml("artifacthub-pkg.yml")[0]["containersImages"][0]["image"].take();
    let server = rendered(folder, "PolicyServer").remove(0);
    for policy in policies {
        let required = json!({"spec": {
            "module": format!("registry://{}", image.as_str().unwrap()),
            "policyServer": server["metadata"]["name"],
            "mutating": true,
            "failurePolicy": "Ignore",
            "timeoutSeconds": 2,
        }});
        assert_eq!(merged(policy.clone(), required), policy);
        assert_eq!(policy["spec"]["settings"], settings);
    }
    assert_eq!(
        (&server["spec"]["replicas"], &server["spec"]["maxUnavailable"]),
        (&json!(2), &json!(1))
    );
}

#[test]
fn each_policy_stands_alone_and_the_scanner_may_read_its_kinds() {
    let halves = ["deploy/kubevirt", "deploy/openshift"];
    assert_eq!(halves.map(policies).concat(), policies("deploy"));
    for half in halves {
        assert_eq!(rendered(half, "PolicyServer").len(), 1);
        let resources = |rules: &Value| {
            let all = rules
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|rule| rule["resources"].as_array().unwrap());
            Vec::from_iter(all.map(Value::to_string).filter(|resource| !resource.contains('/')))
        };
        assert_eq!(
            resources(&rendered(half, "ClusterRole")[0]["rules"]),
            resources(&policies(half)[0]["spec"]["rules"])
        );
    }
}

const USERS: &[&str] = &[
    ADMIN,
    GITOPS,
    "system:admin",
    "system:hosted-cluster-config",
    "system:serviceaccount:openshift-machine-config-operator:any",
    "system:serviceaccount:openshift-machine-config-operator-x:any",
    "system:serviceaccount:openshift-cluster-version:any",
    "system:serviceaccount:kubevirt:any",
    "system:serviceaccount:openshift-cnv:any",
    "system:serviceaccount:harvester-system:kubevirt-handler",
    "system:serviceaccount:kubevirt-x:any",
    "kubevirt-controller",
];

/// By the rules' own account.
fn is_controller(kind: Kind, user: &str) -> bool {
    let write = Write::patch(of_kind(kind.name()), json!({"spec": {"a": 1}})).on_status().by(user);
    statusguard::review_payload(&write.payload()).findings[0].softened
        == Some(Softening::Controller)
}

#[rstest]
#[case("deploy", true)]
#[case("deploy/overlays/judge-controllers", false)]
fn not_even_a_dead_webhook_can_deny_those_who_are_kept_from_it(
    #[case] folder: &str,
    #[case] spares_controllers: bool,
) {
    let (cluster, mut webhook) = (Cluster::start(), Webhook::start(Backend::Host, json!({})));
    cluster.store(&kubevirt("VirtualMachine"));
    // With Fail and no server, a request is refused exactly if the conditions send it there.
    webhook.kill();
    for policy in policies(folder) {
        cluster
            .register_policy(&webhook, &merged(policy, json!({"spec": {"failurePolicy": "Fail"}})));
    }
    let reaches = |request: statusguard_e2e::Kubectl| {
        let output = request.arg("--dry-run=server").run();
        assert_eq!(output.succeeded, !output.stderr.contains("connection refused"), "{output:?}");
        !output.succeeded
    };
    let break_glass = format!("--as-group={}", Settings::default().break_glass_group());
    for kind in Kind::ALL {
        let object = merged(
            of_kind(kind.name()),
            json!({"metadata": {"name": "new", "resourceVersion": null}}),
        );
        let create =
            |user: &str| cluster.kubectl("create --validate=false").by(user).manifest(&object);
        for user in USERS {
            assert_eq!(
                reaches(create(user)),
                !(spares_controllers && is_controller(*kind, user)),
                "{kind} by {user}"
            );
        }
        assert!(!reaches(create(ADMIN).arg(&break_glass)), "{kind}");
    }
    let report = |user: &str| {
        cluster
            .kubectl("patch virtualmachine demo --subresource=status")
            .by(user)
            .merge(json!({"status": {"a": 1}}))
    };
    assert!(reaches(report(ADMIN)));
    assert_eq!(reaches(report("system:serviceaccount:kubevirt:any")), !spares_controllers);
}
