//! Runs the rules on each edit of a change, by building the request that the API server would send.

mod fields;
mod quote;
mod report;
mod request;
mod run;
mod screening;
mod unfounded;
mod without_cluster;

pub use report::{Ignored, JudgedAs, ObjectReport, Report};

pub(crate) use self::run::Run;
use crate::{Change, Dump};

/// How to check. By default the writer is an ordinary user.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    pub user: Option<String>,
    pub groups: Vec<String>,
    /// Whether no object is allowed that has a warning.
    pub denies_warnings: bool,
    /// Whether whatever would be left unchecked is an error.
    pub is_strict: bool,
    /// Whether an object that has a `uid` is judged as a write, and not as one that is stored.
    pub takes_exports_as_manifests: bool,
}

impl Change {
    /// Judges each manifest as an update of its partner in the dump or the base. The rules that read
    /// other objects see the cluster with the other manifests applied.
    pub fn check(&self, dump: Option<&Dump>, options: &CheckOptions) -> Report {
        let revealed = dump.or(self.old_dump()).map(|dump| dump.revealed_by(self.manifests()));
        let dump = revealed.as_deref();
        let edits = self.pair(dump);
        let mut run = Run::new(self, dump, options);
        self.batches(&edits, dump).for_each(|batch| run.judge(&batch));
        let mut report = run.finish(&edits);
        dump.iter().for_each(|dump| dump.explain(&mut report.unjudged));
        report
    }
}
