//! What holds for every object of a config: each value has its type, and no entry repeats.

use super::super::schema::{Entries, Form};
use super::super::{Index, Record, Value};
use super::{Checker, nodes};
use crate::json::{Json, Type};

#[cold]
pub(super) fn report_type<'a>(json: Json<'a>, name: &str, form: Form, checker: &mut Checker<'a>) {
    let found = match json.type_of() {
        Type::Null | Type::Bool => "a boolean",
        Type::Number => "a number",
        Type::String => "a string",
        Type::List => "a list",
        Type::Object => "an object",
    };
    let (expected, remedy) = match form {
        Form::Text | Form::Body => ("a string", "Write one string, in quotes."),
        Form::Flag => ("a boolean", "Write true or false, without quotes."),
        Form::Number => ("a whole number", "Write one, without quotes."),
        Form::Record(_) => ("an object", "Write its keys indented below it, with no dash."),
        Form::Records(..) if name == "append" => ("a list", "Remove it: no pool takes append."),
        Form::Texts(_) | Form::Records(..) => ("a list", "Begin each entry with a dash."),
    };
    let mode = json.as_str().filter(|_| name == "mode").and_then(|text| nodes::mode_meant(&text));
    let problem = format!("is {found}, and must be {expected}");
    checker.flaws.add(
        "",
        Some(&Value::Mistyped(json)),
        &problem,
        mode.as_deref().unwrap_or(remedy),
    );
}

pub(super) fn entries_are_unique<'a>(record: &Record<'a>, checker: &mut Checker<'a>) {
    let mut siblings = Vec::new();
    for (field, value) in &record.fields {
        let Value::List(entries) = value else { continue };
        match field.entries() {
            Some(Entries::Unique) => report_repeats(&[(field.name, entries)], checker),
            Some(Entries::UniqueAmongSiblings) => siblings.push((field.name, &entries[..])),
            Some(Entries::Repeatable) | None => {}
        }
    }
    if !siblings.is_empty() {
        report_repeats(&siblings, checker);
    }
}

fn report_repeats<'a>(lists: &[(&'static str, &[Value<'a>])], checker: &mut Checker<'a>) {
    let mut all = Vec::new();
    for (list, entries) in lists {
        let readable = entries.iter().enumerate().filter(|(_, e)| !matches!(e, Value::Mistyped(_)));
        all.extend(readable.map(|(index, entry)| (*list, index, entry)));
    }
    let index = Index::new(&mut all.iter().map(|(.., entry)| entry.identity()));
    for (list, index, entry) in index.groups().flat_map(|group| group.skip(1)).map(|at| all[at]) {
        let start = checker.flaws.mark();
        let identity = Value::Text(entry.identity().into_owned().into());
        let remedy = "Keep one entry, with the fields of both.";
        checker.flaws.add("", Some(&identity), "repeats another entry", remedy);
        checker.flaws.within_entry(start, index, entry.as_record());
        checker.flaws.within_field(start, list);
    }
}
