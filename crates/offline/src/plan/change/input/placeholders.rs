//! Which placeholders of a manifest stand between us and an answer.

use serde_json::json;

use super::pairs::Destination;
use super::twins::{Version, substance};
use crate::cluster::{CONFIG, POOL};
use crate::manifests::placeholders::{self, Placeholder, is_secret_reference, key_of};
use crate::manifests::write::{Extent, Write, has_directive};
use crate::plan::change::notes::FILL_IT_IN;
use crate::read::Manifest;
use crate::{Unjudged, node_effects};

/// How much of a manifest is known.
enum Filling {
    Complete,
    /// Only the text of some files or units has what may be placeholders. Two commits can still be
    /// compared by that text, though a cluster has other text there.
    ButForContents(Placeholder),
    Incomplete(Placeholder),
}

pub(super) fn is_template(write: &Write) -> bool {
    write.host.is_none() && !found_in(write).is_empty()
}

fn found_in(write: &Write) -> Vec<Placeholder> {
    let mut found = write.unknown.clone();
    if write.host.is_none() && !write.manifest.is_stored() {
        found.extend(placeholders::in_manifest(&write.manifest));
    }
    found
}

/// Whether an edit can be planned as it is written.
pub(super) enum Legibility {
    Plain,
    /// It cannot, and it changes nothing that decides.
    NoDifference,
    Obscure(Unjudged),
}

pub(super) fn legibility(version: &Version<'_>, destination: Destination) -> Legibility {
    let Version { old, new, write, .. } = *version;
    if !node_effects::is_planned(write.manifest.group(), write.manifest.kind()) {
        return Legibility::Plain;
    }
    let parameters = |write: &Write| write.host.as_ref().and_then(|host| host.parameters);
    let is_filled_alike = old.zip(new).is_none_or(|(old, new)| parameters(old) == parameters(new));
    let is_text_comparable = destination == Destination::Unknown && is_filled_alike;
    let unfilled = new.into_iter().chain(old).find_map(|write| match filling(write) {
        Filling::Complete => None,
        Filling::ButForContents(_) if is_text_comparable => None,
        Filling::ButForContents(found) | Filling::Incomplete(found) => Some((write, found)),
    });
    let is_same = || old.zip(new).is_some_and(|(old, new)| substance(old) == substance(new));
    match unfilled {
        Some(_) if is_filled_alike && is_same() => Legibility::NoDifference,
        Some((write, placeholder)) => Legibility::Obscure(
            Unjudged::of_write(write, format!("its {} has a placeholder", placeholder.field()))
                .at(&write.origin.name, Some(placeholder.line))
                .settled_by(FILL_IT_IN),
        ),
        None => sign_of_a_patch(version, destination).map_or(Legibility::Plain, |sign| {
            let unjudged = Unjudged::of_write(write, sign);
            Legibility::Obscure(unjudged.settled_by("Render it first, with kustomize build."))
        }),
    }
}

/// Why a manifest cannot be planned without the one that it changes.
fn sign_of_a_patch(version: &Version<'_>, destination: Destination) -> Option<&'static str> {
    let Write { manifest, extent, .. } = version.write;
    let trees = || version.old.into_iter().chain(version.new).map(|write| &write.manifest.tree);
    let is_bare_config = (manifest.kind(), *extent, destination)
        == (CONFIG, Extent::Whole, Destination::Unknown)
        && trees().all(|tree| tree.get(&["spec"]).is_none());
    if manifest.name().is_empty() {
        Some("it has no name, so it is a part of some other object")
    } else if trees().any(has_directive) {
        Some("it is a patch with a directive such as $patch")
    } else {
        is_bare_config.then_some("it has no spec, so it may be a patch of some other config")
    }
}

/// Whether a manifest that is no part of the change can stand beside those that are.
pub(super) fn is_known_enough(write: &Write) -> bool {
    !write.manifest.name().is_empty() && !matches!(filling(write), Filling::Incomplete(_))
}

fn filling(write: &Write) -> Filling {
    let manifest = &write.manifest;
    let mut deciding = found_in(write);
    deciding.retain(|placeholder| decides(manifest, placeholder));
    match deciding.iter().find(|placeholder| !is_in_contents(manifest, placeholder)) {
        Some(placeholder) => Filling::Incomplete(placeholder.clone()),
        None => deciding.pop().map_or(Filling::Complete, Filling::ButForContents),
    }
}

fn decides(manifest: &Manifest, placeholder: &Placeholder) -> bool {
    let mut keys = placeholder.path.iter().filter_map(key_of);
    match (keys.next(), keys.next()) {
        (Some("metadata"), Some("annotations")) => manifest.is_node(),
        (Some("metadata"), Some(key)) => matches!(key, "name" | "labels"),
        (Some("spec"), Some("maxUnavailable")) | (Some("status"), _) => false,
        _ => true,
    }
}

fn is_in_contents(manifest: &Manifest, placeholder: &Placeholder) -> bool {
    let text = manifest.tree.at(&placeholder.path).and_then(|value| value.text(&[]));
    manifest.kind() == CONFIG
        && matches!(placeholder.path.last().and_then(key_of), Some("contents" | "source"))
        && text.is_some_and(|text| !is_secret_reference(text))
}

/// As it is sent, but for a limit that is not filled in: that decides the waves, and no reboot.
pub(super) fn sent(write: &Write) -> Manifest {
    let sent = write.sent();
    let is_limit = |placeholder: &Placeholder| placeholder.is_at(&["spec", "maxUnavailable"]);
    if sent.kind() != POOL || !found_in(write).iter().any(is_limit) {
        return sent;
    }
    let mut value = sent.to_value();
    json_patch::merge(&mut value, &json!({"spec": {"maxUnavailable": null}}));
    sent.with_value(&value)
}
