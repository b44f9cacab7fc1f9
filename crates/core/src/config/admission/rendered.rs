//! The rules on editing or deleting what a pool has rendered.

use super::edit::{Edit, Side};
use super::faults;
use super::irreconcilable::{Harm, overrides};
use super::selection::Others;
use crate::Release;
use crate::catalogue::finding::Fault;
use crate::config::ignition::Flaws;
use crate::config::irreconcilable::{Overrides, obstacles};
use crate::config::rendering::{MergeOrder, Rendering};
use crate::lookup::pools::PoolView;
use crate::pool::Running;
use crate::release::{Fact, Holds};
use crate::wording::text::{Few, Quoted};

pub(super) fn config_regenerated(edit: &Edit<'_, '_>) -> Option<Fault> {
    let pool = pool_that_targets(edit).filter(renders_well)?;
    if edit.leaves_it_invalid() || !obstacles_to_putting_back(edit).is_empty() {
        return None;
    }
    let problem = format!(
        "{} is the target of pool {}, so the controller will put it back",
        Quoted(&edit.write.name()),
        Quoted(&pool.name)
    );
    Some(Fault::new(path(edit), problem))
}

pub(super) fn config_in_use(edit: &Edit<'_, '_>) -> Option<Fault> {
    // Without the pools, it cannot be told from a target.
    harms_what_nodes_may_name(edit).then(|| edit.write.cluster.pools())??;
    let pool = pool_that_targets(edit);
    if pool.as_ref().is_some_and(renders_well) || is_repair(edit, pool.as_ref()) {
        return None;
    }
    let name = edit.write.name();
    let cluster = &edit.write.cluster;
    let nodes = cluster
        .names_where(&cluster.nodes()?, &|node| node.configs().any(|config| config == name))?;
    let problem = format!(
        "nothing can rebuild this config, which {} must fetch as currentConfig or desiredConfig",
        Few(&nodes)
    );
    let fault = Fault::new(path(edit), problem);
    Some(match pool {
        // What the controller rendered is lost, so the undoing of that edit looks like any other.
        _ if edit.after.is_some() && was_edited(edit) => fault
            .with_remedy("It was edited before: change it only to put back what was rendered.")
            .only_warning(),
        Some(pool) => fault.with_remedy(format!(
            "Pool {} is RenderDegraded: correct what that condition names, and leave this config.",
            Quoted(&pool.name)
        )),
        None => fault,
    })
}

/// The part of `config-irreconcilable` that judges an edit of a pool's target.
pub(super) fn irreconcilable_edit(edit: &Edit<'_, '_>) -> Vec<Fault> {
    let Some(pool) = pool_that_targets(edit).filter(renders_well) else { return Vec::new() };
    let obstacles = obstacles_to_putting_back(edit);
    // The pool may not have reported yet that an earlier edit stopped it.
    if obstacles.is_empty() || is_repair(edit, Some(&pool)) {
        return Vec::new();
    }
    let harm = match Running::in_pool(&edit.write.cluster, &pool) {
        Running::NoNodes => Harm::NoNodes,
        Running::Configs(_) => Harm::RenderingStops,
    };
    let remedy = "Leave a rendered config alone, and change those that it is rendered from.";
    let faults = faults(&Vec::from_iter(obstacles.iter()), " when the controller undoes this edit");
    faults.into_iter().map(|fault| harm.told(fault.with_remedy(remedy), &[&pool.name])).collect()
}

/// Nodes name no config that pools select by role, so editing such a one needs no lookup.
fn harms_what_nodes_may_name(edit: &Edit<'_, '_>) -> bool {
    let may_be_named = |stored: &Side<'_, '_>| stored.role().is_none() || stored.is_rendered();
    edit.before.as_ref().is_some_and(may_be_named) && edit.changes_spec()
}

fn pool_that_targets<'w>(edit: &Edit<'w, '_>) -> Option<PoolView<'w>> {
    let pools = harms_what_nodes_may_name(edit).then(|| edit.write.cluster.pools())??;
    let name = edit.write.name();
    pools.into_iter().find(|pool| pool.target == name && !name.is_empty())
}

fn renders_well(pool: &PoolView<'_>) -> bool {
    !pool.is("RenderDegraded")
}

/// The controller goes from the edited config to the one that it rendered.
fn obstacles_to_putting_back<'a>(edit: &Edit<'_, 'a>) -> Flaws<'a> {
    let [rendered, edited] = [&edit.before, &edit.after].map(|side| rendering_of(side.as_ref()));
    let Some((rendered, edited)) = rendered.zip(edited) else { return Flaws::default() };
    if Fact::RenderingChecksReconcilable.on(release_that_rendered(edit)) == Holds::No
        || obstacles(&edited, &rendered, Overrides::default()).is_empty()
    {
        return Flaws::default();
    }
    obstacles(&edited, &rendered, overrides(&edit.write.cluster))
}

/// Whether the write undoes an earlier edit that broke the config, or its pool.
fn is_repair(edit: &Edit<'_, '_>, pool: Option<&PoolView<'_>>) -> bool {
    let was_invalid = edit.before.as_ref().is_some_and(|before| !before.flaws().is_empty());
    let is_replaced = edit.after.is_some() || pool.is_some();
    if was_invalid && is_replaced && !edit.leaves_it_invalid() {
        return true;
    }
    pool.and_then(|pool| lets_pool_render_again(edit, pool)) == Some(true)
}

fn lets_pool_render_again(edit: &Edit<'_, '_>, pool: &PoolView<'_>) -> Option<bool> {
    let before = rendering_of(edit.before.as_ref())?;
    let others = Others::of(edit, &[pool])?;
    let order = MergeOrder::on(release_that_rendered(edit));
    let next = Rendering::of(&others.merged_by(pool, None, order)?);
    let overrides = overrides(&edit.write.cluster);
    let is_undone = match &edit.after {
        Some(after) => obstacles(&rendering_of(Some(after))?, &next, overrides).is_empty(),
        // The controller renders a missing target anew. That is the one that the nodes have only
        // if the fault was edited into the target, and not into a source.
        None => was_edited(edit),
    };
    Some(is_undone && !obstacles(&before, &next, overrides).is_empty())
}

/// Whether the stored spec is no longer the one that the config was created with.
fn was_edited(edit: &Edit<'_, '_>) -> bool {
    edit.write.stored.metadata.get("generation").as_integer().is_some_and(|count| count > 1)
}

fn release_that_rendered(edit: &Edit<'_, '_>) -> Option<Release> {
    edit.write.cluster.release_at_hand(edit.before.as_ref()?.annotations())
}

fn rendering_of<'a>(side: Option<&Side<'_, 'a>>) -> Option<Rendering<'a>> {
    Some(Rendering::of(&[side?.spec()?]))
}

fn path(edit: &Edit<'_, '_>) -> &'static str {
    if edit.after.is_some() { "spec" } else { "metadata.name" }
}
