//! `statusguard preflight`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use statusguard::Settings;
use statusguard_offline::{InputError, Preflight};

use crate::args::CheckFormat;
use crate::commands::{Exit, Output, read_dump};
use crate::live::{Cluster, Listing, LiveArgs, Unread};
use crate::render;

const LIVE_KINDS: [&str; 8] = [
    "ClusterOperator",
    "Infrastructure",
    "MachineConfigPool",
    "Node",
    // After the pools and the nodes, so that it has any config that they have just come to name.
    "MachineConfig",
    "KubeVirt",
    "VirtualMachineInstance",
    "PodDisruptionBudget",
];
/// No budget holds any other pod.
const STARTED_PODS: &str = "status.phase!=Pending,status.phase!=Succeeded,status.phase!=Failed";

#[derive(Args)]
pub struct PreflightArgs {
    /// Files, folders such as a must-gather, or - for standard input
    #[arg(value_name = "DUMP", required_unless_present = "live", conflicts_with = "LiveArgs")]
    pub paths: Vec<PathBuf>,
    /// The version to update to, such as 4.19.2
    #[arg(long, value_name = "VERSION", value_parser = NonEmptyStringValueParser::new())]
    pub to: Option<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    #[command(flatten)]
    pub cluster: LiveArgs,
}

pub fn run(args: &PreflightArgs, settings: &Settings) -> Output {
    let (preflight, unread) = if args.cluster.live {
        of_cluster(args, settings).unwrap_or_else(|error| {
            let mut failed = Preflight::default();
            failed.add_errors(vec![error]);
            (failed, Vec::new())
        })
    } else {
        let (dump, errors) =
            read_dump(&args.paths, &["Infrastructure", "PodDisruptionBudget", "Pod"]);
        let mut preflight = dump.preflight(args.to.as_deref(), settings);
        preflight.add_errors(errors);
        (preflight, Vec::new())
    };
    let exit = if preflight.ready { Exit::Allowed } else { Exit::Denied };
    Output::new(
        render::preflight::render(&preflight, &unread, args.format),
        exit,
        &preflight.errors,
    )
}

fn of_cluster(
    args: &PreflightArgs,
    settings: &Settings,
) -> Result<(Preflight, Vec<Unread>), InputError> {
    let mut cluster = Cluster::connect(&args.cluster, settings)?;
    cluster.read_kinds(&["ClusterVersion"])?;
    cluster.require("ClusterVersion")?;
    cluster.read_kinds(&LIVE_KINDS)?;
    let namespaces = cluster.dump.namespaces_that_may_block_drains();
    if namespaces.is_empty() {
        cluster.dump.mark_listed("", "Pod");
    }
    for namespace in namespaces {
        let (namespace, field_selector) = (Some(namespace), Some(STARTED_PODS.to_owned()));
        cluster.read(Listing { namespace, field_selector, ..Listing::of("Pod") })?;
    }
    let mut preflight = cluster.dump.preflight(args.to.as_deref(), settings);
    // The dump cannot tell that only some namespaces showed their pods.
    if cluster.unread_kinds().iter().any(|kind| kind == "Pod")
        && !preflight.not_checked.contains(&"Pod")
    {
        preflight.not_checked.push("Pod");
    }
    Ok((preflight, cluster.unread))
}
