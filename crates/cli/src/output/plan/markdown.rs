//! A plan for a comment on a pull request.

use statusguard_offline::{Diagnostic, Plan, PoolPlan};

use super::outline;
use super::section::{Section, sections};
use crate::output::comment::{Comment, escaped};
use crate::output::{counted, title};

const OVERVIEW: [&str; 3] = ["pool", "nodes", "state"];

pub fn markdown(plan: &Plan) -> String {
    let mut comment = Comment::default();
    add_markdown(&mut comment, plan);
    comment.finish()
}

pub fn add_markdown(comment: &mut Comment, plan: &Plan) {
    let mut warnings = Vec::new();
    if !plan.errors.is_empty() {
        // The causes go to standard error, because they can quote the input.
        let errors = counted(plan.errors.len(), "error");
        comment.add("sentence", &format!("**This plan is incomplete: its input has {errors}.**"));
    }
    plan.denials()
        .map(finding)
        .for_each(|it| comment.add("denial", &format!("**Denied:** {}", escaped(&it))));
    let (warned, more) = outline::warned(plan);
    warnings.extend(warned.into_iter().map(finding).chain(more));
    if let Some(change) = &plan.change {
        change.summary.iter().for_each(|line| comment.add("sentence", &escaped(line)));
        outline::unjudged(plan).iter().for_each(|line| comment.add("sentence", &escaped(line)));
        warnings.extend(change.warnings.iter().cloned());
    }
    warnings.extend(plan.update.iter().map(outline::cluster_update));
    warnings.extend(outline::warnings(plan));
    for warning in warnings {
        comment.add("warning", &format!("> Warning: {}", escaped(&warning)));
    }
    if let Some(policy) = plan.change.as_ref().and_then(|change| change.sparing_policy.as_ref()) {
        comment
            .add("piece of advice", &format!("{}\n\n```yaml\n{policy}```", outline::HOW_TO_SPARE));
    }
    let rows = outline::pools(plan).map(|pool| row(&OVERVIEW, &overview(pool)));
    comment.add_table("row", &head(&OVERVIEW), rows);
    if let Some((heading, sentences)) = outline::schedule(plan) {
        let rows = sentences.into_iter().map(|sentence| row(&[heading], &[sentence]));
        comment.add_table("sentence", &head(&[heading]), rows);
    }
    outline::pools(plan).filter_map(details).for_each(|it| comment.add("folded section", &it));
}

fn finding(Diagnostic { finding, subject, .. }: &Diagnostic) -> String {
    format!("{} at {}:{}: {finding}", title(subject), subject.file, subject.line)
}

fn overview(pool: &PoolPlan) -> Vec<String> {
    let nodes = match (&pool.change, &pool.status) {
        _ if outline::is_uncounted(pool) => String::new(),
        (Some(change), _) => change.machine_count.to_string(),
        (None, Some(status)) => status.counts.machines.to_string(),
        (None, None) => String::new(),
    };
    let headline = outline::headline(pool);
    let pace = headline.pace.map(|pace| format!(", {pace}")).unwrap_or_default();
    let mut state = vec![format!("{}{}{pace}.", headline.state, headline.detail)];
    state.extend(outline::pool_notes(pool));
    vec![pool.name.clone(), nodes, state.join(" ")]
}

/// A pool's tables, folded away.
fn details(pool: &PoolPlan) -> Option<String> {
    let section = |section: Section| {
        let rows = section.rows.into_iter().map(|row| row.cells);
        format!("**{}**\n\n{}\n\n", section.heading, table(section.columns, rows))
    };
    let tables: String = sections(pool).into_iter().map(section).collect();
    // Between blank lines, the title is markdown and not HTML.
    let title = format!("<summary>\n\nPool {}\n\n</summary>", escaped(&pool.name));
    (!tables.is_empty()).then(|| format!("<details>\n{title}\n\n{tables}</details>"))
}

fn table(columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    rows.fold(head(columns), |table, cells| table + "\n" + &row(columns, &cells))
}

fn head(columns: &[&str]) -> String {
    format!("| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()))
}

fn row(columns: &[&str], cells: &[String]) -> String {
    let mut cells: Vec<_> = cells.iter().map(|cell| escaped(cell)).collect();
    cells.resize(columns.len(), String::new());
    format!("| {} |", cells.join(" | "))
}
