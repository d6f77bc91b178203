//! Generator for Chess Squad March: `gen SEED SIZE [FAMILY]` prints a map that has a plan.
//!
//! SEED picks the family unless it is named. SIZE, from 1 to 100, scales the squad, the journey and the
//! scattered obstacles. Maps are drawn until a simple search, which shares no code with the solver, marches
//! the squad across one. Tested by judge/tests/solutions/march.rs.

use std::collections::VecDeque;
use std::process::ExitCode;

const ROWS: i32 = 41;
const COLUMNS: i32 = 51;
const RANGE: i32 = 8;

const FREE: u8 = 0;
const OBSTACLE: u8 = 1;
const PAWN: u8 = 2;
const KNIGHT: u8 = 3;
const BISHOP: u8 = 4;
const ROOK: u8 = 5;
const QUEEN: u8 = 6;
const KING: u8 = 7;
const GOAL: u8 = 8;

/// Row, then column.
type Square = (i32, i32);
type Board<T> = [[T; COLUMNS as usize]; ROWS as usize];

enum Terrain {
    /// Obstacles on this percentage of the squares.
    Scattered(i32),
    /// Square rooms, joined by doors two squares wide into a tree, with more doors at this percentage.
    Rooms { pitch: i32, extra_doors: i32 },
    /// Two walls, each with a door of one square.
    Needles,
}

struct Family {
    name: &'static str,
    terrain: Terrain,
    followers: i32,
    /// How far from the king the followers start.
    radius: i32,
}

const FAMILIES: [Family; 6] = [
    Family { name: "army", terrain: Terrain::Scattered(4), followers: 40, radius: 4 },
    Family { name: "maze", terrain: Terrain::Rooms { pitch: 5, extra_doors: 8 }, followers: 6, radius: 2 },
    Family { name: "needle", terrain: Terrain::Needles, followers: 12, radius: 2 },
    Family { name: "rooms", terrain: Terrain::Rooms { pitch: 10, extra_doors: 30 }, followers: 8, radius: 3 },
    Family { name: "rubble", terrain: Terrain::Scattered(22), followers: 10, radius: 4 },
    Family { name: "wide", terrain: Terrain::Scattered(10), followers: 14, radius: 8 },
];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn between(&mut self, low: i32, high: i32) -> i32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + ((mixed ^ (mixed >> 31)) % (high - low + 1) as u64) as i32
    }

    fn chance(&mut self, percent: i32) -> bool {
        self.between(0, 99) < percent
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.between(0, options.len() as i32 - 1) as usize]
    }
}

fn squares() -> impl Iterator<Item = Square> {
    (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column)))
}

fn get<T: Copy>(board: &Board<T>, (row, column): Square) -> Option<T> {
    board.get(row as usize)?.get(column as usize).copied()
}

fn set<T>(board: &mut Board<T>, (row, column): Square, value: T) {
    board[row as usize][column as usize] = value;
}

fn plus(a: Square, b: Square) -> Square {
    (a.0 + b.0, a.1 + b.1)
}

fn distance(a: Square, b: Square) -> i32 {
    (a.0 - b.0).abs().max((a.1 - b.1).abs())
}

/// The single steps of a piece; a slide is a run of them.
fn steps(piece: u8) -> &'static [Square] {
    const LINES: [Square; 8] = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)];
    match piece {
        PAWN | ROOK => &LINES[..4],
        BISHOP => &LINES[4..],
        KNIGHT => &[(1, 2), (2, 1), (-1, 2), (2, -1), (1, -2), (-2, 1), (-1, -2), (-2, -1)],
        _ => &LINES,
    }
}

// ---- Drawing a map ----

fn draw_rooms(board: &mut Board<u8>, pitch: i32, extra_doors: i32, random: &mut Random) {
    for wall in squares().filter(|(row, column)| row % pitch == 0 || column % pitch == 0) {
        set(board, wall, OBSTACLE);
    }
    // A room is named by its top left corner; a door joins it to the room below or to the right.
    let is_room = |(row, column): Square| (0..ROWS - 1).contains(&row) && (0..COLUMNS - 1).contains(&column);
    let mut open_door = |room: Square, other: Square, random: &mut Random| {
        let (corner, along) = (room.max(other), random.between(1, pitch - 2));
        for along in [along, along + 1] {
            set(board, plus(corner, if room.0 == other.0 { (along, 0) } else { (0, along) }), FREE);
        }
    };
    let mut visited = vec![(0, 0)];
    let mut trail = visited.clone();
    while let Some(&room) = trail.last() {
        let around = steps(ROOK).iter().map(|step| plus(room, (step.0 * pitch, step.1 * pitch)));
        let (known, fresh): (Vec<_>, Vec<_>) =
            around.filter(|&other| is_room(other)).partition(|other| visited.contains(other));
        if fresh.is_empty() {
            trail.pop();
            if random.chance(extra_doors) {
                open_door(room, random.pick(&known), random);
            }
        } else {
            let next = random.pick(&fresh);
            open_door(room, next, random);
            visited.push(next);
            trail.push(next);
        }
    }
}

fn draw_terrain(terrain: &Terrain, size: i32, random: &mut Random) -> Board<u8> {
    let mut board = [[FREE; COLUMNS as usize]; ROWS as usize];
    match *terrain {
        Terrain::Scattered(percent) => {
            for square in squares().filter(|_| random.chance(percent * size / 100)) {
                set(&mut board, square, OBSTACLE);
            }
        }
        Terrain::Rooms { pitch, extra_doors } => draw_rooms(&mut board, pitch, extra_doors, random),
        Terrain::Needles => {
            for column in [COLUMNS / 3, 2 * COLUMNS / 3 - 1] {
                let door = random.between(2, ROWS - 3);
                for row in (0..ROWS).filter(|&row| row != door) {
                    set(&mut board, (row, column), OBSTACLE);
                }
            }
        }
    }
    board
}

struct Map {
    board: Board<u8>,
    king: Square,
    shift: Square,
    followers: Vec<(u8, Square)>,
}

fn draw_map(family: &Family, size: i32, random: &mut Random) -> Map {
    let radius = family.radius;
    let mut board = draw_terrain(&family.terrain, size, random);
    let king = (random.between(radius, ROWS - 1 - radius), radius + random.between(0, 5));
    let far = (random.between(radius, ROWS - 1 - radius), COLUMNS - 1 - radius - random.between(0, 5));
    let shift = ((far.0 - king.0) * size / 100, ((far.1 - king.1) * size / 100).max(2));
    let goal = plus(king, shift);
    let kinds = [PAWN, KNIGHT, ROOK, QUEEN, BISHOP];
    let bishops_fit = (shift.0 + shift.1) % 2 == 0 && !matches!(family.terrain, Terrain::Needles);
    let mut followers: Vec<(u8, Square)> = Vec::new();
    while followers.len() < (1 + (family.followers - 1) * size / 100) as usize {
        let start = plus(king, (random.between(-radius, radius), random.between(-radius, radius)));
        if start != king && start != goal && followers.iter().all(|other| other.1 != start) {
            followers.push((random.pick(&kinds[..4 + usize::from(bishops_fit)]), start));
        }
    }
    for &(_, start) in &followers {
        set(&mut board, plus(start, shift), FREE);
    }
    for &(digit, square) in followers.iter().chain(&[(KING, king), (GOAL, goal)]) {
        set(&mut board, square, digit);
    }
    Map { board, king, shift, followers }
}

// ---- Showing that it has a plan ----

/// For each square reached, the square that it was first reached from and the time of that step.
type Visits = Board<Option<(Square, usize)>>;

/// Adds to `reached` all that `piece` can walk to from there, and logs the steps in `visits`.
fn flood(
    reached: &mut Vec<Square>,
    visits: &mut Visits,
    piece: u8,
    time: usize,
    free: impl Fn(Square) -> bool,
) {
    let mut queue = VecDeque::from(reached.clone());
    while let Some(from) = queue.pop_front() {
        for to in steps(piece).iter().map(|&step| plus(from, step)) {
            if get(visits, to) == Some(None) && free(to) {
                set(visits, to, Some((from, time)));
                reached.push(to);
                queue.push_back(to);
            }
        }
    }
}

/// Inserts the steps of one more piece into a plan for the pieces that start on `taken`. The king, which
/// comes first, walks like a pawn so that pawns can follow.
fn thread(
    map: &Map,
    plan: &mut Vec<(Square, Square)>,
    taken: &[Square],
    piece: u8,
    start: Square,
) -> Option<()> {
    let mut blocked = map.board.map(|row| row.map(|digit| digit == OBSTACLE));
    taken.iter().for_each(|&square| set(&mut blocked, square, true));
    let mut king = map.king;
    let mut reached = vec![start];
    let mut visits: Visits = [[None; COLUMNS as usize]; ROWS as usize];
    set(&mut visits, start, Some((start, 0)));
    // A visit that is cut short is kept for the way back, with the time that it ended.
    let mut ended = Vec::new();
    for time in 0..=plan.len() {
        if let Some(&(from, to)) = time.checked_sub(1).map(|last| &plan[last]) {
            set(&mut blocked, from, false);
            set(&mut blocked, to, true);
            king = if from == king { to } else { king };
        }
        let free = |at| get(&blocked, at) == Some(false) && (taken.is_empty() || distance(at, king) <= RANGE);
        for &square in reached.iter().filter(|&&square| !free(square)) {
            ended.push((square, time, get(&visits, square)??));
            set(&mut visits, square, None);
        }
        reached.retain(|&square| free(square));
        flood(&mut reached, &mut visits, piece, time, free);
    }
    let mut to = plus(start, map.shift);
    let (mut from, mut time) = get(&visits, to)??;
    while from != to {
        plan.insert(time, (from, to));
        to = from;
        let earlier = ended.iter().find(|&&(square, end, _)| square == to && end > time);
        (from, time) = earlier.map(|visit| visit.2).or(get(&visits, to)?)?;
    }
    Some(())
}

fn has_plan(map: &Map) -> bool {
    let mut squad = map.followers.clone();
    squad.sort_by_key(|&(_, start)| -(start.0 * map.shift.0 + start.1 * map.shift.1));
    squad.insert(0, (PAWN, map.king));
    let starts: Vec<Square> = squad.iter().map(|piece| piece.1).collect();
    let mut plan = Vec::new();
    (0..squad.len())
        .all(|next| thread(map, &mut plan, &starts[..next], squad[next].0, starts[next]).is_some())
}

fn generate(arguments: &[String]) -> Option<Map> {
    let [seed, size, name @ ..] = arguments else { return None };
    let seed: u64 = seed.parse().ok()?;
    let size = size.parse().ok().filter(|size| (1..=100).contains(size))?;
    let family = match name {
        [] => &FAMILIES[(seed % FAMILIES.len() as u64) as usize],
        [name] => FAMILIES.iter().find(|family| family.name == name)?,
        _ => return None,
    };
    let mut random = Random(seed);
    std::iter::repeat_with(|| draw_map(family, size, &mut random)).find(has_plan)
}

fn main() -> ExitCode {
    let Some(map) = generate(&std::env::args().skip(1).collect::<Vec<_>>()) else {
        eprintln!("usage: gen SEED SIZE [{}], with SIZE from 1 to 100", FAMILIES.map(|f| f.name).join("|"));
        return ExitCode::from(2);
    };
    for row in map.board {
        println!("{}", row.map(|digit| digit.to_string()).concat());
    }
    ExitCode::SUCCESS
}
