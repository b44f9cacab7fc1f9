//! Gathers the model's forecasts for a change, and gives the answer.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use statusguard_core::approval;
use statusguard_core::model::{
    self, Disruption, Drains, Failure, Forecast, Move, NodeEdit, PoolForecast, Unknown,
};

use super::report::{ChangePlan, ConfigEdit, Harms, PoolChange};
use super::{advice, naming, summary};
use crate::change::{Edits, Inquiry, Object};
use crate::cluster::POOL;
use crate::error::shortened;
use crate::words::{listed, sentence, title};
use crate::{Change, Dump, DumpKind, Plan, Unjudged};

/// What the model says of a change, over all of its batches.
#[derive(Default)]
pub(super) struct Outlook {
    pub pools: BTreeMap<String, Pool>,
    /// What reboots every node.
    pub everywhere: Vec<Cause>,
    pub whole: ChangePlan,
    pub unjudged: Vec<Unjudged>,
}

pub(super) struct Pool {
    pub forecast: PoolForecast,
    pub causes: Vec<Cause>,
    /// What would settle its unknown.
    remedy: Option<String>,
}

/// One thing that changes on a node, in the user's terms.
pub(super) struct Cause {
    pub edit: NodeEdit,
    /// As in `file /etc/chrony.conf, from 60-chrony`.
    what: String,
    is_approved: bool,
    /// Whether a policy that restarts its service would do in place of a reboot.
    pub can_be_spared: bool,
}

impl Outlook {
    pub fn of(change: &Change, edits: &Edits<'_>) -> Self {
        let unrendered = edits.unrendered.iter().map(|text| text.to_unjudged());
        let others = change.unjudged.iter().chain(edits.unclear()).chain(&edits.unjudged).cloned();
        Self { unjudged: unrendered.chain(others).collect(), ..Self::default() }
    }

    fn warn_of(&mut self, heading: &str, names: Vec<String>) {
        self.whole
            .warnings
            .extend((!names.is_empty()).then(|| format!("{heading}: {}.", listed(&names))));
    }

    pub fn note_against_dump(&mut self, inquiry: &Inquiry<'_>, dump: &Dump) {
        let titles = |is_so: &dyn Fn(&Object<'_>) -> bool| {
            Vec::from_iter(
                inquiry
                    .objects
                    .iter()
                    .filter(|it| it.edit.is_modelled() && is_so(it))
                    .map(|it| title(it.edit.manifest())),
            )
        };
        self.warn_of(
            "Not in the dump, so not deleted",
            titles(&|it| it.before.is_null() && it.edit.is_deletion()),
        );
        self.warn_of(
            "Not in the dump, so planned as new",
            titles(&|it| {
                it.before.is_null() && !it.after.is_null() && it.edit.manifest().is_node()
            }),
        );
        self.warn_of(
            "Planned as keeping fields that the manifest leaves out, which --replace would remove",
            titles(&naming::keeps_more),
        );
        let is_source = |it: &Object<'_>| {
            it.edit
                .manifest()
                .guarded_kind()
                .is_some_and(|kind| model::kinds::SOURCES.contains(&kind))
        };
        let pools = DumpKind::named(POOL).filter(|_| inquiry.objects.iter().any(is_source));
        self.unjudged
            .extend(pools.and_then(|kind| Unjudged::of_kind(kind, dump.coverage_of(POOL))));
    }

    pub fn add(&mut self, inquiry: &Inquiry<'_>, forecast: Forecast) {
        let remedy = |unknown: &Unknown| {
            let more = unknown
                .lacks
                .and_then(DumpKind::named)
                .map(|kind| inquiry.remedy_for(kind.group, kind.name));
            unknown.remedy.map(str::to_owned).or(more)
        };
        self.unjudged.extend(inquiry.unjudged.iter().cloned());
        for gap in &forecast.gaps {
            let unjudged = Unjudged::of_write(inquiry.edit(gap.write).written, &gap.unknown.reason);
            self.unjudged.push(Unjudged { remedy: remedy(&gap.unknown), ..unjudged });
        }
        self.whole.updates_cluster |= forecast.everywhere.iter().any(NodeEdit::is_cluster_update);
        let approvals = Vec::from_iter(inquiry.objects.iter().map(approval_of));
        let accounts = naming::Accounts::of(inquiry);
        let mut unapproved = BTreeSet::<usize>::new();
        let mut cause = |edit: &NodeEdit| {
            if edit.drains != Drains::No {
                unapproved.extend(edit.writes.iter().filter(|at| approvals[**at].is_none()));
            }
            let is_approved =
                !edit.writes.is_empty() && edit.writes.iter().all(|at| approvals[*at].is_some());
            if is_approved && edit.drains != Drains::No {
                self.whole
                    .approvals
                    .extend(edit.writes.iter().filter_map(|at| approvals[*at].clone()));
            }
            Cause {
                edit: edit.clone(),
                what: accounts.describe(edit),
                is_approved,
                can_be_spared: advice::can_be_spared(edit, inquiry),
            }
        };
        self.everywhere.extend(forecast.everywhere.iter().map(&mut cause));
        let named = |text: &str| {
            inquiry.nameless_pools.get(text).cloned().unwrap_or_else(|| text.to_owned())
        };
        for mut planned in forecast.pools {
            planned.name = named(&planned.name);
            let causes = Vec::from_iter(planned.edits.iter().map(&mut cause));
            let remedy = planned.unknown.as_ref().and_then(remedy);
            match self.pools.get_mut(&planned.name) {
                Some(known) => known.add(Pool { forecast: planned, causes, remedy }),
                None => drop(
                    self.pools
                        .insert(planned.name.clone(), Pool { forecast: planned, causes, remedy }),
                ),
            }
        }
        if approvals.iter().any(Option::is_some) {
            let named = unapproved.into_iter().map(|at| &inquiry.objects[at]).map(|object| {
                let deleted = if object.after.is_null() { " (deleted)" } else { "" };
                title(object.edit.manifest()) + deleted
            });
            self.warn_of("Not approved", named.collect());
        }
        let is_named =
            |note: &String| inquiry.nameless_pools.keys().all(|name| !note.contains(name));
        self.whole.warnings.extend(forecast.notes.into_iter().filter(is_named));
        self.whole.moves.extend(forecast.moves);
        self.whole.deleted_pools.extend(forecast.deleted_pools);
    }

    /// Completes a plan that has its pools.
    pub fn conclude(mut self, plan: &mut Plan) {
        let has_nodes = |pool: &&Pool| pool.forecast.nodes != Some(0);
        let mut open = BTreeMap::<_, Vec<_>>::new();
        for (name, Pool { forecast, causes, remedy }) in &self.pools {
            if let Some(unknown) = forecast.open_question().filter(|_| forecast.nodes != Some(0)) {
                open.entry((&unknown.reason, remedy)).or_default().push(name);
            }
            if let Some(Failure::Old(Some(cause))) = &forecast.failure {
                self.whole.warnings.push(sentence(format!(
                    "In {name}, rendering fails, and still would: {cause}"
                )));
            }
            let spared = causes.iter().filter(|_| !forecast.needs_reboot());
            self.whole.warnings.extend(spared.filter_map(|cause| cause.edit.caveat.clone()));
        }
        for ((reason, remedy), names) in open {
            self.unjudged.push(Unjudged {
                remedy: remedy.clone(),
                ..Unjudged::new(summary::named("Pool", &names), reason)
            });
        }
        let is_whole = self.unjudged.is_empty();
        let harms = |counts: fn(&Cause) -> bool, is_whole: bool| {
            let moving = self.pools.values().filter(|pool| pool.forecast.moves_nodes());
            let causes = Vec::from_iter(
                moving
                    .flat_map(|pool| &pool.causes)
                    .chain(&self.everywhere)
                    .filter(|it| counts(it)),
            );
            let drains = causes.iter().map(|cause| cause.edit.drains).max().unwrap_or(Drains::No);
            let reboots = causes.iter().any(|cause| cause.edit.reboots());
            // What is known wins over what is not.
            Harms {
                reboots: (reboots || is_whole).then_some(reboots),
                drains: (drains == Drains::Yes || (drains == Drains::No && is_whole))
                    .then_some(drains == Drains::Yes),
            }
        };
        // An approved reboot makes nothing moot.
        let hides_nothing =
            self.pools.values().filter(has_nodes).all(|pool| pool.forecast.unknown.is_none());
        let (all, unapproved) = (
            harms(|_| true, is_whole),
            harms(|cause| !cause.is_approved, is_whole && hides_nothing),
        );
        (self.whole.reboots, self.whole.drains, self.whole.unapproved) =
            (all.reboots, all.drains, unapproved);
        self.whole.warnings = without_repeats(self.whole.warnings);
        self.whole.approvals = without_repeats(self.whole.approvals);
        self.whole.summary = summary::sentences(&self, &plan.pools);
        let mut moves = BTreeMap::<_, Vec<_>>::new();
        for moved in &self.whole.moves {
            [&moved.from, &moved.to]
                .into_iter()
                .flatten()
                .for_each(|pool| moves.entry(pool).or_default().push(moved));
        }
        for planned in &mut plan.pools {
            // The written status is of the time before.
            planned.differences.clear();
            let moves = moves.get(&planned.name).map_or(&[][..], Vec::as_slice);
            planned.change = self.pools.get(&planned.name).map(|pool| pool.change(moves));
        }
        (plan.change, plan.unjudged) = (Some(self.whole), without_repeats(self.unjudged));
    }
}

/// As in `MachineConfig 60-chrony: CHG-42`, if the change approves what the object does to nodes.
fn approval_of(object: &Object<'_>) -> Option<String> {
    let in_base = object
        .edit
        .old
        .as_ref()
        .map(|old| old.tree.text(&["metadata", "annotations", approval::ANNOTATION]));
    let [stored, sent] = [&object.before, &object.after]
        .map(|it| it["metadata"]["annotations"][approval::ANNOTATION].as_str());
    let reason = match object.after.is_null() {
        true => approval::of_deletion(in_base.unwrap_or(stored)),
        false => approval::given(in_base.unwrap_or(stored), sent),
    };
    Some(format!("{}: {}", title(object.edit.manifest()), shortened(reason?, 80)))
}

fn without_repeats<T: Ord + Clone>(mut items: Vec<T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
    items
}

impl Pool {
    /// Adds what another batch does to the pool of this name.
    fn add(&mut self, Self { forecast: other, causes, remedy }: Self) {
        let own = &mut self.forecast;
        if !other.edits.is_empty() || other.unknown.is_some() {
            (own.is_paused, own.held_by) =
                (other.is_paused && (own.is_paused || own.edits.is_empty()), other.held_by);
            own.retargeted =
                if own.retargeted == Some(true) { own.retargeted } else { other.retargeted };
        }
        own.is_new |= other.is_new;
        own.nodes = own.nodes.filter(|_| other.nodes.is_some());
        own.edits.extend(other.edits);
        own.unknown = own.unknown.take().or(other.unknown);
        own.failure = own.failure.take().or(other.failure);
        self.remedy = self.remedy.take().or(remedy);
        self.causes.extend(causes);
    }

    pub fn change(&self, moves: &[&Move]) -> PoolChange {
        let Self { forecast, causes, .. } = self;
        let nodes = |end: fn(&Move) -> &Option<String>| {
            Vec::from_iter(
                moves
                    .iter()
                    .filter(|it| end(it).as_ref() == Some(&forecast.name))
                    .map(|it| it.node.clone()),
            )
        };
        let edits = causes.iter().map(|cause| (Reverse(cause.edit.disruption()), &cause.what));
        let edits = BTreeSet::from_iter(edits).into_iter();
        let edits =
            Vec::from_iter(edits.map(|(disruption, what)| ConfigEdit {
                what: what.clone(),
                disruption: disruption.0,
            }));
        let disruption = edits.first().map_or(Disruption::None, |edit| edit.disruption);
        let mut because = match forecast.open_question() {
            Some(unknown) => vec![format!("cannot be known: {}", unknown.reason)],
            None => edits
                .iter()
                .filter(|edit| edit.disruption == disruption)
                .map(|edit| edit.what.clone())
                .collect(),
        };
        if let Some(Failure::New(cause) | Failure::Old(Some(cause))) = &forecast.failure {
            because.push(cause.clone());
        }
        let actions = forecast
            .edits
            .iter()
            .filter(|_| !forecast.needs_reboot())
            .flat_map(|edit| edit.actions.clone());
        PoolChange {
            retargeted: forecast.retargeted,
            render_fails: forecast.failure.is_some(),
            machine_count: forecast.nodes.unwrap_or_default(),
            joins: nodes(|moved| &moved.to),
            leaves: nodes(|moved| &moved.from),
            disruption: forecast.open_question().is_none().then_some(disruption),
            drains: (forecast.drains() != Drains::Unknown)
                .then_some(forecast.drains() == Drains::Yes),
            because,
            created: forecast.is_new,
            affected: forecast.affected,
            rebooting: forecast.rebooting,
            actions: BTreeSet::from_iter(actions).into_iter().collect(),
            edits,
        }
    }
}
