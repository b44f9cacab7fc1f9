//! What a KubeletConfig writes to each file of the config that is generated from it.

use super::decode::{Settings, is_zero};
use super::fields::{FIELDS, Field, Shape, Zero};
use super::relations::SIZED;
use crate::json::{Json, Object, Type};
use crate::source::units::{seconds, text};

/// What the operator writes for each of [`SIZED`] that is left out.
const SIZED_DEFAULTS: [&str; 3] = ["500m", "1Gi", "1Gi"];

const MAX_KEYS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::source) enum File {
    /// Every KubeletConfig writes the whole of it.
    KubeletConf,
    NodeSizing,
    LogLevel,
}

impl File {
    pub const fn path(self) -> &'static str {
        match self {
            Self::KubeletConf => "/etc/kubernetes/kubelet.conf",
            Self::NodeSizing => "/etc/node-sizing-enabled.env",
            Self::LogLevel => "/etc/systemd/system/kubelet.service.d/20-logging.conf",
        }
    }
}

/// One value, in a spelling that is the same whenever the operator writes the same.
#[derive(PartialEq, Eq)]
pub(in crate::source) struct Setting {
    pub file: File,
    /// Such as `maxPods` or `evictionHard.memory.available`.
    pub name: String,
    /// `None` if it is what the operator writes anyway.
    pub value: Option<String>,
}

/// `spec` is the KubeletConfig's, and `settings` are those of its `kubeletConfig`.
pub(super) fn settings_of(spec: &Object<'_>, settings: &Settings<'_>) -> Vec<Setting> {
    let mut all = Vec::new();
    // In the table's order, so that the spelling of a key changes nothing.
    for field in FIELDS {
        if let Some((_, value)) = settings.iter().find(|(set, _)| std::ptr::eq(*set, field)) {
            add_field(&mut all, "", field, value);
        }
    }
    let own_fields = [
        (File::KubeletConf, "tlsSecurityProfile"),
        (File::NodeSizing, "autoSizingReserved"),
        (File::LogLevel, "logLevel"),
    ];
    for (file, name) in own_fields.into_iter().filter(|(_, name)| !spec.get(name).is_null()) {
        let value = spelling(&Shape::Any, spec.get(name));
        let is_base =
            matches!((file, &*value), (File::NodeSizing, "false") | (File::LogLevel, "2"));
        all.push(Setting { file, name: name.to_owned(), value: (!is_base).then_some(value) });
    }
    all
}

fn add_field(all: &mut Vec<Setting>, prefix: &str, field: &Field, json: Json<'_>) {
    let name = format!("{prefix}{}", field.name);
    let members = Object::split(json);
    let members = members.iter().filter(|(_, value)| !value.is_null());
    match &field.shape {
        Shape::Record(fields) => {
            for (key, value) in members {
                let is_set =
                    |inner: &&Field| inner.zero == Zero::IsAValue || !is_zero(&inner.shape, value);
                if let Some(inner) = Field::find(fields, key).filter(is_set) {
                    add_field(all, &format!("{name}."), inner, value);
                }
            }
        }
        // A larger map counts as one value, since settings are compared each with each.
        Shape::Map(_, shape) if members.clone().count() <= MAX_KEYS => {
            all.extend(members.map(|(key, value)| {
                let (name, value) = (format!("{name}.{key}"), Some(spelling(shape, value)));
                match SIZED.iter().position(|sized| field.name == "systemReserved" && key == sized)
                {
                    Some(index) => {
                        let is_given =
                            |value: &String| !["", SIZED_DEFAULTS[index]].contains(&&**value);
                        Setting { file: File::NodeSizing, name, value: value.filter(is_given) }
                    }
                    None => Setting { file: File::KubeletConf, name, value },
                }
            }))
        }
        shape => {
            let value = Some(spelling(shape, json)).filter(|value| Some(&**value) != field.base);
            all.push(Setting { file: File::KubeletConf, name, value });
        }
    }
}

fn spelling(shape: &Shape, json: Json<'_>) -> String {
    match (shape, json.type_of()) {
        (Shape::Duration(..), _) => {
            format!("{}ms", (seconds(&text(json)).unwrap_or_default() * 1000.0) as i64)
        }
        (_, Type::List | Type::Object) => json.source().to_owned(),
        _ => text(json).into_owned(),
    }
}
