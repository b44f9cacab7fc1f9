//! What the operator calls the configs that it generates for a pool. The names decide which wins.

use std::borrow::Cow;

use crate::json::Json;

const SUFFIX_ANNOTATION: &str = "machineconfiguration.openshift.io/mc-name-suffix";
pub(super) const LAST_SUFFIX: &str = "9";

/// The suffix in a source's annotations. The operator writes it when it first generates a config.
pub(super) fn suffix(annotations: Json<'_>) -> Option<Cow<'_, str>> {
    annotations.pick([SUFFIX_ANNOTATION])[0].as_str()
}

/// The name of the config that each of a pool's sources gets, or `None` if no name is left.
///
/// `subject` is `kubelet` or `containerruntime`. `suffixes` has what each source's annotation says,
/// and those without one are numbered in this order.
pub fn config_names(pool: &str, subject: &str, suffixes: &[Option<&str>]) -> Vec<Option<String>> {
    let mut highest = suffixes.iter().flatten().map(|suffix| suffix.parse().unwrap_or(0u8)).max();
    let mut next = || {
        let number = highest.map_or(0, |highest| highest.saturating_add(1));
        highest = Some(number);
        ["", "1", "2", "3", "4", "5", "6", "7", "8", LAST_SUFFIX].get(usize::from(number)).copied()
    };
    let name = |suffix: &str| {
        let dash = if suffix.is_empty() { "" } else { "-" };
        format!("99-{pool}-generated-{subject}{dash}{suffix}")
    };
    suffixes.iter().map(|suffix| suffix.or_else(&mut next).map(name)).collect()
}
