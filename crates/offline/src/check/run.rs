//! One run over some files: each write becomes a request, a verdict and a line in the report.

use serde_json::{Value, json};
use statusguard_core::config::new_appends;
use statusguard_core::in_context::{Context, Review, review_in};
use statusguard_core::lookup::Lookup;
use statusguard_core::release::Unjudged as Open;
use statusguard_core::{Kind, Level, Rule};

use super::screening::Obstacle;
use super::{Checker, JudgedAs, LocatedFinding, ObjectReport, Report, Update};
use super::{fields, quote, request, screening, unfounded, without_cluster};
use crate::change::Partners;
use crate::cluster::lookup::Snapshot;
use crate::error::quoted;
use crate::manifests::write::{Extent, Write};
use crate::manifests::{Entry, Form};
use crate::read::Manifest;
use crate::{Source, Unjudged};

const ORDINARY_USER: &str = "user";
const STATUS_PATTERN: &str = "has a status and no spec, so it is taken for a pattern that a policy \
                              compares with; name the file to judge it as a write";

pub(super) struct Run<'a> {
    pub checker: &'a Checker,
    pub partners: Partners<'a>,
    pub snapshot: Snapshot<'a>,
    /// Whether the baseline has what some pool has rendered.
    pub has_a_target: bool,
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
        let review = self.review(write, partner.map(|(old, _)| old), judged_as, &request);
        if let Some(why) = review.unjudged {
            self.own_up(source, manifest, why, report);
        }
        let mut findings = Vec::new();
        for finding in review.verdict.findings {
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
            kind: manifest.kind().to_owned(),
            name: manifest.name().to_owned(),
            namespace: manifest.namespace().map(str::to_owned),
            within: write.host.as_ref().map(|host| host.title.clone()),
            judged_as,
            allowed: !findings.iter().any(fails),
            findings,
        });
    }

    /// Like a kind that the dump lacks, an unknown release is no fault of the file, so it does not
    /// fail a strict run.
    fn own_up(&self, source: &Source, manifest: &Manifest, why: Open, report: &mut Report) {
        let subject = format!("{} {}", manifest.kind(), quoted(manifest.name()));
        let line = manifest.tree.line;
        if why == Open::DependsOnRelease {
            let remedy = "Name the release with --release, or give a dump of the cluster.";
            let open = Unjudged::new(subject, why.to_string()).settled_by(remedy);
            report.add_open_on_release(open.at(source.name(), Some(line)));
        } else {
            let why = source.error(line, format!("has the {subject}, and {why}"));
            self.checker.leave_unchecked(why, report);
        }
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

    /// The core's review, with the findings that files add and without those that they cannot prove.
    fn review(
        &self,
        write: &Write,
        partner: Option<&Manifest>,
        judged_as: JudgedAs,
        request: &Value,
    ) -> Review {
        let (manifest, settings) = (&write.manifest, &self.checker.settings);
        let is_known_whole =
            write.unknown.is_empty() && (partner.is_some() || write.extent != Extent::Patch);
        let looks_up =
            manifest.guarded_kind().is_none() || (self.checker.old.is_some() && is_known_whole);
        let (text, view) = (request.to_string(), self.snapshot.before(manifest));
        let lookup = looks_up.then_some::<&dyn Lookup>(&view);
        let context = Context { lookup, release: self.checker.release };
        let mut review = review_in(text.as_bytes(), settings, context);
        let findings = &mut review.verdict.findings;
        match manifest.guarded_kind() {
            _ if judged_as == JudgedAs::Stored => {}
            Some(Kind::MachineConfig) if !(looks_up && self.has_a_target) => {
                findings.extend(new_appends(text.as_bytes(), settings));
            }
            Some(Kind::ClusterVersion) if partner.is_some_and(request::lists_no_updates) => {
                findings.retain(|finding| finding.rule != Rule::UpdateUnlisted);
                findings.extend(without_cluster::update_beyond_channel(request, settings));
            }
            _ => {}
        }
        if let Some(kind) = manifest.guarded_kind().filter(|_| judged_as != JudgedAs::Stored) {
            findings.extend(fields::unknown(
                kind,
                &manifest.tree,
                partner.map(|old| &old.tree),
                settings,
            ));
        }
        findings.retain(|finding| !unfounded::rests_on_a_placeholder(write, finding));
        if partner.is_none() {
            findings.retain(|finding| !unfounded::rests_on_an_absent_field(write, finding));
        }
        findings.retain(|finding| {
            !(looks_up && unfounded::needs_every_pool(finding))
                || self.snapshot.is_complete(Kind::MachineConfigPool)
        });
        review
    }
}
