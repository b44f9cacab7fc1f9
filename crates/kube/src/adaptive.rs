//! The writer for a CRD that may gain or lose `/status` while its controller runs.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kube::api::{PatchParams, PostParams};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use statusguard::Rule;

use crate::error::{NOT_FOUND, code};
use crate::patch::{Effect, status_of};
use crate::strict::name;
use crate::{StatusPatch, StrictWriter, WriteError};

/// Where a status is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// The `/status` subresource.
    Status,
    /// The main resource.
    Main,
}

/// Finds the route that keeps a status, and remembers it. It starts by assuming `/status`, and
/// makes at most two requests for a write. Clones share what they learn.
///
/// ```no_run
/// use kube::{Api, Client};
/// use statusguard::kubevirt::VirtualMachine;
/// use statusguard_kube::AdaptiveWriter;
///
/// # async fn example(client: Client) -> anyhow::Result<()> {
/// let api: Api<VirtualMachine> = Api::default_namespaced(client);
/// let writer = AdaptiveWriter::new(api.clone());
/// let mut vm = api.get("demo").await?;
/// vm.status.get_or_insert_default().insert("ready".into(), true.into());
/// writer.replace(&vm).await?;
/// # Ok(()) }
/// ```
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

/// What became of a status that was meant for the main resource.
enum OnMain<K> {
    Took(K),
    DidNotTake,
    /// There was nothing to send, and so nothing to learn about the route.
    Unneeded,
}

impl<K> AdaptiveWriter<K>
where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned,
{
    /// A writer for the objects of `api`, typed or dynamic.
    pub fn new(api: Api<K>) -> Self {
        Self { strict: StrictWriter::new(api), assumes_main: Arc::default() }
    }

    /// A writer for another `Api` of the same kind, such as another namespace's, that shares what
    /// this one learns.
    #[must_use]
    pub fn with_api(&self, api: Api<K>) -> Self {
        Self { strict: StrictWriter::new(api), assumes_main: self.assumes_main.clone() }
    }

    /// The route that the next write tries first.
    pub fn route(&self) -> Route {
        if self.assumes_main.load(Ordering::Relaxed) { Route::Main } else { Route::Status }
    }

    /// PUTs the object's status, and returns what was stored. Change nothing else in `object`: the
    /// main route would store that too, and `/status` would not.
    ///
    /// # Errors
    /// The server's; or [`WriteError::RouteChanged`], after which to retry.
    pub async fn replace(&self, object: &K) -> Result<K, WriteError> {
        self.write(object, Write::Put).await
    }

    /// PATCHes the object's status, and returns what was stored.
    ///
    /// On the main route, `object` must be current: its resource version is a precondition, and a
    /// patch that changes nothing in it succeeds without a request.
    ///
    /// # Errors
    /// As for [`Self::replace`]; or the patch changes more than the status.
    pub async fn patch(&self, object: &K, patch: &StatusPatch) -> Result<K, WriteError> {
        self.write(object, Write::Patch(patch)).await
    }

    async fn write(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        let not_found = match self.route() {
            Route::Main => None,
            Route::Status => match self.send_to_status(object, write).await {
                Err(WriteError::Request(error)) if code(&error) == NOT_FOUND => Some(error),
                result => return result,
            },
        };
        match (self.send_to_main(object, write).await?, not_found) {
            (OnMain::Unneeded, _) => Ok(object.clone()),
            (OnMain::Took(stored), not_found) => {
                if not_found.is_some() {
                    self.assumes_main.store(true, Ordering::Relaxed);
                }
                Ok(stored)
            }
            (OnMain::DidNotTake, Some(source)) => Err(WriteError::RouteChanged { source }),
            (OnMain::DidNotTake, None) => {
                self.assumes_main.store(false, Ordering::Relaxed);
                self.send_to_status(object, write).await
            }
        }
    }

    async fn send_to_status(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        match write {
            Write::Put => self.strict.replace(object).await,
            Write::Patch(patch) => self.strict.patch(object, patch).await,
        }
    }

    async fn send_to_main(&self, object: &K, write: Write<'_>) -> Result<OnMain<K>, WriteError> {
        let (api, name) = (&self.strict.api, name(object)?);
        let version = object.meta().resource_version.as_deref();
        let (effect, answer) = match write {
            Write::Put => (None, api.replace(name, &PostParams::default(), object).await),
            Write::Patch(patch) => {
                let effect = patch.effect_on(object)?;
                if effect == Effect::Nothing {
                    return Ok(OnMain::Unneeded);
                }
                let patch =
                    patch.only_at(version.ok_or(WriteError::MissingMetadata("resourceVersion"))?);
                (Some(effect), api.patch(name, &PatchParams::default(), &patch.to_kube()).await)
            }
        };
        let stored = match answer {
            Ok(stored) => stored,
            Err(error) if is_our_denial(&error) => return Ok(OnMain::DidNotTake),
            Err(error) => return Err(WriteError::Request(error)),
        };
        let has_callers_status = status_of(&stored)? == status_of(object)?;
        let is_new_version = stored.meta().resource_version.as_deref() != version;
        let took = match effect {
            None => has_callers_status,
            Some(Effect::Unmodelled) => is_new_version,
            // A mutating webhook's change elsewhere makes a new version too.
            Some(_) => is_new_version && !has_callers_status,
        };
        Ok(if took { OnMain::Took(stored) } else { OnMain::DidNotTake })
    }
}

/// The policy refuses the write that the server would have dropped.
fn is_our_denial(error: &kube::Error) -> bool {
    let mark = format!("[{}] ", Rule::StatusViaMain);
    matches!(error, kube::Error::Api(status) if status.code == 400 && status.message.contains(&mark))
}
