//! Requests made to exhaust a reader: by depth, by size, or by not being JSON.

mod configs;
mod kubelet;
mod lopsided;

use serde_json::{Value, json};

use crate::fixtures::{kubevirt, operator, pool, version};
use crate::{Write, merged};

/// policy-server's limit on a request.
pub const MAX_BODY: usize = 2 << 20;

/// One such request.
pub struct Hostile {
    /// What it is.
    pub name: &'static str,
    /// What the guest gets.
    pub payload: Vec<u8>,
    /// What must be found, as [`crate::cases::Outcome::listed`] reads it.
    pub rules: &'static str,
}

/// Every such request at full size.
pub fn all() -> Vec<Hostile> {
    scaled_down(1)
}

/// The same with every size divided by `divisor`, to see how the cost grows.
pub fn scaled_down(divisor: usize) -> Vec<Hostile> {
    let (many, deep, long) = (50_000 / divisor, 100_000 / divisor, MAX_BODY / divisor - 4096);
    let lists = |leaf: &str| format!("{}{leaf}{}", "[".repeat(deep), "]".repeat(deep));
    let objects = |leaf: &str| format!("{}{leaf}{}", "{\"a\":".repeat(deep), "}".repeat(deep));
    let string = format!("\"{}\"", "x".repeat(long));
    let listed = |count: usize, entry: &dyn Fn(usize) -> String| {
        (0..count).map(entry).collect::<Vec<_>>().join(",")
    };
    let conditions = |count: usize, modulus: usize, status: &str| {
        let entry = |i: usize| format!(r#"{{"type":"T{}","status":"{status}"}}"#, i % modulus);
        format!("[{}]", listed(count, &entry))
    };
    let labels = |last: &str| {
        format!("{{{},\"z\":\"{last}\"}}", listed(many, &|i| format!("\"k{i}\":\"\"")))
    };
    let repeated = |entry: &str| listed(long / (entry.len() + 1), &|_| entry.to_owned());
    let overrides = |count| listed(count, &|i| format!(r#"{{"name":"{i}","unmanaged":true}}"#));
    let finalizers = |count| format!("[{}]", listed(count, &|i| format!("\"f{i}\"")));

    let vm = || kubevirt("VirtualMachine");
    let in_status = slot(vm(), json!({"status": {"x": "@"}}));
    let in_limit = slot(pool("master"), json!({"spec": {"maxUnavailable": "@"}}));
    let in_conditions = slot(operator(), json!({"status": {"conditions": "@"}})).as_status_report();
    let in_history = slot(version(), json!({"status": {"history": "@"}})).as_status_report();
    let in_labels = slot(vm(), json!({"metadata": {"labels": "@"}})).on_status();
    let in_finalizers =
        slot(vm(), json!({"metadata": {"finalizers": "@", "creationTimestamp": null}}));
    let in_selector = slot(pool("worker"), json!({"spec": {"nodeSelector": {"matchLabels": "@"}}}));
    let in_overrides = slot(version(), json!({"spec": {"overrides": ["@"]}}));
    let in_update = slot(version(), json!({"spec": {"desiredUpdate": {"version": "@"}}}));
    let in_settings = Write::patch(vm(), json!({})).under(json!({"rules": "@sent"}));

    let mut not_utf8 = fill(&in_status, "1", "\"~\"");
    not_utf8.iter_mut().filter(|byte| **byte == b'~').for_each(|byte| *byte = 0xff);
    let (via_main, unreadable) = ("status-via-main", "~unreadable");
    let requests = [
        (
            "deep lists that differ at the bottom",
            fill(&in_status, &lists("1"), &lists("2")),
            unreadable,
        ),
        (
            "deep objects that differ at the bottom",
            fill(&in_status, &objects("1"), &objects("2")),
            unreadable,
        ),
        ("deep objects that are new", fill(&in_status, "null", &objects("1")), unreadable),
        ("deep objects that are unchanged", fill(&in_status, &objects("1"), &objects("1")), ""),
        (
            "a change beside deep objects",
            fill(&in_status, &format!("[{},1]", objects("1")), &format!("[{},2]", objects("2"))),
            via_main,
        ),
        ("deep lists for a number", fill(&in_limit, "1", &lists("")), unreadable),
        ("deep settings", fill(&in_settings, "", &objects("1")), unreadable),
        ("deep lists that never close", fill(&in_status, "1", &"[".repeat(deep)), unreadable),
        ("a long string", fill(&in_status, "1", &string), via_main),
        (
            "a long string of escapes",
            fill(&in_status, "\"a\"", &format!("\"{}\"", "\\n".repeat(long / 2))),
            via_main,
        ),
        ("a long key", fill(&in_status, "{}", &format!("{{{string}:1}}")), via_main),
        ("a long rule id", fill(&in_settings, "", &format!("{{{string}:1}}")), unreadable),
        ("a long version", fill(&in_update, "null", &string), "update-invalid"),
        ("many conditions", fill(&in_conditions, "[]", &conditions(many, many, "True")), ""),
        (
            "many repeated conditions",
            fill(&in_conditions, "[]", &conditions(many, 7, "True")),
            "conditions-invalid",
        ),
        (
            "many old bad conditions",
            fill(
                &in_conditions,
                &conditions(many / 2, many, "no"),
                &conditions(many / 2 - 1, many, "no"),
            ),
            "",
        ),
        (
            "many empty conditions",
            fill(&in_conditions, "[]", &format!("[{}]", repeated("{}"))),
            unreadable,
        ),
        (
            "many empty history entries",
            fill(&in_history, "[]", &format!("[{}]", repeated("{}"))),
            unreadable,
        ),
        ("many labels", fill(&in_labels, &labels("a"), &labels("b")), "spec-via-status"),
        ("many selector labels", fill(&in_selector, "{}", &labels("?")), "pool-selector-invalid"),
        (
            "many finalizers",
            fill(&in_finalizers.on_status(), &finalizers(many), &finalizers(many - 1)),
            "",
        ),
        (
            "many overrides",
            fill(&in_overrides, &overrides(many / 2), &overrides(many / 2 + 1)),
            "~version-overrides",
        ),
        ("many numbers", fill(&in_status, "[]", &format!("[{}]", repeated("0"))), via_main),
        (
            "many duplicate keys",
            fill(&in_status, "{}", &format!("{{{}}}", listed(many, &|_| "\"a\":1".into()))),
            via_main,
        ),
        (
            "nothing but duplicate keys",
            fill(&in_status, "{}", &format!("{{{}}}", repeated("\"\":1"))),
            unreadable,
        ),
        ("a number of many digits", fill(&in_status, "1", &"9".repeat(long)), via_main),
        ("a huge exponent", fill(&in_limit, "1", "1e999999999999999999999"), unreadable),
        ("the largest limit", fill(&in_limit, "1", "\"9223372036854775807%\""), "~pool-quorum"),
        ("bytes that are not UTF-8", not_utf8, unreadable),
        ("no bytes", Vec::new(), unreadable),
        ("no object", b"[]".to_vec(), unreadable),
        ("text after the object", [&in_status.payload()[..], b"{}"].concat(), unreadable),
    ];
    let requests =
        requests.into_iter().map(|(name, payload, rules)| Hostile { name, payload, rules });
    requests
        .chain(lopsided::scaled_down(divisor))
        .chain(configs::scaled_down(divisor))
        .chain(kubelet::scaled_down(divisor))
        .collect()
}

/// An update in which `patch` marks one field with `"@"`, for [`fill`].
fn slot(object: Value, patch: Value) -> Write {
    let marked = |mark: &str| {
        let patch = serde_json::from_str(&patch.to_string().replace('@', mark)).unwrap();
        merged(object.clone(), patch)
    };
    Write::put(marked("@stored"), marked("@sent"))
}

/// These values are spliced in as text, because `Value` cannot hold them.
fn fill(write: &Write, stored: &str, sent: &str) -> Vec<u8> {
    let payload = String::from_utf8(write.payload()).unwrap();
    payload.replace("\"@stored\"", stored).replace("\"@sent\"", sent).into_bytes()
}
