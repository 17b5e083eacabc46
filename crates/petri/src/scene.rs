//! The net as a scene: places are discs, transitions are boxes with their text, and units are frames.

use karri_arrange::{Cluster, Diagram, Edge, Layout, Node, Route, layered};
use karri_lts::{Budget, Limit};
use karri_picture::{Colour, Font, Paint, Pen, Point, Rect, Scene, Size, Tag};
use karri_source::Sources;

use crate::captions::{Caption, DATA_FONT, GATE_FONT};
use crate::{Kind, Net};

const RADIUS: f64 = 12.0;
const MARGIN: f64 = 18.0;
const UNIT_FONT: Font = Font::bold(11.0);
const FONTS: [Font; 3] = [DATA_FONT, GATE_FONT, DATA_FONT];

fn at(x: f64, y: f64) -> Point {
    Point { x, y }
}

/// Of blocks of lines, one under the other.
fn measure<'a>(blocks: impl IntoIterator<Item = (&'a Vec<String>, Font)>) -> Size {
    let sizes = blocks.into_iter().filter(|it| !it.0.is_empty()).map(|it| it.1.measure(it.0));
    sizes.fold(Size::default(), |all, it| Size {
        width: all.width.max(it.width),
        height: all.height + it.height,
    })
}

struct Picture<'a> {
    net: &'a Net,
    /// The places, the transitions, and then a node that is not drawn.
    diagram: Diagram,
    captions: Vec<Caption>,
    /// By edge that is drawn: the unit that it empties.
    resets: Vec<Option<usize>>,
}

impl Net {
    /// `sources` are those of the program.
    pub fn scene(&self, title: &str, sources: &Sources, budget: &Budget) -> Result<Scene, Limit> {
        let picture = Picture::new(self);
        let layout = layered(&picture.diagram, budget)?;
        let drawn = layout.routes[..picture.resets.len()].iter().flat_map(|route| &route.path);
        let all = drawn.fold(layout.clusters[0], |all, &it| all.union(Rect { min: it, max: it }));
        let (heading, summary) = (Font::bold(13.0), self.summary());
        let width = heading.width(title).max(DATA_FONT.width(&summary));
        let max = at(all.max.x.max(all.min.x + width), all.max.y) + at(MARGIN, MARGIN);
        let mut scene = Scene::new(title, Rect { min: all.min - at(MARGIN, MARGIN + 42.0), max });
        scene.text(all.min - at(0.0, 34.0), title, Pen::new(heading, Colour::Ink));
        scene.text(all.min - at(0.0, 18.0), &summary, Pen::new(DATA_FONT, Colour::Muted));
        picture.units(&mut scene, &layout);
        for (route, reset) in layout.routes.iter().zip(&picture.resets) {
            match reset {
                Some(unit) => reset_arc(&mut scene, route, layout.clusters[*unit]),
                None => arc(&mut scene, route),
            }
        }
        picture.places(&mut scene, &layout, sources);
        picture.transitions(&mut scene, &layout);
        Ok(scene)
    }
}

impl<'a> Picture<'a> {
    fn new(net: &'a Net) -> Self {
        let (mut diagram, mut resets) = (Diagram::default(), Vec::new());
        diagram.clusters.extend(net.units.iter().map(|unit| {
            let title =
                measure([(&vec![unit.name.clone()], UNIT_FONT), (&unit.notes(), DATA_FONT)]);
            Cluster { parent: unit.parent, title }
        }));
        let place = |it: &crate::Place| Node { cluster: Some(it.unit), ..Node::circle(RADIUS) };
        diagram.nodes.extend(net.places.iter().map(place));
        let edge = |from, to| Edge { from, to, label: Size::default(), action: 0 };
        let captions: Vec<_> = net.transitions.iter().map(|it| Caption::of(it, net)).collect();
        for (transition, caption) in net.transitions.iter().zip(&captions) {
            let (node, text) = (diagram.nodes.len(), measure(caption.wrapped().iter().zip(FONTS)));
            let size = Size { width: (text.width + 14.0).max(30.0), height: text.height + 8.0 };
            diagram.nodes.push(Node { size, round: false, cluster: Some(net.home(transition)) });
            diagram.edges.extend(transition.inputs.iter().map(|&place| edge(place, node)));
            diagram.edges.extend(transition.outputs.iter().map(|&place| edge(node, place)));
            resets.resize(diagram.edges.len(), None);
            for &unit in &transition.resets {
                diagram.edges.extend(net.first_place(unit).map(|place| edge(node, place)));
                resets.resize(diagram.edges.len(), Some(unit));
            }
        }
        // This puts all of the initial marking on top.
        diagram.root = diagram.nodes.len();
        diagram.nodes.push(Node::circle(1.0));
        let marked = (0..net.places.len()).filter(|&it| net.places[it].is_marked);
        diagram.edges.extend(marked.map(|place| edge(diagram.root, place)));
        Picture { net, diagram, captions, resets }
    }

    fn units(&self, scene: &mut Scene, layout: &Layout) {
        for (index, (unit, &frame)) in self.net.units.iter().zip(&layout.clusters).enumerate() {
            let is_shaded = self.net.ancestors(index).count().is_multiple_of(2);
            let fill = if is_shaded { Colour::Panel } else { Colour::Paper };
            scene.group(Tag::new("unit", &unit.name), |scene| {
                scene.rect(frame, 8.0, Paint::stroke(Colour::Border, 1.2).filled(fill));
                let mut y = frame.min.y + 5.0 + UNIT_FONT.line_height() / 2.0;
                let x = frame.min.x + 8.0;
                scene.text(at(x, y), &unit.name, Pen::new(UNIT_FONT, Colour::Accent));
                for note in unit.notes() {
                    y += DATA_FONT.line_height();
                    scene.text(at(x, y + 1.0), &note, Pen::new(DATA_FONT, Colour::Muted));
                }
            });
        }
    }

    fn places(&self, scene: &mut Scene, layout: &Layout, sources: &Sources) {
        for (index, (place, &centre)) in self.net.places.iter().zip(&layout.centres).enumerate() {
            let tag = Tag::new("place", index).and("tokens", usize::from(place.is_marked));
            scene.group(tag.tooltip(&place.tooltip(sources)), |scene| {
                if place.is_marked {
                    let paint = Paint::stroke(Colour::Accent, 1.6).filled(Colour::AccentSoft);
                    scene.circle(centre, RADIUS, paint);
                    scene.circle(centre, 4.5, Paint::fill(Colour::Ink));
                } else {
                    scene.circle(
                        centre,
                        RADIUS,
                        Paint::stroke(Colour::Ink, 1.1).filled(Colour::Paper),
                    );
                    let pen = Pen::new(Font::regular(8.5), Colour::Muted).centred();
                    scene.text(centre, &place.caption(sources), pen);
                }
            });
        }
    }

    fn transitions(&self, scene: &mut Scene, layout: &Layout) {
        for (index, (transition, caption)) in
            self.net.transitions.iter().zip(&self.captions).enumerate()
        {
            let node = self.net.places.len() + index;
            let frame = Rect::around(layout.centres[node], self.diagram.nodes[node].size);
            let (colour, paint) = match transition.kind {
                Kind::Visible => (Colour::Ink, Paint::stroke(Colour::Ink, 1.3)),
                Kind::Hidden => (Colour::Purple, Paint::stroke(Colour::Purple, 1.2).dashed()),
                Kind::Epsilon => (Colour::Muted, Paint::stroke(Colour::Muted, 1.0).dotted()),
            };
            let tag = Tag::new("transition", index).and("kind", transition.kind.name());
            scene.group(tag.tooltip(&caption.whole()), |scene| {
                scene.rect(frame, 1.5, paint.filled(Colour::Paper));
                let (mut y, colours) = (frame.min.y + 4.0, [Colour::Ink, colour, Colour::Ink]);
                for ((lines, font), colour) in caption.wrapped().iter().zip(FONTS).zip(colours) {
                    let height = measure([(lines, font)]).height;
                    let pen = Pen::new(font, colour).centred();
                    scene.lines(at(frame.centre().x, y + height / 2.0), lines, pen);
                    y += height;
                }
            });
        }
    }
}

fn arc(scene: &mut Scene, Route { path, tip, .. }: &Route) {
    scene.curve(path, Paint::stroke(Colour::Muted, 1.0));
    path.last().into_iter().for_each(|&base| scene.arrowhead(base, *tip, Colour::Muted));
}

/// It leads to a place of the unit, and is drawn as far as the frame.
fn reset_arc(scene: &mut Scene, route: &Route, frame: Rect) {
    let pieces = route.path.windows(4).step_by(3);
    let points = pieces.flat_map(|it| {
        (0..=48).map(|step| f64::from(step) / 48.0).map(|t| {
            let u = 1.0 - t;
            it[0] * (u * u * u)
                + it[1] * (3.0 * u * u * t)
                + it[2] * (3.0 * u * t * t)
                + it[3] * (t * t * t)
        })
    });
    let Rect { min, max } = frame;
    let is_outside = |it: &Point| it.x < min.x || it.x > max.x || it.y < min.y || it.y > max.y;
    let mut points: Vec<_> = points.take_while(is_outside).collect();
    let Some(last) = points.last() else { return };
    let end = at(last.x.clamp(min.x, max.x), last.y.clamp(min.y, max.y));
    points.push(end);
    let paint = Paint::stroke(Colour::Bad, 1.2);
    scene.line(&points, paint.dashed());
    scene.circle(end, 5.5, paint.filled(Colour::Paper));
    for slope in [-2.6, 2.6] {
        scene.line(&[end - at(2.6, slope), end + at(2.6, slope)], paint);
    }
}
