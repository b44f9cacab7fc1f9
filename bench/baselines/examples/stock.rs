//! Reads the request as policies on the SDK usually do.

use kubewarden_policy_sdk::request::ValidationRequest;
use serde::de::IgnoredAny;

statusguard_baselines::allow_after!(|payload| ValidationRequest::<IgnoredAny>::new(payload)?);
