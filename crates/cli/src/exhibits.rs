//! Evidence for the workbench: each piece as a list of steps, a chart and a graph.

use std::sync::Arc;

use karri::charts::{Exhibit, Exhibiting, is_picture};
use karri::{Budget, Outputs};
use serde::Serialize;

use crate::events;
use crate::replay::One;

/// Only a picture and the workbench need exhibits.
pub fn wanted(outputs: Outputs, budget: &Budget) -> Option<Exhibiting> {
    match outputs.evidence.is_some_and(is_picture) {
        true => Some(Exhibiting::fully(budget)),
        false => events::are_on().then(|| Exhibiting::briefly(budget)),
    }
}

#[derive(Serialize)]
pub struct Json<'a>(Vec<Shown<'a>>);

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    replay: One<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    title: &'a str,
    explained: bool,
    branches: bool,
    partial: bool,
    length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    cycle_start: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chart: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<String>,
}

impl<'a> Json<'a> {
    pub fn new(exhibits: &'a [Arc<Exhibit>]) -> Self {
        let shown = |it: &'a Exhibit| Shown {
            replay: One::new(it.subject.name.as_deref(), &it.replay),
            result: it.subject.result,
            model: it.subject.model.as_deref(),
            title: &it.subject.title,
            explained: it.is_explained,
            branches: !it.replay.is_line(),
            partial: it.is_partial,
            length: it.length,
            cycle_start: it.cycle_start,
            chart: it.chart_svg(),
            graph: it.graph_svg(),
        };
        Json(exhibits.iter().map(|it| shown(it)).collect())
    }
}
