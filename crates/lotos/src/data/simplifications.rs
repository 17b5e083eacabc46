//! Equations between constructors, as ISO's own types and textbooks write them.
//!
//! In `succ (pred (x)) = x; pred (succ (x)) = x`, both operations head an equation, yet neither can
//! be computed away: each equation applies only to what one of them has built. Such an operation
//! gets a hidden free constructor, and a last equation that falls back on it. Values are then the
//! normal forms.
//!
//! Only sorts without a marked constructor are read this way.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use karri_data::VariableId;

use super::catalogue::{Catalogue, Equality, Equation, Item, Operation, OperationKey, Role, Step};

/// The operations within the arguments of a left side.
fn matched(equation: &Equation) -> impl Iterator<Item = OperationKey> {
    equation.sides.left.iter().rev().skip(1).filter_map(|(step, _)| match step {
        Step::Apply(key) => Some(*key),
        _ => None,
    })
}

impl Catalogue {
    pub(super) fn split_simplified_constructors(&mut self) {
        for key in self.simplified_constructors() {
            self.split(key);
        }
    }

    /// The largest set of operations in which every equation of a member matches a member, and
    /// every member is so matched.
    fn simplified_constructors(&self) -> Vec<OperationKey> {
        let mut marked = EntitySet::new();
        for operation in self.operations.values().filter(|o| o.item.pragmas.constructor) {
            marked.insert(operation.result);
        }
        let rules = |key: OperationKey| self.rules(&self.operations[key]);
        let may_be = |key: &OperationKey| {
            let Operation { item, role, result, .. } = &self.operations[*key];
            let is_plain = *role == Role::Plain && !item.generic && !item.pragmas.external;
            is_plain && !marked.contains(*result) && rules(*key).next().is_some()
        };
        let mut members: Vec<_> = self.operations.keys().filter(may_be).collect();
        loop {
            let (mut is_member, mut is_matched) = (SecondaryMap::new(), SecondaryMap::new());
            for &key in &members {
                is_member[key] = true;
                rules(key).flat_map(matched).for_each(|inner| is_matched[inner] = true);
            }
            let count = members.len();
            members.retain(|&key| {
                is_matched[key] && rules(key).all(|rule| matched(rule).any(|key| is_member[key]))
            });
            if members.len() == count {
                return members;
            }
        }
    }

    fn split(&mut self, key: OperationKey) {
        let operation = &self.operations[key];
        let Some(&Equation { owner, span, .. }) = self.rules(operation).last() else { return };
        let (variables, sort) = (operation.parameters.clone(), operation.result);
        let free = self.add_operation(Operation {
            item: Item { holders: Vec::new(), ..operation.item.clone() },
            parameters: variables.clone(),
            equations: Vec::new(),
            ..*operation
        });
        let [left, right] = [key, free].map(|head| {
            let fields = (0..variables.len()).map(|index| Step::Variable(VariableId::new(index)));
            fields.chain([Step::Apply(head)]).map(|step| (step, span)).collect()
        });
        let sides = Equality { left, right, sort };
        let operation = &mut self.operations[key];
        operation.equations.push(Equation { owner, variables, premises: Vec::new(), sides, span });
        operation.role = Role::Normalises(free);
    }
}
