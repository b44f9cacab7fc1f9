//! Plans a change: the rules' findings on its edits, the model's forecast, and the waves that follow.

mod advice;
mod naming;
mod outlook;
mod report;
mod summary;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use statusguard::condition::Condition;
use statusguard::pool::{Configuration, MachineConfigPool, MaxUnavailable};
use statusguard_core::Rule;
use statusguard_core::model::{self, Failure, Forecast, PoolForecast};

use self::outlook::{Outlook, Pool};
pub use self::report::{ChangePlan, ConfigEdit, Gate, PoolChange};
use super::inventory::Inventory;
use super::{Plan, PoolPlan, require_pools, update};
use crate::change::Batch;
use crate::check::Run;
use crate::cluster::{CONFIG, POOL};
use crate::manifests::Unrendered;
use crate::{Change, CheckOptions, Dump, InputError, Unjudged};

impl Change {
    /// Plans each pool as it would be afterwards. With no dump, the plan has only the pools that the
    /// change touches, and no counts or waves. `limits` asks what if pools had another `maxUnavailable`.
    pub fn plan(&self, dump: Option<&Dump>, limits: &[(String, MaxUnavailable)]) -> Plan {
        let revealed = dump.map(|dump| dump.revealed_by(self.manifests()));
        let dump = revealed.as_deref();
        let mut plan = Plan { errors: self.faults_for_a_plan(), ..Plan::default() };
        if let Some(dump) = dump {
            plan.update = update::under_way(dump);
            let inventory = Inventory::read(dump, &mut plan.errors);
            plan.errors.extend(inventory.as_ref().and_then(require_pools));
        }
        // The plan of a part of the change could say that nothing reboots.
        if !plan.errors.is_empty() {
            return plan;
        }
        let (edits, options) = (self.pair(dump), CheckOptions::default());
        let (mut run, mut outlook) = (Run::new(self, dump, &options), Outlook::of(self, &edits));
        for batch in self.batches(&edits, dump) {
            run.judge(&batch);
            let inquiry = self.inquiry(&batch, dump);
            let forecast = inquiry.ask(model::forecast);
            if let Some(dump) = dump {
                let errors = plan.add_waves(&batch, &forecast, limits).err();
                plan.errors.extend(errors.into_iter().flatten());
                outlook.note_against_dump(&inquiry, dump);
            }
            outlook.add(&inquiry, forecast);
        }
        plan.findings =
            run.finish(&edits).objects.into_iter().flat_map(|object| object.findings).collect();
        let unreadable =
            plan.findings.iter().filter(|found| found.finding.rule == Rule::Unreadable);
        outlook.unjudged.extend(unreadable.map(|found| {
            let (subject, reason) =
                (&found.subject, format!("its {} cannot be read", found.finding.path));
            Unjudged::new(format!("{} {}", subject.kind, subject.name), reason)
                .at(&subject.file, Some(subject.line))
        }));
        if dump.is_none() {
            outlook.pools.retain(|_, pool| !pool.change(&[]).is_left_alone());
            let unseen = |(name, pool): (&String, &Pool)| PoolPlan {
                paused: pool.forecast.is_paused,
                ..PoolPlan::unseen(name)
            };
            plan.pools = outlook.pools.iter().map(unseen).collect();
        }
        if plan.errors.is_empty() {
            outlook.whole.counted = dump.is_some();
            let release = self.release.or_else(|| dump?.release());
            outlook.whole.sparing_policy = advice::sparing_policy(&outlook, release);
            outlook.conclude(&mut plan);
        }
        plan
    }

    fn faults_for_a_plan(&self) -> Vec<InputError> {
        let mut errors = Vec::from_iter(self.named_templates().map(Unrendered::to_error));
        let failed =
            |part| InputError::new(part, "holds no object; did the command that writes it fail?");
        errors.extend(self.has_blank_base().then(|| failed("--old")));
        errors.extend(self.applies_nothing().then(|| failed("--apply")));
        for written in self.applied.writes.iter().chain(&self.deleted.writes) {
            let manifest = &written.manifest;
            let needs_name = [POOL, CONFIG].contains(&manifest.kind()) || manifest.is_node();
            if needs_name
                && manifest.name().is_empty()
                && written.is_whole_document()
                && written.source.is_named()
            {
                let problem = format!("{} has no metadata.name", manifest.kind());
                errors.push(written.source.error(manifest.tree.line, problem));
            }
        }
        errors
    }
}

impl Plan {
    /// Makes the render controller's writes, and plans each pool from there.
    fn add_waves(
        &mut self,
        batch: &Batch<'_>,
        forecast: &Forecast,
        limits: &[(String, MaxUnavailable)],
    ) -> Result<(), Vec<InputError>> {
        let mut errors = Vec::new();
        let Some(mut inventory) =
            Inventory::read(&batch.after, &mut errors).filter(|_| errors.is_empty())
        else {
            return Err(errors);
        };
        self.errors.extend(inventory.set_limits(limits));
        for (pool, planned) in inventory.pools.iter_mut().zip(&forecast.pools) {
            let stored = batch.before.named(POOL, pool.name()).and_then(|old| old.target());
            write_render(pool, planned, stored.unwrap_or_default());
        }
        self.nodes = inventory.nodes.len();
        self.add_pools(&inventory, &inventory.fleet().map_err(|error| vec![error])?);
        Ok(())
    }
}

fn write_render(pool: &mut MachineConfigPool, planned: &PoolForecast, stored_target: &str) {
    match planned.target.as_ref().filter(|_| planned.held_by.is_none()) {
        Some((name, sources)) if !sources.is_empty() => {
            pool.spec.configuration = Configuration::new(name, sources.iter().map(String::as_str))
        }
        Some((name, _)) => pool.spec.configuration.name.clone_from(name),
        None => stored_target.clone_into(&mut pool.spec.configuration.name),
    }
    let degraded = match &planned.failure {
        Some(Failure::New(cause) | Failure::Old(Some(cause))) if planned.held_by.is_none() => {
            Condition::new("RenderDegraded", true).with_message(cause)
        }
        None if planned.unknown.is_none() => Condition::new("RenderDegraded", false),
        Some(_) | None => return,
    };
    // The plan leaves this time out.
    pool.status.get_or_insert_default().conditions.set(degraded, &Time(Timestamp::UNIX_EPOCH));
}
