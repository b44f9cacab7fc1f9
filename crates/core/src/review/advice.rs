//! Fits a remedy to its reader. A controller has no kubectl, and its author looks for an API call.

use crate::Rule;
use crate::catalogue::finding::Fault;
use crate::request::Writer;

/// A remedy that the rule itself chose stays.
pub(crate) fn fitted(fault: Fault, rule: Rule, writer: &Writer<'_>) -> Fault {
    match remedy_for_programs(rule) {
        Some(remedy) if !fault.has_own_remedy() && writer.is_machine() => fault.with_remedy(remedy),
        _ => fault,
    }
}

/// For the rules whose remedy in the catalogue is a way to write with kubectl or oc.
fn remedy_for_programs(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::StatusViaMain => "Send it to the /status subresource, or leave status out.",
        Rule::SpecViaStatus => "Send it to the main resource, and not to /status.",
        Rule::Unreadable => "Give it the form that the kind's schema has.",
        Rule::PoolConfigurationEmpty => {
            "Keep spec.configuration as it is: patch the pool, or send back the stored value."
        }
        Rule::VersionDeleted => {
            "Edit it instead; without spec.desiredUpdate it asks for no update."
        }
        _ => return None,
    })
}
