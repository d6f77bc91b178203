//! `gen SEED SIZE` prints a position, in either form of the input: one pawn at SIZE 1, up to eight at 100.

use std::process::ExitCode;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: u64, high: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (mixed ^ (mixed >> 31)) % (high - low + 1)
    }
}

fn name(file: u64, rank: u64) -> String {
    format!("{}{rank}", char::from(b'a' + file as u8))
}

/// A legal position with this many pawns: their squares, and the queen's.
pub fn position(random: &mut Random, pawns: u64) -> (Vec<String>, String) {
    // Pawns that stand low and close together give the long games, so the top rank varies too.
    let top_rank = random.between(2, 9).min(7);
    let mut files: Vec<u64> = (0..8).collect();
    let white: Vec<String> = (0..pawns)
        .map(|placed| name(files.remove(random.between(0, 7 - placed) as usize), random.between(2, top_rank)))
        .collect();
    loop {
        let black = name(random.between(0, 7), random.between(1, 8));
        if !white.contains(&black) {
            return (white, black);
        }
    }
}

fn print_input(random: &mut Random, size: u64) {
    let most = (8 * size).div_ceil(100);
    let pawns = random.between(most.div_ceil(2), most);
    let (white, black) = position(random, pawns);
    if random.between(0, 1) == 0 {
        println!("{{\"{}\"}}\n\"{black}\"", white.join("\",\""));
    } else {
        println!("{pawns}\n{}\n{black}", white.join(" "));
    }
}

fn main() -> ExitCode {
    let arguments: Vec<Option<u64>> = std::env::args().skip(1).map(|word| word.parse().ok()).collect();
    let [Some(seed), Some(size @ 1..=100)] = arguments[..] else {
        eprintln!("usage: gen SEED SIZE, with SIZE from 1 to 100");
        return ExitCode::from(2);
    };
    print_input(&mut Random(seed), size);
    ExitCode::SUCCESS
}
