//! `gen SEED SIZE` prints an input whose N are at most SIZE, and whose largest N is near it.

use std::process::ExitCode;

const MAX_TESTS: u64 = 20;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn between(&mut self, low: u64, high: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (mixed ^ (mixed >> 31)) % (high - low + 1)
    }
}

fn print_input(random: &mut Random, size: u64) {
    // Half of the inputs hold one test, the easiest kind of failure to read.
    let tests = if random.between(0, 1) == 0 { 1 } else { random.between(1, size.min(MAX_TESTS)) };
    // The brute force takes about N^3 steps, so one board is large and the others are small.
    let large = random.between(1, tests);
    println!("{tests}");
    for test in 1..=tests {
        let (low, high) = if test == large { (size - size / 3, size) } else { (1, size.min(25)) };
        println!("{}", random.between(low, high));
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
