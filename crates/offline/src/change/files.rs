//! What one set of a change's files holds.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::Arc;

use statusguard_core::Settings;
use statusguard_core::model::kinds;

use super::{Address, Paired, Part, Purpose, is_looked_up, rows};
use crate::cluster::{Live, POOL, is_record};
use crate::manifests::audience::Placements;
use crate::manifests::placeholders::ENCRYPTED;
use crate::manifests::write::{Extent, Origin, Write};
use crate::manifests::{APPLICATION_KINDS, Form, Held, Unrendered, Usages, WriteFinder};
use crate::prefilter::POLICY_GENERATOR;
use crate::read::{Manifest, Tree, digest};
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
    /// The Placements and their bindings.
    audiences: Vec<Manifest>,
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
    /// How many objects and faults it has.
    pub count: usize,
    errors: Vec<InputError>,
    source: Option<Arc<Source>>,
}

pub(super) struct Reading<'a> {
    pub purpose: Purpose,
    pub is_of_a_repository: bool,
    pub settings: &'a Settings,
    pub prefilter: Prefilter,
    pub usages: Usages,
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
        let host = host.as_ref().map(|host| host.identity.as_str());
        Address::new((manifest.identity(), namespace, *extent == Extent::Patch), host, &origin.path)
    }

    fn digest(&self) -> u64 {
        digest(&(self.write.digest(), self.write.host.as_ref().map(|host| &host.audience)))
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
        file.files.has_content = source.is_named() && matches!(part, Part::Base | Part::Applied);
        if self.purpose == Purpose::Plan && !self.is_worth_parsing(&source, &mut file.files) {
            return file;
        }
        let is_wanted = &|group: &str, kind: &str| {
            self.settings.judges(group, kind)
                || (self.purpose == Purpose::Plan && kinds::may_change_nodes(group, kind))
        };
        let written = |write| Written { write, source: Arc::clone(&source) };
        let File { files, others, errors, count, .. } = &mut file;
        WriteFinder { is_wanted, usages: &self.usages }.each(&source, &mut |entry| {
            *count += 1;
            files.has_content |= !matches!(&entry, Held::Other(other) if other.kind().is_empty());
            match entry {
                Held::Write(write) => files.writes.push(written(write)),
                Held::Removal(write) => {
                    files.not_writes += 1;
                    files.removals.push(written(write));
                }
                Held::Other(manifest)
                    if is_looked_up(&manifest) || rows(&manifest).next().is_some() =>
                {
                    files.writes.push(written(Write::whole(manifest, &origin)));
                }
                Held::Other(manifest) => {
                    files.skipped += 1;
                    files.unrendered.extend(self.needing_a_tool(&manifest, &source));
                    others.extend((part == Part::Old).then_some(manifest));
                }
                Held::Unrendered(text) => {
                    files.named_templates.extend(
                        (source.is_named() && text.form == Form::Template).then(|| text.clone()),
                    );
                    files.unrendered.push(text);
                }
                Held::Error(error) => errors.push(error),
                Held::Audience(manifest) => files.audiences.push(manifest),
                Held::NoWrite => files.not_writes += 1,
                Held::Foreign => files.skipped += 1,
            }
        });
        file
    }

    fn is_worth_parsing(&self, source: &Source, files: &mut Files) -> bool {
        source.is_named() || self.is_of_a_repository || {
            let scan = self.prefilter.scan(source.text().as_bytes()).unwrap_or_default();
            files.has_content |= scan.has_any_object;
            scan.may_hold_objects || source.text().contains(ENCRYPTED)
        }
    }

    /// Without the tools, only a whole manifest of a harmless kind is known to be harmless.
    fn needing_a_tool(&self, manifest: &Manifest, source: &Source) -> Option<Unrendered> {
        let (tree, origin) = (&manifest.tree, Origin::of(source));
        let form = match (manifest.group(), manifest.kind()) {
            _ if self.purpose == Purpose::Check => return None,
            (_, kind) if kind.starts_with(ENCRYPTED) => Form::Encrypted,
            _ if self.is_of_a_repository => return None,
            ("kustomize.config.k8s.io", _) | (_, POLICY_GENERATOR) => Form::Unbuilt,
            kind if APPLICATION_KINDS.contains(&kind) => Form::Application,
            (_, "") if source.is_named() && !tree.members().is_empty() => Form::Unbuilt,
            _ => return None,
        };
        Some(match form {
            Form::Application => {
                let inert = ["ignoreDifferences", "info", "project", "syncPolicy"];
                let spec = tree.get(&["spec"]).map_or(&[][..], Tree::members).iter();
                let deciding =
                    BTreeMap::from_iter(spec.filter(|(key, _)| !inert.contains(&&**key)).cloned());
                Unrendered::new(form, &origin, Some(tree.line), &deciding)
            }
            // It may copy a value from any object beside it.
            _ if ["replacements", "vars"].iter().any(|key| tree.get(&[key]).is_some()) => {
                Unrendered::new(form, &origin, Some(tree.line), &source.text())
            }
            _ => Unrendered::new(form, &origin, Some(tree.line), tree),
        })
    }
}

impl File {
    /// How much text it keeps in memory.
    pub fn kept_bytes(&self) -> usize {
        let kept = self.source.as_ref().filter(|_| !self.files.writes.is_empty());
        kept.map_or(0, |source| source.text().len())
    }

    pub fn is_continuation(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.is_continuation())
    }

    pub fn name(&self) -> &str {
        self.source.as_deref().map(Source::name).unwrap_or_default()
    }

    /// A cluster's pools and nodes have a status, even where a dump was trimmed of its uids.
    pub fn is_dump(&self) -> bool {
        let documents = self.files.writes.iter().filter(|write| write.is_whole_document());
        documents.map(|write| &write.manifest).chain(&self.others).any(|manifest| {
            manifest.is_stored()
                || is_record(manifest)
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
        let name = &self.name().to_owned();
        let documents = self.files.writes.into_iter().filter(|write| write.host.is_none());
        for manifest in documents.map(|written| written.write.manifest).chain(self.others) {
            if manifest.is_stored() || is_record(&manifest) {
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
        if self.fault_digest().is_some_and(|own| base.broken.contains(&own)) {
            self.errors.clear();
        }
    }

    /// `None` if the file is not all here, so that nothing shows it to be unchanged.
    fn fault_digest(&self) -> Option<u64> {
        match &self.source {
            Some(source) => (!source.is_continuation()).then(|| digest(source.text())),
            None => self.errors.first()?.contents,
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
        self.audiences.extend(files.audiences);
        self.named_templates.extend(files.named_templates);
        self.skipped += files.skipped;
        self.not_writes += files.not_writes;
        self.has_content |= files.has_content;
        errors
    }

    /// Gives each policy the audience of its Placements, which may be in any of the files.
    pub(super) fn place_hosts(&mut self) {
        let placements = Placements::new(&self.audiences);
        let writes = self.writes.iter_mut().chain(&mut self.removals).map(|it| &mut it.write.host);
        let hosts = writes.chain(self.unrendered.iter_mut().map(|text| &mut text.host));
        hosts.flatten().for_each(|host| host.place(&placements));
    }

    /// A broken file on the base must not block its own repair.
    pub(super) fn add_to_base(&mut self, mut file: File) -> Vec<InputError> {
        if !file.errors.is_empty() && file.has_only_faults_of_its_author() {
            self.broken.extend(file.fault_digest());
            self.has_content = true;
            file.errors.clear();
        }
        self.add(file)
    }
}
