//! Every rule, and the form of what it finds.

mod entries;
pub(crate) mod finding;
pub(crate) mod rule;

pub use entries::Rule;
