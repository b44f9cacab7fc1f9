//! Puts digests in place of what an Ignition config may hold of secrets.

use serde_json::{Map, Value};

use super::ignition::stand_in;
use super::on_node::{self, services};
use crate::Release;
use crate::secrets::digest_in;

/// The fields whose text is no secret. Ignition takes a key in any letter case.
#[rustfmt::skip]
const PLAIN: [&str; 27] = [
    "compression", "device", "devices", "filesystem", "format", "groups", "guid", "hash", "homeDir",
    "label", "level", "mountOptions", "name", "noProxy", "openOptions", "options", "path", "pin",
    "primaryGroup", "shell", "shouldExist", "shouldNotExist", "target", "thumbprint", "typeGuid",
    "uuid", "version",
];
const URLS: [&str; 4] = ["source", "url", "httpProxy", "httpsProxy"];

/// Redacts the value of a MachineConfig's `spec.config`.
pub struct IgnitionRedactor<'a> {
    /// That of the config's cluster, on which it depends whether a node can parse a file.
    pub release: Option<Release>,
    /// Gives a text's digest, in the form that [`digest_in`] finds.
    pub digest: &'a dyn Fn(&str) -> String,
}

impl IgnitionRedactor<'_> {
    /// The rules find in the result the faults that they find in the config, and no other.
    pub fn redact(&self, config: &mut Value) {
        self.member("", config);
    }

    fn member(&self, key: &str, value: &mut Value) {
        let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(key));
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.member(key, item)),
            Value::Object(members) => {
                self.file(members);
                members.iter_mut().for_each(|(key, member)| self.member(key, member));
            }
            Value::String(text) if needs_hiding(text) && !is_among(&PLAIN) => {
                let digest = (self.digest)(text);
                *text = if is_among(&URLS) {
                    stand_in::for_url(text, &digest)
                } else if is_among(&["contents"]) {
                    stand_in::for_malformed_unit(text, &digest)
                        .unwrap_or_else(|| services::stand_in(text, &digest))
                } else {
                    digest
                };
            }
            _ => {}
        }
    }

    /// A file's contents cannot be judged later, so their stand-in tells what a node makes of them.
    fn file(&self, entry: &mut Map<String, Value>) -> Option<()> {
        let path = field(entry, "path")?.as_str()?.to_owned();
        let contents = field(entry, "contents")?.as_object_mut()?;
        let compression =
            field(contents, "compression").and_then(|it| it.as_str().map(str::to_owned));
        let source = field(contents, "source")?;
        let text = source.as_str().filter(|text| needs_hiding(text))?;
        let digest = (self.digest)(text);
        let mut stand_in = stand_in::for_url(text, &digest);
        if stand_in.strip_prefix("data:,") == Some(&digest) {
            let compression = compression.unwrap_or_default();
            stand_in += on_node::ending_of_stand_in(&path, text, &compression, self.release);
        }
        *source = stand_in.into();
        Some(())
    }
}

/// Empty text means something of its own.
fn needs_hiding(text: &str) -> bool {
    !text.is_empty() && digest_in(text).is_none()
}

fn field<'m>(members: &'m mut Map<String, Value>, name: &str) -> Option<&'m mut Value> {
    members.iter_mut().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
