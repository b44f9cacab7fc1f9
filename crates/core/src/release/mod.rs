//! What differs between OpenShift's releases, and which of them a cluster is on.
//!
//! A rule asks for a [`Fact`], and never compares version numbers. A release is always an
//! `Option<Release>`: with none, or with one outside the table, only what every release refuses
//! is denied.

mod fact;
mod name;
mod review;
mod search;
mod table;

pub use fact::{Holds, Span};
pub use name::{Release, ReleaseError};
pub use review::{Context, Review, Unjudged, review_in, try_review_in};
pub(crate) use search::ReleaseSearch;
pub use search::find;
pub use table::Fact;
