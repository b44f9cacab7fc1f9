//! What the render controller makes of each pool after a change.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use statusguard::condition::Condition;
use statusguard::pool::{Configuration, MachineConfigPool};
use statusguard_core::config::{ConfigError, MachineConfig, Merged};
use statusguard_core::release::{Fact, Holds};

use super::changed::ChangedConfigs;
use super::outcome::Unknown;
use super::side::{RENDER_DEGRADED, Side, differences, is_render_degraded};
use crate::plan::pool::next_target;

const SELECTOR: &str = "machineConfigSelector";

pub(super) enum Rendering {
    /// The change touches nothing that the pool renders.
    Untouched(Configuration),
    /// The dump lacks the pool's configs, and the base shows how they change.
    OnlyInGit(Configuration),
    /// Its configs change, and merge into the target that it had.
    Kept(Configuration),
    /// It gets another, or its first.
    Fresh(Configuration, Box<Merged>),
    /// It renders now, and would not.
    Breaks(String),
    /// It does not render now, and would not.
    StaysBroken(String),
    Unknown(Unknown),
}

impl Rendering {
    /// Makes the render controller's write.
    pub fn write_to(&self, pool: &mut MachineConfigPool) {
        let degraded = match self {
            Self::Kept(target) | Self::Fresh(target, _) => {
                pool.spec.configuration = target.clone();
                Condition::new(RENDER_DEGRADED, false)
            }
            Self::Breaks(cause) | Self::StaysBroken(cause) => {
                Condition::new(RENDER_DEGRADED, true).with_message(cause)
            }
            Self::Untouched(target) | Self::OnlyInGit(target) => {
                pool.spec.configuration = target.clone();
                if is_render_degraded(pool) {
                    return;
                }
                Condition::new(RENDER_DEGRADED, false)
            }
            Self::Unknown(_) => return,
        };
        // The plan leaves this time out.
        let unknown = Time(Timestamp::UNIX_EPOCH);
        pool.status.get_or_insert_default().conditions.set(degraded, &unknown);
    }
}

pub(super) struct Renderer<'a> {
    before: &'a Side<'a>,
    after: &'a Side<'a>,
    changed: &'a ChangedConfigs<'a>,
    /// The configs that some pool has rendered. They are valid here, whatever our rules say.
    rendered: BTreeSet<&'a str>,
}

/// In the form in which the render controller writes it.
fn as_listed(target: &Configuration) -> Configuration {
    Configuration::new(
        &target.name,
        target.source.iter().filter_map(|source| source.name.as_deref()),
    )
}

impl<'a> Renderer<'a> {
    pub fn new(before: &'a Side<'a>, after: &'a Side<'a>, changed: &'a ChangedConfigs<'a>) -> Self {
        let pools = before.inventory.pools.iter();
        let rendered = pools
            .filter(|pool| !is_render_degraded(pool) && pool.target().is_some())
            .flat_map(|pool| {
                let listed = pool
                    .spec
                    .configuration
                    .source
                    .iter()
                    .filter_map(|source| source.name.as_deref());
                let mut names = Vec::from_iter(listed);
                if names.is_empty() {
                    names.extend(before.selected(pool).into_iter().map(MachineConfig::name));
                }
                names
            });
        Self { before, after, changed, rendered: rendered.collect() }
    }

    pub fn render(&self, pool: &MachineConfigPool) -> Rendering {
        let before = self.before;
        let old = before.inventory.pool(pool.name());
        let selects_alike = |old: &&MachineConfigPool| {
            old.spec.unmodelled.get(SELECTOR) == pool.spec.unmodelled.get(SELECTOR)
        };
        let alike = old.filter(selects_alike);
        if let Some(old) = alike.filter(|old| !self.changed.touch(pool) && !self.may_mend(old)) {
            return Rendering::Untouched(as_listed(&old.spec.configuration));
        }
        let has_sources = match old {
            Some(old) => before.has_sources_of(old),
            None => before.given.dump.is_some_and(|dump| dump.has_source_configs()),
        };
        let rendering = match self.accepted(self.after, old, pool) {
            Err(error @ ConfigError::Invalid { .. }) => Err(error),
            _ if !has_sources => Ok(match alike.filter(|_| before.given.change.has_base()) {
                Some(old) => Rendering::OnlyInGit(old.spec.configuration.clone()),
                None => Rendering::Unknown(Unknown::lacking_configs()),
            }),
            merged => merged.map(|merged| self.compare(old, pool, merged)),
        };
        rendering.unwrap_or_else(|error| match error {
            ConfigError::Unknown { .. } => Rendering::Unknown(Unknown::because(error)),
            _ if old.is_some_and(is_render_degraded) => Rendering::StaysBroken(error.to_string()),
            _ => Rendering::Breaks(error.to_string()),
        })
    }

    /// A pool can also fail for its target, and for what the cluster lets nodes change.
    fn may_mend(&self, old: &MachineConfigPool) -> bool {
        is_render_degraded(old)
            && (self.edits_target_of(old) || self.before.overrides() != self.after.overrides())
    }

    fn edits_target_of(&self, old: &MachineConfigPool) -> bool {
        let stored = old.target().and_then(|name| self.before.configs.get(name));
        stored.is_some_and(|stored| !self.after.has_same(stored))
    }

    /// The pool's merged configs on one side, if the operator would accept them.
    pub fn accepted(
        &self,
        side: &Side<'_>,
        old: Option<&MachineConfigPool>,
        pool: &MachineConfigPool,
    ) -> Result<Merged, ConfigError> {
        let release = self.before.release_of(old.unwrap_or(pool));
        let is_trusted = |config: &MachineConfig| {
            self.rendered.contains(config.name()) && self.before.has_same(config)
        };
        let merged = Merged::trusting(release, side.selected(pool), is_trusted)?;
        let Some(old) = old else { return Ok(merged) };
        // An edit by hand may have spoilt the target, so a degraded pool goes by the stored one.
        let target = old.target().and_then(|name| {
            if is_render_degraded(old) {
                side.stored(name)
            } else {
                self.before.merged_contents(name)
            }
        });
        let Some(Err(error)) =
            target.map(|target| merged.check_reconcilable(&target, side.overrides()))
        else {
            return Ok(merged);
        };
        // Where nothing checked the target, it may itself be the mistake, and its repair is taken.
        let reached =
            old.status.as_ref().and_then(|status| side.stored(&status.configuration.name));
        let reached =
            reached.filter(|_| Fact::RenderingChecksReconcilable.on(release) != Holds::Yes);
        let backs_out = reached
            .is_some_and(|reached| merged.check_reconcilable(&reached, side.overrides()).is_ok());
        if backs_out { Ok(merged) } else { Err(error) }
    }

    fn compare(
        &self,
        old: Option<&MachineConfigPool>,
        pool: &MachineConfigPool,
        merged: Merged,
    ) -> Rendering {
        let Some((old, target)) = old.and_then(|old| Some((old, old.target()?))) else {
            return self.fresh(pool, merged);
        };
        // The name of a target that was spoilt by hand still stands for its sources.
        let is_mended = is_render_degraded(old) && self.edits_target_of(old);
        let sources = is_mended.then(|| self.before.merged(old).ok()).flatten();
        match sources.or_else(|| self.before.merged_contents(target)) {
            None => Rendering::Unknown(Unknown::lacking_configs()),
            Some(current)
                if differences(&merged, &current, self.before.release_of(old)).is_empty() =>
            {
                Rendering::Kept(self.configuration(pool, target))
            }
            Some(_) => self.fresh(pool, merged),
        }
    }

    /// A name is a hash of the contents, so a revert gives nodes a name that they may still have.
    fn fresh(&self, pool: &MachineConfigPool, merged: Merged) -> Rendering {
        let prefix = format!("rendered-{}", pool.name());
        let candidates = self.before.configs.range(prefix.clone()..);
        let earlier =
            candidates.take_while(|(name, _)| name.starts_with(&prefix)).find(|(name, config)| {
                name.rsplit_once('-').is_some_and(|(start, _)| start == prefix)
                    && pool.target() != Some(name)
                    && self.is_same_release(pool, config)
                    && Merged::already_rendered(config)
                        .is_ok_and(|c| merged.changes_from(&c).is_empty())
            });
        let name = earlier.map_or_else(|| next_target(pool), |(name, _)| name.clone());
        Rendering::Fresh(self.configuration(pool, &name), Box::new(merged))
    }

    /// The sources do not say which OS image a release brings.
    fn is_same_release(&self, pool: &MachineConfigPool, rendered: &MachineConfig) -> bool {
        let target = pool.target().and_then(|name| self.before.configs.get(name));
        target.is_some_and(|target| target.spec.os_image_url == rendered.spec.os_image_url)
    }

    fn configuration(&self, pool: &MachineConfigPool, name: &str) -> Configuration {
        Configuration::new(name, self.after.selected(pool).into_iter().map(MachineConfig::name))
    }
}
