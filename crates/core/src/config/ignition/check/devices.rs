//! Disks, partitions, filesystems, RAID arrays and encrypted volumes.

use super::super::{Index, Record, Value, Version};
use super::{Checker, nodes, resource};
use crate::json::Json;

/// As many as a partition table holds. Overlaps are sought pair by pair.
const MAX_PARTITIONS: usize = 128;

pub fn disk<'a>(disk: &Record<'a>, checker: &mut Checker<'a>) {
    nodes::path(disk, "device", checker);
    let partitions: Vec<_> = disk.records(&["partitions"]).collect();
    let mut report = |entry, field, problem, remedy| {
        checker.flaws.add_in(&["partitions"], entry, &[field], problem, remedy);
    };
    let labelled: Vec<_> = partitions.iter().filter(|(_, entry)| entry.has("label")).collect();
    let labels = Index::new(&mut labelled.iter().map(|(_, entry)| entry.text("label").into()));
    for repeat in labels.groups().flat_map(|group| group.skip(1)) {
        report(*labelled[repeat], "label", "repeats another partition's", "Choose another.");
    }
    if partitions.iter().any(|(_, entry)| entry.flag("shouldExist") == Some(false)) {
        for entry in partitions.iter().filter(|(_, entry)| !entry.has("number")) {
            report(*entry, "number", "is missing, on a disk that deletes a partition", "Set it.");
        }
    }
    for (count, entry) in partitions.iter().enumerate().take(MAX_PARTITIONS) {
        let Some((start, end)) = extent(entry.1) else { continue };
        let mut earlier = partitions.iter().take(count).filter_map(|(_, other)| extent(other));
        if earlier.any(|(other_start, other_end)| start <= other_end && other_start <= end) {
            report(*entry, "startMiB", "makes two partitions overlap", "Move or shrink one.");
        }
    }
}

/// Its first and last MiB, where both are given.
fn extent(partition: &Record<'_>) -> Option<(i64, i64)> {
    let start = partition.number("startMiB").filter(|start| *start != 0)?;
    Some((start, start.saturating_add(partition.number("sizeMiB")?.max(1) - 1)))
}

pub fn partition<'a>(partition: &Record<'a>, checker: &mut Checker<'a>) {
    if !checker.is_version_3() {
        let problem = "is of version 2, whose partitions the operator cannot convert";
        return checker.report(partition, "", problem, "Use version 3.2.0.");
    }
    let is_described = ["label", "startMiB", "sizeMiB"].iter().any(|field| partition.has(field))
        || partition.is_set("guid")
        || partition.is_set("typeGuid");
    if is_described && partition.flag("shouldExist") == Some(false) {
        let problem = "is false for a partition that is described";
        checker.report(partition, "shouldExist", problem, "Give only its number.");
    }
    if !partition.has("number") && !partition.has("label") {
        checker.report(partition, "", "has neither a number nor a label", "Set one.");
    }
    checker.limit_length(partition, "label", 36);
    if partition.text("label").contains(':') {
        checker.report(partition, "label", "has a colon", "Remove it.");
    }
    for field in ["guid", "typeGuid"] {
        if partition.is_set(field) && !is_guid(partition.text(field)) {
            checker.report(partition, field, "is not a GUID", "Write one, or remove it.");
        }
    }
}

fn is_guid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

pub fn filesystem<'a>(filesystem: &Record<'a>, checker: &mut Checker<'a>) {
    const FORMATS: [&str; 6] = ["none", "ext4", "btrfs", "xfs", "swap", "vfat"];
    const NEED_A_FORMAT: [&str; 6] =
        ["path", "label", "uuid", "wipeFilesystem", "options", "mountOptions"];
    nodes::path(filesystem, "device", checker);
    if filesystem.is_set("path") {
        nodes::path(filesystem, "path", checker);
    }
    if filesystem.is_set("format") || NEED_A_FORMAT.iter().any(|field| filesystem.is_set(field)) {
        let formats = if checker.version >= Version::V3_3 { &FORMATS } else { &FORMATS[1..] };
        checker.require_one_of(filesystem, "format", formats);
    }
    let label_bytes = match filesystem.text("format") {
        "vfat" => 11,
        "xfs" => 12,
        "swap" => 15,
        "ext4" => 16,
        "btrfs" => 256,
        _ => return,
    };
    checker.limit_length(filesystem, "label", label_bytes);
}

pub fn raid<'a>(raid: &Record<'a>, checker: &mut Checker<'a>) {
    const LEVELS: [&str; 15] = [
        "linear", "raid0", "0", "stripe", "raid1", "1", "mirror", "raid4", "4", "raid5", "5",
        "raid6", "6", "raid10", "10",
    ];
    checker.require_one_of(raid, "level", &LEVELS);
    if raid.is_set("spares") && matches!(raid.text("level"), "linear" | "raid0" | "0" | "stripe") {
        checker.report(raid, "spares", "is set for a level with no redundancy", "Remove it.");
    }
    checker.require(raid, "devices");
    let mut devices = raid.list(&["devices"]).iter().filter_map(Value::as_text);
    if devices.any(|device| !nodes::is_clean(&device)) {
        checker.report(raid, "devices", "has a path that is not plain and absolute", "Correct it.");
    }
}

pub fn luks<'a>(luks: &Record<'a>, checker: &mut Checker<'a>) {
    if luks.text("name").contains('/') {
        checker.report(luks, "name", "has a slash", "Remove it.");
    }
    checker.limit_length(luks, "label", 47);
    nodes::path(luks, "device", checker);
    let is_set = |path: &[&str]| luks.at(path).is_some_and(|value| !value.is_blank());
    let has_custom_pin = is_set(&["clevis", "custom", "pin"]);
    let has_other_pin = ["tang", "tpm2", "threshold"].iter().any(|pin| is_set(&["clevis", pin]));
    if has_custom_pin && has_other_pin {
        checker.report(luks, "clevis", "has custom beside another pin", "Keep one of the two.");
    }
    let has_key = has_custom_pin || has_other_pin || is_set(&["keyFile", "source"]);
    if has_key && is_set(&["cex", "enabled"]) {
        checker.report(luks, "cex", "is enabled beside clevis or keyFile", "Keep one of the two.");
    }
}

pub fn custom_pin<'a>(custom: &Record<'a>, checker: &mut Checker<'a>) {
    if ["pin", "config", "needsNetwork"].iter().any(|field| custom.is_set(field)) {
        checker.require_one_of(custom, "pin", &["tpm2", "tang", "sss"]);
        checker.require(custom, "config");
    }
}

pub fn tang<'a>(tang: &Record<'a>, checker: &mut Checker<'a>) {
    resource::require_http(tang, "url", checker);
    checker.require(tang, "thumbprint");
    if tang.is_set("advertisement") && Json::parse(tang.text("advertisement")).is_err() {
        checker.report(tang, "advertisement", "is not JSON", "Copy it from the Tang server.");
    }
}
