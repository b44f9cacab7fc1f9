//! Generate: the MachineConfigs that the operator would write for its sources.
//!
//! A file that the writes leave alone keeps the text that the cluster has. Any other gets a
//! fingerprint of what decides its text. Where a generated config is not seen, it is put in on both
//! sides, so that like is compared with like.

mod pool_sources;
mod registries;
mod registries_conf;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use indexmap::IndexMap;

pub use self::pool_sources::StoredSource;
pub(super) use self::pool_sources::{Holds, stored};
use super::configs::Configs;
use super::render::Config;
use super::world::{Pool, When, World};
use super::{Drains, Forecast, Unknown};
use crate::Kind;
use crate::collections::map_of;
use crate::json::quoted;
use crate::lookup::Listed;
use crate::lookup::query::ROLE;

/// What the generated configs do not show by themselves.
#[derive(Default)]
pub(super) struct Generated {
    pub holds: Holds,
    /// Whether the edit of `registries.conf` drains the nodes. A user's own may have any text.
    pub registries_drain: Drains,
    /// By pool: why two of its files that are taken to be the same may not be.
    pub doubts: IndexMap<String, Unknown>,
}

/// Each file's Ignition entry as JSON, by path.
type Files = BTreeMap<String, String>;

struct Operator<'s, 'w, 'c> {
    world: &'s World<'w, 'c>,
    pools: &'s [Pool<'w>],
    configs: &'s mut Configs<'w>,
    forecast: &'s mut Forecast,
    doubts: IndexMap<String, Unknown>,
}

pub(super) fn generate<'w>(
    world: &World<'w, '_>,
    pools: &[Pool<'w>],
    configs: &mut Configs<'w>,
    forecast: &mut Forecast,
) -> Generated {
    let (mut operator, mut holds) =
        (Operator { world, pools, configs, forecast, doubts: IndexMap::new() }, Holds::default());
    operator.restore_templates();
    for kind in [Kind::KubeletConfig, Kind::ContainerRuntimeConfig] {
        pool_sources::sync(&mut operator, kind, &mut holds);
    }
    let registries_drain = registries::sync(&mut operator).unwrap_or_default();
    Generated { holds, registries_drain, doubts: operator.doubts }
}

impl<'w> Operator<'_, 'w, '_> {
    /// The operator undoes a write of `00-worker` or the like, most often before a pool renders it.
    fn restore_templates(&mut self) {
        for slot in self.configs.by_name.values_mut().filter(|slot| slot.is_changed()) {
            let mut owners = slot.before.iter().flat_map(|config| config.owners());
            if owners.any(|(kind, _)| kind == "ControllerConfig") {
                slot.after = slot.before.clone();
                let unknown = Unknown::because("the operator writes this config again at once")
                    .settled_by("Put the change in a MachineConfig of your own.");
                self.forecast.leave_open(slot.writes.first().copied(), unknown);
            }
        }
    }

    /// Those of the config with this name. One that is not there has none.
    fn files_of(&self, name: &str, when: When) -> Files {
        let spec =
            self.configs.get(name, when).map(|config| config.listed.spec).unwrap_or_default();
        let [files] = spec.pick(["config"])[0].pick(["storage"])[0].pick(["files"]);
        let files = files.items().filter_map(|file| {
            Some((file.pick(["path"])[0].as_str()?.into_owned(), file.source().to_owned()))
        });
        map_of(files)
    }

    fn config(&self, name: &str, role: &str, files: &Files) -> Config<'w> {
        let (name, role) = (quoted(name), quoted(role));
        let files = Vec::from_iter(files.values().map(String::as_str)).join(",");
        let text = format!(
            r#"{{"metadata":{{"name":{name},"labels":{{"{ROLE}":{role}}}}},"spec":{{"config":{{"ignition":{{"version":"3.2.0"}},"storage":{{"files":[{files}]}}}}}}}}"#
        );
        Config::new(Listed::of_text(self.world.cluster.keep(text.into())))
    }
}

/// An entry that is equal for equal contents, and unlike any real one.
fn fingerprinted(path: &str, contents: &impl Hash) -> String {
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(contents);
    format!(
        r#"{{"path":"{path}","mode":420,"overwrite":true,"contents":{{"source":"data:,{digest:x}"}}}}"#
    )
}
