//! The writer for a CRD that has `/status`.

use std::fmt::Debug;

use kube::api::{Patch, PatchParams};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::endpoint::{Endpoint, name};
use crate::json::{status_of, to_json};
use crate::kept::{confirmed, lost_beside_status, lost_from_patch, lost_status};
use crate::update::update;
use crate::{Route, StatusPatch, WithStatus, WriteError};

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
/// 1. A patch that reaches outside the status is refused, and nothing is sent.
/// 2. One request goes to `/status`.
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
/// # Caveats
///
/// The check comes after the write. With `NotKept`, the rest of the status **was** stored, your
/// copy is stale, and the same write will fail again until the CRD or your code changes.
///
/// A pruned `0`, `false` or `""` is noticed through the server's warning, which needs Kubernetes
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
    /// 1. `change` runs on a copy of the status, or on an empty one.
    /// 2. If it changed nothing, there is no request, and `object` is returned.
    /// 3. The difference goes out as a merge patch, on condition that `object` is current.
    /// 4. After a conflict, the object is fetched and this starts again, up to ten attempts in all.
    ///
    /// # Guarantees
    ///
    /// The stored change was made to the latest status, so nobody's update is overwritten unseen.
    /// Fields that your type lacks are left alone, unless they are in a list that changed. An
    /// object that was deleted and made again under the same name is not written.
    ///
    /// # Caveats
    ///
    /// `change` may run several times, so it should do nothing but edit the status. Step 2 trusts
    /// `object`: if a cache gave you a stale one, your watch will bring you the newer one. You need
    /// the rights to `patch` the status and to `get` the object.
    ///
    /// # Errors
    /// As for [`Self::patch`]. It is the last 409 if the attempts ran out, or the object is another.
    pub async fn update_status<Source>(
        &self,
        object: &K,
        mut change: impl FnMut(&mut K::Status),
    ) -> Result<K, WriteError>
    where
        K: WithStatus<Source>,
    {
        let write = |object, patch| async move { self.patch(&object, &patch).await };
        update(&self.endpoint.api, object, |object| change(object.status_or_default()), write).await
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
        let sent = to_json(object)?;
        let answer = self.endpoint.put(Route::Status, name(object)?, &sent).await?;
        let status = lost_status(&[status_of(&sent)], &answer);
        let beside_status = lost_beside_status::<K>(&sent, &answer);
        confirmed(answer, status, beside_status)
    }

    /// PATCHes the object's status, and returns what was stored.
    ///
    /// # Errors
    /// The server's, a 404 included; [`WriteError::OutsideStatus`]; or [`WriteError::NotKept`].
    pub async fn patch(&self, object: &K, patch: &StatusPatch) -> Result<K, WriteError> {
        let (copy, params) = (to_json(object)?, self.endpoint.patch_params());
        patch.refuse_outside_status(&copy)?;
        let answer =
            self.endpoint.patch(Route::Status, name(object)?, &params, &patch.to_kube()).await?;
        let status = lost_status(&patch.sent_statuses(&copy, &answer.stored), &answer);
        let beside_status = match patch {
            StatusPatch::Merge(patch) => lost_from_patch(patch, &answer),
            StatusPatch::Json(_) => Vec::new(),
        };
        confirmed(answer, status, beside_status)
    }

    /// Writes `status` by server-side apply, and returns what was stored. `object` only says which
    /// object is meant, and may be stale.
    ///
    /// Give every field that this manager owns, and no other: the server removes those that it
    /// applied before and now leaves out. A `null` or a `None` counts as left out.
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
        let params =
            PatchParams { force: conflicts == Conflicts::Force, ..self.endpoint.patch_params() };
        if params.field_manager.is_none() {
            return Err(WriteError::NoFieldManager);
        }
        let (copy, name) = (to_json(object)?, name(object)?);
        let status = status_of(&json!({"status": to_json(status)?}));
        let applied = json!({
            "apiVersion": copy["apiVersion"],
            "kind": copy["kind"],
            "metadata": {"name": name},
            "status": status,
        });
        let answer =
            self.endpoint.patch(Route::Status, name, &params, &Patch::Apply(&applied)).await?;
        let status = lost_status(&[status], &answer);
        confirmed(answer, status, Vec::new())
    }
}
