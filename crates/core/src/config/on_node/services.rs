//! The two units without which a node runs no pod.

use crate::config::ignition::{Flaws, Record, Value};

const UNITS: [&str; 2] = ["systemd", "units"];
const KUBELET: &str = "kubelet.service";
const IDLE_PROGRAMS: [&str; 4] = ["true", "false", "sleep", "echo"];

pub(super) fn check<'a>(config: &Record<'a>, flaws: &mut Flaws<'a>) {
    for entry @ (_, unit) in config.records(&UNITS) {
        if !matches!(unit.text("name"), KUBELET | "crio.service") {
            continue;
        }
        if unit.flag("mask") == Some(true) {
            flaws.add_in(&UNITS, entry, &["mask"], "is true", "Remove it.");
        } else if starts_nothing(unit) {
            let field = if unit.is_set("contents") { "contents" } else { "dropins" };
            let remedy = "Leave contents out, and put only what changes in a drop-in.";
            flaws.add_in(&UNITS, entry, &[field], "leaves the unit with nothing to start", remedy);
        }
    }
}

/// Another unit may still pull a disabled kubelet in, so this is no certain failure.
pub(crate) fn check_enabled<'a>(config: &Record<'a>, flaws: &mut Flaws<'a>) {
    for entry @ (_, unit) in config.records(&UNITS) {
        let is_disabled = unit.flag("enabled") == Some(false) && unit.flag("mask") != Some(true);
        if is_disabled && unit.text("name") == KUBELET {
            let problem = "is false, so a node would boot with no kubelet";
            flaws.add_in(&UNITS, entry, &["enabled"], problem, "Remove it.");
        }
    }
}

/// systemd reads the unit and then its drop-ins by name. An empty `ExecStart=` clears the commands.
fn starts_nothing(unit: &Record<'_>) -> bool {
    let mut files: Vec<&Record<'_>> = Vec::new();
    for (_, dropin) in unit.records(&["dropins"]) {
        files.insert(files.partition_point(|it| it.text("name") < dropin.text("name")), dropin);
    }
    !([unit].into_iter().chain(files)).fold(!unit.is_set("contents"), |starts, file| {
        starts_after(&file.get("contents").and_then(Value::as_text).unwrap_or_default(), starts)
    })
}

/// Whether a unit starts something once this file of it is read too.
fn starts_after(text: &str, mut starts: bool) -> bool {
    let mut is_in_service = false;
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') && line.ends_with(']') {
            is_in_service = line == "[Service]";
        } else if let Some((key, command)) = line.split_once('=')
            && is_in_service
            && key.trim_end() == "ExecStart"
        {
            starts = command.split_whitespace().next().is_some_and(|program| {
                starts || !IDLE_PROGRAMS.contains(&program.rsplit('/').next().unwrap_or(program))
            });
        }
    }
    starts
}

/// For a redacted dump: a file with the digest that starts something, or clears that, as this does.
pub(crate) fn stand_in(text: &str, digest: &str) -> String {
    match (starts_after(text, false), starts_after(text, true)) {
        (true, _) => format!("[Service]\nExecStart=/{digest}\n"),
        (_, true) => format!("# {digest}\n"),
        _ => format!("# {digest}\n[Service]\nExecStart=\n"),
    }
}
