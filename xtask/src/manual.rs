//! `docs/rules.md` and `docs/releases.md`: the prose of a template around generated tables.

use statusguard_core::kind_table::Account;
use statusguard_core::release::Fact;
use statusguard_core::{Kind, Reads, Release, Rule};
use statusguard_install::routing::grouped;

use crate::schema::schema;

pub(crate) fn rules_page() -> String {
    let page = include_str!("rules.template.md").replace("{rules}\n", &rule_tables());
    let page = page.replace("{controllers}\n", &controllers_table());
    format!("<!-- {} -->\n{}", crate::NOTICE, page.replace("{settings}\n", &settings_table()))
}

pub(crate) fn releases_page() -> String {
    let rows = Fact::ALL.iter().map(|fact| {
        let on_okd = if fact.is_always_so_on_okd() { "all" } else { "the same" };
        format!("| {} | {} | {on_okd} |\n", fact.statement(), fact.releases())
    });
    let table = format!("| fact | OpenShift | OKD |\n|---|---|---|\n{}", String::from_iter(rows));
    let known = Vec::from_iter(Release::known().map(|release| release.to_string())).join(", ");
    let page = include_str!("releases.template.md").replace("{facts}\n", &table);
    format!("<!-- {} -->\n{}", crate::NOTICE, page.replace("{releases}", &known))
}

fn rule_tables() -> String {
    let groups =
        Rule::ALL.chunk_by(|a, b| a.info().applies_to == b.info().applies_to).map(|group| {
            let rows = group.iter().map(|rule| rule.info()).map(|info| {
                let note = if info.reads == Reads::OtherObjects { ", with lookups" } else { "" };
                format!("| `{}` | {}{note} | {} |\n", info.id, info.default_level, info.summary)
            });
            let heading = group[0].info().applies_to;
            format!(
                "### {heading}\n\n| rule | default | finds |\n|---|---|---|\n{}",
                String::from_iter(rows)
            )
        });
    Vec::from_iter(groups).join("\n")
}

fn settings_table() -> String {
    let schema = schema();
    let rows = schema["properties"].as_object().into_iter().flatten().map(|(key, setting)| {
        let default = setting
            .get("default")
            .map_or("none".into(), |value| format!("`{value}`").replace('"', ""));
        format!(
            "| `{key}` | {default} | {} |\n",
            setting["description"].as_str().unwrap_or_default()
        )
    });
    format!("| setting | default | meaning |\n|---|---|---|\n{}", String::from_iter(rows))
}

/// Many kinds share some accounts, so each account has the row.
fn controllers_table() -> String {
    let roles = ["controller", "possible controller", "status writer"];
    let grants = Kind::ALL.iter().flat_map(|kind| {
        let row = kind.row();
        let name = if *kind == Kind::NodeConfig { "Node (config)" } else { kind.name() };
        let lists = [row.controllers, row.possible_controllers, row.status_writers];
        let each = roles.into_iter().zip(lists);
        each.flat_map(move |(role, all)| all.iter().map(move |account| ((role, *account), name)))
    });
    let by_kinds = grouped(grants).into_iter().map(|((role, it), kinds)| ((role, kinds), it));
    let mut rows = grouped(by_kinds);
    rows.sort_by_key(|((role, _), _)| *role);
    let rows = rows.into_iter().map(|((role, kinds), accounts)| {
        format!("| {} | {role} | {} |\n", in_words(&accounts), kinds.join(", "))
    });
    format!("| accounts | role | of these kinds |\n|---|---|---|\n{}", String::from_iter(rows))
}

fn in_words(accounts: &[Account]) -> String {
    let any = |names: &[&str]| match names {
        [name] => (*name).to_owned(),
        _ => format!("{{{}}}", names.join(",")),
    };
    let words = accounts.iter().map(|account| match *account {
        Account::User(name) => format!("`{name}`"),
        Account::UsersFrom(prefix) => format!("`{prefix}*`"),
        Account::Named { namespaces, names } => format!("`{}:{}`", any(namespaces), any(names)),
        Account::Namespaces(namespaces) => format!("`{}:*`", any(namespaces)),
        Account::NamedAnywhere(names) => format!("`*:{}`", any(names)),
    });
    Vec::from_iter(words).join(", ")
}
