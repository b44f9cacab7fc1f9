//! Which pods or nodes a selector selects, without trying it on each.

use std::collections::HashMap;

use roaring::{MultiOps, RoaringBitmap};

use crate::read::Tree;

pub(super) struct Requirement<'a> {
    key: &'a str,
    operator: &'a str,
    values: Vec<&'a str>,
}

impl<'a> Requirement<'a> {
    /// Those of a map of labels.
    pub fn of_labels(labels: Option<&'a Tree>) -> impl Iterator<Item = Self> {
        let labels = labels.map(Tree::members).unwrap_or_default().iter();
        labels.map(|(key, value)| Self { key, operator: "In", values: vec![text(value)] })
    }

    pub fn of_expression(expression: &'a Tree) -> Self {
        let field = |key| expression.text(&[key]).unwrap_or_default();
        let values = expression.items_at(&["values"]).iter().map(text).collect();
        Self { key: field("key"), operator: field("operator"), values }
    }

    /// Those of a label selector, or of a term of a node selector.
    pub fn of_selector(selector: &'a Tree) -> impl Iterator<Item = Self> {
        let expressions = selector.items_at(&["matchExpressions"]).iter().map(Self::of_expression);
        Self::of_labels(selector.get(&["matchLabels"])).chain(expressions)
    }

    pub fn is_list_of(&self, key: &str) -> bool {
        self.key == key && self.operator == "In"
    }

    pub fn on_key(self, key: &'a str) -> Self {
        Self { key, ..self }
    }
}

fn text(value: &Tree) -> &str {
    value.text(&[]).unwrap_or_default()
}

/// The places of the objects that have each label.
#[derive(Default)]
pub(super) struct LabelIndex<'a>(HashMap<&'a str, Holders<'a>>);

#[derive(Default)]
struct Holders<'a> {
    all: RoaringBitmap,
    by_value: HashMap<&'a str, RoaringBitmap>,
}

impl<'a> LabelIndex<'a> {
    pub fn insert(&mut self, place: u32, key: &'a str, value: &'a str) {
        let holders = self.0.entry(key).or_default();
        holders.all.insert(place);
        holders.by_value.entry(value).or_default().insert(place);
    }

    /// The places, in one group for each value of the label.
    pub fn groups(&self, key: &str) -> impl Iterator<Item = &RoaringBitmap> {
        self.0.get(key).into_iter().flat_map(|holders| holders.by_value.values())
    }

    /// Those of the places that meet every requirement.
    pub fn narrow<'r>(
        &self,
        mut places: RoaringBitmap,
        requirements: impl Iterator<Item = Requirement<'r>>,
    ) -> RoaringBitmap {
        let nobody = Holders::default();
        for Requirement { key, operator, values } in requirements {
            let holders = self.0.get(key).unwrap_or(&nobody);
            let listed = || values.iter().filter_map(|value| holders.by_value.get(value));
            let number = |text: &str| text.parse::<i64>().ok();
            let compared = |order| {
                let bound = values.first().and_then(|bound| number(bound));
                let is_met =
                    |value| number(value).zip(bound).map(|(a, b)| a.cmp(&b)) == Some(order);
                holders.by_value.iter().filter(|(value, _)| is_met(value)).map(|(_, it)| it).union()
            };
            match operator {
                "In" => places = listed().map(|having| having & &places).union(),
                "NotIn" => listed().for_each(|having| places -= having),
                "Exists" => places &= &holders.all,
                "DoesNotExist" => places -= &holders.all,
                "Gt" => places &= compared(std::cmp::Ordering::Greater),
                "Lt" => places &= compared(std::cmp::Ordering::Less),
                _ => places.clear(),
            }
        }
        places
    }
}

impl<'a> super::Pods<'a> {
    /// The index of every pod, for the keys that these selectors name.
    pub(super) fn index(&self, selectors: impl Iterator<Item = &'a Tree>) -> LabelIndex<'a> {
        let keys = selectors.flat_map(Requirement::of_selector).map(|it| it.key);
        let keys = std::collections::BTreeSet::from_iter(keys);
        let mut index = LabelIndex::default();
        for (place, named) in (0..).zip(&self.all) {
            for (key, value) in named.pod.labels.iter().filter(|(key, _)| keys.contains(&**key)) {
                index.insert(place, key, value);
            }
        }
        index
    }
}
