//! A kubelet's own files, as a MachineConfig writes them. They get the checks of a KubeletConfig.

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError};

use super::decode::{Decoded, Written, member};
use crate::config::on_node::{Nodes, Unsound};
use crate::json::{Json, Type, quoted};
use crate::release::Unjudged;
use crate::source::flaw::Flaw;
use crate::source::units::text;

const USE_A_SOURCE: &str = "Correct it, or set it with a KubeletConfig.";
const ODD: Unsound = Unsound::Unjudged(Unjudged::OddFile);
const MAX_DEPTH: usize = 32;

pub(crate) fn check(file: &str, nodes: &Nodes<'_>) -> Result<(), Unsound> {
    check_by(file, &|flaw| flaw.applies(nodes.holds))
}

/// Another file may have the settings that a drop-in lacks.
pub(crate) fn check_drop_in(file: &str, nodes: &Nodes<'_>) -> Result<(), Unsound> {
    check_by(file, &|flaw| !flaw.rests_on_a_default() && flaw.applies(nodes.holds))
}

fn check_by(file: &str, counts: &dyn Fn(&Flaw) -> bool) -> Result<(), Unsound> {
    let file = if Json::parse(file).is_ok() { file.to_owned() } else { json_of(file)? };
    let json = Json::parse(&file).unwrap_or_default();
    if json.type_of() != Type::Object
        || text(member(json, "kind")) != "KubeletConfiguration"
        || text(member(json, "apiVersion")) != "kubelet.config.k8s.io/v1beta1"
    {
        let problem = "lacks the kind KubeletConfiguration, or its apiVersion".to_owned();
        return Err(Unsound::Fatal(problem, USE_A_SOURCE));
    }
    let decoded = Decoded::of(json, Written::InFile, Json::ABSENT);
    let first = decoded.refused.iter().chain(decoded.fatal.iter()).find(|flaw| counts(flaw));
    // The flaw's own words would show the value.
    first.map_or(Ok(()), |flaw| {
        let problem = format!("has a value for {} that the kubelet refuses", flaw.first_key());
        Err(Unsound::Fatal(problem, USE_A_SOURCE))
    })
}

/// The first document, which is all that the kubelet reads.
fn json_of(yaml: &str) -> Result<String, Unsound> {
    let mut json = String::new();
    // For each open list or map, its bracket and how many nodes it has so far.
    let mut open: Vec<(char, usize)> = Vec::new();
    for event in Parser::new_from_str(yaml.trim_start_matches('\u{feff}')) {
        let (event, _) = event.map_err(|error| syntax_error(&error))?;
        let mut is_key = false;
        if let Some((bracket, count)) = open.last_mut().filter(|_| event.is_node()) {
            is_key = *bracket == '}' && *count % 2 == 0;
            json.extend((*count > 0).then_some(if *bracket == '}' && !is_key { ':' } else { ',' }));
            *count += 1;
        }
        match event {
            Event::Scalar { value, style, tag: None, .. } if value != "<<" => {
                let is_plain = !is_key && matches!(style, ScalarStyle::Plain { .. });
                let typed = if is_plain { typed(&value)? } else { None };
                json += &typed.map_or_else(|| quoted(&value), str::to_owned);
            }
            Event::MappingStart { .. } | Event::SequenceStart { .. }
                if !is_key && open.len() < MAX_DEPTH =>
            {
                let is_map = matches!(event, Event::MappingStart { .. });
                json.push(if is_map { '{' } else { '[' });
                open.push((if is_map { '}' } else { ']' }, 0));
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                json.extend(open.pop().map(|it| it.0))
            }
            Event::DocumentEnd { .. } => break,
            // An alias, a merge or a tag.
            _ if event.is_node() => return Err(ODD),
            _ => {}
        }
    }
    Ok(json)
}

/// An unquoted scalar as JSON, by YAML 1.1. `None` for a string.
fn typed(scalar: &str) -> Result<Option<&str>, Unsound> {
    let unsigned = scalar.trim_start_matches(['+', '-']);
    let is_numeric = unsigned.starts_with("0x")
        || (unsigned.contains(|it: char| it.is_ascii_digit())
            && unsigned.bytes().all(|byte| byte.is_ascii_digit() || b"._o".contains(&byte))
            && unsigned.matches('.').count() <= 1);
    Ok(match scalar {
        "" | "~" | "null" | "Null" | "NULL" => Some("null"),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => {
            Some("true")
        }
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => {
            Some("false")
        }
        _ if Json::parse(scalar).is_ok_and(|json| json.type_of() == Type::Number) => Some(scalar),
        // Such as `010`, `1_000` or `.5`.
        _ if is_numeric => return Err(ODD),
        _ => None,
    })
}

/// The kubelet's parser takes some of what YAML 1.2 forbids, such as a comment that touches a
/// quote. It refuses these too.
fn syntax_error(error: &ScanError) -> Unsound {
    use ErrorKind::*;
    match error.kind() {
        BlockSequenceEntryNotAllowed
        | ExpectedBlockMappingKey
        | ExpectedBlockSequenceEntry
        | ExpectedFlowMappingSeparator
        | ExpectedFlowSequenceSeparator
        | ExpectedNodeContent
        | InvalidBlockScalarHeader
        | InvalidTrailingDoubleQuotedScalar
        | InvalidTrailingSingleQuotedScalar
        | MappingKeyNotAllowed
        | MappingValueNotAllowed
        | MisplacedFlowCollectionEnd
        | TabInPlainScalar
        | MismatchedFlowCollectionEnd { .. }
        | SimpleKeyExpected
        | TabInBlockIndentation
        | UnclosedFlowCollection { .. }
        | UnclosedQuotedScalar
        | UnexpectedCharacter { .. }
        | UnexpectedEof
        | UnexpectedEofFlowMapping
        | UnexpectedEofFlowSequence
        | UnknownAnchor => {
            let problem = format!("is not YAML, at its line {}", error.marker().line());
            Unsound::Fatal(problem, "Correct that line.")
        }
        _ => ODD,
    }
}
