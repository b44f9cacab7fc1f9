//! The values that the API server fills in before admission. They reach the policy looking just
//! like the client's own, and are nothing that it asked for.

mod by_name;
mod schema;
pub(super) mod table;

pub(super) use by_name::{BuiltInDefaults, Tables};
pub(super) use schema::SchemaDefaults;
