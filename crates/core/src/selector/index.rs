//! Indexes by label, so that many selectors meet many objects without trying each on each.
//!
//! They only narrow: they answer with positions in ascending order, among which is every match.
//! [`Selector::selects`] still decides.

use indexmap::IndexMap;

use super::{Relation, Requirement, Selector};

/// Finds the selectors that may select an object.
pub struct SelectorIndex {
    /// Each selector under one label that it requires: the one that the fewest others share.
    anchored: ByLabel,
    /// Those that only forbid labels, and those that cannot be read.
    unanchored: Vec<usize>,
}

impl SelectorIndex {
    /// `None` is a selector that cannot be read, and so may select anything.
    pub fn new(selectors: &[Option<&Selector<'_>>]) -> Self {
        let mut required = ByLabel::default();
        for (position, selector) in selectors.iter().enumerate() {
            for requirement in selector.iter().flat_map(|selector| selector.required_labels()) {
                required.add_requirement(requirement, position);
            }
        }
        let mut index = Self { anchored: ByLabel::default(), unanchored: Vec::new() };
        for (position, selector) in selectors.iter().enumerate() {
            match selector.and_then(|selector| required.rarest_of(selector)) {
                Some(requirement) => index.anchored.add_requirement(requirement, position),
                None if selector.is_some_and(Selector::is_empty) => {}
                None => index.unanchored.push(position),
            }
        }
        index
    }

    pub fn candidates(
        &self,
        labels: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Vec<usize> {
        let mut positions = self.unanchored.clone();
        for (key, value) in labels {
            if let Some(entry) = self.anchored.0.get(key.as_ref()) {
                positions.extend(&entry.with_any_value);
                positions.extend(entry.by_value.get(value.as_ref()).into_iter().flatten());
            }
        }
        ascending(positions)
    }
}

/// Finds the objects that a selector may select.
#[derive(Default)]
pub struct LabelIndex {
    objects: ByLabel,
    count: usize,
}

impl LabelIndex {
    /// Adds the next object.
    pub fn push(&mut self, labels: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) {
        for (key, value) in labels {
            let entry = self.objects.entry(key.as_ref());
            entry.with_any_value.push(self.count);
            entry.with_value(value.as_ref()).push(self.count);
        }
        self.count += 1;
    }

    pub fn candidates(&self, selector: &Selector<'_>) -> Vec<usize> {
        match self.objects.rarest_of(selector) {
            Some(requirement) => ascending(self.objects.under(requirement).concat()),
            None if selector.is_empty() => Vec::new(),
            None => (0..self.count).collect(),
        }
    }
}

pub(crate) fn ascending(mut positions: Vec<usize>) -> Vec<usize> {
    tiny_sort::stable::sort(&mut positions);
    positions.dedup();
    positions
}

/// Positions, by a label's key.
#[derive(Default)]
struct ByLabel(IndexMap<String, Entry>);

#[derive(Default)]
struct Entry {
    with_any_value: Vec<usize>,
    by_value: IndexMap<String, Vec<usize>>,
}

impl ByLabel {
    fn entry(&mut self, key: &str) -> &mut Entry {
        self.0.entry(key.to_owned()).or_default()
    }

    fn add_requirement(&mut self, requirement: &Requirement<'_>, position: usize) {
        let entry = self.entry(&requirement.key);
        if requirement.values.is_empty() {
            entry.with_any_value.push(position);
        }
        requirement.values.iter().for_each(|value| entry.with_value(value).push(position));
    }

    fn under(&self, requirement: &Requirement<'_>) -> Vec<&[usize]> {
        let Some(entry) = self.0.get(&*requirement.key) else { return Vec::new() };
        if requirement.values.is_empty() {
            return vec![&entry.with_any_value];
        }
        let values = requirement.values.iter();
        values.filter_map(|value| entry.by_value.get(&**value)).map(Vec::as_slice).collect()
    }

    fn rarest_of<'s, 'a>(&self, selector: &'s Selector<'a>) -> Option<&'s Requirement<'a>> {
        selector.required_labels().min_by_key(|requirement| {
            self.under(requirement).iter().map(|positions| positions.len()).sum::<usize>()
        })
    }
}

impl Entry {
    fn with_value(&mut self, value: &str) -> &mut Vec<usize> {
        self.by_value.entry(value.to_owned()).or_default()
    }
}

impl<'a> Selector<'a> {
    /// The requirements that an object meets only by having a label.
    fn required_labels(&self) -> impl Iterator<Item = &Requirement<'a>> {
        self.0.iter().filter(|it| matches!(it.relation, Relation::In | Relation::Exists))
    }
}
