//! Reads settings strictly: a misspelt key would otherwise change what is enforced, silently.

use std::fmt::Display;

use super::{Grant, Mode, OtherKind, Settings, Subject};
use crate::json::{Json, Object, Type};
use crate::wording::spelling::nearest;
use crate::wording::text::{Quoted, Shown};
use crate::{Kind, Level, PathStep, Rule};

const KEYS: &[&str] = &[
    "mode",
    "rules",
    "enforceOnControllers",
    "statusWriters",
    "controllers",
    "breakGlassGroup",
    "lookups",
    "otherKinds",
];

/// What is wrong with some settings, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct SettingsError {
    path: String,
    steps: Vec<PathStep>,
    problem: String,
}

impl SettingsError {
    /// No key of `path` has a dot in it. One that starts with a dot is inside an entry.
    fn new(path: &str, problem: impl Display) -> Self {
        let keys = path.split('.').filter(|key| !matches!(*key, "" | "settings"));
        let steps = keys.map(|key| PathStep::Key(key.to_owned())).collect();
        Self { path: path.to_owned(), steps, problem: problem.to_string() }
    }

    fn in_entry(mut self, key: &str, index: usize) -> Self {
        self.steps.splice(..0, [PathStep::Key(key.to_owned()), PathStep::Index(index)]);
        Self { path: format!("{key}[{index}]{}", self.path), ..self }
    }

    pub(super) fn not_json(at: usize) -> Self {
        Self::new("settings", format_args!("not well-formed JSON at byte {at}"))
    }

    pub(super) fn expected(path: &str, form: &str, found: Json<'_>) -> Self {
        Self::new(path, format_args!("expected {form}, found {}", Shown(found)))
    }

    fn unknown(path: &str, what: &str, word: &str, known: &[&str]) -> Self {
        let hint = match nearest(word, known.iter().copied()) {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None => format!("expected one of {}", known.join(", ")),
        };
        Self::new(path, format_args!("unknown {what} {}; {hint}", Quoted(word)))
    }

    /// The setting at fault, such as `statusWriters[0].kinds`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The same, step by step. It is empty for a fault of the settings as a whole.
    pub fn steps(&self) -> &[PathStep] {
        &self.steps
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
                "enforceOnControllers" => settings.enforce_on_controllers = flag(key, value)?,
                "lookups" => settings.lookups = flag(key, value)?,
                "otherKinds" => settings.other_kinds = entries(key, value, OtherKind::read)?,
                "statusWriters" => settings.status_writers = entries(key, value, grant)?,
                "controllers" => settings.controllers = entries(key, value, grant)?,
                "breakGlassGroup" => settings.break_glass_group = group_name(key, value)?.into(),
                _ => return Err(SettingsError::unknown("settings", "key", key, KEYS)),
            }
        }
        settings.check_kinds("statusWriters", &settings.status_writers)?;
        settings.check_kinds("controllers", &settings.controllers)?;
        Ok(settings)
    }

    /// A grant may name a kind of the table, or one that `otherKinds` lists.
    fn check_kinds(&self, key: &str, grants: &[Grant]) -> Result<(), SettingsError> {
        for (index, grant) in grants.iter().enumerate() {
            let Some(name) = grant.kinds.iter().find(|name| !self.judges_kind_named(name)) else {
                continue;
            };
            let guarded = Kind::ALL.iter().map(|kind| kind.name());
            let hint =
                match nearest(name, guarded.chain(self.other_kinds.iter().map(OtherKind::kind))) {
                    Some(meant) => format!("did you mean \"{meant}\"?"),
                    None => "list it under otherKinds first".to_owned(),
                };
            let problem = format!("unknown kind {}; {hint}", Quoted(name));
            return Err(SettingsError::new(".kinds", problem).in_entry(key, index));
        }
        Ok(())
    }
}

pub(super) fn object<'a>(path: &str, json: Json<'a>) -> Result<Object<'a>, SettingsError> {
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

pub(super) fn flag(path: &str, json: Json<'_>) -> Result<bool, SettingsError> {
    json.as_bool().ok_or_else(|| SettingsError::expected(path, "true or false", json))
}

pub(super) fn check_keys(entry: &Object<'_>, known: &[&str]) -> Result<(), SettingsError> {
    match entry.iter().find(|(key, _)| !known.contains(&key.as_ref())) {
        Some((key, _)) => Err(SettingsError::unknown("", "key", key, known)),
        None => Ok(()),
    }
}

pub(super) fn name(path: &str, json: Json<'_>) -> Result<String, SettingsError> {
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

fn entries<T>(
    key: &str,
    json: Json<'_>,
    read: fn(Json<'_>) -> Result<T, SettingsError>,
) -> Result<Vec<T>, SettingsError> {
    let entries = list(key, json)?.into_iter().enumerate();
    // An entry's path is built only on failure: settings are read again for every request.
    entries.map(|(index, entry)| read(entry).map_err(|error| error.in_entry(key, index))).collect()
}

fn grant(json: Json<'_>) -> Result<Grant, SettingsError> {
    let entry = object("", json)?;
    check_keys(&entry, &["user", "group", "kinds"])?;
    let (user, group) = (entry.get("user"), entry.get("group"));
    // A form sends the one that was left blank as "".
    let is_blank = |name: Json<'_>| name.is_null() || name.source() == "\"\"";
    let subject = match (is_blank(user), is_blank(group)) {
        (false, true) => Subject::User(pattern(".user", user)?),
        (true, false) => Subject::Group(pattern(".group", group)?),
        _ => return Err(SettingsError::new("", "give exactly one of user and group")),
    };
    let kinds = list(".kinds", entry.get("kinds"))?.into_iter().map(|kind| name(".kinds", kind));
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
