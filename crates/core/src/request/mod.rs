//! Reads an admission request: its objects, what it does to which kind, and who sent it.

mod action;
mod conditions;
pub(crate) mod document;
mod envelope;
pub(crate) mod reader;
mod writer;
mod written_kind;

pub use action::Action;
pub(crate) use conditions::ConditionViews;
pub use envelope::RequestError;
pub(crate) use envelope::{Envelope, Request};
pub(crate) use writer::{Role, Writer};
pub(crate) use written_kind::WrittenKind;
