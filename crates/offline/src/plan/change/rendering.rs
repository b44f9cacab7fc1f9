//! What the render controller makes of each pool after a change.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use statusguard::condition::Condition;
use statusguard::config::{ConfigError, MachineConfig, Merged, Overrides};
use statusguard::pool::{Configuration, MachineConfigPool};

use super::manifests::{CONFIG, Change};
use super::side::{RENDER_DEGRADED, Side, is_render_degraded};
use crate::plan::pool::next_target;

pub(super) const LACKS_CONFIGS: &str =
    "the input lacks MachineConfigs; add the output of oc get machineconfigs -o yaml";

pub(super) enum Rendering {
    /// The pool has the target that it had.
    Kept(Configuration),
    /// It gets another, or its first.
    Fresh(Configuration, Box<Merged>),
    /// It renders now, and would not.
    Breaks(String),
    /// It does not render now, and would not.
    StaysBroken(String),
    Unknown(String),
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
            Self::Unknown(_) => return,
        };
        // The plan leaves this time out.
        let unknown = Time(Timestamp::UNIX_EPOCH);
        pool.status.get_or_insert_default().conditions.set(degraded, &unknown);
    }
}

/// One for each pool of `after`, in its order.
pub(super) fn render_all(before: &Side<'_>, after: &Side<'_>, change: &Change) -> Vec<Rendering> {
    let edits_a_source = after.configs.values().any(|c| !c.is_rendered() && !before.has_same(c))
        || change.deletions().any(|manifest| {
            let stored = before.configs.get(manifest.name());
            manifest.kind() == CONFIG && !stored.is_some_and(MachineConfig::is_rendered)
        });
    let renderer = Renderer { before, after, edits_a_source };
    after.inventory.pools.iter().map(|pool| renderer.render(pool)).collect()
}

/// The pool's merged configs, if the operator would accept them.
pub(super) fn accepted(side: &Side<'_>, pool: &MachineConfigPool) -> Result<Merged, ConfigError> {
    let merged = Merged::of(side.selected(pool))?;
    if let Some(target) = pool.target().and_then(|name| side.configs.get(name)) {
        merged.check_reconcilable(&Merged::from_rendered(target)?, overrides(side))?;
    }
    Ok(merged)
}

fn overrides(side: &Side<'_>) -> Overrides {
    side.machine_configuration().map(|tree| Overrides::of(&tree.to_value())).unwrap_or_default()
}

struct Renderer<'a> {
    before: &'a Side<'a>,
    after: &'a Side<'a>,
    edits_a_source: bool,
}

impl Renderer<'_> {
    fn render(&self, pool: &MachineConfigPool) -> Rendering {
        let Self { before, after, .. } = self;
        let old = before.inventory.pool(pool.name());
        let has_sources = match old {
            Some(old) => before.has_sources_of(old),
            None => before.inventory.pools.iter().all(|other| before.has_sources_of(other)),
        };
        if !has_sources {
            return match Merged::of(after.selected(pool)) {
                Err(error @ ConfigError::Invalid { .. }) => failure(old, &error),
                _ => self.unseen(old, pool, LACKS_CONFIGS.into()),
            };
        }
        match accepted(after, pool).and_then(|merged| self.compare(old, pool, merged)) {
            Ok(rendering) => rendering,
            Err(error @ ConfigError::Unknown { .. }) => self.unseen(old, pool, error.to_string()),
            Err(error) => failure(old, &error),
        }
    }

    /// With configs that cannot be merged here, only a change that leaves them alone is known.
    fn unseen(
        &self,
        old: Option<&MachineConfigPool>,
        pool: &MachineConfigPool,
        cause: String,
    ) -> Rendering {
        const SELECTOR: &str = "machineConfigSelector";
        let same = old.filter(|old| {
            !self.edits_a_source
                && old.spec.unmodelled.get(SELECTOR) == pool.spec.unmodelled.get(SELECTOR)
        });
        match same {
            Some(old) if is_render_degraded(old) => {
                Rendering::StaysBroken("its RenderDegraded condition says why".into())
            }
            Some(old) => Rendering::Kept(old.spec.configuration.clone()),
            None => Rendering::Unknown(cause),
        }
    }

    fn compare(
        &self,
        old: Option<&MachineConfigPool>,
        pool: &MachineConfigPool,
        merged: Merged,
    ) -> Result<Rendering, ConfigError> {
        let Some((old, target)) = old.and_then(|old| Some((old, old.target()?))) else {
            return Ok(self.fresh(pool, merged));
        };
        let stored = self.before.configs.get(target);
        // An edit by hand may have spoilt the target. Its name still stands for its sources.
        let is_mended = is_render_degraded(old) && stored.is_some_and(|c| !self.after.has_same(c));
        let current = if is_mended {
            Merged::of(self.before.selected(old)).ok().or_else(|| self.before.contents(target))
        } else {
            self.before.contents(target)
        };
        let Some(current) = current else {
            return Ok(Rendering::Unknown(LACKS_CONFIGS.into()));
        };
        if stored.is_none() {
            merged.check_reconcilable(&current, overrides(self.after))?;
        }
        Ok(if merged.changes_from(&current).is_empty() {
            Rendering::Kept(self.configuration(pool, target))
        } else {
            self.fresh(pool, merged)
        })
    }

    /// A name is a hash of the contents, so a revert gives nodes a name that they may still have.
    fn fresh(&self, pool: &MachineConfigPool, merged: Merged) -> Rendering {
        let prefix = format!("rendered-{}", pool.name());
        let earlier = self.before.configs.iter().find(|(name, config)| {
            name.rsplit_once('-').is_some_and(|(start, _)| start == prefix)
                && self.is_same_release(pool, config)
                && Merged::from_rendered(config).is_ok_and(|c| merged.changes_from(&c).is_empty())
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

fn failure(old: Option<&MachineConfigPool>, error: &ConfigError) -> Rendering {
    if old.is_some_and(is_render_degraded) {
        Rendering::StaysBroken(error.to_string())
    } else {
        Rendering::Breaks(error.to_string())
    }
}
