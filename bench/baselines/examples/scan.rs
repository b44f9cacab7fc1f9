//! Passes over the request once.

use serde::de::IgnoredAny;

statusguard_baselines::allow_after!(|payload| serde_json::from_slice::<IgnoredAny>(payload)?);
