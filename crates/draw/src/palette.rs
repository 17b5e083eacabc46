//! A colour for each action, so that the parallel sides of a diamond are seen to be one.

use std::collections::HashMap;

use karri_picture::Colour;

use crate::{Arrow, Drawing, Method};

/// Purple is for hidden steps, and red for deadlocks.
const COLOURS: [Colour; 8] = [
    Colour::Blue,
    Colour::Orange,
    Colour::Good,
    Colour::Pink,
    Colour::Warn,
    Colour::Sky,
    Colour::Ink,
    Colour::Accent,
];

impl Drawing {
    /// By arrow: the colour of its action, in a layout that gives it one.
    pub fn colours(&self) -> Vec<Option<Colour>> {
        let palette = Palette::of(self);
        (0..self.arrows.len()).map(|arrow| palette.colour(arrow)).collect()
    }
}

#[derive(Default)]
pub(crate) struct Palette {
    /// By arrow, or else empty.
    colours: Vec<Option<Colour>>,
    /// The gates, if colours stand for those.
    pub key: Vec<(String, Colour)>,
}

impl Palette {
    /// Too many labels get a colour for each gate, and too many gates share colours.
    pub fn of(drawing: &Drawing) -> Palette {
        if drawing.method == Method::Layered {
            return Palette::default();
        }
        let labels = |arrow: &Arrow| arrow.labels(&drawing.figure).into_iter().min();
        let gate = |arrow| labels(arrow)?.split([' ', '!', '?', '(']).next();
        let (by_label, all_labels) = Palette::by(&drawing.arrows, labels);
        let (by_gate, gates) = Palette::by(&drawing.arrows, gate);
        if all_labels.len() <= COLOURS.len() || !(2..=COLOURS.len()).contains(&gates.len()) {
            return by_label;
        }
        Palette { key: gates.into_iter().map(str::to_owned).zip(COLOURS).collect(), ..by_gate }
    }

    /// Also gives the names, in the order of their colours.
    fn by<'a>(
        arrows: &'a [Arrow],
        name: impl Fn(&'a Arrow) -> Option<&'a str>,
    ) -> (Palette, Vec<&'a str>) {
        let (mut names, mut indices) = (Vec::new(), HashMap::new());
        let colour = |arrow: &'a Arrow| {
            let name = name(arrow).filter(|_| !arrow.hidden)?;
            let index = *indices.entry(name).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            });
            Some(COLOURS[index % COLOURS.len()])
        };
        (Palette { colours: arrows.iter().map(colour).collect(), key: Vec::new() }, names)
    }

    pub fn colour(&self, arrow: usize) -> Option<Colour> {
        *self.colours.get(arrow)?
    }
}
