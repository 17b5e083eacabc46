//! The distance to a goal if no process ever had to leave a state that it has been in.
//!
//! That makes the model a graph of conditions: a state of a process is reached by *any* step to it,
//! and a step needs *all* its partners. Conditions are settled layer by layer from those that hold
//! now, and the steps that the goal then rests on are counted, each once. This is the relaxed plan
//! of Hoffmann and Nebel's planner FF (2001). It takes linear time.
//!
//! Every run of the model is one of the relaxation, so a goal that is not settled is unreachable.

use karri_lts::{Halt, Limit, Lists};

use crate::guide::{FAR, Guide, Sight};

pub type Condition = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Any,
    All,
    /// As `All`, but one layer later.
    Step,
}

/// The goals are the first conditions, and the states of processes come next.
pub struct Builder {
    goals: usize,
    kinds: Vec<Kind>,
    /// Each premise, with what it serves.
    links: Vec<(Condition, Condition)>,
}

impl Builder {
    pub fn new(goals: usize, states: usize) -> Self {
        let kinds = vec![Kind::Any; goals + states];
        Builder { goals, kinds, links: Vec::new() }
    }

    pub fn state(&self, number: usize) -> Condition {
        (self.goals + number) as Condition
    }

    /// A condition that holds once something [implies](Self::imply) it.
    pub fn any(&mut self) -> Condition {
        self.kinds.push(Kind::Any);
        self.kinds.len() as Condition - 1
    }

    pub fn imply(&mut self, premise: Condition, any: Condition) {
        self.links.push((premise, any));
    }

    /// Both premises, where `None` always holds.
    pub fn both(&mut self, premises: [Option<Condition>; 2]) -> Option<Condition> {
        match premises {
            [Some(_), Some(_)] => Some(self.joint(Kind::All, premises)),
            [one, other] => one.or(other),
        }
    }

    /// A step from a state, if its partners are ready.
    pub fn step(&mut self, source: Condition, partners: Option<Condition>) -> Condition {
        self.joint(Kind::Step, [Some(source), partners])
    }

    fn joint(&mut self, kind: Kind, premises: [Option<Condition>; 2]) -> Condition {
        let joint = self.kinds.len() as Condition;
        self.kinds.push(kind);
        self.links.extend(premises.into_iter().flatten().map(|premise| (premise, joint)));
        joint
    }

    pub fn finish<'a>(self, read: impl Read + 'a) -> Result<Box<dyn Guide + 'a>, Limit> {
        let Builder { goals, kinds, links } = self;
        let served = Lists::new(kinds.len(), links.iter().copied())?;
        let premises = Lists::new(kinds.len(), links.iter().map(|&(from, to)| (to, from)))?;
        let needed = |(kind, at): (&Kind, Condition)| match kind {
            Kind::Any => 1,
            _ => premises.get(at).len() as u8,
        };
        let needed = kinds.iter().zip(0..).map(needed).collect();
        let (mut matters, mut pending) =
            (vec![false; kinds.len()], Vec::from_iter(0..goals as u32));
        while let Some(condition) = pending.pop() {
            if !std::mem::replace(&mut matters[condition as usize], true) {
                pending.extend(premises.get(condition));
            }
        }
        let (reasons, (missing, layer, next)) = (vec![0; kinds.len()], Default::default());
        Ok(Box::new(Relaxation {
            read,
            states: Vec::new(),
            is_whole: true,
            goals,
            kinds,
            served,
            premises,
            matters,
            needed,
            missing,
            reasons,
            layer,
            next,
            work: 0,
        }))
    }
}

/// Notes a state of the model, lists each process with its own, and tells whether those are all.
pub trait Read: FnMut(&[u64], &mut Sight, &mut Vec<(usize, usize)>) -> Result<bool, Halt> {}

impl<F: FnMut(&[u64], &mut Sight, &mut Vec<(usize, usize)>) -> Result<bool, Halt>> Read for F {}

struct Relaxation<R> {
    read: R,
    /// What it last gave.
    states: Vec<(usize, usize)>,
    is_whole: bool,
    goals: usize,
    kinds: Vec<Kind>,
    served: Lists,
    premises: Lists,
    /// Whether some goal may rest on a condition.
    matters: Vec<bool>,
    /// How many premises each condition needs, and how many it still lacks.
    needed: Vec<u8>,
    missing: Vec<u8>,
    /// The premise that settled each condition, or itself if it holds now.
    reasons: Vec<Condition>,
    layer: Vec<Condition>,
    next: Vec<Condition>,
    /// How many conditions have been looked at.
    work: u64,
}

impl<R: Read> Guide for Relaxation<R> {
    fn read(&mut self, state: &[u64], sight: &mut Sight) -> Result<(), Halt> {
        self.states.clear();
        self.is_whole = (self.read)(state, sight, &mut self.states)?;
        let idle = self.states.extract_if(.., |it| !self.matters[self.goals + it.1]);
        idle.for_each(|(process, _)| sight.leave_out(process));
        Ok(())
    }

    fn distance(&mut self, goal: usize, plan: &mut Vec<usize>) -> Option<u32> {
        if !self.is_whole {
            return Some(FAR);
        }
        let steps = self.settle(goal).then(|| self.count_steps(goal as Condition))?;
        let counted = self.states.iter().filter(|it| self.missing[self.goals + it.1] == 1);
        plan.extend(counted.map(|it| it.0));
        Some(steps)
    }

    fn work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }
}

impl<R> Relaxation<R> {
    fn settle(&mut self, goal: usize) -> bool {
        let Relaxation { goals, kinds, served, missing, reasons, layer, next, work, .. } = self;
        missing.clone_from(&self.needed);
        *work += missing.len() as u64 / 64;
        layer.clear();
        next.clear();
        for state in self.states.iter().map(|it| *goals + it.1) {
            (missing[state], reasons[state]) = (0, state as Condition);
            layer.push(state as Condition);
        }
        let mut unreached = *goals - goal;
        while !layer.is_empty() {
            let mut at = 0;
            while let Some(&settled) = layer.get(at) {
                at += 1;
                unreached -= usize::from((goal..*goals).contains(&(settled as usize)));
                if unreached == 0 {
                    return true;
                }
                *work += 1 + served.get(settled).len() as u64;
                for &later in served.get(settled) {
                    let lacks = &mut missing[later as usize];
                    if *lacks == 1 {
                        reasons[later as usize] = settled;
                        let is_step = kinds[later as usize] == Kind::Step;
                        if is_step { &mut *next } else { &mut *layer }.push(later);
                    }
                    *lacks = lacks.saturating_sub(1);
                }
            }
            layer.clear();
            std::mem::swap(layer, next);
        }
        false
    }

    fn count_steps(&mut self, goal: Condition) -> u32 {
        let (pending, mut steps) = (&mut self.layer, 0);
        pending.clear();
        pending.push(goal);
        while let Some(condition) = pending.pop() {
            let at = condition as usize;
            // Settled conditions lack nothing, so this marks those that were counted.
            if std::mem::replace(&mut self.missing[at], 1) == 1 {
                continue;
            }
            steps += u32::from(self.kinds[at] == Kind::Step);
            match self.kinds[at] {
                Kind::Any => pending.push(self.reasons[at]),
                _ => pending.extend(self.premises.get(condition)),
            }
        }
        steps
    }
}
