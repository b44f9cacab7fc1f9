//! Settings built in code. They go through the parser, so there is one validation.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Settings, SettingsError};
use crate::{Level, Rule};

/// Builds [`Settings`]. It serializes as the `settings` of a policy object.
///
/// ```
/// use statusguard::{Level, ListedKind, Principal, Rule, Settings};
///
/// let settings = Settings::builder()
///     .rule(Rule::PoolQuorum, Level::Deny)
///     .other_kind(ListedKind::new("example.com", "Backup").with_status_subresource())
///     .status_writer(Principal::user("system:serviceaccount:velero:*").for_kind("VirtualMachine"))
///     .enforce_on_controllers()
///     .build()?;
/// assert_eq!(settings.level(Rule::PoolQuorum), Level::Deny);
/// # Ok::<(), statusguard::SettingsError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[must_use]
pub struct SettingsBuilder(Map<String, Value>);

/// A user or a group, as an entry of `statusWriters` or `controllers`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Principal(Map<String, Value>);

/// An entry of `otherKinds`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ListedKind(Map<String, Value>);

impl Settings {
    /// Starts from the defaults.
    pub fn builder() -> SettingsBuilder {
        SettingsBuilder::default()
    }
}

impl SettingsBuilder {
    /// Sets `mode: warn`, in which nothing is denied.
    pub fn warn_only(self) -> Self {
        Self(with(self.0, "mode", "warn"))
    }

    /// Sets a rule's level. The last call for a rule counts.
    pub fn rule(mut self, rule: Rule, level: Level) -> Self {
        self.0.entry("rules").or_insert(Value::Null)[rule.id()] = level.name().into();
        self
    }

    /// Denies controllers and automation too, where they would otherwise get a warning.
    pub fn enforce_on_controllers(self) -> Self {
        Self(with(self.0, "enforceOnControllers", true))
    }

    /// Lets a user or a group write status.
    pub fn status_writer(self, writer: Principal) -> Self {
        Self(with_entry(self.0, "statusWriters", writer.0))
    }

    /// Treats a user or a group as a controller.
    pub fn controller(self, controller: Principal) -> Self {
        Self(with_entry(self.0, "controllers", controller.0))
    }

    /// Names the group whose members are never denied.
    pub fn break_glass_group(self, group: impl Into<String>) -> Self {
        Self(with(self.0, "breakGlassGroup", group.into()))
    }

    /// Lets the policy read other objects.
    pub fn lookups(self) -> Self {
        Self(with(self.0, "lookups", true))
    }

    /// Runs the route rules on another kind.
    pub fn other_kind(self, kind: ListedKind) -> Self {
        Self(with_entry(self.0, "otherKinds", kind.0))
    }

    /// Validates the settings.
    ///
    /// # Errors
    /// Those of [`Settings::from_json`], such as an unknown kind or a `*` in the middle of a name.
    pub fn build(&self) -> Result<Settings, SettingsError> {
        Settings::from_json(&Value::from(self.0.clone()).to_string())
    }
}

impl Principal {
    /// The users with this name, which may end in `*`.
    pub fn user(name: impl Into<String>) -> Self {
        Self(with(Map::new(), "user", name.into()))
    }

    /// The members of the groups with this name, which may end in `*`.
    pub fn group(name: impl Into<String>) -> Self {
        Self(with(Map::new(), "group", name.into()))
    }

    /// Limits the entry to this kind, and to those of other calls. With no call, it holds for
    /// every guarded kind but MachineConfig and Node, and for none of `otherKinds`.
    pub fn for_kind(self, kind: impl Into<String>) -> Self {
        Self(with_entry(self.0, "kinds", kind.into()))
    }
}

impl ListedKind {
    /// This kind of this API group. `""` is the core group, and either may be `"*"`.
    pub fn new(group: impl Into<String>, kind: impl Into<String>) -> Self {
        Self(with(with(Map::new(), "group", group.into()), "kind", kind.into()))
    }

    /// Says that it has `/status`, which saves looking up its CRD.
    pub fn with_status_subresource(self) -> Self {
        Self(with(self.0, "statusSubresource", true))
    }

    /// Says that it has no `/status`.
    pub fn without_status_subresource(self) -> Self {
        Self(with(self.0, "statusSubresource", false))
    }
}

fn with(mut map: Map<String, Value>, key: &str, value: impl Into<Value>) -> Map<String, Value> {
    map.insert(key.to_owned(), value.into());
    map
}

fn with_entry(
    mut map: Map<String, Value>,
    key: &str,
    entry: impl Into<Value>,
) -> Map<String, Value> {
    if let Value::Array(entries) = map.entry(key).or_insert(json!([])) {
        entries.push(entry.into());
    }
    map
}
