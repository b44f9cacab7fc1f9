//! Why a release refuses one config of a pool.

use crate::Release;
use crate::config::ignition::{Flaw, Flaws, newer_version};
use crate::config::spec::{Kernel, Spec};
use crate::release::Unjudged;

/// The first flaw. `kernel` is what the pool's configs ask for, up to this one.
pub(super) fn refusal<'a>(
    spec: &Result<Spec<'a>, Unjudged>,
    kernel: Kernel,
    release: Option<Release>,
) -> Option<Flaw<'a>> {
    let (mut everywhere, somewhere) = match spec {
        Ok(spec) => (spec.flaws(), spec.release_flaws()),
        Err(Unjudged::NewerIgnition) => (Flaws::default(), newer_version().within_config()),
        Err(_) => return None,
    };
    kernel.check(&mut everywhere);
    everywhere.iter().chain(somewhere.iter()).find(|flaw| flaw.is_refused_on(release)).cloned()
}
