//! Counts the checkmates for any N without the solution's polynomial, to give large cases their answers.
//!
//! Deleting the empty files and ranks that are over two steps from the black king leaves one of finitely
//! many small positions. Each is played once, and weighted by the ways to put the empty lines back.
//! The input is the problem's, except that T may be as large as 100000.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{BufWriter, Read, Write};
use std::process::ExitCode;

const MODULUS: u128 = 7_340_033;
const MAX_SIDE: u32 = 100_000;
const MAX_INPUT_BYTES: u64 = 1 << 20;

// ---- One axis ----

/// Lines this close to the black king's form its window, and are kept even when empty.
const REACH: i32 = 2;

/// The number of ways to stretch a pattern to N lines, as a function of N.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stretch {
    /// The window is cut short by both edges, so it is the whole board.
    Rigid { side: u32 },
    /// Any `chosen` places out of N - `fixed`.
    Choose { fixed: u32, chosen: u32 },
}

impl Stretch {
    fn ways(self, n: u32) -> u128 {
        match self {
            Stretch::Rigid { side } => u128::from(n == side),
            Stretch::Choose { fixed, chosen } if n < fixed + chosen => 0,
            Stretch::Choose { fixed, chosen } => (0..chosen)
                .fold(1, |ways, taken| ways * u128::from(n - fixed - taken) / u128::from(taken + 1)),
        }
    }
}

/// The files (or the ranks) of a position whose far empty lines are deleted. The black king is on line 0.
struct Pattern {
    /// The window is the lines `-before..=after`; a side shorter than `REACH` ends at the board's edge.
    before: i32,
    after: i32,
    /// The lines of the white king and the two rooks.
    lines: [i32; 3],
    stretch: Stretch,
}

impl Pattern {
    /// `None` if a piece is off the board or a far line is left empty.
    fn new(before: i32, after: i32, lines: [i32; 3]) -> Option<Pattern> {
        let mut far_lines = 0;
        for (direction, room) in [(-1, before), (1, after)] {
            let last = lines.iter().map(|line| line * direction).fold(room, i32::max);
            let packed = (room + 1..=last).all(|step| room == REACH && lines.contains(&(step * direction)));
            if !packed {
                return None;
            }
            far_lines += (last - room) as u32;
        }
        let width = (before + 1 + after) as u32;
        let stretch = match (before == REACH, after == REACH) {
            (false, false) => Stretch::Rigid { side: width },
            // The window slides too: shrunk to a single line, it is one more place to choose.
            (true, true) => Stretch::Choose { fixed: width - 1, chosen: far_lines + 1 },
            _ => Stretch::Choose { fixed: width, chosen: far_lines },
        };
        Some(Pattern { before, after, lines, stretch })
    }

    fn king_steps(&self) -> std::ops::RangeInclusive<i32> {
        -self.before.min(1)..=self.after.min(1)
    }
}

fn patterns() -> Vec<Pattern> {
    let span = || -REACH - 3..=REACH + 3;
    let mut found = Vec::new();
    for lines in span().flat_map(|a| span().flat_map(move |b| span().map(move |c| [a, b, c]))) {
        for before in 0..=REACH {
            found.extend((0..=REACH).filter_map(|after| Pattern::new(before, after, lines)));
        }
    }
    found
}

// ---- The rules, on a pair of patterns ----

type Square = (i32, i32);

fn slides_to(from: Square, target: Square, occupied: &[Square]) -> bool {
    if from == target || (from.0 != target.0 && from.1 != target.1) {
        return false;
    }
    let next = (from.0 + (target.0 - from.0).signum(), from.1 + (target.1 - from.1).signum());
    next == target || (!occupied.contains(&next) && slides_to(next, target, occupied))
}

fn is_checkmate(files: &Pattern, ranks: &Pattern) -> bool {
    let white = [0, 1, 2].map(|piece| (files.lines[piece], ranks.lines[piece]));
    let [king, first, second] = white;
    let by_king = |square: Square| (square.0 - king.0).abs() <= 1 && (square.1 - king.1).abs() <= 1;
    let by_rook = |square: Square| slides_to(first, square, &white) || slides_to(second, square, &white);

    // Ordering the rooks counts each pair of squares once.
    let legal = first < second && first != king && second != king && !white.contains(&(0, 0));
    let mut steps = files.king_steps().flat_map(|file| ranks.king_steps().map(move |rank| (file, rank)));
    legal && !by_king((0, 0)) && by_rook((0, 0)) && steps.all(|square| by_king(square) || by_rook(square))
}

/// The number of small mates, by how their files and their ranks stretch.
fn small_mates() -> BTreeMap<(Stretch, Stretch), u128> {
    let patterns = patterns();
    let mut mates = BTreeMap::new();
    for files in &patterns {
        for ranks in patterns.iter().filter(|ranks| is_checkmate(files, ranks)) {
            *mates.entry((files.stretch, ranks.stretch)).or_default() += 1;
        }
    }
    mates
}

// ---- Input and output ----

fn run() -> Result<(), Box<dyn Error>> {
    let mut text = String::new();
    if std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_INPUT_BYTES {
        return Err("the input is over 1 MiB".into());
    }
    let tokens = text.trim_start_matches('\u{feff}').split_whitespace();
    let numbers = tokens.map(str::parse).collect::<Result<Vec<u32>, _>>()?;
    let in_range = numbers.iter().all(|number| (1..=MAX_SIDE).contains(number));
    let sides = match numbers.split_first() {
        Some((&tests, sides)) if in_range && tests as usize == sides.len() => sides,
        _ => return Err(format!("expected T, then T values of N, all from 1 to {MAX_SIDE}").into()),
    };

    let mates = small_mates();
    let mut out = BufWriter::new(std::io::stdout().lock());
    for (index, &n) in sides.iter().enumerate() {
        let total: u128 = mates.iter().map(|((files, ranks), &k)| k * files.ways(n) * ranks.ways(n)).sum();
        writeln!(out, "Case {}: {}", index + 1, total % MODULUS)?;
    }
    Ok(out.flush()?)
}

fn main() -> ExitCode {
    if let Err(cause) = run() {
        eprintln!("count: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
