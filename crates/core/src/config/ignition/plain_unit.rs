//! Passes an ordinary unit from its JSON text. Decoding it and running the exact parser would cost
//! twice the fuel, so that is left for whatever this is unsure of.

use memchr::{memchr, memchr_iter};

use super::unit_file::LINE_BYTES;
use crate::json::Json;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    BeforeSections,
    InSection,
    InContinuedValue,
}

pub(super) fn is_surely_valid(contents: Json<'_>) -> bool {
    let [b'"', text @ .., b'"'] = contents.source().as_bytes() else { return false };
    let (mut place, mut line_start, mut escape_end) = (Place::BeforeSections, 0, 0);
    for backslash in memchr_iter(b'\\', text) {
        if backslash < escape_end {
            continue;
        }
        escape_end = backslash + 2;
        match text.get(backslash + 1) {
            Some(b'n') => {
                let line = text.get(line_start..backslash);
                let Some(next) = line.and_then(|line| after(line, place)) else { return false };
                (place, line_start) = (next, escape_end);
            }
            Some(b'"' | b'\\' | b't') => {}
            _ => return false,
        }
    }
    text.get(line_start..).and_then(|line| after(line, place)).is_some()
}

/// Where a line leads, if it is an ordinary one.
fn after(line: &[u8], place: Place) -> Option<Place> {
    let value =
        if matches!(line, [.., b'\\']) { Place::InContinuedValue } else { Place::InSection };
    match (place, line) {
        _ if line.len() >= LINE_BYTES => None,
        (Place::InContinuedValue, _) => Some(value),
        (_, [b'#' | b';', .., b'\\'] | [b'#' | b';', .., b'\\', b' ']) => None,
        (_, [] | [b'#' | b';', ..]) => Some(place),
        (_, [b'[', name @ .., b']']) => memchr(b']', name).is_none().then_some(Place::InSection),
        (Place::InSection, [b'A'..=b'Z', ..]) => memchr(b'=', line).map(|_| value),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::ignition::unit_file;

    fn passes(unit: &str) -> bool {
        is_surely_valid(Json::parse(&serde_json::to_string(unit).unwrap()).unwrap())
    }

    #[test]
    fn it_passes_an_ordinary_unit() {
        assert!(passes("# Why\n[Service]\nExecStart=echo \"a\\n\" \\\n\tb\n\n[Install]"));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]

        #[test]
        fn it_passes_nothing_that_the_parser_refuses(unit in r"\[A\]\n([\[#;A ]?[\[\]=\\n \r\t]{0,3}\n){0,3}") {
            prop_assert!(!passes(&unit) || unit_file::check(&unit).is_ok());
        }
    }
}
