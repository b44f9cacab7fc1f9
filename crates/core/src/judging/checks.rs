//! Runs the rules that are switched on, and collects what they find.

use crate::catalogue::finding::Fault;
use crate::{Level, Reads, Rule, Settings};

pub(crate) struct Checks<'s> {
    settings: &'s Settings,
    /// The most that a rule may read here.
    reach: Reads,
    pub faults: Vec<(Rule, Fault)>,
}

impl<'s> Checks<'s> {
    pub fn new(settings: &'s Settings, reach: Reads) -> Self {
        Self { settings, reach, faults: Vec::new() }
    }

    /// `check` gives an `Option` or a `Vec` of faults. A rule that is off costs nothing.
    pub fn run<F: IntoIterator<Item = Fault>>(&mut self, rule: Rule, check: impl FnOnce() -> F) {
        if self.is_on(rule) {
            for fault in check() {
                self.add(rule, fault);
            }
        }
    }

    pub fn is_on(&self, rule: Rule) -> bool {
        [Reads::Request, self.reach].contains(&rule.reads())
            && self.settings.level(rule) != Level::Off
    }

    #[cold]
    fn add(&mut self, rule: Rule, fault: Fault) {
        self.faults.push((rule, fault));
    }
}
