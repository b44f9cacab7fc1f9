//! Runs `policy.wasm` as policy-server does: compiled once, with a fresh instance for each call.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use serde_json::{Value, json};
use wapc::{WapcHost, WasiParams};
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

use crate::HostCalls;

/// A file that `make` leaves at the root of the checkout.
pub fn artifact(name: &str) -> PathBuf {
    let path = statusguard_testkit::root().join(name);
    assert!(path.is_file(), "{name} is missing; run `make {name}`");
    path
}

/// A compiled waPC module.
pub struct Host(WasmtimeEngineProviderPre);

impl Host {
    /// The project's `policy.wasm`.
    pub fn policy() -> &'static Self {
        static POLICY: LazyLock<Host> =
            LazyLock::new(|| Host::new(&std::fs::read(artifact("policy.wasm")).unwrap()).unwrap());
        &POLICY
    }

    /// Compiles a module.
    pub fn new(module: &[u8]) -> Result<Self> {
        let builder = WasmtimeEngineProviderBuilder::new().module_bytes(module);
        Ok(Self(builder.wasi_params(WasiParams::default()).build_pre()?))
    }

    /// Calls a function. A guest error or a trap is an error.
    pub fn call(&self, function: &str, payload: &[u8]) -> Result<Value> {
        self.call_with(function, payload, HostCalls::none())
    }

    fn call_with(&self, function: &str, payload: &[u8], calls: HostCalls) -> Result<Value> {
        let callback =
            move |_: u64, _: &str, _: &str, _: &str, call: &[u8]| Ok(calls.answer(call)?);
        let instance = WapcHost::new(Box::new(self.0.rehydrate(None)?), Some(Box::new(callback)))?;
        Ok(serde_json::from_slice(&instance.call(function, payload)?)?)
    }

    /// Calls `validate`, and gives the answer as an AdmissionReview's `response`, with no `uid`.
    pub fn validate(&self, payload: &[u8]) -> Result<Value> {
        self.validate_with(payload, HostCalls::none())
    }

    /// The same, with `calls` to answer its lookups.
    pub fn validate_with(&self, payload: &[u8], calls: HostCalls) -> Result<Value> {
        let answer = self.call_with("validate", payload, calls)?;
        anyhow::ensure!(answer["mutated_object"].is_null(), "the policy mutated the object");
        Ok(json!({
            "allowed": answer["accepted"],
            "status": {"message": answer["message"], "code": answer["code"]},
            "warnings": answer["warnings"],
            "auditAnnotations": answer["audit_annotations"],
        }))
    }
}
