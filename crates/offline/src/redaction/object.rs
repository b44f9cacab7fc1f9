//! Redacts one object. It keeps its keys, numbers and booleans. Text is kept only in the fields that
//! are listed as clear, and without the credentials of any address in it.

use serde_json::Value;
use statusguard_core::Release;
use statusguard_core::config::IgnitionRedactor;
use statusguard_core::secrets::{HIDDEN, digest_in, is_secret_key, without_credentials};

use super::clear_fields::{clear_fields, is_clear_annotation};
use super::{LAST_APPLIED, digest};
use crate::cluster::{CONFIG, MACHINES};
use crate::read::Manifest;
use crate::read::fields::{ALL, Fields};

/// A PerformanceProfile has them as JSON in this annotation.
const KUBELET_SETTINGS: &str = "kubeletconfig.experimental";

pub(super) fn redacted(manifest: &Manifest, release: Option<Release>) -> Value {
    let redactor = Redactor { group: manifest.group(), kind: manifest.kind(), release };
    let mut object = typed(manifest.to_value(), manifest);
    redactor.redact(&mut object);
    object
}

/// Only the fields that are read of it, since there are so many.
pub(crate) fn redacted_pod(manifest: &Manifest, read: &Fields) -> Box<str> {
    let mut pod = typed(manifest.to_value(), manifest);
    retain(&mut pod, read);
    hide(&mut pod, Some(&ALL));
    pod.to_string().into()
}

/// The items of the API server's own lists have no type of their own.
fn typed(mut object: Value, manifest: &Manifest) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.insert("apiVersion".into(), manifest.api_version().into());
        members.insert("kind".into(), manifest.kind().into());
    }
    object
}

struct Redactor<'a> {
    group: &'a str,
    kind: &'a str,
    release: Option<Release>,
}

impl Redactor<'_> {
    fn redact(&self, object: &mut Value) {
        let metadata = object.get_mut("metadata").and_then(Value::as_object_mut);
        let annotations = metadata.and_then(|metadata| {
            metadata.remove("managedFields");
            metadata.remove("annotations")
        });
        if (self.group, self.kind) == (MACHINES, CONFIG)
            && let Some(config) = object.pointer_mut("/spec/config")
        {
            IgnitionRedactor { release: self.release, digest: &digest }.redact(config);
        }
        hide(object, Some(&clear_fields(self.group, self.kind)));
        if let Some(Value::Object(mut annotations)) = annotations {
            annotations.iter_mut().for_each(|(key, value)| self.annotation(key, value));
            object["metadata"]["annotations"] = annotations.into();
        }
    }

    /// kubectl removes the fields that the last applied manifest has and the next one lacks.
    fn annotation(&self, key: &str, value: &mut Value) {
        match (key, value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok())) {
            (LAST_APPLIED, Some(mut applied)) => {
                self.redact(&mut applied);
                *value = applied.to_string().into();
            }
            (KUBELET_SETTINGS, Some(settings)) if has_no_secret(&settings) => {}
            _ => hide(value, is_clear_annotation(key).then_some(&ALL)),
        }
    }
}

fn has_no_secret(value: &Value) -> bool {
    let mut hidden = value.clone();
    hide(&mut hidden, Some(&ALL));
    hidden == *value
}

fn retain(value: &mut Value, fields: &Fields) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| retain(item, fields)),
        Value::Object(members) => members
            .retain(|key, member| fields.below(key).map(|below| retain(member, below)).is_some()),
        _ => {}
    }
}

fn hide(value: &mut Value, clear: Option<&Fields>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| hide(item, clear)),
        Value::Object(members) => {
            for (key, member) in members {
                hide(member, clear.filter(|_| !is_never_clear(key)).and_then(|it| it.below(key)));
            }
        }
        Value::String(text)
            if matches!(&**text, "" | "true" | "false") || digest_in(text).is_some() => {}
        Value::String(text) if clear.is_some_and(Fields::is_all) => hide_credentials(text),
        Value::String(text) => *text = digest(text),
        _ => {}
    }
}

/// A kubelet's settings are clear, and have `staticPodURLHeader`.
fn is_never_clear(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["header", "headers", "password"].iter().any(|ending| key.ends_with(ending))
}

/// Each is replaced by the digest of the whole text, by which a manifest's copy is known.
fn hide_credentials(text: &mut String) {
    if !text.contains(['@', '=', '?', ',']) {
        return;
    }
    let digest = std::cell::LazyCell::new(|| digest(text));
    let words = text.split_inclusive(char::is_whitespace).map(|spaced| {
        let (word, space) = spaced.split_at(spaced.trim_end().len());
        // An operator's message may quote a file's source, and a kernel argument may be a password.
        let data =
            word.split_once("data:").filter(|(_, data)| data.trim_end_matches(',').contains(','));
        let setting =
            word.split_once('=').filter(|(name, _)| is_secret_key(name) && !name.contains(':'));
        let shown = match (data, setting, without_credentials(word)) {
            (Some((before, _)), ..) => format!("{before}{}", *digest),
            (_, Some((name, _)), _) => format!("{name}={}", *digest),
            (.., shown) if shown != word => shown.replace(HIDDEN, &digest),
            _ => word.to_owned(),
        };
        shown + space
    });
    *text = words.collect();
}
