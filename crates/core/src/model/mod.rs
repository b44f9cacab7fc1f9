//! What the machine-config operator would do about some writes. The policy, `check` and `plan` all
//! ask this, so they cannot disagree.
//!
//! It *generates* each source's config, *renders* each pool, and gives the *disruption* between what
//! a node has and what it gets. Each answer is yes, no or unknown. A cluster of which only Git's
//! manifests are known is no other case: its lists are incomplete, and its pools have no target.

mod configs;
mod controller;
pub mod disruption;
mod forecast;
mod generate;
pub mod kinds;
mod nodes;
pub(crate) mod render;
mod rollout;
mod world;

pub use self::disruption::{Disruption, Drains};
pub use self::forecast::{
    Failure, Forecast, Gap, Move, NodeEdit, Origin, PoolForecast, Unknown, new_target,
};
pub use self::generate::StoredSource;
pub use self::render::Item;
pub(crate) use self::world::World;
pub use self::world::{Counting, History, Question, Write};

use self::configs::Configs;
use self::controller::Controller;
use self::nodes::Nodes;
use self::rollout::Rollout;
use self::world::Pool;
use crate::lookup::{Cluster, Lookup};
use crate::{Finding, Kind, Level, Release, Rule, Settings};

/// What comes of the writes, in the cluster that `lookup` shows as it is before them.
pub fn forecast(lookup: &dyn Lookup, release: Option<Release>, question: Question<'_>) -> Forecast {
    World::new(&Cluster::new(Some(lookup)).on(release), question).forecast()
}

/// The KubeletConfigs and ContainerRuntimeConfigs of the cluster that `lookup` shows.
pub fn stored_sources(lookup: &dyn Lookup, release: Option<Release>) -> Vec<StoredSource> {
    let (counting, history) = (Counting::PoolStatus, History::Cluster);
    let question = Question { writes: &[], counting, history, is_unfilled: |_| false };
    let cluster = Cluster::new(Some(lookup)).on(release);
    let world = World::new(&cluster, question);
    let (pools, kinds) =
        (world.pools().unwrap_or_default(), [Kind::KubeletConfig, Kind::ContainerRuntimeConfig]);
    kinds.into_iter().flat_map(|kind| generate::stored(&world, &pools, kind)).collect()
}

/// `config-irreconcilable` for the pools whose target is not known, each with the write to blame.
/// It only warns, because a config may be meant for the installer.
pub fn first_boot_changes(
    lookup: &dyn Lookup,
    release: Option<Release>,
    question: Question<'_>,
    settings: &Settings,
) -> Vec<(usize, Finding)> {
    let (rule, cluster) = (Rule::ConfigIrreconcilable, Cluster::new(Some(lookup)).on(release));
    let world = World::new(&cluster, question);
    let pools = world.pools().filter(|_| settings.level(rule) != Level::Off).unwrap_or_default();
    let configs = Configs::read(&world, &pools).indexed();
    let controller = Controller::new(&world, &pools, &configs, Default::default());
    let faults = pools.iter().flat_map(|pool| controller.first_boot_changes(pool));
    faults.map(|(write, fault)| (write, fault.into_finding(rule, Level::Warn, None))).collect()
}

impl World<'_, '_> {
    pub(crate) fn forecast(&self) -> Forecast {
        let pools = self.pools().unwrap_or_default();
        let mut forecast = Forecast::default();
        let nodes = Nodes::read(self, &pools, &mut forecast);
        let mut configs = Configs::default();
        let mut generated = generate::Generated::default();
        // Most writes of nodes and pools, and those of the other kinds, need no config.
        if self.writes_configs() || nodes.change_course() || pools.iter().any(Pool::needs_configs) {
            // The release comes from a cached get of a config, which spares their list its probe.
            self.cluster.release();
            configs = Configs::read(self, &pools);
            generated = generate::generate(self, &pools, &mut configs, &mut forecast);
        }
        let configs = configs.indexed();
        let controller = Controller::new(self, &pools, &configs, generated);
        controller.note_unreached(&mut forecast);
        let rollout = Rollout::new(self, &controller, &nodes);
        for pool in &pools {
            match rollout.of(pool, &mut forecast) {
                Some(planned) => forecast.pools.push(planned),
                None => forecast.deleted_pools.push(pool.name.to_string()),
            }
        }
        kinds::add_effects(self, &rollout.daemon, &mut forecast);
        forecast
    }
}
