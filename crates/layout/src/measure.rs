//! The widths that printing asks for, all found in one pass.
//!
//! A position is a column in the text as if it were one line. A *stop* is a gap where a line can end.

use crate::comments::width_before_token;
use crate::page::{Page, Rank, Split};

pub struct Measures {
    /// For each gap, the positions of its two ends.
    pub ends: Vec<[usize; 2]>,
    /// For each gap, the next stop after it.
    pub next_stop: Vec<u32>,
    /// For each gap that fills, the stop that ends what follows it.
    pub item_end: Vec<u32>,
    /// For each group, whether it cannot be on one line at any width.
    pub is_forced: Vec<bool>,
}

/// How many columns a text takes on its first line.
pub fn width(text: &str) -> usize {
    text.bytes().take_while(|byte| *byte != b'\n').filter(|byte| byte & 0xC0 != 0x80).count()
}

/// The page's groups are in order.
pub fn measure(page: &Page) -> Measures {
    let count = page.count();
    let (mut ends, mut position) = (Vec::with_capacity(count + 1), 0);
    let (mut next_stop, mut item_end) = (Vec::new(), vec![count as u32; count + 1]);
    let mut is_forced = vec![false; page.groups.len()];
    let (mut open, mut next_group) = (Vec::<usize>::new(), 0);
    // The gaps whose item has not ended, each with its depth and rank.
    let mut waiting = Vec::<(usize, usize, Option<Rank>)>::new();
    // The least depth since the last stop.
    let mut floor = 0;
    for (index, gap) in page.gaps.iter().enumerate() {
        while let Some(closed) = open.pop_if(|group| page.groups[*group].last < index) {
            open.last().into_iter().for_each(|&outer| is_forced[outer] |= is_forced[closed]);
        }
        let has_comments = !gap.comments.is_empty();
        let is_broken = has_comments && page.was_broken(index);
        if let Some(&group) = open.last() {
            is_forced[group] |= gap.is_forced || is_broken;
        }
        floor = floor.min(open.len());
        let rank = match gap.split {
            Split::Fill { rank, .. } => Some(rank),
            Split::Line { .. } => None,
            Split::Never => Some(Rank::Operand),
        };
        if gap.split != Split::Never || is_broken {
            let is_over = |(_, depth, own): &mut (usize, usize, Option<Rank>)| {
                *depth > floor || *depth == open.len() && *own >= rank
            };
            while let Some((start, ..)) = waiting.pop_if(is_over) {
                item_end[start] = index as u32;
            }
            waiting.push((index, open.len(), rank));
            next_stop.resize(index, index as u32);
            floor = usize::MAX;
        }
        let comments = if has_comments { width_before_token(page, index) } else { 0 };
        let start = position + if comments > 0 { 1 + comments } else { gap.spaces.into() };
        ends.push([position, start]);
        position = start + width(page.text(index));
        while page.groups.get(next_group).is_some_and(|group| group.first == index) {
            open.push(next_group);
            next_group += 1;
        }
    }
    next_stop.resize(count + 1, count as u32);
    Measures { ends, next_stop, item_end, is_forced }
}
