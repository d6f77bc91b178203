//! Counts the checkmates by playing the rules on the real board.
//!
//! `brute` visits every placement of the kings and pairs up the rook squares by what they attack, which
//! takes it past the N at which the count outgrows 32 bits. `brute --plain` takes no shortcut: it sets up
//! every placement of the four pieces and tries every move of the black king.

use std::error::Error;
use std::io::Read;
use std::process::ExitCode;

const MODULUS: u64 = 7_340_033;
const MAX_SIDE: i32 = 200;
const MAX_PLAIN_SIDE: i32 = 20;
const MAX_TESTS: usize = 20;
const MAX_INPUT_BYTES: u64 = 1 << 20;

// ---- The rules ----

/// A file and a rank, from 0.
type Square = (i32, i32);

fn board(side: i32) -> Vec<Square> {
    (0..side).flat_map(|file| (0..side).map(move |rank| (file, rank))).collect()
}

/// The number of king steps between two squares.
fn distance(a: Square, b: Square) -> i32 {
    (a.0 - b.0).abs().max((a.1 - b.1).abs())
}

/// The black king's square and those it could step to, less those that the white king guards.
/// The king is mated when a rook attacks each of them.
fn refuges(side: i32, black_king: Square, white_king: Square) -> Vec<Square> {
    let beside = |line: i32| (line - 1).max(0)..(line + 2).min(side);
    beside(black_king.0)
        .flat_map(|file| beside(black_king.1).map(move |rank| (file, rank)))
        .filter(|&square| distance(square, white_king) > 1)
        .collect()
}

/// A rook does not attack its own square, so the king may take one that nothing else guards. The black
/// king is never a blocker, since it has left its square by the time it reaches another.
fn rook_attacks(rook: Square, target: Square, blockers: &[Square]) -> bool {
    let within = |line: i32, a: i32, b: i32| a.min(b) <= line && line <= a.max(b);
    let in_the_way = |&piece: &Square| {
        piece != target && within(piece.0, rook.0, target.0) && within(piece.1, rook.1, target.1)
    };
    (rook.0 == target.0) != (rook.1 == target.1) && !blockers.iter().any(in_the_way)
}

// ---- Every placement, one at a time ----

fn count_plainly(side: i32) -> u64 {
    let squares = board(side);
    let mut mates = 0;
    for &black_king in &squares {
        for &white_king in squares.iter().filter(|&&square| distance(square, black_king) > 1) {
            let refuges = refuges(side, black_king, white_king);
            let mut free = squares.clone();
            free.retain(|&square| square != black_king && square != white_king);
            for (index, &first) in free.iter().enumerate() {
                for &second in &free[..index] {
                    mates += u64::from(refuges.iter().all(|&refuge| {
                        rook_attacks(first, refuge, &[white_king, second])
                            || rook_attacks(second, refuge, &[white_king, first])
                    }));
                }
            }
        }
    }
    mates
}

// ---- Every placement of the kings, with the rooks counted in groups ----

fn count(side: i32) -> u64 {
    let squares = board(side);
    let mut mates = 0;
    // Mirror images have as many mates, so the black king keeps to an eighth of the board.
    for &black_king in squares.iter().filter(|&&(file, rank)| rank <= file && 2 * file < side) {
        // Only on the three files and three ranks around the black king can a piece attack or shield a refuge.
        let (lanes, elsewhere): (Vec<Square>, Vec<Square>) = squares
            .iter()
            .partition(|square| (square.0 - black_king.0).abs() <= 1 || (square.1 - black_king.1).abs() <= 1);
        let (guarding, idle): (Vec<Square>, Vec<Square>) =
            elsewhere.iter().partition(|&&square| distance(square, black_king) == 2);

        let pairs = |white_king: &Square| mating_rook_pairs(side, black_king, *white_king, &lanes);
        let active = lanes.iter().chain(&guarding).filter(|&&square| distance(square, black_king) > 1);
        let here = active.map(pairs).sum::<u64>() + idle.first().map_or(0, pairs) * idle.len() as u64;
        mates += here * mirror_images(side, black_king);
    }
    mates
}

fn mirror_images(side: i32, (file, rank): Square) -> u64 {
    let distinct = [2 * file + 1 != side, 2 * rank + 1 != side, file != rank];
    distinct.iter().map(|&differs| if differs { 2 } else { 1 }).product()
}

/// A rook in the other's way attacks the rest of that line itself, so each can be judged alone.
fn mating_rook_pairs(side: i32, black_king: Square, white_king: Square, lanes: &[Square]) -> u64 {
    let refuges = refuges(side, black_king, white_king);
    if refuges.len() > 8 {
        return 0; // A rook attacks at most four squares of a 3 x 3 block.
    }

    // rooks[set] counts the free squares from which a rook attacks just that set of refuges.
    let mut rooks = vec![0u64; 1 << refuges.len()];
    for &rook in lanes.iter().filter(|&&square| square != black_king && square != white_king) {
        let attacked = refuges.iter().map(|&refuge| rook_attacks(rook, refuge, &[white_king]));
        rooks[attacked.fold(0, |set, hit| set << 1 | usize::from(hit))] += 1;
    }
    rooks[0] += (side * side - 2) as u64 - rooks.iter().sum::<u64>();

    let all = rooks.len() - 1;
    let sets: Vec<usize> = (0..=all).filter(|&set| rooks[set] > 0).collect();
    let mut ordered_pairs = 0;
    for &first in &sets {
        for &second in sets.iter().filter(|&&second| first | second == all) {
            ordered_pairs += rooks[first] * (rooks[second] - u64::from(first == second));
        }
    }
    ordered_pairs / 2
}

// ---- Input and output ----

fn read_sides() -> Result<Vec<i32>, Box<dyn Error>> {
    let mut text = String::new();
    if std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_INPUT_BYTES {
        return Err("the input is over 1 MiB".into());
    }
    let tokens = text.trim_start_matches('\u{feff}').split_whitespace();
    let numbers = tokens.map(str::parse).collect::<Result<Vec<i32>, _>>()?;
    match numbers.split_first() {
        Some((&tests, sides)) if (1..=MAX_TESTS).contains(&sides.len()) && tests == sides.len() as i32 => {
            Ok(sides.to_vec())
        }
        _ => Err(format!("expected T from 1 to {MAX_TESTS}, then T values of N").into()),
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let (method, max_side): (fn(i32) -> u64, i32) = match std::env::args().nth(1).as_deref() {
        None => (count, MAX_SIDE),
        Some("--plain") => (count_plainly, MAX_PLAIN_SIDE),
        Some(_) => return Err("usage: brute [--plain] < INPUT".into()),
    };
    let sides = read_sides()?;
    if let Some(side) = sides.iter().find(|&side| !(1..=max_side).contains(side)) {
        return Err(format!("N = {side} is outside 1..={max_side}; count.rs answers larger boards").into());
    }
    for (index, &side) in sides.iter().enumerate() {
        println!("Case {}: {}", index + 1, method(side) % MODULUS);
    }
    Ok(())
}

fn main() -> ExitCode {
    if let Err(cause) = run() {
        eprintln!("brute: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
