//! The graph cut into levels, so that every link joins two neighbouring levels.
//!
//! Where there is room, one level of labels or more lies between each two rows of nodes.

use foldhash::HashMap;

use super::clusters::{self, Frame, Span};
use crate::loops::{self, Petal};
use crate::{Diagram, Edge, Size};

/// How many rows the edges may pass in all. The longest edges beyond that get no lanes.
const MAX_LANES: usize = 150_000;
/// The labels between two rows take one more level for each such width.
const LABELS_WIDTH: f64 = 2600.0;
const MAX_LABEL_LEVELS: usize = 4;
/// A graph whose labels between two rows are wider, or that needs more vertices, is crowded.
const MAX_LABELS_WIDTH: f64 = 30_000.0;
const MAX_ROOMY_VERTICES: usize = 24_000;
/// Between a label and its edge.
pub(super) const LABEL_GAP: f64 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Node,
    /// Where an edge passes.
    Lane,
    /// Where an edge passes, with its label on one side.
    Label,
    LeftBorder,
    RightBorder,
}

impl Kind {
    pub fn is_border(self) -> bool {
        matches!(self, Kind::LeftBorder | Kind::RightBorder)
    }
}

#[derive(Clone)]
pub(super) struct Vertex {
    pub kind: Kind,
    pub level: usize,
    /// The room that it takes on each side of its x.
    pub left: f64,
    pub right: f64,
    pub height: f64,
    pub cluster: Option<usize>,
    /// Its neighbours in the level above, and in the level below.
    pub links: [Vec<usize>; 2],
}

/// The vertices of an edge from source to target.
#[derive(Clone, Default)]
pub(super) struct Chain {
    pub vertices: Vec<usize>,
    pub label: Option<usize>,
    /// It got no lanes, and must go round the rows between its ends.
    pub is_outside: bool,
}

pub(super) struct Levels {
    /// The nodes come first, under their own numbers.
    pub vertices: Vec<Vertex>,
    /// Each level from left to right.
    pub rows: Vec<Vec<usize>>,
    /// By edge. That of a loop is empty.
    pub chains: Vec<Chain>,
    /// By cluster.
    pub frames: Vec<Frame>,
    /// There are no levels of labels, and lanes are shared.
    pub crowded: bool,
}

impl Levels {
    pub fn new(diagram: &Diagram, ranks: &[usize], petals: &[Vec<Petal>]) -> Self {
        let span = |edge: &Edge| ranks[edge.from].abs_diff(ranks[edge.to]);
        let roomy = roomy_levels(diagram, ranks);
        let crowded = roomy.is_none();
        let count = ranks.iter().max().map_or(0, |last| last + 1);
        let starts = roomy.unwrap_or_else(|| (0..=count).collect());
        let depth = starts[count];
        let mut levels = Levels {
            vertices: Vec::new(),
            rows: vec![Vec::new(); depth],
            chains: vec![Chain::default(); diagram.edges.len()],
            frames: Vec::new(),
            crowded,
        };
        for (number, node) in diagram.nodes.iter().enumerate() {
            let room = loops::room(node, &petals[number]);
            let vertex = levels.add(Kind::Node, starts[ranks[number]], node.cluster);
            let vertex = &mut levels.vertices[vertex];
            (vertex.left, vertex.right) = (-room.min.x, room.max.x);
            vertex.height = 2.0 * room.max.y.max(-room.min.y);
        }
        let spans = clusters::spans(&levels, diagram);
        let mut edges: Vec<(usize, &Edge)> = diagram.edges.iter().enumerate().collect();
        edges.sort_by_key(|(_, edge)| span(edge));
        let (mut lanes, mut shared, mut loads) = (0, HashMap::default(), vec![0.0; depth]);
        starts[..count].iter().for_each(|&level| loads[level] = f64::INFINITY);
        for (number, edge) in edges.into_iter().filter(|(_, edge)| !edge.is_loop()) {
            lanes += span(edge).saturating_sub(1);
            levels.chains[number] = match crowded {
                true if (lanes > MAX_LANES && span(edge) > 1) || span(edge) == 0 => Chain {
                    vertices: vec![edge.from, edge.to],
                    label: None,
                    is_outside: span(edge) > 1,
                },
                true => levels.shared_chain(diagram, edge, &mut shared),
                false => levels.labelled_chain(diagram, edge, &spans, &mut loads),
            };
        }
        levels.frames = clusters::frames(&mut levels, diagram);
        levels
    }

    pub fn add(&mut self, kind: Kind, level: usize, cluster: Option<usize>) -> usize {
        self.rows[level].push(self.vertices.len());
        let (left, right, height, links) = Default::default();
        self.vertices.push(Vertex { kind, level, left, right, height, cluster, links });
        self.vertices.len() - 1
    }

    pub fn link(&mut self, one: usize, other: usize) {
        let descends = self.vertices[one].level < self.vertices[other].level;
        self.vertices[one].links[usize::from(descends)].push(other);
        self.vertices[other].links[usize::from(!descends)].push(one);
    }

    /// The levels between the ends of an edge, from its source on.
    fn passed(&self, edge: &Edge) -> Vec<usize> {
        let (from, to) = (self.vertices[edge.from].level, self.vertices[edge.to].level);
        if from < to { (from + 1..to).collect() } else { (to + 1..from).rev().collect() }
    }

    /// The label goes in the least loaded of the first levels. An edge within a row dips.
    fn labelled_chain(
        &mut self,
        diagram: &Diagram,
        edge: &Edge,
        spans: &[Span],
        loads: &mut [f64],
    ) -> Chain {
        let mut passed = self.passed(edge);
        if passed.is_empty() {
            passed.push(self.vertices[edge.from].level + 1);
        }
        let options =
            passed.iter().copied().filter(|&level| loads[level].is_finite()).take(MAX_LABEL_LEVELS);
        let chosen = options.min_by(|&one, &other| loads[one].total_cmp(&loads[other]));
        let mut chain = Chain { vertices: vec![edge.from], ..Chain::default() };
        for level in passed {
            let cluster = clusters::of_lane(self, diagram, spans, edge, level);
            let is_label = Some(level) == chosen && !edge.label.is_empty();
            let vertex = self.add(if is_label { Kind::Label } else { Kind::Lane }, level, cluster);
            if is_label {
                let Size { width, height } = edge.label;
                self.vertices[vertex].right = width + LABEL_GAP;
                self.vertices[vertex].height = height;
                loads[level] += width;
                chain.label = Some(vertex);
            }
            chain.vertices.push(vertex);
        }
        chain.vertices.push(edge.to);
        chain.vertices.windows(2).for_each(|pair| self.link(pair[0], pair[1]));
        chain
    }

    /// Edges to one node join in the first lane that they have in common.
    fn shared_chain(
        &mut self,
        diagram: &Diagram,
        edge: &Edge,
        shared: &mut HashMap<(usize, usize, Option<usize>), usize>,
    ) -> Chain {
        let cluster = clusters::common(diagram, edge);
        let (mut vertices, mut last, known) = (vec![edge.from], edge.from, self.vertices.len());
        for level in self.passed(edge).into_iter().map(Some).chain([None]) {
            let next = level.map_or(edge.to, |level| {
                let lane = shared.entry((edge.to, level, cluster));
                *lane.or_insert_with(|| self.add(Kind::Lane, level, cluster))
            });
            if last == edge.from || last >= known {
                self.link(last, next);
            }
            vertices.push(next);
            last = next;
        }
        Chain { vertices, ..Chain::default() }
    }

    /// What is bad in a ranking besides its crossings, counted in crossings.
    pub fn sprawl(&self, diagram: &Diagram) -> f64 {
        let level = |node: usize| self.vertices[node].level;
        let edges = diagram.edges.iter().filter(|edge| !edge.is_loop());
        let against = edges.map(|edge| match level(edge.from).cmp(&level(edge.to)) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => 1.5,
            std::cmp::Ordering::Greater => 0.5,
        });
        against.sum::<f64>() + 0.1 * self.vertices.len() as f64 + 0.25 * self.rows.len() as f64
    }

    /// The place of each vertex in its level.
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.vertices.len()];
        for row in &self.rows {
            row.iter().enumerate().for_each(|(place, &vertex)| places[vertex] = place);
        }
        places
    }
}

/// The level of each row and the count of levels, with levels for labels, unless it is crowded.
fn roomy_levels(diagram: &Diagram, ranks: &[usize]) -> Option<Vec<usize>> {
    let edges = || diagram.edges.iter().filter(|edge| !edge.is_loop());
    let mut widths = vec![0.0; ranks.iter().max()? + 1];
    for edge in edges() {
        let rises = ranks[edge.to] < ranks[edge.from];
        widths[ranks[edge.from] - usize::from(rises)] += edge.label.width;
    }
    let mut starts = vec![0];
    for width in widths {
        if width > MAX_LABELS_WIDTH {
            return None;
        }
        let levels = MAX_LABEL_LEVELS.min(1 + (width / LABELS_WIDTH) as usize);
        starts.push(starts[starts.len() - 1] + 1 + levels);
    }
    let lanes =
        edges().map(|edge| starts[ranks[edge.from]].abs_diff(starts[ranks[edge.to]]).max(2) - 1);
    (lanes.sum::<usize>() <= MAX_ROOMY_VERTICES).then_some(starts)
}
