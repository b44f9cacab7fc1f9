//! A KubeletConfig's whole spec, read once for every rule and for `plan`.

use super::decode::{Decoded, Settings, UnknownKey, Written};
use super::fields::letters;
use super::files::{self, Setting};
use super::stored;
use crate::catalogue::finding::Fault;
use crate::json::{Object, Path};
use crate::nearest;
use crate::release::{Fact, Holds};
use crate::request::reader::Reader;
use crate::source::Values;
use crate::source::flaw::{Flaw, Flaws, MAX_FAULTS, path_within};
use crate::source::targeting::{self, Edit, SELECTOR};
use crate::wording::path::Dotted;
use crate::wording::text::{Quoted, Shown};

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

/// The fields beside `kubeletConfig`, which a slip of indentation puts inside it.
const OF_THE_SPEC: [&str; 4] =
    ["autoSizingReserved", "logLevel", "machineConfigPoolSelector", "tlsSecurityProfile"];
/// A name that differs in more letters than this is another word, and is not compared.
const MAX_OTHER_LETTERS: u32 = 2;

/// The rule on a key that was meant for a setting, and that the operator drops.
pub(in crate::source) fn config_key_ignored(edit: &Edit<'_, '_>, after: &Spec<'_>) -> Vec<Fault> {
    let before = if after.unknown.is_empty() { None } else { stored(edit) };
    let old = before.map(|before| before.unknown).unwrap_or_default();
    let new = after.unknown.iter().filter(|unknown| old.iter().all(|old| old.key != unknown.key));
    let fault = |unknown: &UnknownKey<'_>| {
        let remedy = remedy(unknown)?;
        let inner = Path::between(edit.after.get("kubeletConfig"), unknown.value);
        let path = path_within("spec.kubeletConfig", inner);
        let problem = format!(
            "{} is no setting of the kubelet, so the operator would drop it",
            Dotted(&path)
        );
        Some(Fault::new(path, problem).with_remedy(remedy))
    };
    new.filter_map(fault).take(MAX_FAULTS).collect()
}

/// `None` for a key that is like no other, which may be newer than the table.
fn remedy(unknown: &UnknownKey<'_>) -> Option<String> {
    if OF_THE_SPEC.contains(&&*unknown.key) {
        return Some("Move it up, to spec.".to_owned());
    }
    let typed = letters(&unknown.key);
    let alike = unknown.fields.iter().filter(|field| {
        (field.letters ^ typed).count_ones() <= MAX_OTHER_LETTERS
            && field.name.len().abs_diff(unknown.key.len()) <= field.name.len() / 3
    });
    let meant = nearest(&unknown.key, alike.map(|field| field.name))?;
    Some(format!("Did you mean {}?", Quoted(meant)))
}
