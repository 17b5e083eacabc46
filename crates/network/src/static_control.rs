//! Whether a program's control is finite.
//!
//! It is unless a process calls itself from under an operator that stays around the call: either
//! side of a parallel, or the left of a sequence or a disable.

use cranelift_entity::SecondaryMap;
use foldhash::HashSet;
use karri_process::{Behaviour, ProcessId, Program};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::NoNetwork;

pub fn check(program: &Program) -> Result<(), NoNetwork> {
    let calls = reachable_calls(program);
    let edges = calls.iter().map(|call| (call.caller.as_u32(), call.callee.as_u32()));
    let mut component = SecondaryMap::<ProcessId, usize>::new();
    for (index, members) in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).iter().enumerate() {
        for member in members.iter().copied().map(NodeIndex::index) {
            component[ProcessId::from_u32(member as u32)] = index;
        }
    }
    match calls.iter().find(|call| call.nested && component[call.caller] == component[call.callee])
    {
        Some(call) => Err(NoNetwork::DynamicControl(program.processes[call.caller].name.clone())),
        None => Ok(()),
    }
}

struct Call {
    caller: ProcessId,
    callee: ProcessId,
    nested: bool,
}

fn reachable_calls(program: &Program) -> Vec<Call> {
    let (mut calls, mut seen) = (Vec::new(), HashSet::default());
    let mut pending = vec![(program.root, program.processes[program.root].body, false)];
    while let Some((caller, id, nested)) = pending.pop() {
        if !seen.insert((id, nested)) {
            continue;
        }
        let behaviour = &program.behaviours[id].behaviour;
        let nesting_operands = match *behaviour {
            Behaviour::Call { process: callee, .. } => {
                calls.push(Call { caller, callee, nested });
                pending.push((callee, program.processes[callee].body, false));
                0
            }
            Behaviour::Parallel { .. } => 2,
            Behaviour::Sequence { .. } | Behaviour::Disable { .. } => 1,
            _ => 0,
        };
        for (index, operand) in behaviour.operands().into_iter().enumerate() {
            pending.push((caller, operand, nested || index < nesting_operands));
        }
    }
    calls
}
