//! What a preflight is asked, beside the dump.

use semver::Version;

use super::{Alerts, Waiver};
use crate::InputError;
use crate::error::quoted;

/// What [`Dump::preflight_with`](crate::Dump::preflight_with) is asked.
#[derive(Clone, Debug, Default)]
pub struct PreflightOptions {
    /// The version to update to, such as `4.19.2`. Without it, the question is about any update.
    pub to: Option<String>,
    /// The cluster's alerts. Without them, the report says that alerts were not checked.
    pub alerts: Option<Alerts>,
    /// The blockers that the admin accepts.
    pub waivers: Vec<Waiver>,
    /// Each kind that a live cluster did not show, wholly or in part, with the reason.
    pub unread: Vec<(String, String)>,
}

impl PreflightOptions {
    /// Finds a mistake in the options before a large cluster is read.
    pub fn validate(&self) -> Result<(), InputError> {
        self.target().map(drop)
    }

    pub(super) fn target(&self) -> Result<Option<Version>, InputError> {
        let parse = |text: &str| {
            Version::parse(text).map_err(|_| {
                let problem = "is no version; give one in full, such as 4.19.2";
                InputError::new("the target", format_args!("{} {problem}", quoted(text)))
            })
        };
        self.to.as_deref().map(parse).transpose()
    }
}
