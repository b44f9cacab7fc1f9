//! A pool's five counts, and what they may be.

use serde::{Deserialize, Serialize};

/// How many of a pool's nodes are in each state. In JSON, these are the fields of its status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// Every node of the pool.
    #[serde(rename = "machineCount")]
    pub machines: i64,
    /// Nodes that have reached the target.
    #[serde(rename = "updatedMachineCount")]
    pub updated: i64,
    /// Nodes that are updated and healthy.
    #[serde(rename = "readyMachineCount")]
    pub ready: i64,
    /// Nodes that are unhealthy, or in the middle of an update.
    #[serde(rename = "unavailableMachineCount")]
    pub unavailable: i64,
    /// Nodes whose daemon reports an error.
    #[serde(rename = "degradedMachineCount")]
    pub degraded: i64,
}

impl Counts {
    /// Whether every node is updated and ready, and none is unavailable.
    ///
    /// This is the one definition of "fully updated": the status rule sets `Updated=True` by it,
    /// and the policy checks by it.
    ///
    /// ```
    /// let mut counts = statusguard::pool::Counts::default();
    /// (counts.machines, counts.updated, counts.ready) = (3, 3, 2);
    /// assert!(!counts.is_fully_updated());
    /// ```
    pub fn is_fully_updated(&self) -> bool {
        self.updated == self.machines && self.ready == self.machines && self.unavailable == 0
    }
}
