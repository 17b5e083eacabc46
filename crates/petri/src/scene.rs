//! The net as a scene: places are discs, transitions are boxes with their text, and units are frames.

use karri_arrange::{Cluster, Diagram, Layout, Node, layered};
use karri_lts::{Budget, Limit};
use karri_picture::{Colour, Font, Paint, Pen, Point, Rect, Scene, Size, Tag};
use karri_source::Sources;

use crate::captions::{Caption, DATA_FONT, GATE_FONT};
use crate::rows::Rows;
use crate::{Kind, Net, arcs, tracks};

const RADIUS: f64 = 12.0;
const MARGIN: f64 = 18.0;
/// Below the title of a unit, for the head of an arc.
const ARROW: f64 = 12.0;
const UNIT_FONT: Font = Font::bold(11.0);
const FONTS: [Font; 3] = [DATA_FONT, GATE_FONT, DATA_FONT];
/// Purple is for hidden steps, and red for disables.
const COLOURS: [Colour; 6] =
    [Colour::Blue, Colour::Orange, Colour::Good, Colour::Pink, Colour::Sky, Colour::Warn];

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
    rows: Rows,
    captions: Vec<Caption>,
    /// Of each unit, and of the arcs at its places.
    colours: Vec<Colour>,
}

impl Net {
    /// `sources` are those of the program.
    pub fn scene(&self, title: &str, sources: &Sources, budget: &Budget) -> Result<Scene, Limit> {
        let picture = Picture::new(self);
        let mut layout = layered(&picture.rows.diagram, budget)?;
        tracks::straighten(self, &picture.rows, &mut layout);
        let mut scene = Scene::new(title, layout.clusters[0].grown(MARGIN));
        scene.add_heading(&self.summary());
        picture.frames(&mut scene, &layout);
        arcs::paint(&mut scene, self, &picture.rows, &layout, &picture.colours);
        picture.titles(&mut scene, &layout);
        picture.places(&mut scene, &layout, sources);
        picture.transitions(&mut scene, &layout);
        Ok(scene)
    }
}

impl<'a> Picture<'a> {
    fn new(net: &'a Net) -> Self {
        let mut diagram = Diagram::default();
        diagram.clusters.extend(net.units.iter().map(|unit| {
            let title =
                measure([(&vec![unit.name.clone()], UNIT_FONT), (&unit.notes(), DATA_FONT)]);
            Cluster { parent: unit.parent, title: Size { height: title.height + ARROW, ..title } }
        }));
        let place = |it: &crate::Place| Node { cluster: Some(it.unit), ..Node::circle(RADIUS) };
        diagram.nodes.extend(net.places.iter().map(place));
        let captions: Vec<_> = net.transitions.iter().map(|it| Caption::of(it, net)).collect();
        for (transition, caption) in net.transitions.iter().zip(&captions) {
            let text = measure(caption.wrapped().iter().zip(FONTS));
            let size = Size { width: (text.width + 14.0).max(30.0), height: text.height + 8.0 };
            diagram.nodes.push(Node { size, round: false, cluster: Some(net.home(transition)) });
        }
        let colours = [Colour::Muted].into_iter().chain(COLOURS.into_iter().cycle());
        let colours = colours.take(net.units.len()).collect();
        Picture { net, rows: Rows::new(net, diagram), captions, colours }
    }

    fn fill(&self, unit: usize) -> Colour {
        if self.net.ancestors(unit).count().is_multiple_of(2) {
            Colour::Panel
        } else {
            Colour::Paper
        }
    }

    fn frames(&self, scene: &mut Scene, layout: &Layout) {
        for (index, (unit, &frame)) in self.net.units.iter().zip(&layout.clusters).enumerate() {
            let paint = Paint::stroke(Colour::Border, 1.2).filled(self.fill(index));
            scene.group(Tag::new("unit", &unit.name), |scene| scene.rect(frame, 8.0, paint));
        }
    }

    /// Arcs that enter a unit pass behind its title.
    fn titles(&self, scene: &mut Scene, layout: &Layout) {
        for (index, (unit, &frame)) in self.net.units.iter().zip(&layout.clusters).enumerate() {
            let name = (unit.name.clone(), Pen::new(UNIT_FONT, self.colours[index]));
            let notes = unit.notes().into_iter().map(|it| (it, Pen::new(DATA_FONT, Colour::Muted)));
            let (x, mut y) = (frame.min.x + 8.0, frame.min.y + 5.0);
            for (text, pen) in [name].into_iter().chain(notes) {
                let size = Size { width: pen.font.width(&text), height: pen.font.line_height() };
                let middle = y + size.height / 2.0;
                let behind = Rect::around(at(x + size.width / 2.0, middle), size);
                scene.rect(behind, 2.0, Paint::fill(self.fill(index)));
                scene.text(at(x, middle), &text, pen);
                y += size.height;
            }
        }
    }

    fn places(&self, scene: &mut Scene, layout: &Layout, sources: &Sources) {
        for (index, (place, &centre)) in self.net.places.iter().zip(&layout.centres).enumerate() {
            let tag = Tag::new("place", index).and("tokens", usize::from(place.is_marked));
            scene.group(tag.tooltip(place.tooltip(sources)), |scene| {
                let paint = Paint::stroke(self.colours[place.unit], 1.4).filled(Colour::Paper);
                scene.circle(centre, RADIUS, paint);
                if place.is_marked {
                    scene.circle(centre, 4.5, Paint::fill(Colour::Ink));
                } else {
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
            let frame = Rect::around(layout.centres[node], self.rows.diagram.nodes[node].size);
            let (colour, paint) = match transition.kind {
                Kind::Visible => (Colour::Ink, Paint::stroke(Colour::Ink, 1.3)),
                Kind::Hidden => (Colour::Purple, Paint::stroke(Colour::Purple, 1.2).dashed()),
                Kind::Epsilon => (Colour::Muted, Paint::stroke(Colour::Muted, 1.0).dotted()),
            };
            let tag = Tag::new("transition", index).and("kind", transition.kind.name());
            scene.group(tag.tooltip(caption.whole()), |scene| {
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
