//! What a running node cannot be changed to. The operator refuses to render it.

use super::ignition::{Flaws, Index, Record, Value, flaws_of_merged};
use super::rendering::Rendering;
use crate::json::Json;

/// It tells a node to skip its checks.
pub(crate) const FORCE_FILE: &str = "/run/machine-config-daemon-force";

pub(crate) const FILES: [&str; 2] = ["storage", "files"];
const USERS: [&str; 2] = ["passwd", "users"];

const AT_INSTALLATION: &str = "Only a node's first boot applies it";
const GIVE_IT_WHOLE: &str = "Give the whole file in contents.source.";

/// A list that only a first boot applies.
struct Fixed {
    path: [&'static str; 2],
    /// Its name in a MachineConfiguration's overrides.
    allowed_by: Option<&'static str>,
    instead: &'static str,
}

const FOR_NEW_NODES: &str = "give it to a new pool, before that pool's first render";

#[rustfmt::skip]
const FIXED: [Fixed; 8] = [
    Fixed { path: ["storage", "disks"], allowed_by: Some("Disks"), instead: FOR_NEW_NODES },
    Fixed { path: ["storage", "raid"], allowed_by: Some("Raid"), instead: FOR_NEW_NODES },
    Fixed { path: ["storage", "filesystems"], allowed_by: Some("FileSystems"), instead: "use units that format and mount it" },
    Fixed { path: ["storage", "directories"], allowed_by: None, instead: "use a file in /etc/tmpfiles.d" },
    Fixed { path: ["storage", "links"], allowed_by: None, instead: "use a file in /etc/tmpfiles.d" },
    Fixed { path: ["passwd", "groups"], allowed_by: None, instead: "use a file in /etc/sysusers.d" },
    Fixed { path: ["kernelArguments", "shouldExist"], allowed_by: None, instead: "use spec.kernelArguments" },
    Fixed { path: ["kernelArguments", "shouldNotExist"], allowed_by: None, instead: "use spec.kernelArguments" },
];

/// The parts of storage that a cluster lets change, for new nodes. The default allows none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overrides([bool; FIXED.len()]);

impl Overrides {
    /// Those of the MachineConfiguration `cluster`.
    pub(crate) fn in_spec(spec: Json<'_>) -> Self {
        let [overrides] = spec.pick(["irreconcilableValidationOverrides"]);
        let [names] = overrides.pick(["storage"]);
        let is_listed =
            |name| names.items().any(|listed| listed.as_str().is_some_and(|l| l == name));
        Self(FIXED.each_ref().map(|fixed| fixed.allowed_by.is_some_and(is_listed)))
    }
}

/// Why nodes that have `current` cannot be given `next`.
pub(crate) fn obstacles<'a>(
    current: &Rendering<'a>,
    next: &Rendering<'a>,
    overrides: Overrides,
) -> Flaws<'a> {
    let mut flaws = flaws_of_merged(&next.ignition);
    let (old, new) = (&current.ignition, &next.ignition);
    for fixed in changed_lists(current, next, overrides) {
        fixed_list(fixed, old.list(&fixed.path), new.list(&fixed.path), &mut flaws);
    }
    if old.list(&USERS) != new.list(&USERS) {
        new.list(&USERS).iter().for_each(|entry| changed_user(entry, &mut flaws));
    }
    new.list(&FILES).iter().for_each(|entry| file(entry, &mut flaws));
    let mut flaws = flaws.without_positions().within_config();
    if current.fips != next.fips {
        let problem = format!("would change from {} to {}", current.fips, next.fips);
        flaws.add("fips", None, &problem, "FIPS is chosen when the cluster is installed: keep it.");
    }
    flaws
}

/// The names of the parts that differ, and that only a first boot applies: `disks`, or `FIPS`.
pub(crate) fn first_boot_differences(
    current: &Rendering<'_>,
    next: &Rendering<'_>,
    overrides: Overrides,
) -> Vec<&'static str> {
    let lists = changed_lists(current, next, overrides).into_iter().map(|fixed| match fixed.path {
        [section @ "kernelArguments", _] | [_, section] => section,
    });
    let mut names = Vec::from_iter(lists.chain((current.fips != next.fips).then_some("FIPS")));
    names.dedup();
    names
}

fn changed_lists(
    current: &Rendering<'_>,
    next: &Rendering<'_>,
    overrides: Overrides,
) -> Vec<&'static Fixed> {
    let is_obstacle = |(fixed, is_allowed): &(&Fixed, bool)| {
        let (old, new) = (current.ignition.list(&fixed.path), next.ignition.list(&fixed.path));
        // Links once came with every installation, so the operator lets all of them go at once.
        let drops_every_link = fixed.path[1] == "links" && new.is_empty();
        !is_allowed && !drops_every_link && old != new
    };
    FIXED.iter().zip(overrides.0).filter(is_obstacle).map(|(fixed, _)| fixed).collect()
}

/// The lists that [`obstacles`] compares with the current ones.
pub(crate) fn compared_lists() -> impl Iterator<Item = [&'static str; 2]> {
    FIXED.iter().map(|fixed| fixed.path).chain([USERS])
}

fn fixed_list<'a>(fixed: &Fixed, old: &[Value<'a>], new: &[Value<'a>], flaws: &mut Flaws<'a>) {
    let remedy = format!("{AT_INSTALLATION}: {}.", fixed.instead);
    let keep = format!("{AT_INSTALLATION}: keep it as it was installed.");
    let (old_index, new_index) = (Index::of(old), Index::of(new));
    let mut is_only_reordered = true;
    for entry in new {
        let (problem, remedy) = match old_index.position(&entry.identity()) {
            None => ("would be added", &remedy),
            Some(at) if old[at] != *entry => ("would change", &keep),
            Some(_) => continue,
        };
        is_only_reordered = false;
        report(fixed.path, Some(entry), problem, remedy, flaws);
    }
    for entry in old.iter().filter(|entry| new_index.position(&entry.identity()).is_none()) {
        is_only_reordered = false;
        report(fixed.path, Some(entry), "would be removed", &keep, flaws);
    }
    if is_only_reordered {
        report(fixed.path, None, "would change its order", &keep, flaws);
    }
}

/// While the list of users changes at all, it may hold only core's keys and password.
fn changed_user<'a>(entry: &Value<'a>, flaws: &mut Flaws<'a>) {
    let Some(user) = entry.as_record() else { return };
    let is_login = |name: &str| matches!(name, "sshAuthorizedKeys" | "passwordHash");
    let (problem, remedy) = if user.text("name") != "core" {
        ("is not core", "While users change, core must be the only one: give it the keys.")
    } else if user.iter().any(|(name, _)| name != "name" && !is_login(name)) {
        ("has more than keys and a password", "Set only sshAuthorizedKeys and passwordHash.")
    } else if !user.iter().any(|(name, _)| is_login(name)) {
        ("has neither a key nor a password", "Give it one, or remove the user.")
    } else {
        return;
    };
    report(USERS, Some(entry), problem, remedy, flaws);
}

/// The files of one config that are an obstacle in any pool, whatever else it selects.
pub(crate) fn appending_files<'a>(config: &Record<'a>) -> Flaws<'a> {
    let mut flaws = Flaws::default();
    for (index, file) in config.records(&FILES).filter(|(_, file)| file.has("append")) {
        let start = flaws.mark();
        flaws.add("append", file.get("path"), "works only at installation", GIVE_IT_WHOLE);
        flaws.within_entry(start, index, Some(file));
        FILES.iter().rev().for_each(|name| flaws.within_field(start, name));
    }
    flaws.within_config()
}

fn file<'a>(entry: &Value<'a>, flaws: &mut Flaws<'a>) {
    let Some(file) = entry.as_record() else { return };
    if file.has("append") {
        report(FILES, Some(entry), "has append", GIVE_IT_WHOLE, flaws);
    }
    if file.text("path") == FORCE_FILE {
        report(FILES, Some(entry), "is reserved", "Create it by hand, on the one node.", flaws);
    }
}

fn report<'a>(
    list: [&'static str; 2],
    entry: Option<&Value<'a>>,
    problem: &str,
    remedy: &str,
    flaws: &mut Flaws<'a>,
) {
    let start = flaws.mark();
    let identity = entry.map(|entry| Value::Text(entry.identity().into_owned().into()));
    flaws.add("", identity.as_ref(), problem, remedy);
    flaws.within_entry(start, 0, entry.and_then(Value::as_record));
    list.iter().rev().for_each(|name| flaws.within_field(start, name));
}
