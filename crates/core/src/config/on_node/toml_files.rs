//! The TOML files that CRI-O loads as it starts. It exits on one that it cannot, and the kubelet's
//! unit requires CRI-O's.

use toml::de::{DeTable, DeValue};

use self::Shape::{Flag, Integer, List, Table, Text};
use super::{Nodes, Unsound};
use crate::release::Unjudged;
use crate::source::registries::scope;

/// The type that Go demands of a value. It ignores a key that it does not know.
enum Shape {
    Flag,
    Integer,
    Text,
    List(&'static Shape),
    Table(&'static [(&'static str, Shape)]),
}

const TEXTS: Shape = List(&Text);

/// The settings that people change, and that every release's CRI-O has.
const RUNTIME: Shape = Table(&[(
    "crio",
    Table(&[
        ("api", Table(&[("stream_address", Text), ("stream_port", Text)])),
        ("image", Table(&[("pause_image", Text), ("signature_policy", Text)])),
        ("metrics", Table(&[("enable_metrics", Flag), ("metrics_port", Integer)])),
        ("network", Table(&[("network_dir", Text), ("plugin_dirs", TEXTS)])),
        (
            "runtime",
            Table(&[
                ("ctr_stop_timeout", Integer),
                ("default_capabilities", TEXTS),
                ("default_env", TEXTS),
                ("default_runtime", Text),
                ("default_sysctls", TEXTS),
                ("default_ulimits", TEXTS),
                ("hooks_dir", TEXTS),
                ("infra_ctr_cpuset", Text),
                ("log_level", Text),
                ("log_size_max", Integer),
                ("pids_limit", Integer),
                ("read_only", Flag),
                ("runtimes", Table(&[])),
                ("selinux", Flag),
                ("workloads", Table(&[])),
            ]),
        ),
    ]),
)]);

const MIRROR: Shape = Table(&[("insecure", Flag), ("location", Text), ("pull-from-mirror", Text)]);

const REGISTRY: Shape = Table(&[
    ("blocked", Flag),
    ("insecure", Flag),
    ("location", Text),
    ("mirror", List(&MIRROR)),
    ("mirror-by-digest-only", Flag),
    ("prefix", Text),
]);

const SEARCHED: &str = "unqualified-search-registries";
const REGISTRIES: Shape =
    Table(&[("registry", List(&REGISTRY)), ("short-name-mode", Text), (SEARCHED, TEXTS)]);

const STORAGE: Shape = Table(&[("storage", Table(&[("driver", Text), ("graphroot", Text)]))]);

pub(super) fn runtime(text: &str, _: &Nodes<'_>) -> Result<(), Unsound> {
    parse(text, &RUNTIME).map(drop)
}

pub(super) fn storage(text: &str, _: &Nodes<'_>) -> Result<(), Unsound> {
    parse(text, &STORAGE).map(drop)
}

pub(super) fn registries(text: &str, _: &Nodes<'_>) -> Result<(), Unsound> {
    let file = parse(text, &REGISTRIES)?;
    let is_new = ["registry", SEARCHED].iter().any(|key| items(&file, key).next().is_some());
    if is_new && has_old_lists(&file) {
        return Err(invalid("mixes the old format's [registries.*] with the new format"));
    }
    check_entries(&file)
}

pub(super) fn registries_drop_in(text: &str, _: &Nodes<'_>) -> Result<(), Unsound> {
    let file = parse(text, &REGISTRIES)?;
    if has_old_lists(&file) {
        return Err(invalid("has the old format's [registries.*], which a drop-in may not"));
    }
    check_entries(&file)
}

fn has_old_lists(file: &DeValue<'_>) -> bool {
    let list = |name| member(member(file, "registries")?, name);
    let mut lists = ["search", "insecure", "block"].into_iter().filter_map(list);
    lists.any(|list| items(list, "registries").next().is_some())
}

fn check_entries(file: &DeValue<'_>) -> Result<(), Unsound> {
    if items(file, SEARCHED).filter_map(DeValue::as_str).any(|host| !scope::is_searchable(host)) {
        return Err(invalid("has a registry to search that is no host[:port]"));
    }
    let location = |entry| member(entry, "location").and_then(DeValue::as_str);
    for registry in items(file, "registry") {
        let prefix = member(registry, "prefix").and_then(DeValue::as_str);
        let mirrors = items(registry, "mirror").map(location);
        if mirrors.clone().chain([location(registry), prefix]).flatten().any(scope::has_scheme) {
            return Err(invalid("has a location that begins with http:// or https://"));
        }
        let is_wildcard = prefix.is_some_and(|prefix| prefix.starts_with("*."));
        let mut needed = mirrors.chain((!is_wildcard).then(|| location(registry)));
        if needed.any(|location| location.is_none_or(str::is_empty)) {
            return Err(invalid("has a registry or a mirror with no location"));
        }
    }
    Ok(())
}

fn invalid(problem: &str) -> Unsound {
    Unsound::Fatal(problem.into(), "Correct it, or use the Image config and mirror sets instead.")
}

fn parse<'t>(text: &'t str, shape: &Shape) -> Result<DeValue<'t>, Unsound> {
    let file = DeTable::parse(text).map_err(|error| syntax_error(text, &error))?;
    let file = DeValue::Table(file.into_inner());
    check_types(&file, shape, "")?;
    Ok(file)
}

fn syntax_error(text: &str, error: &toml::de::Error) -> Unsound {
    let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
    let number = before.matches('\n').count();
    let is_redefinition =
        ["duplicate", "cannot extend"].iter().any(|it| error.message().starts_with(it));
    if is_redefinition && !is_plain_repeat(text, number) {
        return Unsound::Unjudged(Unjudged::OddFile);
    }
    let problem = if is_redefinition { "repeats a key or a table" } else { "is not TOML" };
    Unsound::Fatal(format!("{problem}, at its line {}", number + 1), "Correct that line.")
}

/// Go's parser lets a list be set twice, and a table be extended in ways that TOML forbids.
fn is_plain_repeat(text: &str, line: usize) -> bool {
    fn defined(line: &str) -> Option<&str> {
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        Some(key.trim()).filter(|_| !value.trim_start().starts_with(['[', '{']))
    }
    let key = text.lines().nth(line).and_then(defined);
    key.is_some() && text.lines().take(line).any(|earlier| defined(earlier) == key)
}

/// `name` comes from our own table, and so is no part of the contents.
fn check_types(value: &DeValue<'_>, shape: &Shape, name: &str) -> Result<(), Unsound> {
    let expected = match (shape, value) {
        (Flag, DeValue::Boolean(_))
        | (Integer, DeValue::Integer(_))
        | (Text, DeValue::String(_)) => {
            return Ok(());
        }
        (List(shape), DeValue::Array(items)) => {
            return items.iter().try_for_each(|item| check_types(item.get_ref(), shape, name));
        }
        (Table(fields), DeValue::Table(_)) => {
            return fields.iter().try_for_each(|(name, shape)| {
                member(value, name).map_or(Ok(()), |value| check_types(value, shape, name))
            });
        }
        (Flag, _) => "true or false",
        (Integer, _) => "a whole number",
        (Text, _) => "a string",
        (List(Table(_)), _) => "a list of tables, in double brackets",
        (List(_), _) => "a list",
        (Table(_), _) => "a table",
    };
    let problem = format!("has a value for {name} that is not {expected}");
    Err(Unsound::Fatal(problem, "Correct its type."))
}

/// Go matches keys in any letter case.
fn member<'v, 't>(table: &'v DeValue<'t>, name: &str) -> Option<&'v DeValue<'t>> {
    let found = table.as_table()?.iter().find(|(key, _)| key.get_ref().eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.get_ref())
}

fn items<'v, 't>(
    table: &'v DeValue<'t>,
    name: &str,
) -> impl Iterator<Item = &'v DeValue<'t>> + Clone + use<'v, 't> {
    let list = member(table, name).and_then(DeValue::as_array);
    list.map_or(&[][..], |list| list).iter().map(|item| item.get_ref())
}
