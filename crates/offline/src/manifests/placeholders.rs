//! Values that something else fills in before they reach a cluster.

use statusguard_core::model::kinds::SOURCES;
use statusguard_core::{Kind, PathStep};

use super::write::is_directive;
use crate::read::{Manifest, Tree};

/// How a value that SOPS has encrypted begins.
pub(crate) const ENCRYPTED: &str = "ENC[";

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

    /// The start of its path. The value may be secret, so a message gives only this.
    pub fn field(&self) -> String {
        Vec::from_iter(self.path.iter().filter_map(key_of).take(2)).join(".")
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
    let is_source = manifest.guarded_kind().is_some_and(|kind| SOURCES.contains(&kind));
    let is_placeholder = if is_source && !has_vault_path(manifest) {
        is_out_of_place_or_blank
    } else {
        is_out_of_place
    };
    let mut search = Search { is_placeholder, path: Vec::new(), found: Vec::new() };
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
    anywhere_in(&manifest.tree, |path, text| {
        has_braces(text) || is_secret_reference(text) || is_out_of_place(path, text)
    })
}

/// Those that Argo CD Vault or SOPS fills in during a sync.
pub(crate) fn from_secrets(manifest: &Manifest) -> Vec<Placeholder> {
    if has_vault_path(manifest) {
        return anywhere_in(&manifest.tree, |_, text| text.contains('<') && text.contains('>'));
    }
    anywhere_in(&manifest.tree, |_, text| is_secret_reference(text))
}

/// With a path for the whole manifest, Argo CD Vault fills in each `<key>`.
fn has_vault_path(manifest: &Manifest) -> bool {
    manifest.tree.get(&["metadata", "annotations", "avp.kubernetes.io/path"]).is_some()
}

/// Whether a file's text could have any of [`from_secrets`].
pub(crate) fn may_refer_to_secrets(text: &str) -> bool {
    is_secret_reference(text) || text.contains("avp.kubernetes.io/path")
}

pub(crate) fn is_secret_reference(text: &str) -> bool {
    text.contains("<path:") || text.contains(ENCRYPTED)
}

/// Whether a value of a kind with no rules of its own has anything still to be filled in.
pub(crate) fn is_unfilled(text: &str) -> bool {
    has_braces(text) || is_secret_reference(text) || (text.starts_with('$') && has_variable(text))
}

fn anywhere_in(tree: &Tree, is_placeholder: fn(&[PathStep], &str) -> bool) -> Vec<Placeholder> {
    let mut search = Search { is_placeholder, path: Vec::new(), found: Vec::new() };
    search.visit(tree);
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
    let is_in_config = path.get(1).and_then(key_of) == Some("config");
    match path.iter().rev().find_map(key_of).unwrap_or_default() {
        // A URL may hold a dollar sign, and base64 may not.
        "source" if is_in_config && text.contains([':', ',']) && !text.contains(";base64,") => {
            has_braces(text)
        }
        // A unit that begins with a placeholder has no section yet, and a path no root.
        "contents" | "path" => {
            text.trim_start().starts_with(['{', '$']) && (has_braces(text) || has_variable(text))
        }
        key if FREE_TEXT.iter().any(|free| free.eq_ignore_ascii_case(key)) => false,
        _ => has_braces(text) || has_variable(text),
    }
}

/// Reference configurations leave such blanks as `<mirror>/ubi9`. One that refers to a secret is
/// only an unknown value, and the rest of its object is judged.
fn is_out_of_place_or_blank(path: &[PathStep], text: &str) -> bool {
    let has_blank = text.split_once('<').is_some_and(|(_, rest)| rest.contains('>'));
    is_out_of_place(path, text) || (has_blank && !is_secret_reference(text))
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
