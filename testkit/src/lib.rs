//! Recorded cases, real objects and generated objects for the tests and the benchmark.

pub mod arbitrary;
pub mod cases;
pub mod configs;
pub mod fixtures;
pub mod hostile;
pub mod markdown;
pub mod objects;
pub mod other_kinds;
pub mod preflight;
mod programs;
pub mod real;
pub mod registries;
mod run;
pub mod scenes;
pub mod sources;
mod write;

use std::path::{Path, PathBuf};

pub use programs::find_program;
pub use run::Run;
use serde::Deserialize;
use serde_json::Value;
pub use statusguard_needs::needs;
pub use write::{Write, merged};

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder of third-party test data that lives beside the checkout, if it is there.
pub fn shared(folder: &str) -> Option<PathBuf> {
    Some(root().parent()?.join("shared").join(folder)).filter(|path| path.is_dir())
}

/// The documents of a YAML file, read by another parser than the product's.
pub fn read_yaml(path: impl AsRef<Path>) -> Vec<Value> {
    let path = root().join(path);
    let text = std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    parse_yaml(&text)
}

/// The documents of some YAML text.
pub fn parse_yaml(text: &str) -> Vec<Value> {
    let documents = yaml_serde::Deserializer::from_str(text);
    documents.map(|document| Value::deserialize(document).unwrap()).collect()
}

/// The entries of a folder, sorted.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
