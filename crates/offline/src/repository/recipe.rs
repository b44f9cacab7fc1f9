//! How to get the objects that one folder, chart or file stands for, and what that leaves out.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;

use super::files::{Blob, File, Target, digest};
use super::reach::Reach;
use super::remote::Remote;
use crate::Unjudged;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Kustomize,
    Helm,
    Butane,
}

impl Tool {
    pub(super) fn programs(self) -> &'static str {
        match self {
            Self::Kustomize => "kustomize or kubectl",
            Self::Helm => "helm",
            Self::Butane => "butane",
        }
    }
}

/// One run of a tool, in a folder that holds these files and nothing else. The folder's name is
/// [`Self::folder`], and it stands beside those of the builds that it needs.
#[derive(Debug)]
pub struct Build {
    pub tool: Tool,
    pub args: Vec<String>,
    /// A repository's file keeps its path, below [`Self::REPOSITORY`].
    pub files: BTreeMap<String, Arc<Blob>>,
    /// The folder of each must be a kustomization that gives its objects.
    pub needs: Vec<Arc<Build>>,
    /// What to call its folder in a message.
    pub name: String,
    pub(super) id: u64,
}

impl Build {
    pub const REPOSITORY: &str = "_/";

    pub(super) fn new(
        tool: Tool,
        name: String,
        args: Vec<String>,
        files: BTreeMap<String, Arc<Blob>>,
        needs: Vec<Arc<Self>>,
    ) -> Arc<Self> {
        // The files name the builds that it needs.
        let id = digest(&(tool, &args, &files));
        Arc::new(Self { tool, args, files, needs, name, id })
    }

    /// The same for two builds that give the same.
    pub fn folder(&self) -> String {
        format!("{:016x}", self.id)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Recipe {
    /// The kustomization, the chart or the like, as reports name it.
    pub name: String,
    /// With none, the inputs are the objects.
    pub build: Option<Arc<Build>>,
    /// The files that name what matters, by name. Built objects are traced back to them.
    pub inputs: BTreeMap<String, File>,
    /// The kustomizations and charts that it takes in, its own among them.
    pub folders: BTreeSet<String>,
    pub reach: Reach,
    /// By id, the builds of its charts that name no kind of a node's. A template can compute one.
    pub unproved: BTreeMap<u64, Arc<Build>>,
    /// Whether its Applications may differ from those in its inputs.
    pub rewrites_applications: bool,
    /// Stands for what it does to the objects of others, as a component does to its parent's.
    pub edits: u64,
    /// Why its build would fail.
    pub fault: Option<String>,
    gaps: BTreeMap<Unjudged, Gap>,
}

/// Something that bears on the objects and is left out, such as a remote base. It is harmless for
/// as long as it stays the same.
#[derive(Clone, Debug)]
pub(super) struct Gap {
    pub doubt: Unjudged,
    /// Stands for all that decides what it gives.
    pub digest: u64,
    /// Set if it gives no object of its own, so that it may come and go with those that it edits.
    pub setting: Option<u64>,
    pub remote: Option<Remote>,
    /// A file that could not be read gave the cluster nothing, so its repair is no doubt.
    pub counts_when_gone: bool,
}

impl Gap {
    pub fn new(file: &str, reason: impl Into<String>, remedy: &str, decides: impl Hash) -> Self {
        let doubt = Unjudged::new(file, reason).at(file, None).settled_by(remedy);
        Self {
            doubt,
            digest: digest(&decides),
            setting: None,
            remote: None,
            counts_when_gone: true,
        }
    }

    /// For a path that leads to what cannot be read.
    pub fn of_path(file: &str, path: &str, target: &Target<'_>) -> Option<Self> {
        match target {
            Target::Outside => Some(Self::new(
                file,
                format!("it reads {path}, which is outside the repository"),
                "Move that into the repository.",
                path,
            )),
            Target::Unavailable(what) => {
                let reason = format!("it reads {path}, and {}", what.reason);
                Some(Self::new(file, reason, &what.remedy, &what.id))
            }
            Target::File(_) | Target::Folder(_) | Target::Nothing => None,
        }
    }
}

pub(super) const BUILD_IT_YOURSELF: &str =
    "Build both commits yourself, and give the results to --old.";

impl Recipe {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The same for two that give the same, but for their gaps.
    pub fn id(&self) -> u64 {
        let inputs = || digest(&Vec::from_iter(self.inputs.values().map(|file| &file.blob)));
        digest(&(self.build.as_ref().map_or_else(inputs, |build| build.id), self.fault.is_some()))
    }

    /// Its build, unless that is sure to fail.
    pub fn runnable(&self) -> Option<&Arc<Build>> {
        self.build.as_ref().filter(|_| self.fault.is_none())
    }

    pub fn add_input(&mut self, file: &File, reach: Reach) {
        self.reach |= reach;
        if reach.matters() || reach.is_needed {
            self.inputs.insert(file.name.clone(), file.clone());
        }
    }

    pub fn add_gap(&mut self, gap: Gap) {
        let known = self.gaps.entry(gap.doubt.clone());
        known.and_modify(|known| known.digest = digest(&(known.digest, gap.digest))).or_insert(gap);
    }

    /// Adds a setting that no build here can follow. It counts only where something matters.
    pub fn add_setting(&mut self, gap: Gap) {
        if self.reach.matters() || !self.gaps.is_empty() {
            self.add_gap(gap);
        }
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.gaps.values()
    }

    /// Makes each gap depend on this too.
    pub fn let_gaps_depend_on(&mut self, more: impl Hash) {
        self.gaps.values_mut().for_each(|gap| gap.digest = digest(&(gap.digest, &more)));
    }

    /// Takes in all of another but its build.
    pub fn take_in(&mut self, other: &Self) {
        self.inputs.extend(other.inputs.clone());
        self.folders.extend(other.folders.iter().cloned());
        self.reach |= other.reach;
        self.unproved.extend(other.unproved.clone());
        self.fault = self.fault.take().or(other.fault.clone());
        self.rewrites_applications |= other.rewrites_applications;
        other.gaps().for_each(|gap| self.add_gap(gap.clone()));
    }
}
