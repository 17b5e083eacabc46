//! A layout as a file of JSON, which `docs/drawing.md` describes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Not;

use karri_arrange::Camera;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Figure, Kind, Method};

const VERSION: u32 = 1;

/// Far beyond any picture, and far within what sums and products can bear.
const FARTHEST: f64 = 1e8;

#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    pub method: Method,
    pub camera: Camera,
    pub states: Vec<SavedState>,
    /// All those among the states. A file that only gives places has no list.
    pub arrows: Option<Vec<SavedArrow>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedState {
    pub number: u32,
    #[serde(deserialize_with = "bounded")]
    pub x: f64,
    #[serde(deserialize_with = "bounded")]
    pub y: f64,
    #[serde(default, deserialize_with = "bounded", skip_serializing_if = "Option::is_none")]
    pub z: Option<f64>,
    /// Whether it may have transitions that the layout lacks.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unexplored: bool,
    /// Only for a state that lies too deep to be numbered. Its `number` is then a mere key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub way: Option<Detour>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Detour {
    /// The number of a state, or the key of one that is listed earlier.
    pub from: u32,
    /// For each step from there, which of the state's transitions it is, from 0.
    pub choices: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedArrow {
    pub from: u32,
    pub to: u32,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub hidden: bool,
    #[serde(default)]
    pub labels: Vec<String>,
    /// Without a list, the course is chosen anew.
    #[serde(default, deserialize_with = "bounded")]
    pub bends: Option<Vec<[f64; 2]>>,
    #[serde(default, deserialize_with = "bounded")]
    pub label_at: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub pinned: bool,
}

/// Lines and columns count from 1, and columns in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError {
    pub message: String,
    pub line: usize,
    pub column: usize,
}

impl From<serde_json::Error> for LayoutError {
    fn from(error: serde_json::Error) -> Self {
        let (line, column, text) = (error.line(), error.column(), error.to_string());
        let message = text.trim_end_matches(&format!(" at line {line} column {column}")).to_owned();
        LayoutError { message, line: line.max(1), column: column.max(1) }
    }
}

/// Read first, since another version may have other fields.
#[derive(Deserialize)]
#[serde(expecting = "an object with the field `karri_layout`")]
struct Header {
    #[serde(rename = "karri_layout", deserialize_with = "known_version")]
    _version: (),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "karri_layout")]
    _version: IgnoredAny,
    #[serde(default)]
    method: Method,
    #[serde(default, deserialize_with = "bounded")]
    view: Option<[f64; 2]>,
    #[serde(deserialize_with = "distinct")]
    states: Vec<SavedState>,
    arrows: Option<Vec<SavedArrow>>,
}

fn known_version<'de, D: Deserializer<'de>>(input: D) -> Result<(), D::Error> {
    match u32::deserialize(input)? {
        VERSION => Ok(()),
        other => Err(D::Error::custom(format!(
            "this layout has version {other}, but karri reads version {VERSION}"
        ))),
    }
}

fn distinct<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<SavedState>, D::Error> {
    let (states, mut seen) = (Vec::<SavedState>::deserialize(input)?, HashSet::new());
    match states.iter().find(|state| !seen.insert(state.number)) {
        Some(state) => Err(D::Error::custom(format!("state {} has two places", state.number))),
        None if states.is_empty() => Err(D::Error::custom("the layout has no state")),
        None => Ok(states),
    }
}

trait Coordinates {
    fn are_near(&self) -> bool;
}

impl Coordinates for f64 {
    fn are_near(&self) -> bool {
        self.abs() <= FARTHEST
    }
}

impl Coordinates for [f64; 2] {
    fn are_near(&self) -> bool {
        self.iter().all(f64::are_near)
    }
}

impl Coordinates for Vec<[f64; 2]> {
    fn are_near(&self) -> bool {
        self.iter().all(Coordinates::are_near)
    }
}

impl<T: Coordinates> Coordinates for Option<T> {
    fn are_near(&self) -> bool {
        self.as_ref().is_none_or(T::are_near)
    }
}

fn bounded<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Coordinates,
{
    let too_far = || D::Error::custom(format!("this number is beyond ±{FARTHEST}"));
    Some(T::deserialize(input)?).filter(T::are_near).ok_or_else(too_far)
}

impl Saved {
    pub fn parse(text: &str) -> Result<Saved, LayoutError> {
        let text = text.trim_start_matches('\u{feff}');
        serde_json::from_str::<Header>(text)?;
        let File { method, view, states, arrows, .. } = serde_json::from_str(text)?;
        let camera = view.map_or_else(Camera::default, |[yaw, pitch]| Camera { yaw, pitch });
        Ok(Saved { method, camera, states, arrows })
    }

    /// A line for each state and each arrow, so that versions compare well.
    pub fn to_text(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("plain data is JSON")
        }
        fn list(items: &[impl Serialize]) -> String {
            let lines: Vec<_> = items.iter().map(|item| format!("\n    {}", json(item))).collect();
            format!("[{}\n  ]", lines.join(","))
        }
        let mut fields = vec![("karri_layout", json(&VERSION)), ("method", json(&self.method))];
        if self.method == Method::Diamonds3d {
            fields.push(("view", json(&[self.camera.yaw, self.camera.pitch])));
        }
        fields.push(("states", list(&self.states)));
        fields.extend(self.arrows.as_deref().map(|arrows| ("arrows", list(arrows))));
        let fields: Vec<_> =
            fields.iter().map(|(key, text)| format!("  \"{key}\": {text}")).collect();
        format!("{{\n{}\n}}\n", fields.join(",\n"))
    }

    /// Names a state whose successors were all in the layout, and are not all in this figure of it.
    pub fn outgrown(&self, figure: &Figure) -> Option<String> {
        self.arrows.as_ref()?;
        let complete = self.states.iter().filter(|state| !state.unexplored);
        let complete: HashSet<_> = complete.map(|state| state.number).collect();
        let mut open = figure.states.iter().filter(|state| state.kind == Kind::Unexplored);
        let grown = open.find(|state| complete.contains(&state.number))?;
        Some(format!("state {} has a new successor", grown.number))
    }

    /// Why this is the layout of another graph, if the states that both have are joined otherwise.
    /// Labels may differ, so a layout outlasts hiding and renaming.
    pub fn misfit(&self, figure: &Figure) -> Option<String> {
        let then: BTreeSet<_> = self.arrows.as_ref()?.iter().map(|a| (a.from, a.to)).collect();
        let number = |index: usize| figure.states[index].number;
        let now: BTreeSet<_> =
            figure.steps.iter().map(|s| (number(s.from), number(s.to))).collect();
        // For each state, whether all its steps are there.
        let saved: HashMap<_, _> = self.states.iter().map(|s| (s.number, !s.unexplored)).collect();
        let drawn: HashMap<_, _> =
            figure.states.iter().map(|s| (s.number, s.kind != Kind::Unexplored)).collect();
        let lacks = |states: &HashMap<u32, bool>, (from, to): &(u32, u32)| {
            let is_shared = |state| saved.contains_key(state) && drawn.contains_key(state);
            is_shared(from) && states[from] && (is_shared(to) || !states.contains_key(to))
        };
        if let Some((from, to)) = then.difference(&now).find(|ends| lacks(&drawn, ends)) {
            return Some(format!("the graph has no step from state {from} to state {to}"));
        }
        let (from, to) = now.difference(&then).find(|ends| lacks(&saved, ends))?;
        Some(format!("the layout lacks the step from state {from} to state {to}"))
    }
}
