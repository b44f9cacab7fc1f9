//! `statusguard preflight`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use statusguard_core::Settings;
use statusguard_offline::{
    Alerts, Answer, InputError, Needs, Preflight, PreflightOptions, Refusal, Unread,
};

use crate::commands::{Exit, Output, read_dump};
use crate::live::{Cluster, Listing, LiveArgs};
use crate::{input, output};

/// No budget holds any other pod.
const STARTED_PODS: &str = "status.phase!=Pending,status.phase!=Succeeded,status.phase!=Failed";

#[derive(Args)]
pub struct PreflightArgs {
    /// Files, folders such as a must-gather, or - for standard input
    #[arg(value_name = "DUMP", required_unless_present = "live", conflicts_with = "LiveArgs")]
    pub paths: Vec<PathBuf>,
    /// The version to update to, such as 4.19.2, or 4.19 for the newest that is offered
    #[arg(long, value_name = "VERSION")]
    pub to: Option<String>,
    /// The answer of Prometheus' /api/v1/alerts, to find the alerts that bear on an update
    #[arg(long, value_name = "FILE")]
    pub alerts: Option<PathBuf>,
    /// Turn one object's blocker into a warning, such as drain-budget=shop/db (repeatable)
    #[arg(long, value_name = "RULE=[NAMESPACE/]NAME")]
    pub waive: Vec<String>,
    /// Say whether the update fits a maintenance window, such as 4h
    #[arg(long, value_name = "LENGTH")]
    pub window: Option<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: PreflightFormat,
    #[command(flatten)]
    pub cluster: LiveArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum PreflightFormat {
    #[default]
    Text,
    Json,
    Markdown,
    Junit,
    Github,
    Sarif,
}

pub fn run(args: &PreflightArgs, settings: &Settings) -> Output {
    let (preflight, unread) = ask(args, settings).unwrap_or_else(|errors| {
        (Preflight { to: args.to.clone(), errors, ..Preflight::default() }, Vec::new())
    });
    let exit = match preflight.answer {
        Answer::Ready => Exit::Allowed,
        Answer::NotReady => Exit::Denied,
        Answer::CannotTell => Exit::BadInput,
    };
    let text = output::preflight::report(&preflight, &unread, args.format);
    Output::new(text, exit, &preflight.errors)
}

fn ask(
    args: &PreflightArgs,
    settings: &Settings,
) -> Result<(Preflight, Vec<Unread>), Vec<InputError>> {
    let options = options(args).map_err(|error| vec![error])?;
    let (dump, errors) = if args.cluster.live {
        (read_cluster(args, settings).map_err(|error| vec![error])?.dump, Vec::new())
    } else {
        read_dump(&args.paths, &Needs::PREFLIGHT.prefilter(&Settings::default()))
    };
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok((dump.preflight_with(&options, settings), dump.unread().cloned().collect()))
}

fn options(args: &PreflightArgs) -> Result<PreflightOptions, InputError> {
    let options = PreflightOptions {
        to: args.to.clone(),
        alerts: args.alerts.as_ref().map(|path| Alerts::read(&input::read(path)?)).transpose()?,
        waivers: args.waive.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
        window: args.window.as_deref().map(str::parse).transpose()?,
    };
    options.validate()?;
    Ok(options)
}

fn read_cluster(args: &PreflightArgs, settings: &Settings) -> Result<Cluster, InputError> {
    let mut cluster = Cluster::connect(&args.cluster, settings)?;
    for kind in Needs::PREFLIGHT.kinds() {
        match kind.name {
            "Pod" => read_pods(&mut cluster)?,
            // They are large, and matter only for a target.
            "APIRequestCount" if args.to.is_none() => {}
            name => cluster.read_kinds(&[name])?,
        }
        cluster.require("ClusterVersion")?;
    }
    Ok(cluster)
}

/// No selector finds the pods that are being deleted, so this asks for all. Whoever may not list
/// them all may still list those that a budget could hold.
fn read_pods(cluster: &mut Cluster) -> Result<(), InputError> {
    cluster.read_kinds(&["Pod"])?;
    let is_forbidden =
        |unread: &Unread| unread.kind == "Pod" && unread.refusal == Refusal::Forbidden;
    if cluster.dump.unread().any(is_forbidden) {
        for namespace in cluster.dump.namespaces_that_may_block_drains() {
            let (namespace, field_selector) = (Some(namespace), Some(STARTED_PODS.to_owned()));
            cluster.read(Listing { namespace, field_selector, ..Listing::of("Pod") })?;
        }
    }
    Ok(())
}
