//! What a cluster was asked for and what it refused. A saved dump has this as its last item, since
//! objects alone cannot show that a list was empty.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Dump;
use crate::error::quoted;
use crate::read::Manifest;
use crate::{InputError, Unjudged};

const GROUP: &str = "statusguard";
const KIND: &str = "DumpRecord";
/// That of the whole file's format, its digests included.
const VERSION: &str = "v1";

/// Why a dump lacks all or some of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Refusal {
    /// The cluster has no such kind.
    NotServed,
    /// The user may not list it.
    Forbidden,
    /// The files that it was made from lack some, or some were taken out of it.
    Incomplete,
}

/// A kind that a dump lacks, wholly or in part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    pub group: String,
    pub kind: String,
    pub refusal: Refusal,
    /// As a clause, such as "you may not list nodes".
    pub reason: String,
    /// How many of the kind a saved dump has. If another file adds more, that one has the say.
    #[serde(rename = "count")]
    pub(super) saved: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    complete: Vec<Complete>,
    unread: Vec<Unread>,
}

#[derive(Serialize, Deserialize)]
struct Complete {
    group: String,
    kind: String,
    count: usize,
}

impl Unread {
    pub fn new(group: &str, kind: &str, refusal: Refusal, reason: &str) -> Self {
        let [group, kind, reason] = [group, kind, reason].map(str::to_owned);
        Self { group, kind, refusal, reason, saved: None }
    }
}

pub(crate) fn is_record(manifest: &Manifest) -> bool {
    (manifest.group(), manifest.kind()) == (GROUP, KIND)
}

impl Dump {
    /// Records that a kind was read from the cluster, so that having none of it is an answer.
    pub fn mark_listed(&mut self, group: &str, kind: &str) {
        self.objects_mut(group, kind);
        self.listed.insert((group.to_owned(), kind.to_owned()));
    }

    /// Records that the cluster would not show a kind, so that nothing passes for all of it.
    pub fn mark_unread(&mut self, unread: Unread) {
        if !self.unread.contains(&unread) {
            self.unread.push(unread);
        }
    }

    /// What the cluster did not show, in the order of asking.
    pub fn unread(&self) -> impl Iterator<Item = &Unread> {
        let stands = |unread: &&Unread| {
            unread.saved.is_none_or(|saved| self.count(&unread.group, &unread.kind) <= saved)
        };
        self.unread.iter().filter(stands)
    }

    /// The names of those kinds.
    pub fn unread_kinds(&self) -> Vec<String> {
        Vec::from_iter(BTreeSet::from_iter(self.unread().map(|unread| unread.kind.clone())))
    }

    /// Gives the cluster's own reason for each kind that went unjudged because it was not shown.
    pub(crate) fn explain(&self, unjudged: &mut [Unjudged]) {
        for lacked in unjudged {
            if let Some(unread) = self.unread().find(|unread| unread.kind == lacked.subject) {
                (lacked.reason, lacked.remedy) = (unread.reason.clone(), None);
            }
        }
    }

    pub(super) fn was_listed(&self, group: &str, kind: &str) -> bool {
        self.listed.contains(&(group.to_owned(), kind.to_owned()))
    }

    fn count(&self, group: &str, kind: &str) -> usize {
        match (group, kind) {
            ("", "Pod") => self.pods.values().map(|pods| pods.len()).sum(),
            _ => self.objects(group, kind).map_or(0, |objects| objects.len()),
        }
    }

    pub(crate) fn record(&self) -> Value {
        let complete = self.listed.iter().cloned();
        let complete = complete.map(|(group, kind)| Complete {
            count: self.count(&group, &kind),
            group,
            kind,
        });
        let mut unread = Vec::from_iter(self.unread().cloned());
        // Only the paths of a must-gather's files show that it has not all the pods.
        if unread.iter().all(|unread| unread.kind != "Pod") && self.holds("", "Pod") {
            let reason = self.coverage("", "Pod").shortfall();
            unread.extend(reason.map(|reason| Unread::new("", "Pod", Refusal::Incomplete, reason)));
        }
        unread.iter_mut().for_each(|it| it.saved = Some(self.count(&it.group, &it.kind)));
        json!({
            "apiVersion": format!("{GROUP}/{VERSION}"),
            "kind": KIND,
            "metadata": {"name": "dump"},
            "status": Record { complete: complete.collect(), unread },
        })
    }

    pub(super) fn add_record(&mut self, file: &str, record: &Manifest) -> Result<(), InputError> {
        let error = |problem| InputError::at(file, record.tree.line, problem);
        if record.version() != VERSION {
            let version = quoted(record.version());
            return Err(error(format!(
                "is a dump of format {version}, and this statusguard reads {VERSION}; update statusguard"
            )));
        }
        let Record { complete, unread } = Record::deserialize(&record.to_value()["status"])
            .map_err(|cause| error(format!("has a damaged {KIND}: {cause}; dump it again")))?;
        for Complete { group, kind, count } in complete {
            if self.count(&group, &kind) >= count {
                self.mark_listed(&group, &kind);
            } else {
                let reason =
                    format!("the dump was written with {count} of kind {kind}, and now has fewer");
                let lost = Unread::new(&group, &kind, Refusal::Incomplete, &reason);
                self.mark_unread(Unread { saved: Some(count - 1), ..lost });
            }
        }
        unread.into_iter().for_each(|unread| self.mark_unread(unread));
        Ok(())
    }
}
