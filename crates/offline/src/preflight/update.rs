//! The update that is asked about, and the cluster that it starts from.

use semver::Version;

use crate::cluster::{Condition, Live};
use crate::read::Tree;
use crate::{Dump, InputError};

pub(super) struct Update<'a> {
    pub cluster_version: &'a Live,
    /// `None` if the status gives no version that can be read.
    pub from: Option<Version>,
    /// `None` is any update.
    pub to: Option<Version>,
}

impl<'a> Update<'a> {
    pub fn of(dump: &'a Dump, to: Option<Version>) -> Result<Self, InputError> {
        let mut update = Self { cluster_version: cluster_version(dump)?, from: None, to };
        update.from = update.current().and_then(|text| Version::parse(text).ok());
        Ok(update)
    }

    pub fn tree(&self) -> &'a Tree {
        &self.cluster_version.manifest.tree
    }

    /// The version that the cluster is at, or on its way to.
    pub fn current(&self) -> Option<&'a str> {
        self.tree().text(&["status", "desired", "version"])
    }

    pub fn condition(&self, type_: &str, status: &str) -> Option<Condition<'a>> {
        Condition::with_status(self.cluster_version, type_, status)
    }

    pub fn is_to_later_minor(&self) -> bool {
        let ends = self.from.as_ref().zip(self.to.as_ref());
        ends.is_some_and(|(from, to)| (to.major, to.minor) > (from.major, from.minor))
    }
}

/// The operator reads only the one named `version`.
fn cluster_version(dump: &Dump) -> Result<&Live, InputError> {
    let all = || dump.of_kind("ClusterVersion");
    let hint = "give the output of oc get clusterversion,co,mcp,nodes -o yaml";
    let Some(live) = all().find(|live| live.manifest.name() == "version").or(all().next()) else {
        return Err(InputError::new("the input", format_args!("has no ClusterVersion; {hint}")));
    };
    if live.manifest.tree.get(&["status"]).is_none_or(|status| status.members().is_empty()) {
        return Err(live.error(&[], format_args!("has no status, so it tells nothing; {hint}")));
    }
    Ok(live)
}
