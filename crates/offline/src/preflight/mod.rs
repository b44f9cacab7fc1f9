//! Asks of a dump whether an update would start now, and finish.

mod admission;
mod budget;
mod condition;
mod drain;
mod nodes;
mod operators;
mod pools;
mod report;
mod survey;
mod update;
mod words;

use statusguard::{Level, Settings};

pub use report::{Preflight, PreflightFinding};
use survey::Survey;

use crate::cluster::Live;
use crate::{Dump, InputError};

impl Dump {
    /// Finds what would keep an update from starting or finishing. `to` is the version that would
    /// be asked for.
    ///
    /// ```
    /// use statusguard::{Rule, Settings};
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
        let mut result = Preflight { to: to.map(str::to_owned), ..Preflight::default() };
        let version = match self.cluster_version() {
            Ok(version) => version,
            Err(error) => return Preflight { errors: vec![error], ..result },
        };
        result.version = update::current(version).map(str::to_owned);
        let mut survey = Survey { dump: self, settings, result };
        update::in_progress(&mut survey, version);
        operators::inspect(&mut survey, version, to);
        pools::inspect(&mut survey);
        drain::inspect(&mut survey);
        admission::inspect(&mut survey, version, to);
        let mut result = survey.result;
        result.findings.sort_by_key(|found| found.finding.level != Level::Deny);
        result.ready = result.errors.is_empty() && result.at_level(Level::Deny).next().is_none();
        result
    }

    /// The operator reads only the one named `version`.
    fn cluster_version(&self) -> Result<&Live, InputError> {
        let all = || self.of_kind("ClusterVersion");
        let found = all().find(|live| live.manifest.name() == "version").or_else(|| all().next());
        let hint = "give the output of oc get clusterversion,co,mcp,nodes -o yaml";
        match found {
            None => {
                Err(InputError::new("the input", format_args!("has no ClusterVersion; {hint}")))
            }
            Some(live)
                if live.manifest.tree.get(&["status"]).is_none_or(|s| s.members().is_empty()) =>
            {
                Err(live.error(&[], format_args!("has no status, so it tells nothing; {hint}")))
            }
            Some(live) => Ok(live),
        }
    }
}
