//! `statusguard-kube` against a real API server.

mod drivers;
mod gadget;
mod generations;
mod greeting;
mod identity;
mod kept;
mod meter;
mod routes;
mod updating;
mod values;
