//! Finds the Kubernetes objects in a file, inside Lists too.

use serde_json::Value;
use statusguard::Kind;

use super::{Content, Tree, documents};
use crate::error::quoted;
use crate::{InputError, Source};

/// A document, or an item of a List. It may be of any kind, or of none.
#[derive(Clone, Debug)]
pub(crate) struct Manifest {
    pub tree: Tree,
    api_version: String,
    kind: String,
}

pub(crate) fn objects(source: &Source) -> Vec<Result<Manifest, InputError>> {
    let mut found = Vec::new();
    for document in documents(source) {
        match document {
            Ok(tree) => collect(source, &tree, ("", ""), &mut found),
            Err(error) => found.push(Err(error)),
        }
    }
    found
}

/// `implied` is the API version and the kind that a typed list gives to its items.
fn collect(
    source: &Source,
    tree: &Tree,
    implied: (&str, &str),
    found: &mut Vec<Result<Manifest, InputError>>,
) {
    let api_version = tree.text(&["apiVersion"]).unwrap_or(implied.0);
    let kind = tree.text(&["kind"]).unwrap_or(implied.1);
    let items = tree.get(&["items"]).filter(|_| kind.is_empty() || kind.ends_with("List"));
    if let Some(items) = items.or(matches!(tree.content, Content::List(_)).then_some(tree)) {
        let item_kind = kind.strip_suffix("List").unwrap_or_default();
        let implied = if item_kind.is_empty() { ("", "") } else { (api_version, item_kind) };
        if !kind.is_empty() && !items.is_null() && !matches!(items.content, Content::List(_)) {
            found.push(Err(source.error(items.line, "has items that are not a list")));
        }
        items.items().iter().for_each(|item| collect(source, item, implied, found));
    } else if let Some(meant) = misspelling(api_version, kind, tree) {
        let message = format!(
            "kind {} in apiVersion {} is unknown; did you mean {meant}?",
            quoted(kind),
            quoted(api_version)
        );
        found.push(Err(source.error(tree.line, message)));
    } else if !tree.is_null() {
        found.push(Ok(Manifest {
            tree: tree.clone(),
            api_version: api_version.into(),
            kind: kind.into(),
        }));
    }
}

/// What an object was meant to be, if it only just misses being checked.
fn misspelling(api_version: &str, kind: &str, tree: &Tree) -> Option<String> {
    let (group, lower_case) =
        (api_version.split_once('/').map(|(group, _)| group), kind.to_ascii_lowercase());
    if lower_case == "list" && tree.get(&["items"]).is_some() {
        return Some("List".to_owned());
    }
    // Other projects have kinds of the same names, so the group must be near too, or missing.
    let is_near = |typed: &str, known: &str, slips| {
        typed.len().abs_diff(known.len()) <= slips && strsim::osa_distance(typed, known) <= slips
    };
    let meant = Kind::ALL.iter().find(|known| {
        let is_kind_near = is_near(&lower_case, &known.name().to_ascii_lowercase(), 1);
        let is_openshift = |group: &str| !known.is_kubevirt() && group.ends_with(".openshift.io");
        is_kind_near
            && group.is_none_or(|group| {
                is_openshift(group) || is_near(&group.to_ascii_lowercase(), known.group(), 2)
            })
    })?;
    let is_right = group == Some(meant.group()) && kind == meant.name();
    (!is_right).then(|| format!("{meant} in {}/v1", meant.group()))
}

impl Manifest {
    pub fn guarded_kind(&self) -> Option<Kind> {
        Kind::find(self.api_version.split('/').next()?, &self.kind)
    }

    pub fn is_node(&self) -> bool {
        self.kind == "Node" && self.api_version == "v1"
    }

    /// The API group. The core group is empty.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.tree.text(&["metadata", key])
    }

    pub fn name(&self) -> &str {
        self.metadata("name").or(self.metadata("generateName")).unwrap_or_default()
    }

    /// Only KubeVirt's kinds have one. kustomize also gives one to the cluster-wide kinds, and
    /// the API server ignores it.
    pub fn namespace(&self) -> Option<&str> {
        self.metadata("namespace").filter(|_| self.guarded_kind().is_some_and(Kind::is_kubevirt))
    }

    /// Whether it was read from a cluster.
    pub fn is_stored(&self) -> bool {
        let scalar = |key| self.tree.get(&["metadata", key]).and_then(Tree::scalar);
        ["uid", "resourceVersion"]
            .into_iter()
            .filter_map(scalar)
            .any(|value| !value.is_null() && value != "")
    }

    pub fn to_value(&self) -> Value {
        self.tree.to_value()
    }
}
