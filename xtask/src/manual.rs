//! `docs/rules.md`: the prose of `rules.template.md` around tables from the catalogue.

use statusguard::Rule;

use crate::schema::schema;

pub(crate) fn rules_page() -> String {
    let page = include_str!("rules.template.md").replace("{rules}\n", &rule_tables());
    format!("<!-- {} -->\n{}", crate::NOTICE, page.replace("{settings}\n", &settings_table()))
}

fn rule_tables() -> String {
    let groups =
        Rule::ALL.chunk_by(|a, b| a.info().applies_to == b.info().applies_to).map(|group| {
            let rows = group.iter().map(|rule| rule.info()).map(|info| {
                format!(
                    "| `{}` | {} | {} | {} |\n",
                    info.id, info.default_level, info.summary, info.reason
                )
            });
            let heading = group[0].info().applies_to;
            format!(
                "### {heading}\n\n| rule | default | finds | why |\n|---|---|---|---|\n{}",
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
