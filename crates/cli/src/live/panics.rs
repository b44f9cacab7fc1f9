//! kube panics on some input, such as a token with a line break that a credential plugin printed,
//! which we cannot see beforehand.

use std::panic::{self, AssertUnwindSafe};

/// The result of `call`, or `None` if it panicked. Nothing is printed.
pub(super) fn unless_it_panics<T>(call: impl FnOnce() -> T) -> Option<T> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    panic::set_hook(hook);
    result.ok()
}
