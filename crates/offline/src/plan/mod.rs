//! Asks the reconciliation rules what happens next in a dump.

mod change;
mod empty_pool;
pub(crate) mod holdup;
pub(crate) mod inventory;
mod pool;
mod report;
pub(crate) mod update;

use statusguard::pool::{Fleet, MaxUnavailable};

pub use change::{ChangePlan, ConfigEdit, Gate, PoolChange};
pub use report::{
    Blocker, ClusterUpdate, ContestedNode, Difference, Phase, Plan, PoolPlan, PoolState,
};

use self::inventory::Inventory;
use crate::{Dump, InputError};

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
        plan
    }
}

fn require_pools(inventory: &Inventory<'_>) -> Option<InputError> {
    let hint = "has no MachineConfigPool; give the output of oc get mcp,nodes -o yaml";
    inventory.pools.is_empty().then(|| InputError::new("the input", hint))
}

impl Plan {
    fn add_pools(&mut self, inventory: &Inventory<'_>, fleet: &Fleet<'_>) {
        for pool in &inventory.pools {
            let (mut planned, error) = pool::plan(inventory, fleet, pool);
            if inventory.nodes.is_empty() && planned.state == PoolState::Updated {
                (planned.state, planned.differences) = (PoolState::NodesUnknown, Vec::new());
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
