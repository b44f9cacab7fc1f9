//! A preflight, for people, and by way of `check`'s report for the other formats.

use std::collections::HashMap;

use statusguard::{Level, Rule};
use statusguard_offline::{Preflight, PreflightFinding};

use super::layout::{WIDTH, wrapped};
use super::{BOLD, DIM, GREEN, RED, YELLOW, counted, level_style, printable, styled};
use crate::args::CheckFormat;
use crate::live::{Refusal, Unread};

/// A large cluster can have hundreds of one sort, which would bury the others.
const SHOWN_PER_RULE: usize = 10;

/// `unread` says why a live cluster did not show a kind.
pub fn render(preflight: &Preflight, unread: &[Unread], format: CheckFormat) -> String {
    let closing = || {
        let lacking = preflight.not_checked.join(", ");
        let lacking = (!lacking.is_empty()).then(|| format!("Not checked: {lacking}."));
        let notes = preflight.notes.iter().map(|note| printable(note));
        Vec::from_iter([headline(preflight, unread)].into_iter().chain(notes).chain(lacking))
            .join(" ")
    };
    match format {
        CheckFormat::Text => text(preflight, unread),
        CheckFormat::Json => super::json(preflight),
        CheckFormat::Junit => {
            super::junit::closed_by(&preflight.to_report(), "preflight", &closing())
        }
        CheckFormat::Github => super::github::closed_by(&preflight.to_report(), &closing()),
        CheckFormat::Sarif => super::sarif::closed_by(&preflight.to_report(), &closing()),
    }
}

/// One line. It gives up the versions before it would wrap.
fn headline(preflight: &Preflight, unread: &[Unread]) -> String {
    let count = |level| preflight.at_level(level).count();
    let (blockers, warnings) = (count(Level::Deny), count(Level::Warn));
    if blockers == 0 && !preflight.errors.is_empty() {
        return "Cannot tell whether the cluster is ready to update.".to_owned();
    }
    let counts = [(blockers, "blocker"), (warnings, "warning")].into_iter().filter(|(n, _)| *n > 0);
    let counts = Vec::from_iter(counts.map(|(count, noun)| counted(count, noun))).join(", ");
    let counts = if counts.is_empty() { counts } else { format!(": {counts}") };
    // A cluster without KubeVirt has no virtual machines to hide.
    let is_hidden = |kind: &&str| {
        *kind != "VirtualMachineInstance"
            || !refusals(unread, kind).any(|unread| unread.refusal == Refusal::NotServed)
    };
    let has = |rule| preflight.findings.iter().any(|found| found.finding.rule == rule);
    let (answer, reach) = match preflight.ready {
        // These only warn, yet the update would not start.
        true if has(Rule::UpdateBlocked) || has(Rule::UpdateUnlisted) => {
            ("Ready", ", once the cluster accepts it")
        }
        true if preflight.not_checked.iter().any(is_hidden) => ("Ready", ", as far as checked"),
        true => ("Ready", ""),
        false => ("Not ready", ""),
    };
    let part = |word, version: &Option<String>| {
        version
            .as_ref()
            .map(|version| format!(" {word} {}", printable(version)))
            .unwrap_or_default()
    };
    // In the middle of an update, the cluster has yet to reach its version.
    let from = part("from", if has(Rule::UpdateInProgress) { &None } else { &preflight.version });
    let to = part("to", &preflight.to);
    let line = |versions: &str| format!("{answer} to update{versions}{reach}{counts}.");
    let mut longer = [line(&(from + &to)), line(&to)].into_iter();
    longer.find(|line| line.chars().count() <= WIDTH).unwrap_or_else(|| line(""))
}

fn refusals<'a>(unread: &'a [Unread], kind: &'a str) -> impl Iterator<Item = &'a Unread> {
    unread.iter().filter(move |unread| unread.listing.kind == kind)
}

fn text(preflight: &Preflight, unread: &[Unread]) -> String {
    let style = match preflight.ready {
        true if preflight.findings.is_empty() => GREEN,
        true => YELLOW,
        false => RED,
    };
    let sections = [
        ("Blockers", findings(preflight, Level::Deny)),
        ("Warnings", findings(preflight, Level::Warn)),
        (
            "Notes",
            preflight.notes.iter().map(|note| wrapped("  ", "    ", &printable(note))).collect(),
        ),
        ("Not checked", not_checked(&preflight.not_checked, unread)),
    ];
    let mut text = styled(style, headline(preflight, unread)) + "\n";
    for (title, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        text += &format!("\n{}\n{body}", styled(BOLD, title));
    }
    text
}

fn findings(preflight: &Preflight, level: Level) -> String {
    let (mut blocks, mut seen) = (Vec::new(), HashMap::new());
    for found in preflight.at_level(level) {
        let rule = found.finding.rule;
        let earlier: &mut usize = seen.entry(rule).or_default();
        if *earlier < SHOWN_PER_RULE {
            blocks.push(block(found));
        } else if *earlier == SHOWN_PER_RULE {
            let all = preflight.at_level(level).filter(|other| other.finding.rule == rule).count();
            let more =
                format!("[{rule}] and {} more; --format json has them all.", all - SHOWN_PER_RULE);
            blocks.push(format!("  {}\n", styled(DIM, more)));
        }
        *earlier += 1;
    }
    blocks.join("\n")
}

fn block(found: &PreflightFinding) -> String {
    let namespace = found.namespace.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    let object = printable(&format!("{} {namespace}{}", found.kind, found.name));
    let rule = format!("[{}]", found.finding.rule);
    let title = wrapped("  ", "    ", &format!("{rule} {object}"));
    let remedy = found.remedy.as_deref().unwrap_or_default();
    let problem = found.finding.message.strip_suffix(remedy).unwrap_or(&found.finding.message);
    title.replacen(&rule, &styled(level_style(found.finding.level), &rule), 1)
        + &wrapped("    ", "    ", &printable(problem.trim_end()))
        + &next_step(&printable(remedy))
}

/// A command stays on one line, so that it can be copied.
fn next_step(remedy: &str) -> String {
    let step = |text: &str| wrapped("    Next: ", "          ", text);
    match remedy.split_once(": oc ") {
        _ if remedy.is_empty() => String::new(),
        Some((words, command)) if step(remedy).lines().count() > 1 => {
            step(&format!("{words}:")) + &format!("      oc {command}\n")
        }
        _ => step(remedy),
    }
}

fn not_checked(kinds: &[&str], unread: &[Unread]) -> String {
    let lines = kinds.iter().map(|kind| {
        let (subject, resources) = subject_and_resources(kind);
        let whys: Vec<_> = refusals(unread, kind).map(Unread::why).collect();
        let how = match &whys[..] {
            [] => format!("add oc get {resources} -o yaml"),
            [why] => why.clone(),
            [why, others @ ..] => format!("{why}, nor in {} more", others.len()),
        };
        wrapped("  ", "    ", &printable(&format!("{subject}: {how}")))
    });
    lines.collect()
}

fn subject_and_resources(kind: &str) -> (&str, &str) {
    match kind {
        "ClusterOperator" => ("Operators", "co"),
        "MachineConfigPool" => ("Pools", "mcp"),
        "Node" => ("Nodes", "nodes"),
        "MachineConfig" => ("Whether the configs in use exist", "mc"),
        "PodDisruptionBudget" => ("Disruption budgets", "pdb -A"),
        "Pod" => ("The pods that budgets hold", "pods -A"),
        "VirtualMachineInstance" => ("Virtual machines, if any", "vmi -A"),
        "KubeVirt" => ("The default eviction strategy", "kubevirt -A"),
        other => (other, other),
    }
}
