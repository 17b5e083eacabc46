//! The commands that read or write a file.

use std::path::{Path, PathBuf};

use karri::expansion::{Form, Request};
use karri::replay::Traces;
use karri::simulation::{Refusal, Resumed, Simulation};
use karri::{Outcome, Report};

use super::commands::{Done, first_word, mistake};
use super::dialogue::Dialogue;
use super::listing::LAST_STEPS;
use crate::replay::{plain, traces};
use crate::units::plural;

/// The rest of the line, which may be in quotes.
pub fn file(words: &str) -> Result<PathBuf, Refusal> {
    match shlex::split(words).as_deref() {
        Some([]) => Err(mistake("this needs the name of a file", "write it after the command")),
        Some([name]) if cfg!(unix) => Ok(match (name.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => name.into(),
        }),
        _ => Ok(words.trim_matches('"').into()),
    }
}

impl Dialogue<'_> {
    pub(super) fn save(&mut self, path: &Path) -> Done {
        self.simulation.save(path, &self.budget)?;
        let what = match Simulation::holds_only_the_path(path) {
            true => format!("the path, of {}", plural(self.simulation.here().steps, "step")),
            false => format!("the tree, of {}", plural(self.simulation.node_count() - 1, "step")),
        };
        self.reply.notes.push(format!("`{}` now holds {what}", plain(&path.to_string_lossy())));
        Ok(())
    }

    pub(super) fn resume(&mut self, path: &Path) -> Done {
        let resumed = self.simulation.resume(path, self.job.loader.files, &self.budget);
        self.show_resumed(resumed)
    }

    pub(super) fn show_resumed(&mut self, resumed: Result<(Resumed, Report), Box<Report>>) -> Done {
        match resumed {
            Err(report) => self.reply.report = *report,
            Ok((resumed, report)) => {
                let mut note = format!("resumed {}", plural(resumed.kept, "step"));
                if resumed.dropped > 0 {
                    note += &format!(", and left out {}", resumed.dropped);
                }
                if !resumed.is_at_saved_point {
                    note += "; the saved point is among those, so this is the last node before it";
                }
                (self.reply.notes, self.reply.report) = (vec![note], report);
                self.show_point()?;
            }
        }
        Ok(())
    }

    pub(super) fn load(&mut self, path: &Path) -> Done {
        let traces = traces(path, self.simulation.dialect(), &self.job.loader, &self.budget);
        self.follow(traces)
    }

    pub(super) fn follow(&mut self, traces: Result<Traces, Box<Report>>) -> Done {
        let before = self.simulation.here().id;
        let report = traces.map_or_else(|it| *it, |it| self.simulation.load(&it, &self.budget));
        let has_moved = self.simulation.here().id != before || report.outcome == Outcome::Done;
        self.reply.report = Report { replays: Vec::new(), trace: None, cycle: None, ..report };
        if has_moved {
            self.show_steps(0, LAST_STEPS);
            self.show_point()?;
        }
        Ok(())
    }

    pub(super) fn expand(&mut self, mut words: &str) -> Done {
        let mut number = || {
            let (word, rest) = first_word(words);
            word.parse::<usize>().ok().inspect(|_| words = rest)
        };
        let (depth, width) = (number().unwrap_or(3), number().filter(|&width| width > 0));
        let path = (!words.is_empty()).then(|| file(words)).transpose()?;
        let form = path.as_deref().map_or(Form::Tree, |path| Form::Lotos(Some(path)));
        self.reply.report = self.simulation.expand(Request { depth, width, form }, &self.budget);
        if let Some(path) = path.filter(|_| self.reply.report.outcome == Outcome::Done) {
            self.reply
                .notes
                .push(format!("`{}` now holds the tree as LOTOS", plain(&path.to_string_lossy())));
        }
        Ok(())
    }
}
