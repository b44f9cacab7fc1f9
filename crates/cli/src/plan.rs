//! `statusguard plan`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use statusguard::Settings;
use statusguard::pool::MaxUnavailable;
use statusguard_offline::{Change, Dump, InputError, Needs, Plan, Update};

use crate::commands::{Exit, Output, read_dump};
use crate::input::read_each;
use crate::live::{Cluster, LiveArgs};
use crate::render;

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

fn pool_limit(text: &str) -> Result<(String, MaxUnavailable), String> {
    let (pool, limit) = text.split_once('=').ok_or("expected POOL=N, such as worker=3")?;
    Ok((pool.to_owned(), limit.parse().map_err(|error| format!("{error}"))?))
}

pub fn run(args: &PlanArgs, settings: &Settings) -> Result<Output, InputError> {
    let mut plan = if args.cluster.live {
        let cluster = read_cluster(args, settings)?;
        let mut plan = plan(args, &cluster.dump);
        plan.not_checked = cluster.unread_kinds();
        plan
    } else {
        let (dump, errors) = read_dump(&args.paths, &["MachineOSConfig", "MachineConfiguration"]);
        let mut plan = plan(args, &dump);
        plan.errors.splice(..0, errors);
        plan
    };
    let gated = plan.change.as_ref().filter(|_| args.fail_on_reboot);
    let exit = match gated.map(|change| change.reboots) {
        Some(Some(true)) => Exit::Denied,
        Some(None) => {
            let problem = "does not show whether the change reboots a node";
            plan.errors.push(InputError::new("the input", problem));
            Exit::BadInput
        }
        Some(Some(false)) | None => Exit::Allowed,
    };
    let text = match args.format {
        PlanFormat::Text => render::plan::text(&plan),
        PlanFormat::Json => render::json(&plan),
        PlanFormat::Markdown => render::plan::markdown(&plan),
    };
    Ok(Output::new(text, exit, &plan.errors))
}

fn has_change(args: &PlanArgs) -> bool {
    !args.apply.is_empty() || !args.delete.is_empty()
}

fn read_cluster(args: &PlanArgs, settings: &Settings) -> Result<Cluster, InputError> {
    let mut cluster = Cluster::connect(&args.cluster, settings)?;
    cluster.read_needs(if has_change(args) { Needs::PLAN_CHANGE } else { Needs::PLAN })?;
    Ok(cluster)
}

fn plan(args: &PlanArgs, dump: &Dump) -> Plan {
    if has_change(args) { plan_change(args, dump) } else { dump.plan(&args.max_unavailable) }
}

fn plan_change(args: &PlanArgs, dump: &Dump) -> Plan {
    let mut change = Change::new(if args.replace { Update::Replace } else { Update::Merge });
    // In a folder, a file that names no kind that could change a node is not ours to refuse.
    let (mut failed, sieve) = (Plan::default(), Change::sieve());
    failed.errors.extend(read_each(&args.apply, &sieve, |file| change.apply(file)));
    failed.errors.extend(read_each(&args.delete, &sieve, |file| change.delete(file)));
    // The plan of a part of the change could say that nothing reboots.
    if failed.errors.is_empty() { dump.plan_change(&change, &args.max_unavailable) } else { failed }
}
