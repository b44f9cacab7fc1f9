//! `deploy/`, rendered by kustomize, with its `matchConditions` on a real API server.

use std::collections::BTreeSet;

use rstest::rstest;
use serde_json::{Value, json};
use statusguard::{Kind, Level, Reads, Rule, Settings, Softening};
use statusguard_core::kind_table::RouteRules;
use statusguard_e2e::{Backend, Cluster, Deployment, Kubectl, Webhook, crd, open_crd, resource_of};
use statusguard_testkit::fixtures::{ADMIN, GITOPS, kubevirt, node, of_kind, pool, version};
use statusguard_testkit::{Write, configs, merged, read_yaml};

/// Each `resource operation` of some webhook rules, or `resource verb` of some RBAC rules.
fn pairs(objects: &[Value], at: &str, verbs: &str) -> BTreeSet<String> {
    let texts = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
    let mut pairs = BTreeSet::new();
    for rule in objects.iter().flat_map(|object| object.pointer(at).unwrap().as_array().unwrap()) {
        for resource in texts(&rule["resources"]) {
            pairs.extend(texts(&rule[verbs]).iter().map(|verb| format!("{resource} {verb}")));
        }
    }
    pairs
}

#[rstest]
#[case("deploy", "enforce")]
#[case("deploy/overlays/warn", "warn")]
#[case("deploy/overlays/judge-controllers", "enforce")]
fn the_policies_follow_the_metadata_and_fail_open(#[case] folder: &str, #[case] mode: &str) {
    let (deployment, metadata) = (Deployment::render(folder), read_yaml("policy-metadata.yml"));
    let policies = deployment.policies();
    assert_eq!(
        pairs(&policies, "/spec/rules", "operations"),
        pairs(&metadata, "/rules", "operations")
    );
    let image = read_yaml("artifacthub-pkg.yml")[0]["containersImages"][0]["image"].take();
    let server = deployment.of_kind("PolicyServer").remove(0);
    const SEVERITY: &str = "io.kubewarden.policy.severity";
    const CATEGORY: &str = "io.kubewarden.policy.category";
    let annotations = &metadata[0]["annotations"];
    for policy in policies {
        let required = json!({
            "metadata": {
                "labels": {"statusguard/mode": mode},
                "annotations": {SEVERITY: annotations[SEVERITY], CATEGORY: annotations[CATEGORY]},
            },
            "spec": {
                "module": format!("registry://{}", image.as_str().unwrap()),
                "policyServer": server["metadata"]["name"],
                "mutating": true,
                "failurePolicy": "Ignore",
                "timeoutSeconds": 2,
                "settings": {"mode": mode},
            },
        });
        assert_eq!(merged(policy.clone(), required), policy);
    }
    // Kubewarden makes a disruption budget from either of these.
    let server = &server["spec"];
    assert_eq!([&server["maxUnavailable"], &server["minAvailable"]], [&Value::Null; 2]);
    assert_eq!(server["replicas"], 2);
}

#[test]
fn only_one_policy_looks_up_and_it_repeats_only_the_rules_that_then_find_more() {
    let mut policies = Deployment::render("deploy").policies();
    policies.retain(|policy| policy["spec"]["settings"] != json!({"mode": "enforce"}));
    let [lookups] = &policies[..] else { panic!("{policies:?}") };
    assert_eq!(lookups["spec"]["settings"]["lookups"], true);
    let settings = Settings::from_json(&lookups["spec"]["settings"].to_string()).unwrap();
    let on = Rule::ALL.iter().filter(|rule| settings.level(**rule) != Level::Off);
    let repeated = Vec::from_iter(on.filter(|rule| rule.info().reads == Reads::Request));
    let find_more_with_lookups = [
        "unreadable",
        "config-invalid",
        "config-fatal",
        "config-unselected",
        "kubelet-config-invalid",
        "kubelet-config-fatal",
        "runtime-config-invalid",
        "registry-config-invalid",
    ];
    assert_eq!(Vec::from_iter(repeated.iter().map(|rule| rule.id())), find_more_with_lookups);
}

#[test]
fn each_half_stands_alone_and_the_scanner_may_read_what_it_audits() {
    let halves = ["deploy/kubevirt", "deploy/openshift"].map(Deployment::render);
    let names = |policies: Vec<Value>| BTreeSet::from_iter(policies.iter().map(Value::to_string));
    let of_halves = halves.iter().flat_map(Deployment::policies).collect();
    assert_eq!(names(of_halves), names(Deployment::render("deploy").policies()));
    for half in halves {
        assert_eq!(half.of_kind("PolicyServer").len(), 1);
        let (mut audited, mut roles) = (half.policies(), half.of_kind("ClusterRole"));
        audited.retain(|policy| policy["spec"]["backgroundAudit"] != false);
        roles.retain(|role| role["metadata"]["name"].as_str().unwrap().ends_with("-reader"));
        let with = |pairs: BTreeSet<String>, verb: &str| {
            Vec::from_iter(
                pairs.iter().filter_map(|pair| pair.strip_suffix(verb)).map(str::to_owned),
            )
        };
        let readable = with(pairs(&roles, "/rules", "verbs"), " list");
        assert_eq!(readable, with(pairs(&audited, "/spec/rules", "operations"), " CREATE"));
        assert!(!readable.is_empty() && !readable.contains(&"machineconfigs".to_owned()));
    }
}

/// With Fail and no server, a request is refused exactly if the conditions send it there.
pub fn behind_a_dead_webhook(cluster: &Cluster, folder: &str) {
    let mut webhook = Webhook::start(Backend::Host, json!({}));
    webhook.kill();
    Deployment::render(folder).register(cluster, &webhook, json!({"failurePolicy": "Fail"}));
}

/// The first policy that a request reaches, by the end of its name.
pub fn reached(request: Kubectl) -> Option<String> {
    let output = request.arg("--dry-run=server").run();
    assert_eq!(output.succeeded, !output.stderr.contains("connection refused"), "{output:?}");
    let name = output.stderr.split_once("clusterwide-statusguard-")?.1.split('.').next();
    name.map(str::to_owned)
}

#[test]
fn only_the_writes_that_need_a_lookup_reach_that_policy() {
    const MCO: &str =
        "system:serviceaccount:openshift-machine-config-operator:machine-config-daemon";
    const COLLECTOR: &str = "system:serviceaccount:kube-system:generic-garbage-collector";
    let cluster = Cluster::start();
    let bare = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "bare"}});
    for object in [pool("worker"), version(), configs::config("60-a", "worker", json!({}))] {
        cluster.store(&object);
    }
    for node in [node("a", &["worker"]), bare] {
        cluster.kubectl("create").manifest(&node).succeed();
    }
    behind_a_dead_webhook(&cluster, "deploy");
    let desired = "machineconfiguration.openshift.io/desiredConfig=b --overwrite";
    for (write, user, policy) in [
        ("label node a rack=1", ADMIN, Some("lookups")),
        ("label node bare rack=1", GITOPS, Some("lookups")),
        ("label node a rack=1", "system:node:a", None),
        (&format!("annotate node a {desired}"), ADMIN, Some("lookups")),
        (&format!("annotate node bare {desired}"), ADMIN, Some("lookups")),
        (&format!("annotate node a {desired}"), MCO, None),
        ("annotate node a note=1", ADMIN, None),
        ("annotate node bare note=1", ADMIN, None),
        (r#"patch node a --patch={"spec":{"unschedulable":true}}"#, ADMIN, None),
        (
            r#"patch node a --subresource=status --patch={"status":{"phase":"Running"}}"#,
            ADMIN,
            None,
        ),
        (
            r#"patch mcp worker --type=merge --patch={"spec":{"paused":true}}"#,
            ADMIN,
            Some("lookups"),
        ),
        ("label mcp worker kubelet=large", ADMIN, Some("lookups")),
        ("annotate mcp worker note=1", ADMIN, Some("openshift")),
        (
            r#"patch mcp worker --type=merge --patch={"spec":{"nodeSelector":null}}"#,
            ADMIN,
            Some("lookups"),
        ),
        ("delete mcp worker", ADMIN, Some("lookups")),
        ("delete mcp worker", COLLECTOR, None),
        ("delete mcp worker", "system:serviceaccount:kube-system:admin-user", Some("lookups")),
        ("annotate machineconfig 60-a note=1", ADMIN, Some("configs")),
        ("delete machineconfig 60-a", ADMIN, Some("lookups")),
        ("delete machineconfig 60-a", COLLECTOR, None),
        ("delete clusterversion version", ADMIN, Some("openshift")),
        ("delete clusterversion version", COLLECTOR, None),
    ] {
        assert_eq!(
            reached(cluster.kubectl(write).by(user)).as_deref(),
            policy,
            "{write} by {user}"
        );
    }
}

#[test]
fn each_write_that_can_reboot_reaches_the_lookups_and_no_status_does() {
    const KINDS: [Kind; 11] = [
        Kind::KubeletConfig,
        Kind::ContainerRuntimeConfig,
        Kind::ImageDigestMirrorSet,
        Kind::ImageTagMirrorSet,
        Kind::ImageContentSourcePolicy,
        Kind::Image,
        Kind::Proxy,
        Kind::APIServer,
        Kind::FeatureGate,
        Kind::NodeConfig,
        Kind::PerformanceProfile,
    ];
    let cluster = Cluster::start_bare();
    let open = KINDS.map(|kind| {
        let mut crd = open_crd(kind.group(), kind.name(), kind.plural());
        let version = json!({"name": kind.row().version, "subresources": {"status": {}}});
        crd["spec"]["versions"][0] = merged(crd["spec"]["versions"][0].take(), version);
        crd
    });
    cluster.install(&[&open[..], &[crd(Kind::MachineConfigPool)]].concat());
    let object = |kind: Kind, name: &str| {
        let api_version = resource_of(kind).api_version;
        json!({"apiVersion": api_version, "kind": kind.name(), "metadata": {"name": name}})
    };
    for kind in KINDS {
        cluster.kubectl("create").manifest(&object(kind, "cluster")).succeed();
    }
    behind_a_dead_webhook(&cluster, "deploy");
    let looks_up = |request| reached(request).as_deref() == Some("lookups");
    for kind in KINDS {
        let on =
            |verb| cluster.kubectl(&format!("{verb} {}.{} cluster", kind.plural(), kind.group()));
        let edit = json!({"spec": {"registrySources": {"blockedRegistries": ["a.example"]}}});
        assert!(looks_up(cluster.kubectl("create").manifest(&object(kind, "new"))), "{kind:?}");
        assert!(looks_up(on("patch").merge(edit.clone())), "{kind:?}");
        assert!(looks_up(on("delete")), "{kind:?}");
        assert!(!looks_up(on("annotate").arg("note=1")), "{kind:?}");
        let report = on("patch --subresource=status").merge(json!({"status": {"a": 1}}));
        assert_eq!(reached(report), None, "{kind:?}");
        // A machine's controllers are not those of the other Node.
        for user in ["system:node:a", "system:serviceaccount:kube-system:admin-user"] {
            assert!(looks_up(on("patch").merge(edit.clone()).by(user)), "{kind:?} by {user}");
        }
    }
    let tune = "annotate performanceprofile cluster kubeletconfig.experimental={}";
    assert!(looks_up(cluster.kubectl(tune)));
}

const USERS: &[&str] = &[
    ADMIN,
    GITOPS,
    "system:admin",
    "system:hosted-cluster-config",
    "system:serviceaccount:openshift-machine-config-operator:machine-config-controller",
    "system:serviceaccount:openshift-machine-config-operator:node-bootstrapper",
    "system:serviceaccount:openshift-machine-config-operator-x:machine-config-controller",
    "system:serviceaccount:openshift-cluster-version:default",
    "system:serviceaccount:openshift-cnv:kubevirt-controller",
    "system:serviceaccount:kubevirt:kubevirt-controller-2",
    "system:serviceaccount:harvester-system:kubevirt-handler",
    "system:serviceaccount:my-virtualization:kubevirt-handler",
    "system:serviceaccount:shop:kubevirt-ci",
    "system:serviceaccount:shop:pipeline",
    "kubevirt-controller",
];

/// By the rules' own account. A possible controller and a status writer each fail one half.
fn is_controller(kind: Kind, user: &str) -> bool {
    let patch = json!({"spec": {"a": 1}, "status": {"a": 1}});
    let write = Write::patch(of_kind(kind.name()), patch).on_status().by(user);
    let findings = statusguard_core::review_payload(&write.payload(), None).findings;
    matches!(&findings[..], [only] if only.softened == Some(Softening::Controller))
}

#[rstest]
#[case("deploy", true)]
#[case("deploy/overlays/judge-controllers", false)]
fn not_even_a_dead_webhook_can_deny_those_who_are_kept_from_it(
    #[case] folder: &str,
    #[case] spares_controllers: bool,
) {
    let cluster = Cluster::start();
    cluster.store(&kubevirt("VirtualMachine"));
    behind_a_dead_webhook(&cluster, folder);
    let reaches = |request| reached(request).is_some();
    let break_glass = format!("--as-group={}", Settings::default().break_glass_group());
    for kind in Kind::ALL.iter().filter(|kind| kind.row().route_rules == RouteRules::Own) {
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
    assert_eq!(
        reaches(report("system:serviceaccount:kubevirt:kubevirt-controller")),
        !spares_controllers
    );
}
