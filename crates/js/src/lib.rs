//! The WebAssembly half of the npm package. It speaks JSON text; `ts/` gives it types.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use statusguard_core::{Release, Rule, Settings};
use statusguard_offline::{
    Alerts, Baseline, Change, Checker, Dump, InputError, Part, Report, Source, Update,
};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

const INPUT: &str = "<input>";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct CheckOptions {
    file: Option<String>,
    settings: serde_json::Value,
    old: Option<String>,
    replace: bool,
    #[serde(rename = "as")]
    user: String,
    as_groups: Vec<String>,
    deny_warnings: bool,
    strict: bool,
    as_manifest: bool,
    release: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ReviewOptions {
    old: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PlanOptions {
    old: Option<String>,
    apply: Option<String>,
    delete: Option<String>,
    replace: bool,
    release: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PreflightOptions {
    to: Option<String>,
    alerts: Option<String>,
    waive: Vec<String>,
    file: Option<String>,
    settings: serde_json::Value,
}

/// The verdict on an admission request.
#[wasm_bindgen]
pub fn review(request: &str, settings: &str, options: &str) -> Result<String, JsError> {
    let (request, settings) = (Source::decode(INPUT, request)?, Settings::from_json(settings)?);
    let Some(old) = read_options::<ReviewOptions>(options)?.old else {
        return Ok(serde_json::to_string(&statusguard_offline::review(&request, &settings)?)?);
    };
    let old = baseline(&old, &settings)?;
    Ok(serde_json::to_string(&statusguard_offline::review_against(
        &request,
        &settings,
        old.dump(),
    )?)?)
}

/// The report on some manifests.
#[wasm_bindgen]
pub fn check(text: &str, options: &str) -> Result<String, JsError> {
    let options: CheckOptions = read_options(options)?;
    let settings = Settings::from_json(&options.settings.to_string())?;
    let mut checker = Checker::new(settings.clone()).by(options.user, options.as_groups);
    if let Some(release) = read_release(options.release.as_deref())? {
        checker = checker.on(release);
    }
    if options.deny_warnings {
        checker = checker.denying_warnings();
    }
    if options.strict {
        checker = checker.strict();
    }
    if options.as_manifest {
        checker = checker.taking_exports_as_manifests();
    }
    checker = match (options.old, options.replace) {
        (Some(old), true) => checker.since(baseline(&old, &settings)?, Update::Replace),
        (Some(old), false) => checker.since(baseline(&old, &settings)?, Update::Merge),
        (None, true) => return Err(JsError::new("options: replace needs old")),
        (None, false) => checker,
    };
    let mut report = Report::default();
    checker.check(&Source::decode(options.file.as_deref().unwrap_or(INPUT), text)?, &mut report);
    refuse(&report.errors)?;
    Ok(serde_json::to_string(&report)?)
}

/// The plan for a dump, or for a change to it. With an earlier commit, it needs no dump.
#[wasm_bindgen]
pub fn plan(text: Option<String>, options: &str) -> Result<String, JsError> {
    let dump = text.map(|text| dump(INPUT, &text)).transpose()?;
    let plan = match (dump, change(read_options(options)?)?) {
        (Some(dump), Some(change)) => dump.plan_change(&change, &[]),
        (Some(dump), None) => dump.plan(&[]),
        (None, Some(change)) => change.plan_from_git(),
        (None, None) => return Err(JsError::new("options: with no dump, give old and apply")),
    };
    refuse(&plan.errors)?;
    Ok(serde_json::to_string(&plan)?)
}

fn change(options: PlanOptions) -> Result<Option<Change>, JsError> {
    let PlanOptions { old, apply, delete, replace, release } = options;
    let release = read_release(release.as_deref())?;
    match (&apply, &delete) {
        (None, _) if replace => return Err(JsError::new("options: replace needs apply")),
        (None, _) if old.is_some() => return Err(JsError::new("options: old needs apply")),
        (None, None) => return Ok(None),
        _ => {}
    }
    let mut change = Change::new(if replace { Update::Replace } else { Update::Merge }).on(release);
    let parts = [
        (Part::Base, "<old>", old),
        (Part::Applied, "<apply>", apply),
        (Part::Deleted, "<delete>", delete),
    ];
    for (part, name, text) in parts {
        if let Some(text) = text {
            refuse(&change.read(part, [Source::decode(name, text)], &[]))?;
        }
    }
    Ok(Some(change))
}

/// Whether an update of the dumped cluster would start now, and finish.
#[wasm_bindgen]
pub fn preflight(text: &str, options: &str) -> Result<String, JsError> {
    let PreflightOptions { to, alerts, waive, file, settings } = read_options(options)?;
    let mut options = statusguard_offline::PreflightOptions::default();
    options.to = to;
    if let Some(alerts) = alerts {
        options.alerts = Some(Alerts::read(&Source::decode("<alerts>", alerts)?)?);
    }
    options.waivers = waive.iter().map(|text| text.parse()).collect::<Result<_, InputError>>()?;
    let settings = Settings::from_json(&settings.to_string())?;
    let dump = dump(file.as_deref().unwrap_or(INPUT), text)?;
    let preflight = dump.preflight_with(&options, &settings);
    refuse(&preflight.errors)?;
    Ok(serde_json::to_string(&preflight)?)
}

/// The rule catalogue.
#[wasm_bindgen]
pub fn rules() -> Result<String, JsError> {
    Ok(serde_json::to_string(&Vec::from_iter(Rule::ALL.iter().map(|rule| rule.info())))?)
}

/// By way of a `Value`, an error has no position in text that the caller never saw.
fn read_options<T: DeserializeOwned>(options: &str) -> Result<T, JsError> {
    serde_json::from_value(serde_json::from_str(options)?)
        .map_err(|error| JsError::new(&format!("options: {error}")))
}

fn read_release(text: Option<&str>) -> Result<Option<Release>, JsError> {
    text.map(str::parse).transpose().map_err(|error| JsError::new(&format!("options: {error}")))
}

fn baseline(text: &str, settings: &Settings) -> Result<Baseline, JsError> {
    let (baseline, errors) = Baseline::read([Source::decode("<old>", text)], settings);
    refuse(&errors)?;
    if baseline.is_blank() {
        return Err(JsError::new("<old>: holds no object"));
    }
    Ok(baseline)
}

fn dump(name: &str, text: &str) -> Result<Dump, JsError> {
    let mut dump = Dump::default();
    refuse(&dump.read(&Source::decode(name, text)?))?;
    Ok(dump)
}

fn refuse(errors: &[InputError]) -> Result<(), JsError> {
    let causes: Vec<_> = errors.iter().map(InputError::to_string).collect();
    if causes.is_empty() { Ok(()) } else { Err(JsError::new(&causes.join("\n"))) }
}
