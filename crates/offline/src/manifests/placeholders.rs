//! Values that something else fills in before they reach a cluster.

use statusguard::{Kind, PathStep};

use super::write::is_directive;
use crate::read::{Manifest, Tree};

/// A MachineConfig's fields that may hold any text, braces included.
const FREE_TEXT: [&str; 9] = [
    "contents",
    "gecos",
    "inline",
    "kernelArguments",
    "options",
    "passwordHash",
    "path",
    "sshAuthorizedKeys",
    "target",
];

/// A key or a value with a placeholder in it.
#[derive(Clone, Debug)]
pub(crate) struct Placeholder {
    /// For a key, the path of its map.
    pub path: Vec<PathStep>,
    pub line: usize,
    pub is_key: bool,
}

impl Placeholder {
    pub fn is_at(&self, keys: &[&str]) -> bool {
        is_path(&self.path, keys)
    }

    pub fn is_variable_in_url(&self, manifest: &Manifest) -> bool {
        let text = manifest.tree.at(&self.path).and_then(|value| value.text(&[]));
        text.is_some_and(|text| text.starts_with("data:") && !text.contains("{{"))
    }

    /// Whether it is in the field at `path`, or that field is in it.
    pub fn touches(&self, path: &[PathStep]) -> bool {
        self.path.iter().zip(path).all(|(own, other)| own == other)
    }
}

pub(crate) fn is_path(path: &[PathStep], keys: &[&str]) -> bool {
    path.len() == keys.len() && path.iter().zip(keys).all(|(step, key)| key_of(step) == Some(key))
}

pub(crate) fn key_of(step: &PathStep) -> Option<&str> {
    if let PathStep::Key(key) = step { Some(key) } else { None }
}

/// Those that show a file to be a template: they stand where a rule would find them wrong.
pub(crate) fn in_manifest(manifest: &Manifest) -> Vec<Placeholder> {
    let mut search =
        Search { is_placeholder: is_out_of_place, path: Vec::new(), found: Vec::new() };
    // A virtual machine's cloud-init data may rightly hold a template.
    let fields: &[&[&str]] = match manifest.guarded_kind() {
        Some(Kind::MachineConfig | Kind::Node) => {
            &[&["metadata", "name"], &["metadata", "labels"], &["spec"]]
        }
        Some(kind) if !kind.is_kubevirt() => &[&["metadata", "name"], &["spec"]],
        _ => &[&["metadata", "name"]],
    };
    for keys in fields {
        search.path = keys.iter().map(|key| PathStep::Key((*key).to_owned())).collect();
        if let Some(tree) = manifest.tree.get(keys) {
            search.visit(tree);
        }
    }
    search.found
}

/// Those of an embedded object, whose host fills in any of its values.
pub(crate) fn in_embedded(manifest: &Manifest) -> Vec<Placeholder> {
    let is_placeholder =
        |path: &[PathStep], text: &str| has_braces(text) || is_out_of_place(path, text);
    let mut search = Search { is_placeholder, path: Vec::new(), found: Vec::new() };
    search.visit(&manifest.tree);
    search.found
}

struct Search {
    is_placeholder: fn(&[PathStep], &str) -> bool,
    path: Vec<PathStep>,
    found: Vec<Placeholder>,
}

impl Search {
    fn visit(&mut self, tree: &Tree) {
        if tree.text(&[]).is_some_and(|text| (self.is_placeholder)(&self.path, text)) {
            self.found.push(Placeholder {
                path: self.path.clone(),
                line: tree.line,
                is_key: false,
            });
        }
        for (index, item) in tree.items().iter().enumerate() {
            self.path.push(PathStep::Index(index));
            self.visit(item);
            self.path.pop();
        }
        for (key, member) in tree.members().iter().filter(|(key, _)| !is_directive(key)) {
            if has_braces(key) || has_variable(key) {
                self.found.push(Placeholder {
                    path: self.path.clone(),
                    line: member.line,
                    is_key: true,
                });
                continue;
            }
            self.path.push(PathStep::Key(key.to_string()));
            self.visit(member);
            self.path.pop();
        }
    }
}

fn is_out_of_place(path: &[PathStep], text: &str) -> bool {
    match path.iter().rev().find_map(key_of).unwrap_or_default() {
        // A URL may hold a dollar sign, and base64 may not.
        "source" if text.contains([':', ',']) && !text.contains(";base64,") => has_braces(text),
        // A unit that begins with a placeholder has no section yet, and a path no root.
        "contents" | "path" => {
            text.trim_start().starts_with(['{', '$']) && (has_braces(text) || has_variable(text))
        }
        key if FREE_TEXT.iter().any(|free| free.eq_ignore_ascii_case(key)) => false,
        _ => has_braces(text) || has_variable(text),
    }
}

fn has_braces(text: &str) -> bool {
    ["{{", "{%", "${", "<%"].iter().any(|mark| text.contains(mark))
}

/// `$name` as envsubst has it, or `$(NAME)` as kustomize does.
fn has_variable(text: &str) -> bool {
    text.split('$').skip(1).any(|rest| match rest.as_bytes() {
        [b'(', first, ..] => first.is_ascii_uppercase(),
        [first, ..] => first.is_ascii_alphabetic(),
        [] => false,
    })
}
