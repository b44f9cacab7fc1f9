//! The rules on a pool's two selectors. Each is judged by itself.

use crate::finding::Fault;
use crate::inspection::Inspection;
use crate::json::{Json, Path};
use crate::lookup::query::ROLE;
use crate::pool::{ARBITER, MASTER, WORKER};
use crate::reader::Reader;
use crate::selector::{Relation, Selector, SelectorFault, check_key, check_value};

pub(super) fn empty(selector: Json<'_>) -> Option<Fault> {
    let problem = "spec.nodeSelector is empty, so the pool selects no node";
    selector.is_zero().then(|| Fault::new("spec.nodeSelector", problem))
}

pub(super) fn base_missing(write: &Inspection<'_>, selector: &Selector<'_>) -> Option<Fault> {
    const PATH: &str = "spec.machineConfigSelector";
    let name = write.read.text(write.sent.metadata.get("name"))?;
    let base = [MASTER, ARBITER].into_iter().find(|own| name == *own).unwrap_or(WORKER);
    if selector.selects(|key| (key == ROLE).then_some(base)) {
        return None;
    }
    let problem = format!("{PATH} leaves out the base configs, whose role is {base}");
    let remedy = if name == base {
        format!("Select matchLabels: {{{ROLE}: {base}}}.")
    } else {
        format!("Select {ROLE} with the operator In, and the values worker and the pool's name.")
    };
    Some(Fault::new(PATH, problem).with_remedy(remedy))
}

pub(super) fn invalid<'a>(
    write: &Inspection<'a>,
    field: &'static str,
    selector: Json<'a>,
) -> Option<Fault> {
    let read = &write.read;
    let [labels, expressions] = read.fields(selector, ["matchLabels", "matchExpressions"])?;
    let (path, fault) = match labels_fault(read, labels) {
        Some(fault) => (Path::from("spec").key(field).key("matchLabels"), fault),
        None => {
            let (index, fault) = expressions_fault(read, expressions)?;
            (Path::from("spec").key(field).key("matchExpressions").index(index), fault)
        }
    };
    let problem = format!("{path} {fault}; that stops every pool");
    Some(Fault::new(path, problem).with_remedy(fault.remedy()))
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
