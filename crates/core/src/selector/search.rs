//! Finds where a selector is invalid.

use super::{Relation, SelectorFault, check_key, check_value};
use crate::json::{Json, Path, Type};
use crate::request::reader::Reader;

/// `selector` is the value of the spec's `field`.
pub(crate) fn first_fault<'a>(
    read: &Reader<'a>,
    field: &'static str,
    selector: Json<'a>,
) -> Option<(Path<'static>, SelectorFault)> {
    let [labels, expressions] = read.fields(selector, ["matchLabels", "matchExpressions"])?;
    let path = |key| Path::from("spec").key(field).key(key);
    if let Some(fault) = mistyped(labels, Type::Object, "a map") {
        return Some((path("matchLabels"), fault));
    }
    for (key, value) in read.map(labels).unwrap_or_default().iter() {
        if let Some(fault) = mistyped(value, Type::String, "a string") {
            return Some((path("matchLabels").key(key.to_string()), fault));
        }
        if let Some(fault) = check_key(key).err().or_else(|| value_fault(value)) {
            return Some((path("matchLabels"), fault));
        }
    }
    if let Some(fault) = mistyped(expressions, Type::List, "a list") {
        return Some((path("matchExpressions"), fault));
    }
    expressions.items().enumerate().find_map(|(index, expression)| {
        expression_fault(expression).map(|fault| (path("matchExpressions").index(index), fault))
    })
}

fn value_fault(value: Json<'_>) -> Option<SelectorFault> {
    mistyped(value, Type::String, "a string").or_else(|| check_value(&value.as_str()?).err())
}

fn expression_fault(expression: Json<'_>) -> Option<SelectorFault> {
    let [key, operator, values] = expression.pick(["key", "operator", "values"]);
    mistyped(expression, Type::Object, "a map")
        .or_else(|| mistyped(key, Type::String, "a string"))
        .or_else(|| mistyped(operator, Type::String, "a string"))
        .or_else(|| mistyped(values, Type::List, "a list"))
        .or_else(|| check_key(&key.as_optional_str()?).err())
        .or_else(|| Relation::parse(&operator.as_optional_str()?, values.items().count()).err())
        .or_else(|| values.items().find_map(value_fault))
}

fn mistyped(json: Json<'_>, expected: Type, name: &'static str) -> Option<SelectorFault> {
    (![expected, Type::Null].contains(&json.type_of())).then_some(SelectorFault::Mistyped(name))
}
