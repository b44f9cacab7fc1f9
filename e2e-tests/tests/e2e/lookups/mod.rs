//! Lookups against a real API server with RBAC on.

mod failures;
mod forecasts;
mod replay;
mod session;
mod sources;
pub mod stage;
