//! The columns of the table of the kubelet's settings.

use super::form::Form;
use crate::release::Fact;

/// One setting.
pub(super) struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub zero: Zero,
    pub access: Access,
    /// Its value in the operator's own `kubelet.conf`, where all releases and pools agree.
    pub base: Option<&'static str>,
    /// The releases that know it, unless all do. The others drop it.
    pub known: Option<Fact>,
    /// See [`letters`].
    pub letters: u32,
}

/// The type that the operator demands, and the values of it with which the kubelet starts.
pub(super) enum Shape {
    /// Anything. It is not looked into.
    Any,
    Flag,
    /// With its least and greatest value.
    Int32(i32, i32),
    /// With its least value.
    Int64(i64),
    /// A number above 0, up to 1.
    Fraction,
    /// With its least and greatest length in milliseconds.
    Duration(i32, i32),
    /// A quantity that is not zero.
    Amount,
    Text(Form),
    List(&'static Shape),
    /// With the form of its keys.
    Map(Form, &'static Shape),
    Record(&'static [Field]),
    /// A map of lists of texts, none of which may be shown.
    Headers,
}

/// What `0`, `false`, `""` or `"0s"` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Zero {
    /// Nothing: Go cannot tell it from a field that was left out.
    IsUnset,
    IsAValue,
}

/// Whether the operator lets a KubeletConfig set it.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Open,
    /// With the remedy.
    Forbidden(&'static str),
    ForbiddenWhere(Fact),
}

pub(super) const fn field(name: &'static str, shape: Shape) -> Field {
    let (zero, access) = (Zero::IsUnset, Access::Open);
    Field { name, shape, zero, access, base: None, known: None, letters: letters(name) }
}

/// A field for which zero is a value like any other.
pub(super) const fn exact(name: &'static str, shape: Shape) -> Field {
    Field { zero: Zero::IsAValue, ..field(name, shape) }
}

impl Field {
    pub const fn base(self, value: &'static str) -> Self {
        Self { base: Some(value), ..self }
    }

    pub const fn known(self, fact: Fact) -> Self {
        Self { known: Some(fact), ..self }
    }

    pub const fn access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// Go matches keys in any letter case.
    pub fn find(fields: &'static [Self], key: &str) -> Option<&'static Self> {
        let letters = letters(key);
        fields.iter().find(|field| field.letters == letters && field.name.eq_ignore_ascii_case(key))
    }
}

/// The letters of a name, as a set of bits. It rules most names out at little cost.
pub(super) const fn letters(name: &str) -> u32 {
    let (mut set, mut rest) = (0, name.as_bytes());
    while let [byte, others @ ..] = rest {
        set |= 1 << (*byte % 32);
        rest = others;
    }
    set
}
