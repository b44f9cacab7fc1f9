//! A plan for people. [`outline`] chooses the words, and each format lays them out and escapes them.

mod bar;
mod markdown;
mod outline;
mod section;
mod text;

pub(super) use markdown::add_markdown;
pub use markdown::markdown;
pub use text::text;
