//! Any bytes get a verdict within its limits, and are JSON exactly when serde_json says so.

#![no_main]

use serde::de::IgnoredAny;
use statusguard_core::in_context::{Context, try_review_in};
use statusguard_core::{Level, RequestError, Settings, review_payload};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for finding in review_payload(bytes, None).findings {
        let (line, limit) =
            (finding.to_string(), if finding.level == Level::Warn { 256 } else { 768 });
        assert!(line.len() <= limit && !line.contains(char::is_control), "{line:?}");
    }
    let is_json = str::from_utf8(bytes).is_ok_and(|text| {
        text.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok()
    });
    let outcome = try_review_in(bytes, &Settings::default(), Context::default());
    assert_eq!(
        is_json,
        !matches!(outcome, Err(RequestError::NotJson(_) | RequestError::NotUtf8(_)))
    );
});
