//! Files that parse, but whose object cannot be judged as it is written.

use serde_json::Value;
use statusguard_core::Kind;

use crate::manifests::placeholders::{self, Placeholder};
use crate::manifests::write::Write;
use crate::{InputError, Source};

pub(super) enum Obstacle {
    Fault(InputError),
    Template(InputError),
}

/// Why a write is not judged.
pub(super) fn obstacle(source: &Source, write: &Write) -> Option<Obstacle> {
    let manifest = &write.manifest;
    if let Some(version) = manifest.tree.get(&["spec", "desiredUpdate", "version"])
        && let Some(Value::Number(number)) = version.scalar()
        && manifest.guarded_kind() == Some(Kind::ClusterVersion)
    {
        let message = format!(
            "spec.desiredUpdate.version is unquoted, so it reads as the number {number}; write all three parts in quotes, such as \"4.20.0\""
        );
        return Some(Obstacle::Fault(source.error(version.line, message)));
    }
    // A dump is what it is, and a host fills in its own objects.
    if manifest.is_stored() || write.host.is_some() {
        return None;
    }
    // In a file that the user vouches for, a variable that was left in a data URL is the
    // operator's to refuse, and `config-invalid` says so.
    let is_template =
        |found: &Placeholder| !source.is_named() || !found.is_variable_in_url(manifest);
    let placeholder = placeholders::in_manifest(manifest).into_iter().find(is_template)?;
    let message = format!(
        "has an unrendered template in {}; render it first, as with helm template or envsubst",
        placeholder.field()
    );
    Some(Obstacle::Template(source.error(placeholder.line, message)))
}

/// Whether it is a status to compare with, as the inputs of fleet policies are. Nobody creates an
/// object with no name, or a pool or a ClusterVersion with no spec.
pub(super) fn is_status_pattern(write: &Write) -> bool {
    let manifest = &write.manifest;
    let needs_spec =
        matches!(manifest.guarded_kind(), Some(Kind::MachineConfigPool | Kind::ClusterVersion));
    !manifest.is_stored()
        && write.host.is_none()
        && manifest.has_status()
        && manifest.tree.get(&["spec"]).is_none()
        && (needs_spec || manifest.name().is_empty())
}
