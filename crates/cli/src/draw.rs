//! The options of `draw`.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use karri::drawing::{Around, Camera, Method, PictureFormat, Placing, Request, is_own_svg};
use karri::{Diagnostic, Disk, Files, Outcome, Reduction, Report, has_extension};

use crate::options::Subject;
use crate::run::Job;
use crate::view::View;
use crate::{replay, units};

const USUAL_DEPTH: u32 = 2;
const OF_GRAPHS: [&str; 6] = ["layout", "view", "save_layout", "around", "depth", "reduce"];

#[derive(Args)]
pub struct Draw {
    #[command(flatten)]
    pub subject: Subject,
    /// Write the picture to this file: .svg, .pdf, .ps, .eps or .dot [default: the model's name
    /// with .svg, in the current folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to place the states: layered (the default), diamonds, diamonds-3d, or the file of a
    /// saved layout
    #[arg(long, value_name = "LAYOUT")]
    layout: Option<PathBuf>,
    /// Look at a layout in three dimensions from these angles, in degrees
    #[arg(long, value_name = "YAW,PITCH", value_parser = camera, allow_hyphen_values = true)]
    view: Option<Camera>,
    /// Also write the layout to this .layout file, to edit or to use again
    #[arg(long, value_name = "FILE")]
    save_layout: Option<PathBuf>,
    /// Draw the graph that `reduce -e REL` gives, as with divbranching
    #[arg(long, value_name = "REL")]
    reduce: Option<Reduction>,
    /// Draw only the neighbourhood of the state with this number
    #[arg(long, value_name = "STATE")]
    around: Option<u32>,
    /// Draw only this many steps from the state of --around, or from the initial one [default with
    /// --around: 2]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Draw the compiler's Petri net, with its units
    #[arg(long, conflicts_with_all = OF_GRAPHS, conflicts_with_all = ["trace", "evidence"])]
    network: bool,
    /// Draw this trace of the model (.seq, .aut, .kg, .bcg, .fc2, .json, or - for standard input)
    /// as a sequence chart
    #[arg(long, value_name = "TRACE", conflicts_with_all = OF_GRAPHS, conflicts_with = "evidence")]
    trace: Option<PathBuf>,
}

fn camera(text: &str) -> Result<Camera, String> {
    let angle = |text: &str| text.trim().parse().ok().filter(|angle: &f64| angle.abs() <= 360.0);
    let angles = text.split_once(',').and_then(|(yaw, pitch)| angle(yaw).zip(angle(pitch)));
    let (yaw, pitch) = angles.ok_or("write two angles from -360 to 360, as in 30,20")?;
    Ok(Camera { yaw, pitch })
}

impl Draw {
    pub fn run(&self, job: &Job, view: &View) -> Result<Report, Box<Report>> {
        let output = self.output.clone().map_or_else(|| self.usual_output(), Ok)?;
        let report = self.draw(job, &output)?;
        if self.output.is_none()
            && !view.quiet
            && matches!(report.outcome, Outcome::Done | Outcome::Holds)
        {
            let name = output.display().to_string();
            job.monitor.say(format!("note: the picture is `{}`", units::one_line(&name)));
        }
        Ok(report)
    }

    /// Nobody named this file, so it may replace only a picture of karri's.
    fn usual_output(&self) -> Result<PathBuf, Diagnostic> {
        let stem = self.subject.model.file_stem().unwrap_or("graph".as_ref());
        let (path, mut start) = (Path::new(stem).with_added_extension("svg"), Vec::new());
        let mut read = || Disk.open(&path)?.reader(0).take(200).read_to_end(&mut start);
        if !path.exists() || path.is_file() && read().is_ok() && is_own_svg(&start) {
            return Ok(path);
        }
        let message = format!("`{}` exists, and karri did not draw it", path.display());
        Err(Diagnostic::error(message).help("name the picture with `-o`"))
    }

    fn draw(&self, job: &Job, output: &Path) -> Result<Report, Box<Report>> {
        let Job { loader, budget, .. } = job;
        let (format, path) = (PictureFormat::of(output)?, &self.subject.model);
        let around = (self.around.is_some() || self.depth.is_some())
            .then(|| Around { state: self.around, depth: self.depth.unwrap_or(USUAL_DEPTH) });
        let request = Request {
            placing: self.placing(),
            camera: self.view,
            around,
            reduction: self.reduce,
            layout_output: self.save_layout.as_deref(),
            evidence: job.outputs.evidence,
            ..Request::new(output, format)
        };
        let is_placed = self.layout.is_some() || self.view.is_some() || self.save_layout.is_some();
        let is_plain =
            !is_placed && around.is_none() && self.reduce.is_none() && loader.changes.is_empty();
        let is_chart = is_plain && has_extension(path, &["seq"]) && format != PictureFormat::Dot;
        if !self.network && self.trace.is_none() {
            loader.check_drawable(path, request, budget)?;
        }
        let model = job.open(path)?;
        Ok(if self.network {
            model.draw_network(output, budget)
        } else if let Some(trace) = self.trace.as_ref().or(is_chart.then_some(path)) {
            let traces = replay::traces(trace, &model.dialect(), loader, budget)?;
            match loader.draw_trace(&model, &traces, output, budget) {
                // That a file fits itself is no verdict.
                report if self.trace.is_none() && report.outcome == Outcome::Holds => {
                    Report { outcome: Outcome::Done, replays: Vec::new(), ..report }
                }
                report => report,
            }
        } else {
            loader.draw(model, request, budget)
        })
    }

    fn placing(&self) -> Placing<'_> {
        let name = self.layout.as_ref().map(|name| name.to_string_lossy().to_lowercase());
        Placing::By(match (name.as_deref(), &self.layout) {
            (None | Some("diamonds"), _) if self.view.is_some() => Method::Diamonds3d,
            (Some("layered"), _) | (_, None) => Method::Layered,
            (Some("diamonds"), _) => Method::Diamonds,
            (Some("diamonds-3d"), _) => Method::Diamonds3d,
            (_, Some(path)) => return Placing::As(path),
        })
    }
}
