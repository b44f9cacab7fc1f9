//! A KubeletConfig or a ContainerRuntimeConfig as `plan` needs it, read by the rules' own code.

use std::collections::BTreeMap;

use super::flaw::Flaws;
use super::kubelet::{File, Spec};
use super::targeting::SELECTOR;
use super::{naming, runtime};
use crate::json::{Json, Object};
use crate::reader::Reader;
use crate::selector::Selector;
use crate::{Kind, Release};

/// The path of the file that every KubeletConfig writes whole.
pub const KUBELET_CONF: &str = File::KubeletConf.path();

/// What the operator makes of an object that selects pools.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolSource {
    /// The suffix of its generated configs, once the operator has given it one.
    pub suffix: Option<String>,
    /// Why the operator generates nothing from it.
    pub refusals: Vec<String>,
    /// Why the kubelet does not start with it.
    pub fatal: Vec<String>,
    /// Each file's path, and a line for each value that the operator would not write anyway.
    /// The lines are the same whenever the file's text is.
    pub files: BTreeMap<&'static str, String>,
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
        let (refusals, fatal, lines) = match kind {
            Kind::KubeletConfig => {
                let spec = Spec::read(&spec, &Reader::default());
                let lines = spec.settings().into_iter().map(|setting| {
                    let line = setting.value.map(|value| format!("{:?}={value:?}\n", setting.name));
                    (setting.file.path(), line.unwrap_or_default())
                });
                let lines = lines.chain([(KUBELET_CONF, String::new())]).collect();
                (reasons(&spec.refused), reasons(&spec.fatal), lines)
            }
            Kind::ContainerRuntimeConfig => {
                let refused = runtime::refusals(&spec, &Reader::default());
                (reasons(&refused), Vec::new(), runtime::files(&spec))
            }
            _ => return None,
        };
        let mut files = BTreeMap::<_, String>::new();
        for (path, line) in lines {
            files.entry(path).or_default().push_str(&line);
        }
        let suffix = naming::suffix(annotations).map(String::from);
        Some(Self {
            suffix,
            refusals,
            fatal,
            files,
            selector: spec.get(SELECTOR).source().to_owned(),
        })
    }

    /// Whether it selects a pool. `label` gives the value of one of the pool's labels.
    pub fn selects<L: AsRef<str>>(&self, label: impl Fn(&str) -> Option<L>) -> bool {
        let selector = Json::parse(&self.selector).ok().and_then(Selector::read);
        selector.is_some_and(|selector| selector.selects(label))
    }
}
