//! The rule on the FeatureGate.

use crate::catalogue::finding::Fault;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::request::Action;
use crate::{Rule, change};

/// The API server lets no write change one of these again.
const IRREVERSIBLE: [&str; 3] = ["TechPreviewNoUpgrade", "DevPreviewNoUpgrade", "CustomNoUpgrade"];

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    checks.run(Rule::ChangeIrreversible, || turns_on_for_good(write));
}

fn turns_on_for_good(write: &Inspection<'_>) -> Option<Fault> {
    // The operators read no other, and a fragment may have no name.
    let is_read = matches!(&*write.name(), "cluster" | "");
    if !is_read || !matches!(write.action, Action::Create | Action::Update) {
        return None;
    }
    let [stored, sent] = [write.stored, write.sent].map(|gate| {
        let name = gate.spec.get("featureSet").as_str()?;
        IRREVERSIBLE.into_iter().find(|irreversible| *irreversible == name)
    });
    let set = sent.filter(|_| stored.is_none())?;
    change::approval(write).is_none().then(|| {
        let problem = format!(
            "spec.featureSet would turn on {set}, which can never be turned off and ends minor updates"
        );
        Fault::new("spec.featureSet", problem)
    })
}
