//! Parse trees in one shape for all languages. A node is inside another if its text is.

use std::cmp::Reverse;

use karri_source::Span;

/// A tree is a list of these, each before its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub kind: &'static str,
    /// Its name, operator or value. It may be empty.
    pub text: String,
    pub span: Span,
    /// An index in the list.
    pub parent: Option<usize>,
    pub depth: usize,
}

/// The nodes of a tree, in any order.
#[derive(Default)]
pub struct Nodes(Vec<Node>);

impl Nodes {
    /// Of two nodes with the same span, the later is outside.
    pub fn add(&mut self, kind: &'static str, text: impl ToString, span: Span) {
        self.0.push(Node { kind, text: text.to_string(), span, parent: None, depth: 0 });
    }

    pub fn into_tree(self) -> Vec<Node> {
        let (mut nodes, mut open) = (self.0, Vec::<usize>::new());
        nodes.reverse();
        nodes.sort_by_key(|node| (node.span.start, Reverse(node.span.end)));
        for index in 0..nodes.len() {
            while open.pop_if(|outer| nodes[*outer].span.end < nodes[index].span.end).is_some() {}
            (nodes[index].parent, nodes[index].depth) = (open.last().copied(), open.len());
            open.push(index);
        }
        nodes
    }
}
