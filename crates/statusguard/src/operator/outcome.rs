//! How the steps of one sync went, and the words that a failure is reported in.

use std::fmt::Display;
use std::ops::ControlFlow;

/// How a failure is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Today's: `Degraded`, with the reason `<Step>Failed`. The sync stops at the first failure.
    #[default]
    Degraded,
    /// That of 2019: `Failing`, with the error as its reason. Every step runs.
    Failing,
}

impl Dialect {
    pub(super) fn condition(self) -> &'static str {
        match self {
            Self::Degraded => "Degraded",
            Self::Failing => "Failing",
        }
    }
}

/// How the steps of one sync went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    dialect: Dialect,
    /// Each failed step, and its error.
    failures: Vec<(String, String)>,
}

impl Outcome {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, failures: Vec::new() }
    }

    /// Records one step, and tells whether to run the next.
    pub fn record(&mut self, step: &str, result: Result<(), impl Display>) -> ControlFlow<()> {
        self.failures.extend(result.err().map(|error| (step.to_owned(), error.to_string())));
        if self.dialect == Dialect::Degraded && !self.failures.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// The errors of the failed steps, joined. `None` if none failed.
    pub fn error(&self) -> Option<String> {
        let errors: Vec<_> = self.failures.iter().map(|(_, error)| error.as_str()).collect();
        (!errors.is_empty()).then(|| errors.join("; "))
    }

    pub(super) fn reason(&self) -> Option<String> {
        let (step, _) = self.failures.first()?;
        match self.dialect {
            Dialect::Degraded => Some(format!("{}Failed", camel_case(step))),
            Dialect::Failing => self.error(),
        }
    }
}

/// `required-pools` becomes `RequiredPools`: a reason is one CamelCase word.
fn camel_case(step: &str) -> String {
    let words = step.split(|c: char| !c.is_alphanumeric());
    words
        .flat_map(|word| word.char_indices())
        .map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
        .collect()
}
