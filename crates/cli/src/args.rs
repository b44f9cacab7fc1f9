//! The command line.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};
use statusguard::Rule;
use statusguard::pool::MaxUnavailable;

use crate::live::LiveArgs;
use crate::manifests::ManifestsArgs;
use crate::preflight::PreflightArgs;

/// Checks OpenShift and KubeVirt objects with the rules of the statusguard policy.
#[derive(Parser)]
#[command(
    name = "statusguard",
    version,
    after_help = "Exit codes: 0 allowed, 1 denied, 2 bad input or usage."
)]
pub struct Cli {
    /// The policy's settings, in YAML or JSON
    #[arg(long, global = true, value_name = "FILE")]
    pub settings: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge manifests, and dumps from a cluster
    Check(CheckArgs),
    /// Judge an AdmissionReview, or the bare request in one, as the policy does
    Review(ReviewArgs),
    /// Show where each pool's update stands, or what a change would reboot
    Plan(PlanArgs),
    /// Say whether an update of the cluster would start now, and finish
    Preflight(PreflightArgs),
    /// Print the objects that install the policy in a cluster that has Kubewarden
    Manifests(ManifestsArgs),
    /// List the rules, or explain one
    Explain {
        /// A rule id, such as status-via-main
        rule: Option<Rule>,
        /// The form of the output
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Print a completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("baseline").args(["old", "live"]))]
pub struct CheckArgs {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A dump of the live objects, or a checkout of the base branch: judge each manifest as an update of its partner, with lookups (repeatable)
    #[arg(long, value_name = "PATH", conflicts_with = "LiveArgs")]
    pub old: Vec<PathBuf>,
    /// Replace the live object with the manifest, instead of merging the manifest over it
    #[arg(long, requires = "baseline")]
    pub replace: bool,
    /// The writer's name [default: an ordinary user]
    #[arg(long = "as", value_name = "USER", value_parser = NonEmptyStringValueParser::new())]
    pub user: Option<String>,
    /// A group of the writer (repeatable)
    #[arg(long = "as-group", value_name = "GROUP")]
    pub groups: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Fail on whatever is left unchecked, such as a template of a guarded kind
    #[arg(long)]
    pub strict: bool,
    /// Leave out the paths that match, as in a .gitignore (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Judge an export that has a uid as the write that it will be, not as a stored object
    #[arg(long)]
    pub as_manifest: bool,
    /// Take each named file as if it was found in a folder: for lists of changed files
    #[arg(long)]
    pub as_found: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    #[command(flatten)]
    pub cluster: LiveArgs,
}

#[derive(Args)]
pub struct ReviewArgs {
    /// A JSON file, or - for standard input
    pub file: PathBuf,
    /// A dump of the live objects, to answer the rules' lookups (repeatable)
    #[arg(long, value_name = "PATH")]
    pub old: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("change").multiple(true))]
pub struct PlanArgs {
    /// Files, folders, or - for standard input, with the pools, nodes and MachineConfigs
    #[arg(value_name = "PATH", required_unless_present = "live", conflicts_with = "LiveArgs")]
    pub paths: Vec<PathBuf>,
    /// Plan the change of applying these manifests (repeatable)
    #[arg(long, value_name = "PATH", group = "change")]
    pub apply: Vec<PathBuf>,
    /// Plan the change of deleting the objects that these manifests name (repeatable)
    #[arg(long, value_name = "PATH", group = "change")]
    pub delete: Vec<PathBuf>,
    /// Replace the live object with the manifest, instead of merging the manifest over it
    #[arg(long, requires = "change")]
    pub replace: bool,
    /// Exit with 1 if the change reboots a node, and with 2 if that cannot be known
    #[arg(long, requires = "change")]
    pub fail_on_reboot: bool,
    /// What if this pool had this limit, such as worker=3 or worker=10% (repeatable)
    #[arg(long, value_name = "POOL=N", value_parser = pool_limit)]
    pub max_unavailable: Vec<(String, MaxUnavailable)>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: PlanFormat,
    #[command(flatten)]
    pub cluster: LiveArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum PlanFormat {
    #[default]
    Text,
    Json,
    Markdown,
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

fn pool_limit(text: &str) -> Result<(String, MaxUnavailable), String> {
    let (pool, limit) = text.split_once('=').ok_or("expected POOL=N, such as worker=3")?;
    Ok((pool.to_owned(), limit.parse().map_err(|error| format!("{error}"))?))
}
