//! For each test, the distance from the first vertex to the last in an undirected graph, or -1.

const FAR: usize = 1_000_000;

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut tokens = input.split_whitespace().map(|token| token.parse::<usize>().unwrap());
    let mut next = || tokens.next().unwrap();
    let mut edges = Vec::new();
    for _ in 0..next() {
        let (count, edge_count) = (next(), next());
        edges.clear();
        for _ in 0..edge_count {
            let (from, to, weight) = (next(), next(), next());
            edges.extend([(from, to, weight), (to, from, weight)]);
        }
        let mut distance = [FAR; 101];
        distance[1] = 0;
        for _ in 0..count {
            for &(from, to, weight) in &edges {
                distance[to] = distance[to].min(distance[from] + weight);
            }
        }
        println!("{}", if distance[count] == FAR { -1 } else { distance[count] as i64 });
    }
}
