//! Three to five tests, each `n m` and `m` weighted edges, with at least 8 vertices.

fn main() {
    let arguments: Vec<u64> = std::env::args().skip(1).map(|text| text.parse().unwrap()).collect();
    let mut state = arguments[0];
    let mut up_to = |bound: u64| {
        state = state.wrapping_mul(2_862_933_555_777_941_757).wrapping_add(3_037_000_493);
        1 + (state >> 33) % bound
    };
    let tests = 2 + up_to(3);
    println!("{tests}");
    for _ in 0..tests {
        let vertices = 7 + up_to(1 + arguments[1] / 4);
        let edges = vertices + up_to(vertices);
        println!("{vertices} {edges}");
        for _ in 0..edges {
            println!("{} {} {}", up_to(vertices), up_to(vertices), up_to(100));
        }
    }
}
