//! The sites where nodes may lie, far enough apart for any two, and the steps between sites.

use foldhash::HashMap;

use crate::{Camera, Diagram, Point, Point3};

/// Whole coordinates along the three axes of a lattice.
pub(super) type Site = [i32; 3];

pub(super) fn moved(site: Site, step: Site, times: i32) -> Site {
    [site[0] + times * step[0], site[1] + times * step[1], site[2] + times * step[2]]
}

pub(super) fn are_parallel([a, b, c]: Site, [x, y, z]: Site) -> bool {
    a * y == b * x && a * z == c * x && b * z == c * y
}

fn is_on_axis(step: Site) -> bool {
    step.iter().filter(|&&part| part != 0).count() == 1
}

pub(super) struct Lattice {
    basis: [Point3; 3],
    seen_basis: [Point; 3],
    pub camera: Camera,
    /// Every step that goes down, best first.
    pub steps: Vec<Site>,
    /// The step for what is concurrent with nothing.
    pub down: Site,
    dimensions: usize,
    /// How near two nodes may be seen, across and down. In space a zoom makes up the rest.
    clearance: f64,
}

impl Lattice {
    /// The best two steps make a rhombus.
    pub fn plane(diagram: &Diagram) -> Self {
        let (node, label) = room(diagram);
        let width = node.max(label / 2.0 + 8.0);
        let height = node.max(0.6 * width);
        let reach = 8 + 3 * diagram.nodes.len().isqrt() as i32;
        let all = (1..=reach).flat_map(|y| (-reach..=reach).map(move |x| [x, y, 0]));
        let mut steps: Vec<Site> = all.filter(|[x, y, _]| x * x + y * y >= 4).collect();
        steps.sort_by_cached_key(|&[x, y, _]| match (x.abs(), y) {
            (2, 2) => (0, x),
            _ => (3 * x * x + 2 * y * y + 16 * x.abs() / y, x),
        });
        let basis = [[width, 0.0], [0.0, height], [0.0; 2]].map(|[x, y]| Point3 { x, y, z: 0.0 });
        let camera = Camera { yaw: 0.0, pitch: 0.0 };
        Lattice {
            basis,
            seen_basis: basis.map(|axis| camera.project(axis)),
            camera,
            steps,
            down: [0, 2, 0],
            dimensions: 2,
            clearance: node - 1.0,
        }
    }

    /// The best three steps make a cube that hangs by a corner.
    pub fn space(diagram: &Diagram) -> Self {
        let (node, label) = room(diagram);
        let unit = (1.6 * node).max(0.7 * label + 12.0);
        let basis = [150.0_f64, 30.0, 270.0].map(|degrees| {
            let plan = Point::new(unit * f64::sqrt(2.0 / 3.0), 0.0).turned(degrees.to_radians());
            Point3 { x: plan.x, y: unit / f64::sqrt(3.0), z: plan.y }
        });
        let reach = 4 + 2 * (diagram.nodes.len() as f64).cbrt() as i32;
        let range = || -reach..=reach;
        let all = range().flat_map(|a| range().flat_map(move |b| range().map(move |c| [a, b, c])));
        let square = |[a, b, c]: Site| a * a + b * b + c * c;
        let drop = |[a, b, c]: Site| a + b + c;
        let mut steps: Vec<Site> =
            all.filter(|&step| drop(step) > 0 && square(step) >= 3).collect();
        steps.sort_by_cached_key(|&step| match square(step) {
            square @ ..=25 if is_on_axis(step) => (square - 25, step[2], step[1]),
            square => (square + 4 * square / drop(step), step[2], step[1]),
        });
        let camera = Camera::default();
        Lattice {
            basis,
            seen_basis: basis.map(|axis| camera.project(axis)),
            camera,
            steps,
            down: [1, 1, 1],
            dimensions: 3,
            clearance: 0.4 * node,
        }
    }

    /// The steps that make the rhombus or the cube.
    pub fn axes(&self) -> &[Site] {
        &self.steps[..self.dimensions]
    }

    /// The length of the best step, as it is seen.
    pub fn usual(&self) -> f64 {
        self.seen(self.steps[0]).length()
    }

    /// Whether steps have no more directions than there are dimensions.
    pub fn is_grid(&self, mut steps: Vec<Site>) -> bool {
        for _ in 0..self.dimensions {
            let Some(&first) = steps.iter().find(|&&step| step != [0; 3]) else { return true };
            steps.retain(|&step| !are_parallel(step, first));
        }
        steps.is_empty()
    }

    /// Whether a step of space spoils the right angles that a turn of the view should show.
    pub fn is_oblique(&self, step: Site) -> bool {
        self.dimensions == 3 && !is_on_axis(step)
    }

    pub fn point(&self, site: Site) -> Point3 {
        let sum = |part: fn(&Point3) -> f64| {
            self.basis.iter().zip(site).map(|(axis, times)| part(axis) * f64::from(times)).sum()
        };
        Point3 { x: sum(|axis| axis.x), y: sum(|axis| axis.y), z: sum(|axis| axis.z) }
    }

    /// Where a site is in the picture.
    pub fn seen(&self, site: Site) -> Point {
        let [a, b, c] = self.seen_basis;
        a * f64::from(site[0]) + b * f64::from(site[1]) + c * f64::from(site[2])
    }
}

/// The sites that are taken, as they are seen. Each cell of the picture has room for one.
pub(super) struct Seats<'a> {
    lattice: &'a Lattice,
    cells: HashMap<(i64, i64), Point>,
}

impl<'a> Seats<'a> {
    pub fn new(lattice: &'a Lattice) -> Self {
        Seats { lattice, cells: HashMap::default() }
    }

    pub fn is_free(&self, site: Site) -> bool {
        let ((x, y), point) = self.cell(site);
        let is_clear = |cell| {
            let gap = self.cells.get(&cell).map(|&other| other - point);
            gap.is_none_or(|gap| gap.x.abs().max(gap.y.abs()) >= 1.0)
        };
        [0, -1, 1]
            .into_iter()
            .all(|right| [0, -1, 1].into_iter().all(|down| is_clear((x + right, y + down))))
    }

    /// Unless it is not free.
    pub fn take(&mut self, site: Site) -> bool {
        let (cell, point) = self.cell(site);
        self.is_free(site) && self.cells.insert(cell, point).is_none()
    }

    fn cell(&self, site: Site) -> ((i64, i64), Point) {
        let point = self.lattice.seen(site) * (1.0 / self.lattice.clearance);
        ((point.x.floor() as i64, point.y.floor() as i64), point)
    }
}

/// The room for any node, and the width of all but the widest labels.
fn room(diagram: &Diagram) -> (f64, f64) {
    let sizes = diagram.nodes.iter().map(|node| node.size.width.max(node.size.height));
    let mut widths: Vec<f64> = diagram.edges.iter().map(|edge| edge.label.width).collect();
    widths.sort_by(f64::total_cmp);
    (sizes.fold(0.0, f64::max) + 8.0, widths.get(widths.len() * 4 / 5).copied().unwrap_or(0.0))
}
