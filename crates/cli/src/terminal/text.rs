//! A reply as text.

use std::io::{self, Write};

use super::reply::{Action, Branch, Entry, Menu, Offered, Part, Place, Reply, Suggested};
use crate::replay::{assignments, heading, numbered, plain};
use crate::units::{one_line, plural};
use crate::view::Topic;

/// Deeper lines are indented no further, and say how deep they are.
const MAX_LEVELS: usize = 24;
/// How many offers of a process, or partners of a step, are listed.
const MAX_LISTED: usize = 12;

pub fn write(out: &mut impl Write, reply: &Reply, topic: Topic) -> io::Result<()> {
    if reply.report.expansion.is_some() || reply.report.value.is_some() {
        crate::text::write_result(out, &reply.report, topic)?;
    }
    for step in &reply.path {
        if step.skipped > 0 {
            writeln!(out, "... {}, which `trace all` lists", plural(step.skipped, "step"))?;
        }
        let node = step.node.map_or("preview".to_string(), |node| format!("[{node}]"));
        write_action(out, &format!("{node} "), &step.action, "")?;
    }
    reply.tree.iter().try_for_each(|branch| write_branch(out, branch))?;
    reply.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    reply.behaviour.iter().try_for_each(|part| write_part(out, part))?;
    reply.values.iter().try_for_each(|values| write_values(out, values))?;
    reply.menu.iter().try_for_each(|menu| write_menu(out, menu))
}

fn location(place: &Option<Place>) -> String {
    place.as_ref().map_or(String::new(), |place| place.quote.place())
}

fn source(place: &Option<Place>) -> &str {
    place.as_ref().map_or("", |place| &place.quote.text)
}

/// Rows whose columns line up.
fn write_rows<const N: usize>(
    out: &mut impl Write,
    indent: usize,
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> io::Result<()> {
    let (more, rows) =
        (rows.len().saturating_sub(MAX_LISTED), rows.take(MAX_LISTED).collect::<Vec<_>>());
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    for row in &rows {
        let cells = row.iter().enumerate().map(|(at, cell)| format!("{cell:0$}  ", width(at)));
        writeln!(out, "{:indent$}{}", "", cells.collect::<String>().trim_end())?;
    }
    if more > 0 { writeln!(out, "{:indent$}and {more} more", "") } else { Ok(()) }
}

fn write_action(out: &mut impl Write, head: &str, action: &Action, tail: &str) -> io::Result<()> {
    writeln!(out, "{head}{}{tail}", heading(&action.label, &action.unhidden))?;
    let actors = action.actions.iter();
    let rows = actors.map(|it| {
        [
            numbered(&it.process, it.unit, it.has_namesake),
            location(&it.place),
            source(&it.place).into(),
        ]
    });
    write_rows(out, head.len() + 2, rows)
}

fn write_menu(out: &mut impl Write, menu: &Menu) -> io::Result<()> {
    let point = match (menu.node, menu.steps) {
        (None, _) => "then".to_string(),
        (Some(0), _) => "at the start".to_string(),
        (Some(node), steps) => format!("at node {node}, after {}", plural(steps, "step")),
    };
    match menu.count {
        0 if menu.has_terminated => writeln!(out, "{point}: the model has terminated")?,
        0 => writeln!(out, "{point}: deadlock")?,
        count => writeln!(out, "{point}: {}", plural(count, "move"))?,
    }
    let digits = menu.count.to_string().len();
    for Entry { number, action, values, chosen, error } in &menu.moves {
        let head = format!("  {number:digits$}. ");
        let tail = match (error, &chosen[..]) {
            (Some(error), _) => format!("  <- error: {}", one_line(&plain(error))),
            (None, []) => String::new(),
            (None, chosen) => format!("  with {}", assignments(chosen)),
        };
        write_action(out, &head, action, &tail)?;
        if let Some(values) = values.as_ref().filter(|it| !it.examples.is_empty()) {
            let examples = values.examples.iter().map(|tuple| tuple.join(", "));
            let more = (!values.are_all).then(|| "...".to_string());
            let list = one_line(&plain(&examples.chain(more).collect::<Vec<_>>().join(" | ")));
            writeln!(out, "{:1$}values: {list}", "", head.len() + 2)?;
        }
    }
    match menu.more {
        0 => Ok(()),
        more => writeln!(
            out,
            "  and {more} more: type `more`, or `menu TEXT` for those that hold a text"
        ),
    }
}

fn write_values(out: &mut impl Write, values: &Suggested) -> io::Result<()> {
    let inputs = plain(&values.inputs.join(", "));
    match (values.are_all, values.examples.is_empty()) {
        (true, _) => writeln!(out, "all the values for {inputs}:")?,
        (false, false) => writeln!(out, "some of the values for {inputs}:")?,
        (false, true) => writeln!(out, "none of the values tried for {inputs} fits; type one")?,
    }
    let mut tuples = (1..).zip(&values.examples);
    tuples
        .try_for_each(|(number, tuple)| writeln!(out, "  #{number}  {}", plain(&tuple.join(", "))))
}

fn indentation(level: usize) -> String {
    match level {
        ..=MAX_LEVELS => "  ".repeat(level),
        _ => format!("{:<1$}", format!("({level})"), 2 * MAX_LEVELS),
    }
}

fn write_branch(out: &mut impl Write, branch: &Branch) -> io::Result<()> {
    let mut indent = indentation(branch.level);
    if branch.skipped > 0 {
        writeln!(out, "{indent}... {}, which `tree all` lists", plural(branch.skipped, "node"))?;
    }
    if branch.starts_branch {
        indent.replace_range(indent.len() - 2.., "+ ");
    }
    let event = branch.label.as_ref().zip(branch.unhidden.as_ref());
    let label = event.map_or("start".into(), |(label, unhidden)| heading(label, unhidden));
    let same = branch.same_state.map_or(String::new(), |node| format!("  = [{node}]"));
    let here = if branch.is_here { "  <- here" } else { "" };
    writeln!(out, "{indent}[{}] {label}{same}{here}", branch.node)
}

fn write_part(out: &mut impl Write, part: &Part) -> io::Result<()> {
    let (indent, name) = (indentation(part.depth), part.process.as_deref().unwrap_or_default());
    let name = numbered(name, part.unit.unwrap_or_default(), part.has_namesake);
    let (head, text) = match (part.kind, &part.gates) {
        ("parallel", None) => ("in parallel, meeting on all gates".into(), ""),
        ("parallel", Some(gates)) if gates.is_empty() => ("in parallel".into(), ""),
        ("parallel", Some(gates)) => (format!("in parallel, meeting on {}", gates.join(", ")), ""),
        ("sequence", _) => ("in sequence".into(), ""),
        ("disable", _) => ("the first, until the second interrupts it".into(), ""),
        ("stop", _) => ("stop".into(), ""),
        ("sequel", _) => (format!("then {name}"), source(&part.place)),
        ("stopped", _) => (format!("{name} has stopped"), source(&part.place)),
        _ => (name, source(&part.place)),
    };
    let copies =
        if part.copies > 1 { format!("{} copies of ", part.copies) } else { String::new() };
    writeln!(
        out,
        "{}",
        format!("{indent}{copies}{head}  {}  {text}", location(&part.place)).trim_end()
    )?;
    if !part.variables.is_empty() {
        writeln!(out, "{indent}  with {}", assignments(&part.variables))?;
    }
    let rows = part.offers.iter().map(|Offered { label, place }| {
        let offer = format!("offers {}", one_line(&plain(label)));
        match *place == part.place {
            true => [offer, String::new(), String::new()],
            false => [offer, location(place), source(place).into()],
        }
    });
    write_rows(out, indent.len() + 2, rows)
}
