//! Computes a pool's status, and sums one up.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::{Fleet, MachineConfigPool, NodeState, PoolError, PoolStatus};
use crate::condition::Condition;
use crate::condition::ConditionStatus::{False, True};
use crate::pool::Counts;

const UPDATED: &str = "Updated";
const UPDATING: &str = "Updating";
const NODE_DEGRADED: &str = "NodeDegraded";
const RENDER_DEGRADED: &str = "RenderDegraded";

impl Fleet<'_> {
    /// Counts the pool's nodes against its target.
    pub fn counts(&self, pool: &MachineConfigPool) -> Counts {
        let target = pool.target().unwrap_or_default();
        let mut counts = Counts::default();
        for node in self.members(pool) {
            counts.machines += 1;
            counts.updated += i64::from(node.is_updated(target));
            counts.ready += i64::from(node.is_ready(target));
            counts.unavailable += i64::from(node.is_unavailable());
            counts.degraded += i64::from(node.is_degraded());
        }
        counts
    }

    /// The pool's next status, to write to `/status` if it differs from the stored one. `None`
    /// while the pool has no target.
    ///
    /// ```
    /// use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};
    /// use statusguard::pool::{Configuration, Fleet, MachineConfigPool};
    ///
    /// let mut pool = MachineConfigPool::new("infra");
    /// pool.spec.configuration = Configuration::new("rendered-infra-1", ["00-base"]);
    /// let status = Fleet::new([&pool], [])?.status(&pool, &Time(Timestamp::UNIX_EPOCH))?;
    /// assert!(status.unwrap().conditions.is_true("Updated"));
    /// # Ok::<(), statusguard::pool::PoolError>(())
    /// ```
    ///
    /// # Errors
    /// The pool is built as an image.
    pub fn status(
        &self,
        pool: &MachineConfigPool,
        now: &Time,
    ) -> Result<Option<PoolStatus>, PoolError> {
        self.refuse_image_built(pool)?;
        let Some(target) = pool.target() else {
            return Ok(None);
        };
        let mut status = pool.status.clone().unwrap_or_default();
        status.observed_generation = pool.metadata.generation;
        status.counts = self.counts(pool);
        let (updated, updating) = if status.counts.is_fully_updated() {
            status.configuration = pool.spec.configuration.clone();
            let message = format!("All nodes are updated with MachineConfig {target}");
            (Condition::new(UPDATED, True).with_message(message), Condition::new(UPDATING, False))
        } else {
            let message = if pool.is_paused() {
                format!("Pool is paused; will not update to MachineConfig {target}")
            } else {
                format!("All nodes are updating to MachineConfig {target}")
            };
            let updating = Condition::new(UPDATING, !pool.is_paused()).with_message(message);
            (Condition::new(UPDATED, False), updating)
        };
        let node_degraded = node_degraded(self.members(pool));
        let is_degraded =
            node_degraded.status == True || status.conditions.is_true(RENDER_DEGRADED);
        for condition in [updated, updating, node_degraded, Condition::new("Degraded", is_degraded)]
        {
            status.conditions.set(condition, now);
        }
        Ok(Some(status))
    }
}

fn node_degraded(members: &[NodeState<'_>]) -> Condition {
    let degraded = members.iter().filter(|node| node.is_degraded());
    let reports: Vec<_> = degraded
        .map(|node| format!("Node {} is reporting: {:?}", node.name(), node.reason()))
        .collect();
    if reports.is_empty() {
        return Condition::new(NODE_DEGRADED, False);
    }
    Condition::new(NODE_DEGRADED, True)
        .with_reason(format!("{} nodes are reporting degraded status on sync", reports.len()))
        .with_message(reports.join(", "))
}

impl MachineConfigPool {
    /// The written status in one line, as the operator's `status.extension` shows it.
    ///
    /// ```
    /// assert_eq!(statusguard::pool::MachineConfigPool::new("infra").summary(), "<unknown>");
    /// ```
    pub fn summary(&self) -> String {
        let no_status = PoolStatus::default();
        let PoolStatus { conditions, counts, configuration, .. } =
            self.status.as_ref().unwrap_or(&no_status);
        let Counts { machines, updated, ready, .. } = counts;
        let degraded = [
            (RENDER_DEGRADED, "rendering fails"),
            (NODE_DEGRADED, "nodes fail"),
            ("Degraded", "it fails"),
        ]
        .into_iter()
        .find_map(|(type_, cause)| {
            Some((conditions.get(type_).filter(|c| c.status == True)?, cause))
        });
        if let Some((condition, cause)) = degraded {
            let (reason, message) = (condition.reason(), condition.message());
            format!("pool is degraded because {cause} with {reason:?}: {message:?}")
        } else if conditions.is_true(UPDATED) {
            format!("all {machines} nodes are at latest configuration {}", configuration.name)
        } else if conditions.is_true(UPDATING) {
            let target = &self.spec.configuration.name;
            format!(
                "{updated} (ready {ready}) out of {machines} nodes are updating to latest configuration {target}"
            )
        } else {
            "<unknown>".to_owned()
        }
    }
}
