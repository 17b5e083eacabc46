//! What the graph view may ask, and the call of the library that answers each request.

use std::path::PathBuf;

use karri::Diagnostic;
use karri::browsing::{Browser, Id, Transition};
use karri::drawing::{Camera, Method, Point};
use serde::Deserialize;

use super::reply::Reply;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Open {
    Open {
        layout: Option<String>,
        #[serde(default)]
        style: Method,
        #[serde(default)]
        whole: bool,
        #[serde(default)]
        edited: bool,
    },
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Request {
    Describe { state: Id },
    Locate { step: Step },
    Unfold { state: Id },
    Take { step: Step },
    Fold { state: Id },
    Around { state: Id },
    Whole,
    Go { number: u32 },
    Trace { state: Id },
    Ranks,
    Find { state: Id, text: String },
    Deadlock { state: Id },
    Arrange { style: Method },
    Move { state: Id, to: [f64; 2] },
    Bend { step: Step, bends: Vec<[f64; 2]> },
    Label { step: Step, to: [f64; 2] },
    Turn { camera: Angles },
    Undo,
    Redo,
    Layout,
    Export { path: PathBuf, with_trace: bool },
    ExportTrace { path: PathBuf },
}

#[derive(Deserialize)]
pub struct Step {
    from: Id,
    label: String,
    to: Id,
}

#[derive(Clone, Copy, PartialEq, Deserialize, serde::Serialize)]
pub struct Angles {
    pub yaw: f64,
    pub pitch: f64,
}

impl From<Step> for Transition {
    fn from(Step { from, label, to }: Step) -> Self {
        Transition { from, label: label.into(), to }
    }
}

fn point([x, y]: [f64; 2]) -> Point {
    Point { x, y }
}

impl Request {
    /// The reply lacks the drawing, which is added if it has changed.
    pub fn run(self, browser: &mut Browser) -> Result<Reply, Diagnostic> {
        let mut reply = Reply::default();
        match self {
            Request::Describe { state } => reply.describe(state, browser)?,
            Request::Locate { step } => reply.locate(&step.into(), browser)?,
            Request::Unfold { state } => browser.unfold(state)?,
            Request::Take { step } => browser.unfold_one(&step.into())?,
            Request::Fold { state } => browser.fold(state)?,
            Request::Around { state } => browser.show_around(state)?,
            Request::Whole => browser.show_all()?,
            Request::Go { number } => reply.found = Some(browser.go_to(number)?),
            Request::Trace { state } => reply.lead_to(browser.trace_to(state)?, browser),
            Request::Ranks => reply.ranks = Some(browser.ranks()?),
            Request::Find { state, text } => {
                reply.lead_to(browser.find_label(state, &text)?, browser)
            }
            Request::Deadlock { state } => reply.lead_to(browser.find_deadlock(state)?, browser),
            Request::Arrange { style } => browser.arrange(style)?,
            Request::Move { state, to } => browser.move_state(state, point(to))?,
            Request::Bend { step, bends } => {
                browser.bend(&step.into(), &bends.into_iter().map(point).collect::<Vec<_>>())?
            }
            Request::Label { step, to } => browser.move_label(&step.into(), point(to))?,
            Request::Turn { camera: Angles { yaw, pitch } } => {
                browser.turn(Camera { yaw, pitch })?
            }
            Request::Undo => browser.undo(),
            Request::Redo => browser.redo(),
            Request::Layout => reply.is_for_saving = true,
            Request::Export { path, with_trace } => {
                browser.export(&path, with_trace)?;
                reply.is_written = Some(true);
            }
            Request::ExportTrace { path } => {
                reply = Reply::noting(&browser.export_trace(&path)?, browser.sources());
                reply.is_written = Some(true);
            }
        }
        Ok(reply)
    }
}
