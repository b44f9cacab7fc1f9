//! Rules for writing OpenShift's and KubeVirt's objects, with no I/O, clock or async.
//!
//! **Admission.** [`review`] judges an admission request under some [`Settings`], as the Kubewarden
//! policy does, and gives a [`Verdict`].
//!
//! **Reconciliation** (the default `reconcile` feature). The modules `pool`, `version`, `operator`
//! and `kubevirt` have typed objects that work with `kube::Api`, and the rules that compute their
//! next value. What those rules compute, the admission rules admit.
//!
//! As with any library on k8s-openapi, your final binary picks its version feature.

#![deny(missing_docs)]
#![cfg_attr(not(test), deny(clippy::expect_used, clippy::panic, clippy::unwrap_used))]

#[cfg(feature = "reconcile")]
pub mod condition;
#[cfg(feature = "reconcile")]
pub mod kubevirt;
#[cfg(feature = "reconcile")]
pub mod operator;
#[cfg(feature = "reconcile")]
pub mod pool;
#[cfg(feature = "reconcile")]
mod resource;
#[cfg(feature = "reconcile")]
pub mod version;

#[cfg(feature = "reconcile")]
pub use resource::Unmodelled;
pub use statusguard_core::{
    Finding, Kind, Level, ListedKind, Principal, Reads, Rule, RuleInfo, Settings, SettingsBuilder,
    SettingsError, Softening, UnknownRule, Verdict, review,
};
