//! Tests of the real module, alone and behind a real API server. They share one binary, so the
//! module is compiled once.

mod controller;
mod deploy;
mod eviction;
mod examples;
mod guest;
mod kubectl;
mod kwctl;
mod live;
mod load;
mod lookups;
mod manifests;
mod manual;
mod other_kinds;
mod reading;
mod recorded;
mod scheduling;
mod truth;
mod writers;
