//! The texts of a net, which every format shows alike.

use karri_picture::Font;
use karri_source::Sources;

use crate::{Kind, Net, Part, Place, Transition, Unit};

const WIDTH: f64 = 210.0;
const MOST_LINES: usize = 10;
pub(crate) const GATE_FONT: Font = Font::bold(10.5);
pub(crate) const DATA_FONT: Font = Font::regular(9.5);

/// The lines of a transition, before they are wrapped.
pub(crate) struct Caption {
    /// Guards and assignments that come before the action.
    pub before: Vec<String>,
    pub gate: String,
    pub after: Vec<String>,
}

impl Caption {
    pub fn of(transition: &Transition, net: &Net) -> Self {
        let Transition { gate, parts, resets, .. } = transition;
        let mut caption = match &parts[..] {
            [Part { before, offers, after, .. }] => {
                let gate = format!("{gate} {offers}").trim_end().into();
                Caption { before: before.clone(), gate, after: after.clone() }
            }
            _ => {
                let line = |Part { unit, before, offers, after }: &Part| {
                    let all =
                        before.iter().chain([offers]).chain(after).filter(|it| !it.is_empty());
                    let text = all.cloned().collect::<Vec<_>>().join("; ");
                    (!text.is_empty()).then(|| format!("{}: {text}", net.units[*unit].name))
                };
                let after = parts.iter().filter_map(line).collect();
                Caption { before: Vec::new(), gate: gate.clone(), after }
            }
        };
        let interrupted = resets.iter().map(|&it| format!("empties {}", net.units[it].name));
        caption.after.splice(..0, interrupted);
        caption
    }

    pub fn whole(&self) -> String {
        let all = self.before.iter().chain([&self.gate]).chain(&self.after);
        all.cloned().collect::<Vec<_>>().join("\n")
    }

    /// The same in three blocks that are not too large.
    pub fn wrapped(&self) -> [Vec<String>; 3] {
        [wrap(&self.before), GATE_FONT.wrap(&self.gate, WIDTH, 3), wrap(&self.after)]
    }
}

fn wrap(texts: &[String]) -> Vec<String> {
    let mut lines: Vec<_> = texts.iter().flat_map(|it| DATA_FONT.wrap(it, WIDTH, 3)).collect();
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES - 1.., ["…".into()]);
    }
    lines
}

impl Unit {
    /// The lines below its name.
    pub(crate) fn notes(&self) -> Vec<String> {
        wrap(&self.initially)
    }
}

impl Place {
    /// What is written in it, unless it has the token: its line in the source.
    pub(crate) fn caption(&self, sources: &Sources) -> String {
        if self.is_stop { "stop".into() } else { sources.locate(self.span).line.to_string() }
    }

    pub(crate) fn tooltip(&self, sources: &Sources) -> String {
        let place = sources.locate(self.span);
        if self.is_stop {
            "stop".into()
        } else {
            format!("{}, {}:{}", self.process, place.file, place.line)
        }
    }
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Kind::Visible => "visible",
            Kind::Hidden => "hidden",
            Kind::Epsilon => "epsilon",
        }
    }
}

impl Net {
    /// The innermost unit around all that a transition touches.
    pub(crate) fn home(&self, Transition { inputs, outputs, .. }: &Transition) -> usize {
        let units = || inputs.iter().chain(outputs).map(|&place| self.places[place].unit);
        let mut around = units().take(1).flat_map(|unit| self.ancestors(unit));
        around.find(|&outer| units().all(|unit| self.is_within(unit, outer))).unwrap_or(0)
    }

    /// A place that stands for a unit, at the end of an arc that empties it.
    pub(crate) fn first_place(&self, unit: usize) -> Option<usize> {
        self.places.iter().position(|place| self.is_within(place.unit, unit))
    }

    /// As in `3 units, 7 places, 9 transitions`.
    pub(crate) fn summary(&self) -> String {
        let counts = [self.units.len(), self.places.len(), self.transitions.len()];
        let counted =
            |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        counts
            .into_iter()
            .zip(["unit", "place", "transition"])
            .map(counted)
            .collect::<Vec<_>>()
            .join(", ")
    }
}
