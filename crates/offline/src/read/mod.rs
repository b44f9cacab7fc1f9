//! Reads YAML and JSON into trees that remember their lines.

mod json;
mod objects;
mod scalar;
mod tree;
mod yaml;

pub(crate) use objects::{Manifest, objects};
pub(crate) use tree::{Content, Tree};

use crate::{InputError, Source};

/// Real objects nest about 20 deep, `managedFields` included.
const MAX_DEPTH: usize = 100;

fn too_deep() -> String {
    format!("is nested over the limit of {MAX_DEPTH} levels")
}

/// Each document of a file, or what is wrong with it. Nothing follows a syntax error.
pub(crate) fn documents(source: &Source) -> Vec<Result<Tree, InputError>> {
    if !source.text().trim_start().starts_with(['{', '[']) {
        return yaml::documents(source);
    }
    let json::Read { documents, has_syntax_error } = json::documents(source);
    if !has_syntax_error {
        return documents;
    }
    // YAML can start with a bracket too, and so can a template. Otherwise JSON's error is clearer.
    let as_yaml = yaml::documents(source);
    let is_template = yaml::starts_with_template(source.text());
    if is_template || as_yaml.iter().all(Result::is_ok) { as_yaml } else { documents }
}
