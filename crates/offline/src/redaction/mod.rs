//! A dump with digests in place of its secrets, which gives the answers that the cluster gives.

mod clear_fields;
mod object;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::Value;
use sha2::{Digest, Sha256};
use statusguard_core::secrets::{DIGEST_DIGITS, DIGEST_PREFIX, digest_in};

pub(crate) use self::object::redacted_pod;
use crate::Dump;
use crate::cluster::Live;
use crate::read::{Manifest, Tree};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn digest(text: &str) -> String {
    format!("{DIGEST_PREFIX}{:.DIGEST_DIGITS$x}", Sha256::digest(text))
}

impl Dump {
    /// Writes a List in JSON, with one object on each line, and returns how many it has. It has
    /// the pods only if it is [`Dump::for_redaction`].
    ///
    /// # Errors
    /// The writer's own.
    pub fn write_redacted(&self, mut file: impl Write) -> io::Result<usize> {
        let release = self.release();
        let objects = self.all().map(|live| object::redacted(&live.manifest, release));
        let objects = objects.map(|object| Cow::from(object.to_string()));
        let mut count = 0;
        writeln!(file, r#"{{"apiVersion":"v1","items":["#)?;
        for object in objects.chain(self.redacted_pods().map(Cow::from)) {
            writeln!(file, "{object},")?;
            count += 1;
        }
        // As in kubectl's output, a file that is cut short lacks the kind.
        writeln!(file, "{}\n],\"kind\":\"List\"}}", self.record())?;
        file.flush().map(|()| count)
    }

    /// The same with the manifests' own text wherever it has the digest of that text. Whatever then
    /// compares the two finds equal what is equal, and a digest that is left differs from them all.
    pub(crate) fn revealed_by<'m>(
        &self,
        manifests: impl Iterator<Item = &'m Manifest>,
    ) -> Cow<'_, Self> {
        let originals = LazyCell::new(|| {
            let mut originals = HashMap::new();
            for manifest in manifests {
                manifest.tree.each_text(&mut |text| originals.extend([(digest(text), text)]));
            }
            originals
        });
        let mut revealed = Cow::Borrowed(self);
        for Live { file, manifest } in self.all() {
            if let Some(tree) = reveal(&manifest.tree, &|digest| originals.get(digest).copied()) {
                revealed
                    .to_mut()
                    .put(Live { file: file.clone(), manifest: manifest.with_tree(tree) });
            }
        }
        revealed
    }
}

/// `None` if it has no digest with a known original.
fn reveal<'m>(tree: &Tree, original_of: &dyn Fn(&str) -> Option<&'m str>) -> Option<Tree> {
    tree.with_texts("", &|key, text| {
        let digest = digest_in(text)?;
        match serde_json::from_str::<Value>(text) {
            Ok(applied) if key == LAST_APPLIED => Some(
                reveal(&Manifest::from_value(&applied).tree, original_of)?.to_value().to_string(),
            ),
            _ => original_of(digest).map(str::to_owned),
        }
    })
}
