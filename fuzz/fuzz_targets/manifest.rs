//! Any file can be checked, checked against itself and planned, and its lines are real ones.

#![no_main]

use statusguard_offline::{Change, Dump, Part, Purpose, Source, Update};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::decode("manifest", bytes) else { return };
    let mut dump = Dump::default();
    let _ = dump.read(&source);
    serde_json::to_string(&dump.plan(&[])).unwrap();
    let mut change = Change::new(Purpose::Plan, &Default::default(), Update::Replace);
    let errors = change.read(Part::Applied, [Ok(source.clone())], &[]);
    for dump in [None, Some(&dump)] {
        serde_json::to_string(&change.plan(dump, &[])).unwrap();
    }
    let mut report = change.check(None, &Default::default());
    report.objects.extend(change.check(Some(&dump), &Default::default()).objects);
    report.add_errors(errors);

    let lines = 1..=source.text().split('\n').count();
    let findings =
        report.objects.iter().flat_map(|object| &object.findings).map(|found| found.subject.line);
    for line in findings.chain(report.errors.iter().filter_map(|error| error.line)) {
        assert!(lines.contains(&line), "line {line} of {lines:?}: {report:?}");
    }
});
