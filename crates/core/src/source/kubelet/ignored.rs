//! The rule on a key that was meant for a setting, and that the operator drops.

use super::decode::UnknownKey;
use super::schema::letters;
use super::{Spec, stored};
use crate::catalogue::finding::Fault;
use crate::json::Path;
use crate::nearest;
use crate::source::flaw::{MAX_FAULTS, path_within};
use crate::source::targeting::Edit;
use crate::wording::text::Quoted;

/// The fields beside `kubeletConfig`, which a slip of indentation puts inside it.
const OF_THE_SPEC: [&str; 4] =
    ["autoSizingReserved", "logLevel", "machineConfigPoolSelector", "tlsSecurityProfile"];
/// A name that differs in more letters than this is another word, and is not compared.
const MAX_OTHER_LETTERS: u32 = 2;

pub(super) fn config_key_ignored(edit: &Edit<'_, '_>, after: &Spec<'_>) -> Vec<Fault> {
    let before = if after.unknown.is_empty() { None } else { stored(edit) };
    let old = before.map(|before| before.unknown).unwrap_or_default();
    let new = after.unknown.iter().filter(|unknown| old.iter().all(|old| old.key != unknown.key));
    let fault = |unknown: &UnknownKey<'_>| {
        let remedy = remedy(unknown)?;
        let inner = Path::between(edit.after.get("kubeletConfig"), unknown.value);
        let path = path_within("spec.kubeletConfig", inner);
        let problem = format!("{path} is no setting of the kubelet, so the operator would drop it");
        Some(Fault::new(path, problem).with_remedy(remedy))
    };
    new.filter_map(fault).take(MAX_FAULTS).collect()
}

/// `None` for a key that is like no other, which may be newer than the table.
fn remedy(unknown: &UnknownKey<'_>) -> Option<String> {
    if OF_THE_SPEC.contains(&&*unknown.key) {
        return Some("Move it up, to spec.".to_owned());
    }
    let typed = letters(&unknown.key);
    let alike = unknown.fields.iter().filter(|field| {
        (field.letters ^ typed).count_ones() <= MAX_OTHER_LETTERS
            && field.name.len().abs_diff(unknown.key.len()) <= field.name.len() / 3
    });
    let meant = nearest(&unknown.key, alike.map(|field| field.name))?;
    Some(format!("Did you mean {}?", Quoted(meant)))
}
