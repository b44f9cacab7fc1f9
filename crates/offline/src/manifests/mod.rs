//! Sorts what a file holds into writes to judge, and what is passed over, unchecked or wrong.

pub(crate) mod embedded;
mod fleet_policy;
pub(crate) mod placeholders;
mod usage;
pub(crate) mod write;

use statusguard::Settings;

pub use usage::KUSTOMIZATIONS;

use self::embedded::Slot;
use self::fleet_policy::Remediation;
use self::usage::Guides;
use self::write::{Host, Usage, Write};
use crate::read::{self, Cause, Flaw, Manifest, Tree};
use crate::{InputError, Sieve, Source};

pub(crate) enum Entry {
    Write(Write),
    /// An object of a kind that is not judged.
    Other(Manifest),
    /// An object of a judged kind that no cluster is asked to hold.
    NoWrite,
    /// A document of other kinds, whose fault is not ours to report.
    Foreign,
    Unchecked(InputError),
    Error(InputError),
}

impl Entry {
    /// A template is an error only if the user asked for this very file.
    pub fn template(source: &Source, error: InputError) -> Self {
        if source.is_named() { Self::Error(error) } else { Self::Unchecked(error) }
    }
}

/// Reads files under some settings.
pub(crate) struct Reader<'a> {
    settings: &'a Settings,
    sieve: Sieve,
    guides: Guides,
}

impl<'a> Reader<'a> {
    pub fn new(settings: &'a Settings, guides: &[Source]) -> Self {
        Self { settings, sieve: Sieve::new(settings), guides: Guides::read(guides) }
    }

    pub fn each(&self, source: &Source, found: &mut dyn FnMut(Entry)) {
        let usage = self.guides.usage_of(source);
        let mut file = File { reader: self, source, found };
        let place = Place { usage, host: None, remediation: None };
        // These have no apiVersion or kind by design.
        let needs_no_object = usage == Usage::Patch || usage::is_kustomization(source);
        read::each_object(source, &mut |object| match object {
            Err(Flaw { cause: Cause::NoObject, .. }) if needs_no_object => {}
            object => file.object(object, &place),
        });
    }
}

/// Where an object stands.
#[derive(Clone)]
struct Place {
    usage: Usage,
    host: Option<Host>,
    /// The action of the Policy that it is in.
    remediation: Option<Remediation>,
}

struct File<'a> {
    reader: &'a Reader<'a>,
    source: &'a Source,
    found: &'a mut dyn FnMut(Entry),
}

impl File<'_> {
    fn object(&mut self, object: Result<Manifest, Flaw<'_>>, place: &Place) {
        let manifest = match object {
            Ok(manifest) => manifest,
            Err(flaw) => {
                let entry = self.sort_flaw(flaw);
                return (self.found)(entry);
            }
        };
        let slots = embedded::slots(&manifest, place.remediation);
        if let Some(slots) = slots.filter(|_| place.usage != Usage::NoWrite) {
            let outer = place.host.as_ref();
            let host = Host {
                title: outer.map_or_else(
                    || format!("{} {}", manifest.kind(), manifest.name()).trim_end().to_owned(),
                    |outer| outer.title.clone(),
                ),
                writer: (manifest.group() == fleet_policy::GROUP)
                    .then_some(fleet_policy::CONTROLLER),
                is_stored: outer.map_or(manifest.is_stored(), |outer| outer.is_stored),
            };
            slots.into_iter().for_each(|slot| self.slot(slot, &host));
        } else if place.host.is_none() && usage::is_kustomization(self.source) {
            self.inline_patches(&manifest.tree);
            return (self.found)(Entry::Other(manifest));
        }
        if !self.reader.settings.judges(manifest.group(), manifest.kind()) {
            if place.host.is_none() {
                (self.found)(Entry::Other(manifest));
            }
        } else if !is_reference(&manifest) {
            (self.found)(write(manifest, place));
        } else if let Some(patch) = embedded::hive_patch(self.source, &manifest.tree) {
            // Some repositories keep each patch of their SyncSets in a file of its own.
            self.objects_in(&patch, &Place { usage: Usage::Patch, ..place.clone() });
        } else {
            (self.found)(Entry::NoWrite);
        }
    }

    fn sort_flaw(&self, Flaw { error, cause, text }: Flaw<'_>) -> Entry {
        let is_ours = cause == Cause::Misspelt || self.reader.sieve.claims(text);
        match cause {
            Cause::Template if is_ours => Entry::template(self.source, error),
            Cause::Template => Entry::Foreign,
            _ if is_ours || self.source.is_named() => Entry::Error(error),
            _ => Entry::Foreign,
        }
    }

    fn objects_in(&mut self, tree: &Tree, place: &Place) {
        let source = self.source;
        read::each_object_in(source, tree, &mut |object| self.object(object, place));
    }

    fn slot(&mut self, slot: Slot<'_>, host: &Host) {
        let place = |usage, remediation| Place { usage, host: Some(host.clone()), remediation };
        match slot {
            Slot::Object(tree, usage) => self.objects_in(tree, &place(usage, None)),
            Slot::PolicyTemplate(tree, action) => {
                self.objects_in(tree, &place(Usage::Whole, action))
            }
            Slot::RawTemplates(text, remediation) => {
                for templates in self.parse_if_ours(text) {
                    let slots = embedded::object_templates(templates.items(), remediation);
                    slots.for_each(|slot| self.slot(slot, host));
                }
            }
            Slot::HivePatch(entry) => {
                if let Some(patch) = embedded::hive_patch(self.source, entry) {
                    self.objects_in(&patch, &place(Usage::Patch, None));
                }
            }
        }
    }

    fn inline_patches(&mut self, kustomization: &Tree) {
        let host = Host { title: "Kustomization".to_owned(), writer: None, is_stored: false };
        let place = Place { usage: Usage::Patch, host: Some(host), remediation: None };
        for text in usage::inline_patches(kustomization) {
            // A list is a JSON patch, whose values are no objects.
            for patch in self.parse_if_ours(text).iter().filter(|patch| patch.items().is_empty()) {
                self.objects_in(patch, &place);
            }
        }
    }

    /// The documents in a string. The file itself is sound even if they are a template.
    fn parse_if_ours(&mut self, string: &Tree) -> Vec<Tree> {
        let Some(text) = string.text(&[]).filter(|text| self.reader.sieve.claims(text)) else {
            return Vec::new();
        };
        read::documents_in_string(self.source, string).unwrap_or_else(|mut error| {
            if text.contains("{{") {
                error.message = "has a template that is rendered on the cluster; to check it, \
                                 render it first, as with policytools template-resolver"
                    .to_owned();
                (self.found)(Entry::Unchecked(error));
            } else {
                (self.found)(Entry::Error(error));
            }
            Vec::new()
        })
    }
}

fn write(manifest: Manifest, place: &Place) -> Entry {
    let Some(extent) = place.usage.extent(&manifest) else {
        return Entry::NoWrite;
    };
    let unknown =
        if place.host.is_some() { placeholders::in_embedded(&manifest) } else { Vec::new() };
    Entry::Write(Write { manifest, extent, host: place.host.clone(), unknown })
}

/// Whether it only names an object, with a `name` where an object has its `metadata`.
fn is_reference(manifest: &Manifest) -> bool {
    let has = |key| manifest.tree.get(&[key]).is_some();
    has("name") && !has("metadata") && !has("spec") && !has("status")
}
