//! A source that gives a rule only the parts of a list that it needs changes no verdict.

use proptest::prelude::*;
use serde_json::{Value, json};
use statusguard_core::lookup::{Answer, Freshness, ListIndex, Lookup, Part, Query};
use statusguard_core::selector::Selector;
use statusguard_testkit::arbitrary::seeded;
use statusguard_testkit::fixtures::pool;

use crate::cluster::FakeCluster;

/// The same cluster, with an index of each list.
pub struct Indexed<'c> {
    cluster: &'c FakeCluster,
    lists: Vec<(Query, Vec<String>)>,
}

impl<'c> Indexed<'c> {
    pub fn of(cluster: &'c FakeCluster) -> Self {
        let list = |query: &Query| {
            let Answer::Found(text) = cluster.list(query) else { return None };
            let list: Value = serde_json::from_str(&text).unwrap();
            Some((*query, list["items"].as_array()?.iter().map(Value::to_string).collect()))
        };
        Self { cluster, lists: Query::KINDS.iter().filter_map(list).collect() }
    }
}

impl Lookup for Indexed<'_> {
    fn get(&self, query: &Query, name: &str, freshness: Freshness) -> Answer<'_> {
        self.cluster.get(query, name, freshness)
    }

    fn list(&self, query: &Query) -> Answer<'_> {
        self.cluster.list(query)
    }

    fn list_parts(&self, query: &Query, parts: &[Part<'_>]) -> Option<Vec<&str>> {
        let (_, objects) = self.lists.iter().find(|(listed, _)| listed == query)?;
        let positions = ListIndex::new(objects.iter().map(String::as_str)).find(parts);
        Some(positions.into_iter().map(|position| &*objects[position]).collect())
    }
}

fn index(objects: impl Iterator<Item = Value>) -> ListIndex {
    let texts = Vec::from_iter(objects.map(|object| object.to_string()));
    ListIndex::new(texts.iter().map(String::as_str))
}

fn labels() -> impl Strategy<Value = Value> {
    prop::collection::btree_map("[a-c]", "[xy]?", 0..3).prop_map(Value::from_iter)
}

fn selector() -> impl Strategy<Value = Value> {
    let values = prop::collection::vec("[xy]?", 1..3);
    let expression =
        ("[a-c]", "In|NotIn|Exists|DoesNotExist", values).prop_map(|(key, operator, values)| {
            let values = if operator.ends_with("In") { values } else { Vec::new() };
            json!({"key": key, "operator": operator, "values": values})
        });
    (labels(), prop::collection::vec(expression, 0..3)).prop_map(
        |(labels, expressions)| json!({"matchLabels": labels, "matchExpressions": expressions}),
    )
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_index_misses_no_match(
        selectors in prop::collection::vec(selector(), 1..8),
        labels in prop::collection::vec(labels(), 1..8),
    ) {
        let pools = index(selectors.iter().map(|it| json!({"spec": {"nodeSelector": it}})));
        let nodes = index(labels.iter().map(|it| json!({"metadata": {"labels": it}})));
        for (pool, written) in selectors.into_iter().enumerate() {
            let written = serde_json::from_value(written).unwrap();
            let selector = Selector::of(&written).unwrap();
            for (node, labels) in labels.iter().enumerate() {
                if !selector.is_empty() && selector.matches(|key| labels[key].as_str()) {
                    prop_assert!(pools.find(&[Part::PoolsOfNode(&labels.to_string())]).contains(&pool));
                    prop_assert!(nodes.find(&[Part::SelectedBy(&selector)]).contains(&node));
                }
            }
        }
    }
}

#[test]
fn a_label_that_all_pools_require_does_not_make_them_candidates() {
    let of_zone =
        |zone| json!({"spec": {"nodeSelector": {"matchLabels": {"a": "", "zone": zone}}}});
    let invalid = json!({"spec": {"nodeSelector": {"matchLabels": {"a b": ""}}}});
    let pools = index(["x", "y", "z"].map(of_zone).into_iter().chain([invalid]));
    assert_eq!(pools.find(&[Part::PoolsOfNode(r#"{"a": "", "zone": "y"}"#)]), [1, 3]);
}

#[test]
fn a_config_has_the_pools_of_its_role() {
    let pools = index(["gpu", "infra", "master", "worker"].map(pool).into_iter());
    let of_role = |role| {
        let labels = json!({"machineconfiguration.openshift.io/role": role}).to_string();
        pools.find(&[Part::PoolsOfConfig(&labels)])
    };
    assert_eq!([of_role("infra"), of_role("worker")], [vec![1], vec![0, 1, 3]]);
}
