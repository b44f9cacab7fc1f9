//! Whether an edit can be followed to the nodes as it is written.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use statusguard_core::Kind;
use statusguard_core::model::kinds::{self, FILL_IT_IN};

use super::edits::Version;
use super::{Action, Edit, rows};
use crate::Unjudged;
use crate::cluster::{CONFIG, POOL};
use crate::manifests::placeholders::{self, Placeholder, is_secret_reference, key_of};
use crate::manifests::write::{Extent, Write, has_directive};
use crate::read::{Manifest, digest};

const ONE_AT_A_TIME: &str = "Plan the rendered manifests of one cluster at a time.";

pub(crate) enum Clarity {
    Clear,
    /// It cannot be followed, and it changes nothing that decides.
    Moot,
    Unclear(Unjudged),
}

/// What the new manifests are compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Against {
    /// The one cluster of a dump, which has every placeholder filled in.
    Cluster,
    /// Earlier manifests, which may be for many clusters.
    Manifests,
}

/// How much of a manifest is known.
enum Filling {
    Complete,
    /// Only the text of some files or units has what may be placeholders. Two commits can still be
    /// compared by that text, though a cluster has other text there.
    ButForContents(Placeholder),
    Incomplete(Placeholder),
}

fn found_in(write: &Write) -> Vec<Placeholder> {
    let mut found = write.unknown.clone();
    if write.host.is_none() && !write.manifest.is_stored() {
        found.extend(placeholders::in_manifest(&write.manifest));
    }
    found
}

pub(super) fn clarity(version: &Version<'_>, against: Against) -> Clarity {
    let Version { old, new, written, .. } = *version;
    if !kinds::is_modelled(written.manifest.group(), written.manifest.kind()) {
        return Clarity::Clear;
    }
    let parameters = |write: &Write| write.host.as_ref().and_then(|host| host.parameters);
    let is_filled_alike = old.zip(new).is_none_or(|(old, new)| parameters(old) == parameters(new));
    let is_text_comparable = against == Against::Manifests && is_filled_alike;
    let unfilled = new.into_iter().chain(old).find_map(|write| match filling(write) {
        Filling::Complete => None,
        Filling::ButForContents(_) if is_text_comparable => None,
        Filling::ButForContents(found) | Filling::Incomplete(found) => Some((write, found)),
    });
    let is_same = || old.zip(new).is_some_and(|(old, new)| substance(old) == substance(new));
    match unfilled {
        Some(_) if is_filled_alike && is_same() => Clarity::Moot,
        Some((write, placeholder)) => Clarity::Unclear(
            Unjudged::of_write(write, format!("its {} has a placeholder", placeholder.field()))
                .at(&write.origin.name, Some(placeholder.line))
                .settled_by(FILL_IT_IN),
        ),
        None => sign_of_a_patch(version, against).map_or(Clarity::Clear, |sign| {
            let unjudged = Unjudged::of_write(written, sign);
            Clarity::Unclear(unjudged.settled_by("Render it first, with kustomize build."))
        }),
    }
}

/// A fragment of a source may leave its selector to an object that only the cluster has.
pub(super) fn of_fragment(edit: &Edit<'_>, against: Against) -> Option<Clarity> {
    let Action::Write(new) = &edit.action else { return None };
    let is_source =
        matches!(new.guarded_kind(), Some(Kind::KubeletConfig | Kind::ContainerRuntimeConfig));
    let is_unaimed = is_source
        && against == Against::Manifests
        && edit.written.extent != Extent::Whole
        && new.tree.get(&["spec", "machineConfigPoolSelector"]).is_none();
    let [old, new] =
        [edit.old.as_ref(), Some(new)].map(|it| digest(&it.and_then(|it| it.tree.get(&["spec"]))));
    let reason = "it is a part of an object, and does not show which pools that selects";
    (is_unaimed && old != new).then(|| {
        let remedy = "Plan it against a dump, or with --live.";
        Clarity::Unclear(Unjudged::of_write(edit.written, reason).settled_by(remedy))
    })
}

/// For a manifest that is like none of the several that it may have been.
pub(super) fn of_ambiguous(write: &Write) -> Clarity {
    let reason = "the base has it in several files that differ, and none is clearly its own";
    if may_matter(write) {
        Clarity::Unclear(Unjudged::of_write(write, reason).settled_by(ONE_AT_A_TIME))
    } else {
        Clarity::Moot
    }
}

/// By place, the changed versions of an object that the manifests have twice, and that disagree: which
/// a cluster gets is a matter of order. With no dump, two that each have a partner are for two clusters.
pub(super) fn conflicts(versions: &[Version<'_>], against: Against) -> BTreeMap<usize, Clarity> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (at, version) in versions.iter().enumerate() {
        let partner = version.old.filter(|_| against == Against::Manifests).map(std::ptr::from_ref);
        let Write { manifest, extent, host, .. } = &**version.written;
        let host = host.as_ref().filter(|it| against == Against::Manifests || it.is_for_node_pools);
        let key =
            (manifest.identity(), *extent == Extent::Whole, partner, host.map(|it| &it.identity));
        groups.entry(key).or_default().push((at, version));
    }
    let mut found = BTreeMap::new();
    for group in groups.into_values().filter(|group| group.len() > 1) {
        let matters = |version: &Version<'_>| {
            version.old.into_iter().chain(version.new).any(|it| may_matter(it))
        };
        let Some((first, one)) = group.iter().find(|(_, it)| !it.is_unchanged && matters(it))
        else {
            continue;
        };
        if let Some((_, other)) = group.iter().find(|(_, other)| disagree(one, other)) {
            found.extend(group.iter().map(|(at, _)| (*at, Clarity::Moot)));
            found.insert(*first, Clarity::Unclear(conflict(one, other)));
        }
    }
    found
}

fn disagree(one: &Version<'_>, other: &Version<'_>) -> bool {
    let merged = |parts: [&Write; 2]| {
        let mut value = Value::Null;
        parts.iter().for_each(|part| json_patch::merge(&mut value, &part.manifest.to_value()));
        value
    };
    let is_whole = one.written.extent == Extent::Whole;
    match (one.new, other.new) {
        (Some(one), Some(other)) if is_whole => substance(one) != substance(other),
        (Some(one), Some(other)) => merged([one, other]) != merged([other, one]),
        (None, None) => false,
        _ => is_whole,
    }
}

fn conflict(one: &Version<'_>, other: &Version<'_>) -> Unjudged {
    let place = format!("{}:{}", other.written.origin.name, other.written.manifest.tree.line);
    let reason = match (one.new, other.new) {
        (None, _) => format!("it is gone from this file, and is still at {place}"),
        (_, None) => format!("it is here, and is gone from {place}"),
        _ => format!("it is also at {place}, with other contents"),
    };
    Unjudged::of_write(one.written, reason).settled_by(ONE_AT_A_TIME)
}

/// Whether it sets anything that could change a node.
fn may_matter(write: &Write) -> bool {
    let manifest = &write.manifest;
    kinds::is_modelled(manifest.group(), manifest.kind())
        || rows(manifest).any(|row| row.is_set_by(&manifest.to_value()))
}

/// Equal for two manifests that differ only in their annotations, or in a namespace.
fn substance(write: &Write) -> u64 {
    let tree = &write.manifest.tree;
    let rest = tree.members().iter().filter(|(key, _)| !["metadata", "status"].contains(&&**key));
    digest(&(tree.get(&["metadata", "labels"]), BTreeMap::from_iter(rest.map(|(k, v)| (k, v)))))
}

/// Why a manifest cannot be planned without the one that it changes.
fn sign_of_a_patch(version: &Version<'_>, against: Against) -> Option<&'static str> {
    let Write { manifest, extent, .. } = &**version.written;
    let trees = || version.old.into_iter().chain(version.new).map(|write| &write.manifest.tree);
    let is_bare_config = (manifest.kind(), *extent, against)
        == (CONFIG, Extent::Whole, Against::Manifests)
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
        && text.is_some_and(|text| !is_secret_reference(text) && !text.contains(";base64,"))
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
