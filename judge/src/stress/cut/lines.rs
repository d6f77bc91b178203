//! Cuts that drop whole lines, and lower the count that announced them.

use super::text::{Edits, Text, Token};
use std::cmp::Reverse;
use std::ops::Range;

const MOST_COUNTS: usize = 8;
/// One counted thing may take up to this many lines, as a test of `n` and an array takes two.
const MOST_LINES_EACH: usize = 4;

/// The numbers most likely to count the lines that end at `lines.end`.
fn likely_counts(text: &Text, lines: &Range<usize>) -> Vec<(usize, i128)> {
    let total = text.lines.len() as i128;
    let fits = |(token, value): &(&Token, i128)| *value <= total - token.line as i128;
    let mut counts: Vec<_> = text.counts_before(lines.start).filter(fits).collect();
    counts.sort_by_key(|&(token, value)| {
        let reaches = token.line as i128 + value + 2 >= lines.end as i128;
        let unlike_data = text.line(token.line).len() != text.line(token.line + 1).len();
        Reverse((token.line < 2, reaches && unlike_data, reaches, value))
    });
    let index = |token: &Token| text.tokens.partition_point(|other| other.span.start < token.span.start);
    counts.into_iter().take(MOST_COUNTS).map(|(token, value)| (index(token), value)).collect()
}

/// Drops the lines, with each likely count lowered by each of the `amounts`.
fn with_counts_lowered(text: &Text, lines: Range<usize>, amounts: &[usize]) -> Vec<Edits> {
    let counts = likely_counts(text, &lines);
    let lowered = amounts
        .iter()
        .flat_map(|&amount| counts.iter().map(move |&(index, value)| (index, value - amount as i128)));
    let dropped = text.without_lines(lines);
    lowered
        .filter(|&(_, value)| value >= 0)
        .map(|(index, value)| vec![text.tokens[index].set(value), dropped.clone()])
        .collect()
}

pub fn drop_lines(text: &Text, lines: Range<usize>) -> Vec<Edits> {
    let sizes = (1..=MOST_LINES_EACH).filter(|&each| lines.len().is_multiple_of(each));
    let amounts: Vec<usize> = sizes.map(|each| lines.len() / each).collect();
    let mut candidates = with_counts_lowered(text, lines.clone(), &amounts);
    candidates.push(vec![text.without_lines(lines)]);
    candidates
}

/// Drops one test of several: a header, and about as many lines as the header announces.
pub fn drop_announced_block(text: &Text, header: usize) -> Vec<Edits> {
    let values = text.line(header).iter().take(3).filter_map(|token| u32::try_from(token.value?).ok());
    let mut announced: Vec<usize> = values.map(|value| value as usize).collect();
    announced.push(announced.iter().sum());
    let lengths = announced.into_iter().flat_map(|lines| lines..=lines + 3);
    let blocks = lengths.filter(|&length| length > 1 && header + length <= text.lines.len());
    blocks.flat_map(|length| with_counts_lowered(text, header..header + length, &[1])).collect()
}
