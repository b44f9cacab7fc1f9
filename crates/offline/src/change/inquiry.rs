//! A batch as a question to the model.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use statusguard_core::Release;
use statusguard_core::lookup::{Lookup, ROLE};
use statusguard_core::model::kinds::Sending;
use statusguard_core::model::{Counting, History, Question, Write};

use super::{Batch, Change, Clarity, Edit, assumed, rows};
use crate::cluster::lookup::Snapshot;
use crate::cluster::{BUILT_IN_POOLS, CONFIG, Live, MACHINES, POOL};
use crate::manifests::placeholders::is_unfilled;
use crate::read::{Manifest, Tree};
use crate::{Dump, DumpKind, Unjudged};

pub(crate) struct Inquiry<'a> {
    dump: Option<&'a Dump>,
    /// Before the edits, with whatever it is assumed to have.
    cluster: Dump,
    release: Option<Release>,
    history: History,
    pub objects: Vec<Object<'a>>,
    /// Words for each assumed pool whose name is our own invention.
    pub nameless_pools: BTreeMap<String, String>,
    /// The edits of objects that may or may not be there.
    pub unjudged: Vec<Unjudged>,
}

/// One that the batch changes. It is null where it does not exist.
pub(crate) struct Object<'a> {
    /// The last edit of it.
    pub edit: &'a Edit<'a>,
    pub before: Value,
    pub after: Value,
}

impl Change {
    pub(crate) fn inquiry<'a>(&self, batch: &Batch<'a>, dump: Option<&'a Dump>) -> Inquiry<'a> {
        let history = if self.base.is_some() { History::Commit } else { History::Cluster };
        let (objects, nameless_pools, unjudged) = Default::default();
        let mut inquiry = Inquiry {
            dump,
            cluster: batch.before.clone(),
            release: self.release,
            history,
            objects,
            nameless_pools,
            unjudged,
        };
        let (mut complete, mut last_edits, mut versions) =
            (HashMap::new(), BTreeMap::new(), Vec::new());
        for edit in batch.edits.iter().filter(|edit| matches!(edit.clarity, Clarity::Clear)) {
            if edit.is_modelled() || rows(edit.manifest()).next().is_some() {
                last_edits.insert(
                    (
                        edit.manifest().identity(),
                        edit.manifest().namespace().filter(|_| !edit.is_modelled()),
                    ),
                    *edit,
                );
            }
        }
        for (((group, kind, _), _), edit) in last_edits {
            let [before, after] = [&batch.before, &batch.after]
                .map(|it| Some(&it.partner(edit.manifest()).ok()??.manifest));
            let is_complete = *complete
                .entry((group, kind))
                .or_insert_with(|| dump.is_some_and(|it| it.shows_all(group, kind)));
            if before.is_none() && !is_complete && !inquiry.is_simply_new(edit) {
                let reason = inquiry.why_it_matters(edit);
                let is_taken_as_new = reason.is_none() && !edit.is_modelled() && after.is_some();
                inquiry.unjudged.extend(reason.map(|it| {
                    Unjudged::of_write(edit.written, it).settled_by(inquiry.remedy_for(group, kind))
                }));
                if !is_taken_as_new {
                    continue;
                }
            }
            versions.extend([before, after].into_iter().flatten());
            let value = |side: Option<&Manifest>| {
                // Manifests spell "not set" as null too.
                let mut object = Value::Null;
                let whole =
                    side.map(|it| if dump.is_none() { assumed::completed(it) } else { it.clone() });
                whole.iter().for_each(|whole| json_patch::merge(&mut object, &whole.to_value()));
                object
            };
            inquiry.objects.push(Object { edit, before: value(before), after: value(after) });
        }
        if dump.is_none() {
            inquiry.nameless_pools = assumed::add_missing_pools(
                &mut inquiry.cluster,
                &batch.after,
                versions.into_iter(),
            );
            for live in Vec::from_iter(inquiry.cluster.of_kind(POOL).cloned()) {
                inquiry.cluster.put(Live { manifest: assumed::completed(&live.manifest), ..live });
            }
            add_operators_arguments(&mut inquiry.cluster);
        }
        inquiry
    }
}

impl<'a> Inquiry<'a> {
    pub fn ask<T>(&self, ask: impl FnOnce(&dyn Lookup, Option<Release>, Question<'_>) -> T) -> T {
        let text = |object: &Value| (!object.is_null()).then(|| object.to_string());
        let texts =
            Vec::from_iter(self.objects.iter().map(|it| [text(&it.before), text(&it.after)]));
        let writes =
            Vec::from_iter(self.objects.iter().zip(&texts).map(|(object, [before, after])| {
                let (group, kind, name) = object.edit.manifest().identity();
                Write { group, kind, name, before: before.as_deref(), after: after.as_deref() }
            }));
        let question = Question {
            writes: &writes,
            counting: Counting::EachNode,
            history: self.history,
            is_unfilled,
        };
        let nothing = Dump::default();
        let snapshot = Snapshot::new(self.dump.unwrap_or(&nothing), &self.cluster, &self.cluster);
        ask(&snapshot.as_it_is(), self.release, question)
    }

    /// That of the model's write at this place.
    pub fn edit(&self, write: usize) -> &'a Edit<'a> {
        self.objects[write].edit
    }

    /// What would show more of a kind.
    pub fn remedy_for(&self, group: &str, kind: &str) -> String {
        match (self.dump, DumpKind::find(group, kind)) {
            (None, _) => "Plan it against a dump, or with --live.".to_owned(),
            (Some(_), Some(kind)) => format!("Add the output of {}.", kind.dump_command()),
            (Some(_), None) => {
                "Add it to the dump, or give the earlier manifests with --old.".to_owned()
            }
        }
    }

    /// For an object that the input lacks, of a kind that it does not show in full.
    fn is_simply_new(&self, edit: &Edit<'_>) -> bool {
        let manifest = edit.manifest();
        match manifest.kind() {
            "MachineConfiguration" => true,
            _ if edit.old.is_some() || edit.is_deletion() || manifest.is_node() => false,
            POOL if self.dump.is_some() => {
                !BUILT_IN_POOLS.contains(&manifest.name())
                    && manifest.tree.get(&["spec", "nodeSelector"]).is_some()
            }
            // The pools that select it say what they lack.
            CONFIG => true,
            _ => self.history == History::Commit && edit.is_modelled(),
        }
    }

    /// Why the edit of an object that is not seen may change a node, if it may.
    fn why_it_matters(&self, edit: &Edit<'_>) -> Option<String> {
        let manifest = edit.manifest();
        if manifest.is_node() {
            let reason =
                "it may send the node to another config, and the input does not show the node";
            return (!edit.is_deletion() && self.may_move_node(edit)).then(|| reason.to_owned());
        }
        if edit.is_modelled() {
            return Some("the input does not show what it is now".to_owned());
        }
        let sending = match edit.is_deletion() {
            true => Sending::Deletion,
            false if edit.replaces() && self.dump.is_some() => Sending::Whole,
            false => Sending::Merged,
        };
        let value = manifest.to_value();
        let row = rows(manifest).find(|row| row.needs_earlier(&value, sending, self.history))?;
        Some(format!("it may change {}, and the input does not show what it is now", row.subject))
    }

    fn may_move_node(&self, edit: &Edit<'_>) -> bool {
        let old = edit.old.as_ref().map(Manifest::to_value).unwrap_or_default();
        let new = edit.result(edit.old.as_ref());
        let changes = |field: &str, decides: &dyn Fn(&str) -> bool| {
            let [old, new] = [&old, &new].map(|node| &node["metadata"][field]);
            let keys =
                [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys());
            // With no earlier manifest, a null is the only sign of a removal.
            let named =
                edit.manifest().tree.get(&["metadata", field]).map_or(&[][..], Tree::members);
            let removed = named.iter().filter(|(_, value)| edit.old.is_none() && value.is_null());
            keys.filter(|key| old[*key] != new[*key])
                .map(String::as_str)
                .chain(removed.map(|(key, _)| &**key))
                .any(decides)
        };
        let selects_by = |key: &str| {
            self.cluster
                .of_kind(POOL)
                .filter_map(|pool| pool.manifest.tree.get(&["spec", "nodeSelector"]))
                .any(|own| {
                    own.get(&["matchLabels", key]).is_some()
                        || own
                            .items_at(&["matchExpressions"])
                            .iter()
                            .any(|it| it.text(&["key"]) == Some(key))
                })
        };
        changes("labels", &|key| key.starts_with("node-role.kubernetes.io/") || selects_by(key))
            || changes("annotations", &|key| key.starts_with(MACHINES))
    }
}

/// Kernel arguments are joined in the order of the configs' names, and each cluster has these.
fn add_operators_arguments(cluster: &mut Dump) {
    for role in BUILT_IN_POOLS {
        let manifest = Manifest::from_value(&json!({
            "apiVersion": format!("{MACHINES}/v1"),
            "kind": CONFIG,
            "metadata": {"name": format!("97-{role}-generated-kubelet"), "labels": {ROLE: role}},
            "spec": {"kernelArguments": ["systemd.unified_cgroup_hierarchy"]},
        }));
        cluster.put(Live { file: "<assumed>".to_owned(), manifest });
    }
}
