//! `statusguard plan`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use statusguard_core::Settings;
use statusguard_core::pool::MaxUnavailable;
use statusguard_offline::{Change, Dump, Gate, InputError, Needs, Part, Plan, Purpose, Update};

use crate::args::ReleaseArg;
use crate::commands::{Exit, Output, read_dump};
use crate::input::{Bases, Search};
use crate::live::{Cluster, LiveArgs};
use crate::render;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("change").multiple(true))]
pub struct PlanArgs {
    /// Files, folders, or - for standard input, with the pools, nodes and MachineConfigs
    #[arg(value_name = "PATH", required_unless_present_any = ["live", "old"], conflicts_with = "LiveArgs")]
    pub paths: Vec<PathBuf>,
    /// The manifests as they were: plan what a pruning sync does to get from these to --apply (repeatable)
    #[arg(long, value_name = "PATH", requires = "apply")]
    pub old: Vec<PathBuf>,
    /// Plan the change of applying these manifests (repeatable)
    #[arg(long, value_name = "PATH", group = "change")]
    pub apply: Vec<PathBuf>,
    /// Plan the change of deleting the objects that these manifests name (repeatable)
    #[arg(long, value_name = "PATH", group = "change")]
    pub delete: Vec<PathBuf>,
    /// Replace the live object with the manifest, instead of merging the manifest over it
    #[arg(long, requires = "change")]
    pub replace: bool,
    #[command(flatten)]
    pub release: ReleaseArg,
    /// Exit with 1 if the change is denied or reboots a node without approval, and with 2 if that cannot be known
    #[arg(long, requires = "change")]
    pub fail_on_reboot: bool,
    /// The same if it drains a node, with or without a reboot
    #[arg(long, requires = "change")]
    pub fail_on_drain: bool,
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
    let mut plan = match read_change(args, settings) {
        Ok(change) if args.cluster.live => plan_live(args, change.as_ref(), settings)?,
        Ok(Some(change)) if args.paths.is_empty() => plan_from_git(args, &change)?,
        Ok(change) => plan_from_dump(args, change.as_ref()),
        Err(errors) => failed(errors),
    };
    let gate = match (args.fail_on_drain, args.fail_on_reboot) {
        (true, _) => Some((Gate::Drain, "drains")),
        (_, true) => Some((Gate::Reboot, "reboots")),
        _ => None,
    };
    let exit =
        match gate.filter(|_| plan.change.is_some()).map(|(gate, harms)| (plan.fails(gate), harms))
        {
            Some((Some(true), _)) => Exit::Denied,
            Some((None, harms)) => {
                let problem = format!("does not show whether the change {harms} a node");
                plan.errors.push(InputError::new("the input", problem));
                Exit::BadInput
            }
            Some((Some(false), _)) | None => Exit::Allowed,
        };
    let text = match args.format {
        PlanFormat::Text => render::plan::text(&plan),
        PlanFormat::Json => render::json(&plan),
        PlanFormat::Markdown => render::plan::markdown(&plan),
    };
    Ok(Output::new(text, exit, &plan.errors))
}

/// `None` if the arguments give no change.
fn read_change(args: &PlanArgs, settings: &Settings) -> Result<Option<Change>, Vec<InputError>> {
    if args.apply.is_empty() && args.delete.is_empty() {
        return Ok(None);
    }
    let update = if args.replace { Update::Replace } else { Update::Merge };
    let (mut change, mut errors) =
        (Change::new(Purpose::Plan, settings, update).on(args.release.given), Vec::new());
    let parts =
        [(Part::Base, &args.old), (Part::Applied, &args.apply), (Part::Deleted, &args.delete)];
    for (part, paths) in parts.into_iter().filter(|(_, paths)| !paths.is_empty()) {
        // With nothing to compare it with, a kustomization cannot be told whatever it builds on.
        let is_compared = !args.old.is_empty() && part != Part::Deleted;
        let bases = if is_compared { Bases::Followed } else { Bases::LeftOut };
        let search = Search::for_change(paths, bases, &change.prefilter());
        search.tell_of_dangling_links();
        errors.extend(change.read(part, search.all_sources(), &search.guides()));
    }
    // The plan of a part of the change could say that nothing reboots.
    if errors.is_empty() { Ok(Some(change)) } else { Err(errors) }
}

fn plan_live(
    args: &PlanArgs,
    change: Option<&Change>,
    settings: &Settings,
) -> Result<Plan, InputError> {
    let mut cluster = Cluster::connect(&args.cluster, settings)?;
    cluster.read_needs(if change.is_some() { Needs::PLAN_CHANGE } else { Needs::PLAN })?;
    cluster.read_counterparts(&change.map(Change::partner_places).unwrap_or_default())?;
    let mut plan = plan(args, &cluster.dump, change);
    plan.not_checked = cluster.unread_kinds();
    Ok(plan)
}

fn plan_from_git(args: &PlanArgs, change: &Change) -> Result<Plan, InputError> {
    if !args.max_unavailable.is_empty() {
        return Err(InputError::new("--max-unavailable", "needs nodes; give a dump, or --live"));
    }
    Ok(change.plan(None, &[]))
}

fn plan_from_dump(args: &PlanArgs, change: Option<&Change>) -> Plan {
    let prefilter =
        change.map_or_else(|| Needs::PLAN.prefilter(&Settings::default()), Change::prefilter);
    let (dump, errors) = read_dump(&args.paths, &prefilter);
    // What could not be read may be the very pool that reboots.
    if change.is_some() && !errors.is_empty() {
        return failed(errors);
    }
    let mut plan = plan(args, &dump, change);
    plan.errors.splice(..0, errors);
    plan
}

fn plan(args: &PlanArgs, dump: &Dump, change: Option<&Change>) -> Plan {
    match change {
        Some(change) => change.plan(Some(dump), &args.max_unavailable),
        None => dump.plan(&args.max_unavailable),
    }
}

fn failed(errors: Vec<InputError>) -> Plan {
    let mut plan = Plan::default();
    plan.errors = errors;
    plan
}
