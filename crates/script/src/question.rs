//! The statements that have an answer, and what `expected` makes of it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::slice;

use karri::{Formula, Formulas, Loader, Method, Outcome, Outputs, Reduction, VerifyMethod};
use karri_exp::{Options, Word};
use karri_source::{Diagnostic, completed, has_extension};

use crate::Stop;
use crate::formula::{self, Filled, WithFormula};
use crate::job::Job;
use crate::step::{Action, Claim, Order, Question, Step};
use crate::transcript::Transcript;
use crate::values::Values;
use crate::variables::Work;

/// They all give the same verdict. Only a comparison heeds its method.
const METHODS: &[&str] = &["acyclic", "bdd", "bfs", "dfs", "fly", "std"];
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "aldebaran", "bcg_cmp", "bcg_min", "bisimulator", "evaluator", "evaluator3", "evaluator4",
    "evaluator5", "exhibitor", "fc2tools", "reductor", "xtl",
];

/// As in CADP, a state that `exit` leads to counts too.
const DEADLOCK: &str = "< true* > [ true ] false";

impl Job<'_, '_> {
    pub fn ask(&mut self, step: Step, values: &Values) -> Result<(), Stop> {
        let Action::Ask(question, options) = &step.action else { unreachable!("it asks") };
        let work = match question {
            Question::Verify(_) => Some(Work::Verifying),
            Question::Compare { .. } => Some(Work::Comparing),
            Question::Deadlock | Question::Livelock => None,
        };
        self.is_drawn =
            step.target.as_ref().is_some_and(|it| karri::charts::is_picture(it.text.as_ref()));
        let inputs = self.prepare(&step, work)?;
        if let Some(target) = step.target.as_ref().filter(|it| inputs.has(it.text.as_ref())) {
            let error = Diagnostic::error("the diagnostic would replace a model of this statement");
            return Err(self.refuse(error.at(target.span, "").help("choose another name")));
        }
        self.tell_statement();
        let Options { method, tool } = options;
        let method =
            self.choice(method.as_ref(), METHODS, ["method", "DEFAULT_COMPARISON_METHOD"])?;
        let tool = self.choice(tool.as_ref(), TOOLS, ["tool", "DEFAULT_VERIFY_TOOL"])?;
        let program = match question {
            Question::Verify(claim) => self.read_claim(claim, &tool, values),
            _ => None,
        };
        match program {
            Some(program) => self.query(&program, &step)?,
            None => self.decide(question, &method, &step)?,
        }
        self.note.read = inputs.files;
        Ok(())
    }

    /// The one that is named, or else the value of a variable.
    fn choice(
        &mut self,
        named: Option<&Word>,
        choices: &[&str],
        [noun, variable]: [&str; 2],
    ) -> Result<String, Stop> {
        let Some(word) = named else { return Ok(self.variable(variable).to_lowercase()) };
        word.one_of(choices, noun).map(String::from).map_err(|error| self.refuse(error))
    }

    /// Fills an inline formula. Gives the path of the program if the claim is in XTL.
    fn read_claim(&mut self, claim: &Claim, tool: &str, values: &Values) -> Option<PathBuf> {
        let text = match claim {
            Claim::File(file) if has_extension(&file.text, &["xtl"]) => {
                return Some(file.text.clone().into());
            }
            Claim::File(file) => return (tool == "xtl").then(|| completed(&file.text, "xtl")),
            Claim::Inline(text) => text,
        };
        let libraries = libraries(tool, |name| self.variable(name));
        self.formula = Some(Filled::new(text, &libraries, |it| values.get(text.span.start, it)));
        (tool == "xtl").then(|| formula::NAME.into())
    }

    fn formulas(&mut self, formula: Formula) -> Result<Formulas, Stop> {
        let compiled = self.runner.loader.formulas(slice::from_ref(&formula));
        compiled.map_err(|report| self.fail(*report))
    }

    fn decide(&mut self, question: &Question, method: &str, step: &Step) -> Result<(), Stop> {
        if let Some(word) = step.expected.as_ref().filter(|word| verdict(&word.text).is_none()) {
            let error = Diagnostic::error(format!("the verdict cannot be `{}`", word.text));
            return Err(self.refuse(error.at(word.span, "").help("expect `TRUE` or `FALSE`")));
        }
        let evidence = step.target.as_ref().map(|word| Path::new(&word.text));
        let (budget, outputs) = (self.runner.budget, Outputs { graph: None, evidence });
        let verify = |job: &mut Self, formula| {
            let formulas = job.formulas(formula)?;
            let model = job.open(&step.models[0], None)?;
            Ok::<_, Stop>(model.verify(&formulas, VerifyMethod::Auto, budget, outputs))
        };
        let report = match question {
            Question::Verify(Claim::File(file)) => {
                verify(self, Formula::File(completed(&file.text, "mcl")))?
            }
            Question::Verify(Claim::Inline(_)) => {
                let text = self.formula.as_ref().expect("it was filled").text.clone();
                verify(self, Formula::Mcl(text))?
            }
            Question::Deadlock => verify(self, Formula::Mcl(DEADLOCK.into()))?,
            Question::Livelock => self.open(&step.models[0], None)?.livelock(budget, outputs),
            Question::Compare { relation, order } => {
                let question = self.comparison(relation.as_ref(), *order)?;
                let mut sides =
                    [self.open(&step.models[0], None)?, self.open(&step.models[1], None)?];
                if *order == Order::Greater {
                    sides.reverse();
                }
                let [first, second] = sides;
                match method {
                    "bdd" if karri::symbolic_bisimulation(question.relation.into()).is_ok() => {
                        first.compare_symbolically(&second, question, budget, outputs)
                    }
                    "fly" => first.compare_on_the_fly(second, question, budget, outputs),
                    _ => first.compare(second, question, budget, outputs),
                }
            }
        };
        // To the library, a livelock is a failure. To a script, it is what was asked for.
        let is_true = (self.accept(report)?.outcome == Outcome::Holds)
            != matches!(question, Question::Livelock);
        self.record.file = evidence.filter(|it| it.is_file()).map(|it| it.display().to_string());
        let answer = if is_true { "TRUE" } else { "FALSE" };
        self.transcript.tell(format!("\n{answer}\n"), step.expected.is_none());
        self.log_evidence();
        self.conclude(answer, step);
        Ok(())
    }

    fn comparison(&mut self, named: Option<&Word>, order: Order) -> Result<karri::Question, Stop> {
        let word = named.cloned().or_else(|| self.default("DEFAULT_COMPARISON_RELATION"));
        let word =
            word.unwrap_or(Word { text: "strong".into(), span: self.start, is_quoted: false });
        let relation = karri::reduction_named(&word).and_then(|reduction| match reduction {
            Reduction::Modulo(relation) => Ok(relation),
            _ => Err(Diagnostic::error(format!("`{reduction}` is a reduction, not a relation"))
                .at(word.span, "")
                .help("the relation that it keeps is `branching`")),
        });
        let relation = relation.map_err(|error| self.refuse(error))?;
        Ok(karri::Question { relation, is_preorder: order != Order::Equal, method: Method::Auto })
    }

    fn log_evidence(&mut self) {
        let mut text = String::new();
        let quoted = |labels: &[String]| -> String {
            labels.iter().map(|label| format!("\"{label}\"\n")).collect()
        };
        if let Some(trace) = &self.record.trace {
            text = format!("*** diagnostic sequence found at depth {}\n\n", trace.len());
            text += &format!("<initial state>\n{}", quoted(trace));
            text.extend(self.record.cycle.iter().map(|it| format!("<loop>\n{}", quoted(it))));
            text += "<goal state>\n";
        }
        text.extend(
            self.record.file.iter().map(|it| format!("(consult diagnostic in file ``{it}'')\n")),
        );
        self.transcript.log(text);
    }

    fn query(&mut self, program: &Path, step: &Step) -> Result<(), Stop> {
        let model = self.open(&step.models[0], None)?;
        let text = self.formula.as_ref().map_or("", |formula| &formula.text);
        let files = WithFormula(self.runner.loader.files, text);
        let loader = Loader { files: &files, ..self.runner.loader.clone() };
        let is_judged = step.expected.is_some() || step.result.is_some();
        let mut output = ProgramOutput {
            transcript: self.transcript,
            is_shown: step.expected.is_none(),
            kept: is_judged.then(Vec::new),
            last: None,
        };
        let report = model.query(&loader, program, self.runner.budget, &mut output);
        let ProgramOutput { is_shown, kept, last, .. } = output;
        if last.is_some_and(|byte| byte != b'\n') {
            self.transcript.tell("\n", is_shown);
        }
        self.accept(report)?;
        kept.iter().for_each(|it| self.conclude(answer_in(&String::from_utf8_lossy(it)), step));
        Ok(())
    }

    /// Judges what a shell line has printed.
    pub fn answer_with_output(&mut self, output: &str, step: &Step) {
        self.transcript.log(format!("\n{}\n", output.trim_end()));
        self.conclude(answer_in(output), step);
    }

    fn conclude(&mut self, answer: &str, step: &Step) {
        let passed =
            step.expected.as_ref().map(|it| verdict(&it.text).unwrap_or(&it.text) == answer);
        if let Some(passed) = passed {
            self.transcript.tell(if passed { "\nPASS\n" } else { "\nFAIL\n" }, true);
        }
        self.note.result = step.result.as_ref().map(|_| answer.into());
        (self.record.result, self.record.passed) = (Some(answer.into()), passed);
    }
}

/// The libraries that an inline formula for this tool starts with.
fn libraries(tool: &str, variable: impl Fn(&str) -> String) -> String {
    let own = match tool {
        "xtl" => return variable("DEFAULT_XTL_LIBRARIES"),
        "evaluator4" => "DEFAULT_EVALUATOR4_LIBRARIES",
        "evaluator5" => "DEFAULT_EVALUATOR5_LIBRARIES",
        _ => "DEFAULT_EVALUATOR3_LIBRARIES",
    };
    format!("{} {}", variable("DEFAULT_MCL_LIBRARIES"), variable(own))
}

fn verdict(word: &str) -> Option<&'static str> {
    ["TRUE", "FALSE"].into_iter().find(|it| it.eq_ignore_ascii_case(word))
}

/// The verdict on which all the lines that are one agree. Without such a verdict, the whole text.
fn answer_in(output: &str) -> &str {
    let mut verdicts = output.lines().filter_map(|line| verdict(line.trim()));
    verdicts.next().filter(|first| verdicts.all(|it| it == *first)).unwrap_or(output.trim())
}

struct ProgramOutput<'a, 'sink> {
    transcript: &'a mut Transcript<'sink>,
    is_shown: bool,
    kept: Option<Vec<u8>>,
    last: Option<u8>,
}

impl Write for ProgramOutput<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.last.is_none() && !bytes.is_empty() {
            self.transcript.tell("\n", self.is_shown);
        }
        self.last = bytes.last().copied().or(self.last);
        self.transcript.tell(bytes, self.is_shown);
        if let Some(kept) = &mut self.kept {
            kept.try_reserve(bytes.len())?;
            kept.extend(bytes);
        }
        self.transcript.failure.take().map_or(Ok(bytes.len()), Err)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
