//! `bcg_draw`.

use karri::Diagnostic;
use karri::drawing::{Format, PictureFormat, Request, Size};

use super::flags::{Flag, Takes, ignored, read, warned};
use super::job::{Job, Ran};
use super::line::Line;

/// In points.
const A4: Size = Size { width: 595.0, height: 842.0 };

pub const FLAGS: &[Flag] = &[
    read("-ps -eps"),
    read("-size").taking(Takes::TwoWords),
    ignored("-bg -fg"),
    warned("-paper", "the picture fits A4, or the size that `-size` gives").taking(Takes::Word),
];

pub fn draw(job: &mut Job, line: &Line) -> Ran {
    let [input] = line.exactly()?;
    let format = match line.choice("-ps -eps") {
        Some("-eps") => Format::Eps,
        Some(_) => Format::Ps,
        None => {
            let error = Diagnostic::error("`bcg_draw` opens no window in karri");
            return Err(error.help("add `-ps` for a file, or see the graph in `karri ui`").into());
        }
    };
    let input = job.results.input(input, "bcg");
    let output = job.results.claim(input.with_extension("ps"));
    let request = Request::new(&output, PictureFormat::Picture(format));
    let request = Request { fit: Some(size(line)?), ..request };
    let (graph, loader) = job.load(&[&input], |loader, budget| {
        loader.check_drawable(&input, request, budget)?;
        loader.open_within(&input, budget).map(|graph| (graph, loader))
    })?;
    Ok(loader.draw(graph, request, &job.budget))
}

fn size(line: &Line) -> Result<Size, Diagnostic> {
    let Some(given) = line.last("-size") else { return Ok(A4) };
    let lengths = given.values.iter().flat_map(|word| word.to_str()?.trim().parse().ok());
    match lengths.filter(|&length: &f64| length >= 1.0).collect::<Vec<_>>()[..] {
        [width, height] => Ok(Size { width, height }),
        _ => Err(line.tool.misuse("`-size` needs a width and a height after it, in points")),
    }
}
