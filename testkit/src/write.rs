//! Builds admission requests.

use serde_json::{Value, json};

use crate::fixtures::{ADMIN, controller_of};

/// `object` with a JSON merge patch applied.
pub fn merged(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

/// A write by an ordinary admin under the default settings, until changed.
#[derive(Clone, Debug)]
pub struct Write {
    /// The admission request.
    pub request: Value,
    /// The policy's settings.
    pub settings: Value,
}

impl Write {
    fn new(operation: &str, stored: Value, sent: Value) -> Self {
        let api_version = sent["apiVersion"].as_str().unwrap();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let kind = sent["kind"].as_str().unwrap();
        let resource = format!("{}s", kind.to_lowercase());
        let kind = json!({"group": group, "version": version, "kind": kind});
        let resource = json!({"group": group, "version": version, "resource": resource});
        let request = json!({
            "uid": "0b5e3c1a-7d42-4f6b-9a10-5c2e8d7f4a31",
            "kind": kind,
            "resource": resource,
            "requestKind": kind,
            "requestResource": resource,
            "name": sent["metadata"]["name"],
            "operation": operation,
            "userInfo": {"username": ADMIN, "groups": ["system:authenticated"]},
            "object": sent,
            "oldObject": stored,
            "dryRun": false,
            "options": {"apiVersion": "meta.k8s.io/v1", "kind": "UpdateOptions"},
        });
        Self { request, settings: json!({}) }
    }

    /// A CREATE.
    pub fn create(object: Value) -> Self {
        Self::new("CREATE", Value::Null, object)
    }

    /// The audit scanner's view of a stored object.
    pub fn audit(object: Value) -> Self {
        Self::create(object).by("")
    }

    /// A PUT to the main resource.
    pub fn put(stored: Value, sent: Value) -> Self {
        Self::new("UPDATE", stored, sent)
    }

    /// A merge patch to the main resource.
    pub fn patch(stored: Value, patch: Value) -> Self {
        Self::put(stored.clone(), merged(stored, patch))
    }

    /// A DELETE.
    pub fn delete(stored: Value) -> Self {
        Self::new("DELETE", stored.clone(), stored).with(json!({"object": null}))
    }

    /// The same write with this `fieldManager`.
    pub fn managed_by(self, manager: &str) -> Self {
        self.with(json!({"options": {"fieldManager": manager}}))
    }

    /// The same write, sent to `/status`.
    pub fn on_status(self) -> Self {
        self.with(json!({"subResource": "status"}))
    }

    /// The same write as its kind's controller makes it to report status.
    pub fn as_status_report(self) -> Self {
        let is_instance = self.request["kind"]["kind"] == "VirtualMachineInstance";
        if is_instance { self } else { self.on_status() }.by_controller().enforced()
    }

    /// The same write by another user.
    pub fn by(self, user: &str) -> Self {
        self.with(json!({"userInfo": {"username": user}}))
    }

    /// The same write by a controller of its kind.
    pub fn by_controller(self) -> Self {
        let controller = controller_of(self.request["kind"]["kind"].as_str().unwrap());
        self.by(controller)
    }

    /// The same write by a member of this group.
    pub fn in_group(self, group: &str) -> Self {
        self.with(json!({"userInfo": {"groups": ["system:authenticated", group]}}))
    }

    /// The same with a merge patch applied to the request.
    pub fn with(self, patch: Value) -> Self {
        Self { request: merged(self.request, patch), ..self }
    }

    /// The same with these settings added.
    pub fn under(self, settings: Value) -> Self {
        Self { settings: merged(self.settings, settings), ..self }
    }

    /// The same under `enforceOnControllers`.
    pub fn enforced(self) -> Self {
        self.under(json!({"enforceOnControllers": true}))
    }

    /// What policy-server sends to the guest: compact, with sorted keys.
    pub fn payload(&self) -> Vec<u8> {
        json!({"request": self.request, "settings": self.settings}).to_string().into_bytes()
    }

    /// The AdmissionReview that the API server sends.
    pub fn review(&self) -> Value {
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": self.request})
    }
}
