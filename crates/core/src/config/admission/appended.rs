//! The part of `config-irreconcilable` that `check` can tell from a manifest alone.

use super::faults;
use crate::config::irreconcilable::appending_files;
use crate::config::spec::Spec;
use crate::request::Envelope;
use crate::{Finding, Level, Rule, Settings};

/// A warning for each file to which a request's MachineConfig newly appends. It is no denial,
/// because the config may be meant for the installer, or for a pool that has not rendered yet.
pub fn new_appends(request: &[u8], settings: &Settings) -> Vec<Finding> {
    let rule = Rule::ConfigIrreconcilable;
    let request = match Envelope::parse(request) {
        Ok(envelope) if settings.level(rule) != Level::Off => envelope.request,
        _ => return Vec::new(),
    };
    let [before, after] = [request.stored, request.sent].map(|config| {
        let spec = Spec::of_other(config.spec.json());
        spec.map(|spec| appending_files(spec.ignition.tree())).unwrap_or_default()
    });
    let faults =
        faults(&after.new_since(&before), ", so a running pool would take no more changes");
    faults.into_iter().map(|fault| fault.into_finding(rule, Level::Warn, None)).collect()
}
