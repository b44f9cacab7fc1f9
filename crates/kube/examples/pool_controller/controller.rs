//! Rolls each pool's nodes to its target, and reports how far they are.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ListParams, Patch, PatchParams};
use kube::runtime::controller::{self, Action, Controller};
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher;
use kube::{Api, Client};
use statusguard::pool::{Fleet, MachineConfigPool, PoolError};
use statusguard_kube::{StrictWriter, WriteError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Api(#[from] kube::Error),
    #[error(transparent)]
    Pool(#[from] PoolError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

pub async fn run(
    client: Client,
    mut on_error: impl FnMut(controller::Error<Error, watcher::Error>),
) {
    let controller = Controller::new(Api::all(client.clone()), watcher::Config::default());
    let pools = controller.store();
    // A change to one node can move it between pools.
    let every_pool =
        move |_: Node| pools.state().into_iter().map(|pool| ObjectRef::from_obj(&*pool));
    let retry = |_, _: &Error, _| Action::requeue(Duration::from_secs(1));
    let results = controller
        .watches(Api::all(client.clone()), watcher::Config::default(), every_pool)
        // One pool at a time, so that master and arbiter see each other's patches.
        .with_config(controller::Config::default().concurrency(1))
        .run(reconcile, retry, Arc::new(client));
    let mut results = std::pin::pin!(results);
    while let Some(result) = results.next().await {
        result.map_or_else(&mut on_error, drop);
    }
}

async fn reconcile(cached: Arc<MachineConfigPool>, client: Arc<Client>) -> Result<Action, Error> {
    let pool_api: Api<MachineConfigPool> = Api::all((*client).clone());
    let node_api: Api<Node> = Api::all((*client).clone());
    // A cache may not show our last patches yet, and the limit holds only on a view that does.
    let pools = pool_api.list(&ListParams::default()).await?;
    let nodes = node_api.list(&ListParams::default()).await?;
    let Some(pool) = pools.iter().find(|pool| pool.name() == cached.name()) else {
        return Ok(Action::await_change());
    };
    let fleet = Fleet::new(&pools, &nodes)?;

    let status = fleet.status(pool, &Time(Timestamp::now()))?;
    if status.is_some() && status != pool.status {
        let mut reported = pool.clone();
        reported.status = status;
        StrictWriter::new(pool_api).replace(&reported).await?;
    }
    for (node, patch) in fleet.rollout(pool)?.patches() {
        node_api.patch(node, &PatchParams::default(), &Patch::Merge(patch)).await?;
    }
    Ok(Action::await_change())
}
