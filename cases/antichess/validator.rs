//! Exits 0 if the input, in either form, keeps to the constraints, and otherwise 3 with the cause on stderr.

use std::io::Read;
use std::ops::RangeInclusive;
use std::process::ExitCode;

const MAX_PAWNS: usize = 8;
const MAX_INPUT_BYTES: u64 = 1 << 20;

fn excerpt(token: &str) -> String {
    format!("{:?}", token.chars().take(24).collect::<String>())
}

/// The file and rank of a square, which may be in double quotes.
fn square(token: &str, piece: &str, ranks: RangeInclusive<char>) -> Result<(char, char), String> {
    match token.chars().collect::<Vec<char>>()[..] {
        [file @ 'a'..='h', rank] | ['"', file @ 'a'..='h', rank, '"'] if ranks.contains(&rank) => {
            Ok((file, rank))
        }
        _ => Err(format!(
            "{piece} must be on a{} to h{}, found {}",
            ranks.start(),
            ranks.end(),
            excerpt(token)
        )),
    }
}

/// The pawns' tokens, and all those after them.
fn split(text: &str) -> Result<(Vec<&str>, Vec<&str>), String> {
    if let Some(braced) = text.trim_start().strip_prefix('{') {
        let (list, rest) = braced.split_once('}').ok_or("the list of pawns has no closing brace")?;
        let rest = rest.trim_start().strip_prefix(',').unwrap_or(rest);
        let pawns = list.trim().split_terminator(',').map(str::trim).collect();
        return Ok((pawns, rest.split_whitespace().collect()));
    }
    let tokens: Vec<&str> = text.split_whitespace().collect();
    let (first, squares) = tokens.split_first().ok_or("the input is empty")?;
    let count: usize =
        first.parse().map_err(|_| format!("expected '{{' or a number of pawns, found {}", excerpt(first)))?;
    if squares.len() < count {
        return Err(format!("the input ends after {} of {count} pawns", squares.len()));
    }
    Ok((squares[..count].to_vec(), squares[count..].to_vec()))
}

fn validate(text: &str) -> Result<(), String> {
    let (pawns, rest) = split(text)?;
    if !(1..=MAX_PAWNS).contains(&pawns.len()) {
        return Err(format!("there must be 1 to {MAX_PAWNS} pawns, found {}", pawns.len()));
    }
    let [queen] = rest[..] else {
        return Err(format!(
            "expected the queen's square alone after the pawns, found {} tokens",
            rest.len()
        ));
    };
    let queen = square(queen, "the queen", '1'..='8')?;
    let mut files = Vec::new();
    for pawn in pawns {
        let (file, rank) = square(pawn, "a pawn", '2'..='7')?;
        if (file, rank) == queen {
            return Err(format!("a pawn and the queen are both on {file}{rank}"));
        }
        if files.contains(&file) {
            return Err(format!("two pawns are on file {file}"));
        }
        files.push(file);
    }
    Ok(())
}

fn read_input() -> Result<String, String> {
    let mut text = String::new();
    match std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_string(&mut text) {
        Ok(length) if length as u64 > MAX_INPUT_BYTES => Err("the input is over 1 MiB".to_string()),
        Ok(_) => Ok(text),
        Err(cause) => Err(format!("cannot read the input: {cause}")),
    }
}

fn main() -> ExitCode {
    if let Err(cause) = read_input().and_then(|text| validate(text.trim_start_matches('\u{feff}'))) {
        eprintln!("{cause}");
        return ExitCode::from(3);
    }
    ExitCode::SUCCESS
}
