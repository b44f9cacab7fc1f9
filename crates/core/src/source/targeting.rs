//! Which pools a KubeletConfig or a ContainerRuntimeConfig selects, and the rules on that.

use std::borrow::Cow;

use super::flaw::{Flaw, Flaws};
use super::naming::{self, LAST_SUFFIX};
use crate::catalogue::finding::Fault;
use crate::json::{Json, Object};
use crate::judging::inspection::Inspection;
use crate::lookup::pools::PoolView;
use crate::lookup::query::{self, ROLE};
use crate::lookup::{Cluster, Freshness, Got, Listed, Part, Query};
use crate::release::{Fact, Holds, Unjudged};
use crate::request::Action;
use crate::request::reader::Reader;
use crate::selector::{self, Selector};
use crate::wording::text::{Few, Quoted};

pub(super) const SELECTOR: &str = "machineConfigPoolSelector";
const SELECTOR_PATH: &str = "spec.machineConfigPoolSelector";
/// With a pool's name after it. Built-in pools have this label, and custom ones by convention.
const POOL_LABEL: &str = "pools.operator.machineconfiguration.openshift.io/";
const BUILT_IN_LABELS: [&str; 3] = [
    "pools.operator.machineconfiguration.openshift.io/master",
    "pools.operator.machineconfiguration.openshift.io/worker",
    "pools.operator.machineconfiguration.openshift.io/arbiter",
];

/// A write that sets or changes the spec.
pub(super) struct Edit<'w, 'a> {
    pub write: &'w Inspection<'a>,
    pub before: Option<&'a Object<'a>>,
    pub after: &'a Object<'a>,
}

impl<'w, 'a> Edit<'w, 'a> {
    pub fn of(write: &'w Inspection<'a>) -> Option<Self> {
        let before = (write.action == Action::Update).then_some(&write.stored.spec);
        let after = &write.sent.spec;
        let is_same = before.is_some_and(|before| before.json().is_identical(after.json()));
        (!is_same && write.keeps_spec()).then_some(Self { write, before, after })
    }

    pub fn changes(&self, key: &str) -> bool {
        self.before.is_none_or(|before| !before.get(key).is_identical(self.after.get(key)))
    }

    /// For a fact on which a flaw depends. If it is unknown, the object is not known to be sound.
    pub fn holds(&self, fact: Fact) -> Holds {
        let holds = self.write.cluster.holds(fact);
        if holds == Holds::Unknown {
            self.write.cluster.leave_unjudged(Unjudged::DependsOnRelease);
        }
        holds
    }

    /// The suffix that the operator has given its generated configs.
    pub fn suffix(&self) -> Option<Cow<'a, str>> {
        let objects = [self.write.sent, self.write.stored];
        objects.iter().find_map(|object| naming::suffix(object.metadata.get("annotations")))
    }

    /// Whether an update brings the object to a pool that it did not select before.
    pub fn reaches_another_pool(&self) -> bool {
        let Some(before) = self.before.filter(|_| self.changes(SELECTOR)) else { return false };
        let (before, after) = (before.get(SELECTOR), self.after.get(SELECTOR));
        if is_empty(before) {
            return !is_empty(after);
        }
        let pools = pools_of(&self.write.cluster, after).unwrap_or_default();
        pools.iter().any(|pool| !selects(before, pool))
    }
}

/// The pools that a source with this selector selects.
pub(super) fn pools_of<'c>(
    cluster: &'c Cluster<'_>,
    selector: Json<'_>,
) -> Option<Vec<PoolView<'c>>> {
    let selector = cluster.has_lookups().then(|| Selector::read(selector).unwrap_or_default())?;
    let pools = cluster.pools_in(&[Part::SelectedBy(&selector)])?;
    Some(pools.filter(|pool| selector.selects_labels(&Object::split(pool.labels))).collect())
}

/// At least the sources of one kind that select any of these pools.
pub(super) fn sources_of<'c>(
    cluster: &'c Cluster<'_>,
    query: &'static Query,
    pools: &[PoolView<'_>],
) -> Option<impl Iterator<Item = Listed<'c>> + use<'c>> {
    let parts = Vec::from_iter(pools.iter().map(|pool| Part::SourcesOfPool(pool.labels.source())));
    cluster.list_parts(query, &parts)
}

fn is_empty(selector: Json<'_>) -> bool {
    // Only a label has a slash, so most need not be read to see that they are not empty.
    !selector.source().contains('/')
        && Selector::read(selector).is_some_and(|selector| selector.is_empty())
}

pub(super) fn selects(selector: Json<'_>, pool: &PoolView<'_>) -> bool {
    Selector::read(selector).is_some_and(|it| it.selects_labels(&Object::split(pool.labels)))
}

/// Whether the pool merges the configs that the operator generates for the pool named `role`.
pub(super) fn merges_role(pool: &PoolView<'_>, role: &str) -> bool {
    let selector = pool.config_selector.as_ref();
    selector.is_some_and(|selector| selector.selects(|key| (key == ROLE).then_some(role)))
}

/// The pool whose own label the selector demands.
pub(super) fn named_pool(selector: Json<'_>) -> Option<String> {
    let [labels, expressions] = selector.pick(["matchLabels", "matchExpressions"]);
    let labels = Object::split(labels);
    let demanded =
        expressions.records(["key", "operator"]).flatten().filter_map(|[key, operator]| {
            key.as_str().filter(|_| matches!(operator.as_str().as_deref(), Some("Exists" | "In")))
        });
    let mut keys = labels.iter().map(|(key, _)| key.clone()).chain(demanded);
    keys.find_map(|key| key.strip_prefix(POOL_LABEL).map(str::to_owned))
}

pub(super) fn check_selector<'a>(spec: &Object<'a>, read: &Reader<'a>, refused: &mut Flaws<'_>) {
    if let Some((path, fault)) = selector::first_fault(read, SELECTOR, spec.get(SELECTOR)) {
        refused.push(Flaw::new(path, fault.to_string(), fault.remedy().into()));
    }
}

pub(super) fn config_unselected(edit: &Edit<'_, '_>) -> Option<Fault> {
    let json = edit.changes(SELECTOR).then(|| edit.after.get(SELECTOR))?;
    // The operator waits for the outcome of each source whose selector matches, as `{}` always does.
    if is_empty(json) {
        let outcome = if json.is_null() { "" } else { ", and stop every pool from rendering" };
        let problem = format!("{SELECTOR_PATH} is empty, so this will do nothing{outcome}");
        let fault = Fault::new(SELECTOR_PATH, problem).with_remedy(select("worker"));
        return Some(fault.assuming_whole_object());
    }
    let (cluster, text) = (&edit.write.cluster, json.source());
    // Most ask for one label with an empty value, which some pool may well have.
    if !cluster.has_lookups() && text.ends_with(r#":""}}"#) && !text.contains(',') {
        return None;
    }
    let (selected, selector) = (pools_of(cluster, json), Selector::read(json)?);
    if selected.as_ref().is_none_or(Vec::is_empty)
        && let Some(fault) = matches_no_pool(&selector)
    {
        return Some(fault.assuming_whole_object());
    }
    let selected = selected?;
    if !selected.is_empty() {
        let is_deaf =
            |pool: &&PoolView<'_>| pool.config_selector.is_some() && !merges_role(pool, &pool.name);
        let name = Quoted(&selected.iter().find(is_deaf)?.name);
        let problem =
            format!("pool {name} does not select the role {name}, so it will not get this");
        let remedy = "Add the pool's name to the roles in its machineConfigSelector.";
        return Some(Fault::new(SELECTOR_PATH, problem).with_remedy(remedy));
    }
    // The list lags, and a pool often comes just before its configs.
    if let Some(name) = named_pool(json)
        && let Got::Found(pool) = cluster.get(&query::POOLS, &name, Freshness::Fresh)
        && selects(json, &PoolView::of(pool.listed()))
    {
        return None;
    }
    let pools = cluster.pools()?;
    let by_role =
        |pool: &&PoolView<'_>| selector.selects(|key| (key == ROLE).then_some(&pool.name));
    let has_own_label = |pool: &&PoolView<'_>| {
        !Object::split(pool.labels).get(&format!("{POOL_LABEL}{}", pool.name)).is_null()
    };
    let remedy = match pools.iter().find(by_role).filter(has_own_label) {
        Some(pool) => select(&pool.name),
        None => {
            "Put these labels on the pool; oc get mcp --show-labels shows what each has.".to_owned()
        }
    };
    let problem = format!("{SELECTOR_PATH} matches no pool's labels, so this will do nothing");
    Some(Fault::new(SELECTOR_PATH, problem).with_remedy(remedy))
}

/// What shows without the pools. Each built-in pool has only its own label, with an empty value.
fn matches_no_pool(selector: &Selector<'_>) -> Option<Fault> {
    let fault = |demand: String, remedy: String| {
        let problem = format!("{SELECTOR_PATH} {demand}, so this will do nothing");
        Some(Fault::new(SELECTOR_PATH, problem).with_remedy(remedy))
    };
    if let Some(label) = selector.contradiction() {
        let remedy = "Keep one of them: a pool must meet every requirement.";
        return fault(
            format!("has requirements on {} that exclude each other", Quoted(label)),
            remedy.into(),
        );
    }
    let demanded = BUILT_IN_LABELS.into_iter().filter(|label| !selector.allows(label, None));
    let mut demanded = demanded.map(|label| (label, label.trim_start_matches(POOL_LABEL)));
    match (demanded.next()?, demanded.next()) {
        ((_, one), Some((_, other))) => fault(
            format!("asks for a pool that is both {one} and {other}"),
            "Write one object for each pool, or select machineconfiguration.openshift.io/mco-built-in.".into(),
        ),
        ((label, pool), None) if !selector.allows(label, Some("")) => {
            fault(format!("asks for a value of the label of {pool}, which is empty"), select(pool))
        }
        _ => None,
    }
}

fn select(pool: &str) -> String {
    format!("Select matchLabels: {{{}: \"\"}}.", format!("{POOL_LABEL}{pool}").escape_debug())
}

/// The operator numbers a new config one above the highest of its pool, and has no eleventh name.
pub(super) fn no_name_left(edit: &Edit<'_, '_>, query: &'static Query) -> Option<Fault> {
    if !edit.changes(SELECTOR) || edit.suffix().is_some() {
        return None;
    }
    let (cluster, selector) = (&edit.write.cluster, edit.after.get(SELECTOR));
    let is_last =
        |other: &Listed<'_>| naming::suffix(other.annotations).as_deref() == Some(LAST_SUFFIX);
    let pools = pools_of(cluster, selector)?;
    sources_of(cluster, query, &pools)?.filter(is_last).find_map(|last| {
        let name = last.name.as_str().filter(|name| *name != edit.write.name())?;
        let fresh = cluster.get(query, &name, Freshness::Fresh).found()?;
        let [theirs] = fresh.listed().spec.pick([SELECTOR]);
        let full = pools.iter().filter(|pool| selects(theirs, pool));
        let full = Some(Vec::from_iter(full.map(|pool| &pool.name))).filter(|it| !it.is_empty())?;
        let problem = format!(
            "{} has the last of the ten names for the generated configs of {}, so the operator would refuse this one",
            Quoted(&name),
            Few(&full)
        );
        let remedy = "Put these settings in that one, or delete it first.";
        Some(Fault::new(SELECTOR_PATH, problem).with_remedy(remedy).resting_on_other_objects())
    })
}
