//! Seeded random input for the property tests.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// The same `cases` inputs on every run. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` choose others.
pub fn seeded(cases: u32) -> Config {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(2026);
    }
    config
}

/// Any JSON value, with the words and keys that the rules look for well represented.
pub fn json() -> impl Strategy<Value = Value> {
    const WORDS: &[&str] =
        &["", "True", "False", "Completed", "In", "0%", "4.1.0", "9.9.9", "status"];
    const KEYS: &[&str] =
        &["name", "type", "status", "version", "image", "labels", "matchLabels", "a.b"];
    let word = prop::sample::select(WORDS).prop_map(String::from);
    let text = prop::collection::vec(any::<char>(), 0..90).prop_map(String::from_iter);
    let key =
        prop_oneof![4 => prop::sample::select(KEYS).prop_map(String::from), 1 => text.clone()];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        prop_oneof![-1..3i64, Just(i64::MAX), Just(i64::MIN)].prop_map(Value::from),
        any::<f64>().prop_map(|float| json!(float)),
        word.prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((key.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// The JSON pointer of every value below `value`, apart from `managedFields`' many.
pub fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => {
            map.iter().map(|(k, v)| (k.replace('~', "~0").replace('/', "~1"), v)).collect()
        }
        Value::Array(list) => list.iter().enumerate().map(|(i, v)| (i.to_string(), v)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(token, child)| {
        let deeper = if token == "managedFields" { Vec::new() } else { pointers(child) };
        let tails = std::iter::once(String::new()).chain(deeper);
        tails.map(move |tail| format!("/{token}{tail}"))
    });
    below.collect()
}

/// The same value in other bytes: keys shuffled, white space added, characters escaped and whole
/// numbers spelt as floats, as `seed` decides.
pub fn respelt(value: &Value, seed: u64) -> String {
    Speller(seed | 1).value(value)
}

struct Speller(u64);

impl Speller {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }

    fn spaced(&mut self, text: &str) -> String {
        const SPACES: [&str; 5] = ["", "", " ", "\r\n", "\t "];
        format!("{}{text}{}", SPACES[self.below(5)], SPACES[self.below(5)])
    }

    fn value(&mut self, value: &Value) -> String {
        let text = match value {
            Value::String(text) => self.string(text),
            Value::Number(n) if n.as_i64().is_some_and(|n| n.unsigned_abs() < 1 << 50) => {
                format!("{n}{}", ["", ".0", "e0", ".00E+0"][self.below(4)])
            }
            Value::Array(list) => {
                let items: Vec<_> = list.iter().map(|item| self.value(item)).collect();
                format!("[{}]", self.spaced(&items.join(",")))
            }
            Value::Object(map) => {
                let mut members = Vec::new();
                for (key, value) in map {
                    let key = self.string(key);
                    let member = format!("{}:{}", self.spaced(&key), self.value(value));
                    members.insert(self.below(members.len() + 1), member);
                }
                format!("{{{}}}", self.spaced(&members.join(",")))
            }
            other => other.to_string(),
        };
        self.spaced(&text)
    }

    fn string(&mut self, text: &str) -> String {
        let mut spelt = String::from('"');
        for character in text.chars() {
            if character < ' ' || "\"\\".contains(character) || self.below(12) == 0 {
                let units = character.encode_utf16(&mut [0; 2]).to_vec();
                spelt.extend(units.iter().map(|unit| format!("\\u{unit:04X}")));
            } else {
                spelt.push(character);
            }
        }
        spelt + "\""
    }
}
