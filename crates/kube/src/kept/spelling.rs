//! The server respells numbers, times and quantities, which loses nothing.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Number, Value};

const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// Who defines the kind, which decides whether `"1.0"` and `"1"` can be one value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The server reads it into Go types, and writes its quantities anew.
    BuiltIn,
    /// The server stores its strings as they are. A webhook that is written in Go may not.
    Custom,
}

impl Origin {
    pub fn of(object: &Value) -> Self {
        let is_built_in = object["apiVersion"].as_str().is_some_and(|api_version| {
            let (group, _) = api_version.split_once('/').unwrap_or_default();
            !group.contains('.') || group.ends_with(".k8s.io")
        });
        if is_built_in { Self::BuiltIn } else { Self::Custom }
    }
}

pub(super) fn mean_the_same(sent: &Value, stored: &Value, origin: Origin) -> bool {
    match (sent, stored) {
        _ if sent == stored => true,
        (Value::Number(sent), Value::Number(stored)) => is_same_number(sent, stored),
        (Value::Number(sent), Value::String(stored)) => {
            is_same_quantity(&sent.to_string(), stored, origin)
        }
        (Value::String(sent), Value::String(stored)) => {
            is_same_time(sent, stored) || is_same_quantity(sent, stored, origin)
        }
        _ => false,
    }
}

/// Go writes `1.0` as `1`. An integer that came back rounded was not kept.
fn is_same_number(sent: &Number, stored: &Number) -> bool {
    let whole = || stored.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as i128);
    match sent.as_i128() {
        Some(integer) => stored.as_i128().or_else(whole) == Some(integer),
        None => sent.as_f64() == stored.as_f64(),
    }
}

/// Go's times are in UTC, and have whole seconds or whole microseconds.
fn is_same_time(sent: &str, stored: &str) -> bool {
    let nanoseconds = |text: &str| text.parse::<Timestamp>().ok().map(Timestamp::as_nanosecond);
    nanoseconds(sent).zip(nanoseconds(stored)).is_some_and(|(sent, stored)| {
        [1, 1_000, 1_000_000_000].iter().any(|step| sent - sent.rem_euclid(*step) == stored)
    })
}

/// Go writes a quantity as a whole number and a unit. With no unit on either side, the two are as
/// likely to be versions or ids.
fn is_same_quantity(sent: &str, stored: &str, origin: Origin) -> bool {
    let (number, unit) = number_and_unit(stored);
    let is_from_go = number.parse::<i128>().is_ok_and(|whole| whole.to_string() == number);
    let has_unit = [number_and_unit(sent).1, unit].iter().any(|unit| is_named_unit(unit));
    let amounts = billionths(sent).zip(billionths(stored));
    is_from_go
        && (has_unit || origin == Origin::BuiltIn)
        && amounts.is_some_and(|(sent, stored)| sent == stored)
}

fn number_and_unit(text: &str) -> (&str, &str) {
    text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()))
}

fn is_named_unit(unit: &str) -> bool {
    !unit.is_empty() && (DECIMAL.contains(&unit) || BINARY.contains(&unit))
}

/// The exact amount of a quantity such as `1.5Gi` or `12e3`.
fn billionths(text: &str) -> Option<i128> {
    let (number, unit) = number_and_unit(text);
    let place_in = |units: &[&str]| (0_u32..).zip(units).find(|(_, u)| **u == unit).map(|(n, _)| n);
    let scale = match (place_in(&DECIMAL), place_in(&BINARY)) {
        (Some(place), _) => 1000_i128.pow(place),
        (_, Some(place)) => 1024_i128.pow(place) * 1_000_000_000,
        _ => {
            let exponent: i32 = unit.strip_prefix(['e', 'E'])?.parse().ok()?;
            10_i128.checked_pow(9_u32.checked_add_signed(exponent)?)?
        }
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let scaled = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(scale)?;
    let divisor = 10_i128.checked_pow(fraction.len().try_into().ok()?)?;
    (scaled % divisor == 0).then_some(scaled / divisor)
}
