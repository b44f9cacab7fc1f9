//! **Internal.** Any release may change this crate. Programs depend on `statusguard`.
//!
//! The rules that judge a write, with no I/O, clock or async. The Kubewarden policy, the command
//! and the npm package all call them.

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::panic, clippy::unwrap_used))]

pub mod approval;
mod catalogue;
mod change;
mod collections;
mod condition;
pub mod config;
mod feature_gate;
mod judging;
mod kind;
pub mod lookup;
pub mod model;
pub mod pool;
pub mod release;
mod request;
mod review;
mod route;
pub mod secrets;
pub mod selector;
mod settings;
pub mod source;
pub mod version;
mod wording;

use statusguard_json as json;

pub use catalogue::Rule;
pub use catalogue::finding::{Finding, Softening, Verdict};
pub use catalogue::rule::{Level, Reads, RuleInfo, UnknownRule};
pub use json::PathStep;
pub use kind::Kind;
pub use release::{Release, ReleaseError};
pub use request::RequestError;
pub use review::{in_context, review, review_payload};
pub use settings::{
    ListedKind, Principal, Settings, SettingsBuilder, SettingsError, without_forecasts,
};
pub use wording::spelling::nearest;

/// The table of kinds, from which the install and the manual are generated.
pub mod kind_table {
    pub use crate::kind::accounts::{Account, DELETERS};
    pub use crate::kind::row::{Action, Policy, RouteRules, Row, Scope, StatusAt, Values};
}
