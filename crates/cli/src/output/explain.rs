//! The rule catalogue, for people.

use statusguard_core::{Rule, Settings};

use super::{BOLD, level_style, styled};

pub fn all(settings: &Settings) -> String {
    let width = Rule::ALL.iter().map(|rule| rule.id().len()).max().unwrap_or_default();
    let mut text = String::new();
    for group in Rule::ALL.chunk_by(|a, b| a.info().applies_to == b.info().applies_to) {
        text += &format!("{}\n", styled(BOLD, group[0].info().applies_to));
        for rule in group {
            let (info, level) = (rule.info(), settings.level(*rule));
            let level = styled(level_style(level), format!("{level:4}"));
            text += &format!("  {rule:width$}  {level}  {}\n", info.summary);
        }
        text += "\n";
    }
    text + "For a rule's reason, example and remedy: statusguard explain RULE\n"
}

pub fn one(rule: Rule, settings: &Settings) -> String {
    let (info, level) = (rule.info(), settings.level(rule));
    let setting = format!(
        "rules: {{{rule}: {level}}}  # deny, warn or off; the default is {}",
        info.default_level
    );
    let sections = [
        ("Finds", info.summary),
        ("Reason", info.reason),
        ("Example", info.example),
        ("Remedy", info.remedy),
        ("Setting", &setting),
    ];
    let heading = format!(
        "{} ({}): {}\n",
        styled(BOLD, rule),
        info.applies_to,
        styled(level_style(level), level)
    );
    sections
        .iter()
        .fold(heading, |text, (name, body)| format!("{text}\n{}\n  {body}\n", styled(BOLD, name)))
}
