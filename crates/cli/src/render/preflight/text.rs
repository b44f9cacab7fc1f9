//! A preflight for a terminal: each cause with its next step, and its effects folded under it.

use std::collections::HashMap;

use statusguard_core::Level;
use statusguard_offline::{NextStep, Preflight, PreflightFinding, Unjudged};

use super::Headline;
use crate::render::layout::{WIDTH, wrapped};
use crate::render::{BOLD, DIM, GREEN, RED, YELLOW, level_style, printable, styled};

/// A large cluster can have hundreds of one sort, which would bury the others.
const SHOWN_PER_RULE: usize = 10;

pub fn render(preflight: &Preflight, headline: &Headline) -> String {
    let style = match preflight.ready {
        true if preflight.findings.is_empty() => GREEN,
        true => YELLOW,
        false => RED,
    };
    let notes = preflight.notes.iter().map(|note| wrapped("  ", "    ", &printable(note)));
    let sections = [
        ("Blockers, in the order of repair", findings(preflight, Level::Deny)),
        ("Warnings", findings(preflight, Level::Warn)),
        ("Notes", notes.collect()),
        ("Not checked", preflight.unjudged.iter().map(not_checked).collect()),
    ];
    let mut text = styled(style, &headline.answer) + "\n";
    text.extend(headline.details.iter().map(|details| wrapped("", "  ", details)));
    for (title, body) in sections.iter().filter(|(_, body)| !body.is_empty()) {
        text += &format!("\n{}\n{body}", styled(BOLD, title));
    }
    text
}

fn findings(preflight: &Preflight, level: Level) -> String {
    let all = Vec::from_iter(preflight.at_level(level));
    // The effects of a cause come directly after it.
    let groups = all.chunk_by(|_, next| next.caused_by.is_some());
    let groups = Vec::from_iter(groups.filter_map(<[_]>::split_first));
    let (mut blocks, mut seen) = (Vec::new(), HashMap::new());
    for (cause, effects) in &groups {
        let rule = cause.finding.rule;
        let earlier: &mut usize = seen.entry(rule).or_default();
        if *earlier < SHOWN_PER_RULE || !effects.is_empty() {
            blocks.push(block(cause) + &folded(effects));
            *earlier += usize::from(effects.is_empty());
        } else if *earlier == SHOWN_PER_RULE {
            let alike = groups.iter().filter(|(it, its)| it.finding.rule == rule && its.is_empty());
            let more = alike.count() - SHOWN_PER_RULE;
            let line = format!("[{rule}] and {more} more; --format json has them all.");
            blocks.push(format!("  {}\n", styled(DIM, line)));
            *earlier += 1;
        }
    }
    blocks.join("\n")
}

fn title(found: &PreflightFinding) -> String {
    let namespace = found.namespace.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    printable(&format!("[{}] {} {namespace}{}", found.finding.rule, found.kind, found.name))
}

fn block(found: &PreflightFinding) -> String {
    let rule = format!("[{}]", found.finding.rule);
    let title = wrapped("  ", "    ", &title(found));
    title.replacen(&rule, &styled(level_style(found.finding.level), &rule), 1)
        + &wrapped("    ", "    ", &printable(found.finding.problem()))
        + &next_step(&found.next)
}

fn folded(effects: &[&PreflightFinding]) -> String {
    let lines = effects.iter().map(|effect| wrapped("      ", "        ", &title(effect)));
    match effects {
        [] => String::new(),
        _ => "    It also shows as:\n".to_owned() + &String::from_iter(lines),
    }
}

/// A command stays on one line, so that it can be copied.
fn next_step(step: &NextStep) -> String {
    const LABEL: &str = "    Next: ";
    let lines = |text: &str| wrapped(LABEL, "          ", &printable(text));
    let whole = step.to_string();
    match &step.command {
        Some(command) if LABEL.len() + whole.chars().count() > WIDTH => {
            lines(&step.advice) + &format!("      {}\n", printable(command))
        }
        _ => lines(&whole),
    }
}

fn not_checked(unjudged: &Unjudged) -> String {
    let line = printable(&format!("{}: {}.", unjudged.subject, unjudged.reason));
    let command = unjudged.command.iter().map(|command| format!("    {}\n", printable(command)));
    wrapped("  ", "    ", &line) + &String::from_iter(command)
}
