//! A report as GitHub Actions' workflow commands.

use statusguard_core::Level;
use statusguard_offline::{Diagnostic, Plan, Report};

use super::{UNCHECKED, printable, summary, title};

pub fn report(report: &Report) -> String {
    closed_by(report, &summary(report))
}

pub fn closed_by(report: &Report, closing: &str) -> String {
    let findings = report.objects.iter().flat_map(|object| &object.findings);
    let mut text = String::from_iter(findings.map(annotation));
    for why in &report.unchecked {
        let message = format!("{UNCHECKED} {}.", why.message);
        text += &command("notice", &why.file, why.line, "statusguard", &message);
    }
    for error in &report.errors {
        text += &command("error", &error.file, error.line, "statusguard", &error.message);
    }
    text + closing + "\n"
}

pub fn plan(plan: &Plan) -> String {
    let unjudged = plan.unjudged.iter().filter_map(|part| {
        let message = format!("Not judged: {part}");
        Some(command("notice", part.file.as_ref()?, part.line, "statusguard", &message))
    });
    let errors = plan
        .errors
        .iter()
        .map(|it| command("error", &it.file, it.line, "statusguard", &it.message));
    let summary =
        plan.change.iter().flat_map(|change| &change.summary).map(|it| printable(it) + "\n");
    plan.findings.iter().map(annotation).chain(unjudged).chain(errors).chain(summary).collect()
}

fn annotation(Diagnostic { finding, subject, .. }: &Diagnostic) -> String {
    let level = if finding.level == Level::Deny { "error" } else { "warning" };
    let message = format!("{}: {finding}", title(subject));
    command(level, &subject.file, Some(subject.line), finding.rule.id(), &message)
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
