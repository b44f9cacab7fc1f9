//! `config-breaks-node`: the operator takes the config, and a node then fails.

use super::edit::{Edit, Side};
use crate::catalogue::finding::Fault;
use crate::config::ignition::{Flaws, Value};
use crate::config::spec::Spec;

const NO_IPV6: &str = "ipv6.disable=1";

pub(super) fn config_breaks_node(edit: &Edit<'_, '_>) -> Vec<Fault> {
    edit.new_faults(breakages)
}

fn breakages<'a>(side: &Side<'_, 'a>) -> Option<Flaws<'a>> {
    let spec = side.spec()?;
    let mut flaws = read_only_files(spec).within_config();
    for (index, arguments) in spec.kernel_arguments.items().enumerate() {
        // The operator splits each entry into words.
        if arguments.as_str().is_some_and(|text| text.split(' ').any(|word| word == NO_IPV6)) {
            let start = flaws.mark();
            let problem =
                format!("has {NO_IPV6}, and the cluster's network cannot start without IPv6");
            flaws.add("", None, &problem, "Remove it; turn IPv6 off on an interface with NMState.");
            flaws.within_entry(start, index, None);
            flaws.within_field(start, "kernelArguments");
        }
    }
    // A rendered config only repeats what one of its sources has.
    (flaws.is_empty() || !side.is_rendered()).then_some(flaws)
}

fn read_only_files<'a>(spec: &Spec<'a>) -> Flaws<'a> {
    let mut flaws = Flaws::default();
    for (index, file) in spec.ignition.tree().records(&["storage", "files"]) {
        let Some(path @ Value::Text(text)) = file.get("path") else { continue };
        if text.strip_prefix("/usr/").is_some_and(|inner| !inner.starts_with("local/")) {
            let start = flaws.mark();
            let problem = "is under the read-only /usr, so each node would degrade";
            flaws.add("path", Some(path), problem, "Put it under /usr/local, /etc or /var.");
            flaws.within_entry(start, index, Some(file));
            flaws.within_field(start, "files");
            flaws.within_field(start, "storage");
        }
    }
    flaws
}
