//! Whatever Ignition fetches: a file's contents, a key, a certificate or another config.

use super::super::{Record, Value, Version, url};
use super::{Bodies, Checker};
use crate::json::Json;

pub fn resource<'a>(resource: &Record<'a>, checker: &mut Checker<'a>) {
    if checker.bodies == Bodies::Unchecked
        && let Some(Value::Body(source)) = resource.get("source")
        && let Err((problem, remedy)) = check_source(*source, checker.version)
    {
        checker.report(resource, "source", problem, remedy);
    }
    // Most have a source and nothing else.
    if matches!(resource.fields[..], [(_, Value::Body(_))]) {
        return;
    }
    if !matches!(resource.text("compression"), "" | "gzip") {
        checker.report(resource, "compression", "is not gzip", "Use gzip, or remove it.");
    }
    if checker.is_version_3() && resource.has("verification") && !resource.has("source") {
        checker.report(resource, "verification", "has no source to verify", "Set source.");
    }
    if resource.has("httpHeaders") {
        let source = resource.get("source").and_then(Value::as_text).unwrap_or_default();
        if !url::is_http(&source) {
            checker.report(resource, "httpHeaders", "needs an http or https source", "Remove it.");
        }
    }
}

fn check_source(source: Json<'_>, version: Version) -> Result<(), url::Problem> {
    // No valid data has a backslash, so a URL that passes as it stands needs no decoding.
    let as_it_stands = source.source().strip_prefix("\"data:").and_then(|s| s.strip_suffix('"'));
    if as_it_stands.is_some_and(|rest| url::check_data(rest).is_ok()) {
        return Ok(());
    }
    source.as_str().map_or(Ok(()), |source| url::check_source(&source, version))
}

pub fn verification<'a>(verification: &Record<'a>, checker: &mut Checker<'a>) {
    let is_valid = match verification.text("hash").split_once('-') {
        Some(("sha512", sum)) => sum.len() == 128,
        Some(("sha256", sum)) => sum.len() == 64 && checker.version >= Version::V3_1,
        _ => false,
    };
    if !is_valid {
        let remedy = "Write sha512- and the 128 digits that sha512sum gives.";
        checker.report(
            verification,
            "hash",
            "is no hash that this version of Ignition takes",
            remedy,
        );
    }
}

pub fn header<'a>(header: &Record<'a>, checker: &mut Checker<'a>) {
    checker.require(header, "name");
    if header.has("value") {
        checker.require(header, "value");
    }
}

pub fn includes<'a>(includes: &Record<'a>, checker: &mut Checker<'a>) {
    require_sources(includes, "merge", checker);
}

pub fn tls<'a>(tls: &Record<'a>, checker: &mut Checker<'a>) {
    require_sources(tls, "certificateAuthorities", checker);
}

fn require_sources<'a>(record: &Record<'a>, list: &'static str, checker: &mut Checker<'a>) {
    for entry in record.records(&[list]).filter(|(_, entry)| !entry.is_set("source")) {
        checker.flaws.add_in(&[list], entry, &["source"], "is missing", "Set it.");
    }
}

pub fn proxy<'a>(proxy: &Record<'a>, checker: &mut Checker<'a>) {
    for field in ["httpProxy", "httpsProxy"] {
        if proxy.has(field) {
            require_http(proxy, field, checker);
        }
    }
}

pub(super) fn require_http<'a>(
    record: &Record<'a>,
    field: &'static str,
    checker: &mut Checker<'a>,
) {
    if !url::is_http(record.text(field)) {
        checker.report(record, field, "is not an http or https URL", "Write one.");
    }
}
