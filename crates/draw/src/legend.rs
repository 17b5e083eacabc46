//! A line under the picture that explains the marks it uses.

use karri_picture::{Colour, Font, Pen, Point, Rect, Scene};

use crate::looks::{StateLook, StepLook};
use crate::palette::Palette;
use crate::{Figure, Kind};

const FONT_SIZE: f64 = 9.0;
const ROW: f64 = 17.0;
const GAP: f64 = 14.0;

/// Under a narrow picture, a row may still be this wide.
const LEAST_WIDTH: f64 = 170.0;

/// Under a wider picture than this, it grows, to be legible when all of that is in view.
const SCREEN_WIDTH: f64 = 1400.0;
const GREATEST_SCALE: f64 = 2.5;

enum Sample {
    State(StateLook),
    Step(StepLook),
}

fn entries<'a>(figure: &Figure, palette: &'a Palette, has_path: bool) -> Vec<(Sample, &'a str)> {
    let mut entries = Vec::new();
    if figure.initial.is_some_and(|initial| figure.states[initial].kind == Kind::Plain) {
        entries.push((Sample::State(StateLook::of(Kind::Plain, true)), "initial"));
    }
    for kind in [Kind::Deadlock, Kind::Terminated, Kind::Faulty, Kind::Unexplored] {
        let meaning = kind.meaning().filter(|_| figure.states.iter().any(|s| s.kind == kind));
        entries.extend(meaning.map(|text| (Sample::State(StateLook::of(kind, false)), text)));
    }
    if figure.steps.iter().any(|step| step.hidden) {
        entries.push((Sample::Step(StepLook::of(true, false)), "hidden step"));
    }
    for (gate, colour) in &palette.key {
        entries.push((Sample::Step(StepLook::of(false, false).in_colour(Some(*colour))), gate));
    }
    if has_path {
        entries.push((Sample::Step(StepLook::of(false, true)), "trace"));
    }
    entries
}

/// Paints it under the scene's bounds, and extends them.
pub(crate) fn add(scene: &mut Scene, figure: &Figure, palette: &Palette, has_path: bool) {
    let Rect { min, max } = scene.bounds;
    let right = max.x.max(min.x + LEAST_WIDTH);
    let scale = ((max.x - min.x) / SCREEN_WIDTH).clamp(1.0, GREATEST_SCALE);
    let (font, row) = (Font::regular(FONT_SIZE * scale), ROW * scale);
    let mut at = Point::new(min.x, max.y + row + 6.0);
    for (sample, text) in entries(figure, palette, has_path) {
        let mark = scale * if matches!(sample, Sample::State(_)) { 12.0 } else { 26.0 };
        let width = mark + 5.0 + font.width(text);
        if at.x + width > right {
            at = Point::new(min.x, at.y + row);
        }
        let along = |length: f64| at + Point::new(length, 0.0);
        match sample {
            Sample::State(look) => look.paint(scene, along(mark / 2.0), 5.5 * scale),
            Sample::Step(look) => look.paint_straight(scene, at, along(mark)),
        }
        scene.text(along(mark + 5.0), text, Pen::new(font, Colour::Muted));
        scene.bounds =
            scene.bounds.union(Rect { min: at, max: at + Point::new(width, 6.0 * scale) });
        at.x += width + GAP * scale;
    }
}
