//! A lower bound on the number of moves of any legal plan for a Chess Squad March map.
//!
//! Usage: `bound [--quick] [--range N] < MAP`. The bound is the first token printed. An impossible map
//! gets its cause on stderr and exit code 1; bad input gets exit code 2.
//!
//! Deleting followers from a legal plan leaves a legal plan. So a plan whose king makes `detour` more
//! moves than its shortest way costs at least those king moves plus each follower's fewest moves when it
//! is alone with such a king. The bound is the least of these sums over all detours.

use std::collections::VecDeque;
use std::io::Read;
use std::ops::{Add, Sub};
use std::process::ExitCode;

const ROWS: usize = 41;
const COLUMNS: usize = 51;
const CONTEST_RANGE: i16 = 8;
const MAX_INPUT_BYTES: usize = 1 << 20;

/// A number of moves. `NEVER` stands for no way at all, and leaves room for sums.
type Moves = u32;
const NEVER: Moves = 1 << 20;

// ---------- Squares and pieces ----------

/// A row and a column, or a step between two squares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Square(i16, i16);

impl Add for Square {
    type Output = Square;
    fn add(self, step: Square) -> Square {
        Square(self.0 + step.0, self.1 + step.1)
    }
}

impl Sub for Square {
    type Output = Square;
    fn sub(self, step: Square) -> Square {
        Square(self.0 - step.0, self.1 - step.1)
    }
}

impl Square {
    fn index(self) -> usize {
        self.0 as usize * COLUMNS + self.1 as usize
    }
}

/// The four straight steps, then the four diagonal ones.
#[rustfmt::skip]
const STEPS: &[Square] = &[
    Square(0, 1), Square(1, 0), Square(0, -1), Square(-1, 0),
    Square(1, 1), Square(1, -1), Square(-1, 1), Square(-1, -1),
];
#[rustfmt::skip]
const JUMPS: &[Square] = &[
    Square(1, 2), Square(2, 1), Square(-1, 2), Square(-2, 1),
    Square(1, -2), Square(2, -1), Square(-1, -2), Square(-2, -1),
];

#[derive(Clone, Copy)]
struct Piece {
    name: &'static str,
    steps: &'static [Square],
    /// The most steps in one move.
    reach: i16,
    start: Square,
    goal: Square,
}

// ---------- The map ----------

struct Map {
    open: Vec<bool>,
    range: i16,
    king: Piece,
    followers: Vec<Piece>,
}

/// The digits of a map written as lines, with or without separators, or as a JSON matrix.
fn parse_digits(text: &str) -> Result<Vec<u8>, String> {
    let row_ends: &[char] = if text.contains('[') { &[']'] } else { &['\n', '\r'] };
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '[' | '\u{feff}');
    let mut digits = Vec::new();
    for line in text.split(row_ends).filter(|line| !line.chars().all(is_separator)) {
        let row = digits.len() / COLUMNS;
        for symbol in line.chars().filter(|&c| !is_separator(c)) {
            let digit =
                symbol.to_digit(9).ok_or(format!("row {row} holds {symbol:?}, not a digit 0 to 8"))?;
            digits.push(digit as u8);
        }
        let width = digits.len() - row * COLUMNS;
        if width != COLUMNS {
            return Err(format!("row {row} has {width} squares, not {COLUMNS}"));
        }
    }
    match digits.len() / COLUMNS {
        ROWS => Ok(digits),
        rows => Err(format!("the map has {rows} rows, not {ROWS}")),
    }
}

impl Map {
    fn parse(text: &str, range: i16) -> Result<Map, String> {
        let digits = &parse_digits(text)?;
        let holding = |digit: u8| {
            let places = (0..digits.len()).filter(move |&i| digits[i] == digit);
            places.map(|i| Square((i / COLUMNS) as i16, (i % COLUMNS) as i16))
        };
        let only = |digit: u8, what: &str| match holding(digit).collect::<Vec<_>>()[..] {
            [square] => Ok(square),
            ref all => Err(format!("the map needs one {what} (digit {digit}), but has {}", all.len())),
        };
        let king =
            Piece { name: "king", steps: STEPS, reach: 1, start: only(7, "king")?, goal: only(8, "goal")? };
        let kinds = [
            (2, "pawn", &STEPS[..4], 1),
            (3, "knight", JUMPS, 1),
            (4, "bishop", &STEPS[4..], 2 * range),
            (5, "rook", &STEPS[..4], 2 * range),
            (6, "queen", STEPS, 2 * range),
        ];
        let shift = king.goal - king.start;
        let followers = kinds.into_iter().flat_map(|(digit, name, steps, reach)| {
            holding(digit).map(move |start| Piece { name, steps, reach, start, goal: start + shift })
        });
        let open = digits.iter().map(|&digit| digit != 1).collect();
        let map = Map { open, range, king, followers: followers.collect() };
        match map.followers.iter().find(|piece| !map.in_range(king.start, piece.start)) {
            Some(piece) => Err(format!("{} starts over {range} squares from the king", piece.describe())),
            None => Ok(map),
        }
    }

    fn is_open(&self, square: Square) -> bool {
        (square.0 as usize) < ROWS && (square.1 as usize) < COLUMNS && self.open[square.index()]
    }

    fn in_range(&self, king: Square, square: Square) -> bool {
        (square.0 - king.0).abs() <= self.range && (square.1 - king.1).abs() <= self.range
    }

    /// Whether a follower may stand on an open square while the king stands on `king`.
    fn escorts(&self, king: Square, square: Square) -> bool {
        square != king && self.in_range(king, square)
    }

    /// The number of squares within the king's range.
    fn window_size(&self) -> usize {
        (2 * self.range as usize + 1).pow(2)
    }

    /// The number of a square among those within the king's range.
    fn window_index(&self, king: Square, square: Square) -> usize {
        let Square(row, column) = square - king + Square(self.range, self.range);
        (row * (2 * self.range + 1) + column) as usize
    }

    /// Visits the squares one move away, over open squares that are also `free`.
    fn each_move(
        &self,
        piece: &Piece,
        from: Square,
        free: impl Fn(Square) -> bool,
        mut visit: impl FnMut(Square),
    ) {
        for &step in piece.steps {
            let mut to = from;
            for _ in 0..piece.reach {
                to = to + step;
                if !self.is_open(to) || !free(to) {
                    break;
                }
                visit(to);
            }
        }
    }

    /// The fewest moves from each square to the piece's goal when no other piece is on the board.
    fn distances(&self, piece: &Piece) -> Vec<Moves> {
        let mut distance = vec![NEVER; ROWS * COLUMNS];
        distance[piece.goal.index()] = 0;
        let mut queue = VecDeque::from([piece.goal]);
        while let Some(from) = queue.pop_front() {
            let reach = |to: Square| {
                if distance[to.index()] == NEVER {
                    distance[to.index()] = distance[from.index()] + 1;
                    queue.push_back(to);
                }
            };
            self.each_move(piece, from, |_| true, reach);
        }
        distance
    }

    /// Fails if some piece could not reach its goal even with the board to itself.
    fn check_goals(&self) -> Result<(), String> {
        for piece in [self.king].iter().chain(&self.followers) {
            if !self.is_open(piece.goal) {
                return Err(format!("the goal of {} is an obstacle or off the board", piece.describe()));
            }
            if self.distances(piece)[piece.start.index()] == NEVER {
                return Err(format!("{} has no way to its goal", piece.describe()));
            }
        }
        Ok(())
    }
}

impl Piece {
    fn describe(&self) -> String {
        format!("the {} at [{},{}]", self.name, self.start.0, self.start.1)
    }
}

// ---------- One follower alone with the king ----------

/// A position of the king and one follower, and the follower's moves so far.
#[derive(Clone, Copy)]
struct Pair {
    king: Square,
    at: Square,
    moves: Moves,
}

/// An A* search for one follower's fewest moves, run for a king's detour of 0, then 1, and so on.
///
/// The detour of a position is the king's moves so far, plus its distance to its goal, less the length of
/// its shortest way. A king's move adds 0, 1 or 2 to it. Each round visits only what it improves.
struct Solo<'a> {
    map: &'a Map,
    piece: Piece,
    king_distance: Vec<Moves>,
    distance: Vec<Moves>,
    /// The follower's fewest moves, by king square and window index. Empty for a king square not reached.
    best: Vec<Vec<Moves>>,
    /// The positions that the last round improved, and those of the round before.
    improved: [Vec<Pair>; 2],
    /// Only ways to the goal of fewer moves than this are followed.
    ceiling: Moves,
    /// The follower's fewest moves to its goal, by the most detour allowed.
    fewest: Vec<Moves>,
}

impl<'a> Solo<'a> {
    fn new(map: &'a Map, piece: Piece) -> Self {
        Solo {
            map,
            piece,
            king_distance: map.distances(&map.king),
            distance: map.distances(&piece),
            best: vec![Vec::new(); ROWS * COLUMNS],
            improved: Default::default(),
            ceiling: NEVER,
            fewest: Vec::new(),
        }
    }

    /// Queues a position by its estimated total, if it improves on what is known.
    fn offer(&mut self, pair: Pair, queue: &mut Vec<Vec<Pair>>) {
        let estimate = pair.moves + self.distance[pair.at.index()];
        if estimate >= self.ceiling {
            return;
        }
        let window = &mut self.best[pair.king.index()];
        window.resize(self.map.window_size(), NEVER);
        let best = &mut window[self.map.window_index(pair.king, pair.at)];
        if pair.moves < *best {
            *best = pair.moves;
            queue.resize(queue.len().max(estimate as usize + 1), Vec::new());
            queue[estimate as usize].push(pair);
        }
    }

    /// Offers the king's moves that add exactly `detour`.
    fn offer_king_moves(&mut self, pair: Pair, detour: Moves, queue: &mut Vec<Vec<Pair>>) {
        let distance = self.king_distance[pair.king.index()] + detour - 1;
        for king in STEPS.iter().map(|&step| pair.king + step) {
            if self.map.is_open(king)
                && self.king_distance[king.index()] == distance
                && self.map.escorts(king, pair.at)
            {
                self.offer(Pair { king, ..pair }, queue);
            }
        }
    }

    /// Allows the king one more move of detour.
    fn widen(&mut self) {
        let (map, piece) = (self.map, self.piece);
        let queue = &mut Vec::new();
        if self.fewest.is_empty() {
            self.offer(Pair { king: map.king.start, at: piece.start, moves: 0 }, queue);
        }
        let [last, before_last] = std::mem::take(&mut self.improved);
        last.iter().for_each(|&pair| self.offer_king_moves(pair, 1, queue));
        before_last.iter().for_each(|&pair| self.offer_king_moves(pair, 2, queue));
        let mut improved = Vec::new();
        let mut estimate = 0;
        while estimate < queue.len().min(self.ceiling as usize) {
            let Some(pair) = queue[estimate].pop() else {
                estimate += 1;
                continue;
            };
            let Pair { king, at, moves } = pair;
            if moves > self.best[king.index()][map.window_index(king, at)] {
                continue;
            }
            if king == map.king.goal && at == piece.goal {
                self.ceiling = moves;
            }
            improved.push(pair);
            let step = |at| self.offer(Pair { king, at, moves: moves + 1 }, queue);
            map.each_move(&piece, at, |to| map.escorts(king, to), step);
            if king != map.king.goal {
                self.offer_king_moves(pair, 0, queue);
            }
        }
        self.improved = [improved, last];
        self.fewest.push(self.ceiling);
    }

    fn fewest(&mut self, detour: usize) -> Moves {
        while self.fewest.len() <= detour {
            self.widen();
        }
        self.fewest[detour]
    }

    /// A number of moves that the follower needs however long the detour.
    fn floor(&self) -> Moves {
        let exhausted = !self.fewest.is_empty() && self.improved.iter().all(Vec::is_empty);
        if exhausted {
            self.ceiling
        } else {
            self.distance[self.piece.start.index()]
        }
    }
}

/// The least, over all detours, of the king's moves plus each follower's fewest moves alone with it.
fn solo_bound(shortest: Moves, solos: &mut [Solo]) -> Result<Moves, String> {
    let mut bound = NEVER;
    for detour in 0.. {
        if let Some(solo) = solos.iter().find(|solo| solo.floor() == NEVER) {
            return Err(format!("{} cannot reach its goal within range of the king", solo.piece.describe()));
        }
        let king_moves = shortest + detour as Moves;
        if king_moves + solos.iter().map(Solo::floor).sum::<Moves>() >= bound {
            break;
        }
        bound = bound.min(king_moves + solos.iter_mut().map(|solo| solo.fewest(detour)).sum::<Moves>());
    }
    Ok(bound)
}

// ---------- The command line ----------

fn read_request() -> Result<Map, String> {
    let mut range = CONTEST_RANGE;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--quick" => {}
            "--range" => {
                let value = arguments.next().and_then(|value| value.parse().ok());
                range = value.filter(|n| (1..=CONTEST_RANGE).contains(n)).ok_or("--range takes 1 to 8")?;
            }
            _ => return Err("usage: bound [--quick] [--range N] < MAP".into()),
        }
    }
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| format!("stdin: {error}"))? > MAX_INPUT_BYTES {
        return Err(format!("stdin: a map takes at most {MAX_INPUT_BYTES} bytes"));
    }
    Map::parse(&String::from_utf8_lossy(&bytes), range).map_err(|cause| format!("stdin: {cause}"))
}

fn report(map: &Map) -> Result<String, String> {
    map.check_goals()?;
    let shortest = map.distances(&map.king)[map.king.start.index()];
    let mut solos: Vec<_> = map.followers.iter().map(|&piece| Solo::new(map, piece)).collect();
    Ok(solo_bound(shortest, &mut solos)?.to_string())
}

fn main() -> ExitCode {
    match read_request().map(|map| report(&map)) {
        Ok(Ok(text)) => {
            println!("{text}");
            ExitCode::SUCCESS
        }
        Ok(Err(cause)) => {
            eprintln!("impossible: {cause}");
            ExitCode::from(1)
        }
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::from(2)
        }
    }
}
