//! The example operator, with the policy enforced on it.

#[path = "../../../../crates/kube/examples/greeting_operator/operator.rs"]
mod example;

use std::time::Duration;

use kube::api::Patch;
use kube::{Api, CustomResourceExt};
use serde_json::{Value, json};
use statusguard::{ListedKind, Settings};
use statusguard_e2e::{Backend, Cluster, Webhook};
use statusguard_testkit::fixtures::ADMIN;

use self::example::{Greeting, GreetingSpec, GreetingStatus};

const OPERATOR: &str = "system:serviceaccount:greetings:operator";

fn guard_greetings(cluster: &Cluster) -> Webhook {
    let kind = ListedKind::new("example.com", "Greeting").with_status_subresource();
    let settings = Settings::builder().other_kind(kind).enforce_on_controllers();
    let webhook = Webhook::start(Backend::Host, json!(settings));
    let rule = |group: &str, resources: Value| json!({"apiGroups": [group], "apiVersions": ["v1"], "resources": resources, "operations": ["CREATE", "UPDATE"]});
    // The harness finds out that the webhook is live by probing with a pool.
    let rules = [
        rule("example.com", json!(["greetings", "greetings/status"])),
        rule("machineconfiguration.openshift.io", json!(["machineconfigpools"])),
    ];
    let spec =
        json!({"mutating": true, "failurePolicy": "Fail", "timeoutSeconds": 30, "rules": rules});
    cluster.register_policy(&webhook, &json!({"metadata": {"name": "statusguard"}, "spec": spec}));
    webhook
}

async fn status_at(api: &Api<Greeting>, generation: i64) -> GreetingStatus {
    loop {
        let status = api.get("demo").await.unwrap().status.unwrap_or_default();
        let observed = status.conditions.get("Ready").and_then(|ready| ready.observed_generation());
        if observed == Some(generation) {
            return status;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

#[tokio::test]
async fn the_operator_reports_each_generation_with_no_finding() {
    let cluster = Cluster::start();
    cluster.install(&[json!(Greeting::crd())]);
    let _webhook = guard_greetings(&cluster);
    let api = Api::<Greeting>::all(cluster.client(ADMIN).await);
    let user = async {
        let greeting = Greeting::new("demo", GreetingSpec { name: "world".into() });
        api.create(&Default::default(), &greeting).await.unwrap();
        let greeted = status_at(&api, 1).await;
        let nobody = Patch::Merge(json!({"spec": {"name": ""}}));
        api.patch("demo", &Default::default(), &nobody).await.unwrap();
        (greeted, status_at(&api, 2).await)
    };
    let client = cluster.client(OPERATOR).await;
    let (greeted, silent) = tokio::select! {
        () = example::run(client, |error| panic!("the operator failed: {error:?}")) => unreachable!(),
        () = tokio::time::sleep(Duration::from_secs(120)) => panic!("the operator did not report"),
        statuses = user => statuses,
    };
    assert_eq!(greeted.text.as_deref(), Some("Hello, world!"));
    assert!(greeted.conditions.is_true("Ready"));
    assert_eq!((silent.text, silent.conditions.is_true("Ready")), (None, false));

    let audit = std::fs::read_to_string(cluster.audit_log()).unwrap();
    let own_writes = Vec::from_iter(audit.lines().filter(|line| line.contains(OPERATOR)));
    assert_eq!(own_writes.iter().filter(|line| line.contains(r#""code":200"#)).count(), 2);
    assert!(
        own_writes.iter().all(|line| !line.contains("kubewarden.admission/")),
        "{own_writes:?}"
    );

    // The same account is denied a real mistake, so it was being judged.
    let misrouted = cluster.kubectl("patch greeting demo").by(OPERATOR);
    let said = misrouted.merge(json!({"status": {"text": "Hi"}})).run();
    assert!(!said.succeeded && said.stderr.contains("[status-via-main]"), "{said:?}");
}
