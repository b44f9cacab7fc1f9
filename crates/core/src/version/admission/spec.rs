//! The rules on the rest of a ClusterVersion's spec.

use std::borrow::Cow;

use crate::catalogue::finding::Fault;
use crate::json::{Json, Path};
use crate::judging::inspection::Inspection;
use crate::release::{Fact, Holds, Release};
use crate::request::reader::Reader;
use crate::wording::path::Dotted;
use crate::wording::spelling::closest;
use crate::wording::text::Quoted;

const CLUSTER_ID: &str = "spec.clusterID";

pub(super) fn overrides(write: &Inspection<'_>) -> Option<Fault> {
    let change = write.spec_change("overrides")?;
    let before = unmanaged(&write.read, change.before).into_iter().map(|(_, id)| Cow::from(id));
    let mut before = Vec::from_iter(before);
    tiny_sort::stable::sort(&mut before);
    let is_new = |id: &str| before.binary_search(&id.into()).is_err();
    let (index, object) =
        unmanaged(&write.read, change.after).into_iter().find(|(_, id)| is_new(id))?;
    let path = Path::from("spec.overrides").index(index).key("unmanaged");
    let [current] = write.stored.status.get("desired").pick(["version"]);
    let release = current.as_str().and_then(|version| Release::read(&version));
    let blocked = match Fact::OverrideStopsPatchUpdates.on(release) {
        Holds::Yes => "every update",
        Holds::No | Holds::Unknown => "minor updates",
    };
    let problem =
        format!("{} is true for {}, which blocks {blocked}", Dotted(&path), Quoted(&object));
    Some(Fault::new(path, problem))
}

/// The index of each override that is switched on, and the object that it names.
pub(super) fn unmanaged<'a>(read: &Reader<'a>, overrides: Json<'a>) -> Vec<(usize, String)> {
    let keys = ["unmanaged", "kind", "group", "namespace", "name"];
    let records = read.records(overrides, keys, |index, [unmanaged, object @ ..]| {
        read.flag(unmanaged)?.then(|| {
            let [kind, group, namespace, name] = object.map(|f| f.as_str().unwrap_or_default());
            let dot = if group.is_empty() { "" } else { "." };
            (index, format!("{kind}{dot}{group} {namespace}/{name}"))
        })
    });
    records.readable
}

pub(super) fn cluster_id(write: &Inspection<'_>) -> Option<Fault> {
    let id = write.read.text(write.spec_change("clusterID")?.after)?;
    (!id.is_empty() && !is_random_uuid(&id)).then(|| {
        Fault::new(CLUSTER_ID, format!("{CLUSTER_ID} is {}, not a version 4 UUID", Quoted(&id)))
    })
}

pub(super) fn cluster_id_changed(write: &Inspection<'_>) -> Option<Fault> {
    let change = write.spec_change("clusterID")?;
    let (from, to) = (change.before.as_str()?, change.after.as_str()?);
    (is_random_uuid(&from) && is_random_uuid(&to) && !from.eq_ignore_ascii_case(&to)).then(|| {
        let (from, to) = (Quoted(&from), Quoted(&to));
        Fault::new(CLUSTER_ID, format!("{CLUSTER_ID} ({from} -> {to}) makes this another cluster"))
    })
}

fn is_random_uuid(text: &str) -> bool {
    const FORM: &[u8] = b"xxxxxxxx-xxxx-4xxx-Vxxx-xxxxxxxxxxxx";
    text.len() == FORM.len()
        && text.bytes().zip(FORM).all(|(byte, form)| match form {
            b'x' => byte.is_ascii_hexdigit(),
            b'V' => b"89abAB".contains(&byte),
            _ => byte == *form,
        })
}

pub(super) fn channel_unknown(write: &Inspection<'_>) -> Option<Fault> {
    let change = write.spec_change("channel").filter(|_| write.action.is_update())?;
    let channel = write.read.text(change.after).filter(|channel| !channel.is_empty())?;
    let [channels] = write.stored.status.get("desired").pick(["channels"]);
    let channels = || channels.items().filter_map(Json::as_str);
    if channels().any(|known| known == channel) {
        return None;
    }
    let candidates = Vec::from_iter(channels().take(64));
    let nearest = closest(&channel, candidates.iter().map(|known| &**known))?;
    let problem = format!(
        "spec.channel {} is not in status.desired.channels, so no update is offered",
        Quoted(&channel)
    );
    Some(
        Fault::new("spec.channel", problem)
            .with_remedy(format!("The nearest is {}.", Quoted(nearest))),
    )
}
