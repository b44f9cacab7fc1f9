//! Finds where a selector is invalid.

use super::{Relation, SelectorFault, check_key, check_value};
use crate::json::{Json, Path};
use crate::request::reader::Reader;

/// `selector` is the value of the spec's `field`.
pub(crate) fn first_fault<'a>(
    read: &Reader<'a>,
    field: &'static str,
    selector: Json<'a>,
) -> Option<(Path<'static>, SelectorFault)> {
    let [labels, expressions] = read.fields(selector, ["matchLabels", "matchExpressions"])?;
    Some(match labels_fault(read, labels) {
        Some(fault) => (Path::from("spec").key(field).key("matchLabels"), fault),
        None => {
            let (index, fault) = expressions_fault(read, expressions)?;
            (Path::from("spec").key(field).key("matchExpressions").index(index), fault)
        }
    })
}

fn labels_fault<'a>(read: &Reader<'a>, labels: Json<'a>) -> Option<SelectorFault> {
    let labels = read.map(labels)?;
    labels.iter().find_map(|(key, value)| check_key(key).err().or_else(|| value_fault(read, value)))
}

fn value_fault<'a>(read: &Reader<'a>, value: Json<'a>) -> Option<SelectorFault> {
    check_value(&read.exact_text(value)?).err()
}

fn expressions_fault<'a>(
    read: &Reader<'a>,
    expressions: Json<'a>,
) -> Option<(usize, SelectorFault)> {
    read.list(expressions)?.items().enumerate().find_map(|(index, expression)| {
        let fields = read.fields(expression, ["key", "operator", "values"])?;
        Some((index, expression_fault(read, fields)?))
    })
}

fn expression_fault<'a>(
    read: &Reader<'a>,
    [key, operator, values]: [Json<'a>; 3],
) -> Option<SelectorFault> {
    let (key, operator, values) = (read.text(key), read.text(operator), read.list(values));
    let in_key = key.and_then(|key| check_key(&key).err());
    let in_operator = operator.and_then(|operator| {
        match Relation::parse(&operator, values.unwrap_or_default().items().count()) {
            Err(SelectorFault::NeedsValues) if values.is_none() => None,
            outcome => outcome.err(),
        }
    });
    in_key.or(in_operator).or_else(|| values?.items().find_map(|value| value_fault(read, value)))
}
