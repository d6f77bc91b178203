//! `T`, then for each test `n m` and `m` lines `from to weight`.

fn main() {
    let mut lines = std::io::stdin().lines();
    let mut row = |length: usize| {
        let row: Vec<usize> = lines.next().unwrap().unwrap().split(' ').map(|t| t.parse().unwrap()).collect();
        assert!(row.len() == length && row[0] >= 1 && row.iter().all(|&value| value <= 100));
        row
    };
    for _ in 0..row(1)[0] {
        let header = row(2);
        for _ in 0..header[1] {
            let edge = row(3);
            assert!(edge[0].max(edge[1]) <= header[0] && !edge.contains(&0));
        }
    }
    assert!(lines.next().is_none());
}
