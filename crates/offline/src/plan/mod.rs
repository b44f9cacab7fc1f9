//! Asks the reconciliation rules what happens next in a dump.

mod change;
mod drains;
mod empty_pool;
pub(crate) mod holdup;
pub(crate) mod inventory;
mod pool;
mod report;
pub(crate) mod update;

use serde_json::json;
use statusguard::pool::{Fleet, MaxUnavailable};
use statusguard_core::Settings;

pub use change::{ChangePlan, ConfigEdit, Gate, PoolChange};
pub use report::{
    Blocker, ClusterUpdate, ContestedNode, Difference, Phase, Plan, PoolPlan, PoolState,
};

use self::inventory::Inventory;
use crate::cluster::{MACHINES, POOL};
use crate::{Change, Dump, InputError, Part, Purpose, Source, Update};

impl Dump {
    /// Plans each pool. `limits` asks what if these pools had another `maxUnavailable`.
    pub fn plan(&self, limits: &[(String, MaxUnavailable)]) -> Plan {
        let mut plan = Plan { update: update::under_way(self), ..Plan::default() };
        let Some(mut inventory) = Inventory::read(self, &mut plan.errors) else {
            return plan;
        };
        plan.errors.extend(require_pools(&inventory));
        plan.errors.extend(inventory.set_limits(limits));
        plan.nodes = inventory.nodes.len();
        match inventory.fleet() {
            Ok(fleet) => plan.add_pools(&inventory, &fleet),
            Err(error) => plan.errors.push(error),
        }
        plan.add_held_back(self);
        plan
    }
}

fn require_pools(inventory: &Inventory<'_>) -> Option<InputError> {
    let hint = "has no MachineConfigPool; give the output of oc get mcp,nodes -o yaml";
    inventory.pools.is_empty().then(|| InputError::new("the input", hint))
}

impl Plan {
    /// Whether MachineConfigs would tell more: what a pause holds back, or which pools an update
    /// has reached.
    pub fn needs_configs(&self) -> bool {
        self.pools.iter().any(|it| it.state == PoolState::AwaitingUpdate || it.holds_nodes_back())
    }

    /// Plans the change that lifts each pause.
    fn add_held_back(&mut self, dump: &Dump) {
        let holding = self.pools.iter().filter(|pool| pool.holds_nodes_back());
        let manifests = String::from_iter(holding.map(|pool| {
            let (api, metadata) = (format!("{MACHINES}/v1"), json!({"name": pool.name}));
            json!({"apiVersion": api, "kind": POOL, "metadata": metadata, "spec": {"paused": false}}).to_string() + "\n"
        }));
        if manifests.is_empty() {
            return;
        }
        let mut change = Change::new(Purpose::Plan, &Settings::default(), Update::Merge);
        self.errors.extend(change.read(
            Part::Applied,
            [Source::decode("the pauses", manifests)],
            &[],
        ));
        for (pool, unpaused) in self.pools.iter_mut().zip(change.plan(Some(dump), &[]).pools) {
            pool.held_back = unpaused.change.filter(|_| pool.holds_nodes_back());
        }
    }

    fn add_pools(&mut self, inventory: &Inventory<'_>, fleet: &Fleet<'_>) {
        for pool in &inventory.pools {
            let (mut planned, error) = pool::plan(inventory, fleet, pool);
            if inventory.nodes.is_empty() && planned.state == PoolState::Updated {
                (planned.state, planned.differences) = (PoolState::NodesUnknown, Vec::new());
            }
            let awaits = |update: &ClusterUpdate| !update.has_reached(inventory.dump, pool);
            if planned.state == PoolState::Updated
                && !fleet.members(pool).is_empty()
                && self.update.as_ref().is_some_and(awaits)
            {
                planned.state = PoolState::AwaitingUpdate;
            }
            planned.empty_because = empty_pool::cause(inventory, fleet, pool);
            self.pools.push(planned);
            self.errors.extend(error.map(|error| inventory.locate(&error)));
        }
        self.contested.extend(fleet.contested().iter().map(|contested| ContestedNode {
            node: contested.node.to_owned(),
            pools: contested.pools.iter().map(|pool| (*pool).to_owned()).collect(),
        }));
    }
}
