//! Why the rules cannot compute a pool's next step.

use crate::pool::InvalidMaxUnavailable;

/// Why the rules cannot compute a pool's next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PoolError {
    /// No node can be assigned while any pool's `nodeSelector` is invalid.
    #[error("the nodeSelector of pool {pool} {problem}")]
    #[non_exhaustive]
    InvalidSelector {
        /// The pool's name.
        pool: String,
        /// What is wrong with the selector.
        problem: String,
    },
    /// The pool's `maxUnavailable` is invalid.
    #[error("pool {pool} has an invalid maxUnavailable")]
    #[non_exhaustive]
    InvalidMaxUnavailable {
        /// The pool's name.
        pool: String,
        /// The value's fault.
        source: InvalidMaxUnavailable,
    },
    /// The pool's progress depends on an image build, which these rules do not see.
    #[error("pool {pool} is built on the cluster as an image, which is out of scope")]
    #[non_exhaustive]
    ImageBuilt {
        /// The pool's name.
        pool: String,
    },
}
