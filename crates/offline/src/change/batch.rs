//! The edits that reach one cluster together, and that cluster before and after them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::clarity::{is_known_enough, sent};
use super::pairing::{Difference, differences};
use super::{
    Action, Address, Change, Clarity, Edit, Edits, Paired, Written, assumed, is_looked_up, rows,
};
use crate::Dump;
use crate::cluster::lookup::CRD;
use crate::cluster::{CONFIG, Live, Method, POOL};
use crate::manifests::write::Extent;
use crate::read::{Manifest, digest};

pub(crate) struct Batch<'a> {
    pub edits: Vec<&'a Edit<'a>>,
    /// What the dump and the base show. The rest of `before` is assumed.
    pub seen: Dump,
    pub before: Dump,
    /// With the edits that are clear.
    pub after: Dump,
}

/// Where manifests for one cluster stand: a folder or a file, and the host that they are in.
type Home<'a> = (&'a Path, Option<&'a str>);

#[derive(Default)]
struct Group<'a> {
    edits: Vec<&'a Edit<'a>>,
    unchanged: Vec<&'a Written>,
}

/// A folder of the base is that of the new files whose path ends most like its own.
struct Folder<'a>(&'a Path);

impl Paired for Folder<'_> {
    fn address(&self) -> Address {
        Address::new((), None, self.0)
    }

    fn digest(&self) -> u64 {
        digest(self.0)
    }
}

impl Change {
    /// With a dump there is one. Without, there is one for each folder or host that has an edit.
    pub(crate) fn batches<'a>(
        &'a self,
        edits: &'a Edits<'a>,
        dump: Option<&'a Dump>,
    ) -> impl Iterator<Item = Batch<'a>> {
        let home = self.homes(dump);
        let mut groups = BTreeMap::<Home<'_>, Group<'_>>::from_iter(
            dump.map(|_| ((Path::new(""), None), Group::default())),
        );
        for edit in &edits.edits {
            groups.entry(home(edit.written)).or_default().edits.push(edit);
        }
        let context = Vec::from_iter(
            edits
                .standing
                .iter()
                .chain(&edits.unchanged)
                .copied()
                .filter(|it| !groups.is_empty() && bears_on_others(it))
                .filter(|it| dump.is_none() || !it.is_hosted()),
        );
        for written in &context {
            groups.entry(home(written)).and_modify(|group| group.unchanged.push(written));
        }
        let of_kinds = |kinds: &[&str]| {
            Vec::from_iter(context.iter().copied().filter(|it| kinds.contains(&it.manifest.kind())))
        };
        // Any cluster may have any pool or CRD, and a pool's labels may bring it any source.
        let mut shared = Dump::default();
        for written in of_kinds(&[POOL, CRD.1]).into_iter().filter(|_| dump.is_none()) {
            stand_in(&mut shared, written, sent(written));
        }
        let is_shared =
            |edit: &&Edit<'_>| [POOL, CRD.1].contains(&edit.manifest().kind()) && dump.is_none();
        for edit in
            edits.edits.iter().filter(is_shared).filter(|edit| is_known_enough(edit.written))
        {
            if let Action::Write(new) = &edit.action {
                stand_in(&mut shared, edit.written, new.clone());
            }
        }
        let sources = of_kinds(&["KubeletConfig", "ContainerRuntimeConfig"]);
        groups.into_values().map(move |mut group| {
            if dump.is_none() && group.edits.iter().any(|edit| edit.manifest().kind() == POOL) {
                group.unchanged.splice(..0, sources.iter().copied());
            }
            group.into_batch(dump, &shared)
        })
    }

    fn homes<'a>(&'a self, dump: Option<&Dump>) -> impl Fn(&'a Written) -> Home<'a> + use<'a> {
        let folder = |written: &'a Written| written.origin.path.parent().unwrap_or(Path::new(""));
        let base = self.base.as_ref().map_or(&[][..], |base| &base.writes);
        let [old, new] = [base, &self.applied.writes].map(|writes| {
            let mut folders = Vec::from_iter(writes.iter().map(folder));
            folders.sort_unstable();
            folders.dedup();
            Vec::from_iter(folders.into_iter().map(Folder))
        });
        let renamed = HashMap::<_, _>::from_iter(differences(&old, &new).into_iter().filter_map(
            |it| match it {
                Difference::Edited { old, new } => Some((old.0, new.0)),
                _ => None,
            },
        ));
        let own_folder =
            move |written| renamed.get(folder(written)).copied().unwrap_or(folder(written));
        // A folder that has one object in several files has a file for each cluster.
        let mut split = HashSet::new();
        for writes in [base, &self.applied.writes] {
            let mut first = HashMap::new();
            for written in
                writes.iter().filter(|it| it.is_whole_document() && is_looked_up(&it.manifest))
            {
                let other =
                    *first.entry((folder(written), written.manifest.identity())).or_insert(written);
                if other.origin.path != written.origin.path && other.digest() != written.digest() {
                    split.insert(own_folder(written));
                }
            }
        }
        let (has_dump, is_for_one) = (dump.is_some(), self.is_for_one_cluster);
        move |written| {
            let host = written.host.as_ref().map(|host| host.identity.as_str());
            match own_folder(written) {
                _ if has_dump => (Path::new(""), None),
                _ if is_for_one => (Path::new(""), host),
                folder if split.contains(folder) => (
                    written.origin.path.file_name().map_or(folder, Path::new),
                    Some(folder.to_str().unwrap_or_default()),
                ),
                folder => (folder, host),
            }
        }
    }
}

fn bears_on_others(written: &Written) -> bool {
    (is_looked_up(&written.manifest) || rows(&written.manifest).next().is_some())
        && !written.is_waiting
        && is_known_enough(written)
}

impl<'a> Group<'a> {
    fn into_batch(mut self, dump: Option<&Dump>, shared: &Dump) -> Batch<'a> {
        let mut seen = dump.unwrap_or(shared).clone();
        let is_followed = |edit: &&&Edit<'_>| {
            matches!(edit.clarity, Clarity::Clear)
                && (is_looked_up(edit.manifest()) || rows(edit.manifest()).next().is_some())
        };
        let followed = Vec::from_iter(self.edits.iter().filter(is_followed));
        self.unchanged.sort_by_key(|written| written.extent);
        let unchanged = self.unchanged.iter().map(|written| (*written, sent(written)));
        let edited = followed.iter().filter_map(|edit| Some((edit.written, edit.old.clone()?)));
        let base = Vec::from_iter(unchanged.chain(edited));
        if dump.is_none() {
            // What it edits is as its own base has it, and not as the other folders see it.
            followed.iter().for_each(|edit| seen.delete(edit.manifest()));
        }
        let mut complete = HashMap::new();
        for (written, manifest) in base {
            let (group, kind) = (written.manifest.group(), written.manifest.kind());
            // The base has no status, so it cannot stand in for a dump's pools, or for any node.
            let is_collected = dump.is_some_and(|dump| {
                *complete.entry((group, kind)).or_insert_with(|| {
                    dump.shows_all(group, kind) || (kind == POOL && dump.holds(group, kind))
                }) || !matches!(dump.partner(&manifest), Ok(None))
            });
            if !is_collected && !manifest.is_node() {
                stand_in(&mut seen, written, manifest);
            }
        }
        let mut before = seen.clone();
        if dump.is_none() {
            assumed::add_built_in_pools(&mut before);
        }
        let mut after = before.clone();
        followed.iter().for_each(|edit| edit.apply_to(&mut after));
        Batch { edits: self.edits, seen, before, after }
    }
}

/// Takes a manifest for its object.
fn stand_in(cluster: &mut Dump, written: &Written, manifest: Manifest) {
    let file = &written.origin.name;
    match cluster.partner(&manifest) {
        Ok(Some(_)) if written.extent != Extent::Whole => {
            cluster.apply(file, &manifest, &Method::Merge)
        }
        _ => {
            cluster.put(Live { file: file.to_string(), manifest: written.as_new_object(&manifest) })
        }
    }
}

impl Dump {
    /// Whether an object of this kind that it lacks is one that the cluster lacks. Rendered configs
    /// do not count.
    pub(crate) fn shows_all(&self, group: &str, kind: &str) -> bool {
        if kind == CONFIG {
            self.has_source_configs()
        } else {
            self.coverage(group, kind).is_complete()
        }
    }
}
