//! A KubeletConfig's whole spec, read once for every rule and for `plan`.

use super::decode::{Decoded, UnknownKey, Written};
use super::files::{self, Setting};
use super::settings::Settings;
use crate::json::{Object, Path};
use crate::release::{Fact, Holds};
use crate::request::reader::Reader;
use crate::source::Values;
use crate::source::flaw::{Flaw, Flaws};
use crate::source::targeting::{self, SELECTOR};
use crate::wording::text::Shown;

const MAX_LOG_LEVEL: i64 = 10;

pub(in crate::source) struct Spec<'a> {
    /// Why the operator generates nothing from it.
    pub refused: Flaws<'a>,
    /// Why the kubelet does not start.
    pub fatal: Flaws<'a>,
    pub(super) unknown: Vec<UnknownKey<'a>>,
    kubelet: Settings<'a>,
    json: Object<'a>,
}

impl<'a> Spec<'a> {
    pub fn read(spec: &Object<'a>, read: &Reader<'a>) -> Self {
        let Decoded { settings, mut refused, fatal, unknown, .. } =
            Decoded::of(spec.get("kubeletConfig"), Written::InKubeletConfig, spec.get(SELECTOR));
        targeting::check_selector(spec, read, &mut refused);
        check_log_level(spec, &mut refused);
        let is_sized_automatically = read.flag(spec.get("autoSizingReserved")) == Some(true);
        if is_sized_automatically && settings.has("systemReserved") {
            let problem = "is true, but spec.kubeletConfig.systemReserved is set too".to_owned();
            let remedy = "Remove one of the two.".into();
            refused.push(Flaw::new(Path::from("spec.autoSizingReserved"), problem, remedy));
        }
        Self { refused, fatal, unknown, kubelet: settings, json: spec.clone() }
    }

    pub fn is_refused(&self, holds: &dyn Fn(Fact) -> Holds) -> bool {
        self.refused.iter().any(|flaw| flaw.applies(holds))
    }

    pub fn unknown_values(&self) -> Values {
        self.unknown.iter().map(|it| (it.key.to_string(), it.value.source().to_owned())).collect()
    }

    /// Every value that it sets, with the file that the value goes to.
    pub fn settings(&self) -> Vec<Setting> {
        files::settings_of(&self.json, &self.kubelet)
    }
}

fn check_log_level(spec: &Object<'_>, refused: &mut Flaws<'_>) {
    let level = spec.get("logLevel");
    if level.is_null() || level.as_integer().is_some_and(|it| (1..=MAX_LOG_LEVEL).contains(&it)) {
        return;
    }
    let problem = format!("is {}, which is not a level", Shown(level));
    let remedy = "Write 1 to 10, without quotes; the default is 2.".into();
    let flaw = refused.push(Flaw::new(Path::from("spec.logLevel"), problem, remedy));
    if level.as_integer() == Some(0) {
        flaw.only_where(Fact::KubeletLogLevelZero, Holds::No);
    }
}
