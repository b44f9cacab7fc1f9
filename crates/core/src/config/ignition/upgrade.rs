//! Turns a config of version 2 into one of version 3, as the operator does before it merges.

use std::borrow::Cow;

use super::check::nodes::cleaned;
use super::{Index, Record, Value, Version, schema};
use crate::json::Json;

pub(super) fn config<'a>(old: &Record<'a>, version: Version) -> Record<'a> {
    Upgrade { version }.record(old)
}

struct Upgrade {
    version: Version,
}

impl Upgrade {
    fn record<'a>(&self, old: &Record<'a>) -> Record<'a> {
        let mut new = Record::new(old.shape);
        for (field, value) in &old.fields {
            // In these, version 2 too tells a blank value from none.
            let keeps_blank = matches!(
                field.name,
                "mode"
                    | "overwrite"
                    | "enabled"
                    | "id"
                    | "uid"
                    | "gid"
                    | "source"
                    | "hash"
                    | "httpTotal"
                    | "httpResponseHeaders"
            ) || (field.name == "passwordHash"
                && old.is(&schema::USER)
                && self.version > Version::V2_0);
            if field.is_in(Version::NEWEST) && (keeps_blank || !value.is_blank()) {
                new.push(field, self.value(value));
            } else if field.name == "append" && matches!(value, Value::List(_)) {
                new.set("merge", self.value(value));
            }
        }
        if old.is(&schema::FILE) || old.is(&schema::DIRECTORY) || old.is(&schema::LINK) {
            self.node(&mut new, old);
        } else if old.is(&schema::UNIT) && old.is_set("enable") && !old.has("enabled") {
            new.set("enabled", Value::Flag(true));
        }
        new
    }

    fn value<'a>(&self, old: &Value<'a>) -> Value<'a> {
        match old {
            Value::Record(record) => Value::Record(self.record(record)),
            Value::List(entries) => {
                let entries = without_repeats(entries);
                Value::List(entries.iter().map(|entry| self.value(entry)).collect())
            }
            scalar => scalar.clone(),
        }
    }

    fn node<'a>(&self, new: &mut Record<'a>, old: &Record<'a>) {
        new.set("path", Value::Text(cleaned(old.text("path")).into()));
        if self.version < Version::V2_2 {
            or_else(new, "mode", Value::Number(0));
        }
        if self.version == Version::V2_0 {
            let mut root = Record::new(&schema::OWNER);
            root.set("id", Value::Number(0));
            or_else(new, "user", Value::Record(root.clone()));
            or_else(new, "group", Value::Record(root));
        }
        if !old.is(&schema::FILE) {
            return;
        }
        let mut contents = match new.take("contents") {
            Some(Value::Record(contents)) => contents,
            _ => Record::new(&schema::CONTENTS),
        };
        or_else(&mut contents, "source", Value::Body(Json::parse("\"\"").unwrap_or_default()));
        if old.is_set("append") {
            new.set("append", Value::List(vec![Value::Record(contents)]));
            new.set("overwrite", Value::Flag(false));
        } else {
            new.set("contents", Value::Record(contents));
            or_else(new, "overwrite", Value::Flag(true));
        }
    }
}

fn or_else<'a>(record: &mut Record<'a>, name: &str, default: Value<'a>) {
    if !record.has(name) {
        record.set(name, default);
    }
}

/// Version 2 lets a file, a unit or a user repeat. The last counts, and it inherits the drop-ins
/// or the keys of the others.
fn without_repeats<'r, 'a>(entries: &'r [Value<'a>]) -> Cow<'r, [Value<'a>]> {
    let inherited = match entries.first().and_then(Value::as_record) {
        Some(entry) if entry.is(&schema::FILE) => "",
        Some(entry) if entry.is(&schema::UNIT) => "dropins",
        Some(entry) if entry.is(&schema::USER) => "sshAuthorizedKeys",
        _ => return Cow::Borrowed(entries),
    };
    let mut kept = vec![None; entries.len()];
    for group in Index::of(entries).groups() {
        let last_first: Vec<_> =
            group.rev().filter_map(|at| Some((at, entries[at].as_record()?))).collect();
        let Some((at, last)) = last_first.first() else { continue };
        let all: Vec<_> =
            last_first.iter().flat_map(|(_, repeat)| repeat.list(&[inherited])).collect();
        // A drop-in that repeats within one unit stays, and is refused later.
        let own = if last.is(&schema::UNIT) { last.list(&[inherited]).len() } else { 0 };
        let mut firsts: Vec<_> = (0..all.len()).map(|at| at < own).collect();
        for mut group in Index::new(&mut all.iter().map(|entry| entry.identity())).groups() {
            firsts[group.next().unwrap_or_default()] = true;
        }
        let firsts = all.into_iter().zip(firsts).filter(|(_, is_first)| *is_first);
        let mut last = (*last).clone();
        last.set(inherited, Value::List(firsts.map(|(entry, _)| entry.clone()).collect()));
        kept[*at] = Some(Value::Record(last));
    }
    kept.into_iter().flatten().collect()
}
