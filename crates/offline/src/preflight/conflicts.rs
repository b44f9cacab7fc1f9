//! What the stored sources of configs do to each other. An audit looks at one object alone.

use statusguard::in_context::{Context, review_in};
use statusguard::{Kind, Rule};

use super::stored::creation_by;
use super::survey::Survey;
use crate::cluster::lookup::Snapshot;

pub(super) fn inspect(survey: &mut Survey<'_>) {
    as_if_created(survey, Kind::KubeletConfig, Rule::KubeletConfigOverridden);
}

/// Reports what a rule would say if each object of the kind were created beside the others.
fn as_if_created(survey: &mut Survey<'_>, kind: Kind, rule: Rule) {
    let dump = survey.dump;
    let snapshot = Snapshot::new(dump, dump);
    let context = Context { lookup: Some(&snapshot.as_it_is()), release: dump.release() };
    for source in dump.list(kind.group(), kind.name()) {
        let review = review_in(&creation_by("user", source), survey.settings, context);
        for finding in review.verdict.findings.iter().filter(|finding| finding.rule == rule) {
            survey.report(survey.adopted(source, finding));
        }
    }
}
