//! The answer to a request of the graph view.

use karri::browsing::{Browser, Id, Transition};
use karri::drawing::Method;
use karri::{Diagnostic, Sources, UnitState};
use serde::Serialize;
use serde_json::{Value, json};

use super::scene::{Patch, Scene};
use crate::json::Message;
use crate::terminal::reply::Place;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<Scene>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Patch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranks: Option<Vec<Option<usize>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_written: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Vec<String>>,
    #[serde(skip)]
    pub is_for_saving: bool,
}

impl Reply {
    pub fn noting(diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        let messages = |are_errors: bool| {
            let chosen = diagnostics.iter().filter(|it| it.is_error() == are_errors);
            chosen.map(|it| json!(Message::new(it, sources))).collect()
        };
        Reply { errors: messages(true), warnings: messages(false), ..Reply::default() }
    }

    /// For a search that found a state and the path to it.
    pub fn lead_to(&mut self, state: Id, browser: &Browser) {
        self.found = Some(state);
        self.trace = browser.trace().map(|trace| {
            json!({
                "start": trace.start,
                "startName": browser.name(trace.start),
                "steps": steps(&trace.steps, browser),
                "isShortest": trace.is_shortest,
            })
        });
    }

    pub fn locate(&mut self, step: &Transition, browser: &mut Browser) -> Result<(), Diagnostic> {
        let (actions, sources) = (browser.locate(step)?, browser.sources());
        let action = |(name, span)| json!({ "name": name, "place": Place::new(span, sources) });
        self.actions = Some(actions.into_iter().map(action).collect());
        Ok(())
    }

    pub fn describe(&mut self, state: Id, browser: &Browser) -> Result<(), Diagnostic> {
        let (description, sources) = (browser.describe(state)?, browser.sources());
        let unit = |UnitState { name, span, variables }: &UnitState| {
            let place = span.map(|span| Place::new(span, sources));
            json!({ "name": name, "place": place, "variables": variables })
        };
        self.details = Some(json!({
            "id": state,
            "units": description.units.iter().map(unit).collect::<Value>(),
            "beyond": steps(&description.beyond, browser),
            "fault": description.fault.as_ref().map(|fault| Message::new(fault, sources)),
        }));
        Ok(())
    }
}

fn steps(transitions: &[Transition], browser: &Browser) -> Value {
    let step = |Transition { from, label, to }: &Transition| {
        let name = browser.name(*to);
        json!({ "from": from, "label": &**label, "to": to, "name": name })
    };
    transitions.iter().map(step).collect()
}

/// What the page has, so that it gets only what is new.
#[derive(Default)]
pub struct Sent {
    scene: Option<Scene>,
    revision: Option<u64>,
    status: Value,
}

impl Sent {
    pub fn completed(&mut self, mut reply: Reply, browser: &Browser) -> Reply {
        let (board, (states, transitions)) = (browser.board(), browser.size());
        let is_new = self.revision.replace(browser.revision()) != Some(browser.revision());
        if is_new {
            let scene = Scene::new(board);
            reply.patch = self.scene.as_ref().and_then(|old| old.patch_to(&scene));
            reply.scene = reply.patch.is_none().then(|| scene.clone());
            self.scene = Some(scene);
        }
        let mut status = json!({
            "states": states,
            "transitions": transitions,
            "isWhole": browser.is_whole(),
            "mayShowAll": browser.may_show_all(),
            "canUndo": browser.can_undo(),
            "canRedo": browser.can_redo(),
            "isEdited": board.is_edited,
        });
        if is_new || reply.is_for_saving || status != self.status {
            self.status = status.clone();
            // The page holds whatever could not be made again, in case this process ends.
            let is_chosen = board.is_edited || board.drawing.method != Method::default();
            if reply.is_for_saving || is_chosen || !browser.is_whole() {
                status["layout"] = browser.layout().into();
            }
            reply.status = Some(status);
        }
        reply
    }
}
