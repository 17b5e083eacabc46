//! A chart from top to bottom: its rows with their texts, and where pages break.

use karri_picture::{Font, Size};

use crate::{Chart, End, Lifeline, Step};

const LABEL_WIDTH: f64 = 230.0;
const HEAD_WIDTH: f64 = 170.0;
const MOST_OFFERS: usize = 3;
/// Around the text of a box.
pub(crate) const PADDING: Size = Size { width: 7.0, height: 3.5 };

/// Wrapped text.
pub(crate) struct Block {
    pub lines: Vec<String>,
    pub font: Font,
    pub size: Size,
}

impl Block {
    pub fn new(text: &str, font: Font, width: f64, most_lines: usize) -> Self {
        let lines = if text.is_empty() { Vec::new() } else { font.wrap(text, width, most_lines) };
        Self::of_lines(lines, font)
    }

    fn of_lines(lines: Vec<String>, font: Font) -> Self {
        let size = if lines.is_empty() { Size::default() } else { font.measure(&lines) };
        Block { lines, font, size }
    }

    pub fn padded(&self) -> Size {
        let Size { width, height } = self.size;
        Size { width: width + 2.0 * PADDING.width, height: height + 2.0 * PADDING.height }
    }
}

/// The texts at both ends of a lifeline.
pub(crate) struct Head {
    pub name: Block,
    pub note: Block,
    pub offers: Block,
}

impl Head {
    pub fn new(Lifeline { name, note, offers, .. }: &Lifeline) -> Self {
        let font = Font::regular(9.5);
        // One more takes no more room than saying so.
        let shown = if offers.len() > MOST_OFFERS + 1 { MOST_OFFERS } else { offers.len() };
        let lines = offers[..shown].iter().flat_map(|it| font.wrap(it, HEAD_WIDTH, 2));
        let more = (shown < offers.len()).then(|| format!("and {} more", offers.len() - shown));
        let heading = (shown > 0).then(|| "offers".to_string());
        Head {
            name: Block::new(name, Font::bold(11.0), HEAD_WIDTH, 3),
            note: Block::new(note, font, HEAD_WIDTH, 2),
            offers: Block::of_lines(heading.into_iter().chain(lines).chain(more).collect(), font),
        }
    }

    pub fn size(&self) -> Size {
        let (name, note) = (self.name.size, self.note.size);
        Size {
            width: name.width.max(note.width).max(36.0) + 22.0,
            height: name.height + note.height + 12.0,
        }
    }
}

pub(crate) enum Content<'a> {
    Step(&'a Step, Block),
    /// So many steps are left out.
    Elision(usize),
    /// The tab of the cycle's frame.
    Cycle,
    /// What the processes offer, above the mark of the end.
    End(Block),
}

pub(crate) struct Row<'a> {
    pub content: Content<'a>,
    pub height: f64,
    /// How many steps have been taken at its bottom.
    pub taken: usize,
    pub is_in_cycle: bool,
}

impl Row<'_> {
    pub fn taken_before(&self) -> usize {
        match self.content {
            Content::Step(..) => self.taken - 1,
            Content::Elision(count) => self.taken - count,
            Content::Cycle | Content::End(_) => self.taken,
        }
    }
}

pub(crate) fn rows<'a>(chart: &'a Chart, heads: &[Head]) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    for step in &chart.steps {
        skip_to(&mut rows, step.number - 1, chart);
        let font = if step.is_hidden { Font::italic(11.0) } else { Font::regular(11.0) };
        let label = Block::new(&step.label, font, LABEL_WIDTH, 4);
        let height = label.size.height + if step.parties.len() == 1 { 16.0 } else { 17.0 };
        push(&mut rows, Content::Step(step, label), height, step.number);
    }
    skip_to(&mut rows, chart.length, chart);
    let text = match &chart.end {
        End::Open => return rows,
        End::Deadlock => "deadlock".into(),
        End::Exit => "terminated".into(),
        End::Error(message) => format!("run-time error: {}", quoted(message)),
        End::Misfit(message) => quoted(message),
    };
    let mark = Block::new(&text, Font::bold(11.0), 340.0, 6);
    let offers = heads.iter().map(|it| it.offers.size.height).fold(0.0, f64::max);
    let height = mark.size.height + 22.0 + if offers > 0.0 { offers + 16.0 } else { 0.0 };
    push(&mut rows, Content::End(mark), height, chart.length);
    rows
}

/// A message has its code between backquotes, which are for a terminal.
fn quoted(message: &str) -> String {
    message.replace('`', "\"")
}

fn push<'a>(rows: &mut Vec<Row<'a>>, content: Content<'a>, height: f64, taken: usize) {
    let is_in_cycle = match content {
        Content::Cycle => true,
        Content::End(_) => false,
        _ => rows.last().is_some_and(|last| last.is_in_cycle),
    };
    rows.push(Row { content, height, taken, is_in_cycle });
}

/// Adds what comes before the step after `taken`.
fn skip_to(rows: &mut Vec<Row>, taken: usize, chart: &Chart) {
    let elide = |rows: &mut Vec<Row>, taken: usize| {
        let count = taken - rows.last().map_or(0, |last| last.taken);
        if count > 0 {
            push(rows, Content::Elision(count), 46.0, taken);
        }
    };
    let is_open = rows.last().is_some_and(|last| last.is_in_cycle);
    if let Some(start) = chart.cycle_start.filter(|&start| start <= taken && !is_open) {
        elide(rows, start);
        push(rows, Content::Cycle, 28.0, start);
    }
    elide(rows, taken);
}

/// At least one page, and at least one row on each if there is any.
pub(crate) fn pages<'a, 'b>(mut rows: &'b [Row<'a>], room: f64) -> Vec<&'b [Row<'a>]> {
    let mut pages = Vec::new();
    loop {
        let mut used = 0.0;
        let fits = |row: &&Row| {
            used += row.height;
            used <= room
        };
        let mut count = rows.iter().take_while(fits).count().max(1).min(rows.len());
        count -= usize::from(count > 1 && matches!(rows[count - 1].content, Content::Cycle));
        let (page, rest) = rows.split_at(count);
        pages.push(page);
        if rest.is_empty() {
            return pages;
        }
        rows = rest;
    }
}
