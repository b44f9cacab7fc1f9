//! `policy.json`. A runtime that cannot load it pulls no image.

use super::{Nodes, Unsound};
use crate::json::{Json, Object, Type};

const REQUIREMENTS: [&str; 5] =
    ["insecureAcceptAnything", "reject", "signedBy", "signedBaseLayer", "sigstoreSigned"];

pub(super) fn check(text: &str, _: &Nodes<'_>) -> Result<(), Unsound> {
    problem(text).map_err(|problem| {
        Unsound::Fatal(problem.into(), "Correct it; man containers-policy.json gives the form.")
    })
}

fn problem(text: &str) -> Result<(), &'static str> {
    let policy = object(Json::parse(text).map_err(|_| "is not JSON")?)?;
    if policy.iter().any(|(key, _)| !matches!(&**key, "default" | "transports")) {
        return Err("has a key other than default and transports");
    }
    if policy.get("default").is_null() {
        return Err("has no default policy");
    }
    requirements(policy.get("default"))?;
    for (_, scopes) in object(policy.get("transports"))?.iter() {
        object(scopes)?.iter().try_for_each(|(_, list)| requirements(list))?;
    }
    Ok(())
}

fn object(json: Json<'_>) -> Result<Object<'_>, &'static str> {
    match json.type_of() {
        Type::Object | Type::Null => Ok(Object::split(json)),
        _ => Err("has something else where an object belongs"),
    }
}

fn requirements(list: Json<'_>) -> Result<(), &'static str> {
    list.items().next().ok_or("has no requirement where a list of them belongs")?;
    let is_known = |requirement: Json<'_>| {
        requirement.pick(["type"])[0].as_str().is_some_and(|name| REQUIREMENTS.contains(&&*name))
    };
    if list.items().all(is_known) { Ok(()) } else { Err("has a requirement of no known type") }
}
