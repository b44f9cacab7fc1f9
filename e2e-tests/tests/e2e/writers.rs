//! `statusguard-kube` against a real API server.

use std::cell::Cell;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::{DynamicObject, Patch};
use kube::{Api, Client};
use serde_json::{from_value, json};
use statusguard::Kind;
use statusguard::kubevirt::KubeVirt;
use statusguard::operator::Operator;
use statusguard::version::{ClusterVersion, Progress, Release, VersionSync};
use statusguard_e2e::{Backend, Cluster, Webhook, crd, resource_of, wait_until};
use statusguard_kube::{
    AdaptiveWriter, Route, StatusPatch, StrictWriter, Synced, WriteError, sync_operator,
    write_outdated_count,
};
use statusguard_testkit::fixtures::{ADMIN, controller_of, kubevirt, pool, version};
use statusguard_testkit::merged;

async fn set_subresource(admin: &Client, kind: Kind, route: Route) {
    use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
    let mut crd = crd(kind);
    crd["spec"]["versions"][0]["subresources"] =
        if route == Route::Status { json!({"status": {}}) } else { json!({}) };
    let (api, name) = (
        Api::<CustomResourceDefinition>::all(admin.clone()),
        crd["metadata"]["name"].as_str().unwrap(),
    );
    api.patch(name, &Default::default(), &Patch::Merge(&crd)).await.unwrap();
}

/// Writes a rising number, by PUT and by both patches in turn, and reads each success back.
async fn write_until(
    api: &Api<DynamicObject>,
    writer: &AdaptiveWriter<DynamicObject>,
    is_done: impl Fn() -> bool,
) -> u64 {
    let mut acknowledged = 0;
    for number in 1..100_000u64 {
        if is_done() {
            break;
        }
        let mut object = api.get("demo").await.unwrap();
        let add = json!([{"op": "add", "path": "/status/number", "value": number}]);
        let result = match number % 3 {
            0 => {
                writer
                    .patch(&object, &StatusPatch::Merge(json!({"status": {"number": number}})))
                    .await
            }
            1 => writer.patch(&object, &StatusPatch::Json(from_value(add).unwrap())).await,
            _ => {
                object.data["status"]["number"] = number.into();
                writer.replace(&object).await
            }
        };
        match result {
            Ok(_) => {
                assert_eq!(
                    api.get("demo").await.unwrap().data["status"]["number"],
                    number,
                    "done, and lost"
                );
                acknowledged += 1;
            }
            Err(WriteError::RouteChanged { .. }) => {}
            Err(error) => assert!(matches!(error.code(), Some(404 | 409)), "{error:?}"),
        }
    }
    acknowledged
}

#[tokio::test]
async fn no_write_is_reported_and_lost_while_the_subresource_comes_and_goes() {
    let cluster = Cluster::start();
    let (admin, client) =
        (cluster.client(ADMIN).await, cluster.client(controller_of("KubeVirt")).await);
    for kind in Kind::ALL.iter().filter(|kind| kind.is_kubevirt() && kind.has_status_subresource())
    {
        cluster.store(&kubevirt(kind.name()));
        let api = Api::namespaced_with(client.clone(), "default", &resource_of(*kind));
        let (writer, is_done) = (AdaptiveWriter::new(api.clone()), Cell::new(false));
        let flip = async {
            for route in [Route::Main, Route::Status].repeat(3) {
                set_subresource(&admin, *kind, route).await;
                while writer.route() != route {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            is_done.set(true);
        };
        let both = async { tokio::join!(write_until(&api, &writer, || is_done.get()), flip) };
        let (acknowledged, ()) =
            tokio::time::timeout(Duration::from_secs(120), both).await.unwrap();
        println!("{kind}: {acknowledged} writes acknowledged and found, over 6 changes of route");
        assert!(acknowledged >= 3);
    }
}

#[tokio::test]
async fn the_policys_denial_sends_the_adaptive_writer_back_to_the_subresource() {
    let (cluster, kind) = (Cluster::start(), Kind::VirtualMachine);
    cluster.store(&kubevirt(kind.name()));
    let (admin, client) =
        (cluster.client(ADMIN).await, cluster.client(controller_of(kind.name())).await);
    let api = Api::namespaced_with(client, "default", &resource_of(kind));
    let writer = AdaptiveWriter::new(api.clone());
    set_subresource(&admin, kind, Route::Main).await;
    write_until(&api, &writer, || writer.route() == Route::Main).await;
    set_subresource(&admin, kind, Route::Status).await;
    let get_status = || cluster.kubectl("get virtualmachine demo --subresource=status");
    wait_until("/status is back", || get_status().run().succeeded);
    let webhook = Webhook::start(Backend::Host, json!({"enforceOnControllers": true}));
    cluster.register(&webhook);

    let object = api.get("demo").await.unwrap();
    let stored = writer
        .patch(&object, &StatusPatch::Merge(json!({"status": {"ready": false}})))
        .await
        .unwrap();
    assert_eq!((&stored.data["status"]["ready"], writer.route()), (&json!(false), Route::Status));
}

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

    cluster.install(&Vec::from_iter(Kind::ALL.iter().copied().map(crd)));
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
