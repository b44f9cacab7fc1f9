//! `conditions-invalid`: a fault of form that the stored conditions did not have.

use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::json::Path;
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::request::ConditionViews;
use crate::wording::path::Dotted;
use crate::wording::text::Quoted;

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    if write.keeps_status() {
        checks.run(Rule::ConditionsInvalid, || invalid(write));
    }
}

fn invalid(write: &Inspection<'_>) -> Vec<Fault> {
    let (stored, sent) =
        (write.stored.status.get("conditions"), write.sent.status.get("conditions"));
    // Seeing that one list is sound costs less than comparing two.
    let is_untouched = write.action.is_update() && stored.is_identical(sent);
    if is_untouched || write.sent_conditions().are_sound() {
        return Vec::new();
    }
    let Some(change) = write.change(stored, sent) else {
        return Vec::new();
    };
    let after = ConditionViews::read(&write.read, change.after);
    let before = ConditionViews::read(&write.read, change.before);
    new_repeat(&before, &after).into_iter().chain(new_bad_status(&before, &after)).collect()
}

fn new_repeat(before: &ConditionViews<'_>, after: &ConditionViews<'_>) -> Option<Fault> {
    let repeat = after.repeats().find(|repeat| !before.repeats_type_of(repeat))?;
    let path = Path::from("status.conditions").index(repeat.index).key("type");
    let problem = format!("{} repeats {}", Dotted(&path), Quoted(repeat.parts().0));
    Some(Fault::new(path, problem))
}

fn new_bad_status(before: &ConditionViews<'_>, after: &ConditionViews<'_>) -> Option<Fault> {
    let bad = after.invalid().find(|bad| !before.contains(bad))?;
    let path = Path::from("status.conditions").index(bad.index).key("status");
    let (type_, status) = bad.parts();
    let problem = format!("{} is {} for {}", Dotted(&path), Quoted(status), Quoted(type_));
    Some(Fault::new(path, problem))
}
