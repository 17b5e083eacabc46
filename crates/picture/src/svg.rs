//! Writes SVG.
//!
//! Attributes give the light colours on a paper of the picture's own, so any viewer shows it well.
//! Classes name the colours, so that a style sheet can change them.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use crate::decimal::Decimal;
use crate::scene::{Item, Shape, stack};
use crate::{Anchor, Colour, Face, Paint, Pen, Point, Rect, Scene, Tag, visible};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
const ROOT: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" class="karri-picture""#;

/// Whether a file starts as ours do. An editor of pictures rewrites that start.
pub fn is_own_svg(start: &[u8]) -> bool {
    start.starts_with([DECLARATION, ROOT].concat().as_bytes())
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// It has its own styles for a dark viewer.
    File,
    /// A page's security policy may forbid styles.
    Inline,
}

pub(crate) fn write(pages: &[Scene], purpose: Use) -> String {
    let mut svg = Svg::default();
    svg.document(pages, purpose).expect("writing to a string cannot fail");
    svg.out
}

#[derive(Default)]
struct Svg {
    out: String,
    used: BTreeSet<(&'static str, Colour)>,
}

impl Svg {
    fn document(&mut self, pages: &[Scene], purpose: Use) -> fmt::Result {
        let (size, shifts) = stack(pages);
        let (width, height) = (Decimal(size.width), Decimal(size.height));
        let title = escaped(pages.first().map_or("", |page| &page.title));
        if purpose == Use::File {
            self.out += DECLARATION;
        }
        self.out += ROOT;
        write!(self.out, r#" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#)?;
        write!(self.out, r#" font-family="Helvetica, Arial, 'Liberation Sans', sans-serif""#)?;
        writeln!(self.out, r#" fill="none" stroke-linejoin="round" aria-label="{title}">"#)?;
        if purpose == Use::File {
            writeln!(self.out, "<title>{title}</title>")?;
        }
        let paper = Rect::around(Point { x: size.width, y: size.height } * 0.5, size);
        self.shape(&Shape::Rect(paper, 0.0), Paint::fill(Colour::Paper))?;
        for (page, shift) in pages.iter().zip(shifts) {
            writeln!(self.out, r#"<g transform="translate({})">"#, Pair(shift))?;
            for item in &page.items {
                match item {
                    Item::Shape(shape, paint) => self.shape(shape, *paint)?,
                    Item::Text(at, text, pen) => self.text(*at, text, *pen)?,
                    Item::Open(tag) => self.open(tag)?,
                    Item::Close => writeln!(self.out, "</g>")?,
                }
            }
            writeln!(self.out, "</g>")?;
        }
        if purpose == Use::File {
            self.dark_styles()?;
        }
        writeln!(self.out, "</svg>")
    }

    fn dark_styles(&mut self) -> fmt::Result {
        writeln!(self.out, "<style>@media screen and (prefers-color-scheme: dark) {{")?;
        for (part, colour) in &self.used {
            let (name, dark) = (colour.name(), colour.dark());
            writeln!(self.out, ".karri-picture .{part}-{name} {{ {part}: {dark} }}")?;
        }
        writeln!(self.out, "}}</style>")
    }

    fn open(&mut self, tag: &Tag) -> fmt::Result {
        write!(self.out, "<g")?;
        for (name, value) in &tag.data {
            write!(self.out, r#" data-{name}="{}""#, escaped(value))?;
        }
        write!(self.out, ">")?;
        if let Some(tooltip) = tag.tooltip.as_ref().filter(|text| !text.is_empty()) {
            let lines: Vec<_> = tooltip.split('\n').map(escaped).collect();
            write!(self.out, "<title>{}</title>", lines.join("\n"))?;
        }
        writeln!(self.out)
    }

    fn shape(&mut self, shape: &Shape, paint: Paint) -> fmt::Result {
        match shape {
            Shape::Line(points) => self.path(points, 'L', "")?,
            Shape::Polygon(points) => self.path(points, 'L', "Z")?,
            Shape::Curve(points) => self.path(points, 'C', "")?,
            Shape::Circle(centre, radius) => {
                let [x, y, radius] = [centre.x, centre.y, *radius].map(Decimal);
                write!(self.out, r#"<circle cx="{x}" cy="{y}" r="{radius}""#)?;
            }
            Shape::Rect(rect, radius) => {
                let (corner, size) = (rect.min, rect.size());
                let [x, y, w, h] = [corner.x, corner.y, size.width, size.height].map(Decimal);
                write!(self.out, r#"<rect x="{x}" y="{y}" width="{w}" height="{h}""#)?;
                if *radius > 0.0 {
                    write!(self.out, r#" rx="{}""#, Decimal(*radius))?;
                }
            }
        }
        self.colours(paint.fill, paint.stroke)?;
        if paint.stroke.is_some() {
            write!(self.out, r#" stroke-width="{}""#, Decimal(paint.width))?;
            if let [stroke, gap] = paint.dash.pattern() {
                write!(self.out, r#" stroke-dasharray="{stroke} {gap}""#)?;
            }
        }
        writeln!(self.out, "/>")
    }

    fn path(&mut self, points: &[Point], command: char, end: &str) -> fmt::Result {
        write!(self.out, r#"<path d="M{}"#, Pair(points[0]))?;
        for (index, point) in points[1..].iter().enumerate() {
            write!(self.out, "{}{}", if index == 0 { command } else { ' ' }, Pair(*point))?;
        }
        write!(self.out, r#"{end}""#)
    }

    fn text(&mut self, at: Point, text: &str, pen: Pen) -> fmt::Result {
        let [x, y, size] = [at.x, at.y, pen.font.size].map(Decimal);
        write!(self.out, r#"<text x="{x}" y="{y}" font-size="{size}""#)?;
        self.out += match pen.font.face {
            Face::Regular => "",
            Face::Bold => r#" font-weight="bold""#,
            Face::Italic => r#" font-style="italic""#,
            Face::Mono => r#" font-family="'Courier New', Courier, monospace""#,
        };
        self.out += match pen.anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        if text.contains("  ") || text.trim_matches(' ') != text {
            self.out += r#" xml:space="preserve""#;
        }
        self.colours(Some(pen.colour), None)?;
        writeln!(self.out, ">{}</text>", escaped(text))
    }

    fn colours(&mut self, fill: Option<Colour>, stroke: Option<Colour>) -> fmt::Result {
        let mut classes = Vec::new();
        for (part, colour) in [("fill", fill), ("stroke", stroke)] {
            let Some(colour) = colour else { continue };
            if colour == Colour::Clear {
                // SVG 1.1 has no colour `transparent`.
                write!(self.out, r#" {part}="white" {part}-opacity="0""#)?;
            } else {
                write!(self.out, r#" {part}="{}""#, colour.light())?;
                self.used.insert((part, colour));
            }
            classes.push(format!("{part}-{}", colour.name()));
        }
        write!(self.out, r#" class="{}""#, classes.join(" "))
    }
}

struct Pair(Point);

impl fmt::Display for Pair {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{}", Decimal(self.0.x), Decimal(self.0.y))
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in visible(text).chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            _ => escaped.push(character),
        }
    }
    escaped
}
