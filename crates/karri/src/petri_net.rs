//! The compiler's Petri net of a program, as a picture.

use std::path::Path;

use karri_lts::{Budget, Halt};
use karri_network::{Network, Optimisations};
use karri_petri::{MOST_TRANSITIONS, Net};
use karri_source::Diagnostic;

use crate::drawing::PictureFormat;
use crate::stack::on_large_stack;
use crate::{Opened, Report, charts};

impl Opened {
    /// Draws the net of a LOTOS or LNT program, with its units. No state is explored.
    ///
    /// ```
    /// use karri::{Budget, Loader, Outcome};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// let [model, picture] = ["m.lotos", "net.dot"].map(|name| folder.path().join(name));
    /// let text = "specification M [a, b] : noexit behaviour a; b; stop |[b]| b; stop endspec";
    /// std::fs::write(&model, text).unwrap();
    ///
    /// let report = Loader::default().open(&model).unwrap().draw_network(&picture, &Budget::default());
    /// assert_eq!(report.outcome, Outcome::Done);
    /// assert_eq!(std::fs::read_to_string(picture).unwrap().matches(" -> ").count(), 2 + 4);
    /// ```
    pub fn draw_network(&self, output: &Path, budget: &Budget) -> Report {
        let draw = || -> Result<(), Halt> {
            let (format, draft) = self.picture_draft(output, None).map_err(fault)?;
            let net = on_large_stack(|| self.net()).map_err(fault)?;
            let (title, sources) =
                (self.name.as_deref().unwrap_or_default(), &self.preface.sources);
            let bytes = match format {
                PictureFormat::Dot => net.dot(title, sources).into_bytes(),
                PictureFormat::Picture(format) => {
                    karri_picture::write(&[net.scene(title, sources, budget)?], format)
                }
            };
            charts::commit(draft, &bytes)
        };
        match draw() {
            Ok(()) => self.preface.clone(),
            Err(halt) => self.preface.clone().halted(halt),
        }
    }

    fn net(&self) -> Result<Net, Diagnostic> {
        let name = self.name.as_deref().unwrap_or("the model");
        let refusal =
            |reason: &str| Diagnostic::error(format!("`{name}` has no Petri net, as {reason}"));
        let Some((program, domains)) = self.relabelled.inner().program() else {
            let help = "leave out `--network` to draw its graph";
            return Err(refusal("it is not a LOTOS or LNT program").help(help));
        };
        if !self.relabelled.function().steps.is_empty() {
            let error = Diagnostic::error("a Petri net has gates, and no labels to hide or rename");
            return Err(error.help("draw the program itself, without `--hide` and `--rename`"));
        }
        let network =
            Network::within(program, domains, Optimisations::default()).map_err(|reason| {
                refusal(&reason.to_string()).help("pick a process with static control by `--root`")
            })?;
        Net::of(&network).map_err(|_| {
            let message =
                format!("the Petri net of `{name}` has more than {MOST_TRANSITIONS} transitions");
            Diagnostic::error(message).help("draw one of its processes, by `--root`")
        })
    }
}

fn fault(error: Diagnostic) -> Halt {
    Halt::Fault(error.into())
}
