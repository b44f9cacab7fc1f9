//! The last line of a check: what was judged, and everything that was not.

use statusguard_core::Level;
use statusguard_offline::{About, JudgedAs, Report};

use super::counted;

pub fn summary(report: &Report) -> String {
    let Report { skipped_files, not_writes, unchecked, ignored, errors, .. } = report;
    let ignored = [(ignored.paths, "path"), (ignored.findings, "finding")];
    let ignored = ignored.iter().filter(|(count, _)| *count > 0).map(|(n, noun)| counted(*n, noun));
    let ignored = Vec::from_iter(ignored).join(" and ");
    let unpaired = report.objects.iter().filter(|object| object.judged_as == JudgedAs::Unpaired);
    let unpaired = unpaired.count();
    let open = report.unjudged.iter().filter(|part| part.about == About::Release).count();
    let sentences = [
        Some(outcome(report)),
        (unpaired > 0)
            .then(|| format!("Judged {} with no partner as new.", counted(unpaired, "object"))),
        (*skipped_files > 0).then(|| {
            format!("Passed over {} with no guarded kind.", counted(*skipped_files, "file"))
        }),
        (*not_writes > 0).then(|| {
            format!("Passed over {} that nothing writes.", counted(*not_writes, "object"))
        }),
        (!unchecked.is_empty()).then(|| format!("Left {} unchecked.", unchecked.len())),
        (open > 0).then(|| format!("The release decides on {}.", counted(open, "object"))),
        (!ignored.is_empty()).then(|| format!("Ignored {ignored}.")),
        lacked(&report.not_checked),
        (!errors.is_empty())
            .then(|| format!("Some input could not be read ({}).", counted(errors.len(), "error"))),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ")
}

fn outcome(report: &Report) -> String {
    let skipped = format!("skipped {} of other kinds", report.skipped);
    if report.objects.is_empty() {
        let is_all_foreign = report.unchecked.is_empty() && report.not_writes == 0;
        let none = if is_all_foreign { "none of a guarded kind" } else { "none to judge" };
        return format!("Checked no objects: found {none}, and {skipped}.");
    }
    let findings = report.objects.iter().flat_map(|object| &object.findings);
    let warnings = findings.filter(|found| found.finding.level == Level::Warn).count();
    let denied = report.objects.iter().filter(|object| !object.allowed).count();
    let checked = counted(report.objects.len(), "object");
    format!("Checked {checked}, {skipped}: {denied} denied, {}.", counted(warnings, "warning"))
}

pub fn lacked(kinds: &[String]) -> Option<String> {
    let names = kinds.join(", ");
    (!kinds.is_empty()).then(|| {
        format!(
            "Some rules may have found less, because --old or --live does not show all of these kinds: {names}."
        )
    })
}
