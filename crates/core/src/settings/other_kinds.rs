//! The `otherKinds` setting.

use super::SettingsError;
use super::parse::{check_keys, flag, name, object};
use crate::json::Json;
use crate::selector::is_dns_subdomain;

const ANY: &str = "*";

/// An entry of `otherKinds`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OtherKind {
    group: String,
    kind: String,
    /// `None` if it must be looked up.
    pub status_subresource: Option<bool>,
}

impl OtherKind {
    pub(super) fn read(json: Json<'_>) -> Result<Self, SettingsError> {
        let entry = object("", json)?;
        check_keys(&entry, &["group", "kind", "statusSubresource"])?;
        let stated = Some(entry.get("statusSubresource")).filter(|value| !value.is_null());
        Ok(Self {
            group: group(entry.get("group"))?,
            kind: kind(entry.get("kind"))?,
            status_subresource: stated
                .map(|value| flag(".statusSubresource", value))
                .transpose()?,
        })
    }

    pub(super) fn matches(&self, group: &str, kind: &str) -> bool {
        self.matches_group(group) && self.matches_name(kind)
    }

    pub(super) fn matches_group(&self, group: &str) -> bool {
        self.group == ANY || self.group == group
    }

    pub(super) fn matches_name(&self, kind: &str) -> bool {
        self.kind == ANY || self.kind == kind
    }

    pub(super) fn kind(&self) -> &str {
        &self.kind
    }

    /// Of two entries that match, the one with the lower rank counts.
    pub(super) fn rank(&self) -> (bool, bool, bool) {
        (self.status_subresource.is_none(), self.kind == ANY, self.group == ANY)
    }
}

fn group(json: Json<'_>) -> Result<String, SettingsError> {
    let wrong = |form: &str| Err(SettingsError::expected(".group", form, json));
    match json.as_str().as_deref() {
        None | Some("core" | "v1") => wrong(r#"an API group, "" for the core group, or "*""#),
        Some(group) if group.contains('/') => wrong("an API group without its version"),
        Some(group) if group == ANY || group.is_empty() || is_dns_subdomain(group.as_bytes()) => {
            Ok(group.to_owned())
        }
        Some(_) => wrong(r#"an API group such as cert-manager.io, or "*" alone"#),
    }
}

fn kind(json: Json<'_>) -> Result<String, SettingsError> {
    let kind = name(".kind", json)?;
    let is_kind = kind.starts_with(|first: char| first.is_ascii_uppercase())
        && kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_kind || kind == ANY {
        return Ok(kind);
    }
    let form = r#"a kind as manifests spell it, such as Certificate, or "*" alone"#;
    Err(SettingsError::expected(".kind", form, json))
}
