//! Any file can be checked, checked against itself and planned, and its lines are real ones.

#![no_main]

use statusguard_offline::{Change, Checker, Dump, Report, Source, Update};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::decode("manifest", bytes) else { return };
    let (mut report, mut dump) = (Report::default(), Dump::default());
    Checker::default().check(&source, &mut report);
    let _ = dump.read(&source);
    serde_json::to_string(&dump.plan(&[])).unwrap();
    let mut change = Change::new(Update::Replace);
    let _ = change.apply(&source);
    serde_json::to_string(&dump.plan_change(&change, &[])).unwrap();
    Checker::default().against(dump, Update::Merge).check(&source, &mut report);

    let lines = 1..=source.text().split('\n').count();
    let findings =
        report.objects.iter().flat_map(|object| &object.findings).map(|found| found.line);
    for line in findings.chain(report.errors.iter().filter_map(|error| error.line)) {
        assert!(lines.contains(&line), "line {line} of {lines:?}: {report:?}");
    }
});
