//! Points, sizes and rectangles of the plane.

use std::ops::{Add, Mul, Sub};

/// A place, or the step from one place to another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub const fn new(x: f64, y: f64) -> Self {
        Point { x, y }
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn distance(self, other: Point) -> f64 {
        (self - other).length()
    }

    /// The same direction at length 1. No direction counts as downwards.
    pub fn unit(self) -> Point {
        let length = self.length();
        if length > 1e-9 { self * (1.0 / length) } else { Point::new(0.0, 1.0) }
    }

    pub(crate) fn dot(self, other: Point) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// After a quarter turn, which takes downwards to rightwards.
    pub(crate) fn across(self) -> Point {
        Point::new(self.y, -self.x)
    }

    pub(crate) fn turned(self, radians: f64) -> Point {
        self * radians.cos() - self.across() * radians.sin()
    }

    /// The point at this share of the way to `other`.
    pub(crate) fn towards(self, other: Point, share: f64) -> Point {
        Point::new(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }

    pub(crate) fn distance_to_segment(self, from: Point, to: Point) -> f64 {
        let step = to - from;
        let share = (self - from).dot(step) / step.dot(step).max(1e-9);
        self.distance(from.towards(to, share.clamp(0.0, 1.0)))
    }
}

impl Add for Point {
    type Output = Point;
    fn add(self, other: Point) -> Point {
        Point::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;
    fn sub(self, other: Point) -> Point {
        Point::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Point;
    fn mul(self, factor: f64) -> Point {
        Point::new(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

impl Size {
    pub const fn new(width: f64, height: f64) -> Self {
        Size { width, height }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.width <= 0.0 || self.height <= 0.0
    }

    /// The centre of a box of this size that stands by a line at `point`, on the side that the
    /// unit `normal` shows. By a slanted line, it is a corner that comes near.
    pub(crate) fn beside(self, point: Point, normal: Point) -> Point {
        let reach = |part: f64, extent: f64| (4.0 * part).clamp(-1.0, 1.0) * extent / 2.0;
        point + normal * 3.0 + Point::new(reach(normal.x, self.width), reach(normal.y, self.height))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn around(centre: Point, size: Size) -> Self {
        let half = Point::new(size.width / 2.0, size.height / 2.0);
        Rect { min: centre - half, max: centre + half }
    }

    pub(crate) fn at(point: Point) -> Self {
        Rect { min: point, max: point }
    }

    pub fn size(&self) -> Size {
        Size::new(self.max.x - self.min.x, self.max.y - self.min.y)
    }

    pub fn centre(&self) -> Point {
        self.min.towards(self.max, 0.5)
    }

    pub fn union(self, other: Rect) -> Rect {
        Rect {
            min: Point::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Point::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    /// With a margin on each side.
    pub fn grown(self, margin: f64) -> Rect {
        let margin = Point::new(margin, margin);
        Rect { min: self.min - margin, max: self.max + margin }
    }

    /// The area that both cover.
    pub fn overlap(&self, other: &Rect) -> f64 {
        let width = self.max.x.min(other.max.x) - self.min.x.max(other.min.x);
        let height = self.max.y.min(other.max.y) - self.min.y.max(other.min.y);
        width.max(0.0) * height.max(0.0)
    }

    pub(crate) fn meets_segment(&self, from: Point, to: Point) -> bool {
        let (normal, size) = ((to - from).across(), self.size());
        let reach = (normal.x.abs() * size.width + normal.y.abs() * size.height) / 2.0;
        from.x.max(to.x) >= self.min.x
            && from.x.min(to.x) <= self.max.x
            && from.y.max(to.y) >= self.min.y
            && from.y.min(to.y) <= self.max.y
            && (self.centre() - from).dot(normal).abs() <= reach
    }
}
