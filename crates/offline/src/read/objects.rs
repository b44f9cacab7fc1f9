//! Finds the Kubernetes objects in a file, inside Lists too.

use serde_json::Value;
use statusguard_core::Kind;

use super::fields::FieldsOf;
use super::misspelling::misspelling;
use super::{Cause, Content, Lists, Piece, Tree, Unreadable, pieces};
use super::{Expansion, Sink, wanted_of_pieces};
use crate::{InputError, Source};

/// A document, or an item of a List. It may be of any kind, or of none.
#[derive(Clone, Debug)]
pub(crate) struct Manifest {
    pub tree: Tree,
    api_version: String,
    kind: String,
}

/// Hands on each object as soon as it is read, so that a List is never in memory whole.
pub(crate) fn each_object(source: &Source, found: Found<'_>) {
    objects_among(source, &|sink| pieces(source, Lists::ItemByItem, sink), found);
}

/// What `keep` makes of each object. An object has at least the fields that are wanted of it, and a
/// fault in another field may go unseen.
pub(crate) fn wanted_of_objects<T>(
    source: &Source,
    fields_of: FieldsOf<'_>,
    keep: impl Fn(Manifest) -> T,
) -> Vec<Result<T, InputError>> {
    let read = |pieces: &dyn Fn(Sink<'_>)| {
        let mut kept = Vec::new();
        objects_among(source, pieces, &mut |object| {
            kept.push(object.map(&keep).map_err(|unreadable| unreadable.error));
        });
        kept
    };
    let kept = read(&|sink| wanted_of_pieces(source, fields_of, sink));
    // Only the whole text tells what is wrong, if anything is.
    if kept.iter().all(Result::is_ok) {
        kept
    } else {
        read(&|sink| pieces(source, Lists::ItemByItem, sink))
    }
}

fn objects_among(source: &Source, pieces: &dyn Fn(Sink<'_>), found: Found<'_>) {
    Expansion::begin_reading(source);
    let mut is_accounted_for = !source.is_named() || source.is_continuation();
    let mut is_blank = true;
    pieces(&mut |piece| {
        is_blank &= matches!(&piece, Piece::Document(tree) if tree.is_null());
        if let Piece::Document(tree) = &piece {
            // An empty List hands on no object, and is an answer all the same.
            is_accounted_for |= is_answer(type_of(tree, ("", "")));
        }
        each_object_of(source, piece, &mut |object| {
            is_accounted_for |= match &object {
                Ok(manifest) => is_answer((&manifest.api_version, &manifest.kind)),
                Err(Unreadable { cause: Cause::Template, text, .. }) => text.contains("apiVersion"),
                Err(_) => !is_error_text(source.text()),
            };
            found(object);
        });
    });
    if let Some(error) = source.expansion().take_error() {
        found(Err(Unreadable { error, cause: Cause::Malformed, text: source.text() }));
    }
    if !is_accounted_for {
        let problem =
            if is_blank { "is empty" } else { "has no object with an apiVersion and a kind" };
        let message = format!("{problem}; did the command that writes it fail?");
        let error = InputError::new(source.name(), message);
        found(Err(Unreadable { error, cause: Cause::NoObject, text: "" }));
    }
}

fn each_object_of(source: &Source, piece: Piece<'_>, found: Found<'_>) {
    match piece {
        // kubectl prints a List's kind last.
        Piece::Document(tree) if is_list_without_kind(&tree) => {
            let message = "is a List that was cut short: it has items and no kind; get it again";
            let error = source.error(tree.line, message);
            found(Err(Unreadable { error, cause: Cause::Malformed, text: source.text() }));
        }
        Piece::Document(tree) => collect(source, &tree, ("", ""), found),
        Piece::Item { tree, list } => collect(source, &tree, type_of_items(&list), found),
        Piece::Unreadable(unreadable) => found(Err(unreadable)),
    }
}

/// A `Status` is how the API server says that it has none.
fn is_answer((api_version, kind): Type<'_>) -> bool {
    !api_version.is_empty() && !kind.is_empty() && (api_version, kind) != ("v1", "Status")
}

/// It is seldom valid YAML, and the parser's complaint alone would mislead.
fn is_error_text(text: &str) -> bool {
    text.starts_with("Error") || text.starts_with("error")
}

/// The kind may itself be cut, as in `kind: Li`.
fn is_list_without_kind(tree: &Tree) -> bool {
    let is_cut = |kind: &str| kind != "List" && "List".starts_with(kind);
    tree.get(&["items"]).is_some() && tree.text(&["kind"]).is_none_or(is_cut)
}

/// Hands on the objects in a tree that stands inside another object.
pub(crate) fn each_object_in(source: &Source, tree: &Tree, found: Found<'_>) {
    collect(source, tree, ("", ""), found);
}

type Found<'f> = &'f mut dyn FnMut(Result<Manifest, Unreadable<'_>>);

/// An API version and a kind. Either may be empty.
type Type<'t> = (&'t str, &'t str);

fn type_of<'t>(tree: &'t Tree, implied: Type<'t>) -> Type<'t> {
    (tree.text(&["apiVersion"]).unwrap_or(implied.0), tree.text(&["kind"]).unwrap_or(implied.1))
}

/// What a typed list gives to its items.
pub(super) fn type_of_items(list: &Tree) -> Type<'_> {
    let (api_version, kind) = type_of(list, ("", ""));
    match kind.strip_suffix("List") {
        None | Some("") => ("", ""),
        Some(item_kind) => (api_version, item_kind),
    }
}

fn collect(source: &Source, tree: &Tree, implied: Type<'_>, found: Found<'_>) {
    let (api_version, kind) = type_of(tree, implied);
    let unreadable = |cause, line, message: &str| {
        Err(Unreadable { error: source.error(line, message), cause, text: "" })
    };
    let items = tree.get(&["items"]).filter(|_| kind.is_empty() || kind.ends_with("List"));
    if let Some(items) = items.or(matches!(tree.content, Content::List(_)).then_some(tree)) {
        if !kind.is_empty() && !items.is_null() && !matches!(items.content, Content::List(_)) {
            found(unreadable(Cause::Malformed, items.line, "has items that are not a list"));
        }
        let implied = type_of_items(tree);
        items.items().iter().for_each(|item| collect(source, item, implied, found));
    } else if let Some(message) = misspelling(source, api_version, kind, tree) {
        found(unreadable(Cause::Misspelt, tree.line, &message));
    } else if !tree.is_null() {
        let (api_version, kind) = (api_version.into(), kind.into());
        found(Ok(Manifest { tree: tree.clone(), api_version, kind }));
    }
}

impl Manifest {
    /// An object that no file has.
    pub fn from_value(value: &Value) -> Self {
        let nowhere = Tree { line: 0, content: Content::Scalar(Value::Null.into()) };
        let tree = Tree::from_value(value, None, &nowhere);
        let (api_version, kind) = type_of(&tree, ("", ""));
        let (api_version, kind) = (api_version.to_owned(), kind.to_owned());
        Self { tree, api_version, kind }
    }

    pub fn guarded_kind(&self) -> Option<Kind> {
        Kind::find(self.group(), &self.kind)
    }

    pub fn is_node(&self) -> bool {
        self.kind == "Node" && self.api_version == "v1"
    }

    /// The API group. The core group is empty.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn api_version(&self) -> &str {
        &self.api_version
    }

    pub fn version(&self) -> &str {
        self.api_version.rsplit('/').next().unwrap_or_default()
    }

    /// Another state of the same object.
    pub fn with_tree(&self, tree: Tree) -> Self {
        Self { tree, ..self.clone() }
    }

    /// The same object with these contents, each part at its line in this one.
    pub fn with_value(&self, value: &Value) -> Self {
        self.with_tree(Tree::from_value(value, None, &self.tree))
    }

    /// Its group, kind and name.
    pub fn identity(&self) -> (&str, &str, &str) {
        (self.group(), self.kind(), self.name())
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.tree.text(&["metadata", key])
    }

    /// A label's value, which is often empty.
    pub fn label(&self, key: &str) -> Option<&str> {
        let value = self.tree.get(&["metadata", "labels", key])?;
        Some(value.text(&[]).unwrap_or_default())
    }

    pub fn name(&self) -> &str {
        self.metadata("name").or(self.metadata("generateName")).unwrap_or_default()
    }

    /// kustomize gives one to cluster-wide kinds too, and the API server ignores it.
    pub fn namespace(&self) -> Option<&str> {
        self.metadata("namespace").filter(|_| self.guarded_kind().is_none_or(Kind::is_namespaced))
    }

    /// Whether it was read from a cluster.
    pub fn is_stored(&self) -> bool {
        let scalar = |key| self.tree.get(&["metadata", key]).and_then(Tree::scalar);
        ["uid", "resourceVersion"]
            .into_iter()
            .filter_map(scalar)
            .any(|value| !value.is_null() && value != "")
    }

    pub fn has_status(&self) -> bool {
        self.tree.get(&["status"]).is_some_and(|status| !status.members().is_empty())
    }

    pub fn is_from_cluster(&self) -> bool {
        self.is_stored() || self.has_status()
    }

    pub fn to_value(&self) -> Value {
        self.tree.to_value()
    }
}
