//! What an operator reports beside the outcome of its steps.

use std::collections::BTreeMap;

use crate::condition::Condition;
use crate::pool::MachineConfigPool;

/// What an operator reports beside the outcome of its steps. The default is nothing.
///
/// ```
/// use statusguard::condition::Condition;
/// use statusguard::operator::Report;
///
/// let blocked = Condition::new("Upgradeable", false).with_reason("OldBackupFormat");
/// let report = Report::default().with_condition(blocked);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub(super) conditions: Vec<Condition>,
    pub(super) pool_summaries: BTreeMap<String, String>,
}

impl Report {
    /// The same with a condition of the operator's own, such as `Upgradeable`. It takes the place
    /// of one that the sync would have set, such as `Available`.
    ///
    /// A condition that only you set stays as it is until you set it again. So report
    /// `Upgradeable=True` once the obstacle is gone.
    #[must_use]
    pub fn with_condition(mut self, condition: Condition) -> Self {
        self.conditions.retain(|earlier| earlier.type_ != condition.type_);
        self.conditions.push(condition);
        self
    }

    /// The same with these pools, whose summaries become `status.extension`.
    #[must_use]
    pub fn with_pools<'a>(
        mut self,
        pools: impl IntoIterator<Item = &'a MachineConfigPool>,
    ) -> Self {
        let summaries = pools.into_iter().map(|pool| (pool.name().to_owned(), pool.summary()));
        self.pool_summaries.extend(summaries);
        self
    }
}
