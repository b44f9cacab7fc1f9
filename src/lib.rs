//! The Kubewarden guest: three waPC functions over the core.
//!
//! None of them returns an error for any input, because Kubewarden turns a guest error into a
//! denial whatever `failurePolicy` says.

mod host;
mod response;

use kubewarden_policy_sdk::protocol_version_guest;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use kubewarden_policy_sdk::wapc_guest::{CallResult, register_function};
use statusguard_core::Settings;

/// Called by the host once for each instance.
#[allow(unsafe_code, reason = "waPC finds this function by its name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let verdict = statusguard_core::review_payload(payload, Some(&host::Host::default()));
    Ok(response::to_json(&verdict)?)
}

/// The SDK's own helper answers unknown keys with a guest error that quotes the whole payload.
fn validate_settings(payload: &[u8]) -> CallResult {
    let message = match str::from_utf8(payload) {
        Ok(text) => Settings::from_json(text).err().map(|error| error.to_string()),
        Err(error) => Some(format!("settings: {error}")),
    };
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}
