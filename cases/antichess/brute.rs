//! Plays out the whole game tree square by square: plain minimax that prunes nothing, and only
//! remembers the positions that it has finished.

use std::collections::HashMap;
use std::error::Error;
use std::io::Read;
use std::process::ExitCode;

const MAX_INPUT_BYTES: u64 = 1 << 20;
const DIRECTIONS: [(i32, i32); 8] = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

/// A column and a row, from 1 to 8.
pub type Square = (i32, i32);

fn on_board((column, row): Square) -> bool {
    (1..=8).contains(&column) && (1..=8).contains(&row)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Board {
    /// The row of each column's pawn, or 0.
    pawn: [u8; 8],
    queen: Square,
}

impl Board {
    fn has_pawn(&self, square: Square) -> bool {
        on_board(square) && i32::from(self.pawn[square.0 as usize - 1]) == square.1
    }

    fn is_empty(&self, square: Square) -> bool {
        on_board(square) && !self.has_pawn(square) && square != self.queen
    }

    fn with_pawn(mut self, square: Square, present: bool) -> Board {
        self.pawn[square.0 as usize - 1] = if present { square.1 as u8 } else { 0 };
        self
    }
}

/// The pawns that are captured from here on, when White is to move and wants the most.
fn white_turn(board: Board, known: &mut HashMap<Board, i32>) -> i32 {
    let (column, row) = board.queen;
    if board.has_pawn((column - 1, row - 1)) || board.has_pawn((column + 1, row - 1)) {
        return 0;
    }
    if let Some(&most) = known.get(&board) {
        return most;
    }
    let mut most = 0;
    for column in 1..=8 {
        for row in (1..=8).filter(|&row| board.has_pawn((column, row))) {
            let longest_step = if row == 2 { 2 } else { 1 };
            for to in (row + 1..=row + longest_step).take_while(|&to| board.is_empty((column, to))) {
                let next = board.with_pawn((column, row), false).with_pawn((column, to), true);
                most = most.max(black_turn(next, known));
            }
        }
    }
    known.insert(board, most);
    most
}

/// The same, when Black is to move and wants the fewest.
fn black_turn(board: Board, known: &mut HashMap<Board, i32>) -> i32 {
    let outcomes = DIRECTIONS.iter().filter_map(|&(across, along)| {
        let mut square = (board.queen.0 + across, board.queen.1 + along);
        while board.is_empty(square) {
            square = (square.0 + across, square.1 + along);
        }
        board
            .has_pawn(square)
            .then(|| 1 + white_turn(Board { queen: square, ..board.with_pawn(square, false) }, known))
    });
    outcomes.min().unwrap_or(0)
}

pub fn minimax(pawns: &[Square], queen: Square) -> i32 {
    let empty = Board { pawn: [0; 8], queen };
    white_turn(pawns.iter().fold(empty, |board, &pawn| board.with_pawn(pawn, true)), &mut HashMap::new())
}

fn square(name: &str) -> Option<Square> {
    let &[column, row] = name.as_bytes() else { return None };
    Some((i32::from(column) - i32::from(b'a') + 1, i32::from(row) - i32::from(b'0'))).filter(|&s| on_board(s))
}

/// Reads either form of the input. Checking its punctuation is left to the validator.
fn parse(text: &str) -> Option<(Vec<Square>, Square)> {
    let words = |text: &str| -> Vec<String> {
        text.replace(['\u{feff}', '{', '}', '"', ','], " ").split_whitespace().map(String::from).collect()
    };
    let mut names = words(text);
    let count = match text.split_once('}') {
        Some((list, _)) => words(list).len(),
        None if names.is_empty() => return None,
        None => names.remove(0).parse().ok()?,
    };
    let mut pawns = names.iter().map(|name| square(name)).collect::<Option<Vec<Square>>>()?;
    let queen = pawns.pop()?;
    let alone = |column: i32| pawns.iter().filter(|pawn| pawn.0 == column).count() == 1;
    let legal = pawns.iter().all(|&pawn| (2..=7).contains(&pawn.1) && alone(pawn.0) && pawn != queen);
    (legal && count > 0 && count == pawns.len()).then_some((pawns, queen))
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut text = String::new();
    if std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_INPUT_BYTES {
        return Err("the input is over 1 MiB".into());
    }
    let (pawns, queen) = parse(&text).ok_or("the input is not a legal position; the validator says why")?;
    println!("{}", minimax(&pawns, queen));
    Ok(())
}

fn main() -> ExitCode {
    if let Err(cause) = run() {
        eprintln!("brute: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
