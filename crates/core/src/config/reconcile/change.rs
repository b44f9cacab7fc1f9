//! What differs between two rendered configs, and which config asks for it.

use std::collections::BTreeMap;
use std::fmt;

use crate::config::ignition::{Index, Record, Value};

/// One difference between what a pool would render and what it has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What differs.
    pub item: Item,
    /// How it differs.
    pub edit: Edit,
    /// The last config that asks for something new in it. There is none if it only loses something.
    pub source: Option<String>,
}

/// How an item differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// The current config lacks it.
    Added,
    /// Both have it.
    Changed,
    /// Only the current config has it.
    Removed,
}

/// A part of a rendered config that a node treats as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Item {
    /// The file with this path.
    File(String),
    /// The unit with this name, and its drop-ins.
    Unit(String),
    /// The user with this name, and its keys and password.
    User(String),
    /// `spec.kernelArguments`.
    KernelArguments,
    /// `spec.kernelType`.
    KernelType,
    /// `spec.extensions`.
    Extensions,
    /// `spec.osImageURL`.
    OsImage,
    /// `spec.baseOSExtensionsContainerImage`.
    ExtensionsImage,
    /// `spec.fips`.
    Fips,
    /// Any other part of the Ignition config, such as `storage.luks`.
    Section(&'static str),
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "file {path}"),
            Self::Unit(name) => write!(f, "unit {name}"),
            Self::User(name) => write!(f, "user {name}"),
            Self::KernelArguments => f.write_str("kernel arguments"),
            Self::KernelType => f.write_str("kernel type"),
            Self::Extensions => f.write_str("extensions"),
            Self::OsImage => f.write_str("OS image"),
            Self::ExtensionsImage => f.write_str("extensions image"),
            Self::Fips => f.write_str("FIPS"),
            Self::Section(path) => write!(f, "section {path}"),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.source, self.edit) {
            (Some(source), _) => write!(f, "{}, from {source}", self.item),
            (None, Edit::Removed) => write!(f, "{}, removed", self.item),
            (None, Edit::Added | Edit::Changed) => self.item.fmt(f),
        }
    }
}

pub(super) type Items<'a> = BTreeMap<Item, Value<'a>>;

const SECTIONS: [&str; 9] = [
    "ignition",
    "kernelArguments",
    "passwd.groups",
    "storage.directories",
    "storage.disks",
    "storage.filesystems",
    "storage.links",
    "storage.luks",
    "storage.raid",
];

/// The item for a name from `first_boot_differences`: a section's last key, or else FIPS.
pub(super) fn first_boot_item(name: &str) -> Item {
    let section = SECTIONS.into_iter().find(|path| path.rsplit('.').next() == Some(name));
    section.map_or(Item::Fips, Item::Section)
}

pub(super) fn items_of<'a>(ignition: &Record<'a>) -> Items<'a> {
    let entries = |list: [&str; 2], item: fn(String) -> Item| {
        let entries = ignition.list(&list).iter();
        entries.map(move |entry| (item(entry.identity().into_owned()), entry.clone()))
    };
    let sections = SECTIONS.into_iter().filter_map(|path| {
        Some((Item::Section(path), ignition.at(&Vec::from_iter(path.split('.')))?.clone()))
    });
    entries(["storage", "files"], Item::File)
        .chain(entries(["systemd", "units"], Item::Unit))
        .chain(entries(["passwd", "users"], Item::User))
        .chain(sections)
        .collect()
}

/// Whether `part` asks for something that is in `next`, and was not in `current`.
pub(super) fn brings(part: &Value<'_>, next: &Value<'_>, current: Option<&Value<'_>>) -> bool {
    match (part, next) {
        (Value::Record(part), Value::Record(next)) => part.iter().any(|(name, part)| {
            let current = current.and_then(Value::as_record).and_then(|current| current.get(name));
            next.get(name).is_some_and(|next| brings(part, next, current))
        }),
        (Value::List(part), Value::List(next)) => {
            let current = if let Some(Value::List(current)) = current { &current[..] } else { &[] };
            let (in_next, in_current) = (Index::of(next), Index::of(current));
            part.iter().any(|entry| {
                let current = in_current.position(&entry.identity()).map(|at| &current[at]);
                in_next
                    .position(&entry.identity())
                    .is_some_and(|at| brings(entry, &next[at], current))
            })
        }
        _ => part == next && current != Some(part),
    }
}
