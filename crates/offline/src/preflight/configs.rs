//! `update-breaks-config` and `config-pins-image`: the stored configs, seen from the target.

use statusguard_core::config::is_generated_name;
use statusguard_core::in_context::{Context, review_in};
use statusguard_core::model::kinds::SOURCES;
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
use crate::{Dump, Unjudged};

const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

pub(super) fn inspect(survey: &mut Survey<'_>, update: &Update<'_>) {
    let dump = survey.dump;
    let step = Step::of(survey, update);
    let sees_every_pool = survey.sees_every("MachineConfigPool");
    for live in dump.of_kind("MachineConfig") {
        let is_stamped =
            live.manifest.tree.text(&["metadata", "annotations", GENERATED_BY]).is_some();
        // The operator writes these anew for the target.
        if live.is_rendered_config() || (is_stamped && is_generated_name(live.manifest.name())) {
            continue;
        }
        let stale = is_stamped.then(|| stale_copy(live));
        let refused = step.iter().flat_map(|step| step.newly_refused(live));
        for trouble in stale.into_iter().chain(refused).chain(pinned_image(live)) {
            let is_idle = sees_every_pool && !may_be_selected(dump, live);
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

fn may_be_selected(dump: &Dump, config: &Live) -> bool {
    let label = |key: &str| config.manifest.label(key);
    let may_select = |pool: &Live| {
        let selector = pool.manifest.tree.get(&["spec", "machineConfigSelector"]);
        let selector = selector.and_then(|tree| serde_json::from_value(tree.to_value()).ok());
        selector.as_ref().and_then(Selector::of).is_none_or(|it| it.matches(label))
    };
    dump.of_kind("MachineConfigPool").any(may_select)
}
