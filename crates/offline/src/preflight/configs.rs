//! The stored objects: what the policy finds in them today, and what the target makes of them.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::json;
use statusguard_core::config::{GENERATED_BY, is_generated_name};
use statusguard_core::in_context::{Context, review_in};
use statusguard_core::lookup::ROLE;
use statusguard_core::model::kinds::SOURCES;
use statusguard_core::model::{self, StoredSource};
use statusguard_core::selector::Selector;
use statusguard_core::source::registries::conflicts;
use statusguard_core::{Finding, Kind, Level, PathStep, Release, Rule, Settings};

use super::checklist::{Checklist, Stage};
use super::update::Update;
use crate::cluster::lookup::Snapshot;
use crate::cluster::{Live, MirrorSets, POOL};
use crate::draft::Draft;
use crate::words::{argument, few, name};
use crate::{Dump, Unjudged};

pub(super) fn inspect(list: &mut Checklist<'_>, update: &Update<'_>) {
    audit(list, update);
    conflicts_of_sources(list);
    seen_from_target(list, update);
}

/// The admission rules, on the objects as they are stored.
fn audit(list: &mut Checklist<'_>, update: &Update<'_>) {
    let (dump, settings) = (list.dump, list.settings);
    let release = dump.release();
    // No rule judges a stored node by itself, and nodes are most of a dump.
    for kind in Kind::ALL.iter().filter(|kind| **kind != Kind::Node) {
        for live in dump.list(kind.group(), kind.name()).filter(|live| !is_rendered(live)) {
            let review = review_in(&audit_of(live), settings, Context { lookup: None, release });
            if let Some(why) = review.unjudged {
                let subject = format!("{} {}", kind.name(), name(live.manifest.name()));
                let unjudged = Unjudged::new(subject, why.to_string());
                list.record(&[kind.name()], unjudged.at(&live.file, Some(live.manifest.tree.line)));
            }
            let findings = review.verdict.findings;
            for finding in findings.iter().filter(|finding| !is_superseded(finding, update)) {
                list.adopt(live, finding);
            }
        }
    }
}

/// The operator has taken such a config, and each fault in it is that of a source.
fn is_rendered(live: &Live) -> bool {
    live.manifest.guarded_kind() == Some(Kind::MachineConfig) && live.is_rendered_config()
}

/// The request that the audit scanner would send: a CREATE with no user.
fn audit_of(live: &Live) -> Vec<u8> {
    creation_by("", live)
}

fn creation_by(user: &str, Live { manifest, .. }: &Live) -> Vec<u8> {
    let request = json!({
        "kind": {"group": manifest.group(), "kind": manifest.kind()},
        "operation": "CREATE",
        "userInfo": {"username": user},
        "object": manifest.to_value(),
    });
    request.to_string().into_bytes()
}

/// `pool-paused` says more, and a new request replaces the stored one with its faults.
fn is_superseded(finding: &Finding, update: &Update<'_>) -> bool {
    let is_of_request =
        matches!(finding.steps(), [_, PathStep::Key(key), ..] if key == "desiredUpdate");
    match finding.rule {
        Rule::PoolMasterPaused | Rule::UpdateUnsettled | Rule::UpdatePoolsUnready => true,
        // They are blockers only for the target that is asked about.
        Rule::UpdateBlocked | Rule::UpdateUnlisted => true,
        _ => is_of_request && update.to.is_some(),
    }
}

/// What the stored sources do to each other. An audit looks at one object alone.
fn conflicts_of_sources(list: &mut Checklist<'_>) {
    // The rule also warns of a write to a hidden one, which would tell of each pair twice.
    as_if_created(list, Kind::KubeletConfig, |finding| {
        finding.rule == Rule::KubeletConfigOverridden && finding.assumes_whole_object()
    });
    as_if_created(list, Kind::Image, |finding| finding.rule == Rule::RegistryReleaseBlocked);
    mirror_conflicts(list);
}

/// Reports what the rules would say if each object of the kind were created beside the others.
fn as_if_created(list: &mut Checklist<'_>, kind: Kind, is_wanted: fn(&Finding) -> bool) {
    let (dump, settings) = (list.dump, statusguard_core::without_forecasts(list.settings.clone()));
    let snapshot = Snapshot::of(dump);
    let context = Context { lookup: Some(&snapshot.as_it_is()), release: dump.release() };
    for source in dump.list(kind.group(), kind.name()) {
        let review = review_in(&creation_by("user", source), &settings, context);
        for finding in review.verdict.findings.iter().filter(|finding| is_wanted(finding)) {
            list.adopt(source, finding);
        }
    }
}

fn mirror_conflicts(list: &mut Checklist<'_>) {
    let mirror_sets = MirrorSets::of(list.dump);
    let (objects, sets) = mirror_sets.read();
    for conflict in conflicts(&sets) {
        let problem = format!("{}, so no registry setting reaches a node", conflict.problem(&sets));
        let draft = Draft::new(Rule::RegistryMirrorConflict, objects[conflict.set()], "", problem);
        let advice = "Give the source one policy. That releases the edits that were held back, which may drain nodes.";
        list.report(draft.at(&conflict.path(&sets)).advise(advice));
    }
}

/// `update-breaks-config` and `config-pins-image`.
fn seen_from_target(list: &mut Checklist<'_>, update: &Update<'_>) {
    let dump = list.dump;
    let step = Step::of(list, update);
    let sees_every_pool = list.sees_every("MachineConfigPool");
    let selectors = pool_selectors(dump);
    let sources = model::stored_sources(&Snapshot::of(dump).as_it_is(), dump.release());
    sources.iter().for_each(|source| holding(list, source));
    for live in dump.of_kind("MachineConfig").filter(|live| !live.is_rendered_config()) {
        let is_stamped =
            live.manifest.tree.text(&["metadata", "annotations", GENERATED_BY]).is_some();
        // The operator writes its own configs anew for the target, as long as their sources ask for them.
        let drafts = if is_stamped && is_generated_name(live.manifest.name()) {
            Vec::from_iter(left_behind(dump, &sources, live))
        } else {
            let refused = step.iter().flat_map(|step| step.newly_refused(live));
            is_stamped
                .then(|| stale_copy(live))
                .into_iter()
                .chain(refused)
                .chain(pinned_image(live))
                .collect()
        };
        for draft in drafts {
            let is_idle =
                sees_every_pool && !selectors.iter().any(|it| may_select(it.as_ref(), live));
            list.report_at(Stage::Ahead, if is_idle { harmless(draft) } else { draft });
        }
    }
    for source in SOURCES.iter().flat_map(|kind| dump.list(kind.group(), kind.name())) {
        for draft in step.iter().flat_map(|step| step.newly_refused(source)) {
            list.report_at(Stage::Ahead, draft);
        }
    }
}

/// From one release to another, whose rules may differ.
struct Step {
    from: Option<Release>,
    to: Release,
}

impl Step {
    fn of(list: &mut Checklist<'_>, update: &Update<'_>) -> Option<Self> {
        let to = update.to.as_ref().filter(|_| update.is_to_later_minor())?.to_string();
        let known = to.parse().ok().filter(|release: &Release| release.is_known());
        if known.is_none() {
            let subject = format!("Whether {} takes the stored configs", name(&to));
            let reason = "this statusguard does not know that release";
            list.record(&["MachineConfig"], Unjudged::new(subject, reason));
        }
        Some(Self { from: list.dump.release(), to: known? })
    }

    /// What is refused today is a finding of its own rule.
    fn newly_refused<'a>(&self, live: &'a Live) -> Vec<Draft<'a>> {
        let request = audit_of(live);
        let later = refusals(&request, Some(self.to));
        if later.is_empty() || !refusals(&request, self.from).is_empty() {
            return Vec::new();
        }
        let draft = |refusal: &Finding| {
            let (kind, to, why) = (live.manifest.kind(), self.to, refusal.problem());
            let problem = format!("This {kind} is accepted now, and {to} will refuse it: {why}");
            let advice = format!(
                "{} Do so before the update; the change may reboot its pools.",
                refusal.remedy()
            );
            Draft::new(Rule::UpdateBreaksConfig, live, "", problem)
                .at(refusal.steps())
                .advise(advice)
        };
        later.iter().map(draft).collect()
    }
}

/// The release decides this, so the user's levels for those rules have no say.
fn refusals(request: &[u8], release: Option<Release>) -> Vec<Finding> {
    let review = review_in(request, &Settings::default(), Context { lookup: None, release });
    review.verdict.findings.into_iter().filter(|finding| finding.level == Level::Deny).collect()
}

/// A pool that a source holds has no condition that says so, and gets no config of the target.
fn holding(list: &mut Checklist<'_>, source: &StoredSource) {
    let StoredSource { kind, name: own, holds, .. } = source;
    let Some(live) = list.dump.named(kind.name(), own) else { return };
    if holds.is_empty() || list.has_explained(live) {
        return;
    }
    let pools = few(&Vec::from_iter(holds.iter().map(String::as_str)));
    let problem = format!(
        "The operator does not accept {kind} {}, so it renders nothing for {pools}, not even an update",
        name(own)
    );
    let purpose =
        "Correct what its status names. That releases what was held back, which may reboot nodes";
    let command = format!("oc describe {} {}", kind.name().to_lowercase(), argument(own));
    list.report(
        Draft::new(Rule::UpdateBreaksConfig, live, "status", problem).next(purpose, command),
    );
}

/// A generated config whose source no longer selects its pool keeps the old operator's stamp.
fn left_behind<'a>(dump: &Dump, sources: &[StoredSource], config: &'a Live) -> Option<Draft<'a>> {
    let owner = |(kind, own)| sources.iter().find(|it| it.kind.name() == kind && it.name == own);
    let StoredSource { kind, name: owner, serves, holds } = config.owners().find_map(owner)?;
    let pool = config.manifest.label(ROLE).filter(|pool| dump.named(POOL, pool).is_some())?;
    if serves.iter().chain(holds).any(|selected| selected == pool) {
        return None;
    }
    let own = config.manifest.name();
    let problem = format!(
        "MachineConfig {} was generated from {kind} {}, which no longer selects pool {}",
        name(own),
        name(owner),
        name(pool)
    );
    let draft = |outcome: &str| {
        Draft::new(Rule::UpdateBreaksConfig, config, "metadata.ownerReferences", problem + outcome).next(
            "Make the source select the pool again, or else delete the config, which reboots the pool's nodes",
            format!("oc delete mc {}", argument(own)),
        )
    };
    // The controller deletes stale configs after it has synced any source of the kind.
    let is_swept = sources.iter().any(|source| source.kind == *kind && !source.serves.is_empty());
    Some(if is_swept {
        draft(". The next operator will delete it, so the pool loses those settings in the update")
            .only_warning()
    } else {
        draft(
            ". The next operator would wait for ever to see it regenerated, and the pool would not render",
        )
    })
}

fn stale_copy(live: &Live) -> Draft<'_> {
    let own = live.manifest.name();
    let problem = format!(
        "MachineConfig {} has the annotation generated-by-controller-version, but the operator does not generate it. The next operator would wait for ever to see it regenerated, and its pool would not render",
        name(own)
    );
    Draft::new(Rule::UpdateBreaksConfig, live, "metadata.annotations", problem).next(
        "Remove the annotation, which changes nothing on a node",
        format!("oc annotate mc {} {GENERATED_BY}-", argument(own)),
    )
}

fn pinned_image(live: &Live) -> Option<Draft<'_>> {
    live.manifest.tree.text(&["spec", "osImageURL"])?;
    let problem = format!(
        "MachineConfig {} sets osImageURL, so its nodes will not get the new operating system",
        name(live.manifest.name())
    );
    Some(Draft::new(Rule::ConfigPinsImage, live, "spec.osImageURL", problem))
}

fn harmless(mut draft: Draft<'_>) -> Draft<'_> {
    draft.problem += ". No pool selects it today";
    draft.only_warning()
}

fn pool_selectors(dump: &Dump) -> Vec<Option<LabelSelector>> {
    let selector = |pool: &Live| {
        serde_json::from_value(
            pool.manifest.tree.get(&["spec", "machineConfigSelector"])?.to_value(),
        )
        .ok()
    };
    dump.of_kind(POOL).map(selector).collect()
}

/// One that cannot be read may select anything.
fn may_select(selector: Option<&LabelSelector>, live: &Live) -> bool {
    selector
        .and_then(Selector::of)
        .is_none_or(|selector| selector.matches(|key| live.manifest.label(key)))
}
