//! What can be wrong in a layout, found by comparing everything with everything.

use karri_arrange::{ARROW, Diagram, Layout, Point, Rect};

/// Points along a path, at most about 3 apart.
pub fn samples(path: &[Point]) -> Vec<Point> {
    let curves = path.windows(4).step_by(3).flat_map(|curve| {
        let length: f64 = curve.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let steps = 1 + (length / 3.0) as u32;
        (0..=steps).map(move |step| {
            let t = f64::from(step) / f64::from(steps);
            let s = 1.0 - t;
            let ends = curve[0] * (s * s * s) + curve[3] * (t * t * t);
            ends + (curve[1] * s + curve[2] * t) * (3.0 * s * t)
        })
    });
    curves.collect()
}

pub fn nodes(diagram: &Diagram, centres: &[Point]) -> Vec<Rect> {
    diagram.nodes.iter().zip(centres).map(|(node, &at)| Rect::around(at, node.size)).collect()
}

/// The nodes, then the labels.
pub fn boxes(diagram: &Diagram, layout: &Layout) -> Vec<Rect> {
    let labels = diagram.edges.iter().zip(&layout.routes);
    let labels = labels.map(|(edge, route)| Rect::around(route.label, edge.label));
    nodes(diagram, &layout.centres).into_iter().chain(labels).collect()
}

pub fn overlaps(boxes: &[Rect]) -> Vec<(usize, usize)> {
    let pairs = (0..boxes.len()).flat_map(|one| (0..one).map(move |other| (other, one)));
    pairs.filter(|&(one, other)| boxes[one].overlap(&boxes[other]) > 1e-6).collect()
}

/// Each edge with a node that it runs through.
pub fn pierced(diagram: &Diagram, layout: &Layout) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    for (number, route) in layout.routes.iter().enumerate() {
        let points = samples(&route.path);
        let dots = points.iter().map(|&point| Rect { min: point, max: point });
        let extent = dots.reduce(Rect::union).unwrap().grown(1.0);
        for (other, (node, &centre)) in diagram.nodes.iter().zip(&layout.centres).enumerate() {
            let is_inside = |point: &Point| {
                let x = (point.x - centre.x) / (node.size.width / 2.0 - 0.5);
                let y = (point.y - centre.y) / (node.size.height / 2.0 - 0.5);
                if node.round { x * x + y * y < 1.0 } else { x.abs() < 1.0 && y.abs() < 1.0 }
            };
            let is_near = extent.overlap(&Rect::around(centre, node.size)) > 0.0;
            if is_near && points.iter().any(is_inside) {
                found.push((number, other));
            }
        }
    }
    found
}

/// What holds of every layout: each curve joins its nodes, no node or label is on another, and the
/// bounds hold it all. No test here is true of a number that is not finite.
#[track_caller]
pub fn check(name: &str, diagram: &Diagram, layout: &Layout) {
    let (boxes, bounds) = (boxes(diagram, layout), layout.bounds.grown(1.0));
    assert_eq!(boxes.len(), diagram.nodes.len() + diagram.edges.len(), "{name}");
    assert_eq!(overlaps(&boxes), [], "{name}: overlaps");
    assert!(boxes.iter().all(|rect| holds(bounds, rect.min) && holds(bounds, rect.max)), "{name}");
    for (edge, route) in diagram.edges.iter().zip(&layout.routes) {
        let (start, base) = (route.path[0], route.path[route.path.len() - 1]);
        assert!(holds(boxes[edge.from].grown(0.5), start), "{name}: {edge:?} starts afar");
        assert!(holds(boxes[edge.to].grown(0.5), route.tip), "{name}: {edge:?} ends afar");
        assert!((base.distance(route.tip) - ARROW).abs() < 2.0, "{name}: arrow of {edge:?}");
    }
}

pub fn holds(rect: Rect, point: Point) -> bool {
    (rect.min.x..=rect.max.x).contains(&point.x) && (rect.min.y..=rect.max.y).contains(&point.y)
}

/// How far the label that is furthest from its own curve is from it.
pub fn remotest_label(diagram: &Diagram, layout: &Layout) -> f64 {
    let labelled = diagram.edges.iter().zip(&layout.routes);
    let distances = labelled.filter(|(edge, _)| edge.label.width > 0.0 && edge.from != edge.to);
    let distances = distances.map(|(edge, route)| {
        let Rect { min, max } = Rect::around(route.label, edge.label);
        let distance =
            |at: Point| at.distance(Point::new(at.x.clamp(min.x, max.x), at.y.clamp(min.y, max.y)));
        samples(&route.path).into_iter().map(distance).fold(f64::INFINITY, f64::min)
    });
    distances.fold(0.0, f64::max)
}

/// Pairs of edges with the same ends whose curves never part.
pub fn twins(diagram: &Diagram, layout: &Layout) -> Vec<(usize, usize)> {
    let ends = |at: usize| {
        let edge = diagram.edges[at];
        (edge.from.min(edge.to), edge.from.max(edge.to))
    };
    let lines: Vec<Vec<Point>> = layout.routes.iter().map(|route| samples(&route.path)).collect();
    let follows = |&(one, other): &(usize, usize)| {
        lines[one].iter().all(|&point| lines[other].iter().any(|near| near.distance(point) < 2.0))
    };
    let pairs = (0..lines.len()).flat_map(|one| (0..one).map(move |other| (other, one)));
    pairs.filter(|&(one, other)| ends(one) == ends(other)).filter(follows).collect()
}

/// Each edge with another whose label it runs through.
pub fn struck(diagram: &Diagram, layout: &Layout) -> Vec<(usize, usize)> {
    let labels = &boxes(diagram, layout)[diagram.nodes.len()..];
    let mut found = Vec::new();
    for (number, route) in layout.routes.iter().enumerate() {
        let points = samples(&route.path);
        let is_struck =
            |&at: &usize| points.iter().any(|&point| holds(labels[at].grown(-2.0), point));
        found.extend((0..labels.len()).filter(is_struck).map(|other| (number, other)));
    }
    found
}
