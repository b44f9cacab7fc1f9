//! What a file's contents can reach: a kind that matters, an Application, or neither.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::BitOrAssign;
use std::rc::Rc;

use serde_json::Value;
use statusguard_core::model::kinds;
use statusguard_core::{Kind, Settings};

use super::files::Blob;
use crate::Source;
use crate::manifests::placeholders::ENCRYPTED;
use crate::manifests::{APPLICATION_KINDS, AUDIENCE_KINDS, HOST_KINDS};
use crate::prefilter::names_any;
use crate::read::{self, Manifest};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Reach {
    /// A kind that the rules judge or that changes nodes, or who receives one.
    pub nodes: bool,
    pub applications: bool,
    /// It matters to a build that reaches either: it is a host that a patch may fill, or is broken.
    pub is_needed: bool,
    /// An object of a harmless kind can end up in one that matters.
    pub needs_everything: bool,
}

impl Reach {
    const NOTHING: Self =
        Self { nodes: false, applications: false, is_needed: false, needs_everything: false };
    pub const NODES: Self = Self { nodes: true, ..Self::NOTHING };
    pub const NEEDED: Self = Self { is_needed: true, ..Self::NOTHING };
    pub const EVERYTHING: Self = Self { needs_everything: true, ..Self::NOTHING };

    pub fn matters(self) -> bool {
        self.nodes || self.applications
    }

    pub fn is_harmless(self) -> bool {
        self == Self::NOTHING
    }
}

impl BitOrAssign for Reach {
    fn bitor_assign(&mut self, other: Self) {
        self.nodes |= other.nodes;
        self.applications |= other.applications;
        self.is_needed |= other.is_needed;
        self.needs_everything |= other.needs_everything;
    }
}

/// Answers once for each content, however many files and commits have it.
pub(super) struct Contents<'a> {
    settings: &'a Settings,
    /// These are parsed even if they name nothing, since YAML can spell a kind in many ways.
    changed: HashSet<u64>,
    named: RefCell<HashMap<u64, Reach>>,
    held: RefCell<HashMap<u64, Reach>>,
    documents: RefCell<HashMap<u64, Rc<[Value]>>>,
    /// By the build of a chart: what its output has shown.
    pub revealed: RefCell<HashMap<u64, Reach>>,
}

impl<'a> Contents<'a> {
    pub fn new(settings: &'a Settings, changed: HashSet<u64>) -> Self {
        let (named, held, documents, revealed) = Default::default();
        Self { settings, changed, named, held, documents, revealed }
    }

    /// By the kinds that any text names, be it a template or a patch.
    pub fn named_in(&self, blob: &Blob) -> Reach {
        *self.named.borrow_mut().entry(blob.digest).or_insert_with(|| {
            // Without its zeros, UTF-16 has the same names as UTF-8.
            let text = String::from_utf8_lossy(&blob.bytes);
            if text.contains('\0') {
                self.named_in_text(&text.replace('\0', ""))
            } else {
                self.named_in_text(&text)
            }
        })
    }

    pub fn named_in_text(&self, text: &str) -> Reach {
        let reach = RefCell::new(Reach::default());
        names_any(text, &|group, kind| {
            *reach.borrow_mut() |= match (group, kind) {
                _ if kinds::is_plain_data(kind) => {
                    let nodes = kinds::plain_data_signs(kind).any(|sign| is_word_in(text, sign));
                    Reach { nodes, ..Reach::NOTHING }
                }
                // A template may fill the group in.
                ("", _) => self.of_kind_name(kind),
                _ => self.of_kind(group, kind),
            };
            false
        });
        let mut reach = reach.into_inner();
        reach.nodes |= ["machineconfiguration.openshift.io/v", "kind: ENC["]
            .iter()
            .any(|sign| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some());
        reach
    }

    /// By the objects that a file of manifests holds.
    pub fn held_in(&self, blob: &Blob) -> Reach {
        let named = self.named_in(blob);
        if named.is_harmless() && !self.changed.contains(&blob.digest) {
            return named;
        }
        self.parsed_from(blob)
    }

    /// The same, even if its text names nothing.
    pub fn parsed_from(&self, blob: &Blob) -> Reach {
        *self.held.borrow_mut().entry(blob.digest).or_insert_with(|| {
            let unreadable = Reach { is_needed: true, ..self.named_in(blob) };
            let Ok(source) = Source::decode("", &*blob.bytes) else { return unreadable };
            let mut reach = Reach::default();
            read::each_object(&source.found_in_folder(), &mut |object| {
                reach |= match object {
                    Ok(manifest) if !manifest.kind().is_empty() => self.of_object(&manifest),
                    _ => unreadable,
                };
            });
            reach
        })
    }

    /// The same question for Applications alone, which spares parsing a large file of other kinds.
    pub fn has_applications(&self, blob: &Blob) -> bool {
        (self.named_in(blob).applications || self.changed.contains(&blob.digest))
            && self.held_in(blob).applications
    }

    pub fn of_object(&self, manifest: &Manifest) -> Reach {
        let mut reach = self.of_kind(manifest.group(), manifest.kind());
        if reach.is_needed {
            let Reach { nodes, applications, .. } =
                self.named_in_text(&manifest.to_value().to_string());
            reach |= Reach { nodes, applications, ..Reach::NOTHING };
        } else if kinds::is_plain_data(manifest.kind()) {
            reach.nodes |= crate::change::rows(manifest).next().is_some();
            // Patches and generators of its kind now count, and they name others too.
            reach.needs_everything = reach.nodes;
        }
        reach.nodes |= manifest.kind().starts_with(ENCRYPTED);
        if is_misspelt_application(manifest) {
            reach |= Reach { applications: true, ..Reach::NEEDED };
        }
        reach
    }

    fn of_kind(&self, group: &str, kind: &str) -> Reach {
        Reach {
            nodes: self.settings.judges(group, kind)
                || kinds::may_change_nodes(group, kind)
                || AUDIENCE_KINDS.contains(&(group, kind)),
            applications: APPLICATION_KINDS.contains(&(group, kind)),
            is_needed: HOST_KINDS.contains(&(group, kind)),
            needs_everything: false,
        }
    }

    /// For a kind of whatever group, as a patch's target names it.
    pub fn of_kind_name(&self, kind: &str) -> Reach {
        let is_among = |kinds: &[(&str, &str)]| kinds.iter().any(|(_, known)| *known == kind);
        Reach {
            nodes: Kind::ALL.iter().any(|known| known.name() == kind)
                || (!kinds::is_plain_data(kind) && kinds::names().any(|known| known == kind))
                || ["MachineConfiguration", "Node"].contains(&kind)
                || self.settings.judges("", kind)
                || is_among(&AUDIENCE_KINDS),
            // A kustomization needs no group, and Flux's object of that name has one.
            applications: kind != "Kustomization" && is_among(&APPLICATION_KINDS),
            is_needed: is_among(&HOST_KINDS),
            needs_everything: false,
        }
    }

    /// Whether a patch or a replacement that is aimed so may change what matters.
    pub fn may_select(&self, target: &Value) -> Reach {
        match target["kind"].as_str() {
            Some("Kustomization") => Reach { applications: true, ..Reach::NOTHING },
            Some(kind) if !kind.is_empty() && kind.chars().all(char::is_alphanumeric) => {
                Reach { is_needed: self.settings.has_other_kinds(), ..Reach::NOTHING }
                    .with(self.of_kind_name(kind))
            }
            None if is_plain_group(text(&target["group"])) => {
                let guarded =
                    Kind::ALL.iter().map(|kind| kind.name()).chain(["MachineConfiguration"]);
                let others = [&AUDIENCE_KINDS[..], &APPLICATION_KINDS, &HOST_KINDS].concat();
                let all = guarded.chain(kinds::names()).chain(others.into_iter().map(|it| it.1));
                let start = Reach { is_needed: self.settings.has_other_kinds(), ..Reach::NOTHING };
                all.map(|kind| self.of_kind(text(&target["group"]), kind)).fold(start, Reach::with)
            }
            // No kind is any kind, and a kind may be a pattern.
            _ => Reach { nodes: true, applications: true, ..Reach::NOTHING },
        }
    }

    /// Those that can be read, without the empty ones.
    pub fn documents(&self, blob: &Blob) -> Rc<[Value]> {
        let mut known = self.documents.borrow_mut();
        Rc::clone(known.entry(blob.digest).or_insert_with(|| {
            let source = Source::decode("", &*blob.bytes);
            let trees = source.iter().flat_map(read::documents).flatten();
            trees.filter(|tree| !tree.is_null()).map(|tree| tree.to_value()).collect()
        }))
    }

    /// The first document, or null.
    pub fn document(&self, blob: &Blob) -> Value {
        self.documents(blob).first().cloned().unwrap_or_default()
    }
}

impl Reach {
    fn with(mut self, other: Self) -> Self {
        self |= other;
        self
    }
}

/// As against a pattern.
fn is_plain_group(group: &str) -> bool {
    !group.is_empty() && group.chars().all(|it| it.is_alphanumeric() || "-.".contains(it))
}

/// No other kind of Argo's has these fields.
pub(super) fn is_misspelt_application(manifest: &Manifest) -> bool {
    let has = |key| manifest.tree.get(&["spec", key]).is_some();
    manifest.group() == "argoproj.io"
        && manifest.kind() != "Application"
        && has("destination")
        && (has("source") || has("sources"))
}

/// Not as a part of a longer name.
pub(super) fn is_word_in(text: &str, word: &str) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '-';
    memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
        !text[..at].ends_with(is_in_name) && !text[at + word.len()..].starts_with(is_in_name)
    })
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Each string in a value, however deep.
pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(members) => members.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
