//! Ignition's validation and the operator's: one function for each sort of object.

pub(super) mod devices;
pub(super) mod legacy;
pub(super) mod nodes;
pub(super) mod resource;
mod structure;
pub(super) mod systemd;

use super::schema::Form;
use super::{Flaws, Record, Value, Version};

/// Checks a config as its author wrote it.
pub(super) fn written<'a>(config: &Record<'a>, version: Version) -> Flaws<'a> {
    Checker { version, bodies: Bodies::Unchecked, flaws: Flaws::default() }.run(config)
}

/// Checks what was upgraded or merged from configs that are checked by themselves.
pub(super) fn combined<'a>(config: &Record<'a>) -> Flaws<'a> {
    Checker { version: Version::NEWEST, bodies: Bodies::Checked, flaws: Flaws::default() }
        .run(config)
}

pub(super) fn nothing<'a>(_: &Record<'a>, _: &mut Checker<'a>) {}

/// The URLs and unit files, which are most of the bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bodies {
    Unchecked,
    Checked,
}

pub(super) struct Checker<'a> {
    version: Version,
    bodies: Bodies,
    flaws: Flaws<'a>,
}

impl<'a> Checker<'a> {
    fn run(mut self, config: &Record<'a>) -> Flaws<'a> {
        self.record(config);
        self.flaws
    }

    fn record(&mut self, record: &Record<'a>) {
        let mut is_well_typed = true;
        for (field, value) in &record.fields {
            let start = self.flaws.mark();
            self.value(value, field.name, field.form);
            self.flaws.within_field(start, field.name);
            is_well_typed &= !matches!(value, Value::Mistyped(_));
        }
        if self.is_version_3() {
            structure::entries_are_unique(record, self);
        }
        // A value of the wrong type would be reported again, as missing.
        if is_well_typed {
            (record.shape.check)(record, self);
        }
    }

    fn value(&mut self, value: &Value<'a>, name: &str, form: Form) {
        match value {
            Value::Record(record) => self.record(record),
            Value::List(entries) => {
                let form = if let Form::Records(shape, _) = form {
                    Form::Record(shape)
                } else {
                    Form::Text
                };
                for (index, entry) in entries.iter().enumerate() {
                    let start = self.flaws.mark();
                    self.value(entry, name, form);
                    self.flaws.within_entry(start, index, entry.as_record());
                }
            }
            Value::Mistyped(json) => structure::report_type(*json, name, form, self),
            Value::Text(_) | Value::Body(_) | Value::Flag(_) | Value::Number(_) => {}
        }
    }

    fn is_version_3(&self) -> bool {
        self.version >= Version::V3_0
    }

    #[cold]
    fn report(&mut self, record: &Record<'a>, field: &'static str, problem: &str, remedy: &str) {
        self.flaws.add(field, record.get(field), problem, remedy);
    }

    fn require(&mut self, record: &Record<'a>, field: &'static str) {
        if !record.is_set(field) {
            self.report(record, field, "is missing", "Set it.");
        }
    }

    fn require_one_of(&mut self, record: &Record<'a>, field: &'static str, allowed: &[&str]) {
        if !allowed.contains(&record.text(field)) {
            let remedy = format!("Use one of {}.", allowed.join(", "));
            self.report(
                record,
                field,
                "is not a value that this version of Ignition takes",
                &remedy,
            );
        }
    }

    fn limit_length(&mut self, record: &Record<'a>, field: &'static str, bytes: usize) {
        if record.text(field).len() > bytes {
            self.report(record, field, "is too long", &format!("Use at most {bytes} bytes."));
        }
    }
}
