//! A small MachineConfigPool controller, against the cluster of your kubeconfig:
//!
//! ```sh
//! cargo run -p statusguard-kube --example pool_controller
//! ```
//!
//! It tells real nodes to update. Do not run it beside OpenShift's own controller.

mod controller;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let client = kube::Client::try_default().await?;
    controller::run(client, |error| eprintln!("{:#}", anyhow::Error::new(error))).await;
    Ok(())
}
