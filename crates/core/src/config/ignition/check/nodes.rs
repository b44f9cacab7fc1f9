//! Files, directories and links.

use std::borrow::Cow;

use super::super::index::Prefixes;
use super::super::{Index, Record};
use super::Checker;
use crate::wording::text::Quoted;

pub(super) const NODE_LISTS: [&str; 3] = ["files", "directories", "links"];

/// The operator refuses the setuid, setgid and sticky bits on a file.
pub const MAX_FILE_MODE: i64 = 0o777;
pub const MAX_MODE: i64 = 0o7777;

pub fn file<'a>(file: &Record<'a>, checker: &mut Checker<'a>) {
    node(file, checker);
    // Where those bits may be dropped, the release decides: see `special_modes`.
    let max = if checker.version.may_lose_special_bits() { MAX_MODE } else { MAX_FILE_MODE };
    mode(file, max, checker);
    if !file.is_set("overwrite") {
        return;
    }
    if checker.is_version_3() && file.at(&["contents", "source"]).is_none() {
        let remedy = "Set contents.source (\"data:,\" for an empty file), or overwrite: false.";
        checker.report(file, "contents", "has no source, though overwrite is true", remedy);
    } else if !checker.is_version_3() && file.is_set("append") {
        checker.report(file, "append", "is true beside overwrite", "Remove append.");
    }
}

pub fn directory<'a>(directory: &Record<'a>, checker: &mut Checker<'a>) {
    node(directory, checker);
    mode(directory, MAX_MODE, checker);
}

pub fn link<'a>(link: &Record<'a>, checker: &mut Checker<'a>) {
    node(link, checker);
    checker.require(link, "target");
}

pub fn owner<'a>(owner: &Record<'a>, checker: &mut Checker<'a>) {
    if owner.has("id") && owner.is_set("name") {
        checker.report(owner, "name", "is set beside id", "Keep one of the two.");
    }
}

/// What a config's own links rule out.
pub fn storage<'a>(storage: &Record<'a>, checker: &mut Checker<'a>) {
    if !storage.has("links") || !checker.is_version_3() {
        return;
    }
    let links = || storage.records(&["links"]);
    let mut folders = links().map(|(_, link)| Cow::Owned(format!("{}/", link.text("path"))));
    let folders = Prefixes::new(&mut folders);
    for list in NODE_LISTS {
        for entry in storage.records(&[list]).filter(|(_, node)| folders.begin(node.text("path"))) {
            let remedy = "Use the path that the link points to.";
            checker.flaws.add_in(&[list], entry, &["path"], "leads through a link", remedy);
        }
    }
    let directories = Index::of(storage.list(&["directories"]));
    for entry @ (_, link) in links().filter(|(_, link)| link.is_set("hard")) {
        let target = link.text("target");
        let base = if target.starts_with('/') { "" } else { link.text("path") };
        if directories.position(&cleaned(&format!("{base}/{target}"))).is_some() {
            let problem = "is true, and the target is a directory";
            checker.flaws.add_in(&["links"], entry, &["hard"], problem, "Use a symbolic link.");
        }
    }
}

fn node<'a>(node: &Record<'a>, checker: &mut Checker<'a>) {
    path(node, "path", checker);
    if !checker.is_version_3() && !node.is_set("filesystem") {
        let remedy = "Write filesystem: root, or use version 3.2.0.";
        checker.report(node, "filesystem", "is missing, and version 2 needs it", remedy);
    }
}

pub(super) fn path<'a>(record: &Record<'a>, field: &'static str, checker: &mut Checker<'a>) {
    let path = record.text(field);
    let problem = if is_clean(path) {
        return;
    } else if path.is_empty() {
        return checker.report(record, field, "is missing", "Give an absolute path.");
    } else if !path.starts_with('/') {
        "is not absolute"
    } else if checker.is_version_3() {
        "has a spare slash, or a part that is only dots"
    } else {
        return;
    };
    checker.report(record, field, problem, &format!("Write {}.", Quoted(&cleaned(path))));
}

pub(super) fn is_clean(path: &str) -> bool {
    let mut rest = path.as_bytes();
    while let [byte, after @ ..] = rest {
        if *byte == b'/' {
            let ([b'.', b'.', undotted @ ..] | [b'.', undotted @ ..] | undotted) = after;
            if matches!(undotted, [] | [b'/', ..]) {
                return path == "/";
            }
        }
        rest = after;
    }
    matches!(path.as_bytes(), [b'/', ..])
}

/// The shortest absolute path that means the same.
pub fn cleaned(path: &str) -> String {
    let mut clean = String::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => clean.truncate(clean.rfind('/').unwrap_or_default()),
            name => clean.extend(["/", name]),
        }
    }
    if clean.is_empty() { "/".into() } else { clean }
}

fn mode<'a>(node: &Record<'a>, max: i64, checker: &mut Checker<'a>) {
    let Some(mode) = node.number("mode").filter(|mode| !(0..=max).contains(mode)) else { return };
    let (problem, remedy) = out_of_range(mode, max);
    checker.report(node, "mode", &problem, &remedy);
}

/// The problem and the remedy.
pub fn out_of_range(mode: i64, max: i64) -> (String, String) {
    let other = || "Write a mode such as 0644, with no setuid, setgid or sticky bit.".to_owned();
    let problem = format!("is {mode} in decimal, outside 0 to {max} (0{max:o})");
    (problem, mode_meant(&mode.to_string()).unwrap_or_else(other))
}

/// How to write the mode that chmod would read in these digits.
pub fn mode_meant(digits: &str) -> Option<String> {
    let mode =
        u16::from_str_radix(digits, 8).ok().filter(|mode| i64::from(*mode) <= MAX_FILE_MODE)?;
    Some(format!("Write 0{mode:o} in YAML, or {mode}, without quotes."))
}
