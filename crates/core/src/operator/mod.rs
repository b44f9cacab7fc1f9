//! ClusterOperators: how an operator reports each sync.

mod model;
mod sync;

pub use model::{ClusterOperator, OperandVersion, OperatorStatus, RelatedObject};
pub use sync::{Dialect, Operator, Outcome};
