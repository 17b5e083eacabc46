//! What the rows of a chart show: steps, elisions and the end.

use karri_picture::{Colour, Font, Paint, Pen, Rect, Scene, Size, Tag};

use super::{MARGIN, SMALL, Sheet, at, rect, write};
use crate::model::steps;
use crate::rows::{Block, Content, Row};
use crate::{End, Party, Step};

const DOT: f64 = 3.2;
const ARROW: f64 = 8.0;
/// From the line of a rendezvous to the bottom of its row.
const BELOW: f64 = 8.0;

/// Where the step of a row meets its lifelines.
pub(super) fn level(row: &Row, top: f64) -> f64 {
    match &row.content {
        Content::Step(step, _) if step.parties.len() > 1 => top + row.height - BELOW,
        _ => top + row.height / 2.0,
    }
}

impl Sheet<'_> {
    /// A step of one process is a box on its lifeline. A rendezvous is a line, with a dot on each
    /// lifeline that takes part.
    pub(super) fn step(&self, scene: &mut Scene, band: Rect, step: &Step, label: &Block) {
        let heading = format!("{}. {}", step.number, step.label);
        let tooltip = [&[heading], &step.details[..]].concat().join("\n");
        let listed = |is_listed: &dyn Fn(&&Party) -> bool| {
            let all = step.parties.iter().filter(is_listed).map(|it| it.lifeline.to_string());
            all.collect::<Vec<_>>().join(" ")
        };
        let tag = Tag::new("step", step.number).and("lifelines", listed(&|_| true));
        let tag = tag.and("receivers", listed(&|it| step.sender_to(it).is_some()));
        let colour = if step.is_hidden { Colour::Purple } else { Colour::Ink };
        let solid = Paint::stroke(colour, 1.1);
        let paint = if step.is_hidden { solid.dashed() } else { solid };
        let (left, right) = (self.xs[step.reach().0], self.xs[step.reach().1]);
        let y = if left == right { band.centre().y } else { band.max.y - BELOW };
        scene.group(tag.tooltip(&tooltip), |scene| {
            let whole = rect(MARGIN / 2.0, band.min.y, band.max.x, band.max.y);
            scene.rect(whole, 3.0, Paint::fill(Colour::Clear));
            let number = Pen::new(SMALL, Colour::Muted).ending();
            scene.text(at(self.left - 8.0, y), &step.number.to_string(), number);
            if left == right {
                let size = Size { width: label.padded().width.max(24.0), ..label.padded() };
                scene.rect(Rect::around(at(left, y), size), 4.0, paint.filled(Colour::Paper));
                return write(scene, at(left, y), label, colour);
            }
            scene.line(&[at(left, y), at(right, y)], paint);
            for party in &step.parties {
                let x = self.xs[party.lifeline];
                scene.circle(at(x, y), DOT, Paint::fill(colour));
                if let Some(sender) = step.sender_to(party) {
                    let back = if sender < party.lifeline { -1.0 } else { 1.0 };
                    scene.arrowhead(at(x + back * (DOT + ARROW), y), at(x + back * DOT, y), colour);
                }
            }
            let centre = at(self.clear_middle(step, label), y - 3.5 - label.size.height / 2.0);
            let behind = Rect::around(centre, label.size);
            for &x in self.xs.iter().filter(|&&x| (behind.min.x..behind.max.x).contains(&x)) {
                let gap = rect(x - 1.5, behind.min.y, x + 1.5, behind.max.y);
                scene.rect(gap, 0.0, Paint::fill(Colour::Paper));
            }
            write(scene, centre, label, colour);
        });
    }

    /// The middle of the gap next to the first sender if the label fits there, or else of the line.
    fn clear_middle(&self, step: &Step, label: &Block) -> f64 {
        let (first, last) = step.reach();
        let from_right = step.parties.first().is_some_and(|it| step.sender_to(it).is_some());
        let mut gaps: Vec<_> = self.xs[first..=last].windows(2).collect();
        if from_right {
            gaps.reverse();
        }
        let gap = gaps.into_iter().find(|gap| gap[1] - gap[0] >= label.size.width + 16.0);
        gap.map_or(self.xs[first] + self.xs[last], |gap| gap[0] + gap[1]) / 2.0
    }

    pub(super) fn elision(&self, scene: &mut Scene, band: Rect, count: usize) {
        let cut = rect(band.min.x + 5.0, band.min.y + 10.0, band.max.x - 5.0, band.max.y - 10.0);
        scene.group(Tag::new("elided", count), |scene| {
            scene.rect(cut, 4.0, Paint::stroke(Colour::Muted, 1.0).dashed().filled(Colour::Panel));
            let text = format!("{} not shown", steps(count));
            scene.text(cut.centre(), &text, Pen::new(Font::italic(11.0), Colour::Ink).centred());
        });
    }

    pub(super) fn end(&self, scene: &mut Scene, band: Rect, mark: &Block) {
        let (kind, colour, fill) = match self.chart.end {
            End::Exit => ("exit", Colour::Good, Colour::GoodSoft),
            End::Error(_) => ("error", Colour::Warn, Colour::WarnSoft),
            End::Misfit(_) => ("misfit", Colour::Bad, Colour::BadSoft),
            End::Deadlock | End::Open => ("deadlock", Colour::Bad, Colour::BadSoft),
        };
        scene.group(Tag::new("end", kind), |scene| {
            for (head, &x) in self.heads.iter().zip(&self.xs) {
                let Some((heading, offers)) = head.offers.lines.split_first() else { continue };
                let (size, font) = (head.offers.padded(), head.offers.font);
                let centre = at(x, band.min.y + 10.0 + size.height / 2.0);
                let paint = Paint::stroke(Colour::Border, 1.0).filled(Colour::Panel);
                scene.rect(Rect::around(centre, size), 4.0, paint);
                let top = centre.y - (head.offers.size.height - font.line_height()) / 2.0;
                scene.text(at(x, top), heading, Pen::new(font, Colour::Muted).centred());
                let rest = at(x, centre.y + font.line_height() / 2.0);
                scene.lines(rest, offers, Pen::new(font, Colour::Ink).centred());
            }
            let bar =
                rect(band.min.x, band.max.y - mark.size.height - 12.0, band.max.x, band.max.y);
            scene.rect(bar, 5.0, Paint::stroke(colour, 1.2).filled(fill));
            write(scene, bar.centre(), mark, Colour::Ink);
        });
    }
}
