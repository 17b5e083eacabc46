//! A model whose states have each live variable under its own name, for XTL to read.
//!
//! The usual model has no constant or copied variable, and shares places whose variables differ
//! only in name. This one is strongly bisimilar to it, and may be larger.

use karri_data::Domains;
use karri_lts::{Budget, Model};
use karri_network::Optimisations;
use karri_process::Program;
use karri_xtl::{Describer, Variables};

use crate::Engine;
use crate::engine::Running;

pub(crate) struct AsWritten(Running);

impl AsWritten {
    pub fn new(program: &Program, domains: &Domains) -> Self {
        let optimisations = Optimisations {
            constants: false,
            unused_variables: false,
            share_places: false,
            flat_disables: false,
            ..Optimisations::default()
        };
        AsWritten(Running::new(program, domains, optimisations))
    }

    pub fn into_parts(self) -> (Box<dyn Model + Send>, Engine) {
        self.0.into_parts()
    }
}

impl Variables for AsWritten {
    fn model(&self) -> &dyn Model {
        match &self.0 {
            Running::Native(model) => &**model,
            Running::Interpreted(model, _) => &**model,
        }
    }

    fn describer<'a>(&'a self, budget: &'a Budget) -> Describer<'a> {
        match &self.0 {
            Running::Native(model) => Box::new(model.describer(budget)),
            Running::Interpreted(model, _) => {
                Box::new(|state| Ok(model.explain(state, budget)?.units))
            }
        }
    }
}
