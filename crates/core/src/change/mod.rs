//! The rules that ask the model what a write will do to the nodes.

mod message;

use std::borrow::Cow;

use crate::catalogue::finding::Fault;
use crate::json::Json;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::lookup::nodes::{CURRENT_CONFIG, DESIRED_CONFIG};
use crate::lookup::{Freshness, Query, query};
use crate::model::{Counting, Drains, Forecast, History, PoolForecast, Question, World, Write};
use crate::request::Action;
use crate::request::document::Document;
use crate::{Kind, Level, Rule, approval, version};

pub(crate) const RULES: [Rule; 2] = [Rule::ChangeReboots, Rule::ChangeDrains];

/// Of a pool's looked-up fields, the rules alone read the rest.
const POOL_FIELDS: [&[&str]; 3] =
    [&["spec", "nodeSelector"], &["spec", "machineConfigSelector"], &["metadata", "labels"]];

/// Whether a write of this kind and action can reach nodes at all.
pub(crate) fn is_followed(write: &Inspection<'_>) -> bool {
    write.kind.guarded.is_some_and(|kind| kind.row().looked_up.contains(&write.action))
}

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    // A controller only carries out a change that someone else has made, and was told of.
    if !RULES.iter().any(|rule| checks.is_on(*rule)) || write.role.is_controller() {
        return;
    }
    let Some(kind) = write.kind.guarded.filter(|kind| may_move_nodes(write, *kind)) else { return };
    let forecast = ask(write, kind);
    let is_disrupted = |pool: &&PoolForecast| {
        pool.affected > 0 && pool.open_question().is_none() && pool.drains() == Drains::Yes
    };
    let disrupted = Vec::from_iter(forecast.pools.iter().filter(is_disrupted));
    let is_unsure = forecast.is_worst_case || write.cluster.first_failure().is_some();
    if disrupted.is_empty() || is_unsure || will_meet_its_namesake(write, kind) {
        return;
    }
    let (rebooted, drained): (Vec<_>, Vec<_>) = disrupted.iter().partition(|pool| pool.reboots());
    let fault = |rule, pools: &[&PoolForecast]| {
        let is_held = pools.iter().any(|pool| !message::waits(pool))
            && !may_be_a_repair(write, kind, &forecast)
            && !may_be_no_change(write, kind);
        let fault = (!pools.is_empty()).then(|| message::fault(write, rule, pools, is_held))?;
        Some(if is_held { fault } else { Fault::only_warning(fault) })
    };
    checks.run(Rule::ChangeReboots, || fault(Rule::ChangeReboots, &rebooted));
    // A node that reboots is drained first, so a stricter rule on drains covers it too.
    let covers_reboots = match RULES.map(|rule| write.settings.level(rule)) {
        [Level::Off, _] | [Level::Warn, Level::Deny] => &disrupted,
        _ => &drained,
    };
    checks.run(Rule::ChangeDrains, || fault(Rule::ChangeDrains, covers_reboots));
}

/// The reason with which a write approves its own change.
pub(crate) fn approval(write: &Inspection<'_>) -> Option<String> {
    let [stored, sent] = [write.stored, write.sent]
        .map(|object| object.metadata.get("annotations").pick([approval::ANNOTATION])[0].as_str());
    let reason = match write.action {
        Action::Create | Action::Update => approval::given(stored.as_deref(), sent.as_deref()),
        Action::Delete => approval::of_deletion(stored.as_deref()),
        Action::UpdateStatus | Action::Audit => None,
    };
    reason.map(str::to_owned)
}

/// Only such a write costs a lookup.
fn may_move_nodes(write: &Inspection<'_>, kind: Kind) -> bool {
    let differs =
        |field: &&[&str]| !value_at(write.stored, field).is_identical(value_at(write.sent, field));
    match (write.action, kind) {
        // A pause is an emergency stop, which must not wait for a lookup.
        (Action::Update, Kind::MachineConfigPool) => {
            let [was_paused, is_paused] = [write.stored, write.sent]
                .map(|pool| pool.spec.get("paused").as_bool() == Some(true));
            (was_paused && !is_paused) || POOL_FIELDS.iter().any(differs)
        }
        (Action::Update, _) => kind.row().looked_up_fields.iter().any(differs),
        _ => true,
    }
}

fn value_at<'a>(object: &Document<'a>, field: &[&str]) -> Json<'a> {
    let (section, keys) = match field {
        ["spec", keys @ ..] => (&object.spec, keys),
        [_, keys @ ..] => (&object.metadata, keys),
        [] => return object.json,
    };
    let Some((first, inner)) = keys.split_first() else { return section.json() };
    inner.iter().fold(section.get(first), |within, key| within.pick([*key])[0])
}

fn ask(write: &Inspection<'_>, kind: Kind) -> Forecast {
    let name = match write.name() {
        name if name.is_empty() => write.sent.metadata.get("generateName").as_str(),
        name => Some(name),
    };
    let writes = [Write {
        group: kind.group(),
        kind: kind.name(),
        name: &name.unwrap_or(Cow::Borrowed("")),
        before: (write.action != Action::Create).then(|| write.stored.json.source()),
        after: (write.action != Action::Delete).then(|| write.sent.json.source()),
    }];
    let question = Question {
        writes: &writes,
        counting: Counting::PoolStatus,
        history: History::Cluster,
        is_unfilled: |_| false,
    };
    write.cluster.release_search.allow_lag();
    World::new(&write.cluster, question).forecast()
}

fn query_of(kind: Kind) -> Option<&'static Query> {
    Query::KINDS.iter().find(|query| query.kind == kind.name() && query.group == kind.group())
}

/// The API server answers such a creation with 409, upon which many clients update instead.
fn will_meet_its_namesake(write: &Inspection<'_>, kind: Kind) -> bool {
    let Some(query) = query_of(kind).filter(|_| write.action == Action::Create) else {
        return false;
    };
    let name = write.name();
    if [query::IMAGE, query::NODE_CONFIG].contains(query) {
        return write.cluster.get(query, &name, Freshness::Cached).found().is_some();
    }
    let others = write.cluster.list(query).unwrap_or_default();
    others.iter().any(|other| other.name.as_str().is_some_and(|own| own == name))
}

/// The same for the objects that every cluster has, and that no lookup reads.
fn may_be_no_change(write: &Inspection<'_>, kind: Kind) -> bool {
    write.action == Action::Create
        && matches!(kind, Kind::Proxy | Kind::APIServer | Kind::FeatureGate)
}

/// The way out of trouble in one pool can reboot another.
fn may_be_a_repair(write: &Inspection<'_>, kind: Kind, forecast: &Forecast) -> bool {
    let is_touched =
        |pool: &PoolForecast| pool.target.is_some() || pool.moves_nodes() || pool.unknown.is_some();
    match kind {
        Kind::ClusterVersion => version::abandons_update(write),
        Kind::Node if is_between_configs(write.stored) => true,
        _ => forecast.pools.iter().any(|pool| pool.may_be_repaired && is_touched(pool)),
    }
}

fn is_between_configs(node: &Document<'_>) -> bool {
    let [current, desired] =
        node.metadata.get("annotations").pick([CURRENT_CONFIG, DESIRED_CONFIG]);
    !current.is_identical(desired)
}
