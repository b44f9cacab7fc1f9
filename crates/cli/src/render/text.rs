//! Verdicts and check reports, for people.

use statusguard_core::{Finding, Verdict};
use statusguard_offline::Report;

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

pub fn report(report: &Report) -> String {
    let mut text = String::new();
    for object in &report.objects {
        let place = |line: usize| styled(BOLD, format!("{}:{line}:", printable(&object.file)));
        for found in &object.findings {
            text += &format!(
                "{} {}\n  {}",
                place(found.line),
                title(object),
                finding_line(&found.finding)
            );
            if !found.source.is_empty() {
                let gutter = styled(DIM, format!("{:>6} |", found.line));
                text += &format!("{gutter} {}\n", printable(&found.source.replace('\t', "    ")));
            }
            text += "\n";
        }
    }
    for why in &report.unchecked {
        let line = why.line.map(|line| format!("{line}:")).unwrap_or_default();
        let place = styled(BOLD, format!("{}:{line}", printable(&why.file)));
        text += &format!(
            "{place} {} {UNCHECKED} {}.\n\n",
            styled(CYAN, "note"),
            printable(&why.message)
        );
    }
    for object in &report.open_on_release {
        text += &format!("{} {}\n\n", styled(CYAN, "note"), printable(&object.to_string()));
    }
    text + &styled(if report.allowed { GREEN } else { RED }, summary(report)) + "\n"
}
