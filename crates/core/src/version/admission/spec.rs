//! The rules on the rest of a ClusterVersion's spec.

use std::collections::HashSet;

use crate::Rule;
use crate::inspection::Inspection;
use crate::json::Json;
use crate::text::Quoted;

pub(super) fn overrides(write: &mut Inspection<'_>) -> Option<()> {
    let (stored, sent) = write.spec_change("overrides")?;
    let before: HashSet<String> = unmanaged(write, stored).into_iter().map(|(_, id)| id).collect();
    let (index, object) =
        unmanaged(write, sent).into_iter().find(|(_, id)| !before.contains(id))?;
    let path = format!("spec.overrides[{index}].unmanaged");
    let problem = format!("{path} is true for {}, which blocks minor updates", Quoted(&object));
    write.report(Rule::VersionOverrides, &path, problem);
    Some(())
}

/// The index of each override that is switched on, and the object that it names.
fn unmanaged<'a>(write: &mut Inspection<'a>, overrides: Json<'a>) -> Vec<(usize, String)> {
    let keys = ["unmanaged", "kind", "group", "namespace", "name"];
    let records = write.records(overrides, keys, |write, index, [unmanaged, object @ ..]| {
        write.flag(unmanaged)?.then(|| {
            let [kind, group, namespace, name] = object.map(|f| f.as_str().unwrap_or_default());
            let dot = if group.is_empty() { "" } else { "." };
            (index, format!("{kind}{dot}{group} {namespace}/{name}"))
        })
    });
    records.readable
}

pub(super) fn cluster_id(write: &mut Inspection<'_>) -> Option<()> {
    let (_, sent) = write.spec_change("clusterID")?;
    let id = write.text(sent).filter(|id| !id.is_empty() && !is_random_uuid(id))?;
    let problem = format!("spec.clusterID is {}, not a version 4 UUID", Quoted(&id));
    write.report(Rule::VersionClusterId, "spec.clusterID", problem);
    Some(())
}

fn is_random_uuid(text: &str) -> bool {
    const FORM: &[u8] = b"xxxxxxxx-xxxx-4xxx-Vxxx-xxxxxxxxxxxx";
    text.len() == FORM.len()
        && text.bytes().zip(FORM).all(|(byte, form)| match form {
            b'x' => byte.is_ascii_hexdigit(),
            b'V' => b"89abAB".contains(&byte),
            _ => byte == *form,
        })
}
