//! Tries the route that worked last, and then the other.

use std::fmt::Debug;
use std::sync::atomic::Ordering;

use kube::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::main_route::{self, OnMain};
use crate::endpoint::Target;
use crate::error::{NOT_FOUND, code};
use crate::update::Change;
use crate::{AdaptiveWriter, Route, StatusPatch, WriteError};

#[derive(Clone, Copy)]
pub(super) enum Write<'a> {
    Replace,
    Patch(&'a StatusPatch),
    Update(&'a Change),
}

impl<K> AdaptiveWriter<K>
where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned,
{
    pub(super) async fn write(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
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
            OnMain::Unneeded(stored) => Ok(stored),
            OnMain::Took(result) | OnMain::Unclear(result) => {
                self.assume(Route::Main);
                result
            }
            OnMain::DidNotTake => Err(WriteError::RouteChanged {
                object: self.target(object)?.name.to_string(),
                source: not_found,
            }),
        }
    }

    async fn write_main_first(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        let without_subresource = match self.send_to_main(object, write).await? {
            OnMain::Unneeded(stored) => return Ok(stored),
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

    fn target(&self, object: &K) -> Result<Target, WriteError> {
        self.strict.endpoint.target(object)
    }

    fn assume(&self, route: Route) {
        self.assumes_main.store(route == Route::Main, Ordering::Relaxed);
    }

    async fn send_to_status(&self, object: &K, write: Write<'_>) -> Result<K, WriteError> {
        match write {
            Write::Replace => self.strict.replace(object).await,
            Write::Patch(patch) => self.strict.patch(object, patch).await,
            Write::Update(change) => self.strict.write_change(object, change).await,
        }
    }

    async fn send_to_main(&self, object: &K, write: Write<'_>) -> Result<OnMain<K>, WriteError> {
        let target = &self.target(object)?;
        match write {
            Write::Replace => main_route::replace(target, object).await,
            Write::Patch(patch) => main_route::patch(target, object, patch).await,
            Write::Update(change) => {
                let send = |patch| async move { main_route::patch(target, object, &patch).await };
                change.write(target, send).await
            }
        }
    }
}
