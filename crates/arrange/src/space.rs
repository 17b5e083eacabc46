//! Points of space, and their orthographic projection on the plane.

use crate::Point;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A view of the origin, by two angles in degrees. With both at 0, it shows x and y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The turn about the vertical axis.
    pub yaw: f64,
    /// The tilt about the horizontal axis of the picture.
    pub pitch: f64,
}

impl Default for Camera {
    /// The view that [`diamonds_3d`](crate::diamonds_3d) keeps clear.
    fn default() -> Self {
        Camera { yaw: 14.0, pitch: 12.0 }
    }
}

impl Camera {
    pub fn project(&self, point: Point3) -> Point {
        self.view(point).0
    }

    pub fn views(&self, points: &[Point3]) -> Vec<Point> {
        points.iter().map(|&point| self.project(point)).collect()
    }

    /// Larger for what is farther.
    pub fn depth(&self, point: Point3) -> f64 {
        self.view(point).1
    }

    /// The point that has this projection and this depth.
    pub fn unproject(&self, point: Point, depth: f64) -> Point3 {
        let side = Point::new(point.y, depth).turned(-self.pitch.to_radians());
        let plan = Point::new(point.x, side.y).turned(self.yaw.to_radians());
        Point3 { x: plan.x, y: side.x, z: plan.y }
    }

    fn view(&self, point: Point3) -> (Point, f64) {
        let plan = Point::new(point.x, point.z).turned(-self.yaw.to_radians());
        let side = Point::new(point.y, plan.y).turned(self.pitch.to_radians());
        (Point::new(plan.x, side.x), side.y)
    }
}
