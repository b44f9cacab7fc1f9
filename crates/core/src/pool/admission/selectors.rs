//! The rules on a pool's two selectors. Each is judged by itself.

use crate::Rule;
use crate::inspection::Inspection;
use crate::json::{Json, Object};
use crate::pool::selector::{Operator, SelectorFault, check_key, check_value};

pub(super) fn inspect(write: &mut Inspection<'_>) {
    if let Some((_, selector)) = write.spec_change("nodeSelector") {
        if selector.is_zero() {
            let problem = "spec.nodeSelector is empty, so the pool selects no node".to_owned();
            write.report(Rule::PoolSelectorEmpty, "spec.nodeSelector", problem);
        }
        validate(write, selector, "spec.nodeSelector", "stops every pool");
    }
    if let Some((_, selector)) = write.spec_change("machineConfigSelector") {
        validate(write, selector, "spec.machineConfigSelector", "stops this pool");
    }
}

fn validate<'a>(write: &mut Inspection<'a>, selector: Json<'a>, field: &str, harm: &str) {
    let Some([labels, expressions]) = write.fields(selector, ["matchLabels", "matchExpressions"])
    else {
        return;
    };
    let in_labels = labels_fault(write, labels).map(|fault| ("matchLabels".to_owned(), fault));
    if let Some((part, fault)) = in_labels.or_else(|| expressions_fault(write, expressions)) {
        let path = format!("{field}.{part}");
        let problem = format!("{path} {fault}; that {harm}");
        write.report_with_remedy(Rule::PoolSelectorInvalid, &path, problem, fault.remedy().into());
    }
}

fn labels_fault<'a>(write: &mut Inspection<'a>, labels: Json<'a>) -> Option<SelectorFault> {
    let labels = Object::split(labels);
    let mut labels = write.is_readable(&labels).then(|| labels.iter())?;
    labels.find_map(|(key, value)| check_key(key).err().or_else(|| value_fault(write, value)))
}

fn value_fault<'a>(write: &mut Inspection<'a>, value: Json<'a>) -> Option<SelectorFault> {
    check_value(&write.exact_text(value)?).err()
}

fn expressions_fault<'a>(
    write: &mut Inspection<'a>,
    expressions: Json<'a>,
) -> Option<(String, SelectorFault)> {
    let mut first = None;
    write.records(expressions, ["key", "operator", "values"], |write, index, expression| {
        if first.is_none() {
            first = expression_fault(write, expression).map(|fault| (index, fault));
        }
        Some(())
    });
    first.map(|(index, fault)| (format!("matchExpressions[{index}]"), fault))
}

fn expression_fault<'a>(
    write: &mut Inspection<'a>,
    [key, operator, values]: [Json<'a>; 3],
) -> Option<SelectorFault> {
    let (key, operator, values) = (write.text(key), write.text(operator), write.list(values));
    let in_key = key.and_then(|key| check_key(&key).err());
    let in_operator = operator.and_then(|operator| {
        match Operator::parse(&operator, values.unwrap_or_default().items().count()) {
            Err(SelectorFault::NeedsValues) if values.is_none() => None,
            outcome => outcome.err(),
        }
    });
    in_key.or(in_operator).or_else(|| values?.items().find_map(|value| value_fault(write, value)))
}
