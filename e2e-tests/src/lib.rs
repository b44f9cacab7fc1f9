//! Test tooling: a waPC host, a webhook around it, and a real control plane on loopback.
//!
//! None of this is for production, where Kubewarden's policy-server runs the module.

mod certificate;
mod cluster;
mod crds;
mod host;
mod kubectl;
mod process;
mod webhook;

pub use certificate::Certificate;
pub use cluster::Cluster;
pub use crds::{all_crds, crd, open_crd, resource_of};
pub use host::{Host, artifact};
pub use kubectl::{Kubectl, Output};
pub use process::{Process, find_program, free_port, optional_program, wait_until};
pub use webhook::{Backend, Webhook, policy_server};
