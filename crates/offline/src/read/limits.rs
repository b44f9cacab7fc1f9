//! The limits on objects, and on what a file's aliases expand to. A few hundred bytes of aliases
//! could fill all memory.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Content, Tree};
use crate::{InputError, Source};

/// Kubernetes allows 150,000 pods.
pub(crate) const MAX_OBJECTS: usize = 1_000_000;
/// Real objects nest about 20 deep, `managedFields` included.
pub(super) const MAX_DEPTH: usize = 100;
/// etcd stores 1.5 MiB, and indentation can make that ten times as long.
pub(super) const MAX_OBJECT_BYTES: usize = 16 << 20;
/// A value can take 700 bytes in each copy that is made of its object.
const MAX_VALUES: usize = 250_000;
/// How much aliases may add to one file, and to one object, as [`Measured::bytes`] counts.
const MAX_ALIAS_BYTES_IN_FILE: usize = 64 << 20;
const MAX_ALIAS_BYTES_IN_OBJECT: usize = 4 << 20;
/// How much more than the file's own size all the YAML in its strings may come to.
const MAX_GROWTH_IN_STRINGS: usize = 4 << 20;
/// What each takes in memory once it is expanded.
const BYTES_PER_VALUE: usize = 32;
pub(super) const BYTES_PER_MAP: usize = 512;

pub(crate) fn too_many_objects(file: &str) -> InputError {
    InputError::new(file, format_args!("takes the input over the limit of {MAX_OBJECTS} objects"))
}

pub(super) fn too_deep() -> String {
    format!("is nested over the limit of {MAX_DEPTH} levels")
}

pub(super) fn too_large() -> String {
    format!("has an object over the limit of {} MiB", MAX_OBJECT_BYTES >> 20)
}

/// Such text may be sound otherwise.
pub(super) fn is_broken_by(error: &InputError) -> bool {
    error.message.contains("over the limit of")
}

fn too_many_aliases(limit: usize) -> String {
    format!("has aliases that expand over the limit of {} MiB", limit >> 20)
}

/// How much of one document, or of one item of a List, has been read.
#[derive(Clone, Copy, Default)]
pub(super) struct ObjectSize {
    pub line: usize,
    start: usize,
    values: usize,
    alias_bytes: usize,
}

/// Each error says which limit is broken.
impl ObjectSize {
    pub fn starting_at(start: usize, line: usize) -> Self {
        Self { start, line, ..Self::default() }
    }

    /// Counts a value that ends at this byte.
    pub fn add_value(&mut self, end: usize) -> Result<(), String> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(format!("has an object over the limit of {MAX_VALUES} values"));
        }
        if end.saturating_sub(self.start) > MAX_OBJECT_BYTES { Err(too_large()) } else { Ok(()) }
    }

    pub fn add_alias(&mut self, value: &Measured) -> Result<(), String> {
        self.alias_bytes = self.alias_bytes.saturating_add(value.bytes);
        if self.alias_bytes > MAX_ALIAS_BYTES_IN_OBJECT {
            return Err(too_many_aliases(MAX_ALIAS_BYTES_IN_OBJECT));
        }
        Ok(())
    }
}

/// What one reading of a file, or of a part of one, has expanded so far. The YAML in its strings
/// shares it.
#[derive(Debug, Default)]
pub(crate) struct Expansion {
    own: Mutex<Expanded>,
    /// What the aliases of all the file's parts come to.
    alias_bytes_in_file: Arc<AtomicUsize>,
}

#[derive(Debug, Default)]
struct Expanded {
    alias_bytes: usize,
    /// The strings that were parsed, and their aliases.
    string_bytes: usize,
    has_given_up_strings: bool,
    /// Why, until that has been reported.
    unreported: Option<InputError>,
}

impl Expansion {
    /// For another part of the file, which another thread may read at the same time.
    pub(crate) fn for_another_part(&self) -> Self {
        Self { own: Mutex::default(), alias_bytes_in_file: Arc::clone(&self.alias_bytes_in_file) }
    }

    /// A text may be read several times, and only the last reading counts.
    pub(super) fn begin_reading(source: &Source) {
        let expansion = source.expansion();
        let earlier = std::mem::take(&mut *expansion.so_far());
        expansion.alias_bytes_in_file.fetch_sub(earlier.alias_bytes, Relaxed);
    }

    pub(super) fn take_error(&self) -> Option<InputError> {
        self.so_far().unreported.take()
    }

    fn so_far(&self) -> MutexGuard<'_, Expanded> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add_alias(&self, value: &Measured) -> Result<(), String> {
        if !self.is_over_in_file() {
            let bytes = value.bytes.min(MAX_ALIAS_BYTES_IN_FILE + 1);
            self.so_far().alias_bytes += bytes;
            self.alias_bytes_in_file.fetch_add(bytes, Relaxed);
        }
        if self.is_over_in_file() { Err(too_many_aliases(MAX_ALIAS_BYTES_IN_FILE)) } else { Ok(()) }
    }

    fn is_over_in_file(&self) -> bool {
        self.alias_bytes_in_file.load(Relaxed) > MAX_ALIAS_BYTES_IN_FILE
    }

    /// Lets `parse` read a string, unless the file's strings have come to too much.
    pub(super) fn within_budget<T>(
        &self,
        (string_bytes, file_bytes): (usize, usize),
        error: impl FnOnce(String) -> InputError,
        parse: impl FnOnce() -> T,
    ) -> Option<T> {
        let before = Some(self.so_far()).filter(|so_far| !so_far.has_given_up_strings)?.alias_bytes;
        let parsed = parse();
        let mut so_far = self.so_far();
        let aliased = so_far.alias_bytes.saturating_sub(before);
        let added = aliased.saturating_add(string_bytes);
        so_far.string_bytes = so_far.string_bytes.saturating_add(added);
        if so_far.string_bytes <= file_bytes + MAX_GROWTH_IN_STRINGS
            && !self.is_over_in_file()
            && aliased <= MAX_ALIAS_BYTES_IN_OBJECT
        {
            return Some(parsed);
        }
        so_far.has_given_up_strings = true;
        so_far.unreported = Some(error(format!(
            "has YAML in strings whose aliases or nesting expand over the limit of {} MiB",
            MAX_GROWTH_IN_STRINGS >> 20
        )));
        None
    }
}

/// A tree, and its size once its aliases are expanded.
#[derive(Clone)]
pub(super) struct Measured {
    pub tree: Tree,
    bytes: usize,
    pub height: usize,
}

impl Measured {
    pub fn new(line: usize, content: Content, bytes: usize) -> Self {
        Self { tree: Tree { line, content }, bytes: BYTES_PER_VALUE + bytes, height: 0 }
    }

    pub fn adopt(&mut self, child: Self) -> Tree {
        self.bytes = self.bytes.saturating_add(child.bytes);
        self.height = self.height.max(child.height + 1);
        child.tree
    }
}
