//! Asks of a dump whether an update would start now, and finish.

mod alerts;
mod apis;
mod checklist;
mod configs;
mod coverage;
mod drains;
mod membership;
mod operators;
mod options;
mod pools;
mod report;
mod target;
mod update;

use statusguard_core::{Level, Rule, Settings};

pub use self::alerts::Alerts;
use self::checklist::Checklist;
pub use self::options::{PreflightOptions, Waiver};
pub use self::report::{Answer, Preflight};
use self::update::Update;
use crate::Dump;
use crate::plan::inventory::Inventory;

impl Dump {
    /// Finds what would keep an update from starting or finishing. `to` is the version that would
    /// be asked for.
    ///
    /// ```
    /// use statusguard_core::{Rule, Settings};
    /// use statusguard_offline::{Dump, Source};
    ///
    /// let version = "
    /// apiVersion: config.openshift.io/v1
    /// kind: ClusterVersion
    /// metadata: {name: version}
    /// status: {conditions: [{type: Failing, status: 'True'}]}
    /// ";
    /// let mut dump = Dump::default();
    /// assert_eq!(dump.read(&Source::decode("cv.yaml", version)?), []);
    /// let preflight = dump.preflight(None, &Settings::default());
    /// assert!(!preflight.ready);
    /// assert_eq!(preflight.findings[0].finding.rule, Rule::UpdateInProgress);
    /// assert!(preflight.not_checked.contains(&"Node"));
    /// # Ok::<(), statusguard_offline::InputError>(())
    /// ```
    pub fn preflight(&self, to: Option<&str>, settings: &Settings) -> Preflight {
        let options = PreflightOptions { to: to.map(str::to_owned), ..PreflightOptions::default() };
        self.preflight_with(&options, settings)
    }

    /// The same as [`Self::preflight`], with alerts, waivers and a window.
    pub fn preflight_with(&self, options: &PreflightOptions, settings: &Settings) -> Preflight {
        let to = options.to.clone();
        let update = match options.target().and_then(|target| Update::of(self, target)) {
            Ok(update) => update,
            Err(error) => return Preflight { to, errors: vec![error], ..Preflight::default() },
        };
        // At admission these only warn, because the status may be about to change.
        let settings = (settings.clone())
            .with_default_level(Rule::UpdateBlocked, Level::Deny)
            .with_default_level(Rule::UpdateUnlisted, Level::Deny);
        let mut list = Checklist::new(self, &settings, options);
        inspect(&mut list, &update);
        let to = update.asked.clone();
        let cluster = self.cluster_name(&update).map(str::to_owned);
        Preflight { cluster, version: update.current().map(str::to_owned), to, ..list.finish() }
    }

    fn cluster_name<'a>(&'a self, update: &Update<'a>) -> Option<&'a str> {
        let mut infrastructures = self.of_kind("Infrastructure").map(|live| &live.manifest.tree);
        let name = infrastructures.find_map(|tree| tree.text(&["status", "infrastructureName"]));
        name.or(update.tree().text(&["spec", "clusterID"]))
    }
}

/// Causes are looked for first, so that each effect can name the blocker that it repeats.
fn inspect(list: &mut Checklist<'_>, update: &Update<'_>) {
    coverage::inspect(list, update);
    configs::inspect(list, update);
    inspect_nodes(list);
    operators::inspect(list, update);
    alerts::inspect(list);
    apis::inspect(list, update);
    update::inspect(list, update);
    target::inspect(list, update);
}

fn inspect_nodes(list: &mut Checklist<'_>) {
    let Some(inventory) = Inventory::read(list.dump, &mut list.result.errors) else { return };
    // An invalid selector is a finding of the admission rules.
    let fleet = inventory.fleet().ok();
    membership::missing_configs(list, &inventory);
    let failed_drains = drains::inspect(list, &inventory, fleet.as_ref());
    pools::inspect(list, &inventory, fleet.as_ref(), &failed_drains);
    match &fleet {
        Some(fleet) => membership::outside_pools(list, &inventory, fleet),
        None => list.note("No node was judged, because a nodeSelector is invalid.".to_owned()),
    }
}
