//! What every rule is given, and how its faults are collected.

pub(crate) mod checks;
pub(crate) mod inspection;
