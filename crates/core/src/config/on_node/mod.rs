//! What a node makes of a config that the operator takes.
//!
//! Only a certain failure is a flaw here. No flaw quotes a file's contents.

mod contents;
mod image_policy;
pub(super) mod paths;
pub(super) mod services;
mod toml_files;

use self::contents::Decoder;
use super::ignition::{Flaws, Record, Value};
use super::irreconcilable::FILES;
use crate::Release;
use crate::json::Json;
use crate::release::{Fact, Holds, Unjudged};
use crate::source::kubelet::conf;

/// What the checks of a file need to know of the nodes, and whom they tell what they left open.
pub(crate) struct Nodes<'n> {
    pub holds: &'n dyn Fn(Fact) -> Holds,
    pub leave_unjudged: &'n dyn Fn(Unjudged),
}

/// Why a file is not known to be sound.
pub(crate) enum Unsound {
    /// The rest of a sentence about the file's source, and the remedy.
    Fatal(String, &'static str),
    Unjudged(Unjudged),
}

/// Judges the text of a file that a node must parse.
type Parser = fn(&str, &Nodes<'_>) -> Result<(), Unsound>;

/// Why every node that gets this config fails, whatever system it runs.
pub(super) fn flaws<'a>(config: &Record<'a>, nodes: &Nodes<'_>) -> Flaws<'a> {
    let (mut flaws, mut decoder) = (Flaws::default(), Decoder::default());
    for entry @ (_, file) in config.records(&FILES) {
        let Some(contents) = file.record("contents") else { continue };
        let Some(Value::Body(source)) = contents.get("source") else { continue };
        let parser = parser_of(file.text("path"), nodes);
        match decoder.check(*source, contents.text("compression"), parser, nodes) {
            Ok(()) => {}
            Err(Unsound::Unjudged(why)) => (nodes.leave_unjudged)(why),
            Err(Unsound::Fatal(problem, remedy)) => {
                flaws.add_in(&FILES, entry, &["contents", "source"], &problem, remedy);
            }
        }
    }
    paths::check_nesting(config, &mut flaws);
    services::check(config, &mut flaws);
    flaws.within_config()
}

/// What a redacted dump adds to a file's digest, to tell what a node makes of the file.
pub(super) fn ending_of_stand_in(
    path: &str,
    source: &str,
    compression: &str,
    release: Option<Release>,
) -> &'static str {
    let nodes = Nodes { holds: &|fact| fact.on(release), leave_unjudged: &|_| {} };
    let source = crate::json::quoted(source);
    let source = Json::parse(&source).unwrap_or_default();
    match Decoder::default().check(source, compression, parser_of(path, &nodes), &nodes) {
        Ok(()) => "",
        Err(Unsound::Fatal(..)) => contents::FATAL_ENDING,
        Err(Unsound::Unjudged(_)) => contents::UNJUDGED_ENDING,
    }
}

fn parser_of(path: &str, nodes: &Nodes<'_>) -> Option<Parser> {
    // One letter rules most files out.
    let inner = matches!(path.as_bytes().get(5)?, b'c' | b'k' | b'o').then_some(path)?;
    let inner = inner.strip_prefix("/etc/")?;
    let is_drop_in = |folder| inner.starts_with(folder) && inner.ends_with(".conf");
    Some(match inner {
        "kubernetes/kubelet.conf" => conf::check,
        "containers/policy.json" => image_policy::check,
        "containers/registries.conf" => toml_files::registries,
        "containers/storage.conf" => toml_files::storage,
        "crio/crio.conf" => toml_files::runtime,
        // CRI-O reads every file there, whatever its name.
        _ if inner.starts_with("crio/crio.conf.d/") => toml_files::runtime,
        _ if is_drop_in("containers/registries.conf.d/") && inner.matches('/').count() == 2 => {
            toml_files::registries_drop_in
        }
        _ if is_drop_in("openshift/kubelet.conf.d/")
            && (nodes.holds)(Fact::KubeletReadsDropIns) == Holds::Yes =>
        {
            conf::check_drop_in
        }
        _ => return None,
    })
}
