//! Joins the reports on several clusters. The usual fields then give the whole answer.

use std::collections::HashSet;

use serde::Serialize;
use statusguard_offline::{ChangePlan, Plan, PoolChange, Report};

#[derive(Serialize)]
pub struct ByCluster<T> {
    #[serde(flatten)]
    pub whole: T,
    /// The worst first. There are none unless a repository was built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clusters: Option<Vec<Cluster<T>>>,
}

#[derive(Serialize)]
pub struct Cluster<T> {
    pub name: String,
    #[serde(flatten)]
    pub report: T,
}

/// What a plan says, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Incomplete,
    Denied,
    Reboots,
    CannotTell,
    Drains,
    NoReboot,
    LeftAlone,
}

impl Answer {
    pub fn of(plan: &Plan) -> Self {
        let Some(change) = plan.change.as_ref().filter(|_| plan.errors.is_empty()) else {
            return Self::Incomplete;
        };
        let mut pools = plan.pools.iter().filter_map(|pool| pool.change.as_ref());
        let is_quiet = pools.all(PoolChange::is_left_alone)
            && plan.findings.is_empty()
            && plan.unjudged.is_empty()
            && change.warnings.is_empty()
            && change.deleted_pools.is_empty();
        match (change.reboots, change.drains) {
            _ if plan.denials().next().is_some() => Self::Denied,
            (Some(true), _) => Self::Reboots,
            (None, _) => Self::CannotTell,
            (_, Some(true)) => Self::Drains,
            (_, Some(false)) if is_quiet => Self::LeftAlone,
            _ => Self::NoReboot,
        }
    }
}

impl<T> ByCluster<T> {
    pub fn of_one(whole: T) -> Self {
        Self { whole, clusters: None }
    }

    /// Those that need a heading. A repository that is all one cluster's has none.
    pub fn named(&self) -> &[Cluster<T>] {
        match self.clusters.as_deref() {
            Some([only]) if only.name == "." => &[],
            clusters => clusters.unwrap_or_default(),
        }
    }
}

impl ByCluster<Plan> {
    /// `unchanged` is the plan of no change at all.
    pub fn of_plans(mut clusters: Vec<Cluster<Plan>>, unchanged: Plan) -> Self {
        clusters.retain(|cluster| Answer::of(&cluster.report) != Answer::LeftAlone);
        clusters.sort_by_key(|cluster| Answer::of(&cluster.report));
        let whole = match &clusters[..] {
            [] => unchanged,
            [only] => only.report.clone(),
            all => joined(all, unchanged),
        };
        Self { whole, clusters: Some(clusters) }
    }
}

fn joined(clusters: &[Cluster<Plan>], unchanged: Plan) -> Plan {
    let plans = || clusters.iter().map(|cluster| &cluster.report);
    let changes = || plans().filter_map(|plan| plan.change.as_ref());
    // A known harm wins over an unknown one.
    let any = |harm: fn(&ChangePlan) -> Option<bool>| {
        let each = Vec::from_iter(plans().map(|plan| harm(plan.change.as_ref()?)));
        [Some(true), None].into_iter().find(|worst| each.contains(worst)).unwrap_or(Some(false))
    };
    let mut change = ChangePlan {
        reboots: any(|change| change.reboots),
        drains: any(|change| change.drains),
        approvals: once_each(changes().flat_map(|change| &change.approvals)),
        counted: changes().any(|change| change.counted),
        summary: headlines(clusters),
        warnings: once_each(changes().flat_map(|change| &change.warnings)),
        moves: once_each(changes().flat_map(|change| &change.moves)),
        deleted_pools: once_each(changes().flat_map(|change| &change.deleted_pools)),
        ..ChangePlan::default()
    };
    change.unapproved.reboots = any(|change| change.unapproved.reboots);
    change.unapproved.drains = any(|change| change.unapproved.drains);
    Plan {
        pools: once_each(plans().flat_map(|plan| &plan.pools)),
        errors: once_each(plans().flat_map(|plan| &plan.errors)),
        change: Some(change),
        findings: once_each(plans().flat_map(|plan| &plan.findings)),
        unjudged: once_each(plans().flat_map(|plan| &plan.unjudged)),
        ..unchanged
    }
}

/// A sentence for each answer that some cluster has, the worst first.
pub fn headlines(clusters: &[Cluster<Plan>]) -> Vec<String> {
    let names = |is_meant: &dyn Fn(&Plan) -> bool| {
        let names =
            Vec::from_iter(clusters.iter().filter(|it| is_meant(&it.report)).map(|it| &it.name));
        (!names.is_empty()).then(|| statusguard_offline::words::listed(&names))
    };
    let harms = |plan: &Plan| plan.change.as_ref().map(|change| (change.reboots, change.drains));
    let mut lines = Vec::from_iter(
        [
            ("This plan is incomplete for", names(&|plan| Answer::of(plan) == Answer::Incomplete)),
            ("This change is denied in", names(&|plan| plan.denials().next().is_some())),
            (
                "This change reboots nodes in",
                names(&|plan| matches!(harms(plan), Some((Some(true), _)))),
            ),
            (
                "Cannot tell whether this change reboots a node in",
                names(&|plan| matches!(harms(plan), Some((None, _)))),
            ),
            (
                "This change drains nodes, with no reboot, in",
                names(&|plan| harms(plan) == Some((Some(false), Some(true)))),
            ),
        ]
        .into_iter()
        .filter_map(|(start, names)| Some(format!("{start} {}.", names?))),
    );
    if lines.is_empty() {
        lines.push("This change reboots no node.".into());
    }
    lines
}

impl ByCluster<Report> {
    pub fn of_reports(mut clusters: Vec<Cluster<Report>>) -> Self {
        clusters.retain(|Cluster { report, .. }| !report.objects.is_empty() || !report.allowed);
        clusters.sort_by_key(|cluster| cluster.report.allowed);
        let reports = || clusters.iter().map(|cluster| &cluster.report);
        let mut whole = Report {
            allowed: reports().all(|report| report.allowed),
            objects: once_each(reports().flat_map(|report| &report.objects)),
            skipped: reports().map(|report| report.skipped).sum(),
            errors: once_each(reports().flat_map(|report| &report.errors)),
            not_writes: reports().map(|report| report.not_writes).sum(),
            ..Report::default()
        };
        whole.ignored.findings = reports().map(|report| report.ignored.findings).sum();
        once_each(reports().flat_map(|report| &report.unjudged))
            .into_iter()
            .for_each(|it| whole.add_unjudged(it));
        Self { whole, clusters: Some(clusters) }
    }
}

/// A shared base gives each cluster the same.
fn once_each<'a, T: Clone + Serialize + 'a>(all: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|item| seen.insert(serde_json::to_string(item).ok())).cloned().collect()
}
