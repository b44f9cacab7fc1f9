//! Writes YAML for kubectl.

use serde_json::Value;

/// kubectl reads YAML 1.1, where these are booleans. The library writes 1.2, and leaves them bare.
const BOOLEANS: [&str; 6] = ["y", "n", "yes", "no", "on", "off"];

pub fn document(object: &Value) -> String {
    let text = yaml_serde::to_string(object).expect("JSON is YAML");
    let lines = text.lines().map(|line| match line.rsplit_once(' ') {
        Some((head, word))
            if head.ends_with([':', '-']) && BOOLEANS.contains(&&*word.to_ascii_lowercase()) =>
        {
            format!("{head} '{word}'\n")
        }
        _ => format!("{line}\n"),
    });
    format!("---\n{}", String::from_iter(lines))
}
