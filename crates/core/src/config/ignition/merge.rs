//! Merges configs: a later one wins, field by field.
//!
//! All of them are merged at once. Folding them in one by one would cost their number times the
//! size of the largest.

use super::schema::{self, Entries, Field, Shape};
use super::special_modes::drop_special_bits;
use super::{Index, Record, Value, Version};

/// What the operator renders from these, given in merge order.
pub(crate) fn merge<'a>(configs: &[&Record<'a>]) -> Record<'a> {
    merge_as(&schema::CONFIG, configs)
}

fn merge_as<'a>(shape: &'static Shape, records: &[&Record<'a>]) -> Record<'a> {
    let mut merged = Record::new(shape);
    for field in shape.fields.iter().filter(|field| field.is_in(Version::NEWEST)) {
        let values: Vec<_> = records.iter().filter_map(|record| record.get(field.name)).collect();
        let value = match field.entries() {
            _ if values.is_empty() => None,
            None => merge_values(&values),
            Some(entries) => Some(merge_lists(field, entries, records)),
        };
        if let Some(value) = value {
            merged.push(field, value);
        }
    }
    if merged.is(&schema::FILE) {
        apply_file_defaults(&mut merged, records);
    }
    if merged.is(&schema::FILE) || merged.is(&schema::DIRECTORY) {
        drop_special_bits(&mut merged);
    }
    // Some operators lose a Tang server's advertisement as they render, so it is never compared.
    merged.take("advertisement");
    merged
}

fn merge_values<'a>(values: &[&Value<'a>]) -> Option<Value<'a>> {
    let records: Vec<_> = values.iter().filter_map(|value| value.as_record()).collect();
    match records.first() {
        Some(first) => Some(Value::Record(merge_as(first.shape, &records))),
        None => values.last().copied().cloned(),
    }
}

fn merge_lists<'a>(field: &Field, entries: Entries, records: &[&Record<'a>]) -> Value<'a> {
    let shares_identities = |other: &Field| {
        let siblings = Some(Entries::UniqueAmongSiblings);
        other.is_named(field.name) || (field.entries() == siblings && other.entries() == siblings)
    };
    // Each entry, and whether it is of this list and not of a sibling.
    let mut all: Vec<(&Value<'a>, bool)> = Vec::new();
    for (other, list) in records.iter().flat_map(|record| &record.fields) {
        if let Value::List(list) = list
            && shares_identities(other)
        {
            all.extend(list.iter().map(|entry| (entry, other.is_named(field.name))));
        }
    }
    if entries == Entries::Repeatable {
        return Value::List(all.into_iter().map(|(entry, _)| entry.clone()).collect());
    }
    let mut merged = vec![None; all.len()];
    for group in Index::new(&mut all.iter().map(|(entry, _)| entry.identity())).groups() {
        // A link replaces an earlier file of its path, and nothing of that file is left.
        let mut kept: Vec<_> = group.rev().take_while(|at| all[*at].1).collect();
        kept.reverse();
        let values: Vec<_> = kept.iter().map(|at| all[*at].0).collect();
        if let Some(first) = kept.first()
            && !removes_a_header(&values)
        {
            merged[*first] = merge_values(&values);
        }
    }
    Value::List(merged.into_iter().flatten().collect())
}

/// A header with no value takes an earlier one of its name away.
fn removes_a_header(values: &[&Value<'_>]) -> bool {
    matches!(values, [_, .., Value::Record(last)]
        if last.is(&schema::HEADER) && !last.has("value"))
}

/// The operator's two additions to Ignition's merging.
fn apply_file_defaults<'a>(merged: &mut Record<'a>, files: &[&Record<'a>]) {
    if !merged.has("overwrite") {
        merged.set("overwrite", Value::Flag(true));
    }
    let is_compressed = files.last().is_some_and(|f| f.at(&["contents", "compression"]).is_some());
    if !is_compressed && let Some(Value::Record(mut contents)) = merged.take("contents") {
        contents.take("compression");
        merged.set("contents", Value::Record(contents));
    }
}
