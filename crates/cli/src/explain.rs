//! `statusguard explain`.

use clap::Args;
use statusguard_core::{Rule, Settings};

use crate::args::Format;
use crate::output;

#[derive(Args)]
pub struct ExplainArgs {
    /// A rule id, such as status-via-main
    rule: Option<Rule>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &ExplainArgs, settings: &Settings) -> String {
    match (args.rule, args.format) {
        (Some(rule), Format::Text) => output::explain::one(rule, settings),
        (Some(rule), Format::Json) => output::json(&rule.info()),
        (None, Format::Text) => output::explain::all(settings),
        (None, Format::Json) => {
            output::json(&Vec::from_iter(Rule::ALL.iter().map(|rule| rule.info())))
        }
    }
}
