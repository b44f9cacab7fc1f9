//! A plan for a terminal.

use anstyle::Style;
use statusguard_offline::{Plan, PoolPlan};
use textwrap::core::display_width;

use super::section::{Row, Section, sections};
use super::{bar, outline};
use crate::output::layout::{WIDTH, wrapped};
use crate::output::text::diagnostic;
use crate::output::{BOLD, YELLOW, printable, styled};

const ROW_INDENT: &str = "    ";
const CONTINUED_INDENT: &str = "      ";
const GAP: usize = 2;

pub fn text(plan: &Plan) -> String {
    let mut parts = Vec::new();
    let (warnings, more) = outline::warned(plan);
    let warnings =
        warnings.into_iter().map(diagnostic).chain([paragraphs(YELLOW, more.as_slice())]);
    parts.extend(plan.denials().map(diagnostic));
    if let Some(change) = &plan.change {
        parts.push(paragraphs(BOLD, &change.summary));
        parts.push(paragraphs(YELLOW, &outline::unjudged(plan)));
        parts.extend(warnings);
        parts.push(paragraphs(YELLOW, &change.warnings));
        parts.extend(change.sparing_policy.iter().map(|policy| {
            format!(
                "{}\n{}",
                wrapped("", "  ", outline::HOW_TO_SPARE),
                textwrap::indent(policy, ROW_INDENT)
            )
        }));
    } else {
        parts.extend(warnings);
    }
    parts.extend(plan.update.iter().map(|u| paragraphs(YELLOW, &[outline::cluster_update(u)])));
    parts.extend(outline::pools(plan).map(pool));
    parts.extend(outline::schedule(plan).map(|(heading, sentences)| {
        let lines = sentences.iter().map(|it| wrapped("  ", "    ", &printable(it)));
        format!("{}\n{}", styled(BOLD, heading), String::from_iter(lines))
    }));
    parts.push(paragraphs(YELLOW, &outline::warnings(plan)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn paragraphs(style: Style, texts: &[String]) -> String {
    let paragraph = |text: &String| styled(style, wrapped("", "  ", &printable(text)).trim_end());
    texts.iter().map(|text| paragraph(text) + "\n").collect()
}

fn pool(pool: &PoolPlan) -> String {
    let (name, headline) = (styled(BOLD, printable(&pool.name)), outline::headline(pool));
    let (state, detail) = (styled(headline.style, headline.state), printable(&headline.detail));
    let line = format!("{name}  {state}{detail}");
    let mut text = match headline.pace {
        Some(pace) if display_width(&format!("{line}, {pace}")) > WIDTH => {
            wrapped("", "  ", &format!("{line},\n{pace}"))
        }
        Some(pace) => wrapped("", "  ", &format!("{line}, {pace}")),
        None => wrapped("", "  ", &line),
    };
    if pool.change.is_none() {
        text.extend(bar::progress(pool));
    }
    text.extend(outline::pool_notes(pool).iter().map(|note| wrapped("  ", "  ", &printable(note))));
    text.extend(sections(pool).iter().map(table));
    text
}

/// Every column but the last is padded. The last wraps beside them, or below if it has no room.
fn table(section: &Section) -> String {
    let last = section.columns.len() - 1;
    let full_rows = || section.rows.iter().filter(|row| row.cells.len() > last);
    let widths: Vec<usize> = (0..last)
        .map(|at| full_rows().map(|row| width(&row.cells[at])).max().unwrap_or(0).min(WIDTH) + GAP)
        .collect();
    let words = full_rows().flat_map(|row| row.cells[last].split(' '));
    let indent = ROW_INDENT.len() + widths.iter().sum::<usize>();
    let fits_beside = indent + words.map(width).max().unwrap_or(0).max(WIDTH / 3) <= WIDTH;
    let rows = section.rows.iter().map(|row| {
        let (lead, text) = (lead(row, &widths), printable(&row.cells[row.cells.len() - 1]));
        if row.cells.len() == 1 {
            wrapped(ROW_INDENT, ROW_INDENT, &text)
        } else if fits_beside {
            wrapped(&lead, &" ".repeat(indent), &text)
        } else {
            format!("{}\n{}", lead.trim_end(), wrapped(CONTINUED_INDENT, CONTINUED_INDENT, &text))
        }
    });
    format!("\n  {}\n{}", styled(BOLD, section.heading), String::from_iter(rows))
}

/// A row's padded cells.
fn lead(row: &Row, widths: &[usize]) -> String {
    let cells = row.cells.iter().zip(widths).enumerate().map(|(at, (cell, padded))| {
        let style = if at == 0 { row.style } else { Style::new() };
        styled(style, printable(cell)) + &" ".repeat(padded.saturating_sub(width(cell)).max(GAP))
    });
    ROW_INDENT.to_owned() + &String::from_iter(cells)
}

fn width(text: &str) -> usize {
    display_width(&printable(text))
}
