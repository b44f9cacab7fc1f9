//! A check report as GitHub Actions' workflow commands.

use statusguard_core::Level;
use statusguard_offline::Report;

use super::{UNCHECKED, printable, summary, title};

pub fn report(report: &Report) -> String {
    closed_by(report, &summary(report))
}

pub fn closed_by(report: &Report, closing: &str) -> String {
    let mut text = String::new();
    for object in &report.objects {
        let name = title(&object.subject);
        for found in &object.findings {
            let level = if found.finding.level == Level::Deny { "error" } else { "warning" };
            let message = format!("{name}: {}", found.finding);
            text += &command(
                level,
                &found.subject.file,
                Some(found.subject.line),
                found.finding.rule.id(),
                &message,
            );
        }
    }
    for why in &report.unchecked {
        let message = format!("{UNCHECKED} {}.", why.message);
        text += &command("notice", &why.file, why.line, "statusguard", &message);
    }
    for error in &report.errors {
        text += &command("error", &error.file, error.line, "statusguard", &error.message);
    }
    text + closing + "\n"
}

fn command(level: &str, file: &str, line: Option<usize>, title: &str, message: &str) -> String {
    let file = printable(
        &encoded(file.strip_prefix("./").unwrap_or(file)).replace(':', "%3A").replace(',', "%2C"),
    );
    let line = line.map(|line| format!(",line={line}")).unwrap_or_default();
    format!("::{level} file={file}{line},title={title}::{}\n", printable(&encoded(message)))
}

fn encoded(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
