//! Runs `plan`.

use statusguard_offline::{Change, Dump, InputError, Plan, Update};

use crate::args::{PlanArgs, PlanFormat};
use crate::commands::{Exit, Output};
use crate::{input, render};

pub fn run(args: &PlanArgs, dump: &Dump, dump_errors: Vec<InputError>) -> Output {
    let mut plan = if args.apply.is_empty() && args.delete.is_empty() {
        dump.plan(&args.max_unavailable)
    } else {
        plan_change(args, dump)
    };
    plan.errors.splice(..0, dump_errors);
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
    Output::new(text, exit, &plan.errors)
}

fn plan_change(args: &PlanArgs, dump: &Dump) -> Plan {
    let mut change = Change::new(if args.replace { Update::Replace } else { Update::Merge });
    let mut failed = Plan::default();
    for source in input::read_all(&args.apply) {
        failed.errors.extend(source.map_or_else(|error| vec![error], |file| change.apply(&file)));
    }
    for source in input::read_all(&args.delete) {
        failed.errors.extend(source.map_or_else(|error| vec![error], |file| change.delete(&file)));
    }
    // The plan of a part of the change could say that nothing reboots.
    if failed.errors.is_empty() { dump.plan_change(&change, &args.max_unavailable) } else { failed }
}
