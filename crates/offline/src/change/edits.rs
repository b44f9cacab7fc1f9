//! Turns a base and the new manifests into edits. What is the same in both is no part of them.

use std::collections::{HashMap, HashSet};

use super::clarity::{self, Against, Clarity, sent};
use super::edit::{Action, Edit};
use super::pairing::{Difference, differences};
use super::{Change, Purpose, Update, Written};
use crate::manifests::Unrendered;
use crate::manifests::audience::Audience;
use crate::manifests::write::{Extent, Write};
use crate::read::Manifest;
use crate::{Dump, Unjudged};

/// A change, once each of its manifests has met its partner.
#[derive(Default)]
pub(crate) struct Edits<'a> {
    /// The whole manifests come before the fragments, and the deletions last.
    pub edits: Vec<Edit<'a>>,
    pub unchanged: Vec<&'a Written>,
    /// Those that only the base has, where nothing is pruned.
    pub standing: Vec<&'a Written>,
    /// The text that needs a tool, and is new, edited or gone.
    pub unrendered: Vec<&'a Unrendered>,
    /// The other parts of it that give no edit.
    pub unjudged: Vec<Unjudged>,
}

/// A manifest in the base and in the new files. It is in at least one of them.
pub(super) struct Version<'a> {
    pub old: Option<&'a Written>,
    pub new: Option<&'a Written>,
    /// The later of the two.
    pub written: &'a Written,
    pub is_unchanged: bool,
    is_ambiguous: bool,
}

/// What a change does to the clusters that get an embedded object.
enum Reception {
    Same,
    /// Some get it that did not.
    Gained,
    /// Its host takes it away from some.
    Lost,
    /// Nobody gets it, and nobody loses it.
    None,
}

/// Whichever of several it was, it is new to some clusters.
fn has_a_new_audience(new: &Written, base: &[Written]) -> bool {
    let namesakes = base.iter().filter(|old| old.manifest.identity() == new.manifest.identity());
    let mut hosts = namesakes.filter_map(|old| old.host.as_ref()).peekable();
    new.host.as_ref().is_some_and(|own| {
        hosts.peek().is_some() && !hosts.any(|old| own.audience.is_within(&old.audience))
    })
}

fn is_same_write(old: Option<&Written>, new: Option<&Written>) -> bool {
    old.zip(new).is_some_and(|(old, new)| Write::digest(old) == Write::digest(new))
}

/// By identity: the one whole manifest of each object, or `None` if several differ.
type Wholes<'a> = HashMap<(&'a str, &'a str, &'a str), Option<&'a Written>>;

impl Change {
    pub(crate) fn pair(&self, dump: Option<&Dump>) -> Edits<'_> {
        let against = if dump.is_some() { Against::Cluster } else { Against::Manifests };
        let base = self.base.as_ref().map_or(&[][..], |base| &base.writes);
        let versions = self.versions(base);
        let mut conflicts = clarity::conflicts(&versions, against);
        let wholes = [base, &self.applied.writes].map(wholes);
        let mut paired = Edits { unrendered: self.changed_unrendered(), ..Edits::default() };
        for (at, version) in versions.iter().enumerate() {
            if version.is_unchanged {
                let is_only_in_base =
                    version.old.is_some_and(|old| std::ptr::eq(old, version.written));
                if is_only_in_base { &mut paired.standing } else { &mut paired.unchanged }
                    .push(version.written);
                continue;
            }
            let Some(mut edit) = self.edit(version, &wholes) else { continue };
            edit.clarity = match conflicts.remove(&at) {
                _ if version.is_ambiguous => clarity::of_ambiguous(version.written),
                // The table of kinds answers for its ConfigMap, and for the NodePool that names it.
                _ if version.written.is_hosted()
                    && (dump.is_some() || version.old.zip(version.new).is_none()) =>
                {
                    Clarity::Moot
                }
                Some(conflict) => conflict,
                None => match clarity::clarity(version, against) {
                    Clarity::Clear => {
                        clarity::of_fragment(&edit, against).unwrap_or(Clarity::Clear)
                    }
                    other => other,
                },
            };
            paired.edits.push(edit);
        }
        paired.edits.sort_by_key(|edit| edit.written.extent);
        self.add_deletions(&wholes[0], &mut paired);
        paired
    }

    fn versions<'a>(&'a self, base: &'a [Written]) -> Vec<Version<'a>> {
        let versions =
            differences(base, &self.applied.writes).into_iter().filter_map(|difference| {
                let is_unchanged = matches!(difference, Difference::Unchanged { .. });
                let is_ambiguous =
 matches!(difference, Difference::Ambiguous(new) if !has_a_new_audience(new, base));
                let (old, new) = match difference {
                    Difference::Created(new) | Difference::Ambiguous(new) => (None, Some(new)),
                    Difference::Edited { old, new } | Difference::Unchanged { old, new } => {
                        (Some(old), Some(new))
                    }
                    // What the new files do not mention is still in the cluster.
                    Difference::Removed(old) if !self.prunes => {
                        return Some(Version {
                            old: Some(old),
                            new: Some(old),
                            written: old,
                            is_unchanged: true,
                            is_ambiguous,
                        });
                    }
                    // A policy that only informed has written nothing.
                    Difference::Removed(old) if old.is_waiting => return None,
                    Difference::Removed(old) => (Some(old), None),
                };
                let is_enforced_now =
                    old.zip(new).is_some_and(|(old, new)| old.is_waiting && !new.is_waiting);
                let old = old.filter(|_| !is_enforced_now);
                let (old, new, is_unchanged) = match self.reception(old, new) {
                    Reception::Same => (old, new, is_unchanged || is_same_write(old, new)),
                    Reception::Gained => (None, new, false),
                    Reception::Lost if is_same_write(old, new) => (old, None, false),
                    Reception::Lost => (old, new, false),
                    Reception::None => return None,
                };
                Some(Version { old, new, written: new.or(old)?, is_unchanged, is_ambiguous })
            });
        versions.collect()
    }

    fn reception(&self, old: Option<&Written>, new: Option<&Written>) -> Reception {
        let everyone = Audience::everyone();
        let [old_host, new_host] = [old, new].map(|write| write?.host.as_ref());
        let [before, after] =
            [old_host, new_host].map(|host| host.map_or(&everyone, |it| &it.audience));
        let is_lost = old_host.into_iter().chain(new_host).any(|host| host.prunes)
            && !before.is_within(after);
        match (old, new) {
            // The rules still judge a policy that is switched off.
            _ if self.purpose == Purpose::Check => Reception::Same,
            (Some(_), None) if before.is_nobody() => Reception::None,
            (_, Some(_)) if after.is_nobody() && !(is_lost && self.prunes) => Reception::None,
            (Some(_), Some(_)) if !after.is_within(before) => Reception::Gained,
            (Some(_), Some(_)) if is_lost => Reception::Lost,
            _ => Reception::Same,
        }
    }

    /// A patch's edit is that of the manifest under it, if the files have just one.
    fn edit<'a>(
        &self,
        version: &Version<'a>,
        [old_wholes, new_wholes]: &[Wholes<'_>; 2],
    ) -> Option<Edit<'a>> {
        let written = version.written;
        let under = |wholes: &Wholes<'_>| {
            let whole = wholes
                .get(&written.manifest.identity())
                .filter(|_| written.extent == Extent::Patch);
            whole.copied().flatten().map(|whole| sent(whole))
        };
        let state = |own: Option<&Written>, wholes| match (under(wholes), own.map(|own| sent(own)))
        {
            (Some(whole), Some(patch)) => Some(patched(&whole, &patch)),
            (only, None) | (None, only) => only,
        };
        Some(match (state(version.old, old_wholes), state(version.new, new_wholes)) {
            (old, Some(new)) => {
                let is_old_live =
                    !self.prunes && old.as_ref().is_some_and(Manifest::is_from_cluster);
                Edit { is_old_live, ..Edit::new(written, old, Action::Write(new), self.update) }
            }
            (old, None) => Edit::pruning(written, old?),
        })
    }

    /// Those of `--delete`, and those that a new patch or policy asks for.
    fn add_deletions<'a>(&'a self, in_base: &Wholes<'a>, paired: &mut Edits<'a>) {
        let applied =
            HashSet::<_>::from_iter(self.applied.writes.iter().map(|it| it.manifest.identity()));
        let named =
            self.deleted.writes.iter().filter(|it| !applied.contains(&it.manifest.identity()));
        let mut deleted = Vec::from_iter(named);
        let earlier = self.base.as_ref().map_or(&[][..], |base| &base.removals);
        for difference in differences(earlier, &self.applied.removals) {
            match difference {
                Difference::Created(new)
                | Difference::Edited { new, .. }
                | Difference::Ambiguous(new) => {
                    deleted.push(new);
                }
                Difference::Removed(old) if self.prunes && !old.is_mirrored() => {
                    let back = Unjudged::of_write(old, "the patch that deleted it is gone");
                    paired.unjudged.push(back.settled_by("Render it first, with kustomize build."));
                }
                Difference::Removed(_) | Difference::Unchanged { .. } => {}
            }
        }
        paired.edits.extend(deleted.into_iter().map(|written| {
            let old =
                in_base.get(&written.manifest.identity()).copied().flatten().map(|old| sent(old));
            Edit::new(written, old, Action::Delete, Update::Merge)
        }));
    }

    fn changed_unrendered(&self) -> Vec<&Unrendered> {
        let base = self.base.as_ref().map_or(&[][..], |base| &base.unrendered);
        let changed =
            differences(base, &self.applied.unrendered).into_iter().filter_map(|it| match it {
                Difference::Created(text)
                | Difference::Edited { new: text, .. }
                | Difference::Ambiguous(text) => Some(text),
                Difference::Removed(text) => self.prunes.then_some(text),
                Difference::Unchanged { .. } => None,
            });
        changed.chain(&self.deleted.unrendered).collect()
    }
}

impl Edits<'_> {
    /// The edits that cannot be followed, and may matter.
    pub fn unclear(&self) -> impl Iterator<Item = &Unjudged> {
        self.edits.iter().filter_map(|edit| match &edit.clarity {
            Clarity::Unclear(why) => Some(why),
            Clarity::Clear | Clarity::Moot => None,
        })
    }
}

fn wholes(writes: &[Written]) -> Wholes<'_> {
    let mut wholes = Wholes::new();
    for write in writes.iter().filter(|write| write.extent == Extent::Whole) {
        let known = wholes.entry(write.manifest.identity()).or_insert(Some(write));
        known.take_if(|known| !std::ptr::eq(*known, write) && known.digest() != write.digest());
    }
    wholes
}

fn patched(whole: &Manifest, patch: &Manifest) -> Manifest {
    let mut value = whole.to_value();
    json_patch::merge(&mut value, &patch.to_value());
    patch.with_value(&value)
}
