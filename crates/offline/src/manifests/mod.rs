//! Every object that some files would write: whole ones, fragments and embedded ones, with their
//! placeholders, and what could not be read. `check` and `plan` both read manifests through this.

pub(crate) mod audience;
mod embedded;
mod fleet_policy;
pub(crate) mod host;
pub(crate) mod placeholders;
mod unrendered;
mod usage;
pub(crate) mod write;

use statusguard_core::Kind;

pub(crate) use audience::AUDIENCE_KINDS;
pub(crate) use embedded::HOST_KINDS;
pub(crate) use unrendered::{APPLICATION_KINDS, Form, Unrendered};
pub use usage::KUSTOMIZATIONS;
pub(crate) use usage::Usages;

use self::embedded::{RAW_TEMPLATES, Slot};
use self::fleet_policy::Remediation;
use self::host::Host;
use self::usage::is_kustomization;
use self::write::{Extent, Origin, Usage, Write};
use crate::prefilter::names_any;
use crate::read::{self, Cause, Manifest, Tree, Unreadable};
use crate::{InputError, Source};

/// One thing that a file holds.
pub(crate) enum Held {
    Write(Write),
    /// An object that is to be deleted.
    Removal(Write),
    /// An object of a kind that is not wanted, or a document that is no object.
    Other(Manifest),
    /// A Placement or the like, which says who gets a policy.
    Audience(Manifest),
    /// An object of a wanted kind that no cluster is asked to hold.
    NoWrite,
    /// A document of other kinds, whose fault is not ours to report.
    Foreign,
    Unrendered(Unrendered),
    Error(InputError),
}

pub(crate) struct WriteFinder<'a> {
    /// By API group and kind.
    pub is_wanted: &'a dyn Fn(&str, &str) -> bool,
    pub usages: &'a Usages,
}

impl WriteFinder<'_> {
    pub fn each(&self, source: &Source, found: &mut dyn FnMut(Held)) {
        let usage = self.usages.usage_of(source);
        let has_secrets = placeholders::may_refer_to_secrets(source.text());
        let mut file =
            File { finder: self, source, origin: Origin::of(source), has_secrets, found };
        let place = Surroundings { usage, host: None, remediation: None };
        // These have no apiVersion or kind by design.
        let needs_no_object = usage == Usage::Patch
            || is_kustomization(source)
            || source.text().contains(RAW_TEMPLATES);
        read::each_object(source, &mut |object| match object {
            Err(Unreadable { cause: Cause::NoObject, .. }) if needs_no_object => {}
            object => file.object(object.map(|it| at_written_lines(it, source)), &place),
        });
    }
}

fn at_written_lines(built: Manifest, source: &Source) -> Manifest {
    match source.written_object() {
        Some(written) => built.with_tree(Tree::from_value(&built.to_value(), None, written)),
        None => built,
    }
}

/// Where an object stands.
#[derive(Clone)]
struct Surroundings {
    usage: Usage,
    host: Option<Host>,
    /// The action of the Policy that it is in.
    remediation: Option<Remediation>,
}

struct File<'a> {
    finder: &'a WriteFinder<'a>,
    source: &'a Source,
    origin: Origin,
    has_secrets: bool,
    found: &'a mut dyn FnMut(Held),
}

impl File<'_> {
    fn object(&mut self, object: Result<Manifest, Unreadable<'_>>, place: &Surroundings) {
        let manifest = match object {
            Ok(manifest) => manifest,
            Err(unreadable) => {
                let entry = self.sort_unreadable(unreadable);
                return (self.found)(entry);
            }
        };
        let slots = embedded::slots(&manifest, place.remediation, place.usage);
        if let Some(slots) =
            slots.filter(|_| !matches!(place.usage, Usage::NoWrite | Usage::Forbidden))
        {
            let host = Host::of(&manifest, place.host.as_ref());
            slots.into_iter().for_each(|slot| self.slot(slot, &host));
        } else if place.host.is_none() && is_kustomization(self.source) {
            self.inline_patches(&manifest.tree);
            return (self.found)(Held::Other(manifest));
        }
        if AUDIENCE_KINDS.contains(&(manifest.group(), manifest.kind())) {
            (self.found)(Held::Audience(manifest.clone()));
        }
        if !(self.finder.is_wanted)(manifest.group(), manifest.kind()) {
            if place.host.is_none() {
                (self.found)(Held::Other(manifest));
            }
        } else if !is_reference(&manifest) {
            let entry = self.write(manifest, place);
            (self.found)(entry);
        } else if let Some(patch) = embedded::hive_patch(self.source, &manifest.tree) {
            // Some repositories keep each patch of their SyncSets in a file of its own.
            self.objects_in(&patch, &Surroundings { usage: Usage::Patch, ..place.clone() });
        } else {
            (self.found)(Held::NoWrite);
        }
    }

    fn sort_unreadable(&self, Unreadable { error, cause, text }: Unreadable<'_>) -> Held {
        let is_ours = cause == Cause::Misspelt || names_any(text, self.finder.is_wanted);
        match cause {
            Cause::Template if is_ours => {
                Held::Unrendered(Unrendered::new(Form::Template, &self.origin, error.line, &text))
            }
            Cause::Template => Held::Foreign,
            _ if is_ours || self.source.is_named() => Held::Error(error),
            _ => Held::Foreign,
        }
    }

    fn objects_in(&mut self, tree: &Tree, place: &Surroundings) {
        let source = self.source;
        read::each_object_in(source, tree, &mut |object| self.object(object, place));
    }

    fn slot(&mut self, slot: Slot<'_>, host: &Host) {
        let place =
            |usage, remediation| Surroundings { usage, host: Some(host.clone()), remediation };
        match slot {
            Slot::Object(tree, usage) => self.objects_in(tree, &place(usage, None)),
            Slot::PolicyTemplate(tree, action) => {
                self.objects_in(tree, &place(Usage::Whole, action))
            }
            Slot::RawTemplates(text, remediation) => {
                for templates in self.parse_if_ours(text, Some(host)) {
                    let slots = embedded::object_templates(templates.items(), remediation);
                    slots.for_each(|slot| self.slot(slot, host));
                }
            }
            Slot::NodePoolConfig(text) => {
                for config in self.parse_if_ours(text, Some(host)) {
                    self.objects_in(&embedded::for_node_pool(&config), &place(Usage::Whole, None));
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
        let host = Host::titled("Kustomization");
        let place = Surroundings { usage: Usage::Patch, host: Some(host), remediation: None };
        for text in usage::inline_patches(kustomization) {
            // A list is a JSON patch, whose values are no objects.
            for patch in
                self.parse_if_ours(text, None).iter().filter(|patch| patch.items().is_empty())
            {
                self.objects_in(patch, &place);
            }
        }
    }

    /// The documents in a string. The file itself is sound even if they are a template.
    fn parse_if_ours(&mut self, string: &Tree, host: Option<&Host>) -> Vec<Tree> {
        let Some(text) = string.text(&[]).filter(|text| names_any(text, self.finder.is_wanted))
        else {
            return Vec::new();
        };
        read::documents_in_string(self.source, string).unwrap_or_else(|error| {
            if text.contains("{{") {
                let template =
                    Unrendered::new(Form::ClusterTemplate, &self.origin, error.line, &text);
                (self.found)(Held::Unrendered(template.within(host)));
            } else {
                (self.found)(Held::Error(error));
            }
            Vec::new()
        })
    }

    fn write(&self, manifest: Manifest, place: &Surroundings) -> Held {
        // Its kustomization may be out of sight.
        let is_patch = place.usage == Usage::Whole
            && place.host.is_none()
            && write::has_directive(&manifest.tree);
        let usage = if is_patch { Usage::Patch } else { place.usage };
        let removes = usage.removes(&manifest);
        let extent = usage.extent(&manifest).or(removes.then_some(Extent::Whole));
        let Some(extent) = extent.filter(|_| !is_in_release_payload(&manifest)) else {
            return Held::NoWrite;
        };
        let unknown = match place.host {
            Some(_) => placeholders::in_embedded(&manifest),
            None if self.has_secrets && !manifest.is_stored() => {
                placeholders::from_secrets(&manifest)
            }
            None => Vec::new(),
        };
        let (host, origin) = (place.host.clone(), self.origin.clone());
        let is_waiting = matches!(place.usage, Usage::Informs(_));
        let write = Write { manifest, extent, host, unknown, origin, is_waiting };
        if removes { Held::Removal(write) } else { Held::Write(write) }
    }
}

/// The version operator reads such a ClusterOperator's status as what to wait for.
fn is_in_release_payload(manifest: &Manifest) -> bool {
    let annotations =
        manifest.tree.get(&["metadata", "annotations"]).map_or(&[][..], Tree::members);
    manifest.guarded_kind() == Some(Kind::ClusterOperator)
        && !manifest.is_stored()
        && annotations.iter().any(|(key, _)| key.starts_with("include.release.openshift.io/"))
}

/// Whether it only names an object, with a `name` where an object has its `metadata`.
fn is_reference(manifest: &Manifest) -> bool {
    let has = |key| manifest.tree.get(&[key]).is_some();
    has("name") && !has("metadata") && !has("spec") && !has("status")
}
