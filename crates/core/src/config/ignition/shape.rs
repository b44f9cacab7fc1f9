//! The terms in which `schema` describes Ignition's format.

use super::check::Checker;
use super::{Record, Version};
use crate::json::same_bytes;

/// One sort of object in a config.
pub(in crate::config) struct Shape {
    pub(super) identity: Identity,
    pub(super) fields: &'static [Field],
    /// What must hold between its fields.
    pub(super) check: Check,
}

pub(super) type Check = for<'a> fn(&Record<'a>, &mut Checker<'a>);

/// What tells one entry of a list from the others.
#[derive(Clone, Copy)]
pub(super) enum Identity {
    None,
    /// A path or a name, which messages show after the noun.
    Named {
        noun: &'static str,
        field: &'static str,
    },
    /// A URL, which may hold a secret.
    Hidden {
        field: &'static str,
    },
    /// Its number, or else its label.
    Partition,
}

pub(super) struct Field {
    pub name: &'static str,
    pub form: Form,
    pub since: Version,
    pub until: Version,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    Text,
    /// Text that may be long.
    Body,
    Flag,
    Number,
    Record(&'static Shape),
    Texts(Entries),
    Records(&'static Shape, Entries),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entries {
    /// They may repeat, and merging joins the lists.
    Repeatable,
    /// Each stands once, and merging combines those of one identity.
    Unique,
    /// The same, across every such list of the object: a path is a file, a directory or a link.
    UniqueAmongSiblings,
}

impl Field {
    pub const fn new(name: &'static str, form: Form) -> Self {
        Self { name, form, since: Version::V2_0, until: Version::NEWEST }
    }

    pub const fn since(self, since: Version) -> Self {
        Self { since, ..self }
    }

    pub const fn only_in_version_2(self) -> Self {
        Self { until: Version::V2_2, ..self }
    }

    #[inline(always)]
    pub fn is_named(&self, name: &str) -> bool {
        same_bytes(self.name.as_bytes(), name.as_bytes())
    }

    pub fn is_in(&self, version: Version) -> bool {
        self.since <= version && version <= self.until
    }

    /// How its entries behave, if it is a list.
    pub fn entries(&self) -> Option<Entries> {
        match self.form {
            Form::Texts(entries) | Form::Records(_, entries) => Some(entries),
            Form::Text | Form::Body | Form::Flag | Form::Number | Form::Record(_) => None,
        }
    }
}
