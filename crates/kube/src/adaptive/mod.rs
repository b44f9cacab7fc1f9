//! The writer for a CRD that may gain or lose `/status` while its controller runs.

mod main_route;
mod routing;

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::routing::Write;
use crate::endpoint::Endpoint;
use crate::update::{Change, update};
use crate::{StatusPatch, StrictWriter, WithStatus, WriteError};

/// Where a status is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// The `/status` subresource.
    Status,
    /// The main resource.
    Main,
}

impl Route {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Status => "/status",
            Self::Main => "the main resource",
        }
    }
}

/// Finds the route that keeps a status, and remembers it. It is for a CRD that may gain or lose
/// `/status` while its controller runs. Clones share what they learn.
///
/// ```no_run
/// use kube::{Api, Client};
/// use statusguard::kubevirt::VirtualMachine;
/// use statusguard_kube::AdaptiveWriter;
///
/// # async fn example(client: Client) -> anyhow::Result<()> {
/// let api: Api<VirtualMachine> = Api::default_namespaced(client);
/// let writer = AdaptiveWriter::new(api.clone());
/// let vm = api.get("demo").await?;
/// writer.update_status(&vm, |status| _ = status.insert("ready".into(), true.into())).await?;
/// # Ok(()) }
/// ```
///
/// # Flow
///
/// 1. The write goes to the route that worked last, which at first is `/status`.
/// 2. After a 404 from `/status`, it goes to the main resource.
/// 3. After an answer from the main resource that does not show the status taken, or the policy's
///    `status-via-main` denial, it goes to `/status`.
/// 4. The stored status is compared with what was sent.
///
/// # Guarantees
///
/// Those of [`StrictWriter`] hold on either route, and nothing but the status is ever written.
///
/// A controller that records the generation it has seen comes to rest. Without `/status`, a change
/// of the status raises `metadata.generation`. So wherever the status or one of its `conditions`
/// has the object's generation as its `observedGeneration`, the writer stores the generation that
/// the write brings about. The write is conditional, so that never passes over a change of the spec.
///
/// # Caveats
///
/// Those of [`StrictWriter`] apply too. The main route needs the rights to `get` and to `patch` the
/// object. A status that has an `observedGeneration` is sent there twice, first as a dry run.
///
/// A default that puts back a field which you removed looks just like a dropped write. The 404 from
/// `/status` tells them apart, so such a write takes both requests. If the CRD changes between
/// those two, a write that only removes or reorders can be reported as done although it was dropped.
/// A webhook that puts back the whole old status looks like a dropped write too, and gives
/// [`WriteError::RouteChanged`] each time. KubeVirt does that to an instance's status.
#[derive(Clone, Debug)]
pub struct AdaptiveWriter<K: Resource> {
    strict: StrictWriter<K>,
    assumes_main: Arc<AtomicBool>,
}

impl<K> AdaptiveWriter<K>
where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned,
{
    /// A writer for the objects of `api`, typed or dynamic.
    pub fn new(api: Api<K>) -> Self {
        Self { strict: StrictWriter::new(api), assumes_main: Arc::default() }
    }

    /// A writer for another `Api` of the same kind. It has this one's options, and shares what this
    /// one learns.
    #[must_use]
    pub fn with_api(&self, api: Api<K>) -> Self {
        let endpoint = Endpoint { api, params: self.strict.endpoint.params.clone() };
        Self { strict: StrictWriter { endpoint }, ..self.clone() }
    }

    /// The same, with this name for it in `metadata.managedFields`.
    #[must_use]
    pub fn with_field_manager(self, manager: impl Into<String>) -> Self {
        Self { strict: self.strict.with_field_manager(manager), ..self }
    }

    /// The same, but the server stores nothing. See [`StrictWriter::dry_run`].
    #[must_use]
    pub fn dry_run(self) -> Self {
        Self { strict: self.strict.dry_run(), ..self }
    }

    /// The route that the next write tries first.
    pub fn route(&self) -> Route {
        if self.assumes_main.load(Ordering::Relaxed) { Route::Main } else { Route::Status }
    }

    /// As [`StrictWriter::update_status`], on either route. It also tries again after
    /// [`WriteError::RouteChanged`].
    ///
    /// # Errors
    /// As for [`Self::patch`].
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

    /// As [`StrictWriter::update_status_with`], on either route.
    ///
    /// # Errors
    /// As for [`Self::patch`].
    pub async fn update_status_with<Source, T>(
        &self,
        object: &K,
        change: impl FnMut(&K, &mut K::Status) -> T,
    ) -> Result<(K, T), WriteError>
    where
        K: WithStatus<Source>,
    {
        let write = |object: K, change: Change| async move {
            self.write(&object, Write::Update(&change)).await
        };
        update(&self.strict.endpoint, object, change, write).await
    }

    /// As [`StrictWriter::replace`], on either route.
    ///
    /// # Errors
    /// The server's; [`WriteError::NotKept`]; or [`WriteError::RouteChanged`], after which to retry.
    pub async fn replace(&self, object: &K) -> Result<K, WriteError> {
        self.write(object, Write::Replace).await
    }

    /// PATCHes the object's status, and returns what was stored.
    ///
    /// On the main route, `object` must be current: its resource version is a precondition. A
    /// patch that changes nothing in it is not sent, once a GET has shown that it changes nothing
    /// in the stored object either.
    ///
    /// # Errors
    /// As for [`Self::replace`]; or [`WriteError::OutsideStatus`].
    pub async fn patch(&self, object: &K, patch: &StatusPatch) -> Result<K, WriteError> {
        self.write(object, Write::Patch(patch)).await
    }
}
