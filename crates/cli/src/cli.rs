//! The command line: which commands there are, and what runs each.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use statusguard_offline::{InputError, read_settings};

use crate::check::{self, CheckArgs};
use crate::commands::{Exit, Output};
use crate::dump::{self, DumpArgs};
use crate::explain::{self, ExplainArgs};
use crate::input;
use crate::manifests::{self, ManifestsArgs};
use crate::plan::{self, PlanArgs};
use crate::preflight::{self, PreflightArgs};
use crate::review::{self, ReviewArgs};

/// Checks OpenShift and KubeVirt objects with the rules of the statusguard policy.
#[derive(Parser)]
#[command(
    name = "statusguard",
    version,
    after_help = "Exit codes: 0 allowed, 1 denied, 2 bad input or usage, or it cannot tell."
)]
pub struct Cli {
    /// The policy's settings, in YAML or JSON
    #[arg(long, global = true, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge manifests, and dumps from a cluster
    Check(CheckArgs),
    /// Judge an AdmissionReview, or the bare request in one, as the policy does
    Review(ReviewArgs),
    /// Show where each pool's update stands, or what a change would reboot
    Plan(PlanArgs),
    /// Say whether an update of the cluster would start now, and finish
    Preflight(PreflightArgs),
    /// Save what check, plan and preflight read of a cluster, with digests in place of secrets
    Dump(DumpArgs),
    /// Print the objects that install the policy in a cluster that has Kubewarden
    Manifests(ManifestsArgs),
    /// List the rules, or explain one
    Explain(ExplainArgs),
    /// Print a completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

pub fn run(cli: Cli) -> Result<Output, InputError> {
    refuse_stdin_twice(&cli)?;
    let settings_file = cli.settings.map(|path| input::read(&path)).transpose()?;
    let settings = settings_file.as_ref().map(read_settings).transpose()?.unwrap_or_default();
    let text = match cli.command {
        Command::Check(args) => return check::run(&args, &settings),
        Command::Review(args) => return review::run(&args, &settings),
        Command::Plan(args) => return plan::run(&args, &settings),
        Command::Preflight(args) => return Ok(preflight::run(&args, &settings)),
        Command::Dump(args) => return dump::run(&args, &settings),
        Command::Manifests(args) => manifests::run(&args, settings_file.as_ref())?,
        Command::Explain(args) => explain::run(&args, &settings),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "statusguard", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    };
    Ok(Output::new(text, Exit::Allowed, &[]))
}

/// The second reader would get nothing, and pass it.
fn refuse_stdin_twice(cli: &Cli) -> Result<(), InputError> {
    let paths: Vec<&PathBuf> = match &cli.command {
        Command::Check(args) => args.paths.iter().chain(&args.old).collect(),
        Command::Plan(args) => {
            [&args.paths, &args.old, &args.apply, &args.delete].into_iter().flatten().collect()
        }
        Command::Review(args) => args.old.iter().chain([&args.file]).collect(),
        Command::Preflight(args) => args.paths.iter().chain(&args.alerts).collect(),
        Command::Dump(args) => args.paths.iter().collect(),
        Command::Manifests(_) | Command::Explain(_) | Command::Completions { .. } => Vec::new(),
    };
    match paths.into_iter().chain(&cli.settings).filter(|path| *path == input::STDIN).count() {
        0 | 1 => Ok(()),
        _ => Err(InputError::new("<stdin>", "is named twice, and can be read only once")),
    }
}
