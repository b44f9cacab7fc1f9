//! Tells from a file's bytes, without parsing them, which kinds it names.

mod entry;

use std::collections::BTreeSet;
use std::io::{self, Read};

use statusguard_core::Settings;

use self::entry::{REACH, entries};
use crate::read::misspelling::{is_guarded_group, is_meant, kinds_near};

const CHUNK_BYTES: usize = 64 << 10;
/// A file with more kinds or API versions than this is parsed, to keep the sets small.
const MAX_NAMES: usize = 256;
pub(crate) const POLICY_GENERATOR: &str = "PolicyGenerator";

/// Picks out the files that are worth parsing.
///
/// ```
/// use statusguard_offline::Prefilter;
///
/// let prefilter = Prefilter::new(&Default::default());
/// assert!(prefilter.scan("kind: MachineConfigPool".as_bytes())?.may_hold_objects);
/// assert!(!prefilter.scan("kind: Service".as_bytes())?.may_hold_objects);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Prefilter {
    settings: Settings,
    more_kinds: Vec<&'static str>,
}

/// What a file is good for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileScan {
    /// It may hold an object of a wanted kind.
    pub may_hold_objects: bool,
    /// It may say that other files are fragments, as a PolicyGenerator does.
    pub has_policy_generator: bool,
    /// It has an object, of whatever kind.
    pub has_any_object: bool,
}

impl Prefilter {
    /// Wants the kinds that these settings judge, and the CRDs that tell about their `otherKinds`.
    pub fn new(settings: &Settings) -> Self {
        let crds = settings.has_other_kinds().then_some("CustomResourceDefinition");
        Self { settings: settings.clone(), more_kinds: Vec::from_iter(crds) }
    }

    /// The same, wanting these kinds too.
    #[must_use]
    pub fn and_kinds(mut self, kinds: impl IntoIterator<Item = &'static str>) -> Self {
        self.more_kinds.extend(kinds);
        self
    }

    /// Reads a file of any size in little memory.
    ///
    /// # Errors
    /// The reader's own.
    pub fn scan(&self, mut file: impl Read) -> io::Result<FileScan> {
        let (mut names, mut start) = (Names::default(), 0);
        let mut window = Vec::with_capacity(CHUNK_BYTES + 2 * REACH);
        loop {
            let is_last =
                (&mut file).take(CHUNK_BYTES as u64).read_to_end(&mut window)? < CHUNK_BYTES;
            // Without its zeros, UTF-16 has the same names as UTF-8.
            if memchr::memchr(0, &window).is_some() {
                window.retain(|byte| *byte != 0);
            }
            let end = if is_last { window.len() } else { window.len().saturating_sub(REACH) };
            names.scan(&|kind| self.matters(kind), &window, start..end);
            let may_hold_objects = names.is_doubtful
                || names.kinds.iter().any(|kind| {
                    self.is_wanted_by_name(kind) || self.is_other_kind(kind, &names.api_versions)
                });
            if is_last || may_hold_objects {
                let has_policy_generator = names.kinds.contains(POLICY_GENERATOR);
                return Ok(FileScan {
                    may_hold_objects,
                    has_policy_generator,
                    has_any_object: names.has_any_kind,
                });
            }
            start = end.min(REACH);
            window.drain(..end - start);
        }
    }

    fn matters(&self, kind: &str) -> bool {
        self.settings.has_other_kinds() || kind == POLICY_GENERATOR || self.is_wanted_by_name(kind)
    }

    fn is_wanted_by_name(&self, kind: &str) -> bool {
        kinds_near(kind).next().is_some() || self.more_kinds.contains(&kind)
    }

    fn is_other_kind(&self, kind: &str, api_versions: &BTreeSet<String>) -> bool {
        api_versions.iter().any(|api_version| self.settings.judges(group_of(api_version), kind))
    }
}

/// Whether a document that cannot be parsed was meant to hold an object of a wanted group and kind.
pub(crate) fn names_any(text: &str, is_wanted: &dyn Fn(&str, &str) -> bool) -> bool {
    let mut names = Names::default();
    names.scan(&|_| true, text.as_bytes(), 0..text.len());
    if names.api_versions.is_empty() && text.contains("metadata") {
        names.api_versions.insert(String::new());
    }
    let is_meant_as_wanted = |kind: &str, api_version: &str| {
        is_wanted(group_of(api_version), kind)
            || kinds_near(kind)
                .any(|known| is_meant(api_version, known) && is_wanted(known.group(), known.name()))
    };
    names.kinds.iter().any(|kind| names.api_versions.iter().any(|v| is_meant_as_wanted(kind, v)))
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// The values of a text's `kind` and `apiVersion` keys, but for those of references.
#[derive(Default)]
struct Names {
    kinds: BTreeSet<String>,
    api_versions: BTreeSet<String>,
    /// Only the parser can tell what kinds it holds.
    is_doubtful: bool,
    /// Whether it has a kind other than a list, even one that is not kept in `kinds`.
    has_any_kind: bool,
}

impl Names {
    fn scan(&mut self, matters: &dyn Fn(&str) -> bool, text: &[u8], range: std::ops::Range<usize>) {
        for entry in entries(text, &range, "ind", 1).filter(|entry| entry.key_is("kind")) {
            let kind = entry.value.strip_suffix("List").unwrap_or(entry.value);
            self.has_any_kind |= !entry.value.ends_with("List");
            if matters(kind)
                && !kind.is_empty()
                && !self.kinds.contains(kind)
                && entry.may_type_an_object()
            {
                self.is_doubtful |= !insert(&mut self.kinds, kind);
            }
        }
        for entry in entries(text, &range, "apiVersion", 0) {
            if !self.api_versions.contains(entry.value) {
                self.is_doubtful |= !insert(&mut self.api_versions, entry.value);
            }
            self.is_doubtful |= is_guarded_group(group_of(entry.value))
                && entry.may_type_an_object()
                && !entry.is_before_plain_kind();
        }
    }
}

/// Whether there was room.
fn insert(names: &mut BTreeSet<String>, name: &str) -> bool {
    names.len() < MAX_NAMES && names.insert(name.to_owned())
}
