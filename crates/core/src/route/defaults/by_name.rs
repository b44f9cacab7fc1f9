//! A built-in kind's defaults, matched by a field's name at any depth. A name that stands for too
//! much can only hide a dropped write, and never makes a false finding.

use crate::json::{Comparison, Defaults, Json, Keys, Object, Omitted, Type};
use crate::judging::inspection::Inspection;
use crate::request::Action;
use crate::route::halves;

/// The fields that the server fills in, for one kind.
#[derive(Clone, Copy)]
pub(crate) struct Tables {
    pub(super) spec: &'static [&'static [Field]],
    pub(super) status: &'static [&'static [Field]],
}

impl Tables {
    pub const NONE: Self = Self { spec: &[], status: &[] };
}

pub(super) struct Field {
    pub name: &'static str,
    pub value: Filled,
    /// The fullest sort of write that may have left it out.
    pub up_to: Origin,
}

pub(super) enum Filled {
    /// This JSON text.
    With(&'static str),
    /// A copy of this field beside it.
    Like(&'static str),
    /// Something made from this field beside it.
    From(&'static str),
    /// A list that gained entries in admission when the object was created.
    Extended,
}

/// Where a sent object came from, in the order of how much of the stored one the client had.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Creation,
    Manifest,
    /// It has the stored value of each field that the client knows, so a default is a change.
    FullCopy,
}

/// Those of one write.
pub(crate) struct BuiltInDefaults {
    spec: Section,
    status: Section,
}

struct Section {
    tables: &'static [&'static [Field]],
    origin: Origin,
}

impl BuiltInDefaults {
    pub fn of(write: &Inspection<'_>, tables: Tables) -> Self {
        let origin = match write.action {
            Action::Create => Origin::Creation,
            _ if halves::is_full_copy(write) => Origin::FullCopy,
            _ => Origin::Manifest,
        };
        let section = |tables| Section { tables, origin };
        Self { spec: section(tables.spec), status: section(tables.status) }
    }
}

impl Defaults for BuiltInDefaults {
    fn explains(&self, _key: &str, _stored: Json<'_>, _sent: &Object<'_>) -> bool {
        false
    }

    fn under(&self, key: &str) -> Option<&dyn Defaults> {
        match key {
            "spec" => Some(&self.spec),
            "status" => Some(&self.status),
            _ => None,
        }
    }

    fn in_items(&self) -> Option<&dyn Defaults> {
        None
    }
}

impl Defaults for Section {
    fn explains(&self, key: &str, stored: Json<'_>, sent: &Object<'_>) -> bool {
        let value = sent.get(key);
        // The server writes out a zero for each required field that it was not given.
        if self.origin < Origin::FullCopy && value.type_of() != Type::Object && value.is_zero() {
            return true;
        }
        let is_value = |other| Comparison::of(other, value, Omitted::IsRemoved).is_same();
        let fields = self.tables.iter().copied().flatten();
        fields.filter(|field| self.origin <= field.up_to && field.name == key).any(|field| {
            match field.value {
                Filled::With(text) => Json::parse(text).is_ok_and(is_value),
                Filled::Like(source) => is_value(sent.get(source)),
                Filled::From(source) => !sent.get(source).is_null(),
                Filled::Extended => value.items().count() < stored.items().count(),
            }
        })
    }

    fn under(&self, key: &str) -> Option<&dyn Defaults> {
        (Keys::under(key) == Keys::Fields).then_some(self)
    }

    fn in_items(&self) -> Option<&dyn Defaults> {
        Some(self)
    }
}
