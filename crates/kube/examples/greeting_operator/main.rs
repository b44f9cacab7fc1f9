//! An operator for a CRD of its own, against the cluster of your kubeconfig:
//!
//! ```sh
//! cargo run -p statusguard-kube --example greeting_operator -- crd | kubectl apply -f -
//! cargo run -p statusguard-kube --example greeting_operator
//! ```

mod operator;

use kube::CustomResourceExt;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    if std::env::args().nth(1).as_deref() == Some("crd") {
        println!("{}", serde_json::to_string_pretty(&operator::Greeting::crd())?);
        return Ok(());
    }
    let client = kube::Client::try_default().await?;
    operator::run(client, |error| eprintln!("{:#}", anyhow::Error::new(error))).await;
    Ok(())
}
