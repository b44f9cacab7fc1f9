//! One side of the change, while its recipes are worked out.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::rc::Rc;

use serde_json::{Value, json};

use super::files::{File, Files, Target, digest, is_yaml_or_json, parent};
use super::kustomize::{self, Keep};
use super::reach::{Contents, items};
use super::recipe::{Gap, Recipe};
use super::remote::{Fetched, Remote};

/// How deep kustomizations, charts and Applications may nest.
pub(super) const MAX_DEPTH: usize = 32;

pub(super) struct Commit<'a> {
    pub files: &'a Files,
    pub contents: &'a Contents<'a>,
    fetched: &'a Fetched,
    /// How many remotes lead here.
    depth: usize,
    /// The files that some recipe reads, whether they matter or not.
    pub read: RefCell<HashSet<String>>,
    /// The files that a PolicyGenerator reads, and the generators themselves.
    pub generated_from: RefCell<HashSet<String>>,
    /// The files that an Application's patterns leave out of its folder.
    pub filtered_out: RefCell<HashSet<String>>,
    /// The kustomizations and charts that another takes in.
    pub included: RefCell<HashSet<String>>,
    pub kustomizations: RefCell<HashMap<(String, Keep), Rc<Recipe>>>,
    /// The folders whose recipes are being worked out, to tell a circle.
    pub open: RefCell<Vec<String>>,
    /// The PolicyGenerators whose policies can change nodes.
    pub generators_for_nodes: RefCell<BTreeSet<String>>,
    /// By kind and name.
    digests: RefCell<HashMap<(String, String), u64>>,
    clusters: OnceCell<Vec<Value>>,
}

impl<'a> Commit<'a> {
    pub fn new(files: &'a Files, contents: &'a Contents<'a>, fetched: &'a Fetched) -> Self {
        let (read, generated_from, filtered_out, included, kustomizations, open) =
            Default::default();
        let (generators_for_nodes, digests, clusters) = Default::default();
        Self {
            files,
            contents,
            fetched,
            depth: 0,
            read,
            generated_from,
            filtered_out,
            included,
            kustomizations,
            open,
            generators_for_nodes,
            digests,
            clusters,
        }
    }

    /// Resolves a path for a recipe, and notes that it is read.
    pub fn read(&self, folder: &str, relative: &str) -> Target<'a> {
        let target = self.files.resolve(folder, relative);
        if let Target::File(file) = &target {
            self.note(file);
        }
        target
    }

    pub fn note(&self, file: &File) {
        self.read.borrow_mut().insert(file.path.clone());
    }

    /// Works out a folder's recipe, unless the folder takes itself in.
    pub fn enter(&self, folder: &str, work_out: impl FnOnce() -> Recipe) -> Recipe {
        let open = self.open.borrow().len();
        if open + self.depth >= MAX_DEPTH || self.open.borrow().iter().any(|it| it == folder) {
            // It stays a root, or nothing would report it.
            self.included.borrow_mut().remove(folder);
            let mut recipe = Recipe::named(self.files.name(folder));
            let reason = format!("it takes itself in, or is nested over {MAX_DEPTH} deep");
            recipe.add_gap(Gap::new(&recipe.name, reason, "Break the circle.", ()));
            return recipe;
        }
        self.open.borrow_mut().push(folder.to_owned());
        let recipe = work_out();
        self.open.borrow_mut().pop();
        recipe
    }

    /// The files of a remote that `file` names, or the gap that they leave.
    pub fn remote(&self, file: &str, remote: Remote, decides: impl Hash) -> Result<Self, Box<Gap>> {
        let (reason, remedy) = match self.fetched.get(&remote) {
            Some(Ok(files)) => {
                let depth = self.depth + self.open.borrow().len() + 1;
                return Ok(Self { depth, ..Self::new(files, self.contents, self.fetched) });
            }
            Some(Err(error)) => (
                format!("it uses {remote}, which could not be fetched: {error}"),
                "Check the address, and that this machine may read it.",
            ),
            None => (format!("it uses {remote}, which is not at hand"), "Add --fetch."),
        };
        let gap = Gap::new(file, reason, remedy, (&remote, decides));
        Err(Box::new(Gap { remote: Some(remote), ..gap }))
    }

    /// Stands for each object of this kind and name, wherever a file has, patches or generates it.
    pub fn digest_of(&self, kind: &str, name: &str) -> u64 {
        let mut known = self.digests.borrow_mut();
        *known.entry((kind.into(), name.into())).or_insert_with(|| self.search_for(kind, name))
    }

    /// Stands for an entry of a kustomization that generates data, with its files.
    pub fn digest_of_generator(&self, kustomization: &str, entry: &Value) -> u64 {
        let paths = super::reach::strings(entry).into_iter().filter_map(|it| it.rsplit('=').next());
        let files = paths.filter_map(|path| self.files.file(parent(kustomization), path));
        digest(&(entry, Vec::from_iter(files.map(|file| file.blob))))
    }

    /// The `metadata` of the Secrets that stand for Argo CD's clusters.
    pub fn clusters(&self) -> &[Value] {
        const LABEL: &str = "argocd.argoproj.io/secret-type";
        self.clusters.get_or_init(|| {
            let files = self.files.all().filter(|(_, blob)| blob.has(LABEL));
            let documents = files.flat_map(|(_, blob)| self.contents.documents(blob).to_vec());
            let all = documents.filter_map(|it| it.get("metadata").cloned());
            all.filter(|metadata| metadata["labels"][LABEL] == "cluster").collect()
        })
    }

    fn search_for(&self, kind: &str, name: &str) -> u64 {
        let mut found = Vec::new();
        let may_have = |(path, blob): &(&str, &std::sync::Arc<super::Blob>)| {
            !name.is_empty() && is_yaml_or_json(path) && blob.has(name)
        };
        for (path, blob) in self.files.all().filter(may_have) {
            for document in self.contents.documents(blob).iter() {
                if document["kind"] == kind && document["metadata"]["name"] == name {
                    let mut deciding = document.clone();
                    let idle =
                        json!({"metadata": {"annotations": null}, "spec": {"interval": null}});
                    json_patch::merge(&mut deciding, &idle);
                    found.push(digest(&deciding));
                }
                let patches = items(&document["patches"]).iter();
                found.extend(patches.filter(|it| it["target"]["name"] == name).map(digest));
                let generators = kustomize::GENERATORS.iter().flat_map(|key| items(&document[key]));
                let generators = generators.filter(|generator| generator["name"] == name);
                found.extend(generators.map(|generator| self.digest_of_generator(path, generator)));
            }
        }
        found.sort_unstable();
        digest(&found)
    }
}
