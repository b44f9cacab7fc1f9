//! A check report as SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use statusguard_core::{Level, Rule};
use statusguard_offline::Report;

use super::{UNCHECKED, summary, title};

const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn report(report: &Report) -> String {
    closed_by(report, &summary(report))
}

pub fn closed_by(report: &Report, closing: &str) -> String {
    let results = report.objects.iter().flat_map(|object| {
        object.findings.iter().map(move |found| {
            let text = format!("{}: {}", title(&found.subject), found.finding.message);
            let mut result = notice(
                level(found.finding.level),
                &text,
                &found.subject.file,
                Some(found.subject.line),
            );
            result["ruleId"] = found.finding.rule.id().into();
            result
        })
    });
    let errors =
        report.errors.iter().map(|error| notice("error", &error.message, &error.file, error.line));
    let unchecked = report
        .unchecked
        .iter()
        .map(|why| notice("note", &format!("{UNCHECKED} {}.", why.message), &why.file, why.line));
    let closing = json!({"level": "note", "message": message(closing)});
    super::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "statusguard",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Rule::ALL.iter().copied().map(descriptor)),
            }},
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": Value::from_iter(errors.chain(unchecked).chain([closing])),
            }],
            "results": Value::from_iter(results),
        }],
    }))
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Deny => "error",
        Level::Warn => "warning",
        _ => "none",
    }
}

fn descriptor(rule: Rule) -> Value {
    let info = rule.info();
    json!({
        "id": info.id,
        "shortDescription": message(info.summary),
        "fullDescription": message(info.reason),
        "help": message(info.remedy),
        "defaultConfiguration": {"level": level(info.default_level)},
    })
}

fn notice(level: &str, text: &str, file: &str, line: Option<usize>) -> Value {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let path = utf8_percent_encode(path.strip_prefix("./").unwrap_or(&path), NOT_IN_PATH);
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let mut location = json!({"artifactLocation": {"uri": format!("{scheme}{path}")}});
    if let Some(line) = line {
        location["region"] = json!({"startLine": line});
    }
    json!({"level": level, "message": message(text), "locations": [{"physicalLocation": location}]})
}

/// In SARIF, `[text](target)` is a link, `{0}` is a placeholder, and a backslash escapes.
fn message(text: &str) -> Value {
    let text = text.replace('\\', "\\\\").replace("](", "\\](");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}
