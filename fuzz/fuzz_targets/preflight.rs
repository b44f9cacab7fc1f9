//! Any file can be read as a dump and as alerts, and the preflight of it keeps its promises.

#![no_main]

use statusguard_core::{Level, Settings};
use statusguard_offline::{Alerts, Dump, Preflight, PreflightOptions, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::decode("dump", bytes) else { return };
    let mut dump = Dump::default();
    let _ = dump.read(&source);
    let mut options = PreflightOptions { alerts: Alerts::read(&source).ok(), ..Default::default() };
    if options.alerts.is_some() {
        let version = include_str!("../../examples/troubled-cluster.yaml");
        let _ = dump.read(&Source::decode("dump", version).unwrap());
        return assert_consistent(&dump.preflight_with(&options, &Settings::default()));
    }
    let lines = 1..=source.text().split('\n').count();
    for to in [None, Some("4.18.9"), Some("4.19.2"), Some("4.23.2")] {
        options.to = to.map(str::to_owned);
        let preflight = dump.preflight_with(&options, &Settings::default());
        assert_consistent(&preflight);
        for found in &preflight.findings {
            assert!(lines.contains(&found.subject.line), "{found:?}");
        }
    }
});

fn assert_consistent(preflight: &Preflight) {
    serde_json::to_string(preflight).unwrap();
    let blockers = preflight.at_level(Level::Deny).count();
    let is_whole = preflight.errors.is_empty() && preflight.missing.is_empty();
    assert_eq!(preflight.ready, blockers == 0 && is_whole);
    for (place, found) in preflight.findings.iter().enumerate() {
        assert_eq!(found.finding.level == Level::Deny, place < blockers, "{preflight:?}");
        if let Some(cause) = found.caused_by {
            let is_first_cause = cause < place && preflight.findings[cause].caused_by.is_none();
            assert!(is_first_cause && place < blockers, "{preflight:?}");
        }
    }
}
