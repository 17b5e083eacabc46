//! Draws a chart. Every page has the title and the heads of the lifelines.

mod marks;

use karri_picture::{Colour, Font, Paint, Pen, Point, Rect, Scene, Size, Tag};

use crate::Chart;
use crate::columns::Columns;
use crate::rows::{self, Block, Content, Head, Row};

const MARGIN: f64 = 18.0;
const SMALL: Font = Font::regular(9.5);
const LEGEND: &str = "hidden, with its label before hiding";
/// The height of A4, and its ratio to the width.
const PAPER: (f64, f64) = (842.0, std::f64::consts::SQRT_2);

/// What all pages of a chart share.
struct Sheet<'a> {
    chart: &'a Chart,
    title: Block,
    heads: Vec<Head>,
    /// Of the lifelines.
    xs: Vec<f64>,
    /// The sides of the rows. The numbers of the steps are on their left.
    left: f64,
    right: f64,
    head_height: f64,
    has_hidden: bool,
}

fn at(x: f64, y: f64) -> Point {
    Point { x, y }
}

fn rect(left: f64, top: f64, right: f64, bottom: f64) -> Rect {
    Rect { min: at(left, top), max: at(right, bottom) }
}

fn write(scene: &mut Scene, centre: Point, block: &Block, colour: Colour) {
    scene.lines(centre, &block.lines, Pen::new(block.font, colour).centred());
}

impl Chart {
    /// One scene of any height, or if `is_paged` as many as it takes in the shape of A4.
    pub fn pages(&self, is_paged: bool) -> Vec<Scene> {
        let heads: Vec<_> = self.lifelines.iter().map(Head::new).collect();
        let rows = rows::rows(self, &heads);
        let Columns { xs, width } = Columns::new(&heads, &rows, 250.0);
        let left = MARGIN + SMALL.width(&self.length.to_string()) + 8.0;
        let sheet = Sheet {
            chart: self,
            title: Block::new(&self.title, Font::bold(13.0), left + width - MARGIN, 4),
            xs: xs.into_iter().map(|x| x + left).collect(),
            left,
            right: left + width,
            head_height: heads.iter().map(|it| it.size().height).fold(0.0, f64::max),
            has_hidden: self.steps.iter().any(|it| it.is_hidden),
            heads,
        };
        let height = PAPER.0.max((sheet.right + MARGIN) * PAPER.1);
        let room = if is_paged { height - sheet.top() - sheet.foot(true) } else { f64::INFINITY };
        let pages = rows::pages(&rows, room);
        let page = |(number, rows): (usize, &&[Row])| {
            sheet.page(rows, (pages.len() > 1).then_some((number, pages.len(), height)))
        };
        (1..).zip(&pages).map(page).collect()
    }
}

impl Sheet<'_> {
    /// Where the first row starts.
    fn top(&self) -> f64 {
        MARGIN + self.title.size.height + 28.0 + self.head_height + 8.0
    }

    /// The room below the last row.
    fn foot(&self, is_paged: bool) -> f64 {
        MARGIN + 16.0 + if self.has_hidden || is_paged { 20.0 } else { 0.0 }
    }

    /// `among` has its number, the number of pages and their height, if there are several.
    fn page(&self, rows: &[Row], among: Option<(usize, usize, f64)>) -> Scene {
        let mut tops = vec![self.top()];
        rows.iter().for_each(|row| tops.push(tops[tops.len() - 1] + row.height));
        let bottom = tops[rows.len()];
        let height = among.map_or(bottom + self.foot(false), |it| it.2);
        let mut page = Scene::new(&self.chart.title, rect(0.0, 0.0, self.right + MARGIN, height));
        let scene = &mut page;
        let (title, muted) = (&self.title, Pen::new(SMALL, Colour::Muted));
        let pen = Pen::new(title.font, Colour::Ink);
        scene.lines(at(MARGIN, MARGIN + title.size.height / 2.0), &title.lines, pen);
        scene.text(at(MARGIN, MARGIN + title.size.height + 8.0), &self.chart.summary(), muted);
        for index in 0..self.heads.len() {
            let tag = Tag::new("lifeline", index).tooltip(&self.chart.lifelines[index].name);
            scene.group(tag, |scene| self.lifeline(scene, index, rows, &tops));
        }
        self.frame(scene, rows, &tops);
        for (row, &top) in rows.iter().zip(&tops) {
            let band = rect(self.left, top, self.right, top + row.height);
            match &row.content {
                Content::Step(step, label) => self.step(scene, band, step, label),
                Content::Elision(count) => self.elision(scene, band, *count),
                Content::End(mark) => self.end(scene, band, mark),
                Content::Cycle => {}
            }
        }
        let y = height - MARGIN - 4.0;
        if self.has_hidden {
            let sample = [at(MARGIN, y), at(MARGIN + 22.0, y)];
            scene.line(&sample, Paint::stroke(Colour::Purple, 1.2).dashed());
            scene.text(at(MARGIN + 28.0, y), LEGEND, muted);
        }
        if let Some((number, count, _)) = among {
            scene.text(at(self.right, y), &format!("{number} of {count}"), muted.ending());
        }
        page
    }

    /// It is dotted while its process does not run.
    fn lifeline(&self, scene: &mut Scene, index: usize, rows: &[Row], tops: &[f64]) {
        let (x, head, start) = (self.xs[index], &self.heads[index], tops[0] - 8.0);
        let is_over = rows.last().is_some_and(|row| matches!(row.content, Content::End(_)));
        let end = tops[rows.len()] + if is_over { -8.0 } else { 16.0 };
        let first = rows.first().map_or(0, Row::taken_before);
        let y = |number: usize| match rows.partition_point(|row| row.taken < number) {
            _ if number <= first => start,
            after if after == rows.len() => end,
            row => marks::level(&rows[row], tops[row]),
        };
        let mut lives: Vec<_> =
            self.chart.lifelines[index].lives.iter().map(|it| [y(it.start), y(it.end)]).collect();
        lives.retain(|[from, to]| from < to);
        if lives != [[start, end]] {
            scene.line(&[at(x, start), at(x, end)], Paint::stroke(Colour::Border, 1.0).dotted());
        }
        for [from, to] in lives {
            scene.line(&[at(x, from), at(x, to)], Paint::stroke(Colour::Border, 2.0));
        }
        let size = Size { height: self.head_height, ..head.size() };
        let centre = at(x, start - size.height / 2.0);
        let paint = Paint::stroke(Colour::Accent, 1.0).filled(Colour::AccentSoft);
        scene.rect(Rect::around(centre, size), 5.0, paint);
        write(scene, at(x, centre.y - head.note.size.height / 2.0), &head.name, Colour::Ink);
        write(scene, at(x, centre.y + head.name.size.height / 2.0), &head.note, Colour::Muted);
    }

    fn frame(&self, scene: &mut Scene, rows: &[Row], tops: &[f64]) {
        let Some(first) = rows.iter().position(|row| row.is_in_cycle) else { return };
        let last = first + rows[first..].iter().take_while(|row| row.is_in_cycle).count();
        let starts = matches!(rows[first].content, Content::Cycle);
        let top = tops[first] + if starts { 7.0 } else { -3.0 };
        scene.group(Tag::new("cycle", self.chart.cycle_start.unwrap_or(0)), |scene| {
            let frame = rect(self.left, top, self.right, tops[last] + 6.0);
            scene.rect(frame, 4.0, Paint::stroke(Colour::Orange, 1.4));
            if starts {
                let (text, font) = ("repeats for ever", Font::bold(9.5));
                let tab = rect(self.left, top, self.left + font.width(text) + 16.0, top + 17.0);
                scene.rect(tab, 4.0, Paint::stroke(Colour::Orange, 1.4).filled(Colour::WarnSoft));
                scene.text(tab.centre(), text, Pen::new(font, Colour::Ink).centred());
            }
        });
    }
}
