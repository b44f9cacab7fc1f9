//! Rules for writing OpenShift's and KubeVirt's objects, with no I/O, clock or async.
//!
//! **Admission**: [`review`] judges an admission request under some [`Settings`], and gives a
//! [`Verdict`]. The Kubewarden policy, the command and the npm package all call it.
//!
//! **Reconciliation** (the default `reconcile` feature): the modules `pool`, `version`, `operator`
//! and `kubevirt` have typed objects that work with `kube::Api`, and the rules that compute their
//! next value. What those rules compute, the admission rules admit.
//!
//! As with any library on k8s-openapi, your final binary picks its version feature.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::panic, clippy::unwrap_used))]

mod catalogue;
pub mod condition;
#[allow(dead_code, reason = "the admission rules use the rest")]
pub mod config;
mod document;
mod finding;
mod inspection;
mod json;
mod kind;
#[cfg(feature = "reconcile")]
pub mod kubevirt;
#[cfg(feature = "reconcile")]
pub mod operator;
pub mod pool;
mod request;
#[cfg(feature = "reconcile")]
mod resource;
mod review;
mod route;
mod rule;
mod settings;
mod softening;
mod text;
pub mod version;

pub use catalogue::Rule;
pub use finding::{Finding, Softening, Verdict};
pub use kind::Kind;
pub use request::RequestError;
#[cfg(feature = "reconcile")]
pub use resource::Unmodelled;
pub use review::{review, review_payload, try_review};
pub use rule::{Level, RuleInfo, UnknownRule};
pub use settings::{Settings, SettingsError};
