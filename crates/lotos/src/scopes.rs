//! Which types and processes each `where` block can name.
//!
//! A user's library is part of the first block that imports it, so it sees that block's
//! definitions; later imports name the same definitions. Standard libraries lie in a scope just
//! outside the importing block, so that a user's own definitions hide theirs.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use foldhash::{HashMap, HashSet};

use crate::context::Context;
use crate::imports::Imports;
use crate::syntax::{Definition, ProcessId, Symbol, TypeId};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

#[derive(Default)]
pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    pub depth: u32,
    pub types: HashMap<Symbol, TypeId>,
    pub processes: HashMap<Symbol, ProcessId>,
}

#[derive(Default)]
pub(crate) struct Scopes {
    /// A scope comes after its parent.
    pub scopes: PrimaryMap<ScopeId, Scope>,
    /// Each type with the scope of its definition, libraries before their importers.
    pub types: Vec<(TypeId, ScopeId)>,
    /// The scope of each process's definition, where its header is read.
    pub homes: SecondaryMap<ProcessId, ScopeId>,
    /// The scope of each process's body.
    pub bodies: SecondaryMap<ProcessId, ScopeId>,
    /// The scope of the main behaviour, or of the main file's definitions.
    pub main: ScopeId,
    placed_types: HashSet<TypeId>,
    placed_processes: HashSet<ProcessId>,
}

impl Scopes {
    pub fn build(context: &mut Context, imports: &Imports) -> Scopes {
        let syntax = context.syntax;
        let mut scopes = Scopes::default();
        let outermost = scopes.scopes.push(Scope::default());
        let mut pending = Vec::new();
        let file = &syntax.files[0];
        scopes.main = scopes.block(context, imports, &file.definitions, outermost, &mut pending);
        if let Some(specification) = file.specification {
            let locals = &syntax.processes[specification].locals;
            scopes.main = scopes.block(context, imports, locals, scopes.main, &mut pending);
            scopes.homes[specification] = scopes.main;
            scopes.bodies[specification] = scopes.main;
        }
        let mut next = 0;
        while let Some(&process) = pending.get(next) {
            let (locals, home) = (&syntax.processes[process].locals, scopes.homes[process]);
            scopes.bodies[process] = scopes.block(context, imports, locals, home, &mut pending);
            next += 1;
        }
        scopes
    }

    fn inside(&mut self, parent: ScopeId) -> ScopeId {
        let depth = self.scopes[parent].depth + 1;
        self.scopes.push(Scope { parent: Some(parent), depth, ..Scope::default() })
    }

    /// Makes the scope of a block, and adds its new processes to `pending`.
    fn block(
        &mut self,
        context: &mut Context,
        imports: &Imports,
        definitions: &[Definition],
        parent: ScopeId,
        pending: &mut Vec<ProcessId>,
    ) -> ScopeId {
        if definitions.is_empty() {
            return parent;
        }
        let syntax = context.syntax;
        let standard = self.inside(parent);
        let own = self.inside(standard);
        let mut included = HashSet::from_iter([0]);
        let mut rest: Vec<_> = definitions.iter().rev().map(|item| (Ok(item), own)).collect();
        while let Some((item, scope)) = rest.pop() {
            match item {
                Ok(Definition::Library(names)) => {
                    let files = names.iter().filter_map(|name| imports.targets.get(&name.span));
                    rest.extend(files.rev().map(|file| (Err(*file), scope)));
                }
                Err(file) if included.insert(file) => {
                    let scope = if imports.standard.contains(&file) { standard } else { own };
                    rest.extend(
                        syntax.files[file].definitions.iter().rev().map(|d| (Ok(d), scope)),
                    );
                }
                Err(_) => {}
                Ok(&Definition::Type(id)) => {
                    let name = syntax.types[id].name;
                    // NATURAL widens the `NaturalNumber` that it imports, under the same name.
                    if let Some(first) = self.scopes[scope].types.insert(name.symbol, id)
                        && scope == own
                    {
                        context.duplicate("type", name, syntax.types[first].name.span);
                    }
                    if self.placed_types.insert(id) {
                        self.types.push((id, scope));
                    }
                }
                Ok(&Definition::Process(id)) => {
                    let name = syntax.processes[id].name;
                    let first = *self.scopes[scope].processes.entry(name.symbol).or_insert(id);
                    if first != id {
                        context.duplicate("process", name, syntax.processes[first].name.span);
                    }
                    if self.placed_processes.insert(id) {
                        self.homes[id] = scope;
                        pending.push(id);
                    }
                }
            }
        }
        own
    }

    /// A scope and those around it, from the inside out.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self.scopes[scope]), |scope| Some(&self.scopes[scope.parent?]))
    }
}
