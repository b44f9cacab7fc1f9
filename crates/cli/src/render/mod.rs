//! Turns results into text. Users' text goes through [`printable`] or a format's own escaping.

pub mod explain;
pub mod github;
pub mod junit;
mod layout;
pub mod plan;
pub mod preflight;
pub mod sarif;
pub mod text;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use statusguard::Level;
use statusguard_offline::{JudgedAs, ObjectReport, Report};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

const UNPAIRED: &str = "has no live partner, so it was judged as a CREATE";

fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

fn level_style(level: Level) -> Style {
    match level {
        Level::Deny => RED,
        Level::Warn => YELLOW,
        _ => DIM,
    }
}

/// The text on one line, with whatever could steer a terminal written as an escape.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\'' | '"' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn title(object: &ObjectReport) -> String {
    let namespace = object.namespace.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    printable(&format!("{} {namespace}{}", object.kind, object.name))
}

fn is_unpaired(object: &ObjectReport) -> bool {
    object.judged_as == JudgedAs::Unpaired
}

fn summary(report: &Report) -> String {
    let skipped = format!("skipped {} of other kinds", report.skipped);
    let mut line = if report.objects.is_empty() {
        format!("Checked no objects: found none of a guarded kind, and {skipped}.")
    } else {
        let findings = report.objects.iter().flat_map(|object| &object.findings);
        let warnings = findings.filter(|found| found.finding.level == Level::Warn).count();
        let denied = report.objects.iter().filter(|object| !object.allowed).count();
        let checked = counted(report.objects.len(), "object");
        format!("Checked {checked}, {skipped}: {denied} denied, {}.", counted(warnings, "warning"))
    };
    if !report.errors.is_empty() {
        line +=
            &format!(" Some input could not be read ({}).", counted(report.errors.len(), "error"));
    }
    line
}

pub fn error_line(error: &str) -> String {
    format!("{} {}", styled(RED, "error:"), printable(error))
}

pub fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("reports have only string keys");
    // JSON allows these control characters bare, but a terminal acts on them.
    let escaped = text.chars().fold(String::with_capacity(text.len()), |mut all, character| {
        match character {
            '\u{7f}'..='\u{9f}' => all += &format!("\\u{:04x}", u32::from(character)),
            _ => all.push(character),
        }
        all
    });
    escaped + "\n"
}
