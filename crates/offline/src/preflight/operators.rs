//! `operator-unhealthy` and `operator-not-upgradeable`.

use semver::Version;
use statusguard::Rule;

use super::condition::Condition;
use super::survey::{Survey, Trouble};
use super::update::current;
use super::words::{argument, few, name};
use crate::cluster::Live;

pub(super) fn inspect(survey: &mut Survey<'_>, version: &Live, to: Option<&str>) {
    survey.needs("ClusterOperator");
    let operators: Vec<_> = survey.dump.of_kind("ClusterOperator").collect();
    for trouble in operators.iter().filter_map(|operator| unhealthy(operator)) {
        survey.report(trouble);
    }
    match to {
        None => note_minor_blocked(survey, version, &operators),
        Some(to) if is_later_minor(version, to) => {
            for trouble in operators.iter().filter_map(|operator| not_upgradeable(operator, to)) {
                survey.report(trouble);
            }
        }
        Some(_) => {}
    }
}

fn unhealthy(operator: &Live) -> Option<Trouble<'_>> {
    let available = Condition::of(operator, "Available");
    let faults = [
        available.filter(|available| available.status() != "True"),
        Condition::with_status(operator, "Degraded", "True"),
    ];
    let silence = available.is_none().then(|| "no Available condition".to_owned());
    let accounts = faults.into_iter().flatten().map(Condition::account);
    let accounts: Vec<_> = silence.into_iter().chain(accounts).collect();
    if accounts.is_empty() {
        return None;
    }
    let own = operator.manifest.name();
    let problem = format!("Operator {} has {}", name(own), accounts.join(", and "));
    let trouble = Trouble::new(Rule::OperatorUnhealthy, operator, "status", problem);
    let remedy = format!("Repair it first: oc describe co {}", argument(own));
    Some(trouble.shown_by(faults[0].or(faults[1])).next(remedy))
}

fn refusal(object: &Live) -> Option<Condition<'_>> {
    Condition::with_status(object, "Upgradeable", "False")
}

fn not_upgradeable<'a>(operator: &'a Live, to: &str) -> Option<Trouble<'a>> {
    let (own, refusal) = (operator.manifest.name(), refusal(operator)?);
    let problem = format!(
        "{} is a later minor, and operator {} has {}",
        name(to),
        name(own),
        refusal.account()
    );
    let trouble = Trouble::new(Rule::OperatorNotUpgradeable, operator, "status", problem);
    let remedy = format!("Do what it asks: oc describe co {}", argument(own));
    Some(trouble.shown_by(Some(refusal)).next(remedy))
}

fn is_later_minor(version: &Live, to: &str) -> bool {
    let minor = |text| Version::parse(text).ok().map(|version| (version.major, version.minor));
    matches!((current(version).and_then(minor), minor(to)), (Some(from), Some(to)) if to > from)
}

/// With no target it is not known whether this matters.
fn note_minor_blocked(survey: &mut Survey<'_>, version: &Live, operators: &[&Live]) {
    let refusing = operators.iter().filter(|operator| refusal(operator).is_some());
    let refusing: Vec<_> = refusing.map(|operator| operator.manifest.name()).collect();
    let why = match refusal(version) {
        _ if !refusing.is_empty() => format!("Upgradeable=False on {}", few(&refusing)),
        Some(refusal) => refusal.state(),
        None => return,
    };
    survey.note(format!("An update to a later minor would be refused: {why}."));
}
