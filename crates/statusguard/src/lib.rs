//! Rules for writing OpenShift's and KubeVirt's objects, with no I/O, clock or async.

#![deny(missing_docs)]

pub use statusguard_core::*;
