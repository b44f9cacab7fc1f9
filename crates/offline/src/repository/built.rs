//! What the builds gave, and which of the user's files each object comes from.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::files::{Blob, File, Mode, digest};
use super::reach::{Contents, items, text};
use super::recipe::{Build, Recipe};
use super::{Failure, Tools};
use crate::read::{self, Content, Tree};
use crate::{InputError, Source};

/// Each build is run once, however many clusters and commits ask for it.
#[derive(Default)]
pub(super) struct Builds(HashMap<u64, Result<Arc<Blob>, Failure>>);

impl Builds {
    pub fn get(&self, build: &Build) -> Option<&Result<Arc<Blob>, Failure>> {
        self.0.get(&build.id)
    }

    pub fn run<'b>(&mut self, tools: &dyn Tools, builds: impl Iterator<Item = &'b Arc<Build>>) {
        let mut asked = std::collections::HashSet::new();
        let is_new =
            |build: &&Arc<Build>| !self.0.contains_key(&build.id) && asked.insert(build.id);
        let builds = Vec::from_iter(builds.filter(is_new).map(|build| &**build));
        let outputs = tools.build(&builds).into_iter();
        let outputs = outputs.map(|output| output.map(|bytes| Blob::new(bytes, Mode::Plain)));
        self.0.extend(builds.iter().map(|build| build.id).zip(outputs));
    }

    /// The manifests that matter among those of a recipe. Its build must have been run.
    pub fn manifests(
        &self,
        recipe: &Recipe,
        contents: &Contents<'_>,
    ) -> Result<Vec<Built>, Failure> {
        if let Some(fault) = &recipe.fault {
            return Err(Failure::Failed(fault.clone()));
        }
        let blobs = match recipe.build.as_ref().and_then(|build| self.get(build)) {
            Some(output) => {
                let documents = documents(&output.as_ref().map_err(Failure::clone)?.bytes);
                Vec::from_iter(documents.map(|it| (Blob::new(it, Mode::Plain), None)))
            }
            None => recipe.inputs.values().map(|it| (it.blob.clone(), Some(it.clone()))).collect(),
        };
        let is_escaped = |blob: &Blob| blob.has("\\") && contents.parsed_from(blob).nodes;
        let kept = blobs.into_iter().filter(|(it, _)| contents.held_in(it).nodes || is_escaped(it));
        Ok(kept
            .map(|(blob, file)| Built { objects: contents.documents(&blob), blob, file })
            .collect())
    }
}

fn documents(stream: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memmem::find_iter(stream, b"\n---").map(|at| at + 1).chain([stream.len()]);
    ends.scan(0, |start, end| Some(&stream[std::mem::replace(start, end)..end]))
}

/// A document of a build's output, or a file that is synced as it is.
#[derive(Clone)]
pub(super) struct Built {
    pub blob: Arc<Blob>,
    pub objects: std::rc::Rc<[Value]>,
    file: Option<File>,
}

impl Built {
    /// The same for two that differ only in comments and layout.
    pub fn digest(&self) -> u64 {
        match &self.file {
            None if !self.objects.is_empty() => digest(&self.objects),
            _ => digest(&self.blob),
        }
    }

    pub fn source(&self, recipe: &Recipe, contents: &Contents<'_>) -> Result<Source, InputError> {
        if let Some(file) = &self.file {
            return file.source();
        }
        let object = self.objects.first().unwrap_or(&Value::Null);
        let written = recipe.inputs.values().rev().filter_map(|file| {
            likeness(object, &self.blob, file, contents).map(|likeness| (likeness, file))
        });
        let (name, text) = match written.max_by_key(|(likeness, _)| *likeness) {
            Some((_, file)) => (&file.name, file.source()?),
            None => (&recipe.name, Source::decode(&recipe.name, "")?),
        };
        let tree = place_of(object, &text);
        Ok(Source::decode(name, &*self.blob.bytes)?.found_in_folder().built_from(text, tree))
    }
}

/// How sure it is that the file gave the object. A prefix or a template may have changed its name.
fn likeness(
    object: &Value,
    built: &Blob,
    file: &File,
    contents: &Contents<'_>,
) -> Option<(u8, usize)> {
    let (kind, name) = (text(&object["kind"]), text(&object["metadata"]["name"]));
    if let Some((_, template)) = file.path.rsplit_once("templates/")
        && built.has(&format!("/templates/{template}\n"))
    {
        return Some((3, 0));
    }
    if !file.blob.has(kind) {
        return super::butane::is_butane(contents, &file.path, &file.blob).then_some((0, 0));
    }
    let documents = contents.documents(&file.blob);
    let objects = documents.iter().flat_map(|it| items(&it["items"]).iter().chain([it]));
    let names = objects.filter(|it| it["kind"] == kind).map(|it| text(&it["metadata"]["name"]));
    match names.filter(|own| name.contains(own)).map(str::len).max() {
        Some(length) => Some((2, length)),
        None => file.blob.has("{{").then(|| (u8::from(file.blob.has(name)), 0)),
    }
}

/// The object as the file has it, or else the line that names its kind.
fn place_of(object: &Value, file: &Source) -> Tree {
    let (kind, name) = (text(&object["kind"]), text(&object["metadata"]["name"]));
    let own_name =
        |tree: &Tree| tree.text(&["metadata", "name"]).filter(|it| name.contains(it)).map(str::len);
    let documents = read::documents(file).into_iter().flatten();
    let documents = documents.flat_map(|it| [it.items_at(&["items"]).to_vec(), vec![it]].concat());
    let same_kind = documents.filter(|tree| tree.text(&["kind"]).is_none_or(|own| own == kind));
    same_kind.max_by_key(own_name).unwrap_or_else(|| {
        let line =
            file.text().lines().position(|line| line.contains("kind:") && line.contains(kind));
        Tree { line: line.unwrap_or(0) + 1, content: Content::Scalar(Value::Null.into()) }
    })
}
