//! The adaptive writer, while a CRD gains and loses `/status`.

use std::cell::Cell;
use std::time::Duration;

use kube::api::{DynamicObject, Patch};
use kube::{Api, Client};
use serde_json::{from_value, json};
use statusguard::Kind;
use statusguard_e2e::{Backend, Cluster, Webhook, crd, resource_of, wait_until};
use statusguard_kube::{AdaptiveWriter, Route, StatusPatch, WriteError};
use statusguard_testkit::fixtures::{ADMIN, controller_of, kubevirt};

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
