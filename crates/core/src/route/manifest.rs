//! Tells a status that came along in a manifest from one that the writer set on purpose.

use crate::json::{Comparison, Json, Omitted, Path};
use crate::judging::inspection::Inspection;

pub(super) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Whether the sent value at `path` came from an applied manifest.
pub(crate) fn came_from_manifest(write: &Inspection<'_>, path: &Path<'_>) -> bool {
    is_applied_on_the_server(write) || is_in_last_applied(write, path)
}

fn is_applied_on_the_server(write: &Inspection<'_>) -> bool {
    let own = write.option("fieldManager");
    let mut entries = write.sent.metadata.get("managedFields").records(["manager", "operation"]);
    entries.any(|entry| {
        let [manager, operation] = entry.unwrap_or_default().map(Json::as_str);
        operation.as_deref() == Some("Apply") && manager.as_ref() == Some(&own)
    })
}

fn is_in_last_applied(write: &Inspection<'_>, path: &Path<'_>) -> bool {
    let [annotation] = write.sent.metadata.get("annotations").pick([LAST_APPLIED]);
    let text = annotation.as_str().unwrap_or_default();
    let applied = path.value_in(Json::parse(&text).unwrap_or_default());
    // The server may have added defaults to what the manifest has.
    !applied.is_null()
        && Comparison::of(path.value_in(write.sent.json), applied, Omitted::AsksNothing).is_same()
}
