//! Cuts that keep the shape of an input and make its values plainer.

use super::text::{Edits, Text, Token};
use std::ops::Range;

/// Sets a number to each of the targets: alone, and with its equals, as the bug may need them equal.
pub fn set_number(text: &Text, index: usize, targets: &[i128]) -> Vec<Edits> {
    let token = &text.tokens[index];
    let equals: Vec<&Token> =
        text.tokens[index..].iter().filter(|other| other.value == token.value).collect();
    let on_the_line = equals.iter().take_while(|other| other.line == token.line).count();
    let mut group_sizes = vec![equals.len(), on_the_line, 1];
    group_sizes.dedup();
    let set = |size: usize, target| equals[..size].iter().map(|token| token.set(target)).collect();
    targets.iter().flat_map(|&target| group_sizes.iter().map(move |&size| set(size, target))).collect()
}

pub fn plainest_numbers(text: &Text, index: usize) -> Vec<Edits> {
    text.tokens[index].value.map(|value| set_number(text, index, &[0, 1, 2, 3, -value])).unwrap_or_default()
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
    if spans.iter().flat_map(|span| &text.bytes[span.clone()]).all(|byte| *byte == plainest(byte)) {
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
