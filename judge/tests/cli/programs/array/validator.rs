//! A line with `n`, from 1 to 200, and a line of `n` numbers from 1 to 10^9.

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let (count, values) = input.strip_suffix('\n').unwrap().split_once('\n').unwrap();
    let values: Vec<u32> = values.split(' ').map(|token| token.parse().unwrap()).collect();
    assert!(values.len() == count.parse().unwrap() && values.len() <= 200);
    assert!(values.iter().all(|value| (1..=1_000_000_000).contains(value)));
}
