//! A KubeletConfig or a ContainerRuntimeConfig as `plan` needs it, read by the rules' own code.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::flaw::Flaws;
use super::kubelet::{File, Setting, Spec};
use super::targeting::SELECTOR;
use super::{naming, runtime};
use crate::json::{Json, Object};
use crate::request::reader::Reader;
use crate::selector::Selector;
use crate::{Kind, Release};

/// The path of the file that every KubeletConfig writes whole.
pub const KUBELET_CONF: &str = File::KubeletConf.path();
/// The path of the file that says how much each node keeps for the system.
pub const NODE_SIZING: &str = File::NodeSizing.path();

/// Values by the names of their settings.
pub type Values = BTreeMap<String, String>;

/// What the operator makes of an object that selects pools.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PoolSource {
    /// The suffix of its generated configs, once the operator has given it one.
    pub suffix: Option<String>,
    /// Why the operator generates nothing from it.
    pub refusals: Vec<String>,
    /// Why the kubelet does not start with it.
    pub fatal: Vec<String>,
    /// By each file's path, the values in it that the operator would not write anyway.
    /// Files with the same values have the same text.
    pub files: IndexMap<&'static str, Values>,
    /// The keys that the known releases drop. A newer one may read them.
    pub unknown: Values,
    selector: String,
}

impl PoolSource {
    /// `None` for another kind, and for text that is no JSON.
    pub fn read(kind: Kind, object: &str, release: Option<Release>) -> Option<Self> {
        let [metadata, spec] = Json::parse(object).ok()?.pick(["metadata", "spec"]);
        let (spec, [annotations]) = (Object::split(spec), metadata.pick(["annotations"]));
        let reasons = |flaws: &Flaws<'_>| {
            let flaws = flaws.new_since(None, &|fact| fact.on(release));
            Vec::from_iter(flaws.into_iter().map(|flaw| flaw.describe()))
        };
        let mut source = Self {
            suffix: naming::suffix(annotations).map(String::from),
            selector: spec.get(SELECTOR).source().to_owned(),
            ..Self::default()
        };
        match kind {
            Kind::KubeletConfig => {
                let spec = Spec::read(&spec, &Reader::default());
                (source.refusals, source.fatal) = (reasons(&spec.refused), reasons(&spec.fatal));
                source.unknown = spec.unknown_values();
                source.files.insert(KUBELET_CONF, Values::new());
                for Setting { file, name, value } in spec.settings() {
                    let values = source.files.entry(file.path()).or_default();
                    values.extend(value.map(|value| (name, value)));
                }
            }
            Kind::ContainerRuntimeConfig => {
                source.refusals = reasons(&runtime::refusals(&spec, &Reader::default()));
                for (path, name, value) in runtime::settings(&spec) {
                    source.files.entry(path).or_default().insert(name.to_owned(), value);
                }
            }
            _ => return None,
        }
        Some(source)
    }

    /// Whether it selects a pool. `label` gives the value of one of the pool's labels.
    pub fn selects<L: AsRef<str>>(&self, label: impl Fn(&str) -> Option<L>) -> bool {
        let selector = Json::parse(&self.selector).ok().and_then(Selector::read);
        selector.is_some_and(|selector| selector.selects(label))
    }
}
