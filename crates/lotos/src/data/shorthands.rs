//! Enters a shorthand's constructors and derived operations in the catalogue.
//!
//! A derived operation is only a name and a profile here. It lies one scope further out than its
//! type, so a user's own declaration hides it.

use foldhash::{HashMap, HashSet};
use karri_source::{Diagnostic, Sources, Span};
use karri_types::Function;

use super::catalogue::{Operation, OperationKey, Role, SortKey};
use super::definitions::TypeMaker;
use super::derived_names::{Meaning, Slot, derived_names};
use crate::syntax::{
    Constructor, Declared, Name, Pragmas, Shape, Shorthand, Symbol, Syntax, TermKind, TypeBody,
};

#[derive(Clone, Copy)]
pub(crate) struct Derived {
    pub meaning: Meaning,
    pub sort: SortKey,
    /// False, then true.
    pub truths: [OperationKey; 2],
    pub natural: SortKey,
}

/// The other names that shorthands declare or look for.
const FIXED_NAMES: [&str; 6] = ["nil", "cons", "{}", "false", "Bool", "Nat"];

/// Checking makes no symbol, so these are made before it.
pub(crate) fn intern_derived_names(syntax: &mut Syntax) {
    for shorthand in syntax.types.values().flat_map(|definition| definition.shorthands()) {
        let derived = derived_names(shorthand, &syntax.symbols);
        for name in derived.iter().map(|derived| &*derived.spelling).chain(FIXED_NAMES) {
            syntax.symbols.intern(name);
        }
    }
}

/// The names by which the user's text may ask for a derived operation: those in its terms and
/// replacements, and those of all formal operations.
pub(crate) fn mentioned_names(syntax: &Syntax, sources: &Sources) -> HashSet<Symbol> {
    let own = syntax.terms.iter().filter_map(|node| match node.kind {
        TermKind::Apply { name, .. } if !sources.is_built_in(name.span.file) => Some(name.symbol),
        _ => None,
    });
    let mut names = HashSet::from_iter(own);
    for definition in syntax.types.values() {
        match &definition.body {
            TypeBody::Copy(copy) => {
                names.extend(copy.operations.iter().flat_map(|it| [it.new.symbol, it.old.symbol]))
            }
            TypeBody::Declarations(declarations) => {
                let all = declarations.operations.iter().flat_map(|group| &group.names);
                names.extend(all.filter(|it| it.formal).map(|it| it.name.symbol));
            }
        }
    }
    names
}

fn declared(name: Name, infix: bool, constructor: bool) -> Declared {
    Declared { name, infix, formal: false, pragmas: Pragmas { constructor, ..Pragmas::default() } }
}

impl TypeMaker<'_, '_> {
    pub fn declare_shaped_sorts<'s>(
        &mut self,
        shorthands: &'s [Shorthand],
    ) -> Vec<(SortKey, &'s Shorthand)> {
        self.refuse_endless_values(shorthands);
        let sorts = shorthands.iter().enumerate().filter_map(|(index, shorthand)| {
            let name = declared(shorthand.sort, false, false);
            Some((self.declare_sort(&name, Some((self.id, index)))?, shorthand))
        });
        sorts.collect()
    }

    /// A sort that always holds itself has no value, so an input of it would look like a deadlock.
    fn refuse_endless_values(&mut self, shorthands: &[Shorthand]) {
        let built = shorthands.iter().filter_map(|shorthand| match &shorthand.shape {
            Shape::Constructors(constructors) => Some((shorthand.sort, constructors)),
            _ => None,
        });
        let mut doubtful: Vec<_> = built.collect();
        loop {
            let (count, names) =
                (doubtful.len(), HashSet::from_iter(doubtful.iter().map(|it| it.0.symbol)));
            let holds_one =
                |it: &Constructor| it.fields.iter().any(|field| names.contains(&field.sort.symbol));
            doubtful.retain(|(_, constructors)| constructors.iter().all(holds_one));
            if doubtful.len() == count {
                break;
            }
        }
        if let Some((sort, _)) = doubtful.first() {
            let message = format!("sort `{}` has no finite value", self.context.text(sort.span));
            let error = Diagnostic::error(message)
                .at(sort.span, "each value would hold another without end");
            self.context.report.add(
                error.help(
                    "end the recursion with a `union` that has a plain case, or with a `list`",
                ),
            );
        }
    }

    pub fn declare_shorthand(&mut self, sort: SortKey, shorthand: &Shorthand) {
        let (span, first) = (shorthand.sort.span, self.catalogue.operations.next_key());
        let parts = match shorthand.shape {
            Shape::Constructors(ref constructors) => self.declare_constructors(sort, constructors),
            Shape::List { item } => self.declare_cells(sort, ["nil", "cons"], &[item]),
            Shape::Set { item } => self.declare_cells(sort, ["{}", "Insert"], &[item]),
            Shape::Map { key, item } => self.declare_cells(sort, ["{}", "Insert"], &[key, item]),
        };
        let names = derived_names(shorthand, &self.context.syntax.symbols);
        let Some((parts, (truths, natural))) = parts.zip(self.basics(span)) else {
            let fixed = FIXED_NAMES[..3].iter().copied();
            for name in names.iter().map(|derived| &*derived.spelling).chain(fixed) {
                self.catalogue.broken.insert(self.name(name, span).symbol);
            }
            return;
        };
        let boolean = self.catalogue.operations[truths[0]].result;
        let mut taken = HashSet::default();
        for entry in names {
            let name = self.name(&entry.spelling, entry.span);
            // Of those that no text names, one is enough to offer it to an editor or in advice.
            let is_wanted =
                self.context.mentioned.as_ref().is_none_or(|it| it.contains(&name.symbol))
                    || entry.meaning == Meaning::Plain(Function::Insert)
                    || self.catalogue.offered.insert(name.symbol);
            if !is_wanted {
                continue;
            }
            let sort_of = |slot: &Slot| match *slot {
                Slot::Own => sort,
                Slot::Boolean => boolean,
                Slot::Natural => natural,
                Slot::Part(index) => parts[index],
            };
            let (parameters, result): (Vec<_>, _) =
                (entry.parameters.iter().map(sort_of).collect(), sort_of(&entry.result));
            if !taken.insert((name.symbol, entry.infix, parameters.clone(), result)) {
                continue;
            }
            let mut operation =
                self.operation(&declared(name, entry.infix, false), &parameters, result);
            operation.derived = Some(Derived { meaning: entry.meaning, sort, truths, natural });
            operation.item.depth -= 1;
            if entry.meaning == Meaning::Plain(Function::Insert) {
                operation.role = Role::Normalises(OperationKey::from_u32(first.as_u32() + 1));
            }
            self.catalogue.add_operation(operation);
        }
    }

    fn name(&self, spelling: &str, span: Span) -> Name {
        Name { symbol: self.context.syntax.symbols.find(spelling).expect("it was interned"), span }
    }

    /// Gives the sort of each field, in the order in which their names first occur.
    fn declare_constructors(
        &mut self,
        sort: SortKey,
        constructors: &[Constructor],
    ) -> Option<Vec<SortKey>> {
        self.context.distinct("constructor", constructors.iter().map(|it| it.name));
        let (mut known, mut parts) = (HashMap::<Symbol, (Name, SortKey)>::default(), Vec::new());
        let (mut is_whole, mut named) = (true, HashSet::default());
        for constructor in constructors {
            self.context.distinct("field", constructor.each_field().map(|(name, _)| name));
            let fields = constructor.each_field().map(|(name, written)| {
                let sort = self.resolver().sort(written)?;
                let &mut (first, expected) = known.entry(name.symbol).or_insert_with(|| {
                    parts.push(sort);
                    (written, sort)
                });
                if sort != expected {
                    let message =
                        format!("field `{}` has two different sorts", self.context.text(name.span));
                    let error = Diagnostic::error(message)
                        .at(written.span, "")
                        .at(first.span, "it has this one first");
                    self.context.report.add(error.help("give the two fields different names"));
                }
                Some(sort)
            });
            let fields: Vec<_> = fields.collect();
            match fields.into_iter().collect::<Option<Vec<_>>>() {
                Some(fields) if named.insert(constructor.name.symbol) => {
                    self.declare_operation(
                        &declared(constructor.name, constructor.infix, true),
                        &fields,
                        sort,
                    );
                }
                _ => {
                    is_whole = false;
                    self.catalogue.broken.insert(constructor.name.symbol);
                }
            }
        }
        is_whole.then_some(parts)
    }

    /// Declares the empty value, then the cell. Only a list's cell can be named: the others are
    /// built by `Insert`, which keeps them in order.
    fn declare_cells(
        &mut self,
        sort: SortKey,
        names: [&str; 2],
        parts: &[Name],
    ) -> Option<Vec<SortKey>> {
        let parts: Vec<_> = parts.iter().map(|name| self.resolver().sort(*name)).collect();
        let parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
        let span = self.catalogue.sorts[sort].item.name.span;
        let [empty, cell] = names.map(|name| declared(self.name(name, span), false, true));
        self.catalogue.add_operation(self.operation(&empty, &[], sort));
        let mut cell = self.operation(&cell, &[&parts[..], &[sort]].concat(), sort);
        cell.item.holders.retain(|_| names[1] != "Insert");
        self.catalogue.add_operation(cell);
        Some(parts)
    }

    /// The truth values and the sort of numbers that this type sees.
    fn basics(&mut self, span: Span) -> Option<([OperationKey; 2], SortKey)> {
        let names = ["Bool", "Nat"].map(|name| self.name(name, span));
        let [boolean, natural] = names.map(|name| self.resolver().sort(name));
        let (boolean, natural, catalogue) = (boolean?, natural?, &*self.catalogue);
        let truths = [self.name("false", span).symbol, Symbol::TRUE].map(|name| {
            let fits = |it: &Operation| it.parameters.is_empty() && it.result == boolean;
            let found = catalogue.find_operation(name, &catalogue.types[self.id].view, fits);
            found.map(|key| catalogue.meaning(key))
        });
        let [Some(no), Some(yes)] = truths else {
            let error =
                Diagnostic::error("derived operations need `false` and `true` in sort `Bool`")
                    .at(span, "")
                    .at(
                        catalogue.sorts[boolean].item.name.span,
                        "this is the `Bool` that the type sees",
                    );
            self.context.report.add(error.help("declare both, or give your sort another name"));
            return None;
        };
        Some(([no, yes], natural))
    }
}
