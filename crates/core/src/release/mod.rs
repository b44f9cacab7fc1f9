//! What differs between OpenShift's releases, and which of them a cluster is on.
//!
//! A rule asks for a [`Fact`], and never compares version numbers. A release is always an
//! `Option<Release>`: with none, or with one outside the table, only what every release refuses
//! is denied.

mod fact;
mod name;
mod search;
mod table;
mod unjudged;

pub use fact::{Holds, Span};
pub use name::{Release, ReleaseError};
pub(crate) use search::ReleaseSearch;
pub use search::{COMPLETED, RENDERED_BY, find};
pub use table::Fact;
pub use unjudged::Unjudged;
