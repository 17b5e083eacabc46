//! What is to be placed, and where it went.

use crate::{Point, Rect, Size, curve};

/// A directed graph. Cycles, loops, parallel edges and unreachable nodes are all allowed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Only [`layered`](crate::layered) reads these.
    pub clusters: Vec<Cluster>,
    /// The node that goes on top.
    pub root: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub size: Size,
    /// An ellipse, or else a box.
    pub round: bool,
    /// The innermost one that holds it.
    pub cluster: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// Empty if there is none.
    pub label: Size,
    /// The same for equal labels. Only the diamonds read it.
    pub action: u32,
}

/// A box round some nodes and clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cluster {
    /// It must come earlier in the list.
    pub parent: Option<usize>,
    /// Room that is kept at the top left.
    pub title: Size,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub centres: Vec<Point>,
    pub routes: Vec<Route>,
    pub clusters: Vec<Rect>,
    /// Holds everything. It need not start at the origin.
    pub bounds: Rect,
}

/// How an edge is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// The curve passes through these. With the two nodes, they determine `path` and `tip`.
    pub bends: Vec<Point>,
    /// Cubic Bézier curves from the border of the source to the base of the arrow: the start,
    /// then two control points and an end for each.
    pub path: Vec<Point>,
    /// The point of the arrow, on the border of the target.
    pub tip: Point,
    /// The centre of the label.
    pub label: Point,
}

/// As much of a route as is needed to draw it again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    pub bends: Vec<Point>,
    /// If there is none, a clear place is sought.
    pub label: Option<Point>,
}

impl Diagram {
    /// For each node, the numbers of the edges that leave it for another.
    pub(crate) fn leaving(&self) -> Vec<Vec<usize>> {
        let mut leaving = vec![Vec::new(); self.nodes.len()];
        for (number, edge) in self.edges.iter().enumerate().filter(|(_, edge)| !edge.is_loop()) {
            leaving[edge.from].push(number);
        }
        leaving
    }

    /// The root, then every node: where searches start, so that they miss none.
    pub(crate) fn seeds(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.root).chain(0..self.nodes.len())
    }

    /// The nodes in breadth-first order, each with the edge that found it.
    pub(crate) fn breadth_first(&self) -> Vec<(usize, Option<usize>)> {
        let leaving = self.leaving();
        let mut seen = vec![false; self.nodes.len()];
        let (mut order, mut next) = (Vec::new(), 0);
        for seed in self.seeds() {
            if !std::mem::replace(&mut seen[seed], true) {
                order.push((seed, None));
            }
            while let Some(&(node, _)) = order.get(next) {
                next += 1;
                for &edge in &leaving[node] {
                    if !std::mem::replace(&mut seen[self.edges[edge].to], true) {
                        order.push((self.edges[edge].to, Some(edge)));
                    }
                }
            }
        }
        order
    }

    /// One edge, with its number, for each two nodes that some edge joins.
    pub(crate) fn joints(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let edges = self.edges.iter().enumerate().zip(self.bundles());
        edges.filter(|((_, edge), (place, _))| *place == 0 && !edge.is_loop()).map(|(edge, _)| edge)
    }

    /// For each edge, its place among those between the same two nodes, and how many they are.
    /// Those of one direction come together.
    pub(crate) fn bundles(&self) -> Vec<(usize, usize)> {
        let ends = |&number: &usize| {
            let Edge { from, to, .. } = self.edges[number];
            (from.min(to), from.max(to))
        };
        let mut sorted: Vec<usize> = (0..self.edges.len()).collect();
        sorted.sort_by_key(|number| (ends(number), self.edges[*number].from));
        let mut places = vec![(0, 1); sorted.len()];
        for bundle in sorted.chunk_by(|one, other| ends(one) == ends(other)) {
            for (place, &number) in bundle.iter().enumerate() {
                places[number] = (place, bundle.len());
            }
        }
        places
    }
}

impl Node {
    pub fn circle(radius: f64) -> Self {
        Node { size: Size::new(2.0 * radius, 2.0 * radius), round: true, cluster: None }
    }

    /// How far the border is from the centre, in a direction of length 1.
    pub(crate) fn reach(&self, direction: Point) -> f64 {
        let x = direction.x / (self.size.width / 2.0).max(1e-3);
        let y = direction.y / (self.size.height / 2.0).max(1e-3);
        1.0 / if self.round { Point::new(x, y).length() } else { x.abs().max(y.abs()) }
    }

    /// Whether the point at this offset from the centre is in the node, or within `margin` of it.
    pub(crate) fn holds(&self, offset: Point, margin: f64) -> bool {
        let x = offset.x / (self.size.width / 2.0 + margin);
        let y = offset.y / (self.size.height / 2.0 + margin);
        if self.round { x * x + y * y < 1.0 } else { x.abs() < 1.0 && y.abs() < 1.0 }
    }

    /// Whether a segment passes within `margin` of the node, when that is at `centre`.
    pub(crate) fn blocks(&self, centre: Point, [from, to]: [Point; 2], margin: f64) -> bool {
        if self.round && self.size.width == self.size.height {
            centre.distance_to_segment(from, to) < self.size.width / 2.0 + margin
        } else {
            Rect::around(centre, self.size).grown(margin).meets_segment(from, to)
        }
    }
}

impl Edge {
    pub(crate) fn is_loop(&self) -> bool {
        self.from == self.to
    }
}

impl Route {
    pub fn course(&self) -> Course {
        Course { bends: self.bends.clone(), label: Some(self.label) }
    }
}

impl Layout {
    pub(crate) fn new(
        diagram: &Diagram,
        centres: Vec<Point>,
        routes: Vec<Route>,
        clusters: Vec<Rect>,
    ) -> Self {
        let nodes = diagram.nodes.iter().zip(&centres);
        let nodes = nodes.map(|(node, &centre)| Rect::around(centre, node.size));
        let labels = diagram.edges.iter().zip(&routes);
        let labels = labels.map(|(edge, route)| Rect::around(route.label, edge.label));
        let boxes = nodes.chain(labels).chain(clusters.iter().copied());
        let mut bounds = boxes.reduce(Rect::union).unwrap_or_default();
        for Route { path, .. } in &routes {
            // A curve stays among its control points, and few have one outside.
            let Rect { min, max } = bounds;
            if path.iter().any(|it| it.x < min.x || it.x > max.x || it.y < min.y || it.y > max.y) {
                bounds = curve::flattened(path).into_iter().map(Rect::at).fold(bounds, Rect::union);
            }
        }
        Layout { centres, routes, clusters, bounds }
    }
}
