//! The WebAssembly half of the npm package. It speaks JSON text; `ts/` gives it types.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use statusguard_core::{Release, Rule, Settings};
use statusguard_offline::{Alerts, Change, Dump, InputError, Part, Purpose, Source, Update};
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
    window: Option<String>,
    settings: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PreflightOptions {
    to: Option<String>,
    alerts: Option<String>,
    waive: Vec<String>,
    window: Option<String>,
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
    let reviewed = statusguard_offline::review_against(&request, &settings, &dump("<old>", &old)?)?;
    Ok(serde_json::to_string(&reviewed)?)
}

/// The report on some manifests.
#[wasm_bindgen]
pub fn check(text: &str, options: &str) -> Result<String, JsError> {
    let options: CheckOptions = read_options(options)?;
    let settings = Settings::from_json(&options.settings.to_string())?;
    if options.replace && options.old.is_none() {
        return Err(JsError::new("options: replace needs old"));
    }
    let update = if options.replace { Update::Replace } else { Update::Merge };
    let mut change = Change::new(Purpose::Check, &settings, update)
        .on(read_release(options.release.as_deref())?);
    if let Some(old) = options.old {
        refuse(&change.read(Part::Old, [Source::decode("<old>", old)], &[]))?;
    }
    refuse(&change.read(
        Part::Applied,
        [Source::decode(options.file.as_deref().unwrap_or(INPUT), text)],
        &[],
    ))?;
    let options = statusguard_offline::CheckOptions {
        user: Some(options.user).filter(|user| !user.is_empty()),
        groups: options.as_groups,
        denies_warnings: options.deny_warnings,
        is_strict: options.strict,
        takes_exports_as_manifests: options.as_manifest,
    };
    let report = change.check(None, &options);
    refuse(&report.errors)?;
    Ok(serde_json::to_string(&report)?)
}

/// The plan for a dump, or for a change to it. With an earlier commit, it needs no dump.
#[wasm_bindgen]
pub fn plan(text: Option<String>, options: &str) -> Result<String, JsError> {
    let dump = text.map(|text| dump(INPUT, &text)).transpose()?;
    let options: PlanOptions = read_options(options)?;
    let settings = Settings::from_json(&options.settings.to_string())?;
    let window = options.window.as_deref().map(str::parse).transpose()?;
    let mut plan = match (&dump, change(options, &settings)?) {
        (None, _) if window.is_some() => return Err(JsError::new("options: window needs a dump")),
        (dump, Some(change)) => change.plan(dump.as_ref(), &[]),
        (Some(dump), None) => dump.plan(&[]),
        (None, None) => return Err(JsError::new("options: with no dump, give old and apply")),
    };
    dump.iter().for_each(|dump| plan.add_drains(dump, &settings, window));
    refuse(&plan.errors)?;
    Ok(serde_json::to_string(&plan)?)
}

fn change(options: PlanOptions, settings: &Settings) -> Result<Option<Change>, JsError> {
    let PlanOptions { old, apply, delete, replace, release, .. } = options;
    let release = read_release(release.as_deref())?;
    match (&apply, &delete) {
        (None, _) if replace => return Err(JsError::new("options: replace needs apply")),
        (None, _) if old.is_some() => return Err(JsError::new("options: old needs apply")),
        (None, None) => return Ok(None),
        _ => {}
    }
    let update = if replace { Update::Replace } else { Update::Merge };
    let mut change = Change::new(Purpose::Plan, settings, update).on(release);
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
    let PreflightOptions { to, alerts, waive, window, file, settings } = read_options(options)?;
    let mut options = statusguard_offline::PreflightOptions { to, ..Default::default() };
    options.window = window.as_deref().map(str::parse).transpose()?;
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

fn dump(name: &str, text: &str) -> Result<Dump, JsError> {
    let mut dump = Dump::default();
    refuse(&dump.read(&Source::decode(name, text)?))?;
    Ok(dump)
}

fn refuse(errors: &[InputError]) -> Result<(), JsError> {
    let causes: Vec<_> = errors.iter().map(InputError::to_string).collect();
    if causes.is_empty() { Ok(()) } else { Err(JsError::new(&causes.join("\n"))) }
}
