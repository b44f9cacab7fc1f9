//! Tells what changes on a node in the user's terms: the object, the field, and both values wherever
//! no secret can be in them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use serde_json::Value;
use statusguard_core::model::{Item, NodeEdit, Origin};

use crate::change::{Inquiry, Object};
use crate::cluster::CONFIG;
use crate::error::shortened;
use crate::words::{listed, listed_by, title};

const SHOWN_BYTES: usize = 48;
/// A field with one of these in its name may hold a secret of any form.
const SECRET_WORDS: [&str; 9] =
    ["header", "url", "proxy", "pass", "secret", "token", "key", "credential", "auth"];

/// What each written object changes, worked out once.
pub(super) struct Accounts<'i, 'a> {
    objects: &'i [Object<'a>],
    told: Vec<OnceCell<String>>,
}

impl<'i, 'a> Accounts<'i, 'a> {
    pub fn of(inquiry: &'i Inquiry<'a>) -> Self {
        Self { objects: &inquiry.objects, told: vec![OnceCell::new(); inquiry.objects.len()] }
    }

    /// As in `file /etc/kubernetes/kubelet.conf, from KubeletConfig pods (maxPods from 250 to 500)`.
    pub fn describe(&self, edit: &NodeEdit) -> String {
        let what = edit.item.as_ref().map_or_else(|| edit.cause.clone(), Item::to_string);
        let values = |name: &str| {
            let mut written = edit.writes.iter().map(|at| &self.objects[*at]);
            let object = written.find(|it| {
                it.edit.manifest().kind() == CONFIG && it.edit.manifest().name() == name
            });
            object
                .zip(edit.item.as_ref())
                .and_then(|(object, item)| setting(object, item))
                .map(|it| format!(" ({it})"))
        };
        match &edit.origin {
            Origin::Config(name) => {
                format!("{what}, from {name}{}", values(name).unwrap_or_default())
            }
            Origin::LostConfig(name) => {
                format!("{what}, no longer from {name}{}", values(name).unwrap_or_default())
            }
            Origin::Writes if !edit.writes.is_empty() => {
                let account = |at: &&usize| {
                    self.told[**at].get_or_init(|| account(&self.objects[**at])).clone()
                };
                format!("{what}, from {}", listed_by(&Vec::from_iter(&edit.writes), account))
            }
            Origin::Writes | Origin::Unknown => what,
        }
    }
}

fn account(object: &Object<'_>) -> String {
    let title = title(object.edit.manifest());
    let mut changes = Vec::new();
    compare("spec", &object.before["spec"], &object.after["spec"], &mut changes);
    if object.before.is_null() {
        changes.retain(|change| !change.starts_with("machineConfigPoolSelector"));
    }
    match &changes[..] {
        _ if object.after.is_null() => format!("{title} (deleted)"),
        [] => title,
        _ => format!("{title} ({})", listed(&changes)),
    }
}

/// Adds a clause for each field that differs.
fn compare(field: &str, old: &Value, new: &Value, changes: &mut Vec<String>) {
    let is_open = !is_secret(field) && !field.ends_with("Selector");
    let is_section = [old, new].iter().all(|it| it.is_object() || it.is_null());
    if old == new {
        return;
    }
    if is_open && is_section {
        let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys());
        for key in BTreeSet::from_iter(keys) {
            let is_implied = ["spec", "kubeletConfig", "containerRuntimeConfig"].contains(&field);
            let inner = if is_implied {
                shortened(key, 64)
            } else {
                format!("{field}.{}", shortened(key, 64))
            };
            compare(&inner, &old[key], &new[key], changes);
        }
        return;
    }
    changes.push(match [old, new].map(|value| shown(value).filter(|_| is_open)) {
        [_, Some(new)] if old.is_null() => format!("{field} set to {new}"),
        [Some(old), _] if new.is_null() => format!("{field} no longer {old}"),
        [Some(old), Some(new)] => format!("{field} from {old} to {new}"),
        _ => field.to_owned(),
    });
}

fn is_secret(field: &str) -> bool {
    let field = field.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| field.contains(word))
}

/// A number, a flag, a plain word, or a few such. An address may hold a password.
fn shown(value: &Value) -> Option<String> {
    let text = match value {
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::String(text)
            if text.chars().all(|it| it.is_ascii_alphanumeric() || "-_.,%*/".contains(it)) =>
        {
            text.clone()
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(shown).collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => return None,
    };
    Some(text).filter(|text| (1..=SHOWN_BYTES).contains(&text.len()))
}

/// How a MachineConfig changes one of its settings beside Ignition.
fn setting(config: &Object<'_>, item: &Item) -> Option<String> {
    let field = match item {
        Item::KernelArguments => "kernelArguments",
        Item::KernelType => "kernelType",
        Item::Extensions => "extensions",
        _ => return None,
    };
    let [old, new] = [&config.before, &config.after].map(|it| &it["spec"][field]);
    let mut changes = Vec::new();
    if *item != Item::KernelArguments {
        compare(field, old, new, &mut changes);
        return changes.pop();
    }
    let words = |list: &'_ Value| {
        let entries = list.as_array().into_iter().flatten().filter_map(Value::as_str);
        BTreeSet::from_iter(entries.flat_map(str::split_whitespace).map(str::to_owned))
    };
    let (old, new) = (words(old), words(new));
    for (verb, arguments) in [("adds", &new - &old), ("drops", &old - &new)] {
        changes.extend((!arguments.is_empty()).then(|| {
            format!("{verb} {}", listed_by(&Vec::from_iter(arguments), |it| argument(it)))
        }));
    }
    Some(changes.join("; ")).filter(|text| !text.is_empty())
}

/// Only a number or a switch is shown of its value, since others hold keys and passwords.
fn argument(word: &str) -> String {
    let is_plain = |value: &str| {
        let digits = value.trim_end_matches(['K', 'M', 'G']);
        ["on", "off"].contains(&value)
            || (digits.len() <= 16
                && digits.chars().all(|it| it.is_ascii_digit() || ",-".contains(it)))
    };
    match word.split_once('=') {
        Some((name, value)) if is_secret(name) || !is_plain(value) => {
            shortened(name, SHOWN_BYTES) + "=..."
        }
        _ => shortened(word, SHOWN_BYTES),
    }
}

/// Whether a config keeps something that its manifest leaves out. With no earlier manifest to go by,
/// a field that was taken out of a manifest stays.
pub(super) fn keeps_more(config: &Object<'_>) -> bool {
    fn has_more(kept: &Value, sent: &Value) -> bool {
        match kept {
            Value::Object(members) => {
                members.iter().any(|(key, kept)| key != "ignition" && has_more(kept, &sent[key]))
            }
            Value::Array(items) => !items.is_empty() && sent.is_null(),
            _ => {
                sent.is_null()
                    && ![Value::Null, "".into(), false.into(), "default".into()].contains(kept)
            }
        }
    }
    let edit = config.edit;
    edit.manifest().kind() == CONFIG
        && edit.written.is_whole_document()
        && edit.old.is_none()
        && has_more(&config.after["spec"], &edit.manifest().to_value()["spec"])
}
