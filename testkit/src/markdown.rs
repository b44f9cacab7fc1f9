//! The manual's code blocks.

use std::path::{Path, PathBuf};

/// A fenced block.
#[derive(Clone, Debug)]
pub struct Block {
    /// The word after the fence.
    pub language: String,
    /// What is in it.
    pub text: String,
}

/// The pages at the root, and every one in `docs/`.
pub fn pages() -> Vec<PathBuf> {
    let at_root = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md"];
    let at_root = at_root.map(|page| crate::root().join(page));
    [at_root.to_vec(), crate::entries(&crate::root().join("docs"))].concat()
}

/// A page's blocks, in order.
pub fn blocks(page: &Path) -> Vec<Block> {
    let text = std::fs::read_to_string(crate::root().join(page)).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2).map(|block| {
        let (language, text) = block.split_once('\n').unwrap();
        Block { language: language.to_owned(), text: text.to_owned() }
    });
    fenced.collect()
}
