//! What the stored sources of configs do to each other. An audit looks at one object alone.

use statusguard_core::in_context::{Context, review_in};
use statusguard_core::source::registries::conflicts;
use statusguard_core::{Finding, Kind, Rule};

use super::stored::creation_by;
use super::survey::Survey;
use super::trouble::Trouble;
use crate::cluster::MirrorSets;
use crate::cluster::lookup::Snapshot;

pub(super) fn inspect(survey: &mut Survey<'_>) {
    // The rule also warns of a write to a hidden one, which would tell of each pair twice.
    as_if_created(survey, Kind::KubeletConfig, |finding| {
        finding.rule == Rule::KubeletConfigOverridden && finding.assumes_whole_object()
    });
    as_if_created(survey, Kind::Image, |finding| finding.rule == Rule::RegistryReleaseBlocked);
    mirror_conflicts(survey);
}

/// Reports what the rules would say if each object of the kind were created beside the others.
fn as_if_created(survey: &mut Survey<'_>, kind: Kind, is_wanted: fn(&Finding) -> bool) {
    let dump = survey.dump;
    let snapshot = Snapshot::of(dump);
    let context = Context { lookup: Some(&snapshot.as_it_is()), release: dump.release() };
    for source in dump.list(kind.group(), kind.name()) {
        let review = review_in(&creation_by("user", source), survey.settings, context);
        for finding in review.verdict.findings.iter().filter(|finding| is_wanted(finding)) {
            survey.report(survey.adopted(source, finding));
        }
    }
}

fn mirror_conflicts(survey: &mut Survey<'_>) {
    let mirror_sets = MirrorSets::of(survey.dump);
    let (objects, sets) = mirror_sets.read();
    for conflict in conflicts(&sets) {
        let problem = format!("{}, so no registry setting reaches a node", conflict.problem(&sets));
        let trouble =
            Trouble::new(Rule::RegistryMirrorConflict, objects[conflict.set()], "", problem);
        let advice = "Give the source one policy. That releases the edits that were held back, which may drain nodes.";
        survey.report(Trouble { path: conflict.path(&sets), ..trouble.advise(advice) });
    }
}
