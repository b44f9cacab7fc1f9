//! Finds the word that a user meant.

/// The candidate that `word` is a near miss of: a slip of the fingers, or a long part of it.
///
/// ```
/// assert_eq!(statusguard_core::nearest("pasued", ["paused", "nodeSelector"]), Some("paused"));
/// assert_eq!(statusguard_core::nearest("Certificate", ["KubeVirt"]), None);
/// ```
pub fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let (candidate, likeness) = likest(word, &mut candidates.into_iter())?;
    likeness.is_near.then_some(candidate)
}

/// The candidate that is most like `word`, however unlike.
pub(crate) fn closest<'c>(
    word: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    likest(word, &mut candidates.into_iter()).map(|(candidate, _)| candidate)
}

/// Comparing costs the product of two lengths, and a request can supply the candidates.
const MAX_CHARS: usize = 64;
const MAX_CANDIDATES: usize = 256;

struct Likeness {
    is_near: bool,
    edits: usize,
}

fn likest<'c>(
    word: &str,
    candidates: &mut dyn Iterator<Item = &'c str>,
) -> Option<(&'c str, Likeness)> {
    let typed = comparable(word);
    let rated = candidates.map(|candidate| (candidate, likeness(&typed, &comparable(candidate))));
    rated.take(MAX_CANDIDATES).min_by_key(|(_, likeness)| (!likeness.is_near, likeness.edits))
}

fn comparable(word: &str) -> String {
    word.chars().take(MAX_CHARS).map(|character| character.to_ascii_lowercase()).collect()
}

fn likeness(typed: &str, candidate: &str) -> Likeness {
    let edits = strsim::osa_distance(typed, candidate);
    let (shorter, longer) = (typed.len().min(candidate.len()), typed.len().max(candidate.len()));
    let is_slip = edits * 4 <= longer || (edits == 1 && longer >= 3);
    let is_part = candidate.contains(typed) || typed.starts_with(candidate);
    Likeness { is_near: is_slip || (is_part && shorter >= 4 && shorter * 3 >= longer), edits }
}
