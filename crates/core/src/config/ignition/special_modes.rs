//! Modes with a setuid, setgid or sticky bit in Ignition 3.0 to 3.3, which some releases drop.
//! Most are `mode: 644`, meant as octal.

use super::check::nodes::{MAX_FILE_MODE, MAX_MODE, mode_meant, out_of_range};
use super::{Flaws, Ignition, Record};
use crate::release::Fact;

const DROPS: Fact = Fact::DropsSpecialModeBits;

impl<'a> Ignition<'a> {
    /// The files that a release refuses, unless it drops those bits.
    pub(super) fn refused_modes(&self) -> Flaws<'a> {
        let mut flaws = Flaws::default();
        self.report_special("files", &mut flaws, &|mode| out_of_range(mode, MAX_FILE_MODE));
        flaws.taken_if(Default::default(), DROPS);
        flaws
    }

    /// What files and directories get on a release that drops those bits.
    pub fn masked_modes(&self) -> Flaws<'a> {
        let gets = |mode: i64| {
            format!(
                "is {mode} in decimal, which gives 0{:03o} {}",
                mode & MAX_FILE_MODE,
                DROPS.releases()
            )
        };
        let mut flaws = Flaws::default();
        self.report_special("files", &mut flaws, &|mode| {
            let refusal =
                DROPS.releases().successor().map(|next| format!(", and {next} refuses it"));
            let plain = || format!("Write 0{:o}, and let a unit run chmod.", mode & MAX_FILE_MODE);
            (
                gets(mode) + &refusal.unwrap_or_default(),
                mode_meant(&mode.to_string()).unwrap_or_else(plain),
            )
        });
        self.report_special("directories", &mut flaws, &|mode| {
            let keep = || "Use ignition.version 3.4.0, which keeps a directory's bits.".to_owned();
            (gets(mode), mode_meant(&mode.to_string()).unwrap_or_else(keep))
        });
        flaws
    }

    /// `words` gives the problem and the remedy for a mode.
    fn report_special(
        &self,
        list: &'static str,
        flaws: &mut Flaws<'a>,
        words: &dyn Fn(i64) -> (String, String),
    ) {
        if !self.version.may_lose_special_bits() {
            return;
        }
        for (index, node) in self.written.records(&["storage", list]) {
            let Some(mode) = special_mode(node).filter(|_| !flaws.is_full()) else { continue };
            let (start, (problem, remedy)) = (flaws.mark(), words(mode));
            flaws.add("mode", node.get("mode"), &problem, &remedy);
            flaws.within_entry(start, index, Some(node));
            flaws.within_field(start, list);
            flaws.within_field(start, "storage");
        }
    }
}

/// Drops them from a merged file or directory. A file's are either dropped or refused. A
/// directory's depend on the release and on each config's version, so they are never compared.
pub(super) fn drop_special_bits(node: &mut Record<'_>) {
    if let Some(mode) = special_mode(node) {
        node.set("mode", super::Value::Number(mode & MAX_FILE_MODE));
    }
}

fn special_mode(node: &Record<'_>) -> Option<i64> {
    node.number("mode").filter(|mode| (MAX_FILE_MODE + 1..=MAX_MODE).contains(mode))
}
