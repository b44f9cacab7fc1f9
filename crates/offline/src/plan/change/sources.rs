//! What comes of the generated configs once each pool has merged them.

use std::collections::BTreeMap;

use statusguard::pool::MachineConfigPool;
use statusguard_core::config::{Item, MachineConfig, Merged};
use statusguard_core::source::{KUBELET_CONF, NODE_SIZING};

use super::notes::Notes;
use super::side::Side;
use crate::plan::generated::Product;
use crate::words::{listed, sentence};

/// For each pool, the config from which it gets each file.
struct Winners<'a>(BTreeMap<&'a str, BTreeMap<String, String>>);

pub(super) fn warn(products: &[Product], before: &Side<'_>, after: &Side<'_>, notes: &mut Notes) {
    if products.is_empty() {
        return;
    }
    let (old, new) = (Winners::of(before), Winners::of(after));
    let pools = || after.inventory.pools.iter();
    for Product { source, configs, edited, fatal } in products {
        let is_own = |name: &&str| configs.iter().any(|own| own == name);
        let is_merged = |pool| after.selected(pool).iter().any(|config| is_own(&config.name()));
        let is_hidden = |pool, path| new.get(pool, path).is_some_and(|winner| !is_own(&winner));
        let merging = Vec::from_iter(pools().filter(|pool| is_merged(pool)));
        let is_hidden_everywhere =
            merging.iter().all(|pool| edited.iter().all(|path| is_hidden(pool, path)));
        if is_hidden_everywhere && !merging.is_empty() && !edited.is_empty() {
            notes.warnings.push(format!(
                "{source} has no effect, because a later config hides it in every pool."
            ));
        }
        let Some(flaw) = fatal else { continue };
        let gets_it_anew = |pool: &MachineConfigPool, path| {
            new.get(pool, path).filter(is_own).is_some_and(|winner| {
                old.get(pool, path) != Some(winner)
                    || before.configs.get(winner) != after.configs.get(winner)
            })
        };
        let struck = merging
            .iter()
            .filter(|pool| [KUBELET_CONF, NODE_SIZING].iter().any(|path| gets_it_anew(pool, path)));
        let struck = Vec::from_iter(struck.map(|pool| pool.name()));
        if !struck.is_empty() {
            let pools = listed(&struck);
            notes.warnings.push(sentence(format!(
                "The kubelet would not start in {pools}: in {source}, {flaw}"
            )));
        }
    }
}

impl<'a> Winners<'a> {
    fn of(side: &'a Side<'_>) -> Self {
        let nothing = Merged::of([&MachineConfig::new("")]);
        let of_pool = |pool: &'a MachineConfigPool| {
            let changes = side.merged(pool).ok()?.changes_from(nothing.as_ref().ok()?);
            let files = changes.into_iter().filter_map(|change| match change.item {
                Item::File(path) => Some((path, change.source?)),
                _ => None,
            });
            Some((pool.name(), files.collect()))
        };
        Self(side.inventory.pools.iter().filter_map(of_pool).collect())
    }

    fn get(&self, pool: &MachineConfigPool, path: &str) -> Option<&str> {
        self.0.get(pool.name())?.get(path).map(String::as_str)
    }
}
