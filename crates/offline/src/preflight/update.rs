//! The update that is asked about, and `update-in-progress`: the cluster that it starts from has
//! not settled since its last one.

use semver::Version;
use statusguard_core::Rule;

use super::checklist::{Checklist, FindingId};
use super::options::Target;
use crate::cluster::{Condition, Live};
use crate::draft::Draft;
use crate::plan::ClusterUpdate;
use crate::plan::update::under_way;
use crate::read::Tree;
use crate::words::{counted, few, name, quote, since};
use crate::{Dump, InputError};

pub(super) struct Update<'a> {
    pub cluster_version: &'a Live,
    /// `None` if the status gives no version that can be read.
    pub from: Option<Version>,
    /// `None` is any update.
    pub to: Option<Version>,
    /// The target as it is told: only its minor, if none of that minor is offered.
    pub asked: Option<String>,
}

impl<'a> Update<'a> {
    pub fn of(dump: &'a Dump, target: Option<Target>) -> Result<Self, InputError> {
        let cluster_version = cluster_version(dump)?;
        let mut update = Self { cluster_version, from: None, to: None, asked: None };
        update.from = update.current().and_then(|text| Version::parse(text).ok());
        let resolved = target.map(|target| update.resolve(target));
        (update.to, update.asked) = resolved.unzip();
        Ok(update)
    }

    /// For a minor, a recommended update comes before a newer one that is not.
    fn resolve(&self, target: Target) -> (Version, String) {
        let minor = match target {
            Target::Exact(version) => return (version.clone(), version.to_string()),
            Target::NewestOf(minor) => minor,
        };
        let is_of_minor = |it: &Version| (it.major, it.minor) == (minor.major, minor.minor);
        let newest = |releases: Vec<&Tree>| {
            let versions =
                releases.into_iter().filter_map(|it| it.text(&["version"])?.parse().ok());
            versions.filter(is_of_minor).max()
        };
        let conditional = self.conditional().iter().filter_map(|offer| offer.get(&["release"]));
        match newest(self.available().iter().collect()).or_else(|| newest(conditional.collect())) {
            Some(version) => (version.clone(), version.to_string()),
            None => {
                let patch = self.from.iter().filter(|it| is_of_minor(it)).map(|it| it.patch);
                let patch = patch.max().map_or(0, |patch| patch.saturating_add(1));
                let told = format!("{}.{}", minor.major, minor.minor);
                (Version::new(minor.major, minor.minor, patch), told)
            }
        }
    }

    pub fn available(&self) -> &'a [Tree] {
        self.tree().items_at(&["status", "availableUpdates"])
    }

    pub fn conditional(&self) -> &'a [Tree] {
        self.tree().items_at(&["status", "conditionalUpdates"])
    }

    pub fn tree(&self) -> &'a Tree {
        &self.cluster_version.manifest.tree
    }

    /// The version that the cluster is at, or on its way to.
    pub fn current(&self) -> Option<&'a str> {
        self.tree().text(&["status", "desired", "version"])
    }

    pub fn condition(&self, type_: &str, status: &str) -> Option<Condition<'a>> {
        Condition::with_status(self.cluster_version, type_, status)
    }

    pub fn is_to_later_minor(&self) -> bool {
        let ends = self.from.as_ref().zip(self.to.as_ref());
        ends.is_some_and(|(from, to)| (to.major, to.minor) > (from.major, from.minor))
    }
}

/// The operator reads only the one named `version`.
fn cluster_version(dump: &Dump) -> Result<&Live, InputError> {
    let all = || dump.of_kind("ClusterVersion");
    let hint = "give the output of oc get clusterversion,co,mcp,nodes -o yaml";
    let Some(live) = all().find(|live| live.manifest.name() == "version").or(all().next()) else {
        return Err(InputError::new("the input", format_args!("has no ClusterVersion; {hint}")));
    };
    if live.manifest.tree.get(&["status"]).is_none_or(|status| status.members().is_empty()) {
        return Err(live.error(&[], format_args!("has no status, so it tells nothing; {hint}")));
    }
    Ok(live)
}

pub(super) fn inspect(list: &mut Checklist<'_>, update: &Update<'_>) {
    let [progressing, failing, invalid] =
        ["Progressing", "Failing", "Invalid"].map(|type_| update.condition(type_, "True"));
    let Some(first) = progressing.or(failing).or(invalid) else { return };
    let mut sentences = Vec::new();
    let mut behind = Vec::new();
    if let Some((progressing, running)) = progressing.zip(under_way(list.dump)) {
        let title = title(&running, update);
        sentences.push(format!("{title} has been under way{}", since(progressing.since())));
        behind = running.to.map(|to| operators_behind(list.dump, &to)).unwrap_or_default();
        if !behind.is_empty() {
            let operators = counted(list.dump.of_kind("ClusterOperator").count(), "operator");
            sentences.push(format!("Still behind, of {operators}: {}", few(&behind)));
        }
        if !progressing.message().is_empty() {
            sentences.push(format!("It says {}", quote(progressing.message())));
        }
    } else if let Some(current) = update.current() {
        sentences.push(format!("The cluster has not settled at {}", name(current)));
    }
    let faults = [failing, invalid].into_iter().flatten();
    sentences.extend(faults.map(|fault| format!("It has {}", fault.account())));
    let (purpose, command) = match (failing, invalid) {
        (_, Some(_)) => ("Correct the field that it names", "oc edit clusterversion version"),
        (Some(_), _) => ("Repair what it names, and follow it", "oc adm upgrade"),
        _ => ("Let that update finish, and follow it", "oc adm upgrade"),
    };
    // An update that is under way is a fact of its own, whatever holds it up.
    let cause = failing.filter(|_| progressing.or(invalid).is_none());
    let cause = cause.and_then(|failing| operator_named_by(list, failing));
    let draft =
        Draft::new(Rule::UpdateInProgress, update.cluster_version, "status", sentences.join(". "));
    let draft = draft.shown_by(Some(first)).affecting(behind).repeating(cause);
    list.report(draft.next(purpose, command));
}

/// The version operator writes, for one, "Cluster operators etcd, kube-apiserver are degraded".
fn operator_named_by(list: &Checklist<'_>, failing: Condition<'_>) -> Option<FindingId> {
    if !failing.reason().starts_with("ClusterOperator") {
        return None;
    }
    let is_named =
        |operator: &str| failing.message().split([' ', ',']).any(|word| word == operator);
    list.blocker(|found| {
        found.finding.rule == Rule::OperatorUnhealthy && is_named(&found.subject.name)
    })
}

fn operators_behind<'a>(dump: &'a Dump, target: &str) -> Vec<&'a str> {
    let is_behind = |operator: &&Live| {
        let mut own = operator.manifest.tree.items_at(&["status", "versions"]).iter();
        !own.any(|v| v.text(&["name"]) == Some("operator") && v.text(&["version"]) == Some(target))
    };
    let operators = dump.of_kind("ClusterOperator");
    operators.filter(is_behind).map(|operator| operator.manifest.name()).collect()
}

fn title(running: &ClusterUpdate, update: &Update<'_>) -> String {
    let history = update.tree().items_at(&["status", "history"]);
    let is_partial = |place: usize| {
        history.get(place).and_then(|entry| entry.text(&["state"])) == Some("Partial")
    };
    match (running.from.as_deref().map(name), running.to.as_deref().map(name)) {
        (Some(from), Some(to)) if from != to => {
            let unfinished =
                if is_partial(0) && is_partial(1) { " (which never completed)" } else { "" };
            format!("An update from {from}{unfinished} to {to}")
        }
        (Some(_), Some(to)) if is_partial(0) => format!("A move to another image of {to}"),
        (_, Some(to)) => format!("The work towards {to}"),
        (_, None) => "An update".to_owned(),
    }
}
