//! The versions of Ignition's format that the operator takes.

use super::Flaws;
use super::read::is_spelling_of;
use crate::json::{Cursor, Json, Malformed, Type};
use crate::release::Fact;
use crate::wording::text::Shown;

/// Longer than any version that someone meant as one.
const SHOWN_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version {
    major: u8,
    minor: u8,
}

impl Version {
    pub const V2_0: Self = Self { major: 2, minor: 0 };
    pub const V2_1: Self = Self { major: 2, minor: 1 };
    pub const V2_2: Self = Self { major: 2, minor: 2 };
    pub const V3_0: Self = Self { major: 3, minor: 0 };
    pub const V3_1: Self = Self { major: 3, minor: 1 };
    pub const V3_2: Self = Self { major: 3, minor: 2 };
    pub const V3_3: Self = Self { major: 3, minor: 3 };
    pub const V3_4: Self = Self { major: 3, minor: 4 };
    pub const V3_5: Self = Self { major: 3, minor: 5 };
    pub const NEWEST: Self = Self::V3_5;

    /// Whether some releases drop the setuid, setgid and sticky bits of its modes.
    pub fn may_lose_special_bits(self) -> bool {
        (Self::V3_0..Self::V3_4).contains(&self)
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}.0", self.major, self.minor)
    }
}

/// What a config's `ignition.version` says.
pub(super) enum Declared<'a> {
    Known(Version),
    /// A later operator may take it.
    Newer,
    Refused(Json<'a>),
}

impl<'a> Declared<'a> {
    pub fn in_config(config: Json<'a>) -> Self {
        let written = first_member(config, "ignition", |ignition| {
            first_member(ignition, "version", |version| version)
        });
        match written.as_str().and_then(|text| numbers(&text)) {
            Some([2, minor @ 0..=2, 0]) => Self::Known(Version { major: 2, minor: minor as u8 }),
            Some([3, minor, 0]) if minor > Version::NEWEST.minor.into() => Self::Newer,
            Some([3, minor, 0]) => Self::Known(Version { major: 3, minor: minor as u8 }),
            _ => Self::Refused(written),
        }
    }
}

/// The first value that `within` finds under this key. It stops there, so the rest of a long config
/// is not scanned: `ignition` sorts first.
fn first_member<'a>(object: Json<'a>, name: &str, within: fn(Json<'a>) -> Json<'a>) -> Json<'a> {
    let mut found = Json::ABSENT;
    let _stopped = Cursor::new(object.source()).members(|key, cursor| {
        let value = cursor.value()?;
        if is_spelling_of(&key, name) {
            found = within(value);
        }
        if found.is_null() { Ok(()) } else { Err(Malformed(0)) }
    });
    found
}

/// Ignition's parser lets leading zeros pass, and an empty pre-release or build.
fn numbers(text: &str) -> Option<[u32; 3]> {
    let text = text.strip_suffix('+').unwrap_or(text);
    let text = text.strip_suffix('-').unwrap_or(text);
    let mut parts = text.split('.').map(|part| part.parse().ok().filter(|_| !part.contains('+')));
    let numbers = [parts.next()??, parts.next()??, parts.next()??];
    parts.next().is_none().then_some(numbers)
}

pub(super) fn only_since_3_5() -> Flaws<'static> {
    let fact = Fact::ReadsIgnition3_5;
    unread(
        "is 3.5.0, which is not read",
        &format!("Write \"3.4.0\": 3.5 is read {}.", fact.releases()),
        fact,
    )
}

/// The flaw of a config whose version is [`Declared::Newer`].
pub(crate) fn newer_version() -> Flaws<'static> {
    let remedy = "Write \"3.4.0\", which every release reads.";
    unread("is newer than any that is read", remedy, Fact::ReadsNewerIgnition)
}

fn unread(problem: &str, remedy: &str, unless: Fact) -> Flaws<'static> {
    let mut flaws = Flaws::default();
    let start = flaws.mark();
    flaws.add("version", None, problem, remedy);
    flaws.within_field(start, "ignition");
    flaws.taken_if(start, unless);
    flaws
}

pub(super) fn report<'a>(written: Json<'a>, flaws: &mut Flaws<'a>) {
    let text = written.source().trim_matches('"');
    let is_scalar = matches!(written.type_of(), Type::String | Type::Number);
    let problem = if written.is_zero() {
        "is missing".to_owned()
    } else if is_scalar && text.len() <= SHOWN_BYTES {
        format!("is {}, which is no version that the operator takes", Shown(written))
    } else {
        "is no version that the operator takes".to_owned()
    };
    let remedy = match text.as_bytes() {
        [b'3', b'.', minor @ b'0'..=b'5'] | [b'3', b'.', minor @ b'0'..=b'5', b'.', ..] => {
            format!("Write \"3.{}.0\".", char::from(*minor))
        }
        [] => "Write one, such as \"3.2.0\".".into(),
        _ => "Give Ignition's version, such as \"3.2.0\", and not OpenShift's or Butane's.".into(),
    };
    let start = flaws.mark();
    flaws.add("version", None, &problem, &remedy);
    flaws.within_field(start, "ignition");
}
