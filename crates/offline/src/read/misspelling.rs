//! Objects that only just miss being checked, and so would pass by accident.

use statusguard_core::Kind;

use super::Tree;
use crate::Source;
use crate::error::quoted;

/// What is wrong with an object's type, if it was surely meant to be a guarded one.
pub(super) fn misspelling(
    source: &Source,
    api_version: &str,
    kind: &str,
    tree: &Tree,
) -> Option<String> {
    let group = api_version.split_once('/').map(|(group, _)| group);
    if kind.is_empty() {
        return without_kind(source, api_version, group?, tree);
    }
    let meant = if kind.eq_ignore_ascii_case("list") && tree.get(&["items"]).is_some() {
        "List".to_owned()
    } else {
        let is_object = !api_version.is_empty() || tree.get(&["metadata"]).is_some();
        let mut near = kinds_near(kind).filter(|known| is_object && is_meant(api_version, *known));
        let meant = near.next()?;
        if kind == meant.name() && api_version.starts_with(&format!("{}v", group_prefix(meant))) {
            return None;
        }
        format!("{meant} in {}{}", group_prefix(meant), meant.row().version)
    };
    let (kind, api_version) = (quoted(kind), quoted(api_version));
    Some(format!("kind {kind} in apiVersion {api_version} is unknown; did you mean {meant}?"))
}

fn group_prefix(kind: Kind) -> String {
    if kind.group().is_empty() { String::new() } else { format!("{}/", kind.group()) }
}

fn without_kind(source: &Source, api_version: &str, group: &str, tree: &Tree) -> Option<String> {
    if !is_guarded_group(group) {
        return None;
    }
    let mut members = tree.members().iter();
    match members.find(|(key, _)| key.eq_ignore_ascii_case("kind") && **key != *"kind") {
        Some((key, kind)) => {
            // In a folder, a file that names no guarded kind never fails the run.
            let is_guarded = kinds_near(kind.text(&[])?).any(|known| known.group() == group);
            (is_guarded || source.is_named())
                .then(|| format!("has the key {}, and so no kind; write kind", quoted(key)))
        }
        None => Some(format!("has apiVersion {} and no kind", quoted(api_version))),
    }
}

pub(crate) fn is_guarded_group(group: &str) -> bool {
    !group.is_empty() && Kind::ALL.iter().any(|kind| kind.group() == group)
}

/// The guarded kinds whose name is `typed`, but for letter case and one slip.
pub(crate) fn kinds_near(typed: &str) -> impl Iterator<Item = Kind> {
    Kind::ALL.iter().copied().filter(move |known| match known.name() {
        // One slip away from so short a name are words such as Mode.
        name @ ("Node" | "Image" | "Proxy") => {
            typed.strip_suffix(['s', 'S']).unwrap_or(typed).eq_ignore_ascii_case(name)
        }
        name => is_near(typed, name, 1),
    })
}

/// Other projects have kinds of the same names, so the group must be near too, or missing.
pub(crate) fn is_meant(api_version: &str, known: Kind) -> bool {
    let (group, _) = api_version.split_once('/').unwrap_or((api_version, ""));
    let is_openshift = |group: &str| group.ends_with(".openshift.io");
    let is_in_a_wrong_group =
        matches!(api_version, "" | "v1") || (is_openshift(group) && is_openshift(known.group()));
    // OpenShift's registry has an Image of its own, which was once in `v1` too.
    (is_in_a_wrong_group && known != Kind::Image)
        || (!known.group().is_empty() && is_near(group, known.group(), 2))
}

fn is_near(typed: &str, known: &str, slips: usize) -> bool {
    // With one slip, either the start or the end is right. That spares most kinds the distance.
    let is_alike =
        |a: Option<u8>, b: Option<u8>| a.zip(b).is_some_and(|(a, b)| a.eq_ignore_ascii_case(&b));
    let shares_an_end = is_alike(typed.bytes().next(), known.bytes().next())
        || is_alike(typed.bytes().next_back(), known.bytes().next_back());
    typed.len().abs_diff(known.len()) <= slips
        && (slips > 1 || shares_an_end)
        && strsim::osa_distance(&typed.to_ascii_lowercase(), &known.to_ascii_lowercase()) <= slips
}
