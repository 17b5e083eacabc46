//! Finds what is near a rectangle or a segment, by the square cells that things touch.

use foldhash::HashMap;

use crate::{Point, Rect};

const CELL: f64 = 96.0;
/// Only so many cells of one thing are looked at, whatever coordinates a caller gives.
const MAX_CELLS: usize = 1024;

type Cell = (i32, i32);

pub(crate) struct Grid<T> {
    cells: HashMap<Cell, Vec<T>>,
    /// Rectangles with too many cells are near everything, and everything is near them.
    huge: Vec<T>,
    all: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn new() -> Self {
        Grid { cells: HashMap::default(), huge: Vec::new(), all: Vec::new() }
    }

    pub fn insert(&mut self, rect: Rect, item: T) {
        self.all.push(item);
        match cells_of(rect) {
            Some(cells) => cells.for_each(|cell| self.cells.entry(cell).or_default().push(item)),
            None => self.huge.push(item),
        }
    }

    pub fn insert_along(&mut self, segment: [Point; 2], item: T) {
        self.all.push(item);
        cells_along(segment).for_each(|cell| self.cells.entry(cell).or_default().push(item));
    }

    /// All that touches the rectangle, and maybe more, maybe twice.
    pub fn near(&self, rect: Rect) -> impl Iterator<Item = &T> {
        let cells = cells_of(rect);
        let others = if cells.is_some() { &self.huge } else { &self.all };
        cells.into_iter().flatten().filter_map(|cell| self.cells.get(&cell)).flatten().chain(others)
    }

    /// As [`near`](Self::near), for a segment.
    pub fn along(&self, segment: [Point; 2]) -> impl Iterator<Item = &T> {
        cells_along(segment).filter_map(|cell| self.cells.get(&cell)).flatten().chain(&self.huge)
    }
}

impl Grid<Rect> {
    pub fn take(&mut self, rect: Rect) {
        self.insert(rect, rect);
    }

    pub fn is_free(&self, rect: Rect) -> bool {
        self.near(rect).all(|taken| taken.overlap(&rect) == 0.0)
    }
}

fn index(coordinate: f64) -> i32 {
    (coordinate / CELL).floor() as i32
}

/// Unless they are too many.
fn cells_of(rect: Rect) -> Option<impl Iterator<Item = Cell>> {
    let columns = index(rect.min.x)..=index(rect.max.x);
    let rows = index(rect.min.y)..=index(rect.max.y);
    let count = columns.clone().count().saturating_mul(rows.clone().count());
    (count <= MAX_CELLS).then(|| columns.flat_map(move |x| rows.clone().map(move |y| (x, y))))
}

fn cells_along([from, to]: [Point; 2]) -> impl Iterator<Item = Cell> {
    let (left, right) = if from.x <= to.x { (from, to) } else { (to, from) };
    let column = move |x: i32| {
        let y_at = |border: f64| {
            let share = (border * CELL - left.x) / (right.x - left.x).max(1e-9);
            index(left.towards(right, share.clamp(0.0, 1.0)).y)
        };
        let (one, other) = (y_at(f64::from(x)), y_at(f64::from(x) + 1.0));
        (one.min(other)..=one.max(other)).map(move |y| (x, y))
    };
    (index(left.x)..=index(right.x)).flat_map(column).take(MAX_CELLS)
}
