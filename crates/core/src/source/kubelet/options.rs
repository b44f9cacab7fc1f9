//! The options of the CPU and the topology manager. The kubelet refuses one that it does not know.

use super::decode::Decoded;
use super::form::{Form, TRUE};
use crate::json::Object;
use crate::release::{Fact, Holds};
use crate::source::units::text;

const WHOLE_CORES: &str = "full-pcpus-only";
const ACROSS_NUMA: &str = "distribute-cpus-across-numa";
const ACROSS_CORES: &str = "distribute-cpus-across-cores";
const BY_CACHE: &str = "prefer-align-cpus-by-uncorecache";
const CPU_OPTIONS: &[&str] = &[
    WHOLE_CORES,
    ACROSS_NUMA,
    ACROSS_CORES,
    BY_CACHE,
    "align-by-socket",
    "strict-cpu-reservation",
];
const EXCLUSIVE: [(&str, &str); 4] = [
    (ACROSS_CORES, WHOLE_CORES),
    (ACROSS_CORES, ACROSS_NUMA),
    (ACROSS_CORES, BY_CACHE),
    (BY_CACHE, ACROSS_NUMA),
];

const NUMA_LIMIT: &str = "max-allowable-numa-nodes";
const TOPOLOGY_OPTIONS: &[&str] = &["prefer-closest-numa-nodes", NUMA_LIMIT];

/// Comparing names is dear, so their number is bounded.
const MAX_OPTIONS: usize = 16;
/// Real options differ from each other by more letters than this.
const MAX_SLIPS: usize = 2;

pub(super) fn check(decoded: &mut Decoded<'_>) {
    cpu_options(decoded);
    if !matches!(&*decoded.settings.text("topologyManagerPolicy"), "" | "none") {
        let options = decoded.settings.map("topologyManagerPolicyOptions");
        each_option(decoded, &options, TOPOLOGY_OPTIONS);
    }
}

fn cpu_options(decoded: &mut Decoded<'_>) {
    let options = decoded.settings.map("cpuManagerPolicyOptions");
    if options.iter().next().is_none() {
        return;
    }
    let policy = decoded.settings.text("cpuManagerPolicy");
    if matches!(&*policy, "" | "none") {
        let problem = "is set, but cpuManagerPolicy is not static".to_owned();
        let remedy = "Set cpuManagerPolicy to \"static\", or remove the options.";
        let flaw = decoded.fatal.note(options.json(), problem, remedy.into());
        flaw.resting_on_a_default(policy.is_empty());
    }
    each_option(decoded, &options, CPU_OPTIONS);
    let is_on = |option| TRUE.contains(&&*text(options.get(option)));
    for (one, other) in EXCLUSIVE {
        if is_on(one) && is_on(other) {
            let clause = format!("but {other} is on too");
            decoded.fatal.add(options.get(one), &clause, "Keep only one of the two.");
        }
    }
}

fn each_option<'a>(
    decoded: &mut Decoded<'a>,
    options: &Object<'a>,
    known: &'static [&'static str],
) {
    for (option, value) in options.iter().filter(|(_, value)| !value.is_null()).take(MAX_OPTIONS) {
        if known.contains(&&**option) {
            decoded.key(Form::OneOf(known), option, value);
            decoded.text(if option == NUMA_LIMIT { Form::NumaLimit } else { Form::Boolean }, value);
            continue;
        }
        let found = decoded.fatal.len();
        decoded.key(Form::OneOf(known), option, value);
        // Most releases add an option, so one that is no slip of the fingers may be newer than we are.
        if !known.iter().any(|known| is_slip(option, known)) {
            for flaw in decoded.fatal.since(found) {
                flaw.only_where(Fact::KubeletHasOtherOptions, Holds::No);
            }
        }
    }
}

fn is_slip(typed: &str, known: &str) -> bool {
    typed.len().abs_diff(known.len()) <= MAX_SLIPS
        && strsim::osa_distance(typed, known) <= MAX_SLIPS
}
