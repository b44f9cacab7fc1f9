//! `operator-unhealthy` and `operator-not-upgradeable`.

use std::collections::HashMap;

use semver::Version;
use statusguard_core::Rule;

use super::checklist::{Checklist, FindingId};
use super::update::Update;
use crate::cluster::{Condition, Live};
use crate::draft::Draft;
use crate::words::{argument, few, name};

/// The other operators rest on these, roughly in this order, so these are repaired first.
const FOUNDATIONS: [&str; 9] = [
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "network",
    "dns",
    "machine-config",
    "openshift-apiserver",
    "ingress",
];

pub(super) fn inspect(list: &mut Checklist<'_>, update: &Update<'_>) {
    let mut operators = Vec::from_iter(list.dump.of_kind("ClusterOperator"));
    operators.sort_by_key(|operator| {
        let place = FOUNDATIONS.iter().position(|name| *name == operator.manifest.name());
        place.unwrap_or(FOUNDATIONS.len())
    });
    let mut complaints = Complaints::default();
    for operator in &operators {
        unhealthy(list, operator, &mut complaints);
    }
    match &update.to {
        None => note_minor_blocked(list, update, &operators),
        Some(to) if update.is_to_later_minor() => {
            operators.iter().for_each(|operator| not_upgradeable(list, operator, to));
        }
        Some(_) => {}
    }
}

/// Each line of the operators' messages, with the first blocker that had it.
type Complaints<'a> = HashMap<&'a str, FindingId>;

fn unhealthy<'a>(list: &mut Checklist<'_>, operator: &'a Live, complaints: &mut Complaints<'a>) {
    let available = Condition::of(operator, "Available");
    let faults = [
        available.filter(|available| available.status() != "True"),
        Condition::of(operator, "Degraded").filter(|degraded| degraded.status() != "False"),
    ];
    let faults = Vec::from_iter(faults.into_iter().flatten());
    let silence = available.is_none().then(|| "no Available condition".to_owned());
    let accounts = Vec::from_iter(silence.into_iter().chain(faults.iter().map(|f| f.account())));
    if accounts.is_empty() {
        return;
    }
    let cause = match faults[..] {
        [only] if available.is_some() => {
            pool_behind(list, only).or_else(|| earlier_complaint(complaints, only))
        }
        _ => None,
    };
    let own = operator.manifest.name();
    let problem = format!("Operator {} has {}", name(own), accounts.join(", and "));
    let draft = Draft::new(Rule::OperatorUnhealthy, operator, "status", problem)
        .shown_by(faults.first().copied())
        .repeating(cause)
        .next("Repair what it names", format!("oc describe co {}", argument(own)));
    if let Some(id) = list.report(draft) {
        for line in faults.iter().flat_map(|fault| fault.message().lines()) {
            complaints.entry(line).or_insert(id);
        }
    }
}

/// The blocker of a pool that an operator's condition only passes on.
fn pool_behind(list: &Checklist<'_>, condition: Condition<'_>) -> Option<FindingId> {
    let of_master =
        |rule| list.blocker(|found| found.finding.rule == rule && found.subject.name == "master");
    match condition.reason() {
        "RequiredPoolsFailed" => (list.blocker_of(Rule::PoolDegraded))
            .or_else(|| of_master(Rule::PoolStalled))
            .or_else(|| of_master(Rule::PoolPaused)),
        "DegradedPool" => list.blocker_of(Rule::PoolDegraded),
        "NodeController_MasterNodesReady" => of_master(Rule::PoolStalled),
        _ => None,
    }
}

/// The blocker of another operator, if others have said every line of this message.
fn earlier_complaint(complaints: &Complaints<'_>, fault: Condition<'_>) -> Option<FindingId> {
    let earlier = fault.message().lines().map(|line| complaints.get(line).copied());
    earlier.collect::<Option<Vec<_>>>()?.first().copied()
}

fn refusal(operator: &Live) -> Option<Condition<'_>> {
    Condition::with_status(operator, "Upgradeable", "False")
}

fn not_upgradeable(list: &mut Checklist<'_>, operator: &Live, to: &Version) {
    let Some(refusal) = refusal(operator) else { return };
    let (own, to) = (operator.manifest.name(), name(&to.to_string()));
    let problem =
        format!("{to} is a later minor, and operator {} has {}", name(own), refusal.account());
    let draft = Draft::new(Rule::OperatorNotUpgradeable, operator, "status", problem)
        .shown_by(Some(refusal))
        .repeating(pool_behind(list, refusal))
        .next("Resolve what it names", format!("oc describe co {}", argument(own)));
    list.report(draft);
}

/// With no target it is not known whether this matters.
fn note_minor_blocked(list: &mut Checklist<'_>, update: &Update<'_>, operators: &[&Live]) {
    let refusing = operators.iter().filter(|operator| refusal(operator).is_some());
    let refusing = Vec::from_iter(refusing.map(|operator| operator.manifest.name()));
    let why = match update.condition("Upgradeable", "False") {
        _ if !refusing.is_empty() => format!("Upgradeable=False on {}", few(&refusing)),
        Some(refusal) => refusal.account(),
        None => return,
    };
    list.note(format!("An update to a later minor would be refused: {why}."));
}
