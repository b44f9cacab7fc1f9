//! Clears a write from the request alone, where it cannot be irreconcilable.

use std::cell::LazyCell;

use crate::config::ignition::{Index, Record, UNIT_FOLDER, Value};
use crate::config::irreconcilable::{FILES, FORCE_FILE, compared_lists};
use crate::config::spec::Spec;

/// Whether a pool could meet a new obstacle when one of its configs goes from `before` to `after`.
/// `None` is no config. It spares the everyday write its lookups, so it passes over the rare file
/// that clashes with another config's owner, link or directory.
pub(super) fn could_obstruct<'a>(before: Option<&Spec<'a>>, after: Option<&Spec<'a>>) -> bool {
    before.is_some_and(|spec| spec.fips) != after.is_some_and(|spec| spec.fips)
        || compared_lists().any(|list| entries_of(before, list) != entries_of(after, list))
        || has_more(entries_of(after, FILES), entries_of(before, FILES), is_risky)
        || has_more(entries_of(before, FILES), entries_of(after, FILES), has_source)
        || has_more(entries_of(before, FILES), entries_of(after, FILES), needs_no_source)
}

fn entries_of<'s, 'a>(spec: Option<&'s Spec<'a>>, list: [&str; 2]) -> &'s [Value<'a>] {
    spec.map_or(&[], |spec| spec.ignition.tree().list(&list))
}

/// Whether a file passes the test here, and no file of its path does there.
fn has_more(here: &[Value<'_>], there: &[Value<'_>], test: fn(&Record<'_>) -> bool) -> bool {
    let passes = |entry: &&Value<'_>| entry.as_record().is_some_and(test);
    let paths = LazyCell::new(|| Index::new(&mut there.iter().filter(passes).map(Value::identity)));
    here.iter().filter(passes).any(|file| paths.position(&file.identity()).is_none())
}

fn is_risky(file: &Record<'_>) -> bool {
    let path = file.text("path");
    !(has_source(file) || needs_no_source(file))
        || file.has("append")
        || path == FORCE_FILE
        || path.starts_with(UNIT_FOLDER)
}

fn has_source(file: &Record<'_>) -> bool {
    file.at(&["contents", "source"]).is_some()
}

fn needs_no_source(file: &Record<'_>) -> bool {
    file.flag("overwrite") == Some(false)
}
