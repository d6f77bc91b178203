//! The length of a shortest Chess Squad March plan, by breadth-first search over whole positions.
//!
//! Usage: `exhaustive RANGE < MAP`, with the map as plain lines of digits and RANGE in place of the king's
//! 8 squares. Prints the length, or `impossible`. It is the reference that bound.rs is tested against, so
//! it prunes nothing and shares no code with it, and it only suits a few pieces in a small walled area.

use std::collections::HashSet;
use std::process::ExitCode;

const MAX_POSITIONS: usize = 5_000_000;

type Cell = (i32, i32);

struct Puzzle {
    floor: HashSet<Cell>,
    range: i32,
    /// Each piece's digit, the king's first. A position lists their cells in the same order.
    kinds: Vec<char>,
}

impl Puzzle {
    fn is_legal(&self, position: &[Cell], piece: usize, to: Cell) -> bool {
        let from = position[piece];
        let (down, right) = (to.0 - from.0, to.1 - from.1);
        let (short, long) = (down.abs().min(right.abs()), down.abs().max(right.abs()));
        let is_empty = |cell: Cell| self.floor.contains(&cell) && !position.contains(&cell);
        let is_clear =
            || (1..long).all(|i| is_empty((from.0 + i * down.signum(), from.1 + i * right.signum())));
        let can_go = match self.kinds[piece] {
            '2' => (short, long) == (0, 1),
            '3' => (short, long) == (1, 2),
            '4' => short == long && is_clear(),
            '5' => short == 0 && is_clear(),
            '6' => (short == 0 || short == long) && is_clear(),
            _ => long == 1,
        };
        can_go && is_empty(to)
    }

    fn is_together(&self, position: &[Cell]) -> bool {
        let king = position[0];
        position.iter().all(|cell| (cell.0 - king.0).abs().max((cell.1 - king.1).abs()) <= self.range)
    }

    fn shortest(&self, start: Vec<Cell>, goal: &[Cell]) -> Result<Option<usize>, &'static str> {
        let floor: Vec<Cell> = self.floor.iter().copied().collect();
        let mut seen = HashSet::from([start.clone()]);
        let mut level = vec![start];
        let mut length = 0;
        while !seen.contains(goal) {
            if level.is_empty() {
                return Ok(None);
            }
            for position in std::mem::take(&mut level) {
                for piece in 0..position.len() {
                    for &to in floor.iter().filter(|&&to| self.is_legal(&position, piece, to)) {
                        let mut next = position.clone();
                        next[piece] = to;
                        if self.is_together(&next) && seen.insert(next.clone()) {
                            level.push(next);
                        }
                    }
                }
                if seen.len() > MAX_POSITIONS {
                    return Err("stdin: the map has too many positions to search");
                }
            }
            length += 1;
        }
        Ok(Some(length))
    }
}

fn solve() -> Result<Option<usize>, &'static str> {
    let range =
        std::env::args().nth(1).and_then(|word| word.parse().ok()).ok_or("usage: exhaustive RANGE < MAP")?;
    let text = std::io::read_to_string(std::io::stdin()).map_err(|_| "stdin: not readable as text")?;
    let mut cells = Vec::new();
    for (row, line) in (0..).zip(text.split_whitespace()) {
        cells.extend((0..).zip(line.chars()).map(|(column, digit)| (digit, (row, column))));
    }
    if cells.iter().any(|(digit, _)| !('0'..='8').contains(digit)) {
        return Err("stdin: the map must be plain lines of the digits 0 to 8");
    }
    let holding =
        |digits: &str| cells.iter().copied().filter(|cell| digits.contains(cell.0)).collect::<Vec<_>>();
    let (&[king], &[(_, target)]) = (&holding("7")[..], &holding("8")[..]) else {
        return Err("stdin: the map needs one king and one goal");
    };
    let (kinds, start): (Vec<char>, Vec<Cell>) = [king].into_iter().chain(holding("23456")).unzip();
    let shift = (target.0 - start[0].0, target.1 - start[0].1);
    let goal: Vec<Cell> = start.iter().map(|cell| (cell.0 + shift.0, cell.1 + shift.1)).collect();
    let floor = holding("02345678").into_iter().map(|(_, cell)| cell).collect();
    Puzzle { floor, range, kinds }.shortest(start, &goal)
}

fn main() -> ExitCode {
    match solve() {
        Ok(Some(length)) => println!("{length}"),
        Ok(None) => println!("impossible"),
        Err(cause) => {
            eprintln!("{cause}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
