//! Drawings, their files and their saved layouts.

mod editing;
mod files;
mod saved;

use karri_draw::{Accents, Drawing, Figure, Kind, Method, State, Step};
use karri_lts::Budget;
use karri_picture::Format;

const METHODS: [Method; 3] = [Method::Layered, Method::Diamonds, Method::Diamonds3d];

/// State 0 is initial, and `i` is hidden.
fn figure(steps: &[(usize, &str, usize)]) -> Figure {
    let last = steps.iter().map(|step| step.0.max(step.2)).max().unwrap_or(0);
    let state = |index| {
        let is_left = steps.iter().any(|step| step.0 == index);
        let kind = if is_left { Kind::Plain } else { Kind::Deadlock };
        State { number: index as u32, kind, name: None }
    };
    let step = |&(from, label, to): &(usize, &str, usize)| Step {
        from,
        to,
        label: label.to_owned(),
        hidden: label == "i",
    };
    let (states, steps) = ((0..=last).map(state).collect(), steps.iter().map(step).collect());
    Figure { states, steps, initial: Some(0) }
}

fn drawn(steps: &[(usize, &str, usize)], method: Method) -> Drawing {
    Drawing::new(figure(steps), method, Default::default(), &Budget::default()).unwrap()
}

fn file(drawing: &Drawing, format: Format) -> String {
    let bytes = karri_picture::write(&[drawing.scene(&Accents::default())], format);
    String::from_utf8_lossy(&bytes).into_owned()
}
