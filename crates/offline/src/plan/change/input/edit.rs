//! What a change does to one object.

use serde_json::{Value, json};

use crate::cluster::{BUILT_IN_POOLS, Method, POOL};
use crate::manifests::write::{Extent, Write};
use crate::read::Manifest;
use crate::{Dump, Update, node_effects};

pub(in crate::plan) struct Edit<'a> {
    /// The manifest that a message points at.
    pub write: &'a Write,
    /// As the base has it.
    pub old: Option<Manifest>,
    pub deed: Deed,
}

pub(in crate::plan) enum Deed {
    Write(Manifest),
    /// The manifest is gone and the object stays, without the fields that the manifest set.
    Withdraw,
    Delete,
}

impl<'a> Edit<'a> {
    /// What a pruning sync does about a manifest that is only in the base.
    pub(super) fn pruning(write: &'a Write, old: Manifest) -> Self {
        let is_built_in = old.kind() == POOL && BUILT_IN_POOLS.contains(&old.name());
        if !is_built_in {
            let stays = write.extent == Extent::Patch || old.is_node();
            return Self {
                write,
                old: Some(old),
                deed: if stays { Deed::Withdraw } else { Deed::Delete },
            };
        }
        // The operator puts these back.
        let mut own = old.to_value();
        let spec = json!({"nodeSelector": null, "machineConfigSelector": null});
        json_patch::merge(&mut own, &json!({"metadata": {"labels": null}, "spec": spec}));
        Self { write, old: Some(old.with_value(&own)), deed: Deed::Withdraw }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.write.manifest
    }

    pub fn is_planned(&self) -> bool {
        node_effects::is_planned(self.manifest().group(), self.manifest().kind())
    }

    pub fn is_deletion(&self) -> bool {
        matches!(self.deed, Deed::Delete)
    }

    /// What it makes of the stored object, if there is one. A deleted one is null.
    pub fn result(&self, stored: Option<&Manifest>, update: Update) -> Value {
        let Some((sent, method)) = self.sending(stored, update) else { return Value::Null };
        method.applied(stored.map(Manifest::to_value).unwrap_or_default(), &sent.to_value())
    }

    pub fn apply_to(&self, cluster: &mut Dump, update: Update) {
        let stored = cluster.partner(self.manifest()).ok().flatten().map(|live| &live.manifest);
        match self.sending(stored, update) {
            Some((sent, method)) => cluster.apply(&self.write.origin.name, &sent, &method),
            None => cluster.delete(self.manifest()),
        }
    }

    /// `None` if no object is left.
    fn sending(&self, stored: Option<&Manifest>, update: Update) -> Option<(Manifest, Method)> {
        let since_base = self.old.as_ref().map(|old| Method::Since(old.to_value()));
        let (sent, stored) = match (&self.deed, stored) {
            (Deed::Delete, _) | (Deed::Withdraw, None) => return None,
            (Deed::Withdraw, Some(stored)) => return Some((name_alone(stored), since_base?)),
            (Deed::Write(new), None) => {
                return Some((self.write.as_new_object(new), Method::Merge));
            }
            (Deed::Write(new), Some(stored)) => (new.clone(), stored),
        };
        let method = match (self.write.extent, since_base) {
            (Extent::Whole, _) if update == Update::Replace || self.write.is_mirrored() => {
                Method::Replace
            }
            (_, Some(since_base)) => since_base,
            (Extent::Whole, None) => Method::of_kubectl(stored),
            (_, None) => Method::Merge,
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
