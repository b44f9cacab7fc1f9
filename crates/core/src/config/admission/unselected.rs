//! The rule on a config that reaches no node.

use super::edit::Edit;
use super::selection::selects;
use crate::catalogue::finding::Fault;
use crate::lookup::pools::PoolView;
use crate::lookup::query::ROLE;
use crate::lookup::{Freshness, Got, query};
use crate::nearest;
use crate::wording::text::{Few, Quoted};

pub(super) fn config_unselected(edit: &Edit<'_, '_>) -> Option<Fault> {
    let cluster = Some(&edit.write.cluster).filter(|cluster| cluster.has_lookups())?;
    let config =
        edit.after.as_ref().filter(|after| edit.changes_labels() && !after.is_rendered())?;
    let may_select =
        |pool: &PoolView<'_>| pool.config_selector.is_none() || selects(pool, &config.labels);
    if edit.pools()?.any(|pool| may_select(&pool)) {
        return None;
    }
    let Some(role) = config.role() else {
        let problem = "no pool selects this config, so it will do nothing".to_owned();
        let remedy = format!("Give it the label {ROLE}, with a pool's name.");
        return Some(Fault::new("metadata.labels", problem).with_remedy(remedy));
    };
    // The list lags, and a pool often comes just before its configs.
    if let Got::Found(pool) = cluster.get(&query::POOLS, &role, Freshness::Fresh)
        && may_select(&PoolView::of(pool.listed()))
    {
        return None;
    }
    let pools = cluster.pools()?;
    let names = Vec::from_iter(pools.iter().map(|pool| &*pool.name));
    let remedy = match nearest(&role, names.iter().copied()) {
        Some(name) if name == role => {
            "Add the role to that pool's machineConfigSelector.".to_owned()
        }
        Some(name) => format!("Did you mean {}?", Quoted(name)),
        None if names.is_empty() => "Create its pool.".to_owned(),
        None => format!("Create its pool, or use the role of a pool: there are {}.", Few(&names)),
    };
    let problem =
        format!("no pool selects the role {}, so this config will do nothing", Quoted(&role));
    Some(Fault::new("metadata.labels", problem).with_remedy(remedy))
}
