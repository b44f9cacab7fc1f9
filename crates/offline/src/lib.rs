//! **Internal.** Any release may change this crate. Use the command or the npm package.
//!
//! The statusguard rules on files: text in, reports out. It does no I/O, so the command and the
//! npm package share it.
//!
//! ```
//! use statusguard_offline::{Change, Part, Purpose, Source, Update};
//!
//! let manifest = "\
//! apiVersion: machineconfiguration.openshift.io/v1
//! kind: MachineConfigPool
//! metadata: {name: infra}
//! spec:
//!   nodeSelector: {matchLabels: {infra: ''}}
//!   maxUnavailable: '3'
//! ";
//! let mut change = Change::new(Purpose::Check, &Default::default(), Update::Merge);
//! assert_eq!(change.read(Part::Applied, [Source::decode("infra.yaml", manifest)], &[]), []);
//! let report = change.check(None, &Default::default());
//! assert!(!report.allowed);
//! assert_eq!(report.objects[0].findings[0].subject.line, 6);
//! ```

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::panic, clippy::unwrap_used))]

mod change;
mod check;
mod cluster;
mod diagnostic;
mod draft;
mod drain;
mod error;
mod manifests;
mod needs;
mod plan;
mod prefilter;
mod preflight;
mod read;
mod redaction;
pub mod repository;
mod review;
mod settings;
mod source;
mod unjudged;
pub mod words;

pub use change::{Change, Part, PartnerPlace, Purpose, Update};
pub use check::{CheckOptions, Ignored, JudgedAs, ObjectReport, Report};
pub use cluster::{Dump, DumpKind, Refusal, Unread};
pub use diagnostic::{Diagnostic, Subject};
pub use drain::{Fit, Minutes, Pending, PoolSchedule, Schedule, Window, WindowAnswer};
pub use error::InputError;
pub use manifests::KUSTOMIZATIONS;
pub use needs::Needs;
pub use plan::{
    Blocker, ChangePlan, ClusterUpdate, ConfigEdit, ContestedNode, Difference, Gate, Phase, Plan,
    PoolChange, PoolPlan, PoolState,
};
pub use prefilter::{FileScan, Prefilter};
pub use preflight::{Alerts, Answer, Preflight, PreflightOptions, Waiver};
pub use read::Parts;
pub use review::{Reviewed, review, review_against};
pub use settings::{read_settings, read_settings_as_written};
pub use source::{MAX_BYTES, Source};
pub use statusguard_core::model::{Disruption, Move};
pub use unjudged::{About, Unjudged};
