//! `update-breaks-config` and `config-pins-image`: the stored configs, seen from the target.

use serde_json::json;
use statusguard_core::config::MachineConfig;
use statusguard_core::in_context::{Context, review_in};
use statusguard_core::selector::Selector;
use statusguard_core::{Finding, Level, Release, Rule, Settings};

use super::NextStep;
use super::order::Stage;
use super::stored::audit_of;
use super::survey::Survey;
use super::trouble::Trouble;
use super::update::Update;
use super::words::{argument, name};
use crate::cluster::Live;
use crate::node_effects::SOURCES;
use crate::read::Tree;
use crate::{Dump, Unjudged};

const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

pub(super) fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    let dump = survey.dump;
    let step = Step::of(survey, update);
    let sees_every_pool = survey.sees_every("MachineConfigPool");
    for live in dump.of_kind("MachineConfig") {
        let Some(config) = metadata_of(live).filter(is_users) else { continue };
        let stale = config.is_copy_of_generated().then(|| stale_copy(live));
        let refused = step.iter().flat_map(|step| step.newly_refused(live));
        for trouble in stale.into_iter().chain(refused).chain(pinned_image(live)) {
            let is_idle = sees_every_pool && !may_be_selected(dump, &config);
            let trouble = if is_idle { harmless(trouble) } else { trouble };
            survey.report(trouble.at_stage(Stage::Ahead));
        }
    }
    for source in SOURCES.iter().flat_map(|kind| dump.list(kind.group(), kind.name())) {
        for trouble in step.iter().flat_map(|step| step.newly_refused(source)) {
            survey.report(trouble.at_stage(Stage::Ahead));
        }
    }
}

/// From one release to another, whose rules may differ.
struct Step {
    from: Option<Release>,
    to: Release,
}

impl Step {
    fn of(survey: &mut Survey<'_>, update: &Update<'_>) -> Option<Self> {
        let to = update.to.as_ref().filter(|_| update.is_to_later_minor())?.to_string();
        let known = to.parse().ok().filter(|release: &Release| release.is_known());
        if known.is_none() {
            let subject = format!("Whether {} takes the stored configs", name(&to));
            let reason = "this statusguard does not know that release";
            survey.record(&["MachineConfig"], Unjudged::new(subject, reason));
        }
        Some(Self { from: survey.dump.release(), to: known? })
    }

    /// What is refused today is a finding of its own rule.
    fn newly_refused<'a>(&self, live: &'a Live) -> Vec<Trouble<'a>> {
        let request = audit_of(live);
        let later = refusals(&request, Some(self.to));
        if later.is_empty() || !refusals(&request, self.from).is_empty() {
            return Vec::new();
        }
        let trouble = |refusal: &Finding| {
            let (kind, to, why) = (live.manifest.kind(), self.to, refusal.problem());
            let problem = format!("This {kind} is accepted now, and {to} will refuse it: {why}");
            let advice = format!(
                "{} Do so before the update; the change may reboot its pools.",
                refusal.remedy()
            );
            Trouble {
                path: refusal.steps().to_vec(),
                next: NextStep::advice(advice),
                ..Trouble::new(Rule::UpdateBreaksConfig, live, "", problem)
            }
        };
        later.iter().map(trouble).collect()
    }
}

/// The release decides this, so the user's levels for those rules have no say.
fn refusals(request: &[u8], release: Option<Release>) -> Vec<Finding> {
    let review = review_in(request, &Settings::default(), Context { lookup: None, release });
    review.verdict.findings.into_iter().filter(|finding| finding.level == Level::Deny).collect()
}

/// The operator writes every other config anew for the target.
fn is_users(config: &MachineConfig) -> bool {
    let is_stamped = config.metadata.annotations.iter().any(|all| all.contains_key(GENERATED_BY));
    config.is_copy_of_generated() || !(is_stamped || config.is_rendered())
}

fn stale_copy(live: &Live) -> Trouble<'_> {
    let own = live.manifest.name();
    let problem = format!(
        "MachineConfig {} has the annotation generated-by-controller-version, but the operator does not generate it. The next operator would wait for ever to see it regenerated, and its pool would not render",
        name(own)
    );
    Trouble::new(Rule::UpdateBreaksConfig, live, "metadata.annotations", problem).next(
        "Remove the annotation, which changes nothing on a node",
        format!("oc annotate mc {} {GENERATED_BY}-", argument(own)),
    )
}

fn pinned_image(live: &Live) -> Option<Trouble<'_>> {
    live.manifest.tree.text(&["spec", "osImageURL"])?;
    let problem = format!(
        "MachineConfig {} sets osImageURL, so its nodes will not get the new operating system",
        name(live.manifest.name())
    );
    Some(Trouble::new(Rule::ConfigPinsImage, live, "spec.osImageURL", problem))
}

fn harmless(mut trouble: Trouble<'_>) -> Trouble<'_> {
    trouble.problem += ". No pool selects it today";
    trouble.only_warning()
}

/// The config without its spec, which can be large, and may be faulty.
fn metadata_of(live: &Live) -> Option<MachineConfig> {
    let metadata = live.manifest.tree.get(&["metadata"]).map(Tree::to_value);
    serde_json::from_value(json!({"metadata": metadata})).ok()
}

fn may_be_selected(dump: &Dump, config: &MachineConfig) -> bool {
    let label = |key: &str| config.metadata.labels.as_ref()?.get(key);
    let may_select = |pool: &Live| {
        let selector = pool.manifest.tree.get(&["spec", "machineConfigSelector"]);
        let selector = selector.and_then(|tree| serde_json::from_value(tree.to_value()).ok());
        selector.as_ref().and_then(Selector::of).is_none_or(|it| it.matches(label))
    };
    dump.of_kind("MachineConfigPool").any(may_select)
}
