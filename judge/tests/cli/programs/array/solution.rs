//! Prints the sum, the largest sum of neighbours (0 if there are none) and the number of inversions.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let values: Vec<i64> = input.split_whitespace().skip(1).map(|token| token.parse().unwrap()).collect();
    let count = values.len();
    let sum: i64 = values.iter().sum();
    let best_pair = (1..count).map(|index| values[index - 1] + values[index]).max().unwrap_or(0);
    let mut inversions = 0;
    for (index, later) in values.iter().enumerate() {
        inversions += values[..index].iter().filter(|earlier| *earlier > later).count();
    }
    println!("{sum} {best_pair} {inversions}");
}
