//! `statusguard-kube` against a real API server.

mod drivers;
mod gadget;
mod kept;
mod routes;
mod updating;
