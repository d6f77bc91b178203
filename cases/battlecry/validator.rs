//! Exits 0 if the input keeps to the constraints, and otherwise 3 with the cause on stderr.

use std::io::Read;
use std::process::ExitCode;

const MAX_TESTS: usize = 20;
const MAX_SIDE: usize = 100_000;
const MAX_INPUT_BYTES: u64 = 1 << 20;

fn number(token: &str, name: &str, max: usize) -> Result<usize, String> {
    token.parse().ok().filter(|number| (1..=max).contains(number)).ok_or_else(|| {
        let shown: String = token.chars().take(24).collect();
        format!("{name} must be an integer from 1 to {max}, found {shown:?}")
    })
}

fn validate(text: &str) -> Result<(), String> {
    let tokens: Vec<&str> = text.split_whitespace().collect();
    let (first, sides) = tokens.split_first().ok_or("the input is empty")?;
    let tests = number(first, "T", MAX_TESTS)?;
    for (index, side) in sides.iter().enumerate() {
        number(side, &format!("N of case {}", index + 1), MAX_SIDE)?;
    }
    if sides.len() != tests {
        return Err(format!("T is {tests}, but the number of cases is {}", sides.len()));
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
