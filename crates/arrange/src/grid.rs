//! Finds what is near a rectangle or a segment, by the square cells that things touch.

use foldhash::HashMap;

use crate::{Point, Rect};

const LEAST_SIDE: f64 = 96.0;
/// Only so many cells of one thing are looked at, whatever coordinates a caller gives.
const MAX_CELLS: usize = 1024;

type Cell = (i32, i32);

pub(crate) struct Grid<T> {
    side: f64,
    cells: HashMap<Cell, Vec<T>>,
    /// Rectangles with too many cells are near everything, and everything is near them.
    huge: Vec<T>,
    all: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn new() -> Self {
        Self::with_side(LEAST_SIDE)
    }

    /// For things at these points. If they are far apart, a long segment then passes few cells.
    pub fn among(points: &[Point]) -> Self {
        let extent = points.iter().copied().map(Rect::at).reduce(Rect::union).unwrap_or_default();
        let area = extent.size().width * extent.size().height;
        Self::with_side((area / points.len().max(1) as f64 / 2.0).sqrt().max(LEAST_SIDE))
    }

    fn with_side(side: f64) -> Self {
        Grid { side, cells: HashMap::default(), huge: Vec::new(), all: Vec::new() }
    }

    pub fn insert(&mut self, rect: Rect, item: T) {
        self.all.push(item);
        match cells_of(rect, self.side) {
            Some(cells) => cells.for_each(|cell| self.cells.entry(cell).or_default().push(item)),
            None => self.huge.push(item),
        }
    }

    pub fn insert_along(&mut self, segment: [Point; 2], item: T) {
        self.all.push(item);
        cells_along(segment, self.side)
            .for_each(|cell| self.cells.entry(cell).or_default().push(item));
    }

    /// All that touches the rectangle, and maybe more, maybe twice.
    pub fn near(&self, rect: Rect) -> impl Iterator<Item = &T> {
        let cells = cells_of(rect, self.side);
        let others = if cells.is_some() { &self.huge } else { &self.all };
        cells.into_iter().flatten().filter_map(|cell| self.cells.get(&cell)).flatten().chain(others)
    }

    /// As [`near`](Self::near), for a segment.
    pub fn along(&self, segment: [Point; 2]) -> impl Iterator<Item = &T> {
        cells_along(segment, self.side)
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .chain(&self.huge)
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

fn index(coordinate: f64, side: f64) -> i32 {
    (coordinate / side).floor() as i32
}

/// Unless they are too many.
fn cells_of(rect: Rect, side: f64) -> Option<impl Iterator<Item = Cell>> {
    let columns = index(rect.min.x, side)..=index(rect.max.x, side);
    let rows = index(rect.min.y, side)..=index(rect.max.y, side);
    let count = columns.clone().count().saturating_mul(rows.clone().count());
    (count <= MAX_CELLS).then(|| columns.flat_map(move |x| rows.clone().map(move |y| (x, y))))
}

fn cells_along([from, to]: [Point; 2], side: f64) -> impl Iterator<Item = Cell> {
    let (left, right) = if from.x <= to.x { (from, to) } else { (to, from) };
    let column = move |x: i32| {
        let y_at = |border: f64| {
            let share = (border * side - left.x) / (right.x - left.x).max(1e-9);
            index(left.towards(right, share.clamp(0.0, 1.0)).y, side)
        };
        let (one, other) = (y_at(f64::from(x)), y_at(f64::from(x) + 1.0));
        (one.min(other)..=one.max(other)).map(move |y| (x, y))
    };
    (index(left.x, side)..=index(right.x, side)).flat_map(column).take(MAX_CELLS)
}
