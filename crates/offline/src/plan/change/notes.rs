//! What the steps of a plan find beside each pool's outcome.

use crate::Unjudged;
use crate::cluster::Live;
use crate::error::shortened;
use crate::manifests::write::Write;
use crate::read::Manifest;
use crate::words::listed;

pub(crate) const GIVE_A_DUMP: &str = "Plan it against a dump, or with --live.";
pub(super) const FILL_IT_IN: &str =
    "Fill it in first, as with helm template, oc process or envsubst.";

#[derive(Default)]
pub(crate) struct Notes {
    /// Whole sentences.
    pub warnings: Vec<String>,
    /// With any of these, the change is not known to reboot no node.
    pub unjudged: Vec<Unjudged>,
}

impl Notes {
    /// Warns of some names, if there are any.
    pub fn warn_of(&mut self, heading: &str, names: impl IntoIterator<Item = String>) {
        let names = Vec::from_iter(names);
        if !names.is_empty() {
            self.warnings.push(format!("{heading}: {}.", listed(&names)));
        }
    }
}

pub(crate) fn title(manifest: &Manifest) -> String {
    let title = format!("{} {}", manifest.kind(), shortened(manifest.name(), 253));
    title.trim_end().to_owned()
}

impl Unjudged {
    pub(super) fn of_write(write: &Write, reason: impl Into<String>) -> Self {
        let line = Some(write.manifest.tree.line);
        Self::new(title(&write.manifest), reason).at(&write.origin.name, line)
    }

    pub(crate) fn of_object(live: &Live, reason: impl Into<String>) -> Self {
        Self::new(title(&live.manifest), reason).at(&live.file, Some(live.manifest.tree.line))
    }
}
