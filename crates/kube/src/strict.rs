//! The writer for a CRD that has `/status`.

use std::collections::BTreeMap;
use std::fmt::Debug;

use kube::api::{Patch, PatchParams};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::endpoint::Endpoint;
use crate::kept::{confirmed, lost_beside_status, lost_from_patch, lost_status};
use crate::nulls::{RequiredNulls, status_of, without_nulls};
use crate::same_object::patch_status;
use crate::update::{Change, update};
use crate::{StatusPatch, WithStatus, WriteError};

/// Writes status to `/status` and nowhere else, and checks that it was kept. It is the right
/// writer for any CRD that has long had the subresource.
///
/// ```no_run
/// use kube::{Api, Client};
/// use statusguard::pool::MachineConfigPool;
/// use statusguard_kube::StrictWriter;
///
/// # async fn example(client: Client) -> anyhow::Result<()> {
/// let api: Api<MachineConfigPool> = Api::all(client);
/// let pool = api.get("worker").await?;
/// let writer = StrictWriter::new(api).with_field_manager("my-controller");
/// writer.update_status(&pool, |status| status.observed_generation = pool.metadata.generation).await?;
/// # Ok(()) }
/// ```
///
/// # Flow
///
/// 1. A patch that reaches outside the status, or a status that holds a NaN or an infinity, is
///    refused, and nothing is sent.
/// 2. The write goes to `/status`, in the object's own namespace, so `Api::all` will do. If the
///    server refuses it for fields that its schema lacks, it is sent again for the server to prune.
/// 3. The server answers with the object that it stored, and the writer compares that with what
///    it sent.
///
/// # Guarantees
///
/// `Ok` means that the stored status held every value that was sent. Otherwise the error is
/// [`WriteError::NotKept`], with each path. These are no loss:
///
/// - a field or a list item that a default or a webhook adds, even one that you removed;
/// - another order of a list, or another spelling of a number, a time or a quantity;
/// - a zero value that is left out, unless the server says that its schema lacks the field.
///
/// `Ok` also means that the stored object has the `uid` of yours, if yours has one. One that was
/// deleted and created again gives a 409, and is not written.
///
/// # Caveats
///
/// The check comes after the write. With `NotKept`, the rest of the status **was** stored, your
/// copy is stale, and the same write will fail again until the CRD or your code changes.
///
/// A pruned `0`, `false` or `""` is noticed through the server's refusal, which needs Kubernetes
/// 1.25. Where a JSON patch changes one place or one list twice, only the last change is checked.
///
/// Another writer can change the status right after you. A CRD without `/status` gives a 404, just
/// as a missing object does.
#[derive(Clone, Debug)]
pub struct StrictWriter<K: Resource> {
    pub(crate) endpoint: Endpoint<K>,
}

/// What a server-side apply does about a field that another manager has set to something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conflicts {
    /// It fails with 409.
    Fail,
    /// It takes the field over, as a controller should for the objects that it manages.
    Force,
}

impl<K> StrictWriter<K>
where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned,
{
    /// A writer for the objects of `api`, typed or dynamic.
    pub fn new(api: Api<K>) -> Self {
        Self { endpoint: Endpoint::new(api) }
    }

    /// The same, with this name for it in `metadata.managedFields`.
    #[must_use]
    pub fn with_field_manager(mut self, manager: impl Into<String>) -> Self {
        self.endpoint.params.field_manager = Some(manager.into());
        self
    }

    /// The same, but the server stores nothing. A write is still admitted, pruned and checked, and
    /// returns what would have been stored.
    #[must_use]
    pub fn dry_run(mut self) -> Self {
        self.endpoint.params.dry_run = true;
        self
    }

    /// Lets `change` edit the object's status, writes the difference, and returns what was stored.
    ///
    /// # Flow
    ///
    /// 1. If serde may have filled in a field of the status with its default, or the status has
    ///    over 100 fields, the object is fetched.
    /// 2. `change` runs on a copy of the status, or on an empty one.
    /// 3. If the stored status holds the result already, nothing is written.
    /// 4. The difference goes out as a merge patch, on condition that the copy is current. If the
    ///    server requires a field that is `null` in it, a JSON patch follows that has those nulls.
    /// 5. After a conflict and a growing pause, the object is fetched and this goes on from step 2,
    ///    up to ten attempts in all.
    ///
    /// # Guarantees
    ///
    /// The stored change was made to the latest status, so nobody's update is overwritten unseen.
    /// Fields that your type lacks are left alone, unless they are in a list that changed. An
    /// object that was deleted and made again under the same name is not written.
    ///
    /// # Caveats
    ///
    /// `change` may run several times, so it should do nothing but edit the status. If it
    /// needs the rest of the object, or has something to tell you, use [`Self::update_status_with`].
    ///
    /// A field that serde fills in is written even if `change` leaves it alone. Make it an `Option`
    /// if it should stay absent.
    ///
    /// Step 3 trusts `object` unless it was fetched: if a cache gave you a stale one, your watch
    /// will bring you the newer one. You need the rights to `patch` the status and to `get` the
    /// object.
    ///
    /// # Errors
    /// As for [`Self::patch`]. It is the last 409 if the attempts ran out.
    pub async fn update_status<Source>(
        &self,
        object: &K,
        mut change: impl FnMut(&mut K::Status),
    ) -> Result<K, WriteError>
    where
        K: WithStatus<Source>,
    {
        Ok(self.update_status_with(object, |_, status| change(status)).await?.0)
    }

    /// As [`Self::update_status`], but `change` also sees the object whose status it edits, and may
    /// return a value. After a conflict it sees the fresh object, and you get the value of its last
    /// run, which is the one that counted.
    ///
    /// ```no_run
    /// # use statusguard::kubevirt::VirtualMachine;
    /// # use statusguard_kube::StrictWriter;
    /// # async fn example(writer: StrictWriter<VirtualMachine>, vm: VirtualMachine) -> anyhow::Result<()> {
    /// let (_stored, is_ours) = writer
    ///     .update_status_with(&vm, |_, status| *status.entry("owner").or_insert("me".into()) == "me")
    ///     .await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// As for [`Self::update_status`].
    pub async fn update_status_with<Source, T>(
        &self,
        object: &K,
        change: impl FnMut(&K, &mut K::Status) -> T,
    ) -> Result<(K, T), WriteError>
    where
        K: WithStatus<Source>,
    {
        let write =
            |object: K, change: Change| async move { self.write_change(&object, &change).await };
        update(&self.endpoint, object, change, write).await
    }

    pub(crate) async fn write_change(&self, object: &K, change: &Change) -> Result<K, WriteError> {
        let send = |patch| async move { self.patch(object, &patch).await };
        change.write(&self.endpoint.target(object)?, send).await
    }

    /// PUTs the object's status, and returns what was stored. This erases the fields of the status
    /// that your type lacks.
    ///
    /// Pass the object as it was read. A changed spec, label, annotation, finalizer or owner is
    /// reported, since `/status` drops it. So is a removed one, even if your cache stripped it.
    ///
    /// # Errors
    /// The server's, a 404 included; or [`WriteError::NotKept`].
    pub async fn replace(&self, object: &K) -> Result<K, WriteError> {
        let target = self.endpoint.target(object)?;
        let sent = target.body_of(object)?;
        let answer = target.put_status(&sent).await?;
        let status = lost_status(&[status_of(&sent)], &answer);
        let beside_status = lost_beside_status::<K>(&sent, &answer.stored);
        confirmed(answer, status, beside_status)
    }

    /// PATCHes the object's status, and returns what was stored. `object` may be stale.
    ///
    /// The server cannot hold a merge patch to a `uid`. So it goes out with the object's resource
    /// version, and after a conflict with the latest one of the same `uid`, which is read again.
    /// After twenty conflicts it gives up, with the last 409.
    ///
    /// # Errors
    /// The server's, a 404 included; [`WriteError::OutsideStatus`]; or [`WriteError::NotKept`].
    pub async fn patch(&self, object: &K, patch: &StatusPatch) -> Result<K, WriteError> {
        let target = self.endpoint.target(object)?;
        let copy = target.copy_of(object)?;
        patch.refuse_outside_status(&copy)?;
        let answer = patch_status(&target, &target.patch_params(), patch.to_kube()).await?;
        let status = lost_status(&patch.sent_statuses(&copy, &answer.stored), &answer);
        let beside_status = match patch {
            StatusPatch::Merge(patch) => lost_from_patch(patch, &answer),
            StatusPatch::Json(_) => Vec::new(),
        };
        confirmed(answer, status, beside_status)
    }

    /// Writes `status` by server-side apply, and returns what was stored. `object` only says which
    /// object is meant, and may be stale. It is held to its `uid` as in [`Self::patch`].
    ///
    /// Give every field that this manager owns, and no other: the server removes those that it
    /// applied before and now leaves out. A `null` or a `None` counts as left out, unless the
    /// server refuses the apply for lack of that field.
    ///
    /// ```no_run
    /// # use statusguard::kubevirt::VirtualMachine;
    /// use statusguard_kube::{Conflicts, StrictWriter};
    ///
    /// # async fn example(api: kube::Api<VirtualMachine>, vm: VirtualMachine) -> anyhow::Result<()> {
    /// let writer = StrictWriter::new(api).with_field_manager("my-controller");
    /// writer.apply(&vm, &serde_json::json!({"ready": true}), Conflicts::Force).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// [`WriteError::NoFieldManager`]; [`WriteError::NotKept`]; or the server's. It refuses the
    /// whole of an apply that has a field which the schema lacks.
    pub async fn apply(
        &self,
        object: &K,
        status: &impl Serialize,
        conflicts: Conflicts,
    ) -> Result<K, WriteError> {
        let target = self.endpoint.target(object)?;
        let params = PatchParams { force: conflicts == Conflicts::Force, ..target.patch_params() };
        if params.field_manager.is_none() {
            return Err(WriteError::NoFieldManager);
        }
        let copy = target.copy_of(object)?;
        let status = target.body_of(&BTreeMap::from([("status", status)]))?["status"].take();
        let applying = |status: Value| {
            Patch::Apply(json!({
                "apiVersion": copy["apiVersion"],
                "kind": copy["kind"],
                "metadata": {"name": target.name.name},
                "status": status,
            }))
        };
        let mut sent = patch_status(&target, &params, applying(without_nulls(&status))).await;
        if let Err(refusal) = &sent
            && let Some(required) = RequiredNulls::asked_for(refusal, &status)
        {
            sent = patch_status(&target, &params, applying(required.without_others(&status))).await;
        }
        let answer = sent?;
        let lost = lost_status(&[without_nulls(&status)], &answer);
        confirmed(answer, lost, Vec::new())
    }
}
