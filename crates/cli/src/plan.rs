//! `statusguard plan`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use statusguard_core::Settings;
use statusguard_core::pool::MaxUnavailable;
use statusguard_offline::{
    About, Change, Dump, Gate, InputError, Needs, Part, Plan, Purpose, Unjudged, Update, Window,
};

use crate::args::ReleaseArg;
use crate::by_cluster::{ByCluster, Cluster};
use crate::commands::{Exit, Output, read_dump};
use crate::input::{Ignores, Named, Search};
use crate::live::{self, LiveArgs};
use crate::output;
use crate::repository::{self, Built, RepositoryArgs, Sides};

#[derive(Args)]
#[command(group = clap::ArgGroup::new("change").arg("base").multiple(true))]
pub struct PlanArgs {
    /// Files, folders, or - for standard input, with the pools, nodes and MachineConfigs
    #[arg(value_name = "PATH", required_unless_present_any = ["live", "old", "base"], conflicts_with = "LiveArgs")]
    pub paths: Vec<PathBuf>,
    /// The manifests as they were: plan what a pruning sync does to get from these to --apply (repeatable)
    #[arg(long, value_name = "PATH", requires = "apply")]
    pub old: Vec<PathBuf>,
    /// Plan the change of applying these manifests (repeatable) [default with --base: the working folder]
    #[arg(long, value_name = "PATH", group = "change")]
    pub apply: Vec<PathBuf>,
    /// Plan the change of deleting the objects that these manifests name (repeatable)
    #[arg(long, value_name = "PATH", group = "change", conflicts_with = "base")]
    pub delete: Vec<PathBuf>,
    #[command(flatten)]
    pub repository: RepositoryArgs,
    /// Leave out the paths of the change that match, as in a .gitignore (repeatable)
    #[arg(long, value_name = "GLOB", requires = "change")]
    pub exclude: Vec<String>,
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
    /// Say whether the rollout fits a maintenance window, such as 4h
    #[arg(long, value_name = "LENGTH", value_parser = window)]
    pub window: Option<Window>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: PlanFormat,
    /// Write the plan to a file too, such as json=plan.json (repeatable)
    #[arg(long, value_name = "FORMAT=FILE", value_parser = saved_report)]
    pub save: Vec<(PlanFormat, PathBuf)>,
    #[command(flatten)]
    pub cluster: LiveArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum PlanFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Github,
}

fn pool_limit(text: &str) -> Result<(String, MaxUnavailable), String> {
    let (pool, limit) = text.split_once('=').ok_or("expected POOL=N, such as worker=3")?;
    Ok((pool.to_owned(), limit.parse().map_err(|error| format!("{error}"))?))
}

fn window(text: &str) -> Result<Window, String> {
    text.parse().map_err(|error: InputError| error.message)
}

fn saved_report(text: &str) -> Result<(PlanFormat, PathBuf), String> {
    let (format, file) =
        text.split_once('=').ok_or("expected FORMAT=FILE, such as json=plan.json")?;
    Ok((PlanFormat::from_str(format, false)?, file.into()))
}

pub fn run(args: &PlanArgs, settings: &Settings) -> Result<Output, InputError> {
    let mut plans = plans(args, settings)?;
    let gate = match (args.fail_on_drain, args.fail_on_reboot) {
        (true, _) => Some((Gate::Drain, "drains")),
        (_, true) => Some((Gate::Reboot, "reboots")),
        _ => None,
    };
    let plan = &mut plans.whole;
    let gate = gate.filter(|_| plan.change.is_some());
    let exit = match gate.map(|(gate, harms)| (plan.fails(gate), harms)) {
        Some((Some(true), _)) => Exit::Denied,
        Some((None, harms)) => {
            let problem = format!("does not show whether the change {harms} a node");
            plan.errors.push(InputError::new("the input", problem));
            Exit::BadInput
        }
        Some((Some(false), _)) | None => Exit::Allowed,
    };
    if !matches!(exit, Exit::Denied) {
        let unbuilt = plan.unjudged.iter().filter(|part| part.about == About::Build);
        let error = |part: &Unjudged| InputError::new(&part.subject, "could not be built");
        plan.errors.splice(..0, unbuilt.map(error));
    }
    let written = |format| match format {
        PlanFormat::Text => output::clusters::plan_text(&plans),
        PlanFormat::Json => output::json(&plans),
        PlanFormat::Markdown => output::clusters::plan_markdown(&plans),
        PlanFormat::Github => output::github::plan(&plans.whole),
    };
    for (format, file) in &args.save {
        let text = anstream::adapter::strip_str(&written(*format)).to_string();
        std::fs::write(file, text)
            .map_err(|cause| InputError::new(file.display().to_string(), cause))?;
    }
    Ok(Output::new(written(args.format), exit, &plans.whole.errors))
}

fn plans(args: &PlanArgs, settings: &Settings) -> Result<ByCluster<Plan>, InputError> {
    if args.repository.base.is_none() && args.apply.is_empty() && args.delete.is_empty() {
        return plan_state(args, settings).map(ByCluster::of_one);
    }
    let update = if args.replace { Update::Replace } else { Update::Merge };
    let empty = Change::new(Purpose::Plan, settings, update).on(args.release.given);
    let (repository, exclude) = (&args.repository, &args.exclude);
    let sides = Sides { repository, old: &args.old, new: &args.apply, exclude };
    let (clusters, rest) =
        match if args.delete.is_empty() { sides.build(&empty)? } else { Built::Nothing } {
            Built::Clusters(clusters) => (Some(clusters), (empty.of_a_repository(), Vec::new())),
            Built::Nothing => (None, read_change(args, empty)?),
        };
    let changes = || clusters.iter().flatten().map(|cluster| &cluster.report).chain([&rest]);
    // The plan of a part of the change could say that nothing reboots.
    let mut errors = Vec::from_iter(changes().flat_map(|(_, errors)| errors.clone()));
    let mut state = None;
    if errors.is_empty() && args.cluster.live {
        let mut cluster = live::Cluster::connect(&args.cluster, settings)?;
        cluster.read_for_plan(changes().flat_map(|(it, _)| it.partner_places()).collect())?;
        state = Some(State::Live(Box::new(cluster)));
    } else if errors.is_empty() && !args.paths.is_empty() {
        // What could not be read may be the very pool that reboots.
        let read = read_dump(&args.paths, &Needs::PLAN_DRAINS.added_to(rest.0.prefilter()));
        (state, errors) = (Some(State::Saved(Box::new(read.0))), read.1);
    } else if errors.is_empty() && (!args.max_unavailable.is_empty() || args.window.is_some()) {
        let flag = if args.window.is_some() { "--window" } else { "--max-unavailable" };
        return Err(InputError::new(flag, "needs nodes; give a dump, or --live"));
    }
    if !errors.is_empty() {
        return Ok(ByCluster::of_one(Plan { errors, ..Plan::default() }));
    }
    let dump = state.as_ref().map(State::dump);
    let plan = |change: &Change| change.plan(dump, &args.max_unavailable);
    let mut whole = plan(&rest.0);
    let mut clusters = clusters.map(|all| {
        let each = all
            .into_par_iter()
            .map(|Cluster { name, report }| Cluster { name, report: plan(&report.0) });
        each.collect::<Vec<_>>()
    });
    if let Some(state) = &mut state {
        let each = clusters.iter_mut().flatten().map(|cluster| &mut cluster.report);
        state.complete(each.chain([&mut whole]).collect(), args, settings)?;
    }
    Ok(match clusters {
        Some(clusters) => ByCluster::of_plans(clusters, whole),
        None => ByCluster::of_one(whole),
    })
}

/// The cluster as it is now.
enum State {
    Saved(Box<Dump>),
    Live(Box<live::Cluster>),
}

impl State {
    fn dump(&self) -> &Dump {
        match self {
            Self::Saved(dump) => dump,
            Self::Live(cluster) => &cluster.dump,
        }
    }

    /// Adds the drains and the time. Pods are most of a cluster, so they are fetched only for a drain.
    fn complete(
        &mut self,
        mut plans: Vec<&mut Plan>,
        args: &PlanArgs,
        settings: &Settings,
    ) -> Result<(), InputError> {
        if let Self::Live(cluster) = self {
            plans.iter_mut().for_each(|plan| plan.not_checked = cluster.dump.unread_kinds());
            if plans.iter().any(|plan| plan.drains_nodes()) && !cluster.dump.is_single_node() {
                cluster.read_needs(Needs::PLAN_DRAINS)?;
            }
        }
        plans.into_iter().for_each(|plan| plan.add_drains(self.dump(), settings, args.window));
        Ok(())
    }
}

/// Of manifests as they are, with what is wrong with them.
fn read_change(
    args: &PlanArgs,
    mut change: Change,
) -> Result<(Change, Vec<InputError>), InputError> {
    let (ignores, mut errors) = (Ignores::for_plan(&args.exclude)?, Vec::new());
    let parts =
        [(Part::Base, &args.old), (Part::Applied, &args.apply), (Part::Deleted, &args.delete)];
    for (part, paths) in parts.into_iter().filter(|(_, paths)| !paths.is_empty()) {
        let search = Search::run(paths, Named::AsNamed, &ignores, &change.prefilter());
        search.tell_of_dangling_links();
        errors.extend(change.read(part, search.all_sources(), &search.usage_files()));
    }
    let is_paired =
        args.apply.len() == 1 && args.old.iter().all(|old| old.is_dir()) && args.old.len() <= 1;
    if !is_paired || !args.delete.is_empty() {
        repository::unbuilt(&args.apply).for_each(|folder| change.leave_unjudged(folder));
    }
    Ok((change, errors))
}

/// Where each pool stands, with no change.
fn plan_state(args: &PlanArgs, settings: &Settings) -> Result<Plan, InputError> {
    let (mut state, errors) = if args.cluster.live {
        let mut cluster = live::Cluster::connect(&args.cluster, settings)?;
        cluster.read_needs(Needs::PLAN)?;
        if cluster.dump.plan(&[]).needs_configs() {
            cluster.read_needs(Needs::PLAN_CHANGE)?;
        }
        (State::Live(Box::new(cluster)), Vec::new())
    } else {
        let prefilter = Needs::PLAN_CHANGE.prefilter(&Settings::default());
        let (dump, errors) = read_dump(&args.paths, &Needs::PLAN_DRAINS.added_to(prefilter));
        (State::Saved(Box::new(dump)), errors)
    };
    let mut plan = state.dump().plan(&args.max_unavailable);
    plan.errors.splice(..0, errors);
    state.complete(vec![&mut plan], args, settings)?;
    Ok(plan)
}
