//! A route finding appears exactly when the real server dropped a change that was asked for.

mod built_in;
mod custom;
mod defaults;
mod forms;
mod server;
mod walk;

use serde_json::json;
use statusguard_e2e::{Backend, Cluster, Webhook};
use statusguard_testkit::fixtures::kubevirt;

use server::Server;

#[test]
fn on_a_guarded_kind() {
    let settings = json!({"mode": "warn", "rules": {"status-writer": "off"}});
    let (cluster, webhook) = (Cluster::start(), Webhook::start(Backend::Host, settings));
    cluster.store(&kubevirt("VirtualMachine"));
    cluster.register(&webhook);
    let path = "/apis/kubevirt.io/v1/namespaces/default/virtualmachines/demo";
    walk::check(&Server::of(&cluster), path, 600);
}
