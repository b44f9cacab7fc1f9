//! The drivers of the reconciliation rules, behind the policy.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use serde_json::{from_value, json};
use statusguard::condition::Condition;
use statusguard::kubevirt::KubeVirt;
use statusguard::operator::{Operator, Report};
use statusguard::version::{ClusterVersion, Progress, Release, VersionSync};
use statusguard_e2e::{Backend, Cluster, Webhook, all_crds};
use statusguard_kube::{
    Conflicts, StrictWriter, Synced, sync_operator, sync_operator_with, write_outdated_count,
};
use statusguard_testkit::fixtures::{controller_of, kubevirt, pool, version};
use statusguard_testkit::{merged, needs};

#[tokio::test]
async fn the_drivers_write_what_the_schemas_and_the_policy_accept() {
    let cluster = Cluster::start_bare();
    let client = cluster.client(controller_of("ClusterOperator")).await;
    let operator = Operator::new("machine-config", "mco", "4.19.2");
    let sync = async |failing: &str| {
        let run = async |step| if step == failing { Err("it broke") } else { Ok(()) };
        let pools = || vec![from_value(pool("worker")).unwrap()];
        sync_operator(&client, &operator, Operator::MACHINE_CONFIG_STEPS, run, pools).await.unwrap()
    };
    assert_eq!(sync("").await, Synced::NotServed);

    cluster.install(&all_crds());
    let webhook = Webhook::start(Backend::Host, json!({"enforceOnControllers": true}));
    cluster.register(&webhook);
    let stored = || cluster.kubectl("get co machine-config").json();
    assert!(
        matches!(sync("mcs").await, Synced::Reported(outcome) if outcome.error().unwrap() == "it broke")
    );
    assert_eq!(stored()["status"]["conditions"][2]["message"], "Unable to apply 4.19.2: it broke");
    sync("").await;
    let settled = stored();
    assert_eq!(settled["status"]["versions"], json!([{"name": "operator", "version": "4.19.2"}]));
    assert_eq!(
        settled["status"]["extension"]["worker"],
        "all 6 nodes are at latest configuration rendered-a"
    );
    sync("").await;
    assert_eq!(stored(), settled);

    let backup = Operator::new("backup", "backup", "1.0.0");
    let blocked = Report::default().with_condition(Condition::new("Upgradeable", false));
    let succeed = async |_| Ok::<_, String>(());
    sync_operator_with(&client, &backup, &["agents"], succeed, |_| blocked).await.unwrap();
    let reported = cluster.kubectl("get co backup").json()["status"].take();
    let upgradeable = &reported["conditions"][3];
    assert_eq!([&upgradeable["type"], &upgradeable["status"]], ["Upgradeable", "False"]);
    assert!(reported["extension"].is_null());

    cluster.store(&merged(version(), json!({"status": null})));
    let api = Api::<ClusterVersion>::all(cluster.client(controller_of("ClusterVersion")).await);
    let mut object = api.get("version").await.unwrap();
    let refusal = Progress::Refused(Release::new("4.3.13", "b"), "no".into());
    object.status = Some(
        VersionSync::new(Release::new("4.3.10", "a"), refusal)
            .status(&object, &Time(Timestamp::now())),
    );
    assert_eq!(
        StrictWriter::new(api).replace(&object).await.unwrap().status.unwrap().desired.version(),
        "4.3.10"
    );

    cluster.store(&merged(kubevirt("KubeVirt"), json!({"status": {"phase": "Deployed"}})));
    let api = Api::<KubeVirt>::default_namespaced(cluster.client(controller_of("KubeVirt")).await);
    let at_three =
        write_outdated_count(&api, &api.get("demo").await.unwrap(), 3).await.unwrap().unwrap();
    assert_eq!(write_outdated_count(&api, &at_three, 3).await.unwrap(), None);
    let at_zero = write_outdated_count(&api, &at_three, 0).await.unwrap().unwrap();
    assert_eq!(at_zero.status.unwrap().outdated_workloads, Some(0));
    assert_eq!(write_outdated_count(&api, &at_three, 1).await.unwrap_err().code(), Some(422));
}

#[needs("../shared/crds")]
#[tokio::test]
async fn what_version_sync_computes_passes_openshifts_schema_and_the_policy() {
    let cluster = Cluster::start();
    cluster.store(&merged(version(), json!({"status": null})));
    let webhook = Webhook::start(Backend::Host, json!({"enforceOnControllers": true}));
    cluster.register(&webhook);
    let api = Api::<ClusterVersion>::all(cluster.client(controller_of("ClusterVersion")).await);
    let writer = StrictWriter::new(api.clone()).with_field_manager("version-operator");
    let (running, now) = (Release::new("4.3.10", "a"), Time(Timestamp::now()));
    let accepted = Progress::Accepted(Release::new("4.3.13", "b"));
    let mut object = api.get("version").await.unwrap();
    for progress in [Progress::Applying, Progress::Completed, accepted] {
        let next = VersionSync::new(running.clone(), progress).status(&object, &now);
        let applied = writer.clone().dry_run().apply(&object, &next, Conflicts::Force).await;
        object = writer.update_status(&object, |status| *status = next.clone()).await.unwrap();
        assert_eq!(
            [json!(applied.unwrap().status), json!(object.status)],
            [json!(next), json!(next)]
        );
    }
}
