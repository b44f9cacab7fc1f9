//! What one set of files holds that could change a node.

use super::Change;
use crate::manifests::placeholders::ENCRYPTED;
use crate::manifests::write::{Origin, Write};
use crate::manifests::{Entry, Form, Guides, Reader, Unrendered, is_kustomization};
use crate::prefilter::POLICY_GENERATOR;
use crate::read::{self, Content, Manifest, Tree};
use crate::{InputError, Source, node_effects};

#[derive(Clone, Debug, Default)]
pub(super) struct Files {
    pub writes: Vec<Write>,
    /// The objects that a patch or a policy deletes.
    pub removals: Vec<Write>,
    pub unrendered: Vec<Unrendered>,
    /// Whether they hold anything at all. A failed render holds nothing.
    pub has_content: bool,
}

impl Files {
    pub fn read(&mut self, source: &Source, guides: &Guides) -> Vec<InputError> {
        let origin = Origin::of(source);
        if let Some(whole) = as_a_whole(source, guides, &origin) {
            self.has_content |= whole.form != Form::HelmValues;
            self.unrendered.push(whole);
            return Vec::new();
        }
        // A named file with no object is an error below, unless it is an empty List.
        self.has_content |= source.is_named();
        if !source.is_named() && !self.is_worth_parsing(source) {
            return Vec::new();
        }
        let mut errors = Vec::new();
        let reader = Reader { is_wanted: &node_effects::may_change_nodes, guides };
        reader.each(source, &mut |entry| match entry {
            Entry::Write(write) if source.is_named() && is_nameless(&write) => {
                let problem = format!("{} has no metadata.name", write.manifest.kind());
                errors.push(source.error(write.manifest.tree.line, problem));
            }
            Entry::Write(write) => self.writes.push(write),
            Entry::Removal(write) => self.removals.push(write),
            Entry::Other(manifest) => self.add_other(manifest, &origin),
            Entry::Unrendered(text) => self.unrendered.push(text),
            Entry::Error(error) => errors.push(error),
            Entry::NoWrite | Entry::Foreign => {}
        });
        errors
    }

    fn is_worth_parsing(&mut self, source: &Source) -> bool {
        let scanned = Change::prefilter().scan(source.text().as_bytes()).unwrap_or_default();
        self.has_content |= scanned.has_any_object;
        scanned.may_hold_objects
            || scanned.has_policy_generator
            || source.text().contains(ENCRYPTED)
    }

    fn add_other(&mut self, manifest: Manifest, origin: &Origin) {
        let form = match (manifest.group(), manifest.kind()) {
            (_, POLICY_GENERATOR) => Form::PolicyGenerator,
            ("kustomize.config.k8s.io", _) => Form::Kustomization,
            (_, kind) if kind.starts_with(ENCRYPTED) => Form::Encrypted,
            _ => {
                if node_effects::rows(&manifest).next().is_some() {
                    self.writes.push(Write::whole(manifest, origin));
                }
                return;
            }
        };
        self.unrendered.push(Unrendered::new(
            form,
            origin,
            Some(manifest.tree.line),
            &manifest.tree,
        ));
    }
}

fn is_nameless(write: &Write) -> bool {
    let manifest = &write.manifest;
    let needs_name = ["MachineConfigPool", "MachineConfig"].contains(&manifest.kind());
    (needs_name || manifest.is_node()) && manifest.name().is_empty() && write.is_whole_document()
}

/// A file that is no set of objects, and that some tool turns into them.
fn as_a_whole(source: &Source, guides: &Guides, origin: &Origin) -> Option<Unrendered> {
    let path = source.path();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_helms = name.contains("values") && !source.text().contains("apiVersion");
    if !source.is_named() && (is_helms || name.ends_with(".tpl")) {
        return Some(Unrendered::new(Form::HelmValues, origin, None, &source.text()));
    }
    let is_aimed_at_ours = guides.targets_of(source).iter().any(|kind| is_ours(kind));
    let may_be_butane = source.text().contains("variant");
    if !is_kustomization(source) && !is_aimed_at_ours && !may_be_butane {
        return None;
    }
    let documents = read::documents(source);
    let first = documents.first().and_then(|first| first.as_ref().ok());
    let form = match first {
        _ if is_kustomization(source) => Form::Kustomization,
        Some(tree) if is_butane(tree) => Form::Butane,
        Some(Tree { content: Content::List(_), .. }) if is_aimed_at_ours => Form::JsonPatch,
        _ => return None,
    };
    // By its parsed form if it has one, so that a comment is no change.
    Some(match documents.iter().map(Result::as_ref).collect::<Result<Vec<_>, _>>() {
        Ok(trees) => Unrendered::new(form, origin, None, &trees),
        Err(_) => Unrendered::new(form, origin, None, &source.text()),
    })
}

/// A patch's target may name no kind, and then it patches any.
fn is_ours(kind: &str) -> bool {
    let scanned = Change::prefilter().scan(format!("kind: {kind}\n").as_bytes());
    kind.is_empty()
        || (kind != "ConfigMap" && scanned.is_ok_and(|scanned| scanned.may_hold_objects))
}

/// Its other variants are for machines that are no nodes of OpenShift.
fn is_butane(document: &Tree) -> bool {
    matches!(document.text(&["variant"]), Some("openshift" | "rhcos"))
        && document.get(&["kind"]).is_none()
}
