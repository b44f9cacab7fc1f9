//! The part of `config-invalid` on a user's copy of a generated config.

use std::borrow::Cow;

use super::edit::{Edit, Side};
use super::selection::selects;
use crate::catalogue::finding::Fault;
use crate::config::generated::{GENERATED_BY, is_generated_name};
use crate::json::{Json, Path};
use crate::lookup::pools::PoolView;
use crate::lookup::{Freshness, query};
use crate::wording::text::Quoted;

/// Each costs a lookup, and one controller renders for them all.
const MAX_POOLS: usize = 4;

pub(super) fn of_another_controller(edit: &Edit<'_, '_>) -> Option<Fault> {
    let after = edit.after.as_ref()?;
    let sent = generator(after.annotations())
        .filter(|_| edit.changes_labels() || edit.changes_generator())?;
    if after.is_rendered() || is_generated_name(&edit.write.name()) {
        return None;
    }
    let cluster = &edit.write.cluster;
    let is_newly_stopped = |pool: &PoolView<'_>| {
        let target = cluster.get(&query::CONFIG_METADATA, &pool.target, Freshness::Fresh).found();
        let running = target.as_ref().and_then(|target| generator(target.listed().annotations));
        let before = edit.before.as_ref().filter(|before| selects(pool, &before.labels));
        let stored = before.map(Side::annotations).and_then(generator);
        running.is_some_and(|running| sent != running && stored.is_none_or(|old| old == running))
    };
    let selecting = edit.pools()?.filter(|pool| selects(pool, &after.labels));
    let pool = selecting.take(MAX_POOLS).find(is_newly_stopped)?;
    let problem = format!(
        "the annotation generated-by-controller-version names another controller than the cluster's, so {} would stop rendering",
        Quoted(&pool.name)
    );
    let fault = Fault::new(Path::from("metadata.annotations").key(GENERATED_BY), problem);
    Some(
        fault
            .with_remedy("Remove it: only the operator's own configs have it.")
            .resting_on_other_objects(),
    )
}

/// The build of the controller that these annotations name.
pub(super) fn generator(annotations: Json<'_>) -> Option<Cow<'_, str>> {
    let [build] = annotations.pick([GENERATED_BY]);
    build.as_str().filter(|build| !build.is_empty())
}
