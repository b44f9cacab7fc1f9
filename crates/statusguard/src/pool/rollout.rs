//! Chooses the nodes to update next.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;
use statusguard_core::pool::{ARBITER, MASTER};

use super::node::desired_config_patch;
use super::{Fleet, MachineConfigPool, NodeState, PoolError};
use crate::pool::MaxUnavailable;

/// Why a pool starts no update, however healthy its nodes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hold {
    /// `spec.configuration.name` is empty.
    NoTarget,
    /// `spec.paused` is true.
    Paused,
    /// The pool is being deleted.
    Deleting,
    /// `master` and `arbiter` share etcd's quorum, and it is the other one's turn.
    Quorum,
}

/// Where a pool's update goes from here. [`Fleet`] has an example.
#[derive(Clone, Debug)]
pub struct Rollout<'a> {
    target: String,
    limit: usize,
    hold: Option<Hold>,
    next: Vec<NodeState<'a>>,
    later: Vec<NodeState<'a>>,
    /// The operator's own node, which has the last wave to itself.
    deferred: Option<NodeState<'a>>,
}

impl<'a> Rollout<'a> {
    /// How many nodes may be unavailable at once.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// What stops the whole pool, if anything does.
    pub fn hold(&self) -> Option<Hold> {
        self.hold
    }

    /// The nodes to update now.
    pub fn next(&self) -> &[NodeState<'a>] {
        &self.next
    }

    /// The name of each node to update now, with the merge patch that starts it.
    pub fn patches(&self) -> impl Iterator<Item = (&'a str, Value)> {
        self.next.iter().map(|node| (node.name(), desired_config_patch(&self.target)))
    }

    /// The nodes that have yet to start, in groups, if every node recovers and each group ends
    /// before the next begins. The first group is [`Self::next`], unless that is empty. A pool
    /// that is paused, is being deleted or has no target has none.
    pub fn waves(&self) -> impl Iterator<Item = &[NodeState<'a>]> {
        let others = self.next.chunks(self.limit).chain(self.later.chunks(self.limit));
        others.chain(self.deferred.as_slice().chunks(1))
    }
}

impl MachineConfigPool {
    /// `spec.maxUnavailable`, or its default of one node. For `arbiter` it is always one node.
    ///
    /// # Errors
    /// The field is invalid.
    pub fn max_unavailable(&self) -> Result<MaxUnavailable, PoolError> {
        match self.spec.max_unavailable.as_ref().filter(|_| self.name() != ARBITER) {
            None => Ok(MaxUnavailable::default()),
            Some(IntOrString::Int(nodes)) => MaxUnavailable::from_integer((*nodes).into()),
            Some(IntOrString::String(text)) => MaxUnavailable::from_string(text),
        }
        .map_err(|source| PoolError::InvalidMaxUnavailable { pool: self.name().to_owned(), source })
    }

    /// Sets `spec.maxUnavailable`.
    pub fn set_max_unavailable(&mut self, limit: MaxUnavailable) {
        self.spec.max_unavailable = Some(match limit {
            MaxUnavailable::Nodes(nodes) => IntOrString::Int(nodes.try_into().unwrap_or(i32::MAX)),
            MaxUnavailable::Percent(_) => IntOrString::String(limit.to_string()),
        });
    }
}

impl<'a> Fleet<'a> {
    /// The pool's next nodes, and the waves after them.
    ///
    /// The fleet must show the patches of the last rollout. From an older view, this may choose
    /// other nodes and so pass the limit.
    ///
    /// # Errors
    /// The pool's `maxUnavailable` is invalid, or the pool is built as an image.
    pub fn rollout(&self, pool: &MachineConfigPool) -> Result<Rollout<'a>, PoolError> {
        self.refuse_image_built(pool)?;
        let members = self.members(pool);
        let limit = pool.max_unavailable()?.limit(members.len() as u64);
        let limit = usize::try_from(limit).unwrap_or(usize::MAX);
        let target = pool.target().unwrap_or_default();
        let hold = self.hold(pool);
        let (mut queue, mut capacity) = match hold {
            None => (self.queue(pool, target), limit.saturating_sub(occupied(members, target))),
            Some(Hold::Quorum) => (self.queue(pool, target), 0),
            Some(_) => (Vec::new(), 0),
        };
        let deferred = self.deferred(pool, &queue).map(|place| queue.remove(place));
        let (next, later) = queue.into_iter().partition(|node| {
            let starts = capacity > 0 && node.is_healthy();
            if starts {
                capacity -= 1;
            }
            starts
        });
        Ok(Rollout { target: target.to_owned(), limit, hold, next, later, deferred })
    }

    /// Where the operator's node is in the queue, if it must wait because another master could go.
    fn deferred(&self, pool: &MachineConfigPool, queue: &[NodeState<'a>]) -> Option<usize> {
        let own = self.operator_node.filter(|_| pool.name() == MASTER)?;
        let another_could_go = queue.iter().any(|node| node.name() != own && node.is_healthy());
        queue.iter().position(|node| node.name() == own).filter(|_| another_could_go)
    }

    fn hold(&self, pool: &MachineConfigPool) -> Option<Hold> {
        if pool.target().is_none() {
            Some(Hold::NoTarget)
        } else if pool.metadata.deletion_timestamp.is_some() {
            Some(Hold::Deleting)
        } else if pool.is_paused() {
            Some(Hold::Paused)
        } else {
            self.waits_for_quorum(pool.name()).then_some(Hold::Quorum)
        }
    }

    fn waits_for_quorum(&self, name: &str) -> bool {
        let is_busy = |pool: &MachineConfigPool| {
            occupied(self.members(pool), pool.target().unwrap_or_default()) > 0
        };
        // When both could start, master goes first.
        let starts =
            |pool: &MachineConfigPool| self.rollout(pool).is_ok_and(|r| !r.next.is_empty());
        match name {
            MASTER => self.pool(ARBITER).is_some_and(is_busy),
            ARBITER => self.pool(MASTER).is_some_and(|master| is_busy(master) || starts(master)),
            _ => false,
        }
    }

    /// The nodes that have not been told to go to `target`, in the order that they will be.
    fn queue(&self, pool: &MachineConfigPool, target: &str) -> Vec<NodeState<'a>> {
        let goes_last = self.operator_node.filter(|_| pool.name() == MASTER);
        let mut queue = self.members(pool).to_vec();
        queue.retain(|node| node.desired_config() != target);
        queue.sort_by_key(|node| {
            let zone = node.label("topology.kubernetes.io/zone");
            let born = node.node().metadata.creation_timestamp.as_ref();
            (goes_last == Some(node.name()), zone.is_none(), zone, born)
        });
        queue
    }
}

/// How much of the limit is in use. A failing node may recover at any moment, so it keeps a place.
fn occupied(members: &[NodeState<'_>], target: &str) -> usize {
    let unavailable = members.iter().filter(|node| node.is_unavailable());
    let failing =
        members.iter().filter(|node| node.is_failing() && node.desired_config() == target);
    unavailable.count() + failing.count()
}
