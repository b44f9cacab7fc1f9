//! What a change does to one object.

use serde_json::{Value, json};
use statusguard_core::model::kinds;

use super::{Clarity, Update, Written};
use crate::Dump;
use crate::cluster::{BUILT_IN_POOLS, Method, POOL};
use crate::manifests::write::Extent;
use crate::read::Manifest;

pub(crate) struct Edit<'a> {
    /// The manifest that a message points at.
    pub written: &'a Written,
    /// As the base has it.
    pub old: Option<Manifest>,
    pub action: Action,
    pub update: Update,
    pub clarity: Clarity,
    /// Whether `old` may be a live object that was trimmed of its uid, and so no earlier manifest.
    pub(super) is_old_live: bool,
}

pub(crate) enum Action {
    Write(Manifest),
    /// The manifest is gone and the object stays, without the fields that the manifest set.
    Withdraw,
    Delete,
}

impl<'a> Edit<'a> {
    pub(super) fn new(
        written: &'a Written,
        old: Option<Manifest>,
        action: Action,
        update: Update,
    ) -> Self {
        Self { written, old, action, update, clarity: Clarity::Clear, is_old_live: false }
    }

    /// What a pruning sync does about a manifest that is only in the base.
    pub(super) fn pruning(written: &'a Written, old: Manifest) -> Self {
        let edit = |old, action| Self::new(written, Some(old), action, Update::Merge);
        if old.kind() == POOL && BUILT_IN_POOLS.contains(&old.name()) {
            // The operator puts these back.
            let mut own = old.to_value();
            let spec = json!({"nodeSelector": null, "machineConfigSelector": null});
            json_patch::merge(&mut own, &json!({"metadata": {"labels": null}, "spec": spec}));
            return edit(old.with_value(&own), Action::Withdraw);
        }
        let stays = written.extent == Extent::Patch || old.is_node();
        edit(old, if stays { Action::Withdraw } else { Action::Delete })
    }

    pub fn manifest(&self) -> &'a Manifest {
        &self.written.manifest
    }

    pub fn is_modelled(&self) -> bool {
        kinds::is_modelled(self.manifest().group(), self.manifest().kind())
    }

    pub fn is_deletion(&self) -> bool {
        matches!(self.action, Action::Delete)
    }

    /// Whether it sends the manifest whole, in place of the object.
    pub fn replaces(&self) -> bool {
        self.written.extent == Extent::Whole
            && (self.update == Update::Replace || self.written.is_mirrored())
    }

    /// The object that is sent, over the stored one if there is one. For a deletion it is null.
    pub fn result(&self, stored: Option<&Manifest>) -> Value {
        let Some((sent, method)) = self.sending(stored) else { return Value::Null };
        method.applied(stored.map(Manifest::to_value).unwrap_or_default(), &sent.to_value())
    }

    pub fn apply_to(&self, cluster: &mut Dump) {
        let stored = cluster.partner(self.manifest()).ok().flatten().map(|live| &live.manifest);
        match self.sending(stored) {
            Some((sent, method)) => cluster.apply(&self.written.origin.name, &sent, &method),
            None => cluster.delete(self.manifest()),
        }
    }

    /// `None` if no object is left.
    fn sending(&self, stored: Option<&Manifest>) -> Option<(Manifest, Method)> {
        let since_base = self
            .old
            .as_ref()
            .filter(|_| !self.is_old_live)
            .map(|old| Method::Since(old.to_value()));
        let (sent, stored) = match (&self.action, stored) {
            (Action::Delete, _) | (Action::Withdraw, None) => return None,
            (Action::Withdraw, Some(stored)) => return Some((name_alone(stored), since_base?)),
            (Action::Write(new), None) => {
                return Some((self.written.as_new_object(new), Method::Merge));
            }
            (Action::Write(new), Some(stored)) => (new.clone(), stored),
        };
        let method = match since_base {
            _ if self.replaces() => Method::Replace,
            Some(since_base) => since_base,
            None if self.written.extent == Extent::Whole => Method::of_kubectl(stored),
            None => Method::Merge,
        };
        Some((sent, method))
    }
}

fn name_alone(object: &Manifest) -> Manifest {
    let text = |key| object.tree.text(&[key]);
    let metadata = json!({"name": object.name()});
    object.with_value(
        &json!({"apiVersion": text("apiVersion"), "kind": text("kind"), "metadata": metadata}),
    )
}
