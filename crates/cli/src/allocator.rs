//! Reading a dump is mostly small allocations. With the system's allocator it takes a third longer.

use libmimalloc_sys::{mi_option_set, mi_option_t};
use mimalloc::MiMalloc;

/// mimalloc's `mi_option_purge_delay`, for which the bindings have no name.
const PURGE_DELAY: mi_option_t = 15;
const MILLISECONDS: std::ffi::c_long = 5;

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// By default freed memory is kept for a second, in which a dump's parts add a quarter to the peak.
#[allow(unsafe_code, reason = "mimalloc's options are set through its C interface")]
pub fn return_memory_promptly() {
    // SAFETY: this stores a number, and no other thread has started yet.
    unsafe { mi_option_set(PURGE_DELAY, MILLISECONDS) }
}
