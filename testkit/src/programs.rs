//! Finds programs. The `needs` attribute compiles this file too, so that the two agree.

use std::path::PathBuf;

/// A program from the checkout's `.tools`, or else from PATH.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let tools = crate::root().join(".tools");
    let installed = tools.read_dir().into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        installed.map(|group| group.path().join("bin")).chain(std::env::split_paths(&path));
    folders.map(|folder| folder.join(name)).find(|program| program.is_file())
}
