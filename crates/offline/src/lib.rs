//! **Internal.** Any release may change this crate. Use the command or the npm package.
//!
//! The statusguard rules on files: text in, reports out. It does no I/O, so the command and the
//! npm package share it.
//!
//! ```
//! use statusguard_offline::{Checker, Report, Source};
//!
//! let manifest = "\
//! apiVersion: machineconfiguration.openshift.io/v1
//! kind: MachineConfigPool
//! metadata: {name: infra}
//! spec:
//!   nodeSelector: {matchLabels: {infra: ''}}
//!   maxUnavailable: '3'
//! ";
//! let mut report = Report::default();
//! Checker::default().check(&Source::decode("infra.yaml", manifest)?, &mut report);
//! assert!(!report.allowed);
//! assert_eq!(report.objects[0].findings[0].line, 6);
//! # Ok::<(), statusguard_offline::InputError>(())
//! ```

#![cfg_attr(not(test), deny(clippy::expect_used, clippy::panic, clippy::unwrap_used))]

mod change;
mod check;
mod cluster;
mod diagnostic;
mod error;
mod manifests;
mod needs;
mod node_effects;
mod plan;
mod prefilter;
mod preflight;
mod read;
mod review;
mod settings;
mod source;
mod unjudged;
pub mod words;

pub use change::Baseline;
pub use check::{
    Checker, Ignored, JudgedAs, LocatedFinding, ObjectReport, PartnerPlace, Report, Update,
};
pub use cluster::{Dump, DumpKind, Parsed};
pub use diagnostic::{Diagnostic, Subject};
pub use error::InputError;
pub use manifests::KUSTOMIZATIONS;
pub use manifests::kustomization_inputs;
pub use needs::Needs;
pub use plan::Part;
pub use plan::{
    Blocker, Change, ChangePlan, ClusterUpdate, ConfigEdit, ContestedNode, Difference, Disruption,
    Move, Phase, Plan, PoolChange, PoolPlan, PoolState,
};
pub use prefilter::{FileScan, Prefilter};
pub use preflight::NextStep;
pub use preflight::{Alerts, Preflight, PreflightFinding, PreflightOptions, Waiver};
pub use read::Parts;
pub use review::{Reviewed, review, review_against};
pub use settings::{read_settings, read_settings_as_written};
pub use source::{MAX_BYTES, Source};
pub use unjudged::Unjudged;
