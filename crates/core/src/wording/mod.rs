//! Puts what users wrote into messages, and finds what they meant.

pub(crate) mod path;
pub(crate) mod spelling;
pub(crate) mod text;
