//! How each kind of state and step looks. Shape says what colour says, for print in grey.

use karri_picture::{Colour, Font, Paint, Pen, Point, Scene};

use crate::Kind;

pub const LABEL_FONT: Font = Font::regular(11.0);
pub const STATE_FONT: Font = Font::regular(10.0);

/// The length of the arrow that points at the initial state.
pub(crate) const ENTRY: f64 = 22.0;

#[derive(Clone, Copy)]
pub(crate) struct StateLook {
    pub fill: Colour,
    pub ring: Colour,
    pub text: Colour,
    pub width: f64,
    pub kind: Kind,
}

impl StateLook {
    pub(crate) fn of(kind: Kind, is_initial: bool) -> Self {
        let (fill, ring, text, width) = match kind {
            Kind::Plain | Kind::Unexplored if is_initial => {
                (Colour::AccentSoft, Colour::Accent, Colour::Ink, 2.0)
            }
            Kind::Plain => (Colour::Paper, Colour::Ink, Colour::Ink, 1.1),
            Kind::Deadlock => (Colour::Bad, Colour::Bad, Colour::Paper, 1.1),
            Kind::Terminated => (Colour::GoodSoft, Colour::Good, Colour::Ink, 1.1),
            Kind::Faulty => (Colour::WarnSoft, Colour::Warn, Colour::Ink, 2.0),
            Kind::Unexplored => (Colour::Paper, Colour::Muted, Colour::Muted, 1.1),
        };
        StateLook { fill, ring, text, width, kind }
    }

    pub(crate) fn paint(self, scene: &mut Scene, centre: Point, radius: f64) {
        let paint = Paint::stroke(self.ring, self.width).filled(self.fill);
        match self.kind {
            Kind::Faulty => {
                let corners = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)];
                scene.polygon(
                    &corners.map(|(x, y)| centre + Point::new(x, y) * radius * 1.2),
                    paint,
                );
            }
            Kind::Unexplored => scene.circle(centre, radius, paint.dashed()),
            Kind::Terminated => {
                scene.circle(centre, radius, paint);
                scene.circle(centre, radius - 2.4, paint);
            }
            Kind::Plain | Kind::Deadlock => scene.circle(centre, radius, paint),
        }
    }
}

impl Kind {
    /// For a legend or a tooltip.
    pub(crate) fn meaning(self) -> Option<&'static str> {
        match self {
            Kind::Plain => None,
            Kind::Deadlock => Some("deadlock"),
            Kind::Terminated => Some("terminated"),
            Kind::Faulty => Some("run-time error"),
            Kind::Unexplored => Some("has steps not shown"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct StepLook {
    pub line: Colour,
    pub width: f64,
    pub hidden: bool,
}

impl StepLook {
    pub(crate) fn of(hidden: bool, is_lit: bool) -> Self {
        let (line, width) = match (is_lit, hidden) {
            (true, _) => (Colour::Orange, 2.2),
            (_, true) => (Colour::Purple, 1.1),
            _ => (Colour::Muted, 1.1),
        };
        StepLook { line, width, hidden }
    }

    pub(crate) fn in_colour(self, colour: Option<Colour>) -> Self {
        colour.map_or(self, |line| StepLook { line, width: 1.3, ..self })
    }

    /// `path` holds Bézier curves, and ends at the base of the head.
    pub(crate) fn paint(self, scene: &mut Scene, path: &[Point], tip: Point) {
        let paint = Paint::stroke(self.line, self.width);
        scene.curve(path, if self.hidden { paint.dashed() } else { paint });
        if let Some(&base) = path.last() {
            scene.arrowhead(base, tip, self.line);
        }
    }

    pub(crate) fn paint_straight(self, scene: &mut Scene, from: Point, tip: Point) {
        let base = tip + (from - tip).unit() * 8.0;
        self.paint(scene, &[from, from, base, base], tip);
    }

    pub(crate) fn pen(self) -> Pen {
        let font = if self.hidden { Font::italic(LABEL_FONT.size) } else { LABEL_FONT };
        Pen::new(font, if self.line == Colour::Muted { Colour::Ink } else { self.line }).centred()
    }
}
