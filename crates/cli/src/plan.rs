//! Runs `plan`.

use statusguard::Settings;
use statusguard_offline::{Change, Dump, InputError, Plan, Update};

use crate::args::{PlanArgs, PlanFormat};
use crate::commands::{Exit, Output, read_dump};
use crate::input::read_each;
use crate::live::Cluster;
use crate::render;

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
    cluster.read_kinds(&["MachineConfigPool"])?;
    cluster.require("MachineConfigPool")?;
    cluster.read_kinds(&["Node", "MachineOSConfig", "ClusterVersion"])?;
    if has_change(args) {
        cluster.read_kinds(&["MachineConfig", "MachineConfiguration"])?;
    }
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
