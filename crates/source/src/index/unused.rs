//! Names that a file declares in vain.
//!
//! A local name needs a use. Any other must be reachable, through uses, from one that is exported.
//! Of unreachable definitions only those that nothing else uses are reported, so that one forgotten
//! process gives one warning.

use super::{Definition, DefinitionId, Index, Kind, Occurrence, Role, run};
use crate::{Diagnostic, FileId, MAX_MESSAGES};

const NEVER_USED: &str = "is never used";
const NEVER_READ: &str = "is assigned, but never read";
const ONLY_BY_UNUSED: &str = "is used only by what is itself never used";

/// Whether a message is one of [`Index::unused`].
pub fn is_unused(message: &Diagnostic) -> bool {
    [NEVER_USED, NEVER_READ, ONLY_BY_UNUSED].iter().any(|end| message.message.ends_with(end))
}

fn counts(usage: &Occurrence) -> bool {
    matches!(usage.role, Role::Use | Role::Implied)
}

/// The definitions that are needed so far.
struct Reach<'a> {
    index: &'a Index,
    /// Each user with what it uses, sorted.
    needs: Vec<(DefinitionId, DefinitionId)>,
    is_reached: Vec<bool>,
}

impl<'a> Reach<'a> {
    fn new(index: &'a Index, file: FileId) -> Self {
        let mut reach =
            Reach { index, needs: Vec::new(), is_reached: vec![false; index.definitions.len()] };
        let exported = index.definitions().filter(|it| it.1.is_exported && !it.1.kind.is_local());
        let mut roots = Vec::from_iter(exported.map(|it| it.0));
        for usage in index.uses.iter().filter(|it| counts(it)) {
            let (used, is_here) = (index.definition(usage.definition), usage.span.file == file);
            // An imported file must go on finding what it names elsewhere, needed or not.
            let is_foreign = !is_here && used.span.is_some_and(|it| it.file != usage.span.file);
            match usage.within {
                _ if used.kind.is_local() || used.kind == Kind::Module && is_here => {}
                // A file is needed for the sake of what it imports.
                Some(user) if used.kind == Kind::Module => {
                    reach.needs.push((usage.definition, user))
                }
                Some(user) if !is_foreign => reach.needs.push((user, usage.definition)),
                _ => roots.push(usage.definition),
            }
        }
        reach.needs.sort_unstable();
        reach.add(roots);
        reach
    }

    fn add(&mut self, mut pending: Vec<DefinitionId>) {
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut self.is_reached[id.index()], true) {
                let used = run(&self.needs, id, |need| need.0).iter().map(|need| need.1);
                pending.extend(used.chain(self.index.definition(id).parent));
            }
        }
    }

    fn has(&self, id: DefinitionId) -> bool {
        self.is_reached[id.index()]
    }
}

impl Index {
    /// A warning for each unused name of a file that has no error, but not many more than are shown.
    /// `advice` is the language's own way out for a local name.
    pub fn unused(
        &self,
        file: FileId,
        advice: fn(&Definition) -> Option<String>,
    ) -> Vec<Diagnostic> {
        let own = self.occurrences(file).iter().filter(|it| it.role == Role::Definition);
        let own = own.map(|it| (it.definition, self.definition(it.definition)));
        let (local, global): (Vec<_>, Vec<_>) = own.partition(|it| it.1.kind.is_local());
        let local = local.into_iter().filter_map(|(id, it)| {
            let warning = self.unused_local(id, it)?;
            Some(Diagnostic { help: advice(it).or(warning.help), ..warning })
        });
        let (mut warnings, mut reach) =
            (Vec::from_iter(local.take(MAX_MESSAGES + 1)), Reach::new(self, file));

        let is_told =
            |kind| matches!(kind, Kind::Process | Kind::Type | Kind::Channel | Kind::Operation);
        let dead = Vec::from_iter(global.into_iter().filter(|it| !reach.has(it.0)));
        let is_named = self.named_from_outside(&reach);
        let (mut is_gone, mut told) = (vec![false; self.definitions.len()], Vec::new());
        for &(id, definition) in &dead {
            let is_inside = definition.parent.is_some_and(|parent| is_gone[parent.index()]);
            let is_first = !is_inside && !is_named[id.index()] && is_told(definition.kind);
            is_gone[id.index()] = is_inside || is_first;
            told.extend(is_first.then_some((definition, NEVER_USED)));
        }
        reach.add(dead.iter().map(|it| it.0).filter(|id| is_gone[id.index()]).collect());
        for &(id, definition) in &dead {
            told.extend(
                (is_told(definition.kind) && !reach.has(id))
                    .then_some((definition, ONLY_BY_UNUSED)),
            );
            reach.add(vec![id]);
        }
        warnings
            .extend(told.into_iter().take(MAX_MESSAGES + 1).map(|(it, fault)| warning(it, fault)));

        let imports = self.occurrences(file).iter().filter(|it| it.role == Role::Use);
        for import in imports.filter(|it| !reach.has(it.definition)) {
            if let Definition { kind: Kind::Module, noun, name, .. } =
                self.definition(import.definition)
            {
                let warning = Diagnostic::warning(format!("{noun} `{name}` {NEVER_USED}"));
                warnings.push(warning.at(import.span, "").help("remove this import"));
            }
        }
        warnings
    }

    /// For each unreached definition, whether something outside it uses it or a part of it.
    fn named_from_outside(&self, reach: &Reach) -> Vec<bool> {
        let mut is_named = vec![false; self.definitions.len()];
        for usage in self.uses.iter().filter(|it| counts(it)) {
            let is_outside = |&id: &DefinitionId| {
                let is_inside =
                    self.definition(id).extent.is_some_and(|it| it.contains(usage.span));
                !reach.has(id) && !is_inside && usage.within != Some(id)
            };
            let outwards =
                std::iter::successors(Some(usage.definition), |&id| self.definition(id).parent);
            outwards.take_while(is_outside).for_each(|id| is_named[id.index()] = true);
        }
        is_named
    }

    fn unused_local(&self, id: DefinitionId, definition: &Definition) -> Option<Diagnostic> {
        let uses = self.uses(id);
        if definition.is_exported || uses.iter().chain(self.implied_uses(id)).any(counts) {
            return None;
        }
        let is_written = uses.iter().any(|it| it.role == Role::Write);
        Some(warning(definition, if is_written { NEVER_READ } else { NEVER_USED }))
    }
}

fn warning(Definition { kind, noun, name, span, .. }: &Definition, fault: &str) -> Diagnostic {
    let warning =
        Diagnostic::warning(format!("{noun} `{name}` {fault}")).at(span.unwrap_or_default(), "");
    warning.help(if *kind == Kind::Process {
        "remove it, unless `--root` or a script starts from it"
    } else {
        "remove it"
    })
}
