//! The writer for a CRD that has `/status`.

use std::fmt::Debug;

use kube::api::{PatchParams, PostParams};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{StatusPatch, WriteError};

/// Writes status to `/status` and nowhere else. It is the right writer for any CRD that has long
/// had the subresource.
///
/// ```no_run
/// use kube::{Api, Client};
/// use statusguard::pool::MachineConfigPool;
/// use statusguard_kube::StrictWriter;
///
/// # async fn example(client: Client) -> anyhow::Result<()> {
/// let api: Api<MachineConfigPool> = Api::all(client);
/// let mut pool = api.get("worker").await?;
/// pool.status.get_or_insert_default().observed_generation = pool.metadata.generation;
/// StrictWriter::new(api).replace(&pool).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct StrictWriter<K: Resource> {
    pub(crate) api: Api<K>,
}

impl<K> StrictWriter<K>
where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned,
{
    /// A writer for the objects of `api`, typed or dynamic.
    pub fn new(api: Api<K>) -> Self {
        Self { api }
    }

    /// PUTs the object's status, and returns what was stored.
    ///
    /// # Errors
    /// The server's, a 404 included.
    pub async fn replace(&self, object: &K) -> Result<K, WriteError> {
        let written = self.api.replace_status(name(object)?, &PostParams::default(), object).await;
        written.map_err(WriteError::Request)
    }

    /// PATCHes the object's status, and returns what was stored.
    ///
    /// # Errors
    /// The server's, a 404 included; or the patch changes more than the status.
    pub async fn patch(&self, object: &K, patch: &StatusPatch) -> Result<K, WriteError> {
        patch.effect_on(object)?;
        let params = PatchParams::default();
        let written = self.api.patch_status(name(object)?, &params, &patch.to_kube()).await;
        written.map_err(WriteError::Request)
    }
}

pub(crate) fn name(object: &impl Resource) -> Result<&str, WriteError> {
    object.meta().name.as_deref().ok_or(WriteError::MissingMetadata("name"))
}
