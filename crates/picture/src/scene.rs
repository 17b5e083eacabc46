//! One page, as a list of shapes and texts. Later ones cover earlier ones.

use std::fmt::Display;

use crate::{Colour, Font, Point, Rect, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dash {
    Solid,
    Dashed,
    Dotted,
}

impl Dash {
    /// The lengths of a stroke and of a gap.
    pub(crate) fn pattern(self) -> &'static [f32] {
        match self {
            Dash::Solid => &[],
            Dash::Dashed => &[4.0, 3.0],
            Dash::Dotted => &[1.0, 3.0],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    pub fill: Option<Colour>,
    pub stroke: Option<Colour>,
    pub width: f64,
    pub dash: Dash,
}

impl Paint {
    pub const fn fill(colour: Colour) -> Paint {
        Paint { fill: Some(colour), stroke: None, width: 1.0, dash: Dash::Solid }
    }

    pub const fn stroke(colour: Colour, width: f64) -> Paint {
        Paint { fill: None, stroke: Some(colour), width, dash: Dash::Solid }
    }

    pub const fn filled(self, colour: Colour) -> Paint {
        Paint { fill: Some(colour), ..self }
    }

    pub const fn dashed(self) -> Paint {
        Paint { dash: Dash::Dashed, ..self }
    }

    pub const fn dotted(self) -> Paint {
        Paint { dash: Dash::Dotted, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// How text is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub font: Font,
    pub colour: Colour,
    pub anchor: Anchor,
    /// Whether paper hides what is behind the text.
    pub halo: bool,
}

impl Pen {
    pub const fn new(font: Font, colour: Colour) -> Pen {
        Pen { font, colour, anchor: Anchor::Start, halo: false }
    }

    pub const fn centred(self) -> Pen {
        Pen { anchor: Anchor::Middle, ..self }
    }

    pub const fn ending(self) -> Pen {
        Pen { anchor: Anchor::End, ..self }
    }

    pub const fn haloed(self) -> Pen {
        Pen { halo: true, ..self }
    }

    /// Where a text of this width begins, if it is anchored at `x`.
    pub(crate) fn start(&self, x: f64, width: f64) -> f64 {
        match self.anchor {
            Anchor::Start => x,
            Anchor::Middle => x - width / 2.0,
            Anchor::End => x - width,
        }
    }
}

/// What a group stands for. Only SVG keeps it, as `data-` attributes and a tooltip.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tag {
    pub(crate) data: Vec<(&'static str, String)>,
    pub(crate) tooltip: Option<String>,
}

impl Tag {
    pub fn new(name: &'static str, value: impl Display) -> Tag {
        Tag::default().and(name, value)
    }

    pub fn and(mut self, name: &'static str, value: impl Display) -> Tag {
        self.data.push((name, value.to_string()));
        self
    }

    pub fn tooltip(self, text: impl Into<String>) -> Tag {
        Tag { tooltip: Some(text.into()), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Line(Vec<Point>),
    Polygon(Vec<Point>),
    Curve(Vec<Point>),
    Circle(Point, f64),
    Rect(Rect, f64),
}

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Shape(Shape, Paint),
    /// At its baseline.
    Text(Point, String, Pen),
    Open(Tag),
    Close,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub title: String,
    /// The part of the plane that shows, with its margins.
    pub bounds: Rect,
    /// A larger page of PDF or PostScript shrinks to this.
    pub fit: Option<Size>,
    pub(crate) items: Vec<Item>,
}

impl Scene {
    pub fn new(title: &str, bounds: Rect) -> Scene {
        Scene { title: title.to_owned(), bounds, fit: None, items: Vec::new() }
    }

    /// Writes its title above all that it has, with a note below the title.
    pub fn add_heading(&mut self, note: &str) {
        const MARGIN: f64 = 18.0;
        let (bold, small, Rect { min, max }) = (Font::bold(13.0), Font::regular(9.5), self.bounds);
        let lines = bold.wrap(&self.title, (max.x - min.x - 2.0 * MARGIN).max(300.0), 4);
        let (Size { width, height }, x) = (bold.measure(&lines), min.x + MARGIN);
        self.lines(
            Point { x, y: min.y - 14.0 - height / 2.0 },
            &lines,
            Pen::new(bold, Colour::Ink),
        );
        self.text(Point { x, y: min.y - 6.0 }, note, Pen::new(small, Colour::Muted));
        self.bounds.min.y -= MARGIN + height + 14.0;
        self.bounds.max.x = max.x.max(x + width.max(small.width(note)) + MARGIN);
    }

    pub fn line(&mut self, points: &[Point], paint: Paint) {
        self.path(points, Shape::Line, paint);
    }

    pub fn polygon(&mut self, points: &[Point], paint: Paint) {
        self.path(points, Shape::Polygon, paint);
    }

    /// Cubic Bézier curves: the start, then two control points and an end for each.
    pub fn curve(&mut self, points: &[Point], paint: Paint) {
        self.path(points, Shape::Curve, paint);
    }

    fn path(&mut self, points: &[Point], shape: fn(Vec<Point>) -> Shape, paint: Paint) {
        if points.len() > 1 {
            self.items.push(Item::Shape(shape(points.to_vec()), paint));
        }
    }

    pub fn circle(&mut self, centre: Point, radius: f64, paint: Paint) {
        self.items.push(Item::Shape(Shape::Circle(centre, radius), paint));
    }

    pub fn rect(&mut self, rect: Rect, corner_radius: f64, paint: Paint) {
        let Size { width, height } = rect.size();
        let radius = corner_radius.min(width.min(height) / 2.0).max(0.0);
        self.items.push(Item::Shape(Shape::Rect(rect, radius), paint));
    }

    pub fn arrowhead(&mut self, base: Point, tip: Point, colour: Colour) {
        let along = tip - base;
        let across = Point { x: -along.y, y: along.x } * 0.42;
        let back = base - along * 0.2;
        let notch = base - along * 0.04;
        self.polygon(&[tip, back + across, notch, back - across], Paint::fill(colour));
    }

    /// One line of text, whose middle is level with `at`.
    pub fn text(&mut self, at: Point, text: &str, pen: Pen) {
        if text.is_empty() {
            return;
        }
        if pen.halo {
            let width = pen.font.width(text);
            let centre = Point { x: pen.start(at.x, width) + width / 2.0, y: at.y };
            let size = Size { width: width + 2.0, height: pen.font.size };
            self.rect(Rect::around(centre, size), 3.0, Paint::fill(Colour::Paper));
        }
        let baseline = Point { x: at.x, y: at.y + pen.font.baseline() };
        self.items.push(Item::Text(baseline, text.to_owned(), pen));
    }

    /// Lines of text, whose middle is level with `at`.
    pub fn lines(&mut self, at: Point, lines: &[String], pen: Pen) {
        let middle = (lines.len() as f64 - 1.0) / 2.0;
        for (index, line) in lines.iter().enumerate() {
            let y = at.y + (index as f64 - middle) * pen.font.line_height();
            self.text(Point { x: at.x, y }, line, pen);
        }
    }

    pub fn group(&mut self, tag: Tag, draw: impl FnOnce(&mut Scene)) {
        self.groups([tag], draw);
    }

    /// Groups one inside the other, the first outermost.
    pub fn groups(&mut self, tags: impl IntoIterator<Item = Tag>, draw: impl FnOnce(&mut Scene)) {
        let before = self.items.len();
        self.items.extend(tags.into_iter().map(Item::Open));
        let depth = self.items.len() - before;
        draw(self);
        self.items.extend((0..depth).map(|_| Item::Close));
    }
}

/// The size of pages set one under the other, and how far each moves to get there.
pub(crate) fn stack(pages: &[Scene]) -> (Size, Vec<Point>) {
    let mut whole = Size::default();
    let place = |page: &Scene| {
        let shift = Point { x: 0.0, y: whole.height } - page.bounds.min;
        let size = page.bounds.size();
        whole = Size { width: whole.width.max(size.width), height: whole.height + size.height };
        shift
    };
    let shifts = pages.iter().map(place).collect();
    (Size { width: whole.width.max(1.0).ceil(), height: whole.height.max(1.0).ceil() }, shifts)
}
