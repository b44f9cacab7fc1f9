//! What one set of a change's files holds.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use statusguard_core::Settings;
use statusguard_core::model::kinds;

use super::{Address, Paired, Part, Purpose, is_looked_up, rows};
use crate::cluster::{Live, POOL};
use crate::manifests::placeholders::ENCRYPTED;
use crate::manifests::write::{Extent, Origin, Write};
use crate::manifests::{Entry, Form, Guides, Reader, Unrendered, is_kustomization};
use crate::prefilter::POLICY_GENERATOR;
use crate::read::{self, Content, Manifest, Tree, digest};
use crate::{Dump, InputError, Prefilter, Source};

/// A write, with the text that it is in.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    write: Write,
    pub source: Arc<Source>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    pub writes: Vec<Written>,
    /// The objects that a patch or a policy deletes.
    pub removals: Vec<Written>,
    pub unrendered: Vec<Unrendered>,
    /// The templates among those that the user asked for by name.
    pub(super) named_templates: Vec<Unrendered>,
    /// How many objects and documents are of other kinds, and how many nothing writes.
    pub skipped: usize,
    pub not_writes: usize,
    pub(super) was_read: bool,
    /// Whether they hold anything at all. A failed render holds nothing.
    pub has_content: bool,
    /// A digest of each file that has a fault.
    broken: BTreeSet<u64>,
}

/// One file.
#[derive(Default)]
pub(super) struct File {
    files: Files,
    /// The objects of kinds that only a dump keeps.
    others: Vec<Manifest>,
    errors: Vec<InputError>,
    source: Option<Arc<Source>>,
}

pub(super) struct Reading<'a> {
    pub purpose: Purpose,
    pub settings: &'a Settings,
    pub prefilter: Prefilter,
    pub guides: Guides,
}

impl Deref for Written {
    type Target = Write;

    fn deref(&self) -> &Write {
        &self.write
    }
}

/// A patch never stands in for a whole manifest.
impl Paired for Written {
    fn address(&self) -> Address {
        let Write { manifest, extent, host, origin, .. } = &self.write;
        let namespace = manifest
            .namespace()
            .filter(|_| !kinds::may_change_nodes(manifest.group(), manifest.kind()));
        let host = host.as_ref().map(|host| host.title.as_str());
        Address::new((manifest.identity(), namespace, *extent == Extent::Patch), host, &origin.path)
    }

    fn digest(&self) -> u64 {
        self.write.digest()
    }
}

impl Reading<'_> {
    pub fn file(&self, source: Result<Source, InputError>, part: Part) -> File {
        let source = match source {
            // A list of deleted files is often empty.
            Ok(source) if part == Part::Deleted && source.text().is_empty() => {
                return File::default();
            }
            Ok(source) => Arc::new(source),
            Err(error) => return File { errors: vec![error], ..File::default() },
        };
        let (mut file, origin) =
            (File { source: Some(Arc::clone(&source)), ..File::default() }, Origin::of(&source));
        // A named file with no object is an error below, unless it is an empty List.
        file.files.has_content = source.is_named() && part == Part::Applied;
        if self.purpose == Purpose::Plan
            && !self.is_worth_parsing(&source, &origin, &mut file.files)
        {
            return file;
        }
        let is_wanted = &|group: &str, kind: &str| {
            self.settings.judges(group, kind)
                || (self.purpose == Purpose::Plan && kinds::may_change_nodes(group, kind))
        };
        let written = |write| Written { write, source: Arc::clone(&source) };
        let File { files, others, errors, .. } = &mut file;
        Reader { is_wanted, guides: &self.guides }.each(&source, &mut |entry| {
            files.has_content |= !matches!(&entry, Entry::Other(other) if other.kind().is_empty());
            match entry {
                Entry::Write(write) => files.writes.push(written(write)),
                Entry::Removal(write) => {
                    files.not_writes += 1;
                    files.removals.push(written(write));
                }
                Entry::Other(manifest)
                    if is_looked_up(&manifest) || rows(&manifest).next().is_some() =>
                {
                    files.writes.push(written(Write::whole(manifest, &origin)));
                }
                Entry::Other(manifest) => {
                    files.skipped += 1;
                    files.unrendered.extend(self.needing_a_tool(&manifest, &origin));
                    others.extend((part == Part::Old).then_some(manifest));
                }
                Entry::Unrendered(text) => {
                    files.named_templates.extend(
                        (source.is_named() && text.form == Form::Template).then(|| text.clone()),
                    );
                    files.unrendered.push(text);
                }
                Entry::Error(error) => errors.push(error),
                Entry::NoWrite => files.not_writes += 1,
                Entry::Foreign => files.skipped += 1,
            }
        });
        file
    }

    fn is_worth_parsing(&self, source: &Source, origin: &Origin, files: &mut Files) -> bool {
        if let Some(whole) = self.as_a_whole(source, origin) {
            let form = whole.form;
            files.has_content |= form != Form::HelmValues;
            files.unrendered.push(whole);
            // The rules judge its inline patches.
            return form == Form::Kustomization;
        }
        source.is_named() || {
            let scan = self.prefilter.scan(source.text().as_bytes()).unwrap_or_default();
            files.has_content |= scan.has_any_object;
            scan.may_hold_objects || scan.has_policy_generator || source.text().contains(ENCRYPTED)
        }
    }

    fn needing_a_tool(&self, manifest: &Manifest, origin: &Origin) -> Option<Unrendered> {
        let form = match (manifest.group(), manifest.kind()) {
            _ if self.purpose == Purpose::Check => return None,
            (_, POLICY_GENERATOR) => Form::PolicyGenerator,
            ("kustomize.config.k8s.io", _) => Form::Kustomization,
            (_, kind) if kind.starts_with(ENCRYPTED) => Form::Encrypted,
            _ => return None,
        };
        Some(Unrendered::new(form, origin, Some(manifest.tree.line), &manifest.tree))
    }

    /// A file that is no set of objects, and that some tool turns into them.
    fn as_a_whole(&self, source: &Source, origin: &Origin) -> Option<Unrendered> {
        let path = source.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_helms = name.contains("values") && !source.text().contains("apiVersion");
        if !source.is_named() && (is_helms || name.ends_with(".tpl")) {
            return Some(Unrendered::new(Form::HelmValues, origin, None, &source.text()));
        }
        let is_aimed_at_ours = self.guides.targets_of(source).iter().any(|kind| self.is_ours(kind));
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
    fn is_ours(&self, kind: &str) -> bool {
        let scanned = self.prefilter.scan(format!("kind: {kind}\n").as_bytes());
        kind.is_empty()
            || (!kinds::is_plain_data(kind)
                && scanned.is_ok_and(|scanned| scanned.may_hold_objects))
    }
}

impl File {
    /// A cluster's pools and nodes have a status, even where a dump was trimmed of its uids.
    pub fn is_dump(&self) -> bool {
        let documents = self.files.writes.iter().filter(|write| write.is_whole_document());
        documents.map(|write| &write.manifest).chain(&self.others).any(|manifest| {
            manifest.is_stored()
                || (manifest.has_status()
                    && (manifest.is_node() || manifest.kind() == POOL)
                    && manifest
                        .tree
                        .get(&["spec"])
                        .or(manifest.tree.get(&["metadata", "labels"]))
                        .is_some())
        })
    }

    /// What a hub's stored policy asks of other clusters says nothing of the hub.
    pub fn into_dump(mut self, dump: &mut Dump) -> Vec<InputError> {
        let name = self.source.as_deref().map(Source::name).unwrap_or_default();
        let documents = self.files.writes.into_iter().filter(|write| write.host.is_none());
        for manifest in documents.map(|written| written.write.manifest).chain(self.others) {
            if manifest.is_stored() {
                self.errors.extend(dump.add(name, manifest).err());
            } else if matches!(dump.partner(&manifest), Ok(None)) {
                dump.put(Live { file: name.to_owned(), manifest });
            }
        }
        self.errors
    }

    /// A file that is as broken as it was is no part of the change.
    pub fn forgive_faults_of(&mut self, base: Option<&Files>) {
        let Some(base) = base.filter(|_| !self.errors.is_empty()) else { return };
        let own = self.fault_digest();
        if base.broken.contains(&own) {
            self.errors.clear();
        }
    }

    fn fault_digest(&self) -> u64 {
        match &self.source {
            Some(source) => digest(source.text()),
            None => digest(
                &self
                    .errors
                    .first()
                    .map(|error| (error.file.rsplit('/').next(), error.line, &error.message)),
            ),
        }
    }

    /// As against what a failed command leaves, which tells nothing of the base.
    fn has_only_faults_of_its_author(&self) -> bool {
        let may_be_a_dump = |source: &Source| {
            let has = |sign| source.text().contains(sign);
            (source.is_named() && (has("resourceVersion") || has("\"items\"")))
                || source.text().starts_with("apiVersion: v1\nitems:")
        };
        self.errors.iter().all(|error| error.line.is_some())
            && !self.source.as_deref().is_some_and(may_be_a_dump)
    }
}

impl Files {
    /// Returns what is wrong with the file.
    pub(super) fn add(&mut self, File { files, errors, .. }: File) -> Vec<InputError> {
        self.writes.extend(files.writes);
        self.removals.extend(files.removals);
        self.unrendered.extend(files.unrendered);
        self.named_templates.extend(files.named_templates);
        self.skipped += files.skipped;
        self.not_writes += files.not_writes;
        self.has_content |= files.has_content;
        errors
    }

    /// A broken file on the base must not block its own repair.
    pub(super) fn add_to_base(&mut self, mut file: File) -> Vec<InputError> {
        if !file.errors.is_empty() && file.has_only_faults_of_its_author() {
            self.broken.insert(file.fault_digest());
            self.has_content = true;
            file.errors.clear();
        }
        self.add(file)
    }
}

/// Its other variants are for machines that are no nodes of OpenShift.
fn is_butane(document: &Tree) -> bool {
    matches!(document.text(&["variant"]), Some("openshift" | "rhcos"))
        && document.get(&["kind"]).is_none()
}
