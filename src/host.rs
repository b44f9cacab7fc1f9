//! Answers the core's lookups with Kubewarden's host calls.

use std::cell::RefCell;

use kubewarden_policy_sdk::wapc_guest::host_call;
use serde::Serialize;
use statusguard_core::lookup::{Answer, Freshness, Lookup, Outage, Query};

/// Any name proves the permission. A pool has this one, so that its proof comes from the cache.
const PROBE: &str = "master";
const FAILED: Answer<'static> = Answer::Unavailable(Outage::Failed);

#[derive(Default)]
pub(crate) struct Host {
    /// The kinds for which a get has been answered in this request.
    readable: RefCell<Vec<(&'static str, &'static str)>>,
}

/// The SDK's own types for these calls need an older k8s-openapi.
#[derive(Serialize)]
struct Get<'a> {
    api_version: &'a str,
    kind: &'a str,
    name: &'a str,
    disable_cache: bool,
    field_masks: &'a [&'a str],
}

#[derive(Serialize)]
struct List<'a> {
    api_version: &'a str,
    kind: &'a str,
    label_selector: Option<&'a str>,
    field_masks: &'a [&'a str],
}

impl Lookup for Host {
    fn get(&self, query: &Query, name: &str, freshness: Freshness) -> Answer<'_> {
        let (api_version, kind) = (&query.api_version(), query.kind);
        let disable_cache = freshness != Freshness::Cached;
        let request = Get { api_version, kind, name, disable_cache, field_masks: query.fields };
        // Only its text tells this error from a refusal.
        let not_found = format!("Cannot find {api_version}/{kind} named '{name}'");
        let answer = match call("get_resource", &request) {
            Ok(object) => Answer::Found(object.into()),
            Err(error) if error.contains(&not_found) => Answer::NotFound,
            Err(error) if query.is_optional() && is_not_served(&error) => Answer::NotFound,
            Err(_) => return FAILED,
        };
        self.readable.borrow_mut().push((query.group, kind));
        answer
    }

    fn list(&self, query: &Query) -> Answer<'_> {
        // A list with no permission never answers, but a get fails at once.
        let is_readable = self.readable.borrow().contains(&(query.group, query.kind));
        if !is_readable && self.get(query, PROBE, Freshness::Cached) == FAILED {
            return FAILED;
        }
        let request = List {
            api_version: &query.api_version(),
            kind: query.kind,
            label_selector: query.with_label,
            field_masks: query.fields,
        };
        call("list_resources_all", &request).map_or(FAILED, |list| Answer::Found(list.into()))
    }
}

/// The kind is missing from its API group, or the group is.
fn is_not_served(error: &str) -> bool {
    error.contains("Cannot find resource ")
        || (error.contains("error finding resource ") && error.contains("404"))
}

fn call(operation: &str, request: &impl Serialize) -> Result<String, String> {
    let request = serde_json::to_vec(request).map_err(|error| error.to_string())?;
    let answer = host_call("kubewarden", "kubernetes", operation, &request);
    into_text(answer.map_err(|error| error.to_string())?)
}

/// `String::from_utf8` has no SIMD, and took a sixth of the fuel of reading a list of nodes.
#[allow(unsafe_code, reason = "simdutf8 checks only borrowed bytes")]
fn into_text(bytes: Vec<u8>) -> Result<String, String> {
    simdutf8::compat::from_utf8(&bytes).map_err(|error| error.to_string())?;
    // SAFETY: the line above has shown that they are UTF-8.
    Ok(unsafe { String::from_utf8_unchecked(bytes) })
}
