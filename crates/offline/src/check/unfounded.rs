//! Findings that rest on something that the files do not show, and so are not reported.

use statusguard_core::{Finding, PathStep, Rule};

use crate::manifests::placeholders::is_path;
use crate::manifests::write::{Extent, Write};

/// Whether the finding may be due to a value that the object's host fills in.
pub(super) fn rests_on_a_placeholder(write: &Write, finding: &Finding) -> bool {
    let is_unknown = |keys: &[&str]| write.unknown.iter().any(|unknown| unknown.is_at(keys));
    let is_target_unknown =
        ["version", "image"].iter().any(|key| is_unknown(&["spec", "desiredUpdate", key]));
    match finding.rule {
        // The key is wrong, whatever its value.
        Rule::FieldUnknown | Rule::ConfigKeyIgnored => write.unknown.iter().any(|unknown| {
            finding
                .steps()
                .split_last()
                .is_some_and(|(_, parent)| unknown.is_key && unknown.path == parent)
        }),
        Rule::UpdateMismatch if is_target_unknown => true,
        Rule::PoolBaseMissing if write.is_name_unknown() => true,
        Rule::ConfigInvalid
            if is_unknown(&["spec", "kernelType"]) && is_under(finding, "extensions") =>
        {
            true
        }
        _ => write.unknown.iter().any(|unknown| unknown.touches(finding.steps())),
    }
}

fn is_under(finding: &Finding, spec_field: &str) -> bool {
    finding.steps().get(..2).is_some_and(|start| is_path(start, &["spec", spec_field]))
}

/// Whether a fragment, judged as a new object, is blamed for a field that it leaves to others.
pub(super) fn rests_on_an_absent_field(write: &Write, finding: &Finding) -> bool {
    let path = finding.steps();
    // A merge replaces a list whole, so nothing else completes its items.
    let outside_lists = path.iter().take_while(|step| matches!(step, PathStep::Key(_))).count();
    let field = write.manifest.tree.at(&path[..outside_lists]);
    let is_partial = write.extent != Extent::Whole;
    write.is_fragment()
        && match finding.rule {
            _ if finding.assumes_whole_object() => true,
            Rule::UpdateInvalid if is_path(path, &["spec", "desiredUpdate"]) => is_partial,
            Rule::PoolSelectorEmpty if is_partial => field.is_none_or(|field| !field.is_null()),
            Rule::PoolBaseMissing if is_partial => field.is_none_or(|selector| {
                let requirements = selector.items_at(&["matchExpressions"]).len();
                let labels =
                    selector.get(&["matchLabels"]).map_or(&[][..], |labels| labels.members());
                !selector.is_null()
                    && requirements == 0
                    && labels.iter().all(|(_, value)| value.is_null())
            }),
            _ => field.is_none(),
        }
}

/// Whether the finding says that no pool at all selects something.
pub(super) fn needs_every_pool(finding: &Finding) -> bool {
    matches!(finding.rule, Rule::ConfigUnselected | Rule::NodeUnmanaged)
        && !finding.assumes_whole_object()
}
