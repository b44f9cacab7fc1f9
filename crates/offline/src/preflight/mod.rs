//! Asks of a dump whether an update would start now, and finish.

mod alerts;
mod apis;
mod configs;
mod conflicts;
mod coverage;
mod drain;
mod message;
mod operators;
mod options;
mod order;
mod pools;
mod progress;
mod refusal;
mod report;
mod request;
mod stored;
mod survey;
mod trouble;
mod update;
mod waiver;
mod words;

use statusguard_core::{Level, Rule, Settings};

pub use alerts::Alerts;
pub use options::PreflightOptions;
use pools::Pool;
pub use report::{NextStep, Preflight, PreflightFinding};
use survey::Survey;
use update::Update;
pub use waiver::Waiver;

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

    /// The same as [`Self::preflight`], with alerts and waivers.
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
        let mut survey = Survey::new(self, &settings, options);
        inspect(&mut survey, &update);
        let cluster = self.cluster_name(&update).map(str::to_owned);
        Preflight { cluster, version: update.current().map(str::to_owned), to, ..survey.finish() }
    }

    fn cluster_name<'a>(&'a self, update: &Update<'a>) -> Option<&'a str> {
        let mut infrastructures = self.of_kind("Infrastructure").map(|live| &live.manifest.tree);
        let name = infrastructures.find_map(|tree| tree.text(&["status", "infrastructureName"]));
        name.or(update.tree().text(&["spec", "clusterID"]))
    }
}

/// Causes are looked for first, so that each effect can name the blocker that it repeats.
fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    coverage::inspect(survey, update);
    stored::inspect(survey, update);
    conflicts::inspect(survey);
    configs::inspect(survey, update);
    inspect_nodes(survey);
    operators::inspect(survey, update);
    alerts::inspect(survey);
    apis::inspect(survey, update);
    progress::inspect(survey, update);
    request::inspect(survey, update);
    refusal::inspect(survey, update);
}

fn inspect_nodes(survey: &mut Survey<'_>) {
    let Some(inventory) = Inventory::read(survey.dump, &mut survey.result.errors) else { return };
    // An invalid selector is a finding of the admission rules.
    let fleet = inventory.fleet().ok();
    let pools = Pool::all(&inventory, fleet.as_ref());
    pools::missing_configs(survey, &inventory);
    let failed_drains = drain::inspect(survey, &pools);
    pools::inspect(survey, &pools, &failed_drains);
    match &fleet {
        Some(fleet) => pools::outside_pools(survey, &inventory, fleet),
        None => survey.note("No node was judged, because a nodeSelector is invalid.".to_owned()),
    }
}
