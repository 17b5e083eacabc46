//! The distance in the text of an interpreted program, whose processes may be without number.
//!
//! Each behaviour has the fewest steps to each of its gates and to its exit, whatever the values.
//! The operators that run in a state combine those as the ones in the text do. Nothing is pruned.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use karri_data::Domains;
use karri_lts::{Budget, Halt, Labels};
use karri_process::{
    Behaviour, BehaviourId, Bound, Channel, GateId, Interpreter, Port, Program, Running, StateTree,
    Synchronised, Table, renamed,
};

use crate::guide::{FAR, Guide, Sight};
use crate::judge::{Judge, Sketch};
use crate::reveal::MARK;

/// The work of a relaxation that takes as long as one way of one operator here.
const WORK_PER_WAY: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Aim {
    Exit,
    Gate(GateId),
    Hidden(GateId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    steps: u32,
    /// The process definitions whose instances take them, modulo 64.
    movers: u64,
}

impl Way {
    const STEP: Way = Way { steps: 1, movers: 0 };

    fn and(self, other: Way) -> Way {
        Way { steps: self.steps.saturating_add(other.steps), movers: self.movers | other.movers }
    }
}

/// The shortest way until each aim is offered.
#[derive(Clone, Default, PartialEq)]
struct Ways(BTreeMap<Aim, Way>);

impl FromIterator<(Aim, Way)> for Ways {
    fn from_iter<I: IntoIterator<Item = (Aim, Way)>>(all: I) -> Self {
        let mut ways = BTreeMap::new();
        for (aim, way) in all {
            ways.entry(aim).and_modify(|known| *known = way.min(*known)).or_insert(way);
        }
        Ways(ways)
    }
}

impl Ways {
    fn iter(&self) -> impl Iterator<Item = (Aim, Way)> {
        self.0.iter().map(|(aim, way)| (*aim, *way))
    }

    fn after(&self, first: Way) -> impl Iterator<Item = (Aim, Way)> {
        self.iter().map(move |(aim, way)| (aim, first.and(way)))
    }

    fn rename(&self, outer: impl Fn(GateId) -> Aim) -> Ways {
        let aim = |aim| if let Aim::Gate(gate) = aim { outer(gate) } else { aim };
        self.iter().map(|(inner, way)| (aim(inner), way)).collect()
    }

    fn through(&self, ports: &[(GateId, Port)]) -> Ways {
        self.rename(|gate| match ports.iter().find(|it| it.0 == gate) {
            Some((_, port)) if port.hidden => Aim::Hidden(port.gate),
            found => Aim::Gate(found.map_or(gate, |it| it.1.gate)),
        })
    }

    fn beside(&self, other: &Ways, gates: &Synchronised) -> Ways {
        let meets = |aim| match (aim, gates) {
            (Aim::Hidden(_), _) => false,
            (Aim::Gate(gate), Synchronised::Gates(gates)) => gates.contains(&gate),
            _ => true,
        };
        let together = self.iter().filter(|it| meets(it.0));
        let together = together.filter_map(|(aim, way)| Some((aim, way.and(*other.0.get(&aim)?))));
        self.iter().chain(other.iter()).filter(|it| !meets(it.0)).chain(together).collect()
    }

    fn then(&self, second: &Ways) -> Ways {
        let exit = self.0.get(&Aim::Exit);
        let later = exit.into_iter().flat_map(|exit| second.after(exit.and(Way::STEP)));
        self.iter().filter(|it| it.0 != Aim::Exit).chain(later).collect()
    }
}

fn ways_of(behaviour: &Behaviour, table: &Table<Ways>, program: &Program) -> Ways {
    match behaviour {
        Behaviour::Action(action) => {
            let own = match action.channel {
                Channel::Internal => None,
                Channel::Exit => Some(Aim::Exit),
                Channel::Gate(gate) => Some(Aim::Gate(gate)),
            };
            let own = own.map(|aim| (aim, Way { steps: 0, movers: 0 }));
            table[action.next].after(Way::STEP).chain(own).collect()
        }
        Behaviour::Parallel { gates, left, right } => table[*left].beside(&table[*right], gates),
        Behaviour::Sequence { first, second, .. } => table[*first].then(&table[*second]),
        Behaviour::Hide { gates, body } => table[*body]
            .rename(|it| if gates.contains(&it) { Aim::Hidden(it) } else { Aim::Gate(it) }),
        Behaviour::Relabel { inner_to_outer, body } => {
            table[*body].rename(|it| Aim::Gate(renamed(inner_to_outer.iter().copied(), it)))
        }
        Behaviour::Call { process, gates, .. } => {
            let process = &program.processes[*process];
            let pairs = || process.gates.iter().copied().zip(gates.iter().copied());
            table[process.body].rename(|it| Aim::Gate(renamed(pairs(), it)))
        }
        Behaviour::Repeat(target) => table[*target].clone(),
        other => other.operands().into_iter().flat_map(|it| table[it].iter()).collect(),
    }
}

struct TextGuide {
    interpreter: Interpreter,
    table: Table<Ways>,
    /// The goals that each aim of the root may reach.
    goals: BTreeMap<Aim, Vec<usize>>,
    /// The state that was last read.
    tree: StateTree,
    work: u64,
}

pub fn guide(
    program: &Program,
    domains: &Domains,
    judge: &Judge,
    budget: &Budget,
) -> Result<Box<dyn Guide>, Halt> {
    let table = program.solve(budget, |table, behaviour| ways_of(behaviour, table, program))?;
    let names = Labels::default();
    let goals_of = |aim| {
        let gate = match aim {
            Aim::Exit => "exit".into(),
            Aim::Gate(gate) => program.gates[gate].name.clone(),
            Aim::Hidden(gate) => format!("{MARK}{}", program.gates[gate].name),
        };
        let sketches = [Sketch::Whole(names.intern(&gate)), Sketch::Start(gate + " !")];
        sketches.iter().filter_map(|it| judge.prospects(it, &names)).flatten().collect()
    };
    let aims = table[program.processes[program.root].body].iter();
    let goals = aims.map(|(aim, _)| (aim, goals_of(aim))).collect();
    let interpreter = Interpreter::new(program.clone(), domains.clone());
    Ok(Box::new(TextGuide {
        interpreter,
        table,
        goals,
        tree: StateTree { nodes: vec![] },
        work: 0,
    }))
}

impl TextGuide {
    /// All instances of a definition count as one process, as they have no lasting numbers.
    fn process(&self, bound: &Bound) -> usize {
        self.interpreter.owner(bound.behaviour).index() % 64
    }

    fn behaviour(&self, id: BehaviourId) -> &Behaviour {
        &self.interpreter.program().behaviours[id].behaviour
    }

    /// `known` has those of the nodes before it.
    fn ways(&self, node: &Running, known: &[Ways]) -> Ways {
        match node {
            Running::Stop(_) => Ways::default(),
            Running::At(bound) => {
                let own = Way { steps: 0, movers: 1 << self.process(bound) };
                self.table[bound.behaviour].through(&bound.gates).after(own).collect()
            }
            Running::Parallel { operator, gates: ports, left, right, .. } => {
                let Behaviour::Parallel { gates, .. } = self.behaviour(*operator) else {
                    unreachable!("it runs as one")
                };
                known[*left].beside(&known[*right], gates).through(ports)
            }
            Running::Sequence { first, rest } => {
                let Behaviour::Sequence { second, .. } = self.behaviour(rest.behaviour) else {
                    unreachable!("it runs as one")
                };
                known[*first].then(&self.table[*second].through(&rest.gates))
            }
            Running::Disable { body, disabler } => {
                known[*body].iter().chain(known[*disabler].iter()).collect()
            }
        }
    }
}

impl Guide for TextGuide {
    fn read(&mut self, state: &[u64], sight: &mut Sight) -> Result<(), Halt> {
        self.tree = self.interpreter.tree(state);
        let mut instances = [0; 64];
        for node in &self.tree.nodes {
            let (Running::At(bound) | Running::Sequence { rest: bound, .. }) = node else {
                continue;
            };
            let process = self.process(bound);
            instances[process] += 1;
            sight.note(process, (instances[process], bound.behaviour));
            for (variable, value) in &bound.values {
                sight.note_parts(process, (instances[process], variable), value);
            }
        }
        Ok(())
    }

    fn distance(&mut self, goal: usize, plan: &mut Vec<usize>) -> Option<u32> {
        let mut known = Vec::new();
        for node in &self.tree.nodes {
            let ways = self.ways(node, &known);
            self.work += WORK_PER_WAY * (1 + ways.0.len() as u64);
            known.push(ways);
        }
        let reaches = |aim| self.goals.get(&aim).is_some_and(|goals| goals.contains(&goal));
        let ways = known.last().into_iter().flat_map(Ways::iter).filter(|it| reaches(it.0));
        let way = ways.map(|it| it.1).min().unwrap_or(Way { steps: FAR, movers: 0 });
        plan.extend((0..64).filter(|process| way.movers >> process & 1 == 1));
        Some(way.steps)
    }

    fn work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }
}
