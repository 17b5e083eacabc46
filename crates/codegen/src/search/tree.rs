//! Trees of partners: pruning them, and listing their combinations.

use super::Outcome;
use crate::plan::Token;

impl Token {
    #[inline]
    fn length(self) -> usize {
        match self {
            Token::Leaf(_) => 1,
            Token::All(length) | Token::Any(length) => length as usize,
        }
    }
}

/// The subtrees of the group that a tree starts with.
#[inline]
pub fn parts(tree: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut rest = &tree[1..];
    std::iter::from_fn(move || rest.split_off(..rest.first()?.length()))
}

#[inline]
pub fn leaves(tree: &[Token]) -> impl Iterator<Item = usize> {
    tree.iter()
        .filter_map(|token| if let Token::Leaf(leaf) = token { Some(*leaf as usize) } else { None })
}

/// Appends what remains of a tree when `leaf` appends a replacement, or nothing, for each leaf.
/// It appends nothing if no combination remains, and stops at the first partner who is missing.
pub fn prune(
    tree: &[Token],
    output: &mut Vec<Token>,
    leaf: &mut impl FnMut(usize, &mut Vec<Token>) -> Outcome,
) -> Outcome {
    let (start, needs_all) = (output.len(), matches!(tree[0], Token::All(_)));
    if let Token::Leaf(index) = tree[0] {
        return leaf(index as usize, output);
    }
    output.push(tree[0]);
    for part in parts(tree) {
        let before = output.len();
        match part[0] {
            Token::Leaf(index) => leaf(index as usize, output)?,
            _ if part.len() < 256 => prune(part, output, leaf)?,
            _ => karri_data::deep(|| prune(part, output, leaf))?,
        }
        if needs_all && output.len() == before {
            output.truncate(start);
            return Ok(());
        }
    }
    close(output, start);
    Ok(())
}

/// Gives the group that opens at `start` its length, or drops it if it has fewer than two parts.
#[inline]
pub fn close(output: &mut Vec<Token>, start: usize) {
    let length = output.len() - start;
    match output.get(start + 1) {
        None => output.truncate(start),
        Some(&only) if length == 2 => {
            output[start] = only;
            output.pop();
        }
        Some(only) if only.length() == length - 1 => _ = output.remove(start),
        Some(_) if matches!(output[start], Token::All(_)) => {
            output[start] = Token::All(length as u32)
        }
        Some(_) => output[start] = Token::Any(length as u32),
    }
}

/// The combinations of a tree, counted off like an odometer.
#[derive(Default)]
pub struct Combinations {
    /// The leaves of the current combination, from left to right.
    pub leaves: Vec<usize>,
    /// For each choice on the way, in order: where its current part starts, and where it ends.
    choices: Vec<(usize, usize)>,
    /// For the choices that are being passed: where the part ends, and where the choice does.
    skips: Vec<(usize, usize)>,
}

impl Combinations {
    pub fn first(&mut self, tree: &[Token]) {
        self.choices.clear();
        self.follow(tree);
    }

    /// Tells whether there is another.
    pub fn advance(&mut self, tree: &[Token]) -> bool {
        while let Some((part, end)) = self.choices.pop() {
            let next = part + tree[part].length();
            if next < end {
                self.choices.push((next, end));
                self.follow(tree);
                return true;
            }
        }
        false
    }

    /// Takes the choices made so far, then the first part of each further one.
    fn follow(&mut self, tree: &[Token]) {
        self.leaves.clear();
        let (mut position, mut made) = (0, 0);
        while let Some(&token) = tree.get(position) {
            position += 1;
            match token {
                Token::Leaf(leaf) => self.leaves.push(leaf as usize),
                Token::All(_) => {}
                Token::Any(length) => {
                    if made == self.choices.len() {
                        self.choices.push((position, position - 1 + length as usize));
                    }
                    let (part, end) = self.choices[made];
                    self.skips.push((part + tree[part].length(), end));
                    (position, made) = (part, made + 1);
                }
            }
            while let Some((_, end)) = self.skips.pop_if(|skip| skip.0 == position) {
                position = end;
            }
        }
    }
}
