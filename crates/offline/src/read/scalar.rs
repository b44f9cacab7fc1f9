//! Types an unquoted YAML scalar as kubectl does, which is by YAML 1.1: `yes` is true and `010` is 8.
//! A timestamp stays a string.

use serde_json::Value;

/// `None` for a string.
pub(super) fn resolve(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => {
            true.into()
        }
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => {
            false.into()
        }
        _ => number(text)?,
    })
}

fn number(text: &str) -> Option<Value> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let text = text.replace('_', "");
    integer(&text).map(Value::from).or_else(|| float(&text))
}

/// kubectl sends `1e3` and `08` as whole numbers.
fn float(text: &str) -> Option<Value> {
    let number: f64 = text.parse().ok()?;
    let whole = number.to_string().parse::<i64>().map(Value::from);
    whole.ok().or_else(|| serde_json::Number::from_f64(number).map(Value::Number))
}

fn integer(text: &str) -> Option<i64> {
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(unsigned) => (-1, unsigned),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude =
        i64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with(['+', '-']))?;
    Some(sign * magnitude)
}
