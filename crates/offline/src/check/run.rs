//! One run over a change: each edit becomes a request, a verdict and a line in the report.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;
use serde_json::{Value, json};
use statusguard_core::config::new_appends;
use statusguard_core::in_context::{Context, Review, review_in};
use statusguard_core::lookup::Lookup;
use statusguard_core::model::first_boot_changes;
use statusguard_core::release::Unjudged as Open;
use statusguard_core::{Finding, Kind, Level, Rule};

use super::screening::Obstacle;
use super::{CheckOptions, JudgedAs, ObjectReport, Report};
use super::{fields, quote, request, screening, unfounded, without_cluster};
use crate::change::{Action, Batch, Edit, Edits, Written};
use crate::cluster::lookup::{CRD, Snapshot};
use crate::error::quoted;
use crate::manifests::write::Extent;
use crate::manifests::{Form, Unrendered};
use crate::read::{Manifest, digest};
use crate::{About, Change, Diagnostic, Dump, InputError, Subject, Unjudged, Update};

/// The operator has ten names for the sources of one kind and pool. Those far past the tenth reach no
/// node, so they are not compared with all the others.
const MAX_RIVALS: usize = 20;
/// Fewer are judged one at a time, which bounds the memory that a few large objects take.
const EDITS_PER_TASK: usize = 128;
const ORDINARY_USER: &str = "user";
const STATUS_PATTERN: &str = "has a status and no spec, so it is taken for a pattern that a policy \
                              compares with; name the file to judge it as a write";

pub(crate) struct Run<'a> {
    change: &'a Change,
    dump: Option<&'a Dump>,
    options: &'a CheckOptions,
    /// Whether the dump has what some pool has rendered.
    has_a_target: bool,
    /// By whether it is gone, and its place in the files.
    objects: BTreeMap<(bool, usize), ObjectReport>,
    report: Report,
}

/// What comes of one edit.
enum Outcome {
    Reviewed(JudgedAs, Review),
    Unchecked(InputError),
    Fault(InputError),
    /// It removes what is not there.
    NoRequest,
}

impl<'a> Run<'a> {
    pub fn new(change: &'a Change, dump: Option<&'a Dump>, options: &'a CheckOptions) -> Self {
        let has_a_target = dump.is_some_and(without_cluster::has_a_target);
        Self {
            change,
            dump,
            options,
            has_a_target,
            objects: BTreeMap::new(),
            report: Report::default(),
        }
    }

    fn is_compared(&self) -> bool {
        self.dump.is_some() || self.change.base.is_some()
    }

    fn is_guarded(&self, written: &Written) -> bool {
        self.change.settings.judges(written.manifest.group(), written.manifest.kind())
    }

    pub fn judge(&mut self, batch: &Batch<'_>) {
        // New manifests alone do not show what else a cluster has.
        let nothing = Dump::default();
        let collected = if self.is_compared() { &batch.seen } else { &nothing };
        let snapshot = Snapshot::new(collected, &batch.before, &batch.after);
        let elsewhere = Snapshot::new(&nothing, &nothing, &nothing);
        let mut at_first_boot = self.first_boot_changes(batch);
        let (mut rivals, mut judged) = (HashMap::<_, usize>::new(), Vec::new());
        for edit in &batch.edits {
            if self.is_guarded(edit.written) && self.can_judge(edit) {
                let more = at_first_boot.remove(&std::ptr::from_ref(edit.written));
                let is_elsewhere = self.dump.is_some() && edit.written.is_hosted();
                let selector = edit.manifest().tree.get(&["spec", "machineConfigPoolSelector"]);
                let place = selector.map_or(0, |selector| {
                    let count = rivals.entry(digest(&(edit.manifest().kind(), selector)));
                    *count.and_modify(|count| *count += 1).or_default()
                });
                let snapshot =
                    if is_elsewhere || place >= MAX_RIVALS { &elsewhere } else { &snapshot };
                judged.push((*edit, snapshot, more.unwrap_or_default()));
            }
        }
        let each = judged
            .par_iter()
            .with_min_len(EDITS_PER_TASK)
            .map(|(edit, snapshot, _)| self.examine(edit, snapshot));
        for (outcome, (edit, _, more)) in Vec::from_par_iter(each).into_iter().zip(judged) {
            match outcome {
                Outcome::Reviewed(judged_as, review) => {
                    self.add_review(edit.written, judged_as, review, more);
                }
                Outcome::Unchecked(why) => self.leave_unchecked(why.into()),
                Outcome::Fault(error) => self.report.add_error(error),
                Outcome::NoRequest => {}
            }
        }
        // With nothing to compare with, nobody expects the rules that read a cluster to run.
        for kind in snapshot.lacked() {
            if self.is_compared() || kind.subject == CRD.1 {
                self.report.add_unjudged(kind);
            }
        }
    }

    pub fn finish(mut self, edits: &Edits<'_>) -> Report {
        let Change { applied, unjudged, update, .. } = self.change;
        for written in edits
            .unchanged
            .iter()
            .filter(|it| self.change.settings.judges(it.manifest.group(), it.manifest.kind()))
        {
            match screening::obstacle(&written.source, written) {
                Some(Obstacle::Template(why) | Obstacle::Fault(why)) => {
                    self.leave_unchecked(why.into())
                }
                None if *update == Update::Replace => {
                    self.add(written, JudgedAs::Replace, Vec::new())
                }
                None => self.add(written, JudgedAs::Merge, Vec::new()),
            }
        }
        let as_set = |texts: &mut dyn Iterator<Item = &Unrendered>| {
            BTreeSet::from_iter(texts.map(|it| it.to_error().to_string()))
        };
        let (changed, named) = (
            as_set(&mut edits.unrendered.iter().copied()),
            as_set(&mut self.change.named_templates()),
        );
        for text in applied
            .unrendered
            .iter()
            .filter(|it| matches!(it.form, Form::Template | Form::ClusterTemplate))
        {
            match text.to_error() {
                error if named.contains(&error.to_string()) => self.report.add_error(error),
                why if changed.contains(&why.to_string()) => {
                    self.leave_change_unchecked(why.into())
                }
                why => self.leave_unchecked(why.into()),
            }
        }
        unjudged.iter().for_each(|part| self.leave_change_unchecked(part.clone()));
        let others =
            applied.writes.iter().filter(|it| it.host.is_none() && !self.is_guarded(it)).count();
        (self.report.skipped, self.report.not_writes) =
            (applied.skipped + others, applied.not_writes);
        self.objects.into_values().for_each(|object| self.report.add(object));
        self.report
    }

    /// Something of a guarded kind that could not be judged, and is no fault in itself.
    fn leave_unchecked(&mut self, part: Unjudged) {
        if self.options.is_strict {
            self.report.add_error(part.to_error())
        } else {
            self.report.add_unjudged(part)
        }
    }

    /// The same for a part of the change, which must not pass for having been compared.
    fn leave_change_unchecked(&mut self, part: Unjudged) {
        if self.is_compared() {
            self.report.add_error(part.to_error())
        } else {
            self.leave_unchecked(part)
        }
    }

    fn can_judge(&mut self, edit: &Edit<'_>) -> bool {
        let source = &edit.written.source;
        match screening::obstacle(source, edit.written) {
            None => return true,
            Some(_) if !matches!(edit.action, Action::Write(_)) => {}
            Some(Obstacle::Template(why)) if !source.is_named() => {
                self.leave_change_unchecked(why.into())
            }
            Some(Obstacle::Template(error) | Obstacle::Fault(error)) => {
                self.report.add_error(error)
            }
        }
        false
    }

    /// With an earlier commit and no target, the model compares the configs that Git has.
    fn first_boot_changes(&self, batch: &Batch<'_>) -> BTreeMap<*const Written, Vec<Finding>> {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        let is_config =
            |edit: &&Edit<'_>| edit.manifest().guarded_kind() == Some(Kind::MachineConfig);
        if self.change.base.is_none() || self.has_a_target || !batch.edits.iter().any(is_config) {
            return found;
        }
        let inquiry = self.change.inquiry(batch, self.dump);
        let findings = inquiry.ask(|lookup, release, question| {
            first_boot_changes(lookup, release, question, &self.change.settings)
        });
        for (write, finding) in findings {
            found.entry(std::ptr::from_ref(inquiry.edit(write).written)).or_default().push(finding);
        }
        found
    }

    fn examine(&self, edit: &Edit<'_>, snapshot: &Snapshot<'_>) -> Outcome {
        let (written, manifest) = (edit.written, edit.manifest());
        let error = |message: &str| written.source.error(manifest.tree.line, message);
        let dump = self.dump.filter(|_| !written.is_hosted());
        let partner = match dump.map(|dump| dump.partner(manifest)).transpose() {
            Ok(live) => live.flatten().map(|live| &live.manifest).or(edit.old.as_ref()),
            Err(message) => return Outcome::Fault(error(&message)),
        };
        if partner.is_none() && !written.source.is_named() && screening::is_status_pattern(written)
        {
            return Outcome::Unchecked(error(STATUS_PATTERN));
        }
        let Some((judged_as, request)) = self.request(edit, partner, snapshot) else {
            return Outcome::NoRequest;
        };
        Outcome::Reviewed(judged_as, self.review(edit, partner, judged_as, &request, snapshot))
    }

    fn add_review(
        &mut self,
        written: &Written,
        judged_as: JudgedAs,
        mut review: Review,
        at_first_boot: Vec<Finding>,
    ) {
        let manifest = &written.manifest;
        let findings = &mut review.verdict.findings;
        if findings.iter().all(|finding| {
            ![Rule::ConfigIrreconcilable, Rule::ConfigInvalid].contains(&finding.rule)
        }) {
            at_first_boot.into_iter().take(3).for_each(|it| {
                if !findings.contains(&it) {
                    findings.push(it)
                }
            });
        }
        if let Some(why) = review.unjudged {
            let subject = format!("{} {}", manifest.kind(), quoted(manifest.name()));
            let open = Unjudged::new(subject, why.to_string())
                .at(written.source.name(), Some(manifest.tree.line));
            // Like a kind that the dump lacks, an unknown release is no fault of the file.
            if why == Open::DependsOnRelease {
                let open = open
                    .settled_by("Name the release with --release, or give a dump of the cluster.");
                self.report.add_unjudged(Unjudged { about: About::Release, ..open });
            } else {
                self.leave_change_unchecked(open);
            }
        }
        self.add(written, judged_as, review.verdict.findings);
    }

    fn add(&mut self, written: &Written, judged_as: JudgedAs, findings: Vec<Finding>) {
        let (source, manifest) = (&*written.source, &written.manifest);
        let within = written.host.as_ref().map(|host| host.title.clone());
        let mut diagnostics = Vec::new();
        for finding in findings {
            let mut found = Diagnostic::in_object(finding, manifest, source.name());
            if quote::is_ignored(source, found.subject.line, found.finding.rule) {
                self.report.ignored.findings += 1;
                continue;
            }
            found.source = quote::source_line(source, manifest, found.finding.steps());
            found.subject.within.clone_from(&within);
            diagnostics.push(found);
        }
        let fails =
            |found: &Diagnostic| self.options.denies_warnings || found.finding.level == Level::Deny;
        let object = ObjectReport {
            subject: Subject { within, ..Subject::of(manifest, source.name()) },
            judged_as,
            allowed: !diagnostics.iter().any(fails),
            findings: diagnostics,
        };
        self.objects
            .insert((judged_as == JudgedAs::Delete, std::ptr::from_ref(written).addr()), object);
    }

    /// `None` for the removal of what is not there.
    fn request(
        &self,
        edit: &Edit<'_>,
        partner: Option<&Manifest>,
        snapshot: &Snapshot<'_>,
    ) -> Option<(JudgedAs, Value)> {
        let (written, manifest) = (edit.written, edit.manifest());
        let CheckOptions { user, groups, takes_exports_as_manifests, .. } = self.options;
        let create = |judged_as| (judged_as, request::create(written.to_new_object()));
        let (judged_as, mut request) = match (partner, &edit.action) {
            (Some(old), Action::Delete) => (JudgedAs::Delete, request::delete(old)),
            (Some(old), _) => request::update(edit, old),
            (None, Action::Delete | Action::Withdraw) => return None,
            (None, _) if self.is_compared() => create(JudgedAs::Unpaired),
            (None, _) if written.is_stored() && !takes_exports_as_manifests => {
                create(JudgedAs::Stored)
            }
            (None, _) => create(JudgedAs::Create),
        };
        let (group, version, kind) = (manifest.group(), manifest.version(), manifest.kind());
        request["kind"] = json!({"group": group, "version": version, "kind": kind});
        request["name"] = manifest.name().into();
        if manifest.guarded_kind().is_none() {
            // With no CRD to tell it, any name leads to the same answer: not collected.
            let plural = snapshot.plural(group, kind).unwrap_or("unknown");
            request["resource"] = json!({"group": group, "version": version, "resource": plural});
        }
        if judged_as != JudgedAs::Stored {
            let by_host = written.host.as_ref().and_then(|host| host.writer);
            request["userInfo"] =
                request::user_info(user.as_deref().or(by_host).unwrap_or(ORDINARY_USER), groups);
        }
        Some((judged_as, request))
    }

    /// The core's review, with the findings that files add and without those that they cannot prove.
    fn review(
        &self,
        edit: &Edit<'_>,
        partner: Option<&Manifest>,
        judged_as: JudgedAs,
        request: &Value,
        snapshot: &Snapshot<'_>,
    ) -> Review {
        let (write, manifest, settings) = (edit.written, edit.manifest(), &self.change.settings);
        let is_known_whole =
            write.unknown.is_empty() && (partner.is_some() || write.extent != Extent::Patch);
        let looks_up = manifest.guarded_kind().is_none() || is_known_whole;
        let (text, view) = (request.to_string(), snapshot.before(manifest));
        let lookup = looks_up.then_some::<&dyn Lookup>(&view);
        let mut review =
            review_in(text.as_bytes(), settings, Context { lookup, release: self.change.release });
        let findings = &mut review.verdict.findings;
        let is_sent = judged_as != JudgedAs::Stored && matches!(edit.action, Action::Write(_));
        match manifest.guarded_kind() {
            _ if !is_sent => {}
            Some(Kind::MachineConfig) if !(looks_up && self.has_a_target) => {
                findings.extend(new_appends(text.as_bytes(), settings));
            }
            Some(Kind::ClusterVersion) if partner.is_some_and(request::lists_no_updates) => {
                findings.retain(|finding| finding.rule != Rule::UpdateUnlisted);
                findings.extend(without_cluster::update_beyond_channel(request, settings));
            }
            _ => {}
        }
        if let Some(kind) = manifest.guarded_kind().filter(|_| is_sent) {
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
                || snapshot.is_complete(Kind::MachineConfigPool)
        });
        review
    }
}
