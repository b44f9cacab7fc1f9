//! Verdicts and check reports, for people.

use statusguard_core::{Finding, Verdict};
use statusguard_offline::{About, Diagnostic, Report};

use super::summary::lacked;
use super::{
    BOLD, CYAN, DIM, GREEN, RED, UNCHECKED, level_style, printable, styled, summary, title,
};

fn finding_line(finding: &Finding) -> String {
    let softened = finding.softened.map(|why| format!(" (softened from deny: {})", why.name()));
    let level = styled(level_style(finding.level), finding.level);
    format!(
        "{level} {}{}\n",
        printable(&finding.to_string()),
        styled(DIM, softened.unwrap_or_default())
    )
}

pub fn verdict(verdict: &Verdict, not_checked: &[String]) -> String {
    let outcome = if verdict.allowed { styled(GREEN, "Allowed.") } else { styled(RED, "Denied.") };
    let lacked = lacked(not_checked).map(|sentence| sentence + "\n");
    verdict.findings.iter().map(finding_line).chain(lacked).chain([outcome, "\n".into()]).collect()
}

/// Its place, its object, its message and its line of the file.
pub fn diagnostic(found: &Diagnostic) -> String {
    let Diagnostic { finding, subject, source, .. } = found;
    let place = styled(BOLD, format!("{}:{}:", printable(&subject.file), subject.line));
    let mut text = format!("{place} {}\n  {}", title(subject), finding_line(finding));
    if !source.is_empty() {
        let gutter = styled(DIM, format!("{:>6} |", subject.line));
        text += &format!("{gutter} {}\n", printable(&source.replace('\t', "    ")));
    }
    text
}

pub fn report(report: &Report) -> String {
    findings(report) + &last_line(report)
}

pub fn findings(report: &Report) -> String {
    let findings = report.objects.iter().flat_map(|object| &object.findings);
    let mut text = String::from_iter(findings.map(|found| diagnostic(found) + "\n"));
    for why in &report.unchecked {
        let line = why.line.map(|line| format!("{line}:")).unwrap_or_default();
        let place = styled(BOLD, format!("{}:{line}", printable(&why.file)));
        text += &format!(
            "{place} {} {UNCHECKED} {}.\n\n",
            styled(CYAN, "note"),
            printable(&why.message)
        );
    }
    for object in report.unjudged.iter().filter(|part| part.about == About::Release) {
        text += &format!("{} {}\n\n", styled(CYAN, "note"), printable(&object.to_string()));
    }
    text
}

pub fn last_line(report: &Report) -> String {
    styled(if report.allowed { GREEN } else { RED }, summary(report)) + "\n"
}
