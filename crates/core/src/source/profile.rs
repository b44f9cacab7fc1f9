//! PerformanceProfiles. The node tuning operator makes a KubeletConfig and kernel arguments of one,
//! and as a controller it is never denied, so they are judged here.

use super::kubelet::Spec;
use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::config::spec::ipv6_switch;
use crate::json::{Json, Object, Path, Type};
use crate::judging::checks::Checks;
use crate::judging::inspection::Inspection;
use crate::request::document::Document;
use crate::request::reader::Reader;
use crate::source::flaw::Flaws;
use crate::wording::path::Dotted;

const SETTINGS: &str = "kubeletconfig.experimental";
/// The profile's own fields decide these, wholly or in part.
const REPLACED: [&str; 5] = [
    "cpuManagerPolicy",
    "cpuManagerReconcilePeriod",
    "memoryManagerPolicy",
    "reservedSystemCPUs",
    "topologyManagerPolicy",
];

pub(crate) fn inspect(write: &Inspection<'_>, checks: &mut Checks<'_>) {
    if !write.keeps_spec() {
        return;
    }
    checks.run(Rule::ConfigBreaksNode, || ipv6_off(write));
    let Some(change) = write.change(annotation(write.stored), annotation(write.sent)) else {
        return;
    };
    let Some(sent) = change.after.as_str() else { return };
    let Some(after) = generated_spec(&sent) else {
        let problem = format!(
            "the annotation {SETTINGS} is no JSON object, so the profile would not be applied"
        );
        let fault = Fault::new(path(), problem).with_remedy("Write the kubelet's settings as one.");
        return checks.run(Rule::KubeletConfigInvalid, || Some(fault));
    };
    let before = change.before.as_str().and_then(|stored| generated_spec(&stored));
    let (before, after) = (before.as_deref().map(read), read(&after));
    let faults = |old: Option<&Flaws<'_>>, new: &Flaws<'_>, harm: &str| {
        let flaws = new.new_since(old, &|fact| write.cluster.holds(fact)).into_iter();
        Vec::from_iter(flaws.map(|flaw| {
            let setting = flaw.describe().replacen("spec.kubeletConfig.", "", 1);
            flaw.fault_at(path(), format!("in the annotation {SETTINGS}, {setting}, so {harm}"))
        }))
    };
    checks.run(Rule::KubeletConfigInvalid, || {
        let old = before.as_ref().map(|before| &before.refused);
        faults(old, &after.refused, "the profile would not be applied")
    });
    checks.run(Rule::KubeletConfigFatal, || {
        let old = before.as_ref().filter(|it| it.refused.is_empty()).map(|it| &it.fatal);
        faults(old, &after.fatal, "nodes would reboot and their kubelet would not start")
    });
}

fn ipv6_off(write: &Inspection<'_>) -> Option<Fault> {
    let change = write.spec_change("additionalKernelArgs")?;
    let (index, problem, remedy) =
        ipv6_switch(change.after).filter(|_| ipv6_switch(change.before).is_none())?;
    let path = Path::from("spec.additionalKernelArgs").index(index);
    let problem = format!("{} {problem}", Dotted(&path));
    Some(Fault::new(path, problem).with_remedy(remedy))
}

fn annotation<'a>(profile: &Document<'a>) -> Json<'a> {
    profile.metadata.get("annotations").pick([SETTINGS])[0]
}

fn path() -> Path<'static> {
    Path::from("metadata.annotations").key(SETTINGS)
}

/// The spec of the KubeletConfig that the operator writes, with sound values for those it replaces.
fn generated_spec(annotation: &str) -> Option<String> {
    let settings = Json::parse(annotation).ok()?;
    matches!(settings.type_of(), Type::Object | Type::Null).then_some(())?;
    let mut spec = String::from(
        r#"{"kubeletConfig":{"cpuManagerPolicy":"static","reservedSystemCPUs":"0","topologyManagerPolicy":"best-effort""#,
    );
    for (key, value) in Object::split(settings).iter() {
        if !REPLACED.iter().any(|name| name.eq_ignore_ascii_case(key)) {
            spec.extend([",", &crate::json::quoted(key), ":", value.source()]);
        }
    }
    Some(spec + "}}")
}

fn read(spec: &str) -> Spec<'_> {
    Spec::read(&Object::split(Json::parse(spec).unwrap_or_default()), &Reader::default())
}
