//! The `.fc2` reader: one net, which is an automaton.
//!
//! FC2 fixes a syntax and leaves the meaning to each tool. Here an edge's `behav` is its label and
//! `logic "initial"` marks the initial state. Other fields describe or draw, and are skipped.

use foldhash::HashMap;
use karri_lts::{Budget, Graph, Label};
use karri_source::Content;

use super::clauses::{Clause, Clauses, Field, Keyword, Position, START_HELP, Token};
use crate::ReadOptions;
use crate::assembly::Assembly;
use crate::failure::Failure;
use crate::limits::MAX_COUNT;
use crate::lines::Lines;
use crate::vocabulary::{USUAL_SPELLINGS, Vocabulary};

const ORDER_HELP: &str = "the order is `nets`, `net`, `vertice`, and for each state `vertex`, \
    `edges`, and for each transition `edge`, `behav`, `->`";

/// What the clauses now describe.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Preamble,
    File,
    Net,
    Vertex,
    /// One that has no target yet, with its label if it has one.
    Edge(Option<Label>),
    AfterEdge,
}

/// A count that a table starts with, and how many items have come.
struct Promise {
    count: u64,
    found: u64,
    position: Position,
}

struct Reader<'a> {
    scope: Scope,
    /// By field, whether the table is the file's rather than the net's, and index.
    entries: HashMap<(Field, bool, u64), Vec<Token>>,
    open_table: Option<Field>,
    initial: Option<(u64, Position)>,
    vertices: Option<Promise>,
    edges: Option<Promise>,
    vocabulary: Vocabulary<'a>,
    assembly: Assembly<'a>,
}

pub fn read(content: &Content, options: &ReadOptions, budget: &Budget) -> Result<Graph, Failure> {
    let mut clauses = Clauses::new(Lines::new(content.reader(0), budget)?);
    let mut reader = Reader {
        scope: Scope::Preamble,
        entries: HashMap::default(),
        open_table: None,
        initial: None,
        vertices: None,
        edges: None,
        vocabulary: Vocabulary::new(options, &USUAL_SPELLINGS).with_keyword(),
        assembly: Assembly::new(budget),
    };
    while let Some(clause) = clauses.next()? {
        reader.take(clause)?;
    }
    let end = &clauses.position;
    let states = match (reader.scope, reader.vertices) {
        (Scope::Preamble, _) => return Err(end.mistake("expected `nets`", START_HELP)),
        (Scope::Edge(_), _) => return Err(end.mistake("the last edge has no target", ORDER_HELP)),
        (_, None) => return Err(end.mistake("the file ends before `vertice`", ORDER_HELP)),
        (_, Some(vertices)) => {
            reader.edges.map_or(Ok(0), |edges| edges.kept("edges"))?;
            vertices.kept("vertices")?
        }
    };
    let initial =
        reader.initial.map_or(Ok(0), |(vertex, position)| state(vertex, states, &position))?;
    reader.assembly.into_graph(initial, states as u32, reader.vocabulary)
}

impl Reader<'_> {
    fn take(&mut self, clause: Clause) -> Result<(), Failure> {
        let Clause { keyword, tokens, position } = &clause;
        let open_table = self.open_table.take();
        let has_vertices = self.vertices.is_some();
        match (*keyword, self.scope) {
            (Keyword::Nets, Scope::Preamble) if clause.promise()?.count > 1 => {
                return Err(network(position));
            }
            (Keyword::Nets, Scope::Preamble) => self.scope = Scope::File,
            (_, Scope::Preamble) => {}
            (Keyword::Net, Scope::File) => self.scope = Scope::Net,
            (Keyword::Table(field), Scope::File | Scope::Net) => self.open_table = Some(field),
            (Keyword::Entry, _)
                if let (Some(field), [Token::Number(index), value @ ..]) =
                    (open_table, &tokens[..]) =>
            {
                self.entries.insert((field, self.scope == Scope::File, *index), value.into());
                self.open_table = open_table;
            }
            (Keyword::Field(Field::Behav), Scope::Edge(None)) => {
                self.scope = Scope::Edge(Some(self.label(&clause)?));
            }
            (Keyword::Field(Field::Behav), Scope::Edge(_) | Scope::AfterEdge) => {
                return Err(position.mistake("this edge has a label already", ORDER_HELP));
            }
            (Keyword::Field(field), Scope::Net | Scope::Vertex) => self.describe(field, &clause)?,
            (Keyword::Field(_), _) => {}
            (Keyword::Vertices, Scope::Net) if !has_vertices => {
                let vertices = self.vertices.insert(clause.promise()?);
                if !(1..=MAX_COUNT).contains(&vertices.count) {
                    let message = format!("a graph has from 1 to {MAX_COUNT} states");
                    return Err(position.mistake(message, "correct the count"));
                }
            }
            (Keyword::Vertex, Scope::Net | Scope::Vertex | Scope::AfterEdge)
                if let Some(vertices) = &mut self.vertices =>
            {
                self.edges.take().map_or(Ok(0), |edges| edges.kept("edges"))?;
                vertices.count_item(&clause)?;
                self.scope = Scope::Vertex;
            }
            (Keyword::Edges, Scope::Vertex) if self.edges.is_none() => {
                self.edges = Some(clause.promise()?)
            }
            (Keyword::Edge, Scope::Vertex | Scope::AfterEdge)
                if let Some(edges) = &mut self.edges =>
            {
                edges.count_item(&clause)?;
                self.scope = Scope::Edge(None);
            }
            (Keyword::Result, Scope::Edge(Some(label))) => self.add_transitions(label, &clause)?,
            _ => return Err(position.mistake("this cannot stand here", ORDER_HELP)),
        }
        Ok(())
    }

    /// What an expression stands for, if it refers to a table.
    fn resolved<'t>(&'t self, field: Field, expression: &'t [Token]) -> Option<&'t [Token]> {
        let entry =
            |is_global, index| self.entries.get(&(field, is_global, index)).map(Vec::as_slice);
        match *expression {
            [Token::Number(index)] => entry(false, index).or_else(|| entry(true, index)),
            [Token::Symbol(b'@'), Token::Number(index)] => entry(true, index),
            _ => Some(expression),
        }
    }

    fn label(&mut self, Clause { tokens, position, .. }: &Clause) -> Result<Label, Failure> {
        match self.resolved(Field::Behav, tokens).map(<[_]>::to_vec).as_deref() {
            Some([Token::Tau]) => Ok(self.vocabulary.keyword()),
            Some([Token::Text(text)]) => {
                self.vocabulary.locate(text, || position.place());
                Ok(self.vocabulary.intern(text))
            }
            Some(_) => Err(position.mistake(
                "karri does not read FC2's compound actions or declared constants",
                "a label is a string, `tau`, or the index of one of those in `behavs`",
            )),
            None => {
                Err(position.mistake("`behavs` has no such entry", "add it, as in `:0 \"LABEL\"`"))
            }
        }
    }

    /// Takes what matters from a field of the net or of a vertex.
    fn describe(
        &mut self,
        field: Field,
        Clause { tokens, position, .. }: &Clause,
    ) -> Result<(), Failure> {
        let is_of_net = self.scope == Scope::Net;
        for item in tokens.split(|token| *token == Token::Symbol(b',')) {
            let mut sides = item.splitn(2, |token| *token == Token::Symbol(b'>'));
            let name = match sides.next().and_then(|name| self.resolved(field, name)) {
                Some([Token::Text(name)]) => name.to_ascii_lowercase(),
                Some([Token::Symbol(b'_'), Token::Symbol(b'<'), ..]) if is_of_net => {
                    return Err(network(position));
                }
                _ => continue,
            };
            let vertex = match (field, &*name, sides.next(), &self.vertices) {
                (Field::Hook, "synch_vector" | "transducer", ..) if is_of_net => {
                    return Err(network(position));
                }
                (Field::Logic, "initial", Some([Token::Number(vertex)]), _) => Some(*vertex),
                (Field::Logic, "initial", None, Some(vertices)) if !is_of_net => {
                    Some(vertices.found - 1)
                }
                (Field::Logic, "initial", ..) => None,
                _ => continue,
            };
            match vertex.filter(|&vertex| self.initial.as_ref().is_none_or(|it| it.0 == vertex)) {
                Some(vertex) => self.initial = Some((vertex, position.clone())),
                None => {
                    return Err(position.mistake(
                        "a graph has one initial state",
                        "name it with `logic \"initial\">0`",
                    ));
                }
            }
        }
        Ok(())
    }

    fn add_transitions(
        &mut self,
        label: Label,
        Clause { tokens, position, .. }: &Clause,
    ) -> Result<(), Failure> {
        let vertices = self.vertices.as_ref().expect("an edge is in a vertex");
        for target in tokens.split(|token| *token == Token::Symbol(b'+')) {
            let [Token::Number(target)] = target else {
                return Err(position
                    .mistake("expected the number of a vertex", "join several targets with `+`"));
            };
            let (source, target) =
                (vertices.found as u32 - 1, state(*target, vertices.count, position)?);
            self.assembly.push(source, label, target, self.vocabulary.table.bytes())?;
        }
        self.scope = Scope::AfterEdge;
        Ok(())
    }
}

impl Clause {
    fn promise(&self) -> Result<Promise, Failure> {
        match self.tokens[..] {
            [Token::Number(count)] => {
                Ok(Promise { count, found: 0, position: self.position.clone() })
            }
            _ => Err(self.position.mistake("expected a count, and then a keyword", ORDER_HELP)),
        }
    }
}

impl Promise {
    fn count_item(&mut self, Clause { tokens, position, .. }: &Clause) -> Result<(), Failure> {
        if self.found == self.count {
            let failure =
                position.mistake("this is one more than its table has", "correct the count");
            return Err(failure.at(self.position.place(), "the count"));
        }
        if !tokens.is_empty() && tokens[..] != [Token::Number(self.found)] {
            let message = format!("expected the number {} or none, and then a keyword", self.found);
            return Err(
                position.mistake(message, "vertices and edges are numbered in order, from 0")
            );
        }
        self.found += 1;
        Ok(())
    }

    fn kept(self, what: &str) -> Result<u64, Failure> {
        let Promise { count, found, position } = self;
        if found == count {
            return Ok(count);
        }
        let message = format!("this promises {count} {what}, but the file has {found}");
        Err(position.mistake(message, "the file may be cut short; if not, correct the count"))
    }
}

fn state(vertex: u64, states: u64, position: &Position) -> Result<u32, Failure> {
    if vertex < states {
        return Ok(vertex as u32);
    }
    let message = format!("this vertex is out of range: there are vertices 0 to {}", states - 1);
    Err(position.mistake(message, "`vertice` gives their count, and they are numbered from 0"))
}

fn network(position: &Position) -> Failure {
    position.mistake(
        "karri reads flat FC2 graphs, not networks of automata",
        "have the tool that wrote it save the global automaton, alone in its file",
    )
}
