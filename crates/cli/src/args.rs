//! The values of arguments that several commands have.

use clap::{Args, ValueEnum};
use statusguard_core::Release;

#[derive(Args)]
pub struct ReleaseArg {
    /// The release that the cluster is on, such as 4.18 [default: the one that its objects name]
    #[arg(long = "release", value_name = "VERSION")]
    pub given: Option<Release>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Text,
    Json,
    Junit,
    Github,
    Sarif,
}
