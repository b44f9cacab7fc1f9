//! Reads nothing.

statusguard_baselines::allow_after!(|payload| payload);
