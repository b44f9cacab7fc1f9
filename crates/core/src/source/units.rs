//! Text, quantities and durations, as Kubernetes and Go read them.

use std::borrow::Cow;

use crate::json::{Json, Type};

/// A value as the operator reads it where it wants text. Empty for a null, a list or a map.
pub(super) fn text(json: Json<'_>) -> Cow<'_, str> {
    match json.type_of() {
        Type::Number | Type::Bool => json.source().into(),
        _ => json.as_str().unwrap_or_default(),
    }
}

/// Such as `500m` or `3Gi`.
#[derive(Clone, Copy)]
pub(super) struct Quantity {
    pub value: f64,
    /// Whether Kubernetes holds it as an integer. That goes by spelling: `1.5G` is one, and
    /// `1.5Gi` is not.
    pub is_integer: bool,
}

const PREFIXES: &str = "KMGTPE";

pub(super) fn quantity(text: &str) -> Option<Quantity> {
    let (sign, unsigned) = split_sign(text);
    let (digits, suffix) = split_number(unsigned);
    // Kubernetes takes missing digits for a zero.
    let number = if matches!(digits, "" | ".") { 0.0 } else { decimal(digits)? };
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let thousands = |prefix: &str| {
        PREFIXES.find(prefix).filter(|_| prefix.len() == 1).map(|position| position as i32 + 1)
    };
    if let Some(power) = suffix.strip_suffix('i').and_then(thousands) {
        let value = sign * number * 1024f64.powi(power);
        return Some(Quantity { value, is_integer: decimals == 0 });
    }
    let exponent = match suffix {
        "" if text.is_empty() => return None,
        "" => 0,
        "n" => -9,
        "u" => -6,
        "m" => -3,
        "k" => 3,
        "M" | "G" | "T" | "P" | "E" => 3 * thousands(suffix)?,
        _ => suffix.strip_prefix(['e', 'E'])?.parse().ok()?,
    };
    let is_integer = usize::try_from(exponent).is_ok_and(|exponent| exponent >= decimals);
    Some(Quantity { value: sign * number * 10f64.powi(exponent), is_integer })
}

/// The quantity that text such as `3GB` or `<200mb` was meant to be.
pub(super) fn quantity_meant(text: &str) -> Option<String> {
    let (digits, unit) = split_number(text.trim_start_matches(['<', '=', ' ']));
    let prefix = unit.trim_start().chars().next()?.to_ascii_uppercase();
    (PREFIXES.contains(prefix) && digits.len() < 16 && decimal(digits).is_some())
        .then(|| format!("{digits}{prefix}i"))
}

/// The length of a duration such as `1m30s`.
pub(super) fn seconds(text: &str) -> Option<f64> {
    let (sign, mut rest) = split_sign(text);
    let mut total = 0.0;
    if rest == "0" {
        return Some(total);
    }
    loop {
        let (digits, after) = split_number(rest);
        let (unit, next) = after.split_at(after.find(is_in_number).unwrap_or(after.len()));
        let length = match unit {
            "ns" => 1e-9,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1e-6,
            "ms" => 1e-3,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return None,
        };
        total += decimal(digits)? * length;
        if next.is_empty() {
            return Some(sign * total);
        }
        rest = next;
    }
}

/// How to write the duration that text such as `1d` or `90` was meant to be.
pub(super) fn duration_remedy(text: &str) -> String {
    let (digits, unit) = split_number(text);
    match (digits.parse::<u32>(), unit) {
        (Ok(count), "") => format!("Write it with a unit, such as \"{count}s\"."),
        (Ok(days), "d") => format!("Write \"{}h\": the largest unit is h.", u64::from(days) * 24),
        _ => "Write it with the units h, m and s, such as \"1m30s\".".to_owned(),
    }
}

/// Digits with one point at most. The standard library's parser would add 17 KB to the module.
fn decimal(digits: &str) -> Option<f64> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut all = whole.chars().chain(fraction.chars()).peekable();
    all.peek()?;
    let scaled =
        all.try_fold(0.0, |sum, digit| Some(sum * 10.0 + f64::from(digit.to_digit(10)?)))?;
    Some(scaled / 10f64.powi(fraction.len().try_into().ok()?))
}

fn split_sign(text: &str) -> (f64, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !is_in_number(character)).unwrap_or(text.len()))
}

fn is_in_number(character: char) -> bool {
    character.is_ascii_digit() || character == '.'
}
