//! Reads YAML and JSON into trees that remember their lines.

mod boundaries;
mod cores;
mod dialect;
pub(crate) mod fields;
mod json;
mod limits;
pub(crate) mod misspelling;
mod objects;
mod parts;
mod pruning;
mod scalar;
mod symptoms;
#[cfg(test)]
mod tests;
mod tree;
mod yaml;

use std::sync::Arc;

pub(crate) use cores::on_all_cores;
pub(crate) use limits::{Expansion, MAX_OBJECTS, too_many_objects};
pub(crate) use objects::{Manifest, each_object, each_object_in, wanted_of_objects};
pub use parts::Parts;
pub(crate) use tree::{Content, Tree, digest};

use crate::{InputError, Source};

/// A document, or an item of a List, that cannot be read.
#[derive(Debug)]
pub(crate) struct Unreadable<'t> {
    pub error: InputError,
    pub cause: Cause,
    /// Its text, which may still tell what kinds it holds.
    pub text: &'t str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Malformed,
    Template,
    /// It only just misses being an object of a guarded kind.
    Misspelt,
    /// The user named the file, and nothing in it has an `apiVersion` and a `kind`.
    NoObject,
}

/// What a parser hands on.
enum Piece<'t> {
    Document(Tree),
    /// An item of a List, which the List's own document then lacks. `list` is what came before.
    Item {
        tree: Tree,
        list: Tree,
    },
    Unreadable(Unreadable<'t>),
}

type Sink<'s> = &'s mut dyn FnMut(Piece<'_>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lists {
    Whole,
    /// So that a large dump is never in memory as one tree.
    ItemByItem,
}

impl Lists {
    /// The members so far, as a map, if `key` of a document begins the items to hand on.
    fn heading(self, key: &str, members: &[(Arc<str>, Tree)]) -> Option<Tree> {
        (self == Self::ItemByItem && key == "items")
            .then(|| Tree { line: 0, content: Content::Map(members.into()) })
            .filter(|list| list.text(&["kind"]).is_none_or(|kind| kind.ends_with("List")))
    }

    /// The same for a document that is nothing but items, as `jq .items` prints.
    fn bare_heading(self) -> Option<Tree> {
        self.heading("items", &[])
    }
}

/// Whether an item's type is known yet. kubectl prints a List's kind after its items.
fn is_typed(item: &Tree, list: &Tree) -> bool {
    ["apiVersion", "kind"].iter().all(|key| item.get(&[key]).or(list.get(&[key])).is_some())
}

/// Each document of a file, or what is wrong with it.
pub(crate) fn documents(source: &Source) -> Vec<Result<Tree, InputError>> {
    Expansion::begin_reading(source);
    whole_documents(source)
}

fn whole_documents(source: &Source) -> Vec<Result<Tree, InputError>> {
    let mut documents = Vec::new();
    pieces(source, Lists::Whole, &mut |piece| {
        documents.push(match piece {
            Piece::Document(tree) | Piece::Item { tree, .. } => Ok(tree),
            Piece::Unreadable(flaw) => Err(flaw.error),
        });
    });
    documents
}

/// The documents in a string of a file. Those of a literal block keep their own lines. Once the
/// file's strings have expanded too far it gives none, and [`each_object`] reports that.
pub(crate) fn documents_in_string(source: &Source, string: &Tree) -> Result<Vec<Tree>, InputError> {
    let text = string.text(&[]).unwrap_or_default();
    let header = source.line(string.line).split('#').next().unwrap_or_default();
    let is_block = header.trim_end().trim_end_matches(['-', '+']).ends_with('|');
    // An item that is a string starts with its text, and a member with its key.
    let is_item = text.lines().next().is_some_and(|first| header.trim() == first.trim());
    let last = text.lines().count().max(1);
    let in_file = |line: usize| match (is_block, is_item) {
        (true, _) => string.line + line.min(last),
        (_, true) => string.line + line.clamp(1, last) - 1,
        _ => string.line,
    };
    let read = source.expansion().within_budget(
        (text.len(), source.text().len()),
        |limit| source.error(string.line, limit),
        || source.inner(text).and_then(|inner| whole_documents(&inner).into_iter().collect()),
    );
    let read = read.unwrap_or(Ok(Vec::new()));
    let trees: Vec<Tree> =
        read.map_err(|error| source.error(in_file(error.line.unwrap_or(0)), error.message))?;
    Ok(trees.iter().map(|tree| tree.moved(&in_file)).collect())
}

fn pieces(source: &Source, lists: Lists, sink: Sink<'_>) {
    // YAML can start with a bracket too, and so can a template. Otherwise JSON's error is clearer.
    if starts_as_json(source) && (json::is_well_formed(source.text()) || !is_yaml(source)) {
        json::read(source, lists, &|_, _| &fields::ALL, sink);
    } else {
        yaml::read(source, lists, sink);
    }
}

/// As [`pieces`] for a sound file, but most of the unwanted fields are never parsed.
fn wanted_of_pieces(source: &Source, fields_of: fields::FieldsOf<'_>, sink: Sink<'_>) {
    if starts_as_json(source) {
        json::read(source, Lists::ItemByItem, fields_of, sink);
    } else {
        yaml::read(&pruning::pruned(source, fields_of), Lists::ItemByItem, sink);
    }
}

fn starts_as_json(source: &Source) -> bool {
    source.text().trim_start().starts_with(['{', '['])
}

fn is_yaml(source: &Source) -> bool {
    let (mut is_malformed, mut has_document) = (false, false);
    yaml::read(source, Lists::ItemByItem, &mut |piece| match piece {
        Piece::Unreadable(Unreadable { error, cause, .. }) => {
            is_malformed |= cause != Cause::Template && !limits::is_broken_by(&error);
        }
        Piece::Document(_) => has_document = true,
        Piece::Item { .. } => {}
    });
    !is_malformed || (has_document && source.text().contains("\n---"))
}
