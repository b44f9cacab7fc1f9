//! **Internal.** Any release may change this crate. Programs depend on `statusguard`.
//!
//! Rules for writing OpenShift's and KubeVirt's objects, with no I/O, clock or async.
//!
//! **Admission**: [`review`] judges an admission request under some [`Settings`], and gives a
//! [`Verdict`]. The Kubewarden policy, the command and the npm package all call it.
//! [`review_with`] also runs the rules that read other objects, through a [`lookup::Lookup`].
//!
//! **Reconciliation** (the default `reconcile` feature): the modules `pool`, `version`, `operator`
//! and `kubevirt` have typed objects that work with `kube::Api`, and the rules that compute their
//! next value. What those rules compute, the admission rules admit.
//!
//! As with any library on k8s-openapi, your final binary picks its version feature.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::panic, clippy::unwrap_used))]

pub mod approval;
mod catalogue;
pub mod condition;
pub mod config;
mod json;
mod judging;
mod kind;
#[cfg(feature = "reconcile")]
pub mod kubevirt;
pub mod lookup;
#[cfg(feature = "reconcile")]
pub mod operator;
pub mod pool;
pub mod release;
mod request;
mod review;
mod route;
mod selector;
mod settings;
pub mod source;
pub mod version;
mod wording;

pub use catalogue::Rule;
pub use catalogue::finding::{Finding, Softening, Verdict};
pub use catalogue::rule::{Level, Reads, RuleInfo, UnknownRule};
pub use json::PathStep;
pub use kind::Kind;
#[cfg(feature = "reconcile")]
pub use kind::resource::Unmodelled;
pub use release::{Release, ReleaseError};
pub use request::RequestError;
pub use review::in_context;
pub use review::{
    review, review_payload, review_payload_with, review_with, try_review, try_review_with,
};
pub use settings::{ListedKind, Principal, Settings, SettingsBuilder, SettingsError};
pub use wording::spelling::nearest;

/// The table of kinds, for the generator of `deploy/`. It is no part of the public API.
pub mod kind_table {
    pub use crate::kind::row::{
        Account, Action, DELETERS, Policy, RouteRules, Row, Scope, StatusAt, Values,
    };
}
