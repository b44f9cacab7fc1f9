//! Reads settings strictly: a misspelt key would otherwise change what is enforced, silently.

use std::fmt::Display;

use super::{Grant, Mode, Settings, Subject};
use crate::json::{Json, Object, Type};
use crate::text::{Quoted, Shown, nearest};
use crate::{Kind, Level, Rule};

const KEYS: &[&str] =
    &["mode", "rules", "enforceOnControllers", "statusWriters", "controllers", "breakGlassGroup"];

/// What is wrong with some settings, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct SettingsError {
    path: String,
    problem: String,
}

impl SettingsError {
    fn new(path: &str, problem: impl Display) -> Self {
        Self { path: path.to_owned(), problem: problem.to_string() }
    }

    pub(super) fn not_json(at: usize) -> Self {
        Self::new("settings", format_args!("not well-formed JSON at byte {at}"))
    }

    fn expected(path: &str, form: &str, found: Json<'_>) -> Self {
        Self::new(path, format_args!("expected {form}, found {}", Shown(found)))
    }

    fn unknown(path: &str, what: &str, word: &str, known: &[&'static str]) -> Self {
        let (word, nearest) = (Quoted(word), nearest(word, known));
        Self::new(path, format_args!("unknown {what} {word}; did you mean \"{nearest}\"?"))
    }

    /// The setting at fault, such as `statusWriters[0].kinds`.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl Settings {
    pub(crate) fn read(json: Json<'_>) -> Result<Self, SettingsError> {
        let mut settings = Self::default();
        for (key, value) in object("settings", json)?.iter() {
            match &**key {
                key if value.is_null() && KEYS.contains(&key) => {}
                "mode" => settings.mode = mode(value)?,
                "rules" => settings.levels = levels(value)?,
                "enforceOnControllers" => {
                    let wrong_type = || SettingsError::expected(key, "true or false", value);
                    settings.enforce_on_controllers = value.as_bool().ok_or_else(wrong_type)?;
                }
                "statusWriters" => settings.status_writers = grants(key, value)?,
                "controllers" => settings.controllers = grants(key, value)?,
                "breakGlassGroup" => settings.break_glass_group = group_name(key, value)?.into(),
                _ => return Err(SettingsError::unknown("settings", "key", key, KEYS)),
            }
        }
        Ok(settings)
    }
}

fn object<'a>(path: &str, json: Json<'a>) -> Result<Object<'a>, SettingsError> {
    let object = Object::split(json);
    match json.type_of() {
        _ if object.is_too_large() => Err(SettingsError::new(path, "has too many keys")),
        Type::Object | Type::Null => Ok(object),
        _ => Err(SettingsError::expected(path, "a map", json)),
    }
}

fn list<'a>(path: &str, json: Json<'a>) -> Result<Vec<Json<'a>>, SettingsError> {
    match json.type_of() {
        Type::List | Type::Null => Ok(json.items().collect()),
        _ => Err(SettingsError::expected(path, "a list", json)),
    }
}

fn name(path: &str, json: Json<'_>) -> Result<String, SettingsError> {
    let name = json.as_str().filter(|name| !name.is_empty()).map(String::from);
    name.ok_or_else(|| SettingsError::expected(path, "a name", json))
}

fn mode(json: Json<'_>) -> Result<Mode, SettingsError> {
    match json.as_str().as_deref() {
        Some("enforce") => Ok(Mode::Enforce),
        Some("warn") => Ok(Mode::Warn),
        Some(other) => Err(SettingsError::unknown("mode", "mode", other, &["enforce", "warn"])),
        None => Err(SettingsError::expected("mode", "enforce or warn", json)),
    }
}

fn levels(json: Json<'_>) -> Result<Vec<(Rule, Level)>, SettingsError> {
    let mut levels = Vec::new();
    for (id, value) in object("rules", json)?.iter() {
        let rule: Rule = id.parse().map_err(|error| SettingsError::new("rules", error))?;
        let path = || format!("rules.{rule}");
        let level = match value.as_str().as_deref() {
            Some("deny") => Level::Deny,
            Some("warn") => Level::Warn,
            Some("off") => Level::Off,
            Some(other) => {
                let known = ["deny", "warn", "off"];
                return Err(SettingsError::unknown(&path(), "level", other, &known));
            }
            // YAML 1.1 tools turn a bare `off` into `false` on the way here.
            None if value.as_bool() == Some(false) => Level::Off,
            None if value.is_null() => continue,
            None => return Err(SettingsError::expected(&path(), "deny, warn or off", value)),
        };
        levels.push((rule, level));
    }
    Ok(levels)
}

fn grants(key: &str, json: Json<'_>) -> Result<Vec<Grant>, SettingsError> {
    let entries = list(key, json)?.into_iter().enumerate();
    // An entry's path is built only on failure: settings are read again for every request.
    let located = |index: usize, error: SettingsError| SettingsError {
        path: format!("{key}[{index}]{}", error.path),
        ..error
    };
    entries.map(|(index, entry)| grant(entry).map_err(|error| located(index, error))).collect()
}

fn grant(json: Json<'_>) -> Result<Grant, SettingsError> {
    const KEYS: &[&str] = &["user", "group", "kinds"];
    let entry = object("", json)?;
    if let Some((key, _)) = entry.iter().find(|(key, _)| !KEYS.contains(&key.as_ref())) {
        return Err(SettingsError::unknown("", "key", key, KEYS));
    }
    let (user, group) = (entry.get("user"), entry.get("group"));
    // A form sends the one that was left blank as "".
    let is_blank = |name: Json<'_>| name.is_null() || name.source() == "\"\"";
    let subject = match (is_blank(user), is_blank(group)) {
        (false, true) => Subject::User(pattern(".user", user)?),
        (true, false) => Subject::Group(pattern(".group", group)?),
        _ => return Err(SettingsError::new("", "give exactly one of user and group")),
    };
    let kinds = list(".kinds", entry.get("kinds"))?.into_iter().map(kind);
    Ok(Grant { subject, kinds: kinds.collect::<Result<_, _>>()? })
}

fn pattern(path: &str, json: Json<'_>) -> Result<String, SettingsError> {
    let pattern = name(path, json)?;
    if pattern.strip_suffix('*').unwrap_or(&pattern).contains('*') {
        return Err(SettingsError::expected(path, "* only at the end", json));
    }
    Ok(pattern)
}

fn group_name(path: &str, json: Json<'_>) -> Result<String, SettingsError> {
    let group = name(path, json)?;
    if group.contains('*') {
        return Err(SettingsError::expected(path, "one group's name, without *", json));
    }
    Ok(group)
}

fn kind(json: Json<'_>) -> Result<Kind, SettingsError> {
    let name = name(".kinds", json)?;
    Kind::named(&name).ok_or_else(|| {
        let known: Vec<_> = Kind::ALL.iter().map(|kind| kind.name()).collect();
        SettingsError::unknown(".kinds", "kind", &name, &known)
    })
}
