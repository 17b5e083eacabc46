//! The tools that make tests: `tgv`, `testor` and `extract_all`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use karri::testing::{Aim, Dialect, Extracted, Io, TestOutput, TestgenOptions, is_ttcn};
use karri::{Diagnostic, Matching, Outcome, Outputs};

use super::flags::{Flag, MATCHING, Takes, ignored, read, warned};
use super::job::{Job, Ran};
use super::line::Line;
use super::opening::Subject;
use super::suffixes;
use crate::units::plural;
use crate::view::Topic;

const MODES: &str = "-total -partial -gate";

pub const DIRECTIONS: &[Flag] = &[read("-io").taking(MATCHING), read(MODES)];

const NO_POSTAMBLE: &str = "a test ends at its verdict, and the next starts afresh";

pub const TGV: &[Flag] = &[
    read("-csg -unloop -outprior"),
    read("-output -depth").taking(Takes::Word),
    ignored("-keeplock"),
    ignored("-hash").taking(Takes::Word),
    warned("-timer", "a graph has `LOCK` for silence; for timers, write `-output x.ttcn2`"),
    warned("-post", NO_POSTAMBLE),
    warned("-postdepth", NO_POSTAMBLE).taking(Takes::Word),
    warned("-tpprior", "karri has its own order of search"),
    warned("-self", "a label that the purpose does not mention always leaves it where it is"),
    warned("-label -verif", "the result has only the test"),
];

pub const TESTOR: &[Flag] = &[read("-all -ctg"), read("-depth").taking(Takes::Word)];

pub const EXTRACTING: &[Flag] = &[ignored("-check -copy")];

fn io(job: &mut Job, line: &Line) -> Io {
    let given = line.last("-io");
    let matching = match (given.map(|flag| flag.matching()), line.choice(MODES)) {
        (Some(own), _) if own != Matching::Total => own,
        (_, Some("-gate")) => Matching::Gate,
        (_, Some("-partial")) => Matching::Partial,
        _ => Matching::Total,
    };
    let file = given.map(|flag| job.results.input(&flag.values[0], "io"));
    Io { file, inputs: Vec::new(), matching }
}

pub fn tgv(job: &mut Job, line: &Line, subject: &Subject) -> Ran {
    let operands = match line.value("-output") {
        Some(output) => line.exactly().map(|[purpose]| [purpose, output]),
        None if line.operands.len() == 1 => line.exactly().map(|[it]| [it, OsStr::new("tgv")]),
        None => line.exactly(),
    };
    generate(job, line, subject, operands?, Dialect::Tgv)
}

pub fn testor(job: &mut Job, line: &Line, subject: &Subject) -> Ran {
    generate(job, line, subject, line.exactly()?, Dialect::Testor)
}

fn generate(
    job: &mut Job,
    line: &Line,
    subject: &Subject,
    [purpose, output]: [&OsStr; 2],
    dialect: Dialect,
) -> Ran {
    let has_only_aut =
        !suffixes::input(purpose, "bcg").exists() && suffixes::suffixed(purpose, "aut").exists();
    let path = job.results.input(purpose, if has_only_aut { "aut" } else { "bcg" });
    let output = match is_ttcn(Path::new(output)) {
        true => job.results.claim(output.into()),
        false => job.results.graph(output),
    };
    let io = io(job, line);
    job.view.topic = Topic::Test;
    let options = TestgenOptions {
        depth: line.number("-depth")?.map(|depth| depth.try_into().unwrap_or(u32::MAX)),
        has_no_loops: line.has("-unloop"),
        prefers_sending: line.has("-outprior"),
        ..TestgenOptions::default()
    };
    let (model, directions, purpose) = job.load(&[&subject.path, &path], |loader, budget| {
        let mut model = loader.open_within(&subject.path, budget)?;
        let directions = loader.directions(&io, &mut model)?;
        let purpose = loader.purpose(&path, None, &mut model, budget)?;
        Ok((model, directions, purpose))
    })?;
    let aim =
        if line.has("-csg -all -ctg") { Aim::CompleteGraph(&purpose) } else { Aim::Test(&purpose) };
    let target = Some(TestOutput { path: &output, dialect });
    let mut report =
        model.testgen(aim, &directions, options, target, &job.budget, Outputs::default());
    if report.generated.as_ref().is_some_and(|generated| generated.is_abridged) {
        let warning =
            Diagnostic::warning("some branches end as inconclusive where pass was costly to find");
        report
            .diagnostics
            .push(warning.help("refuse more in the purpose, or write the complete test graph"));
    }
    if report.outcome == Outcome::Fails {
        // Scripts go on, and look into the file.
        let message =
            format!("the purpose cannot be reached, so `{}` has no test", output.display());
        report.diagnostics.push(Diagnostic::warning(message));
        if let Err(halt) = karri::testing::write_no_test(&output, &job.budget) {
            return Ok(report.halted(halt));
        }
    }
    Ok(report)
}

pub fn extract_all(job: &mut Job, line: &Line) -> Ran {
    let [graph, prefix] = line.exactly()?;
    let (graph, io) = (job.results.input(graph, "bcg"), io(job, line));
    let path =
        |number| -> PathBuf { Path::new(prefix).with_added_extension(format!("{number}.bcg")) };
    // Scripts take every file of this pattern, so none may be left from a longer run.
    for old in (1..).map(path).take_while(|old| old.exists()) {
        job.results.claim(old);
    }
    let whole = job.load(&[&graph], |loader, budget| loader.open_test(&graph, &io, budget))?;
    let extracted =
        whole.extract(Dialect::Testor, &job.budget, |number| job.results.claim(path(number)));
    let Extracted { choices, tests } = match extracted {
        Ok(extracted) => extracted,
        Err(halt) => return Ok(whole.report.halted(halt)),
    };
    job.say(format!("extract_all: {} found", plural(choices, "choice")));
    (1..=tests).for_each(|number| job.say(format!("extract_all: extracting test case #{number}")));
    job.say(format!("extract_all: {} extracted", plural(tests, "test case")));
    Ok(whole.report)
}
