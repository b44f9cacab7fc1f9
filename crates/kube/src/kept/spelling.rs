//! The server respells numbers, times and quantities, which loses nothing.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

pub(super) fn mean_the_same(sent: &Value, stored: &Value) -> bool {
    let is_integer = |value: &Value| value.is_i64() || value.is_u64();
    if sent == stored || (is_integer(sent) && is_integer(stored)) {
        return sent == stored;
    }
    if let Some((sent, stored)) = second(sent).zip(second(stored)) {
        return sent == stored;
    }
    let amounts = amount(sent).zip(amount(stored));
    amounts.is_some_and(|(sent, stored)| (sent - stored).abs() <= sent.abs() * 4.0 * f64::EPSILON)
}

/// Go's times have whole seconds, in UTC.
fn second(value: &Value) -> Option<i64> {
    value.as_str()?.parse::<Timestamp>().ok().map(Timestamp::as_second)
}

/// A number, or a quantity such as `1024Mi`.
fn amount(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str() else {
        return value.as_f64();
    };
    let number = text.trim_end_matches(char::is_alphabetic);
    let place_in = |units: &[&str]| {
        (0..).zip(units).find(|(_, unit)| **unit == &text[number.len()..]).map(|(place, _)| place)
    };
    let scale = place_in(&DECIMAL).map(|place| 1000_f64.powi(place - 3));
    let scale = scale.or_else(|| place_in(&BINARY).map(|place| 1024_f64.powi(place)))?;
    Some(number.parse::<f64>().ok()? * scale)
}
