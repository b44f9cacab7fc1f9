//! Turns results into text. Users' text goes through [`printable`] or a format's own escaping.

pub mod clusters;
mod comment;
pub mod explain;
pub mod github;
pub mod junit;
mod layout;
pub mod plan;
pub mod preflight;
pub mod sarif;
mod summary;
pub mod text;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use statusguard_core::Level;
use statusguard_offline::Subject;
use statusguard_offline::words::counted;

use self::summary::summary;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

const UNCHECKED: &str = "Not checked: it";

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

/// The text on one line, with whatever could steer a terminal or a CI runner written as an escape.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    // A runner takes `::` for a command at the start of a line, even after spaces.
    let mut may_start_a_line = true;
    for character in text.chars() {
        match character {
            ':' if may_start_a_line => shown.extend(character.escape_unicode()),
            '[' if is_command_start(&shown) => shown.extend(character.escape_unicode()),
            _ if is_invisible(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
        may_start_a_line &= character.is_whitespace();
    }
    shown
}

/// GitHub's `##[` and Azure's `##vso[` begin a command anywhere in a line.
fn is_command_start(before_bracket: &str) -> bool {
    before_bracket.ends_with("##") || before_bracket.ends_with("##vso")
}

/// Controls, and the marks that break, reorder or hide text. Accents and joiners belong to words.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

fn title(object: &Subject) -> String {
    let namespace = object.namespace.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    let within = object.within.as_ref().map(|host| format!(", in {host}")).unwrap_or_default();
    printable(&format!("{} {namespace}{}{within}", object.kind, object.name))
}

pub fn error_line(error: &str) -> String {
    format!("{} {}", styled(RED, "error:"), printable(error))
}

pub fn note_line(note: &str) -> String {
    format!("{} {}", styled(CYAN, "note:"), printable(note))
}

pub fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("reports have only string keys");
    // JSON allows these bare, but a terminal or a CI runner acts on them.
    let escaped = text.chars().fold(String::with_capacity(text.len()), |mut all, character| {
        match character {
            '\u{7f}'..='\u{9f}' => all += &format!("\\u{:04x}", u32::from(character)),
            '[' if is_command_start(&all) => all += "\\u005b",
            _ => all.push(character),
        }
        all
    });
    escaped + "\n"
}
