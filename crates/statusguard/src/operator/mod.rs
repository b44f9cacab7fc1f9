//! ClusterOperators: how an operator reports each sync.

mod model;
mod outcome;
mod report;
mod sync;

pub use model::{ClusterOperator, OperandVersion, OperatorStatus, RelatedObject};
pub use outcome::{Dialect, Outcome};
pub use report::Report;
pub use sync::Operator;
