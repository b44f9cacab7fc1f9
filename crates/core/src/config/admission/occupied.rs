//! The part of `config-fatal` on a path that another config's file has taken, as its folder or its
//! own. A pool's target tells what its nodes have on disk.

use super::edit::{Edit, Side};
use super::selection::selects;
use crate::config::ignition::{Flaws, Index};
use crate::config::irreconcilable::FILES;
use crate::config::on_node::paths::{self, Folders, IS_A_FOLDER, IS_BELOW_A_FILE};
use crate::config::spec::Spec;
use crate::lookup::{Freshness, query};

/// Each costs a lookup.
const MAX_POOLS: usize = 4;

pub(super) fn paths<'a>(edit: &Edit<'_, 'a>) -> Flaws<'a> {
    edit.write.cluster.has_lookups().then(|| taken(edit)).flatten().unwrap_or_default()
}

fn taken<'a>(edit: &Edit<'_, 'a>) -> Option<Flaws<'a>> {
    let after = edit.after.as_ref()?;
    let config = after.spec()?.ignition.tree();
    // The config's earlier paths may be the mistake that this write repairs.
    let stored = edit.before.as_ref().and_then(Side::spec);
    let stored = stored.map(|spec| paths::of_files(spec.ignition.tree())).unwrap_or_default();
    let stored = Index::new(&mut stored.into_iter().map(Into::into));
    let is_new = |path: &&str| stored.position(path).is_none();
    let mut new = paths::of_files(config);
    new.retain(|path| !is_everyday(path) && is_new(path));
    let new_folders = Folders::of(&new);
    let pools = new.first().and_then(|_| edit.pools())?;
    for pool in pools.filter(|pool| selects(pool, &after.labels)).take(MAX_POOLS) {
        let target = edit.write.cluster.get(&query::CONFIGS, &pool.target, Freshness::Cached);
        let Some(target) = target.found() else { continue };
        let Ok(target) = Spec::of_other(target.listed().spec) else { continue };
        let mut files = paths::of_files(target.ignition.tree());
        files.retain(is_new);
        let folders = Folders::of(&files);
        let blocked = files.iter().find_map(|file| new_folders.at(file));
        let mut flaws = Flaws::default();
        for entry @ (_, file) in config.records(&FILES) {
            let (problem, remedy) = match file.text("path") {
                path if is_new(&path) && folders.at(path).is_some() => IS_A_FOLDER,
                path if Some(paths::folder_of(path)) == blocked => IS_BELOW_A_FILE,
                _ => continue,
            };
            flaws.add_in(&FILES, entry, &["path"], &format!("{problem} of another config"), remedy);
        }
        if !flaws.is_empty() {
            return Some(flaws.within_config());
        }
    }
    None
}

/// A file with a file's name in a folder that every node has. It needs no lookup.
fn is_everyday(path: &str) -> bool {
    path.rsplit_once('/').is_some_and(|(folder, name)| {
        let holds_only_files = folder.ends_with(".d") || folder.ends_with("/bin");
        let is_a_files_name = name.contains('.') && !name.ends_with(".d");
        paths::is_usual_folder(folder) && (holds_only_files || is_a_files_name)
    })
}
