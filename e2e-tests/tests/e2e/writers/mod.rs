//! `statusguard-kube` against a real API server.

mod drivers;
mod gadget;
mod greeting;
mod kept;
mod routes;
mod updating;
