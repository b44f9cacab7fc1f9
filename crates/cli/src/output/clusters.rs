//! A report with a part for each cluster. Clusters whose parts read the same share one.

use statusguard_offline::{Plan, Report};

use super::comment::Comment;
use super::comment::escaped;
use super::layout::wrapped;
use super::plan;
use super::{BOLD, CYAN, printable, styled, text};
use crate::by_cluster::{ByCluster, Cluster, headlines};

/// Each heading, with the first of its clusters and the text that they share.
fn grouped<T>(clusters: &[Cluster<T>], show: impl Fn(&T) -> String) -> Vec<(String, &T, String)> {
    let mut groups = Vec::<(Vec<&str>, &T, String)>::new();
    for Cluster { name, report } in clusters {
        let shown = show(report);
        match groups.iter_mut().find(|(_, _, same)| *same == shown) {
            Some((names, ..)) => names.push(name),
            None => groups.push((vec![name], report, shown)),
        }
    }
    groups.into_iter().map(|(names, report, shown)| (names.join(", "), report, shown)).collect()
}

fn heading(names: &str) -> String {
    styled(CYAN.bold(), wrapped("", "   ", &format!("== {} ==", printable(names))).trim_end())
}

pub fn plan_text(plans: &ByCluster<Plan>) -> String {
    if plans.named().is_empty() {
        return plan::text(&plans.whole);
    }
    let headline =
        |line: &String| styled(BOLD, wrapped("", "  ", &printable(line)).trim_end()) + "\n";
    let parts = grouped(plans.named(), plan::text).into_iter();
    let parts = parts.map(|(names, _, text)| format!("\n{}\n\n{text}", heading(&names)));
    headlines(plans.named()).iter().map(headline).chain(parts).collect()
}

pub fn plan_markdown(plans: &ByCluster<Plan>) -> String {
    if plans.named().is_empty() {
        return plan::markdown(&plans.whole);
    }
    let mut comment = Comment::default();
    for line in headlines(plans.named()) {
        comment.add("sentence", &format!("**{}**", escaped(&line)));
    }
    for (names, plan, _) in grouped(plans.named(), plan::markdown) {
        comment.add("heading", &format!("#### {}", escaped(&names)));
        plan::add_markdown(&mut comment, plan);
    }
    comment.finish()
}

pub fn check_text(reports: &ByCluster<Report>) -> String {
    if reports.named().is_empty() {
        return text::report(&reports.whole);
    }
    let parts =
        grouped(reports.named(), text::findings).into_iter().filter(|(.., text)| !text.is_empty());
    let parts = parts.map(|(names, _, text)| format!("{}\n\n{text}", heading(&names)));
    parts.chain([text::last_line(&reports.whole)]).collect()
}
