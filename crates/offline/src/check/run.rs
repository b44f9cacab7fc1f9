//! One run over some files: each write becomes a request, a verdict and a line in the report.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use statusguard::{Finding, Kind, Level, Rule};

use super::screening::Obstacle;
use super::{Checker, JudgedAs, LocatedFinding, ObjectReport, Report, Update};
use super::{fields, quote, request, screening, unfounded};
use crate::Source;
use crate::change::Partners;
use crate::cluster::lookup::Snapshot;
use crate::manifests::write::{Extent, Write};
use crate::manifests::{Entry, Form};
use crate::read::Manifest;

const ORDINARY_USER: &str = "user";
const STATUS_PATTERN: &str = "has a status and no spec, so it is taken for a pattern that a policy \
                              compares with; name the file to judge it as a write";

pub(super) struct Run<'a> {
    pub checker: &'a Checker,
    pub partners: Partners<'a>,
    pub snapshot: Snapshot<'a>,
}

impl Run<'_> {
    pub fn take(&self, source: &Source, entry: Entry, report: &mut Report) {
        match entry {
            Entry::Write(write) => match screening::obstacle(source, &write) {
                None => self.judge(source, &write, report),
                Some(Obstacle::Template(why)) if !source.is_named() => {
                    self.checker.leave_unchecked(why, report);
                }
                Some(Obstacle::Template(error) | Obstacle::Fault(error)) => report.add_error(error),
            },
            Entry::Other(_) | Entry::Foreign => report.skipped += 1,
            Entry::Removal(_) | Entry::NoWrite => report.not_writes += 1,
            // A template is an error only if the user asked for this very file.
            Entry::Unrendered(text) if source.is_named() && text.form == Form::Template => {
                report.add_error(text.to_error());
            }
            Entry::Unrendered(text) => self.checker.leave_unchecked(text.to_error(), report),
            Entry::Error(error) => report.add_error(error),
        }
    }

    fn judge(&self, source: &Source, write: &Write, report: &mut Report) {
        let manifest = &write.manifest;
        let partner = match self.partner(write) {
            Ok(partner) => partner,
            Err(message) => return report.add_error(source.error(manifest.tree.line, message)),
        };
        if partner.is_none() && !source.is_named() && screening::is_status_pattern(write) {
            let why = source.error(manifest.tree.line, STATUS_PATTERN);
            return self.checker.leave_unchecked(why, report);
        }
        let (judged_as, request) = self.request(write, partner);
        let mut findings = Vec::new();
        for finding in self.findings(write, partner.map(|(old, _)| old), judged_as, request) {
            let line = manifest.tree.line_at(finding.steps());
            if quote::is_ignored(source, line, finding.rule) {
                report.ignored.findings += 1;
            } else {
                let source = quote::source_line(source, manifest, finding.steps());
                findings.push(LocatedFinding { finding, line, source });
            }
        }
        findings.shrink_to_fit();
        let fails = |found: &LocatedFinding| {
            self.checker.denies_warnings || found.finding.level == Level::Deny
        };
        report.add(ObjectReport {
            file: source.name().to_owned(),
            line: manifest.tree.line,
            kind: manifest.guarded_kind().map_or_else(|| interned(manifest.kind()), Kind::name),
            name: manifest.name().to_owned(),
            namespace: manifest.namespace().map(str::to_owned),
            within: write.host.as_ref().map(|host| host.title.clone()),
            judged_as,
            allowed: !findings.iter().any(fails),
            findings,
        });
    }

    fn partner(&self, write: &Write) -> Result<Option<(&Manifest, Update)>, String> {
        let update = self.checker.old.as_ref().map(|(_, update)| *update);
        Ok(self.partners.of(write)?.zip(update))
    }

    fn request(&self, write: &Write, partner: Option<(&Manifest, Update)>) -> (JudgedAs, Value) {
        let Checker { old, user, groups, takes_exports_as_manifests, .. } = self.checker;
        let create = |judged_as| (judged_as, request::create(write.to_new_object()));
        let (judged_as, mut request) = match partner {
            Some((old, update)) => request::update(write, old, update),
            None if old.is_some() => create(JudgedAs::Unpaired),
            None if write.is_stored() && !takes_exports_as_manifests => create(JudgedAs::Stored),
            None => create(JudgedAs::Create),
        };
        let manifest = &write.manifest;
        let (group, version, kind) = (manifest.group(), manifest.version(), manifest.kind());
        request["kind"] = json!({"group": group, "version": version, "kind": kind});
        request["name"] = manifest.name().into();
        if manifest.guarded_kind().is_none() {
            // With no CRD to tell it, any name leads to the same answer: not collected.
            let plural = self.snapshot.plural(group, kind).unwrap_or("unknown");
            request["resource"] = json!({"group": group, "version": version, "resource": plural});
        }
        if judged_as != JudgedAs::Stored {
            let by_host = write.host.as_ref().and_then(|host| host.writer);
            let user = user.as_deref().or(by_host).unwrap_or(ORDINARY_USER);
            request["userInfo"] = request::user_info(user, groups);
        }
        (judged_as, request)
    }

    fn findings(
        &self,
        write: &Write,
        partner: Option<&Manifest>,
        judged_as: JudgedAs,
        request: Value,
    ) -> Vec<Finding> {
        let (manifest, settings) = (&write.manifest, &self.checker.settings);
        let is_known_whole =
            write.unknown.is_empty() && (partner.is_some() || write.extent != Extent::Patch);
        let looks_up =
            manifest.guarded_kind().is_none() || (self.checker.old.is_some() && is_known_whole);
        let request = request.to_string();
        let verdict = if looks_up {
            statusguard::review_with(request.as_bytes(), settings, &self.snapshot.before(manifest))
        } else {
            statusguard::review(request.as_bytes(), settings)
        };
        let mut findings = verdict.findings;
        if let Some(kind) = manifest.guarded_kind().filter(|_| judged_as != JudgedAs::Stored) {
            findings.extend(fields::unknown(
                kind,
                &manifest.tree,
                partner.map(|old| &old.tree),
                settings,
            ));
        }
        findings.retain(|finding| !unfounded::rests_on_a_placeholder(write, finding));
        match partner {
            None => findings.retain(|finding| !unfounded::rests_on_an_absent_field(write, finding)),
            // Git has no list of updates.
            Some(old) if request::is_version_in_git(old) => {
                findings.retain(|finding| finding.rule != Rule::UpdateUnlisted);
            }
            Some(_) => {}
        }
        findings.retain(|finding| {
            !(looks_up && unfounded::needs_every_pool(finding))
                || self.snapshot.is_complete(Kind::MachineConfigPool)
        });
        findings
    }
}

/// A report's kind is static. Each name that `otherKinds` brings is kept once, for good.
fn interned(kind: &str) -> &'static str {
    static KINDS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kinds = KINDS.lock().unwrap_or_else(PoisonError::into_inner);
    let name = kinds.get(kind).copied().unwrap_or_else(|| kind.to_owned().leak());
    kinds.insert(name);
    name
}
