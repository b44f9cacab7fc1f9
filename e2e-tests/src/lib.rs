//! Test tooling: a waPC host, a webhook around it, and a real control plane on loopback.
//!
//! None of this is for production, where Kubewarden's policy-server runs the module.

mod certificate;
mod cluster;
mod crds;
mod deployment;
mod host;
mod host_calls;
mod kubectl;
mod policy_server;
mod process;
mod webhook;

pub use certificate::Certificate;
pub use cluster::Cluster;
pub use crds::{all_crds, crd, open_crd, resource_of};
pub use deployment::Deployment;
pub use host::{Host, artifact};
pub use host_calls::HostCalls;
pub use kubectl::{Kubectl, Output};
pub use policy_server::{Served, policy_server};
pub use process::{Process, free_port, required_program, wait_until};
pub use webhook::{Backend, Webhook};
