//! Chess Squad March (Code Golf question 231812): bring a king and its followers across a 41 x 51 board in
//! few moves, every follower staying within 8 rows and columns of the king and ending in formation.
//!
//! 1. Let followers pass through each other. Each then depends on the king alone, and a table of its fewest
//!    moves gives a lower bound (`Forecast`) and steers a beam search for the king's route.
//! 2. Thread the followers one at a time through the gaps of the move list (`Threader`). A piece may run
//!    into others for a toll; those are taken out and threaded again.
//! 3. Keep rethreading, and start afresh on other routes, until the bound is met or the work is spent.
//! 4. When no plan turns up, exhaustive searches find one or prove that there is none.
//!
//! Complexity: threading a piece through T moves takes about O(T) line scans, and a table level takes
//! O(pieces x squares x 17^2). The total is capped by counting work, so a map always gives the same plan.
//!
//! Tested by judge/tests/solutions/march.rs with an independent checker, and measured against an independent
//! lower bound by scripts/bench-march.py.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet, VecDeque};
use std::io::{Read, Write};
use std::ops::Range;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

// ---------- The board ----------

const ROWS: usize = 41;
const COLUMNS: usize = 51;
const RANGE: usize = 8;
const SIDE: usize = 2 * RANGE + 1;

/// An index into a 64 x 64 array, in which the board lies inside a margin of obstacles.
type Square = usize;
const STRIDE: usize = 64;
const SQUARES: usize = STRIDE * STRIDE;

/// A number of moves; `FAR` means that there is no way.
type Cost = i16;
const FAR: Cost = Cost::MAX;

/// The king's index among the pieces.
const KING: usize = 0;

fn square_at(row: usize, column: usize) -> Square {
    (row + RANGE) * STRIDE + column + RANGE
}

fn coordinates(square: Square) -> (usize, usize) {
    (square / STRIDE - RANGE, square % STRIDE - RANGE)
}

fn shifted(square: Square, step: isize) -> Square {
    square.wrapping_add_signed(step) % SQUARES
}

fn in_range(a: Square, b: Square) -> bool {
    (a / STRIDE).abs_diff(b / STRIDE) <= RANGE && (a % STRIDE).abs_diff(b % STRIDE) <= RANGE
}

/// Rows down and columns right.
type Direction = (isize, isize);

fn offset((down, right): Direction, stride: usize) -> isize {
    down * stride as isize + right
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pawn,
    Knight,
    Bishop,
    Rook,
    Queen,
    King,
}

impl Kind {
    /// In the order of the digits 2 to 7.
    const ALL: [Kind; 6] = [Kind::Pawn, Kind::Knight, Kind::Bishop, Kind::Rook, Kind::Queen, Kind::King];

    fn name(self) -> &'static str {
        ["pawn", "knight", "bishop", "rook", "queen", "king"][self as usize]
    }

    /// Opposite directions stand side by side.
    fn directions(self) -> &'static [Direction] {
        const LINES: [Direction; 8] = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)];
        match self {
            Kind::Pawn | Kind::Rook => &LINES[..4],
            Kind::Bishop => &LINES[4..],
            Kind::Queen | Kind::King => &LINES,
            Kind::Knight => &[(1, 2), (-1, -2), (2, 1), (-2, -1), (1, -2), (-1, 2), (2, -1), (-2, 1)],
        }
    }

    fn steps(self) -> impl Iterator<Item = isize> {
        self.directions().iter().map(|&direction| offset(direction, STRIDE))
    }

    fn slides(self) -> bool {
        matches!(self, Kind::Bishop | Kind::Rook | Kind::Queen)
    }
}

struct Piece {
    kind: Kind,
    start: Square,
    goal: Square,
    /// Fewest moves from the start, and to the goal, with the board to itself.
    from_start: Vec<Cost>,
    to_goal: Vec<Cost>,
}

impl Piece {
    fn fewest_moves(&self) -> usize {
        self.to_goal[self.start] as usize
    }
}

struct Map {
    obstacle: Vec<bool>,
    pieces: Vec<Piece>,
}

impl Map {
    fn followers(&self) -> &[Piece] {
        &self.pieces[KING + 1..]
    }

    /// The squares that a king can step to.
    fn around(&self, king: Square) -> impl Iterator<Item = (Direction, Square)> + '_ {
        let step = move |&direction| (direction, shifted(king, offset(direction, STRIDE)));
        Kind::King.directions().iter().map(step).filter(|&(_, square)| !self.obstacle[square])
    }

    fn distances(&self, kind: Kind, source: Square) -> Vec<Cost> {
        let mut distance = vec![FAR; SQUARES];
        distance[source] = 0;
        let mut queue = VecDeque::from([source]);
        while let Some(from) = queue.pop_front() {
            for step in kind.steps() {
                let longest = if kind.slides() { 2 * RANGE as isize } else { 1 };
                let ray = (1..=longest).map(|length| shifted(from, length * step));
                for to in ray.take_while(|&to| !self.obstacle[to]) {
                    if distance[to] == FAR {
                        distance[to] = distance[from] + 1;
                        queue.push_back(to);
                    }
                }
            }
        }
        distance
    }

    /// Adds a piece, unless it plainly cannot travel as far as the king must.
    fn add(&mut self, kind: Kind, start: Square, (down, right): Direction) -> Result<(), String> {
        let (row, column) = coordinates(start);
        let (row, column) = (row as isize + down, column as isize + right);
        let refuse = |cause| {
            Err(format!("impossible: the goal ({row}, {column}) of {} {cause}", describe(kind, start)))
        };
        if !(0..ROWS as isize).contains(&row) || !(0..COLUMNS as isize).contains(&column) {
            return refuse("is off the board");
        }
        let goal = square_at(row as usize, column as usize);
        if self.obstacle[goal] {
            return refuse("is on an obstacle");
        }
        if kind == Kind::Bishop && (down + right) % 2 != 0 {
            return refuse("is on the other colour");
        }
        let to_goal = self.distances(kind, goal);
        if to_goal[start] == FAR {
            return refuse("is cut off: there is no way through the obstacles");
        }
        self.pieces.push(Piece { kind, start, goal, from_start: self.distances(kind, start), to_goal });
        Ok(())
    }
}

fn describe(kind: Kind, square: Square) -> String {
    format!("the {} at {:?}", kind.name(), coordinates(square))
}

// ---------- Reading a map ----------

const MAX_INPUT_BYTES: usize = 1 << 20;

/// The text of each row: a line, or an inner array of a JSON matrix.
fn split_rows(text: &str) -> Result<Vec<&str>, String> {
    let Some(matrix) = text.strip_prefix('[') else {
        return Ok(text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect());
    };
    let malformed = |row: usize| format!("the JSON matrix is malformed at row {row}");
    let mut rows = Vec::new();
    let mut rest = matrix;
    loop {
        let row = rest.trim_start().strip_prefix('[').and_then(|row| row.split_once(']'));
        let (row, after) = row.ok_or_else(|| malformed(rows.len()))?;
        rows.push(row);
        match after.trim_start() {
            "]" => return Ok(rows),
            more => rest = more.strip_prefix(',').ok_or_else(|| malformed(rows.len() - 1))?,
        }
    }
}

fn read_row(text: &str) -> Result<Vec<u8>, String> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    if let Some(stray) = text.chars().find(|&c| !is_separator(c) && !('0'..='8').contains(&c)) {
        return Err(format!("holds {stray:?}, which is not a digit from 0 to 8"));
    }
    let words: Vec<&str> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
    if words.len() > 1 && words.iter().any(|word| word.len() > 1) {
        return Err("has separators between only some of its digits".into());
    }
    let digits: Vec<u8> = words.concat().bytes().map(|digit| digit - b'0').collect();
    if digits.len() != COLUMNS {
        return Err(format!("has {} squares, not {COLUMNS}", digits.len()));
    }
    Ok(digits)
}

/// Every square of the board with its digit.
fn read_cells(input: &str) -> Result<Vec<(Square, u8)>, String> {
    if input.len() > MAX_INPUT_BYTES {
        return Err("it is larger than 1 MiB".into());
    }
    let rows = split_rows(input.trim_start_matches('\u{feff}').trim())?;
    let mut cells = Vec::new();
    for (row, text) in rows.iter().enumerate().take(ROWS) {
        let digits = read_row(text).map_err(|cause| format!("row {row} {cause}"))?;
        cells.extend((square_at(row, 0)..).zip(digits));
    }
    if rows.len() != ROWS {
        return Err(format!("the map has {} rows, not {ROWS}", rows.len()));
    }
    Ok(cells)
}

fn read_map(input: &str) -> Result<Map, String> {
    let cells = read_cells(input).map_err(|cause| format!("bad input: {cause}"))?;
    let marked = |digit: u8| cells.iter().filter(move |cell| cell.1 == digit).map(|cell| cell.0);
    let only = |digit: u8, name: &str| match marked(digit).collect::<Vec<_>>()[..] {
        [square] => Ok(square),
        ref all => Err(format!("bad input: the map needs one {name} (digit {digit}) and has {}", all.len())),
    };
    let (king, goal) = (only(7, "king")?, only(8, "goal")?);
    let mut squad = vec![(Kind::King, king)];
    for (digit, kind) in (2..7).zip(Kind::ALL) {
        squad.extend(marked(digit).map(|start| (kind, start)));
    }
    if let Some(&(kind, start)) = squad.iter().find(|&&(_, start)| !in_range(start, king)) {
        return Err(format!(
            "bad input: {} is more than {RANGE} squares from the king",
            describe(kind, start)
        ));
    }
    let mut map = Map { obstacle: vec![true; SQUARES], pieces: Vec::new() };
    for &(square, digit) in &cells {
        map.obstacle[square] = digit == 1;
    }
    let (from, to) = (coordinates(king), coordinates(goal));
    for (kind, start) in squad {
        map.add(kind, start, (to.0 as isize - from.0 as isize, to.1 as isize - from.1 as isize))?;
    }
    Ok(map)
}

// ---------- Work and chance ----------

/// Work is counted in units of roughly a nanosecond.
const TOTAL_WORK: u64 = 850_000_000;

/// What keeps a run repeatable: a count of work in place of a clock, and seeded random numbers.
struct Effort<'a> {
    work: u64,
    seed: u64,
    out_of_time: &'a dyn Fn() -> bool,
}

impl Effort<'_> {
    fn spend(&mut self, work: usize) {
        self.work += work as u64;
    }

    fn past(&self, work: u64) -> bool {
        self.work >= work.min(TOTAL_WORK) || (self.out_of_time)()
    }

    fn exhausted(&self) -> bool {
        self.past(TOTAL_WORK)
    }

    /// A random number below `end`, by xorshift.
    fn below(&mut self, end: usize) -> usize {
        self.seed ^= self.seed << 13;
        self.seed ^= self.seed >> 7;
        self.seed ^= self.seed << 17;
        (((self.seed >> 32) * end as u64) >> 32) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }
}

// ---------- One follower alone with the king ----------

/// A cost for each square in the king's range. Two blocked columns end each row, so that a move is one
/// offset for the whole array and the loops vectorise.
type Grid = [Cost; CELLS];
const WIDTH: usize = SIDE + 2;
const CELLS: usize = (SIDE * WIDTH).next_multiple_of(8);

fn cell(king: Square, square: Square) -> usize {
    (square / STRIDE + RANGE - king / STRIDE) * WIDTH + square % STRIDE + RANGE - king % STRIDE
}

/// `FAR` where no follower can stand, and 0 elsewhere.
fn blocked_cells(map: &Map, king: Square) -> Grid {
    let mut blocked = [FAR; CELLS];
    for (row, cells) in blocked.chunks_exact_mut(WIDTH).enumerate() {
        let first = king + row * STRIDE - RANGE * STRIDE - RANGE;
        for (cell, &obstacle) in cells.iter_mut().zip(&map.obstacle[first..first + SIDE]) {
            *cell = if obstacle { FAR } else { 0 };
        }
    }
    blocked[cell(king, king)] = FAR;
    blocked
}

/// The cells of two grids that coincide when the second is centred one `direction` from the first.
fn overlap(direction: Direction) -> (Range<usize>, Range<usize>) {
    let shift = offset(direction, WIDTH);
    let (ahead, behind) = (shift.max(0) as usize, (-shift).max(0) as usize);
    (ahead..CELLS - behind, behind..CELLS - ahead)
}

fn merge(grid: &mut Grid, other: &Grid, direction: Direction, extra: Cost) {
    let (here, there) = overlap(direction);
    for (cost, other) in grid[here].iter_mut().zip(&other[there]) {
        *cost = other.saturating_add(extra).min(*cost);
    }
}

fn mask(grid: &mut Grid, blocked: &Grid) {
    for (cost, &floor) in grid.iter_mut().zip(blocked) {
        *cost = floor.max(*cost);
    }
}

/// The cheapest way through a king's step, given the costs up to it and the costs after it.
fn join(before: &Grid, after: &Grid, direction: Direction) -> Cost {
    let (here, there) = overlap(direction);
    before[here].iter().zip(&after[there]).map(|(a, &b)| a.saturating_add(b)).fold(FAR, Cost::min)
}

/// Allows one slide along the lines whose cells are `STEP` apart.
fn slide<const STEP: usize>(grid: &mut Grid, blocked: &Grid) {
    let mut least = *grid;
    for cell in STEP..CELLS {
        least[cell] = least[cell].min(least[cell - STEP]).max(blocked[cell]);
    }
    for cell in (0..CELLS - STEP).rev() {
        least[cell] = least[cell].min(least[cell + STEP]).max(blocked[cell]);
    }
    merge(grid, &least, (0, 0), 1);
}

/// Allows any number of moves while the king stands still.
fn spread(grid: &mut Grid, kind: Kind, blocked: &Grid, effort: &mut Effort) {
    mask(grid, blocked);
    loop {
        let before = *grid;
        if matches!(kind, Kind::Rook | Kind::Queen) {
            slide::<1>(grid, blocked);
            slide::<WIDTH>(grid, blocked);
            effort.spend(1000);
        }
        if matches!(kind, Kind::Bishop | Kind::Queen) {
            slide::<{ WIDTH - 1 }>(grid, blocked);
            slide::<{ WIDTH + 1 }>(grid, blocked);
            effort.spend(600);
        }
        if !kind.slides() {
            kind.directions().iter().for_each(|&direction| merge(grid, &before, direction, 1));
            mask(grid, blocked);
            effort.spend(50 + 30 * kind.directions().len());
        }
        if *grid == before {
            return;
        }
    }
}

/// Each follower's fewest moves from its `end` of the march, while the king stands at that end.
fn first_grids(map: &Map, end: fn(&Piece) -> Square, effort: &mut Effort) -> Vec<Grid> {
    let king = end(&map.pieces[KING]);
    let blocked = blocked_cells(map, king);
    let first = |piece: &Piece| {
        let mut grid = [FAR; CELLS];
        grid[cell(king, end(piece))] = 0;
        spread(&mut grid, piece.kind, &blocked, effort);
        grid
    };
    map.followers().iter().map(first).collect()
}

/// A route of the king, with each follower's fewest moves to the squares around its last square.
struct Trip {
    route: Vec<Square>,
    grids: Vec<Grid>,
}

impl Trip {
    fn new(map: &Map, effort: &mut Effort) -> Trip {
        Trip { route: vec![map.pieces[KING].start], grids: first_grids(map, |piece| piece.start, effort) }
    }

    fn king(&self) -> Square {
        self.route[self.route.len() - 1]
    }

    fn step(&self, map: &Map, king: Square, effort: &mut Effort) -> Trip {
        let (back, _) = map.around(king).find(|step| step.1 == self.king()).expect("a route is connected");
        let blocked = blocked_cells(map, king);
        let mut grids = vec![[FAR; CELLS]; self.grids.len()];
        for ((grid, old), piece) in grids.iter_mut().zip(&self.grids).zip(map.followers()) {
            merge(grid, old, back, 0);
            spread(grid, piece.kind, &blocked, effort);
        }
        effort.spend(400 + 100 * grids.len());
        Trip { route: [&self.route[..], &[king]].concat(), grids }
    }

    /// The route, if the king has arrived and each follower can too.
    fn finish(&self, map: &Map) -> Option<Route> {
        if self.king() != map.pieces[KING].goal {
            return None;
        }
        let mut alone = vec![self.route.len() - 1];
        for (grid, piece) in self.grids.iter().zip(map.followers()) {
            alone.push(Some(grid[cell(self.king(), piece.goal)]).filter(|&cost| cost < FAR)? as usize);
        }
        Some(Route { squares: self.route.clone(), alone })
    }
}

#[derive(Clone)]
struct Route {
    squares: Vec<Square>,
    /// Each piece's fewest moves on this route if followers could pass through each other.
    alone: Vec<usize>,
}

impl Route {
    fn new(map: &Map, squares: &[Square], effort: &mut Effort) -> Option<Route> {
        squares[1..]
            .iter()
            .fold(Trip::new(map, effort), |trip, &king| trip.step(map, king, effort))
            .finish(map)
    }

    fn cost(&self) -> usize {
        self.alone.iter().sum()
    }

    /// The route with a random walk there and back, which may let followers pass in a tight place.
    fn with_excursion(&self, map: &Map, effort: &mut Effort) -> Option<Route> {
        let at = effort.below(self.squares.len());
        let mut walk = vec![self.squares[at]];
        let mut heading = effort.below(8);
        for _ in 0..=effort.below(RANGE) {
            let options: Vec<_> = map.around(walk[walk.len() - 1]).collect();
            walk.push(options[heading % options.len()].1);
            if effort.chance(30) {
                heading = effort.below(8);
            }
        }
        let back = walk[1..walk.len() - 1].iter().rev();
        let squares = self.squares[..at].iter().chain(&walk).chain(back).chain(&self.squares[at..]);
        Route::new(map, &squares.copied().collect::<Vec<_>>(), effort)
    }
}

// ---------- The lower bound and the king's route ----------

/// Each follower's fewest moves to its goal, for every place of the king and number of king moves left.
/// A detour is the number of moves that the king makes beyond its shortest route.
struct Forecast<'a> {
    map: &'a Map,
    /// By the king's square, then its spare moves, then the follower. Equal grids are shared.
    grids: Vec<Vec<Vec<Rc<Grid>>>>,
    /// For each detour tabulated so far, a lower bound on the plans that make it.
    bounds: Vec<Option<usize>>,
    stored: usize,
    work: u64,
}

impl<'a> Forecast<'a> {
    const MAX_STORED_BYTES: usize = 120 << 20;

    fn new(map: &'a Map) -> Self {
        Forecast { map, grids: vec![Vec::new(); SQUARES], bounds: Vec::new(), stored: 0, work: 0 }
    }

    fn get(&self, king: Square, moves_left: usize) -> Option<&[Rc<Grid>]> {
        let spare = moves_left.checked_sub(self.map.pieces[KING].to_goal[king] as usize)?;
        self.grids[king].get(spare).map(Vec::as_slice)
    }

    /// A lower bound on the plans whose detour is not tabulated yet.
    fn bound_beyond(&self) -> usize {
        self.bounds.len() + self.map.pieces.iter().map(Piece::fewest_moves).sum::<usize>()
    }

    fn lower_bound(&self) -> usize {
        self.bounds.iter().flatten().fold(self.bound_beyond(), |least, &bound| least.min(bound))
    }

    /// Tabulates the next detour, if it might allow fewer moves than `to_beat` and is affordable.
    fn grow(&mut self, to_beat: usize, effort: &mut Effort) -> bool {
        let (map, king) = (self.map, &self.map.pieces[KING]);
        let share = if to_beat == usize::MAX { TOTAL_WORK / 2 } else { TOTAL_WORK / 5 };
        if self.bound_beyond() >= to_beat || self.work > share {
            return false;
        }
        let length = king.fewest_moves() + self.bounds.len();
        let moves_left = |square: Square| length.checked_sub(king.from_start[square] as usize);
        let mut places: Vec<_> =
            (0..SQUARES).filter_map(|square| Some((moves_left(square)?, square))).collect();
        places.retain(|&(left, square)| left >= king.to_goal[square] as usize);
        places.sort_unstable();
        let began = effort.work;
        effort.spend(20_000);
        for (left, square) in places {
            if self.stored > Self::MAX_STORED_BYTES || effort.past(began + TOTAL_WORK / 2 - self.work) {
                self.work = TOTAL_WORK;
                return false;
            }
            let grids = self.tabulate(square, left, effort);
            let fresh = grids.iter().filter(|grid| Rc::strong_count(grid) == 1).count();
            self.stored += 64 + 8 * grids.len() + fresh * 2 * CELLS;
            effort.spend(fresh * 400);
            self.grids[square].push(grids);
        }
        self.work += effort.work - began;
        let at_start = self.grids[king.start][self.bounds.len()].iter().zip(map.followers());
        let costs = at_start.map(|(grid, piece)| grid[cell(king.start, piece.start)]);
        let total: Option<usize> = costs.map(|cost| (cost < FAR).then_some(cost as usize)).sum();
        self.bounds.push(total.map(|total| total + length));
        true
    }

    fn tabulate(&self, king: Square, moves_left: usize, effort: &mut Effort) -> Vec<Rc<Grid>> {
        if moves_left == 0 {
            return first_grids(self.map, |piece| piece.goal, effort).into_iter().map(Rc::new).collect();
        }
        let blocked = blocked_cells(self.map, king);
        let known = self.get(king, moves_left - 1);
        let onward = self.map.around(king).filter_map(|(direction, next)| {
            let merged = moves_left.checked_sub(2).and_then(|left| self.get(next, left));
            Some((direction, self.get(next, moves_left - 1)?, merged))
        });
        let onward: Vec<_> = onward.collect();
        effort.spend(500);
        let tabulate_follower = |(index, piece): (usize, &Piece)| {
            let known = known.map(|grids| &grids[index]);
            let mut grid = known.map_or([FAR; CELLS], |grid| **grid);
            for &(direction, grids, merged) in &onward {
                // With one move less, `known` has taken in the same grid already.
                if !merged.is_some_and(|merged| Rc::ptr_eq(&merged[index], &grids[index])) {
                    merge(&mut grid, &grids[index], direction, 0);
                    effort.spend(50);
                }
            }
            mask(&mut grid, &blocked);
            effort.spend(150);
            known.filter(|known| ***known == grid).cloned().unwrap_or_else(|| {
                spread(&mut grid, piece.kind, &blocked, effort);
                Rc::new(grid)
            })
        };
        self.map.followers().iter().enumerate().map(tabulate_follower).collect()
    }

    /// Beam search for one route that suits all the followers, within the given detour.
    fn find_route(&self, detour: usize, width: usize, effort: &mut Effort) -> Option<Route> {
        let map = self.map;
        let mut beam = vec![Trip::new(map, effort)];
        let mut finished = Vec::new();
        for moves_left in (0..map.pieces[KING].fewest_moves() + detour).rev() {
            let mut options = Vec::new();
            for (index, trip) in beam.iter().enumerate() {
                for (direction, king) in map.around(trip.king()) {
                    let Some(ahead) = self.get(king, moves_left) else { continue };
                    let costs = trip.grids.iter().zip(ahead).map(|(past, rest)| join(past, rest, direction));
                    let total: Option<usize> = costs.map(|cost| (cost < FAR).then_some(cost as usize)).sum();
                    options.extend(total.map(|total| (total, effort.below(1 << 20), index, king)));
                    effort.spend(50 + 70 * ahead.len());
                }
            }
            options.sort_unstable();
            let mut next: Vec<Trip> = Vec::new();
            for (_, _, index, king) in options {
                // A quota for each square keeps the beam from filling with variants of one route.
                if next.len() < width && next.iter().filter(|trip| trip.king() == king).count() <= width / 6 {
                    next.push(beam[index].step(map, king, effort));
                }
            }
            beam = next;
            finished.extend(beam.iter().filter_map(|trip| trip.finish(map)));
            if effort.exhausted() {
                break;
            }
        }
        finished.into_iter().min_by_key(Route::cost)
    }
}

// ---------- Plans ----------

#[derive(Clone, Copy)]
struct Move {
    piece: u16,
    from: u16,
    to: u16,
    /// One square of a slide, or else the whole move.
    step: i16,
}

impl Move {
    fn new(map: &Map, piece: usize, from: Square, to: Square) -> Move {
        let squares = (from / STRIDE).abs_diff(to / STRIDE).max((from % STRIDE).abs_diff(to % STRIDE));
        let steps = if map.pieces[piece].kind.slides() { squares as i16 } else { 1 };
        Move {
            piece: piece as u16,
            from: from as u16,
            to: to as u16,
            step: (to as i16 - from as i16) / steps,
        }
    }

    fn parts(self) -> (usize, Square, Square) {
        (self.piece.into(), self.from.into(), self.to.into())
    }

    /// The squares that must be free, the last one included.
    fn path(self) -> impl Iterator<Item = Square> {
        let (_, mut square, to) = self.parts();
        std::iter::from_fn(move || {
            (square != to).then(|| {
                square = shifted(square, self.step.into());
                square
            })
        })
    }

    fn touches(self, square: u16) -> bool {
        let (low, high) = (self.from.min(self.to), self.from.max(self.to));
        (low..=high).contains(&square) && (square - low).is_multiple_of(self.step.unsigned_abs())
    }

    /// Whether two neighbouring moves of a legal plan may trade places.
    fn commutes(self, other: Move) -> bool {
        let disturbs = |a: Move, b: Move| {
            let strays =
                |end: u16| !in_range(end.into(), a.from.into()) || !in_range(end.into(), a.to.into());
            a.touches(b.from) || a.touches(b.to) || (a.parts().0 == KING && (strays(b.from) || strays(b.to)))
        };
        !disturbs(self, other) && !disturbs(other, self)
    }
}

/// A legal march of the pieces that are placed; the others are off the board.
#[derive(Clone)]
struct Plan {
    moves: Vec<Move>,
    placed: Vec<bool>,
}

impl Plan {
    fn of_king(map: &Map, route: &Route) -> Plan {
        let moves = route.squares.windows(2).map(|step| Move::new(map, KING, step[0], step[1])).collect();
        Plan { moves, placed: (0..map.pieces.len()).map(|piece| piece == KING).collect() }
    }

    fn remove(&mut self, piece: usize) {
        self.placed[piece] = false;
        self.moves.retain(|step| step.parts().0 != piece);
    }

    fn move_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.placed.len()];
        self.moves.iter().for_each(|step| counts[step.parts().0] += 1);
        counts
    }

    /// The pieces that get in the way of `piece`, or in whose way it stands.
    fn collisions(&self, map: &Map, piece: usize) -> Vec<usize> {
        let mut occupant = [None::<u16>; SQUARES];
        for other in (0..map.pieces.len()).filter(|&other| other != piece && self.placed[other]) {
            occupant[map.pieces[other].start] = Some(other as u16);
        }
        let mut here = map.pieces[piece].start as u16;
        let mut hit = Vec::new();
        for step in &self.moves {
            let (mover, from, to) = step.parts();
            if mover == piece {
                hit.extend(step.path().filter_map(|square| occupant[square]).map(usize::from));
                here = step.to;
            } else {
                hit.extend(step.touches(here).then_some(mover));
                occupant[to] = occupant[from].take();
            }
        }
        hit.sort_unstable();
        hit.dedup();
        hit
    }

    /// Puts off the moves of a piece at random, since threading makes each as early as it can.
    fn delay(&mut self, piece: usize, effort: &mut Effort) {
        let laziness = effort.below(3) * 50;
        for index in (0..self.moves.len()).rev() {
            let step = self.moves[index];
            if step.parts().0 == piece {
                let room = self.moves[index + 1..].iter().take_while(|later| later.commutes(step)).count();
                let delay = if effort.chance(laziness) { room } else { effort.below(room + 1) };
                self.moves[index..=index + delay].rotate_left(1);
                effort.spend(30 + 8 * room);
            }
        }
    }
}

// ---------- Threading one piece through the moves of the others ----------

/// A price in fractions of a move, so that tolls and tie-breaking noise can be weighed against moves.
type Price = u32;
const MOVE: Price = 1 << 16;
const FORBIDDEN: Price = 1 << 30;

/// A rectangle of squares.
#[derive(Clone, PartialEq)]
struct Area {
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Area {
    const EMPTY: Area = Area { rows: 0..0, columns: 0..0 };

    fn in_range_of(squares: impl Iterator<Item = Square>) -> Area {
        let narrow = |span: Range<usize>, at: usize| span.start.max(at - RANGE)..span.end.min(at + RANGE + 1);
        squares.fold(Area { rows: RANGE..RANGE + ROWS, columns: RANGE..RANGE + COLUMNS }, |area, square| {
            Area { rows: narrow(area.rows, square / STRIDE), columns: narrow(area.columns, square % STRIDE) }
        })
    }

    fn for_each_outside(&self, other: &Area, mut visit: impl FnMut(Square)) {
        let Range { start, end } = self.columns;
        for row in self.rows.clone() {
            let shared = if other.rows.contains(&row) { other.columns.clone() } else { end..end };
            (start..shared.start.min(end)).for_each(|column| visit(row * STRIDE + column));
            (shared.end.max(start)..end).for_each(|column| visit(row * STRIDE + column));
        }
    }
}

/// A move of the threaded piece, made after `gap` moves of the others.
struct Hop {
    previous: u32,
    gap: u32,
    to: u16,
}

/// A shortest path over (gap, square). It replays the others' moves and keeps the price of standing on each
/// square now. A move changes few squares, so only those are priced again.
struct Threader<'a> {
    map: &'a Map,
    piece: &'a Piece,
    limit: Price,
    gap: u32,
    /// Where the range rule lets the piece stand.
    area: Area,
    price: [Price; SQUARES],
    /// The price of entering or crossing a square: 0 when it is free.
    toll: [Price; SQUARES],
    last_hop: [u32; SQUARES],
    hops: Vec<Hop>,
    /// Squares that have become cheaper, with their new prices.
    cheaper: VecDeque<(Square, Price)>,
    noise_key: u32,
    scanned: usize,
}

impl<'a> Threader<'a> {
    fn new(map: &'a Map) -> Self {
        Threader {
            map,
            piece: &map.pieces[KING],
            limit: 0,
            gap: 0,
            area: Area::EMPTY,
            price: [FORBIDDEN; SQUARES],
            toll: [FORBIDDEN; SQUARES],
            last_hop: [0; SQUARES],
            hops: Vec::new(),
            cheaper: VecDeque::new(),
            noise_key: 0,
            scanned: 0,
        }
    }

    /// Whether the goal may still be reached within the limit after paying `price` to get to `square`.
    fn affordable(&self, square: Square, price: Price) -> bool {
        price + self.piece.to_goal[square] as Price * MOVE <= self.limit
    }

    /// Offers a move from `from` to `to`, with `paid` for all that precedes the landing.
    fn offer(&mut self, from: Square, to: Square, paid: Price) {
        let noise = ((to * to) as u32).wrapping_mul(self.noise_key) >> 26;
        let price = paid + MOVE + self.toll[to] + noise;
        if price < self.price[to] && self.affordable(to, price) {
            self.price[to] = price;
            self.hops.push(Hop { previous: self.last_hop[from], gap: self.gap, to: to as u16 });
            self.last_hop[to] = self.hops.len() as u32 - 1;
            self.cheaper.push_back((to, price));
            self.scanned += 4;
        }
    }

    /// Offers the moves from `from` to the squares beyond `square`.
    fn cast(&mut self, from: Square, mut square: Square, step: isize, mut paid: Price) {
        while paid + MOVE <= self.limit {
            self.scanned += 1;
            square = shifted(square, step);
            self.offer(from, square, paid);
            paid += if self.piece.kind.slides() { self.toll[square] } else { FORBIDDEN };
        }
    }

    /// The cheapest square along `step` from which to move to `square`, with the tolls on the way.
    fn source(&mut self, mut square: Square, step: isize) -> (Price, Square) {
        let (mut best, mut tolls) = ((FORBIDDEN, square), 0);
        while tolls < self.limit {
            self.scanned += 1;
            square = shifted(square, step);
            if self.price[square] + tolls < best.0 {
                best = (self.price[square] + tolls, square);
            }
            tolls += if self.piece.kind.slides() { self.toll[square] } else { FORBIDDEN };
        }
        best
    }

    /// Offers the moves onto a square, and the slides across it if it was `vacated` just now.
    fn reprice(&mut self, square: Square, vacated: bool) {
        let crossable = vacated && self.piece.kind.slides();
        if self.toll[square] == FORBIDDEN
            || self.piece.from_start[square] == FAR
            || !(crossable || self.affordable(square, self.piece.from_start[square] as Price * MOVE))
        {
            return;
        }
        let mut best = (FORBIDDEN, square);
        for step in self.piece.kind.steps() {
            let (paid, from) = self.source(square, step);
            best = best.min((paid, from));
            if crossable {
                self.cast(from, square, -step, paid);
            }
        }
        self.offer(best.1, square, best.0);
    }

    fn settle(&mut self) {
        while let Some((square, price)) = self.cheaper.pop_front() {
            if price == self.price[square] && self.affordable(square, price) {
                self.piece.kind.steps().for_each(|step| self.cast(square, square, step, price));
            }
        }
    }

    /// Moves the area; `occupied` holds the toll of the piece on each square.
    fn set_area(&mut self, area: Area, occupied: &[Price]) {
        let old = std::mem::replace(&mut self.area, area.clone());
        if old == area {
            return;
        }
        old.for_each_outside(&area, |square| {
            (self.price[square], self.toll[square]) = (FORBIDDEN, FORBIDDEN)
        });
        area.for_each_outside(&old, |square| {
            self.toll[square] = if self.map.obstacle[square] { FORBIDDEN } else { occupied[square] };
            self.scanned += 1;
        });
        if self.gap > 0 {
            area.for_each_outside(&old, |square| self.reprice(square, false));
        }
    }

    /// Prices every square at the end of `plan`. Running into a piece costs its entry in `tolls`.
    fn replay(&mut self, plan: &Plan, piece: usize, tolls: &[Price]) {
        let mut occupied = [0; SQUARES];
        let mut positions: Vec<Square> = self.map.pieces.iter().map(|other| other.start).collect();
        let placed = (0..positions.len()).filter(|&other| plan.placed[other]);
        placed.clone().for_each(|other| occupied[positions[other]] = tolls[other]);
        let tethers: Vec<usize> = if piece == KING { placed.collect() } else { vec![KING] };
        let area = |positions: &[Square]| Area::in_range_of(tethers.iter().map(|&other| positions[other]));

        let start = self.piece.start;
        self.gap = 0;
        self.set_area(Area::EMPTY, &occupied);
        self.set_area(area(&positions), &occupied);
        self.hops.clear();
        self.hops.push(Hop { previous: 0, gap: 0, to: start as u16 });
        (self.price[start], self.last_hop[start]) = (0, 0);
        self.cheaper.push_back((start, 0));
        self.settle();
        for step in &plan.moves {
            let (mover, from, to) = step.parts();
            self.gap += 1;
            positions[mover] = to;
            for square in step.path() {
                self.price[square] = FORBIDDEN.min(self.price[square] + tolls[mover]);
            }
            for (square, toll) in [(from, 0), (to, tolls[mover])] {
                occupied[square] = toll;
                if self.area.rows.contains(&(square / STRIDE))
                    && self.area.columns.contains(&(square % STRIDE))
                {
                    self.toll[square] = toll;
                }
            }
            if piece == KING || mover == KING {
                self.set_area(area(&positions), &occupied);
                self.scanned += tethers.len();
            }
            self.reprice(from, true);
            step.path().filter(|&square| square != to).for_each(|square| self.reprice(square, false));
            self.settle();
        }
    }

    /// Adds `piece` to the plan for a price within `limit`, and returns the pieces that it has pushed out.
    fn thread(
        &mut self,
        plan: &mut Plan,
        piece: usize,
        tolls: &[Price],
        limit: Price,
        effort: &mut Effort,
    ) -> Option<Vec<usize>> {
        self.piece = &self.map.pieces[piece];
        self.limit = limit.min(FORBIDDEN - 1);
        self.noise_key = effort.below(1 << 31) as u32 * 2 + 1;
        self.replay(plan, piece, tolls);
        effort.spend(1500 + 40 * plan.moves.len() + 3 * std::mem::take(&mut self.scanned));
        if self.price[self.piece.goal] > self.limit {
            return None;
        }
        let mut hop = &self.hops[self.last_hop[self.piece.goal] as usize];
        while !std::ptr::eq(hop, &self.hops[0]) {
            let previous = &self.hops[hop.previous as usize];
            plan.moves
                .insert(hop.gap as usize, Move::new(self.map, piece, previous.to.into(), hop.to.into()));
            hop = previous;
        }
        plan.placed[piece] = true;
        let pushed_out = plan.collisions(self.map, piece);
        pushed_out.iter().for_each(|&other| plan.remove(other));
        plan.delay(piece, effort);
        Some(pushed_out)
    }
}

// ---------- Building and improving plans ----------

impl Threader<'_> {
    /// Threads every follower along a route. A piece's toll rises whenever it is pushed out, so that pieces
    /// in a tight place negotiate for it.
    fn build(&mut self, route: &Route, patience: usize, effort: &mut Effort) -> Option<Plan> {
        let pieces = &self.map.pieces;
        let mut plan = Plan::of_king(self.map, route);
        let mut tolls = vec![MOVE * 10 / 10; pieces.len()];
        tolls[KING] = FORBIDDEN;
        let mut order: Vec<usize> = (KING + 1..pieces.len()).collect();
        order.sort_by_key(|&piece| pieces[KING].to_goal[pieces[piece].start]);
        let mut waiting = VecDeque::from(order);
        let mut attempts = patience * pieces.len();
        while let Some(piece) = waiting.pop_front() {
            attempts = attempts.checked_sub(1).filter(|_| !effort.exhausted())?;
            for other in self.thread(&mut plan, piece, &tolls, FORBIDDEN, effort)? {
                tolls[other] = (2 * tolls[other]).min(tolls[other] + 8 * MOVE).min(500 * MOVE);
                waiting.push_back(other);
            }
        }
        Some(plan)
    }

    /// Takes out `waiting` and threads them from last to first, along with those that they push out.
    fn rework(
        &mut self,
        plan: &Plan,
        mut waiting: Vec<usize>,
        alone: &[usize],
        longest: usize,
        effort: &mut Effort,
    ) -> Option<Plan> {
        let mut plan = plan.clone();
        waiting.iter().for_each(|&piece| plan.remove(piece));
        let mut toll = MOVE * (10 + effort.below(40)) as Price / 100;
        let mut threaded = vec![KING];
        while let Some(piece) = waiting.pop() {
            let reserved: usize = waiting.iter().map(|&other| alone[other]).sum();
            let moves = longest.checked_sub(plan.moves.len() + reserved)?;
            let mut tolls = vec![if threaded.len() > 8 { FORBIDDEN } else { toll }; alone.len()];
            threaded.iter().for_each(|&other| tolls[other] = FORBIDDEN);
            let limit = (moves as Price).saturating_mul(MOVE).saturating_add(MOVE - 1);
            for other in self.thread(&mut plan, piece, &tolls, limit, effort)? {
                waiting.insert(effort.below(waiting.len() + 1), other);
            }
            threaded.push(piece);
            toll += MOVE * 5 / 100;
        }
        Some(plan)
    }

    /// Local search, until the plan is as short as `target` or has not improved for `patience` rounds.
    fn improve(
        &mut self,
        mut plan: Plan,
        route: &Route,
        target: usize,
        patience: usize,
        effort: &mut Effort,
    ) -> Plan {
        let mut best = plan.clone();
        let mut alone = route.alone.clone();
        let mut idle = 0;
        while best.moves.len() > target && idle < patience && !effort.exhausted() {
            let counts = plan.move_counts();
            alone.iter_mut().zip(&counts).for_each(|(alone, &count)| *alone = count.min(*alone));
            let hindered: Vec<usize> =
                (1..counts.len()).filter(|&piece| counts[piece] > alone[piece]).collect();
            let mut chosen = Vec::new();
            if !hindered.is_empty() && effort.chance(70) {
                chosen.push(hindered[effort.below(hindered.len())]);
            }
            while chosen.is_empty() || effort.chance(20) {
                let piece = effort.below(counts.len());
                if chosen.contains(&piece) {
                    break;
                }
                chosen.insert(0, piece);
            }
            if chosen.contains(&KING) || effort.chance(15) {
                chosen.retain(|&piece| piece != KING);
                chosen.push(KING);
            }
            let longest =
                plan.moves.len() + usize::from(plan.moves.len() < best.moves.len() + 2 && effort.chance(3));
            idle += 1;
            if let Some(reworked) = self.rework(&plan, chosen, &alone, longest, effort) {
                plan = reworked;
                if plan.moves.len() < best.moves.len() {
                    (best, idle) = (plan.clone(), 0);
                }
            }
        }
        best
    }
}

// ---------- Exhaustive searches, for hard and impossible maps ----------

/// A set of squares in the king's range: a bit for each column of each row.
type Region = [u32; SIDE];

fn region_of(king: Square, square: Square) -> Region {
    let mut region = [0; SIDE];
    region[cell(king, square) / WIDTH] = 1 << (cell(king, square) % WIDTH);
    region
}

fn translate(region: &Region, (down, right): Direction) -> Region {
    let row = |row: usize| region.get(row.wrapping_add_signed(-down)).copied().unwrap_or(0);
    std::array::from_fn(|index| row(index) << 2 >> (2 - right))
}

fn covers(outer: &Region, inner: &Region) -> bool {
    outer.iter().zip(inner).all(|(outer, inner)| inner & !outer == 0)
}

/// All that a piece can reach from `region` while the king stands still. A slide is a run of single steps.
fn flood(mut region: Region, kind: Kind, blocked: &Grid, effort: &mut Effort) -> Region {
    let open =
        |row: &[Cost]| row[..SIDE].iter().rev().fold(0, |bits, &cost| bits << 1 | u32::from(cost == 0));
    let open: Region = std::array::from_fn(|row| open(&blocked[row * WIDTH..]));
    region = std::array::from_fn(|row| region[row] & open[row]);
    effort.spend(150);
    loop {
        let before = region;
        for &direction in kind.directions() {
            let moved = translate(&region, direction);
            region = std::array::from_fn(|row| region[row] | moved[row] & open[row]);
            effort.spend(20);
        }
        if region == before {
            return region;
        }
    }
}

enum Outcome<T> {
    Found(T),
    Impossible,
    Unknown,
}

/// The indices that lead from node 0 to `node`.
fn lineage(node: usize, parent: impl Fn(usize) -> usize) -> Vec<usize> {
    let mut nodes: Vec<_> =
        std::iter::successors(Some(node), |&node| (node > 0).then(|| parent(node))).collect();
    nodes.reverse();
    nodes
}

/// Any route on which each of `party` can keep up with the king, if they could pass through each other.
/// A state is the king's square and the region that each of them may be in.
fn escort(map: &Map, party: &[Piece], until: u64, effort: &mut Effort) -> Outcome<Vec<Square>> {
    let leader = &map.pieces[KING];
    let blocked = blocked_cells(map, leader.start);
    let first =
        party.iter().map(|piece| flood(region_of(leader.start, piece.start), piece.kind, &blocked, effort));
    let mut states = vec![(0, leader.start, first.collect::<Vec<_>>())];
    let mut seen: Vec<Vec<usize>> = vec![Vec::new(); SQUARES];
    let mut queue = BinaryHeap::from([Reverse((0, 0, 0))]);
    while let Some(Reverse((_, steps, state))) = queue.pop() {
        let (_, king, regions) = states[state].clone();
        let arrives = |(region, piece): (_, &Piece)| covers(region, &region_of(king, piece.goal));
        if king == leader.goal && regions.iter().zip(party).all(arrives) {
            let route = lineage(state, |state| states[state].0);
            return Outcome::Found(route.into_iter().map(|state| states[state].1).collect());
        }
        if effort.past(until) {
            return Outcome::Unknown;
        }
        for ((down, right), next) in map.around(king) {
            let blocked = blocked_cells(map, next);
            let follow = |(region, piece): (_, &Piece)| {
                flood(translate(region, (-down, -right)), piece.kind, &blocked, effort)
            };
            let regions: Vec<Region> = regions.iter().zip(party).map(follow).collect();
            let dominates =
                |&old: &usize| states[old].2.iter().zip(&regions).all(|(old, new)| covers(old, new));
            effort.spend(300 + 30 * seen[next].len());
            if !regions.contains(&[0; SIDE]) && !seen[next].iter().any(dominates) {
                // Squares that were tried often wait, so that one maze of pockets cannot stall the search.
                let priority = steps + leader.to_goal[next] as usize + 2 * seen[next].len();
                queue.push(Reverse((priority, steps + 1, states.len())));
                seen[next].push(states.len());
                states.push((state, next, regions));
            }
        }
    }
    Outcome::Impossible
}

/// A route for a map that defeats the beam search, or else the proof that there is none.
fn any_route(map: &Map, effort: &mut Effort) -> Result<Option<Route>, String> {
    let until = effort.work + TOTAL_WORK / 5;
    let outcome = escort(map, map.followers(), until, effort);
    if let Outcome::Found(squares) = outcome {
        return Ok(Route::new(map, &squares, effort));
    }
    for party in map.followers().chunks(1) {
        if let Outcome::Impossible = escort(map, party, until + TOTAL_WORK / 5, effort) {
            let piece = describe(party[0].kind, party[0].start);
            return Err(format!("impossible: {piece} has no way through within the king's range"));
        }
    }
    match outcome {
        Outcome::Impossible => Err("impossible: there is no way through that all the pieces can take".into()),
        _ => Ok(None),
    }
}

/// Best-first search over the positions of the whole squad, which settles cramped puzzles. Moves can be
/// undone, so it may run `backwards` from the goal.
fn search_positions(map: &Map, backwards: bool, effort: &mut Effort) -> Outcome<Plan> {
    let until = effort.work + TOTAL_WORK / 8;
    let distance = |piece: usize, square: u16| {
        let piece = &map.pieces[piece];
        (if backwards { &piece.from_start } else { &piece.to_goal })[square as usize] as usize
    };
    let first: Rc<[u16]> =
        map.pieces.iter().map(|p| if backwards { p.goal } else { p.start } as u16).collect();
    let mut seen = HashSet::from([first.clone()]);
    let mut states = vec![(0, None, first)];
    let mut queue = BinaryHeap::from([Reverse((usize::MAX, 0))]);
    while let Some(Reverse((remaining, state))) = queue.pop() {
        if remaining == 0 {
            let path = lineage(state, |state| states[state].0);
            let mut moves: Vec<Move> = path.into_iter().filter_map(|state| states[state].1).collect();
            if backwards {
                moves.reverse();
            }
            return Outcome::Found(Plan { moves, placed: vec![true; map.pieces.len()] });
        }
        if effort.past(until) {
            return Outcome::Unknown;
        }
        let squad = states[state].2.clone();
        for (piece, &from) in squad.iter().enumerate() {
            for to in map.pieces[piece].kind.steps().map(|step| shifted(from.into(), step)) {
                let tethers = if piece == KING { &squad[..] } else { &squad[..=KING] };
                effort.spend(10 + squad.len() / 2);
                if map.obstacle[to]
                    || squad.contains(&(to as u16))
                    || !tethers.iter().all(|&other| in_range(other.into(), to))
                {
                    continue;
                }
                let mut next = squad.to_vec();
                next[piece] = to as u16;
                let next: Rc<[u16]> = next.into();
                effort.spend(250 + 6 * squad.len());
                if seen.insert(next.clone()) {
                    let remaining = next.iter().enumerate().map(|(piece, &square)| distance(piece, square));
                    queue.push(Reverse((remaining.sum(), states.len())));
                    let (from, to) = if backwards { (to, from.into()) } else { (from.into(), to) };
                    states.push((state, Some(Move::new(map, piece, from, to)), next));
                }
            }
        }
    }
    Outcome::Impossible
}

// ---------- The whole search ----------

/// The best route that a narrow beam finds among the promising detours.
fn first_route(forecast: &mut Forecast, effort: &mut Effort) -> Option<Route> {
    while forecast.grow(forecast.bounds.iter().flatten().copied().min().unwrap_or(usize::MAX), effort) {}
    let bounds = forecast.bounds.iter().enumerate();
    let mut detours: Vec<_> = bounds.filter_map(|(detour, &bound)| Some((bound?, detour))).collect();
    detours.sort_unstable();
    let until = effort.work + TOTAL_WORK / 10;
    let mut best: Option<Route> = None;
    for (bound, detour) in detours {
        if effort.past(until) || best.as_ref().is_some_and(|best| best.cost() <= bound) {
            break;
        }
        best = best.into_iter().chain(forecast.find_route(detour, 12, effort)).min_by_key(Route::cost);
    }
    best
}

/// Some legal plan, with the route that it was built on.
fn first_plan(
    forecast: &mut Forecast,
    threader: &mut Threader,
    effort: &mut Effort,
) -> Result<(Plan, Route), String> {
    let map = forecast.map;
    let route = match first_route(forecast, effort) {
        Some(route) => Some(route),
        None => any_route(map, effort)?,
    };
    if let Some(route) = &route {
        if let Some(plan) = threader.build(route, 30, effort) {
            return Ok((plan, route.clone()));
        }
    }
    for backwards in [false, true] {
        match search_positions(map, backwards, effort) {
            Outcome::Found(plan) => {
                let alone = map.pieces.iter().map(Piece::fewest_moves).collect();
                return Ok((plan, Route { squares: Vec::new(), alone }));
            }
            Outcome::Impossible => return Err("impossible: the pieces block each other's way through".into()),
            Outcome::Unknown => {}
        }
    }
    if let Some(mut route) = route {
        while !effort.exhausted() {
            for _ in 0..4 {
                route = route.with_excursion(map, effort).unwrap_or(route);
            }
            if let Some(plan) = threader.build(&route, 30, effort) {
                return Ok((plan, route));
            }
        }
    }
    Err("no plan found within the search budget; one may still exist".into())
}

fn solve(map: &Map, effort: &mut Effort) -> Result<Plan, String> {
    let mut forecast = Forecast::new(map);
    let mut threader = Threader::new(map);
    let (plan, route) = first_plan(&mut forecast, &mut threader, effort)?;
    let patience = 20 * map.pieces.len();
    let mut best = threader.improve(plan, &route, route.cost(), patience, effort);
    while best.moves.len() > forecast.lower_bound() && !effort.exhausted() {
        forecast.grow(best.moves.len(), effort);
        let promising =
            |&detour: &usize| forecast.bounds[detour].is_some_and(|bound| bound < best.moves.len());
        let mut detours: Vec<usize> = (0..forecast.bounds.len()).filter(promising).collect();
        detours.sort_by_key(|&detour| forecast.bounds[detour]);
        let among = effort.below(detours.len()) + 1;
        let width = 4 << effort.below(4);
        let fresh =
            detours.get(effort.below(among)).and_then(|&detour| forecast.find_route(detour, width, effort));
        let fresh = fresh.filter(|route| route.cost() < best.moves.len());
        let plan = match fresh.and_then(|route| Some((threader.build(&route, 10, effort)?, route))) {
            Some((plan, route)) => {
                let p = threader.improve(plan, &route, route.cost(), patience, effort);
                p
            }
            None => threader.improve(best.clone(), &route, forecast.lower_bound(), patience / 4, effort),
        };
        if plan.moves.len() <= best.moves.len() {
            best = plan;
        }
    }
    Ok(best)
}

/// The plan for a map as JSON, or one line that says why there is none. Touches no clock, thread or file.
pub fn solve_text(input: &str, out_of_time: &dyn Fn() -> bool) -> Result<String, String> {
    let map = read_map(input)?;
    let plan = solve(&map, &mut Effort { work: 0, seed: 0x9e37_79b9_7f4a_7c15, out_of_time })?;
    let spell = |step: &Move| {
        let ((x1, y1), (x2, y2)) = (coordinates(step.from.into()), coordinates(step.to.into()));
        format!("[{x1},{y1},{x2},{y2}]")
    };
    Ok(format!("[{}]", plan.moves.iter().map(spell).collect::<Vec<_>>().join(",")))
}

// ---------- The program ----------

const SAFETY_STOP: Duration = Duration::from_millis(1800);

/// The CPU time used so far, where Linux tells it: waiting on a busy machine should not change the plan.
fn cpu_time() -> Option<Duration> {
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let user_and_system = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    let ticks: Option<u64> = user_and_system.map(|field| field.parse::<u64>().ok()).sum();
    Some(Duration::from_millis(10 * ticks?))
}

fn run() -> Result<(), String> {
    let mut input = Vec::new();
    let mut stdin = std::io::stdin().take(MAX_INPUT_BYTES as u64 + 1);
    stdin.read_to_end(&mut input).map_err(|error| format!("cannot read the map: {error}"))?;
    let input = String::from_utf8(input).map_err(|_| "bad input: it is not UTF-8 text")?;
    let next_look = std::cell::Cell::new(Instant::now() + SAFETY_STOP);
    let out_of_time = || {
        Instant::now() >= next_look.get() && {
            let left = cpu_time().map_or(Duration::ZERO, |used| SAFETY_STOP.saturating_sub(used));
            next_look.set(Instant::now() + left);
            left.is_zero()
        }
    };
    let plan = solve_text(&input, &out_of_time)?;
    writeln!(std::io::stdout(), "{plan}").map_err(|error| format!("cannot write the plan: {error}"))
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::FAILURE
        }
    }
}
