//! MachineConfigs made to exhaust the checks: each list long, and many entries against a long one.

use serde_json::json;

use super::{Hostile, MAX_BODY, fill, slot};
use crate::configs::config;

const GZIP: &str =
    r#""compression":"gzip","source":"data:;base64,H4sIAAAAAAACA0vkAgAHoerdAgAAAA==""#;

pub(super) fn scaled_down(divisor: usize) -> Vec<Hostile> {
    let (many, deep) = (12_000 / divisor, 100_000 / divisor);
    let (long, half) = (MAX_BODY / divisor - 4096, MAX_BODY / divisor / 3);
    let largest_unit = ((1 << 20) - 64) / divisor;
    // `#` in the entry stands for its number.
    let listed = |entry: &str| {
        Vec::from_iter((0..many).map(|at| entry.replace('#', &at.to_string()))).join(",")
    };
    let text = |part: &str, bytes: usize| part.repeat(bytes / part.len());
    let of_version = |version: &str, sections: &str| {
        format!(r#"{{"ignition":{{"version":"{version}"}},{sections}}}"#)
    };
    let v3 = |sections: &str| of_version("3.5.0", sections);
    let storage = |list: &str, entries: &str| v3(&format!(r#""storage":{{"{list}":[{entries}]}}"#));
    let source = |url: &str| {
        storage("files", &format!(r#"{{"path":"/a","contents":{{"source":"{url}"}}}}"#))
    };
    let units = |entries: &str| format!(r#""systemd":{{"units":[{entries}]}}"#);
    let unit =
        |contents: &str| v3(&units(&format!(r#"{{"name":"a.service","contents":"{contents}"}}"#)));
    let users = |entries: &str| format!(r#""passwd":{{"users":[{entries}]}}"#);
    let nested = format!("{}1{}", "{\"storage\":".repeat(deep), "}".repeat(deep));
    let (long_name, long_path) = (text("a", half), text("/a", half));
    let (invalid, ignored) = ("config-invalid", "~config-key-ignored");

    let configs = [
        ("a deep config", v3(&format!(r#""storage":{nested}"#)), ignored),
        (
            "deep lists for files",
            storage("files", &format!("{}{}", "[".repeat(deep), "]".repeat(deep))),
            invalid,
        ),
        ("a long Ignition version", of_version(&text("3", long), r#""storage":{}"#), invalid),
        ("a long key in a config", v3(&format!(r#""{}":1"#, text("a", long))), ignored),
        ("many ignored keys", v3(&listed(r#""k#":{"a":1}"#)), ignored),
        ("many spellings of one key", v3(&listed(r#""Storage":{"files":[{"path":"/#"}]}"#)), ""),
        ("long base64", source(&format!("data:;base64,{}", text("YWJj", long))), ""),
        (
            "long base64 in lines",
            source(&format!("data:;base64,{}", text("YWJj\\n", long))),
            invalid,
        ),
        ("long percent escapes", source(&format!("data:,{}", text("%20", long))), ""),
        ("many parameters in a data URL", source(&format!("data:{},", text(";a=b", long))), ""),
        (
            "a long unclean path",
            storage("files", &format!(r#"{{"path":"{}"}}"#, text("/a/b/..", long))),
            invalid,
        ),
        ("many files", storage("files", &listed(r#"{"path":"/#","mode":420}"#)), ""),
        ("many folders", storage("files", &listed(r#"{"path":"/var/#/a"}"#)), ""),
        (
            "many compressed files",
            storage("files", &listed(&format!(r#"{{"path":"/#","contents":{{{GZIP}}}}}"#))),
            "",
        ),
        ("many bad files", storage("files", &listed(r#"{"path":"a","mode":644}"#)), invalid),
        ("nothing but empty files", storage("files", &(text("{},", long) + "{}")), "~unreadable"),
        (
            "many files and links",
            v3(&format!(
                r#""storage":{{"files":[{}],"links":[{}]}}"#,
                listed(r#"{"path":"/f#"}"#),
                listed(r#"{"path":"/l#","target":"/t"}"#)
            )),
            "",
        ),
        (
            "many files against one long link",
            v3(&format!(
                r#""storage":{{"files":[{}],"links":[{{"path":"{long_path}","target":"/t"}}]}}"#,
                listed(r#"{"path":"/var/a/#"}"#)
            )),
            "",
        ),
        (
            "many links against one long directory",
            v3(&format!(
                r#""storage":{{"directories":[{{"path":"{long_path}"}}],"links":[{}]}}"#,
                listed(r#"{"path":"/a/#","target":"/a","hard":true}"#)
            )),
            "",
        ),
        (
            "many files against one long unit",
            v3(&format!(
                r#""storage":{{"files":[{}]}},{}"#,
                listed(r#"{"path":"/etc/systemd/system/a#"}"#),
                units(&format!(r#"{{"name":"{long_name}.service","contents":" "}}"#))
            )),
            "",
        ),
        (
            "many drop-ins of one long unit",
            v3(&format!(
                r#""storage":{{"files":[{{"path":"/etc/systemd/system/a"}}]}},{}"#,
                units(&format!(
                    r##"{{"name":"{long_name}.service","dropins":[{}]}}"##,
                    listed(r##"{"name":"#.conf","contents":" "}"##)
                ))
            )),
            "",
        ),
        (
            "many bad drop-ins of one long unit",
            v3(&units(&format!(
                r#"{{"name":"{long_name}.service","dropins":[{}]}}"#,
                listed(r#"{"name":"a"}"#)
            ))),
            invalid,
        ),
        ("many units", v3(&units(&listed(r#"{"name":"u#.service"}"#))), ""),
        ("a unit of many lines", unit(&format!("[A]\\n{}", text("a=\\n", largest_unit))), ""),
        (
            "a unit of white space",
            unit(&format!("[A]\\n{}", text(&format!("{}\\r", " ".repeat(2000)), largest_unit))),
            "",
        ),
        ("a unit of open sections", unit(&text("[\\n", largest_unit)), invalid),
        (
            "many keys beside one long one",
            v3(&users(&format!(
                r#"{{"name":"core","sshAuthorizedKeys":["{long_name}",{}]}}"#,
                listed(r#""a#""#)
            ))),
            "",
        ),
        ("many users", v3(&users(&listed(r#"{"name":"u#"}"#))), ""),
        (
            "many partitions of one long disk",
            storage(
                "disks",
                &format!(
                    r#"{{"device":"{long_path}","partitions":[{}]}}"#,
                    listed(r#"{"label":"p#","startMiB":#0,"sizeMiB":5}"#).replacen(":00", ":0", 1)
                ),
            ),
            "",
        ),
        (
            "many devices of one long array",
            storage(
                "raid",
                &format!(
                    r#"{{"name":"{long_name}","level":"1","devices":[{}]}}"#,
                    listed(r#""/d#""#)
                ),
            ),
            "",
        ),
        (
            "many headers of one long source",
            storage(
                "files",
                &format!(
                    r#"{{"path":"/a","contents":{{"source":"https://files.example{long_path}","httpHeaders":[{}]}}}}"#,
                    listed(r#"{"name":"h#"}"#)
                ),
            ),
            "config-fatal",
        ),
        (
            "many repeats of a unit in version 2",
            of_version(
                "2.2.0",
                &units(&listed(r#"{"name":"a.service","dropins":[{"name":"d#.conf"}]}"#)),
            ),
            "",
        ),
        (
            "many repeats of one long user in version 2",
            of_version(
                "2.2.0",
                &users(&format!(
                    r#"{},{{"name":"core","gecos":"{long_name}"}}"#,
                    listed(r#"{"name":"core","sshAuthorizedKeys":["k#"]}"#)
                )),
            ),
            "",
        ),
    ];
    let in_config =
        slot(config("60-hostile", "worker", json!({})), json!({"spec": {"config": "@"}}));
    let hostile = |(name, config, rules): (_, String, _)| Hostile {
        name,
        payload: fill(&in_config, "null", &config),
        rules,
    };
    let old_flaws =
        |count| storage("files", &(r#"{"path":"a"},"#.repeat(count) + r#"{"path":"/a"}"#));
    let payload = fill(&in_config, &old_flaws(many), &old_flaws(many - 1));
    configs
        .into_iter()
        .map(hostile)
        .chain([Hostile { name: "many old bad files", payload, rules: "" }])
        .collect()
}
