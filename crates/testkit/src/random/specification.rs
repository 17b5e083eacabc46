//! The plan of a random specification: its sorts, what its gates carry, and its processes.
//!
//! Processes come in groups. A call in tail position may stay in its group, and any other goes to
//! an earlier one, which keeps control static.

use super::behaviour::{Scope, Writer};
use super::dice::{Dice, arguments};
use super::expression::{KINDS, Kind, Variable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Control {
    Static,
    /// Any call may stay in its group, while the parameter `depth` lasts.
    Dynamic,
}

pub(super) struct Header {
    pub name: String,
    pub group: usize,
    /// Beside `feed`.
    pub gates: Vec<String>,
    pub parameters: Vec<Kind>,
    pub results: Option<Vec<Kind>>,
}

pub(super) struct Plan {
    pub control: Control,
    pub allows_partial: bool,
    /// The kinds of its variables.
    pub kinds: Vec<Kind>,
    /// The lists of offers that gates carry, by weight. No two have the same sorts, so a value
    /// never changes its kind.
    pub profiles: Vec<(u32, Vec<Kind>)>,
    /// What an endless source sends on the gate `feed`, so that inputs there need no bound.
    pub fed: Option<Kind>,
    pub processes: Vec<Header>,
}

impl Plan {
    fn new(dice: &mut Dice, control: Control) -> Plan {
        let mut kinds = vec![Kind::Bool, Kind::Colour];
        for _ in 0..dice.between(1, 2) {
            kinds.extend([dice.weighted(&KINDS); 2]);
        }
        let some_kinds = |dice: &mut Dice, weights: [u32; 3]| -> Vec<Kind> {
            let count = dice.weighted(&[(weights[0], 0), (weights[1], 1), (weights[2], 2)]);
            (0..count).map(|_| dice.pick(&kinds)).collect()
        };
        let mut profiles = Vec::<(u32, Vec<Kind>)>::new();
        for weight in [8, 2, 1] {
            let profile = some_kinds(dice, [2, 6, 2]);
            let sorts = |kinds: &[Kind]| kinds.iter().map(|kind| kind.sort()).collect::<Vec<_>>();
            if profiles.iter().all(|(_, other)| sorts(other) != sorts(&profile)) {
                profiles.push((weight, profile));
            }
        }
        let mut processes = Vec::new();
        for group in 0..dice.weighted(&[(3, 1), (5, 2), (1, 3)]) {
            let results = dice.percent(30).then(|| some_kinds(dice, [4, 4, 1]));
            for _ in 0..dice.between(1, 2) {
                let mut parameters = some_kinds(dice, [1, 12, 3]);
                if parameters.len() == 1 && dice.percent(30) {
                    // Two of one kind can be swapped.
                    parameters.push(parameters[0]);
                }
                let gates = ["a", "b", "c"][..dice.between(2, 3)].iter().map(|&gate| gate.into());
                let (name, results) = (format!("P{}", processes.len()), results.clone());
                processes.push(Header { name, group, gates: gates.collect(), parameters, results });
            }
        }
        let fed = Some(dice.pick(&kinds)).filter(|kind| !kind.is_finite());
        Plan { control, allows_partial: dice.percent(22), kinds, profiles, fed, processes }
    }

    /// The gate list of a header or a call.
    pub fn gate_list(&self, gates: &[String]) -> String {
        format!("[{}{}]", if self.fed.is_some() { "feed, " } else { "" }, gates.join(", "))
    }
}

pub(super) fn write(seed: u64, control: Control) -> String {
    let mut dice = Dice::new(seed);
    let plan = Plan::new(&mut dice, control);
    let mut writer = Writer::new(&plan, dice);
    let mut definitions = String::new();
    for header in &plan.processes {
        definitions += &process(&mut writer, header);
    }

    let results = plan.processes.last().and_then(|header| header.results.clone());
    let gates = ["a", "b", "c"].map(String::from).to_vec();
    let scope = Scope::new(usize::MAX, gates, Vec::new(), results);
    let mut behaviour = writer.system(&scope);
    if let Some(kind) = plan.fed {
        behaviour = format!("{behaviour}\n  |[feed]| Source [feed]");
        let mut offer = || format!("feed !{}; Source [feed]", writer.expressions(&scope).any(kind));
        let mut branches = vec![offer(), offer(), offer()];
        branches.extend(scope.results.iter().map(|kinds| {
            let results: Vec<_> = kinds.iter().map(|kind| format!("any {}", kind.sort())).collect();
            format!("exit{}", arguments(&results))
        }));
        let (functionality, body) = (functionality(&scope.results), branches.join(" [] "));
        definitions += &format!("process Source [feed] : {functionality} :=\n  {body}\nendproc\n");
    }
    format!(
        "specification Random{seed} {} : {}\n{}\nbehaviour\n  {behaviour}\nwhere\n{definitions}endspec\n",
        plan.gate_list(&scope.gates),
        functionality(&scope.results),
        include_str!("types.lotos"),
    )
}

fn process(writer: &mut Writer, header: &Header) -> String {
    let parameter = |kind: &Kind| Variable { is_parameter: true, ..writer.variable(*kind) };
    let parameters: Vec<_> = header.parameters.iter().map(parameter).collect();
    let mut declarations: Vec<_> = parameters.iter().map(Variable::declaration).collect();
    if writer.plan.control == Control::Dynamic {
        declarations.push("depth : Nat".into());
    }
    let scope = Scope::new(header.group, header.gates.clone(), parameters, header.results.clone());
    format!(
        "process {} {}{} : {} :=\n  {}\nendproc\n",
        header.name,
        writer.plan.gate_list(&header.gates),
        arguments(&declarations),
        functionality(&header.results),
        writer.body(&scope),
    )
}

fn functionality(results: &Option<Vec<Kind>>) -> String {
    let Some(kinds) = results else { return "noexit".into() };
    format!("exit{}", arguments(&kinds.iter().map(|kind| kind.sort()).collect::<Vec<_>>()))
}
