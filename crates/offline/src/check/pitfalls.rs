//! Files that parse, but do not say what their author meant.

use serde_json::Value;
use statusguard::Kind;

use crate::error::quoted;
use crate::read::{Manifest, Tree};

/// The error is a line and a cause.
pub(super) fn check(kind: Kind, manifest: &Manifest) -> Result<(), (usize, String)> {
    let tree = &manifest.tree;
    if let Some(version) =
        tree.get(&["spec", "desiredUpdate", "version"]).filter(|_| kind == Kind::ClusterVersion)
        && let Some(Value::Number(number)) = version.scalar()
    {
        let message = format!(
            "spec.desiredUpdate.version is unquoted, so it reads as the number {number}; write all three parts in quotes, such as \"4.20.0\""
        );
        return Err((version.line, message));
    }
    // A virtual machine's cloud-init data may rightly hold a template, and a dump is what it is.
    let spec = tree.get(&["spec"]).filter(|_| !kind.is_kubevirt() && !manifest.is_stored());
    match tree.get(&["metadata", "name"]).into_iter().chain(spec).find_map(template) {
        Some((line, text)) => {
            Err((line, format!("has the unrendered template {}; render it first", quoted(text))))
        }
        None => Ok(()),
    }
}

fn template(tree: &Tree) -> Option<(usize, &str)> {
    let keys = tree.members().iter().map(|(key, member)| (member.line, &**key));
    let mut texts = tree.text(&[]).map(|text| (tree.line, text)).into_iter().chain(keys);
    let mut children = tree.items().iter().chain(tree.members().iter().map(|(_, member)| member));
    let own = texts.find(|(_, text)| text.contains("{{") || text.contains("${"));
    own.or_else(|| children.find_map(template))
}
