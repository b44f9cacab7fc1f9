//! The limits on what aliases expand to. A few hundred bytes of them could fill all memory.

use super::{Content, Tree};

/// How much aliases may add to one file, and to one object, as [`Measured::bytes`] counts.
const MAX_ALIAS_BYTES_IN_FILE: usize = 64 << 20;
const MAX_ALIAS_BYTES_IN_OBJECT: usize = 4 << 20;
/// What each takes in memory once it is expanded.
const BYTES_PER_VALUE: usize = 32;
pub(super) const BYTES_PER_MAP: usize = 512;

#[derive(Default)]
pub(super) struct AliasBytes {
    in_file: usize,
    in_object: usize,
}

impl AliasBytes {
    pub fn begin_object(&mut self) {
        self.in_object = 0;
    }

    /// Counts one more alias to `value`. The error says which limit that breaks.
    pub fn add(&mut self, value: &Measured) -> Result<(), String> {
        self.in_file = self.in_file.saturating_add(value.bytes);
        self.in_object = self.in_object.saturating_add(value.bytes);
        let limits =
            [(self.in_object, MAX_ALIAS_BYTES_IN_OBJECT), (self.in_file, MAX_ALIAS_BYTES_IN_FILE)];
        match limits.into_iter().find(|(bytes, limit)| bytes > limit) {
            Some((_, limit)) => {
                Err(format!("has aliases that expand over the limit of {} MiB", limit >> 20))
            }
            None => Ok(()),
        }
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
