//! The writer for a CRD that may gain or lose `/status` while its controller runs.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::endpoint::Endpoint;
use crate::error::{NOT_FOUND, code};
use crate::main_route::{self, OnMain};
use crate::update::update;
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
/// Those of [`StrictWriter`] hold on either route. A `replace` or a `patch` makes at most two
/// requests.
///
/// # Caveats
///
/// Those of [`StrictWriter`] apply too. On the main route, [`Self::replace`] stores the whole
/// object, and so erases the parts of the spec that your type lacks. The other methods do not.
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

#[derive(Clone, Copy)]
enum Write<'a> {
    Put,
    Patch(&'a StatusPatch),
}

impl<K> AdaptiveWriter<K>
where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned,
{
    /// A writer for the objects of `api`, typed or dynamic.
    pub fn new(api: Api<K>) -> Self {
        Self { strict: StrictWriter::new(api), assumes_main: Arc::default() }
    }

    /// A writer for another `Api` of the same kind, such as another namespace's. It has this one's
    /// options, and shares what this one learns.
    #[must_use]
    pub fn with_api(&self, api: Api<K>) -> Self {
        let endpoint = Endpoint { api, params: self.strict.endpoint.params.clone() };
        Self { strict: StrictWriter { endpoint }, assumes_main: self.assumes_main.clone() }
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
        let api = &self.strict.endpoint.api;
        let write = |object, patch| async move { self.patch(&object, &patch).await };
        update(api, object, |object| change(object.status_or_default()), write).await
    }

    /// PUTs the object's status, and returns what was stored. Change nothing else in `object`: the
    /// main route would store that too, and `/status` would not.
    ///
    /// # Errors
    /// The server's; [`WriteError::NotKept`]; or [`WriteError::RouteChanged`], after which to retry.
    pub async fn replace(&self, object: &K) -> Result<K, WriteError> {
        self.write(object, Write::Put).await
    }

    /// PATCHes the object's status, and returns what was stored.
    ///
    /// On the main route, `object` must be current: its resource version is a precondition, and a
    /// patch that changes nothing in it succeeds without a request.
    ///
    /// # Errors
    /// As for [`Self::replace`]; or [`WriteError::OutsideStatus`].
    pub async fn patch(&self, object: &K, patch: &StatusPatch) -> Result<K, WriteError> {
        self.write(object, Write::Patch(patch)).await
    }

    async fn write(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        match self.route() {
            Route::Status => self.write_status_first(object, write).await,
            Route::Main => self.write_main_first(object, write).await,
        }
    }

    async fn write_status_first(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        let not_found = match self.send_to_status(object, write).await {
            Err(WriteError::Request(error)) if code(&error) == NOT_FOUND => error,
            result => return result,
        };
        match self.send_to_main(object, write).await? {
            OnMain::Unneeded => Ok(object.clone()),
            OnMain::Took(result) | OnMain::Unclear(result) => {
                self.assume(Route::Main);
                result
            }
            OnMain::DidNotTake => Err(WriteError::RouteChanged { source: not_found }),
        }
    }

    async fn write_main_first(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        let without_subresource = match self.send_to_main(object, write).await? {
            OnMain::Unneeded => return Ok(object.clone()),
            OnMain::Took(result) => return result,
            OnMain::Unclear(result) => Some(result),
            OnMain::DidNotTake => None,
        };
        match (self.send_to_status(object, write).await, without_subresource) {
            (Err(error), Some(result)) if error.code() == NOT_FOUND => result,
            (result, _) => {
                self.assume(Route::Status);
                result
            }
        }
    }

    fn assume(&self, route: Route) {
        self.assumes_main.store(route == Route::Main, Ordering::Relaxed);
    }

    async fn send_to_status(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        match write {
            Write::Put => self.strict.replace(object).await,
            Write::Patch(patch) => self.strict.patch(object, patch).await,
        }
    }

    async fn send_to_main(&self, object: &K, write: Write<'_>) -> Result<OnMain<K>, WriteError> {
        match write {
            Write::Put => main_route::put(&self.strict.endpoint, object).await,
            Write::Patch(patch) => main_route::patch(&self.strict.endpoint, object, patch).await,
        }
    }
}
