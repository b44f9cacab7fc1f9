//! What the manifests alone show of two rules that otherwise need a cluster's objects.

use serde_json::Value;
use statusguard_core::{Finding, Kind, PathStep, Release, Rule, Settings};

use crate::Dump;
use crate::error::quoted;

/// Whether `config-irreconcilable` has a rendered config to compare a write with.
pub(super) fn has_a_target(dump: &Dump) -> bool {
    let mut targets = dump.of_kind(Kind::MachineConfigPool.name()).filter_map(|pool| pool.target());
    targets.any(|target| dump.named(Kind::MachineConfig.name(), target).is_some())
}

/// `update-unlisted` for a request whose old object is a manifest. Git has no list of updates, but
/// a channel offers no minor after its own. A request with an image needs no offer.
pub(super) fn update_beyond_channel(request: &Value, settings: &Settings) -> Option<Finding> {
    let (old, new) = (&request["oldObject"]["spec"], &request["object"]["spec"]);
    let (update, channel) = (&new["desiredUpdate"], new["channel"].as_str()?);
    let has_image = update["image"].as_str().is_some_and(|image| !image.is_empty());
    if has_image || update["version"] == old["desiredUpdate"]["version"] {
        return None;
    }
    let (version, (stream, newest)) = (update["version"].as_str()?, channel.rsplit_once('-')?);
    let (major, minor) = minor_of(version)?;
    if (major, minor) <= minor_of(newest)? {
        return None;
    }
    let problem = format!(
        "spec.desiredUpdate.version {} is beyond the channel {}, so the operator cannot resolve it",
        quoted(version),
        quoted(channel)
    );
    // Only every other minor has an eus channel.
    let stream = if matches!(stream, "fast" | "candidate") { stream } else { "stable" };
    let remedy = format!("Move spec.channel on too, as to {stream}-{major}.{minor}.");
    let path = ["spec", "desiredUpdate", "version"].map(|key| PathStep::Key(key.to_owned()));
    settings.finding(Rule::UpdateUnlisted, path.into(), problem, Some(remedy))
}

fn minor_of(text: &str) -> Option<(u32, u32)> {
    text.parse().ok().map(|release: Release| (release.major(), release.minor()))
}
