//! Units and their drop-ins.

use super::super::unit_file::{self, Syntax};
use super::super::{Index, Record, UNIT_FOLDER, Value};
use super::nodes::NODE_LISTS;
use super::{Bodies, Checker};

const UNIT_TYPES: [&str; 12] = [
    ".service",
    ".socket",
    ".device",
    ".mount",
    ".automount",
    ".swap",
    ".target",
    ".path",
    ".timer",
    ".snapshot",
    ".slice",
    ".scope",
];

pub fn unit<'a>(unit: &Record<'a>, checker: &mut Checker<'a>) {
    let name = unit.text("name");
    if !UNIT_TYPES.iter().any(|suffix| name.ends_with(suffix)) {
        let remedy = "End it with one, such as .service, .timer or .mount.";
        checker.report(unit, "name", "does not end with a type of unit", remedy);
    }
    contents(unit, checker);
}

pub fn dropin<'a>(dropin: &Record<'a>, checker: &mut Checker<'a>) {
    if !dropin.text("name").ends_with(".conf") {
        checker.report(dropin, "name", "does not end with .conf", "Add that ending.");
    }
    contents(dropin, checker);
}

/// The syntax of a larger unit is not judged, because decoding one takes four times its size.
const MAX_UNIT_BYTES: usize = 1 << 20;

fn contents<'a>(unit: &Record<'a>, checker: &mut Checker<'a>) {
    let Some(Value::Body(contents)) = unit.get("contents") else { return };
    let is_too_large = contents.source().len() > MAX_UNIT_BYTES;
    if checker.bodies == Bodies::Checked || is_too_large || unit_file::is_surely_valid(*contents) {
        return;
    }
    let Some(Err((syntax, line))) = contents.as_str().map(|text| unit_file::check(&text)) else {
        return;
    };
    let (problem, remedy) = match syntax {
        Syntax::UnclosedSection => ("has a section name that is not closed", "add the ]"),
        Syntax::TextAfterSection => {
            ("has text after a section name", "break the line; in YAML, use | and not >")
        }
        Syntax::NoEqualsSign => {
            ("has a line with no =", "write Key=value, or end the line before with a backslash")
        }
        Syntax::LongLine => ("has a line of over 2048 bytes", "split it with a backslash"),
    };
    checker.report(unit, "contents", problem, &format!("On its line {line}, {remedy}."));
}

/// No file, directory or link may stand where a unit or a drop-in is written.
pub fn paths_are_free<'a>(config: &Record<'a>, checker: &mut Checker<'a>) {
    let units = config.list(&["systemd", "units"]);
    if units.is_empty() || !checker.is_version_3() {
        return;
    }
    let mut written = None;
    for list in NODE_LISTS {
        for entry @ (_, node) in config.records(&["storage", list]) {
            if let Some(name) = node.text("path").strip_prefix(UNIT_FOLDER)
                && written.get_or_insert_with(|| UnitFiles::of(units)).include(name)
            {
                let problem = "is also written by an entry of systemd.units";
                checker.flaws.add_in(
                    &["storage", list],
                    entry,
                    &["path"],
                    problem,
                    "Keep only that.",
                );
            }
        }
    }
}

struct UnitFiles<'r, 'a> {
    units: &'r [Value<'a>],
    by_name: Index<'r>,
    dropins: Vec<Index<'r>>,
}

impl<'r, 'a> UnitFiles<'r, 'a> {
    fn of(units: &'r [Value<'a>]) -> Self {
        let dropins = units.iter().map(|unit| Index::of(dropins_of(unit))).collect();
        Self { units, by_name: Index::of(units), dropins }
    }

    /// `name` is a path within the folder of units.
    fn include(&self, name: &str) -> bool {
        let entry = match name.split_once(".d/") {
            None => self.by_name.position(name).map(|unit| &self.units[unit]),
            Some((unit, dropin)) => self.by_name.position(unit).and_then(|unit| {
                dropins_of(&self.units[unit]).get(self.dropins[unit].position(dropin)?)
            }),
        };
        entry.and_then(Value::as_record).is_some_and(|entry| entry.is_set("contents"))
    }
}

fn dropins_of<'r, 'a>(unit: &'r Value<'a>) -> &'r [Value<'a>] {
    unit.as_record().map_or(&[], |unit| unit.list(&["dropins"]))
}
