//! Cuts that keep the shape of an input and make its values plainer.

use super::text::{Edits, Text, Token};
use std::ops::Range;

/// Brings a number nearer to zero: alone, and together with its equals, as the bug may need them equal.
pub fn lower_number(text: &Text, index: usize) -> Vec<Edits> {
    let token = &text.tokens[index];
    let Some(value) = token.value.filter(|&value| value != 0) else { return Vec::new() };
    let halving_steps =
        std::iter::successors(Some(value / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
    // Steps of 2 keep the parity.
    let steps = halving_steps.chain([2 * value.signum()]);
    let targets = [0, 1, 2, 3, -value].into_iter().chain(steps.map(|step| value - step));

    let equals: Vec<&Token> =
        text.tokens[index..].iter().filter(|other| other.value == Some(value)).collect();
    let on_the_line = equals.iter().take_while(|other| other.line == token.line).count();
    let mut group_sizes = vec![equals.len(), on_the_line, 1];
    group_sizes.dedup();
    let set = |size: usize, target| equals[..size].iter().map(|token| token.set(target)).collect();
    targets
        .flat_map(|target| group_sizes.iter().map(move |&size| (size, target)))
        .map(|(size, target)| set(size, target))
        .collect()
}

/// Turns the letters of words into the plainest of their kind: `0`, `a`, `A` or `.`.
pub fn blank_letters(text: &Text, bytes: Range<usize>) -> Vec<Edits> {
    let plainest = |byte: &u8| match byte {
        b'0'..=b'9' => b'0',
        b'a'..=b'z' => b'a',
        b'A'..=b'Z' => b'A',
        _ => b'.',
    };
    let first = text.tokens.partition_point(|token| token.span.end <= bytes.start);
    let touched = text.tokens[first..].iter().take_while(|token| token.span.start < bytes.end);
    let spans: Vec<Range<usize>> = touched
        .filter(|token| token.value.is_none())
        .map(|token| token.span.start.max(bytes.start)..token.span.end.min(bytes.end))
        .collect();
    if spans.is_empty() {
        return Vec::new();
    }
    let mut candidates = vec![
        spans
            .iter()
            .map(|span| (span.clone(), text.bytes[span.clone()].iter().map(plainest).collect()))
            .collect(),
    ];
    // A letter that must differ from its neighbour can still become the second plainest.
    if bytes.len() == 1 && text.bytes[bytes.start].is_ascii_alphanumeric() {
        let plain = plainest(&text.bytes[bytes.start]);
        candidates.extend([1, 2].map(|step| vec![(bytes.clone(), vec![plain + step])]));
    }
    candidates
}
