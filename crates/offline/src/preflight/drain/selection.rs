//! Which budgets select each pod of a namespace, without trying every budget on every pod.

use std::collections::{HashMap, HashSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use roaring::{MultiOps, RoaringBitmap};
use statusguard_core::selector::Selector;

use crate::cluster::Pod;

/// The budgets that select a pod, by their places. A second one settles the eviction's answer, so
/// no third is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Selected {
    Never,
    Once(usize),
    Twice(usize, usize),
}

/// One answer for each pod.
pub(super) fn select(selectors: &[&LabelSelector], pods: &[&Pod]) -> Vec<Selected> {
    let index = LabelIndex::of(pods, selectors);
    let mut selected = vec![Selected::Never; pods.len()];
    let mut unsettled: RoaringBitmap = (0..).take(pods.len()).collect();
    for (place, written) in selectors.iter().enumerate() {
        // The API server passes over a budget whose selector is invalid.
        let Some(selector) = Selector::of(written) else { continue };
        for number in index.narrow(unsettled.clone(), written) {
            let pod = number as usize;
            if !selector.matches(|key| pods[pod].label(key)) {
                continue;
            }
            selected[pod] = match selected[pod] {
                Selected::Once(first) => {
                    unsettled.remove(number);
                    Selected::Twice(first, place)
                }
                _ => Selected::Once(place),
            };
        }
    }
    selected
}

/// The pods that have each label, for the keys that some selector names.
#[derive(Default)]
struct LabelIndex<'a> {
    with_key: HashMap<&'a str, RoaringBitmap>,
    with_value: HashMap<(&'a str, &'a str), RoaringBitmap>,
}

impl<'a> LabelIndex<'a> {
    fn of(pods: &[&'a Pod], selectors: &[&LabelSelector]) -> Self {
        let requirements = selectors.iter().flat_map(|selector| requirements(selector));
        let keys: HashSet<_> = requirements.map(|(key, ..)| key).collect();
        let mut index = Self::default();
        for (number, pod) in (0..).zip(pods) {
            for (key, value) in pod.labels.iter().filter(|(key, _)| keys.contains(&**key)) {
                index.with_key.entry(key).or_default().insert(number);
                index.with_value.entry((key, value)).or_default().insert(number);
            }
        }
        index
    }

    /// Those of the pods that the selector may select.
    fn narrow(&self, mut pods: RoaringBitmap, selector: &'a LabelSelector) -> RoaringBitmap {
        for (key, operator, values) in requirements(selector) {
            let having = match values {
                [] => self.with_key.get(key).cloned().unwrap_or_default(),
                _ => values.iter().filter_map(|value| self.with_value.get(&(key, value))).union(),
            };
            match operator {
                "In" | "Exists" => pods &= having,
                _ => pods -= having,
            }
        }
        pods
    }
}

/// Each as its key, its operator and its values.
fn requirements(selector: &LabelSelector) -> impl Iterator<Item = (&str, &str, &[String])> {
    let labels = selector.match_labels.iter().flatten();
    let labels = labels.map(|(key, value)| (&**key, "In", std::slice::from_ref(value)));
    let expressions = selector.match_expressions.iter().flatten();
    labels.chain(
        expressions.map(|e| (&*e.key, &*e.operator, e.values.as_deref().unwrap_or_default())),
    )
}
