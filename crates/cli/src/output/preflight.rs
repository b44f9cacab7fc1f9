//! A preflight as text and markdown, and by way of `check`'s report for the other formats.

use std::collections::HashMap;

use statusguard_core::{Level, Rule};
use statusguard_offline::words::counted;
use statusguard_offline::{Answer, Diagnostic, Preflight, Refusal, Schedule, Unjudged, Unread};

use super::comment::{Comment, escaped};
use super::layout::{WIDTH, wrapped};
use super::{BOLD, DIM, GREEN, RED, YELLOW, level_style, printable, styled};
use crate::preflight::PreflightFormat;

const NEEDED: &str = "Needed for an answer";
const BLOCKERS: &str = "Blockers, in the order of repair";
const SCHEDULE: &str = "How long it takes, if nothing stalls";
/// A large cluster can have hundreds of one sort, which would bury the others.
const SHOWN_PER_RULE: usize = 10;

/// `unread` says why the cluster did not show a kind.
pub fn report(preflight: &Preflight, unread: &[Unread], format: PreflightFormat) -> String {
    let headline = Headline::of(preflight, unread);
    let (report, closing) = (|| preflight.to_report(), || closing(preflight, &headline));
    match format {
        PreflightFormat::Text => text(preflight, &headline),
        PreflightFormat::Markdown => markdown(preflight, &headline),
        PreflightFormat::Json => super::json(preflight),
        PreflightFormat::Junit => super::junit::closed_by(&report(), "preflight", &closing()),
        PreflightFormat::Github => super::github::closed_by(&report(), &closing()),
        PreflightFormat::Sarif => super::sarif::closed_by(&report(), &closing()),
    }
}

/// All that is not a finding, on one line.
fn closing(preflight: &Preflight, headline: &Headline) -> String {
    let mut sentences = vec![headline.answer.clone()];
    sentences.extend(headline.details.clone());
    sentences.extend(schedule(preflight));
    sentences.extend(preflight.notes.iter().cloned());
    sentences.extend(preflight.unjudged.iter().map(|gap| format!("Not checked: {gap}")));
    printable(&sentences.join(" "))
}

fn schedule(preflight: &Preflight) -> Vec<String> {
    preflight.schedule.as_ref().map(Schedule::sentences).unwrap_or_default()
}

/// What keeps it from an answer, and the rest of what was not checked.
fn gaps(preflight: &Preflight) -> (Vec<&Unjudged>, Vec<&Unjudged>) {
    let is_decisive = preflight.answer == Answer::CannotTell;
    preflight.unjudged.iter().partition(|gap| is_decisive && preflight.missing.contains(gap))
}

/// The answer, in words that claim no more than is known.
struct Headline {
    /// Such as `Not ready to update prod-x7k2p.`
    answer: String,
    /// Such as `From 4.18.5 to 4.19.2: 1 blocker, 2 warnings.`
    details: Option<String>,
}

impl Headline {
    fn of(preflight: &Preflight, unread: &[Unread]) -> Self {
        let cluster = printable(preflight.cluster.as_deref().unwrap_or("the cluster"));
        let answer = match preflight.answer {
            Answer::Ready => {
                format!("Ready to update {cluster}{}.", reservation(preflight, unread))
            }
            Answer::NotReady => format!("Not ready to update {cluster}."),
            Answer::CannotTell => format!("Cannot tell whether {cluster} is ready to update."),
        };
        let was_read = preflight.answer == Answer::NotReady || preflight.errors.is_empty();
        Self { answer, details: was_read.then(|| details(preflight)) }
    }
}

fn has(preflight: &Preflight, rule: Rule) -> bool {
    preflight.findings.iter().any(|found| found.finding.rule == rule)
}

fn reservation(preflight: &Preflight, unread: &[Unread]) -> &'static str {
    // These were waived or lowered, or the cluster is updated by image.
    let refusals = [Rule::UpdateBlocked, Rule::UpdateUnlisted, Rule::OperatorNotUpgradeable];
    // A cluster has nothing to hide of a kind that it does not serve.
    let is_served =
        |kind: &&str| !unread.iter().any(|it| it.kind == *kind && it.refusal == Refusal::NotServed);
    if refusals.into_iter().any(|rule| has(preflight, rule)) {
        ", once it is accepted"
    } else if preflight.not_checked.iter().any(is_served) {
        ", as far as checked"
    } else {
        ""
    }
}

fn details(preflight: &Preflight) -> String {
    // In the middle of an update, the cluster has yet to reach its version.
    let from = preflight.version.as_deref().filter(|_| !has(preflight, Rule::UpdateInProgress));
    let from_and_to = match (from.map(printable), preflight.to.as_deref().map(printable)) {
        (Some(from), Some(to)) => format!("From {from} to {to}"),
        (Some(from), None) => format!("From {from} to any version"),
        (None, Some(to)) => format!("To {to}"),
        (None, None) => "To any version".to_owned(),
    };
    let blockers = || preflight.at_level(Level::Deny);
    let effects = blockers().filter(|found| found.caused_by.is_some()).count();
    let mut counts = match blockers().count() - effects {
        0 if preflight.answer == Answer::CannotTell => "no blocker in what was seen".to_owned(),
        0 => "no blocker".to_owned(),
        causes => counted(causes, "blocker"),
    };
    if effects > 0 {
        counts += &format!(" with {}", counted(effects, "effect"));
    }
    match preflight.at_level(Level::Warn).count() {
        0 => format!("{from_and_to}: {counts}."),
        warnings => format!("{from_and_to}: {counts}, {}.", counted(warnings, "warning")),
    }
}

/// Each cause with its next step, and its effects folded under it.
fn text(preflight: &Preflight, headline: &Headline) -> String {
    let style = match preflight.answer {
        Answer::Ready if preflight.findings.is_empty() => GREEN,
        Answer::Ready | Answer::CannotTell => YELLOW,
        Answer::NotReady => RED,
    };
    let lines =
        |all: &[String]| all.iter().map(|it| wrapped("  ", "    ", &printable(it))).collect();
    let (needed, others) = gaps(preflight);
    let sections = [
        (NEEDED, needed.into_iter().map(not_checked).collect()),
        (BLOCKERS, findings(preflight, Level::Deny)),
        ("Warnings", findings(preflight, Level::Warn)),
        (SCHEDULE, lines(&schedule(preflight))),
        ("Notes", lines(&preflight.notes)),
        ("Not checked", others.into_iter().map(not_checked).collect()),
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

fn object(Diagnostic { subject, .. }: &Diagnostic) -> String {
    let namespace = subject.namespace.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    format!("{} {namespace}{}", subject.kind, subject.name)
}

fn title(found: &Diagnostic) -> String {
    printable(&format!("[{}] {}", found.finding.rule, object(found)))
}

fn block(found: &Diagnostic) -> String {
    let rule = format!("[{}]", found.finding.rule);
    let title = wrapped("  ", "    ", &title(found));
    title.replacen(&rule, &styled(level_style(found.finding.level), &rule), 1)
        + &wrapped("    ", "    ", &printable(found.finding.problem()))
        + &next_step(found)
}

fn folded(effects: &[&Diagnostic]) -> String {
    let lines = effects.iter().map(|effect| wrapped("      ", "        ", &title(effect)));
    match effects {
        [] => String::new(),
        _ => "    It also shows as:\n".to_owned() + &String::from_iter(lines),
    }
}

/// A command stays on one line, so that it can be copied.
fn next_step(found: &Diagnostic) -> String {
    const LABEL: &str = "    Next: ";
    let lines = |text: &str| wrapped(LABEL, "          ", &printable(text));
    match &found.command {
        Some(command) if LABEL.len() + found.remedy.chars().count() > WIDTH => {
            lines(advice(found)) + &format!("      {}\n", printable(command))
        }
        _ => lines(&found.remedy),
    }
}

/// The remedy without its command.
fn advice(found: &Diagnostic) -> &str {
    let command = found.command.as_deref().unwrap_or_default();
    found.remedy.strip_suffix(command).unwrap_or(&found.remedy).trim_end()
}

fn not_checked(unjudged: &Unjudged) -> String {
    let line = printable(&format!("{}: {}.", unjudged.subject, unjudged.reason));
    let command = unjudged.command.iter().map(|command| format!("    {}\n", printable(command)));
    wrapped("  ", "    ", &line) + &String::from_iter(command)
}

/// For a change board, or a comment.
fn markdown(preflight: &Preflight, headline: &Headline) -> String {
    let with_command = |text: String, command: &Option<String>| match command {
        Some(command) => format!("{text} `{}`", printable(command).replace('`', "\\u{60}")),
        None => text,
    };
    let finding = |found: &Diagnostic| {
        let (rule, object) = (found.finding.rule, escaped(&object(found)));
        if found.caused_by.is_some() {
            return format!("  - It also shows as `{rule}` on {object}.");
        }
        let (problem, advice) = (escaped(found.finding.problem()), escaped(advice(found)));
        with_command(
            format!("- `{rule}` on {object}. {problem} **Next:** {advice}"),
            &found.command,
        )
    };
    let gap = |gap: &Unjudged| {
        let text = escaped(&format!("{}: {}.", gap.subject, gap.reason));
        with_command(format!("- {text}"), &gap.command)
    };
    let items = |all: &[String]| all.iter().map(|it| format!("- {}", escaped(it))).collect();
    let (needed, others) = gaps(preflight);
    let sections: [(_, Vec<_>); 6] = [
        (NEEDED, needed.into_iter().map(gap).collect()),
        (BLOCKERS, preflight.at_level(Level::Deny).map(finding).collect()),
        (SCHEDULE, items(&schedule(preflight))),
        ("Warnings", preflight.at_level(Level::Warn).map(finding).collect()),
        ("Notes", items(&preflight.notes)),
        ("Not checked", others.into_iter().map(gap).collect()),
    ];
    let mut comment = Comment::default();
    comment.add("sentence", &format!("**{}**", escaped(&headline.answer)));
    headline.details.iter().for_each(|details| comment.add("sentence", &escaped(details)));
    for (title, items) in sections {
        comment.add_table("item", &format!("### {title}\n"), items.into_iter());
    }
    comment.finish()
}
