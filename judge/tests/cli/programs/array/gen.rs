//! `n`, then at least 20 numbers from 1 to 10^9. Some seeds draw from a narrow range, so values repeat.

fn main() {
    let arguments: Vec<u64> = std::env::args().skip(1).map(|text| text.parse().unwrap()).collect();
    let mut state = arguments[0];
    let mut below = |bound: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % bound
    };
    let count = 20 + below(arguments[1]);
    let largest = if arguments[0].is_multiple_of(2) { 100 } else { 1_000_000_000 };
    let values: Vec<String> = (0..count).map(|_| (1 + below(largest)).to_string()).collect();
    println!("{count}\n{}", values.join(" "));
}
