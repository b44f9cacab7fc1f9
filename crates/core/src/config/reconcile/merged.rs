//! The configs of a pool, merged as the render controller merges them.

use std::collections::BTreeMap;
use std::fmt;

use super::change::{Items, brings, first_boot_item, items_of};
use super::refusal::refusal;
use super::source::{Source, texts};
use super::{Change, ConfigError, Edit, Item, MachineConfig};
use crate::Release;
use crate::config::Overrides;
use crate::config::ignition::Value;
use crate::config::irreconcilable::{first_boot_differences, obstacles};
use crate::config::rendering::{MergeOrder, Rendering};
use crate::config::spec::{Kernel, Spec};
use crate::selector::Selector;

/// The configs that a pool selects, in merge order. An absent, empty or invalid selector selects none.
pub fn selected<'a>(
    pool_spec: &serde_json::Map<String, serde_json::Value>,
    configs: impl IntoIterator<Item = &'a MachineConfig>,
) -> Vec<&'a MachineConfig> {
    let selector = pool_spec.get("machineConfigSelector").cloned().unwrap_or_default();
    let selector = serde_json::from_value(selector).ok();
    let Some(selector) = selector.as_ref().and_then(Selector::of) else {
        return Vec::new();
    };
    let configs = configs.into_iter().filter(|config| selector.selects(|key| config.label(key)));
    sorted(configs, MergeOrder::on(None))
}

fn sorted<'a>(
    configs: impl IntoIterator<Item = &'a MachineConfig>,
    order: MergeOrder,
) -> Vec<&'a MachineConfig> {
    let mut configs = Vec::from_iter(configs);
    configs.sort_by_key(|config| order.key(config.name(), config.role()));
    configs
}

/// What a pool renders from some configs, or has rendered.
///
/// ```
/// use statusguard_core::config::{MachineConfig, Merged};
///
/// let base = MachineConfig::new("00-worker");
/// let mut tuning = MachineConfig::new("60-tuning");
/// tuning.spec.kernel_arguments = Some(vec!["nosmt".into()]);
///
/// let changes = Merged::of([&base, &tuning])?.changes_from(&Merged::of([&base])?);
/// assert_eq!(changes[0].to_string(), "kernel arguments, from 60-tuning");
/// # Ok::<(), statusguard_core::config::ConfigError>(())
/// ```
#[derive(Clone)]
pub struct Merged {
    sources: Vec<Source>,
    last_source_of: BTreeMap<Item, usize>,
}

impl Merged {
    /// Validates the configs, and merges them in the controller's order. It refuses only what
    /// every release refuses, and merges as the newest does.
    pub fn of<'a>(
        configs: impl IntoIterator<Item = &'a MachineConfig>,
    ) -> Result<Self, ConfigError> {
        Self::on(None, configs)
    }

    /// [`Self::of`] for one release. With none, or an unknown one, it is the same.
    pub fn on<'a>(
        release: Option<Release>,
        configs: impl IntoIterator<Item = &'a MachineConfig>,
    ) -> Result<Self, ConfigError> {
        Self::trusting(release, configs, |_| false)
    }

    /// [`Self::on`], which does not validate a trusted config: one that a pool has rendered.
    pub fn trusting<'a>(
        release: Option<Release>,
        configs: impl IntoIterator<Item = &'a MachineConfig>,
        is_trusted: impl Fn(&MachineConfig) -> bool,
    ) -> Result<Self, ConfigError> {
        let configs = sorted(configs, MergeOrder::on(release));
        let sources = Vec::from_iter(configs.iter().copied().map(Source::selected));
        let mut kernel = Kernel::default();
        for (config, source) in configs.iter().zip(&sources) {
            let spec = source.read();
            kernel = kernel.then(spec.as_ref().map(Spec::kernel).unwrap_or_default());
            if let Some(flaw) = refusal(&spec, kernel, release).filter(|_| !is_trusted(config)) {
                return Err(ConfigError::invalid(&source.name, &flaw));
            }
        }
        Self::new(sources)
    }

    /// What a rendered config holds, such as a pool's current target.
    pub fn from_rendered(rendered: &MachineConfig) -> Result<Self, ConfigError> {
        rendered.validate()?;
        Self::already_rendered(rendered)
    }

    /// [`Self::from_rendered`] with no validation.
    pub fn already_rendered(rendered: &MachineConfig) -> Result<Self, ConfigError> {
        Self::new(vec![Source::rendered(rendered)])
    }

    fn new(sources: Vec<Source>) -> Result<Self, ConfigError> {
        let mut last_source_of = BTreeMap::new();
        for (index, source) in sources.iter().enumerate() {
            let spec = source.read().map_err(|why| ConfigError::unknown(&source.name, why))?;
            last_source_of.extend(source.items(&spec).into_keys().map(|item| (item, index)));
        }
        if sources.is_empty() {
            Err(ConfigError::NoConfigs)
        } else {
            Ok(Self { sources, last_source_of })
        }
    }

    /// What differs from `current`. With no change, the pool keeps its target.
    ///
    /// The order of files and of units is no change. An image counts only where a config names it:
    /// the release's own is in no MachineConfig.
    pub fn changes_from(&self, current: &Self) -> Vec<Change> {
        let (specs, current_specs) = (self.specs(), current.specs());
        let (new, mut old) = (self.items(&specs), current.items(&current_specs));
        if !new.contains_key(&Item::OsImage) && !current.sources.iter().any(|s| s.overrides_image) {
            old.remove(&Item::OsImage);
        }
        if !new.contains_key(&Item::ExtensionsImage) {
            old.remove(&Item::ExtensionsImage);
        }
        let mut sources: BTreeMap<Item, &str> = BTreeMap::new();
        for (source, spec) in self.sources.iter().zip(&specs) {
            let mut items = source.items(spec);
            items
                .retain(|item, part| new.get(item).is_some_and(|n| brings(part, n, old.get(item))));
            sources.extend(items.into_keys().map(|item| (item, &*source.name)));
        }
        let differing = new.iter().filter(|(item, value)| old.get(item) != Some(value));
        let set = differing.map(|(item, _)| {
            (item, if old.contains_key(item) { Edit::Changed } else { Edit::Added })
        });
        let removed =
            old.keys().filter(|item| !new.contains_key(item)).map(|item| (item, Edit::Removed));
        let change = |(item, edit): (&Item, Edit)| Change {
            item: item.clone(),
            edit,
            source: sources.get(item).map(|name| (*name).to_owned()),
        };
        set.chain(removed).map(change).collect()
    }

    /// The last config that sets any of this item.
    pub fn source_of(&self, item: &Item) -> Option<&str> {
        Some(&self.sources.get(*self.last_source_of.get(item)?)?.name)
    }

    /// Whether nodes that have `current` can be changed to this. If not, the pool stops rendering.
    pub fn check_reconcilable(
        &self,
        current: &Self,
        overrides: Overrides,
    ) -> Result<(), ConfigError> {
        let (specs, current_specs) = (self.specs(), current.specs());
        let flaws = obstacles(&rendering(&current_specs), &rendering(&specs), overrides);
        let Some(flaw) = flaws.iter().next() else { return Ok(()) };
        let asks_for_it = |spec: &Spec<'_>| match &flaw.fields()[..] {
            [] => spec.fips,
            list => spec
                .ignition
                .tree()
                .list(list)
                .iter()
                .any(|entry| entry.as_record().and_then(|entry| entry.title()) == flaw.title),
        };
        let source = specs.iter().rposition(asks_for_it).and_then(|at| self.sources.get(at));
        Err(ConfigError::irreconcilable(source.map(|source| &*source.name), flaw))
    }

    /// What keeps a node that has `current` from moving to this, as when it changes its pool.
    pub fn first_boot_differences(&self, current: &Self, overrides: Overrides) -> Vec<Item> {
        let (next, current) = (rendering(&self.specs()), rendering(&current.specs()));
        let names = first_boot_differences(&current, &next, overrides);
        names.into_iter().map(first_boot_item).collect()
    }

    /// Whether the units that both have are in another order, which reboots on some releases.
    pub fn reorders_units(&self, current: &Self) -> bool {
        let [next, current] = [self, current].map(|merged| rendering(&merged.specs()).ignition);
        let [next, current] = [&next, &current].map(|config| {
            Vec::from_iter(config.list(&["systemd", "units"]).iter().map(Value::identity))
        });
        let kept = next.iter().filter(|unit| current.contains(unit));
        !kept.eq(current.iter().filter(|unit| next.contains(unit)))
    }

    /// One for each source: all were read once, when this was made.
    fn specs(&self) -> Vec<Spec<'_>> {
        self.sources.iter().filter_map(|source| source.read().ok()).collect()
    }

    fn items<'a>(&'a self, specs: &[Spec<'a>]) -> Items<'a> {
        let mut items = items_of(&rendering(specs).ignition);
        for (item, words) in self.sources.iter().flat_map(|source| &source.settings) {
            match (item, items.get_mut(item)) {
                (Item::KernelArguments | Item::Extensions, Some(Value::List(earlier))) => {
                    earlier.extend(texts(words));
                }
                _ => drop(items.insert(item.clone(), Value::List(texts(words)))),
            }
        }
        items
    }
}

impl fmt::Debug for Merged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.sources.iter().map(|source| &source.name));
        f.debug_struct("Merged").field("sources", &names).finish_non_exhaustive()
    }
}

fn rendering<'a>(specs: &[Spec<'a>]) -> Rendering<'a> {
    Rendering::of(&Vec::from_iter(specs))
}
