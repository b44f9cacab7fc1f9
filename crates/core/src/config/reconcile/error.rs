//! Why a pool would not render.

use crate::config::ignition::Flaw;
use crate::release::Unjudged;

/// Why configs give no rendered config, or none that can be known. It never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// There is nothing to merge.
    #[error("no MachineConfig is selected")]
    NoConfigs,
    /// The operator refuses a config.
    #[error("MachineConfig {config:?} is invalid: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// Its name.
        config: String,
        /// The field, such as `spec.config.storage.files[0].mode`.
        path: String,
        /// What is wrong with the field, and what to do.
        problem: String,
    },
    /// Running nodes cannot be changed to what the configs ask for.
    #[error("{}running nodes cannot take the change: {problem}", blame(.config.as_deref()))]
    #[non_exhaustive]
    Irreconcilable {
        /// The config that asks for it. There is none for something that is removed.
        config: Option<String>,
        /// The section, such as `spec.config.storage.disks`.
        path: String,
        /// What is wrong with the section, and what to do.
        problem: String,
    },
    /// This is no failure of the pool: the operator may well take the config.
    #[error("MachineConfig {config:?} was not read: {reason}")]
    #[non_exhaustive]
    Unknown {
        /// Its name.
        config: String,
        /// Its Ignition version is newer than this library, or it is too large.
        reason: &'static str,
    },
}

fn blame(config: Option<&str>) -> String {
    config.map(|name| format!("with MachineConfig {name:?}, ")).unwrap_or_default()
}

fn path_and_problem(flaw: &Flaw<'_>) -> (String, String) {
    (flaw.path().to_string(), format!("{}. {}", flaw.describe(), flaw.remedy))
}

impl ConfigError {
    pub(super) fn invalid(config: &str, flaw: &Flaw<'_>) -> Self {
        let (path, problem) = path_and_problem(flaw);
        Self::Invalid { config: config.to_owned(), path, problem }
    }

    pub(super) fn irreconcilable(config: Option<&str>, flaw: &Flaw<'_>) -> Self {
        let (path, problem) = path_and_problem(flaw);
        Self::Irreconcilable { config: config.map(str::to_owned), path, problem }
    }

    pub(super) fn unknown(config: &str, unjudged: Unjudged) -> Self {
        Self::Unknown { config: config.to_owned(), reason: unjudged.reason() }
    }
}
