//! What PDF and PostScript share: a page is painted by PDF's operators, with y growing upward.
//! A PostScript file defines those operators in its prolog.

use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Name, Str};

use crate::scene::{Item, Shape, stack};
use crate::typecase::Typecase;
use crate::{Colour, Dash, Font, Paint, Pen, Point, Rect, Scene, Size};

/// Viewers refuse a longer side, so a larger picture is scaled down to it.
const LONGEST_SIDE: f64 = 14_400.0;

/// How far along its tangent the control point of a quarter circle lies.
const KAPPA: f64 = 0.552_284_75;

pub(crate) struct Page {
    pub size: Size,
    pub content: Vec<u8>,
}

impl Page {
    /// Paints scenes one under the other, and adds the alphabets that they use.
    pub(crate) fn paint(scenes: &[Scene], typecase: &mut Typecase) -> Page {
        let (Size { width, height }, shifts) = stack(scenes);
        let fits = scenes.iter().flat_map(|scene| scene.fit);
        let scales = fits.flat_map(|fit| [fit.width / width, fit.height / height]);
        let scale = scales.fold(LONGEST_SIDE / width.max(height), f64::min).min(1.0);
        let mut content = Content::new();
        content.save_state().set_line_join(LineJoinStyle::RoundJoin);
        content.transform([scale as f32, 0.0, 0.0, scale as f32, 0.0, 0.0]);
        let mut painter =
            Painter { content, typecase, origin: Point::default(), colours: [None; 2], line: None };
        for (scene, shift) in scenes.iter().zip(shifts) {
            painter.origin = Point { x: 0.0, y: height } - shift;
            for item in &scene.items {
                match item {
                    Item::Shape(shape, paint) => painter.shape(shape, *paint),
                    Item::Text(at, text, pen) => painter.text(*at, text, *pen),
                    Item::Open(_) | Item::Close => {}
                }
            }
        }
        painter.content.restore_state();
        let side = |length: f64| (length * scale - 1e-6).ceil().clamp(3.0, LONGEST_SIDE);
        let size = Size { width: side(width), height: side(height) };
        Page { size, content: painter.content.finish().into_vec() }
    }
}

struct Painter<'a> {
    content: Content,
    typecase: &'a mut Typecase,
    /// The point of the scene at the bottom left of the page.
    origin: Point,
    /// The fill and the stroke in force.
    colours: [Option<Colour>; 2],
    line: Option<(f64, Dash)>,
}

impl Painter<'_> {
    fn place(&self, point: Point) -> [f32; 2] {
        [point.x - self.origin.x, self.origin.y - point.y]
            .map(|length| ((length * 100.0).round() / 100.0) as f32)
    }

    fn colour(&mut self, stroking: bool, colour: Colour) {
        if self.colours[usize::from(stroking)].replace(colour) != Some(colour) {
            self.content.op(if stroking { "RG" } else { "rg" }).operands(colour.components());
        }
    }

    fn shape(&mut self, shape: &Shape, paint: Paint) {
        let [fill, stroke] = [paint.fill, paint.stroke].map(|c| c.filter(|&c| c != Colour::Clear));
        let operator = match (fill, stroke) {
            (None, None) => return,
            (Some(_), None) => "f",
            (None, Some(_)) => "S",
            (Some(_), Some(_)) => "B",
        };
        if let Some(fill) = fill {
            self.colour(false, fill);
        }
        if let Some(stroke) = stroke {
            self.colour(true, stroke);
            let line = (paint.width, paint.dash);
            if self.line.replace(line) != Some(line) {
                self.content.set_line_width(paint.width as f32);
                self.content.set_dash_pattern(paint.dash.pattern().iter().copied(), 0.0);
            }
        }
        match shape {
            Shape::Line(points) | Shape::Polygon(points) => self.path(points, "l", 1),
            Shape::Curve(points) => self.path(points, "c", 3),
            Shape::Circle(centre, radius) => {
                let size = Size { width: 2.0 * radius, height: 2.0 * radius };
                self.rounded(Rect::around(*centre, size), *radius);
            }
            Shape::Rect(rect, radius) => self.rounded(*rect, *radius),
        }
        if !matches!(shape, Shape::Line(_) | Shape::Curve(_)) {
            self.content.close_path();
        }
        self.content.op(operator);
    }

    fn path(&mut self, points: &[Point], operator: &str, arity: usize) {
        self.segment("m", &points[..1]);
        for segment in points[1..].chunks_exact(arity) {
            self.segment(operator, segment);
        }
    }

    fn segment(&mut self, operator: &str, points: &[Point]) {
        let operands: Vec<f32> = points.iter().flat_map(|&point| self.place(point)).collect();
        self.content.op(operator).operands(operands);
    }

    fn rounded(&mut self, Rect { min, max }: Rect, radius: f64) {
        let corners = [Point { x: max.x, y: min.y }, max, Point { x: min.x, y: max.y }, min];
        let mut heading = Point { x: radius, y: 0.0 };
        for (index, corner) in corners.into_iter().enumerate() {
            let turned = Point { x: -heading.y, y: heading.x };
            self.segment(if index == 0 { "m" } else { "l" }, &[corner - heading]);
            if radius > 0.0 {
                let slack = 1.0 - KAPPA;
                let arc = [corner - heading * slack, corner + turned * slack, corner + turned];
                self.segment("c", &arc);
            }
            heading = turned;
        }
    }

    fn text(&mut self, at: Point, text: &str, pen: Pen) {
        let mut at = Point { x: pen.start(at.x, self.typecase.width(pen.font, text)), y: at.y };
        let mut rest = text;
        while !rest.is_empty() {
            let end = rest.find(|character| !self.typecase.has(character)).unwrap_or(rest.len());
            if end > 0 {
                self.letters(at, &rest[..end], pen);
            }
            at.x += self.typecase.width(pen.font, &rest[..end]);
            let mut after = rest[end..].chars();
            if let Some(lacking) = after.next() {
                self.code_box(at, lacking, pen);
                at.x += pen.font.advance(lacking);
            }
            rest = after.as_str();
        }
    }

    /// What stands for a character that no font has: its code in two rows, in a frame.
    fn code_box(&mut self, at: Point, character: char, pen: Pen) {
        let (size, width) = (pen.font.size, pen.font.advance(character));
        let middle = at + Point::new(width / 2.0, -pen.font.baseline());
        let frame = Rect::around(middle, Size::new(width - 0.1 * size, 0.9 * size));
        self.shape(&Shape::Rect(frame, 0.0), Paint::stroke(pen.colour, 0.03 * size));
        let code = format!("{:04X}", u32::from(character));
        let (upper, lower) = code.split_at(code.len() / 2);
        let font = Font::mono(0.42 * size);
        for (row, drop) in [(upper, -0.07), (lower, 0.33)] {
            let start = middle + Point::new(-font.width(row) / 2.0, drop * size);
            self.letters(start, row, Pen { font, ..pen });
        }
    }

    fn letters(&mut self, start: Point, text: &str, pen: Pen) {
        self.colour(false, pen.colour);
        let [x, y] = self.place(start);
        self.content.begin_text().next_line(x, y);
        for (alphabet, codes) in self.typecase.spell(pen.font.face, text) {
            self.content.set_font(Name(alphabet.name().as_bytes()), pen.font.size as f32);
            // PostScript's conventions keep a line under 256 characters.
            for piece in codes.chunks(60) {
                self.content.show(Str(piece));
            }
        }
        self.content.end_text();
    }
}
