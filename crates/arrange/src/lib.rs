//! Places for the nodes and edges of a graph: pure geometry, in points, with y growing downwards.
//!
//! [`layered`] places everything. [`diamonds`], [`diamonds_3d`] and [`extend`] place the nodes,
//! and [`route`] then draws the edges between nodes wherever they are.
//!
//! The same diagram always gives the same layout: work is bounded by counts, never by the clock.

mod curve;
mod diagram;
mod diamonds;
mod dice;
mod extend;
mod geometry;
mod grid;
mod layered;
mod loops;
mod routing;
mod space;

pub use curve::ARROW;
pub use diagram::{Cluster, Course, Diagram, Edge, Layout, Node, Route};
pub use diamonds::{diamonds, diamonds_3d};
pub use extend::extend;
pub use geometry::{Point, Rect, Size};
pub use layered::layered;
pub use routing::{reroute, route};
pub use space::{Camera, Point3};
