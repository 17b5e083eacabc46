//! The command line, and the plan of what to run that it stands for.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};

use crate::checkout;
use crate::family::{FAMILIES, Family, Instance, Text};

/// Times karri against SPIN and prints Markdown tables.
#[derive(Parser)]
pub struct Options {
    /// Sections (speed, threads, memory, aut, latency, meeting) and models (`chain`, `chain:10`)
    /// to run, instead of all
    #[arg(value_name = "SECTION|FAMILY[:SIZE]")]
    selection: Vec<String>,
    /// Also explore more than 100 million states, which takes about 9 GB
    #[arg(long)]
    huge: bool,
    /// Small sizes and one run each: checks the sizes, but the times mean little
    #[arg(long)]
    quick: bool,
    /// Take the best of this many runs [default: 3, or 1 with --quick]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeats: Option<u32>,
    /// The script that prints the scheduler, philosophers, chain, fifo and window families
    #[arg(long, value_name = "FILE", default_value_os_t = checkout().join("../shared/bench/models.py"))]
    pub models: PathBuf,
    /// Time this binary instead of building one
    #[arg(long, value_name = "FILE")]
    pub karri: Option<PathBuf>,
    /// Put the models in this folder and keep them [default: a temporary folder]
    #[arg(long, value_name = "DIR")]
    pub scratch: Option<PathBuf>,
}

impl Options {
    pub fn repeats(&self) -> u32 {
        self.repeats.unwrap_or(if self.quick { 1 } else { 3 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Section {
    Speed,
    Threads,
    Memory,
    Aut,
    Latency,
    Meeting,
    #[value(skip)]
    Huge,
}

pub struct Plan {
    pub sections: Vec<Section>,
    pub instances: Vec<Instance>,
    /// The models of the [`Section::Huge`].
    pub huge: Vec<Instance>,
}

impl Plan {
    pub fn new(options: &Options) -> Result<Plan> {
        let usual = |family: &'static Family| Instance {
            family,
            size: if options.quick { family.quick_size } else { family.full_size },
        };
        let (mut sections, mut instances) = (Vec::new(), Vec::new());
        for word in &options.selection {
            if let Ok(section) = Section::from_str(word, false) {
                sections.push(section);
            } else if word.contains(':') {
                instances.push(word.parse()?);
            } else {
                let family = Family::named(word);
                instances.push(usual(family.map_err(|e| anyhow!("{e}; --help lists sections"))?));
            }
        }
        if sections.is_empty() {
            sections = Section::value_variants().to_vec();
        }
        if instances.is_empty() {
            instances = FAMILIES.iter().map(usual).collect();
        }
        if options.huge {
            sections.push(Section::Huge);
        }
        Ok(Plan { sections, instances, huge: vec!["chain:14".parse()?] })
    }

    pub fn leave_out_scripted_families(&mut self) {
        for instances in [&mut self.instances, &mut self.huge] {
            instances.retain(|instance| !matches!(instance.family.text, Text::Script));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(line: &str) -> Result<Plan> {
        Plan::new(&Options::try_parse_from(line.split(' '))?)
    }

    #[test]
    fn words_pick_sections_families_and_sizes() {
        let plan = plan("bench speed chain:10 fifo --huge").unwrap();
        assert_eq!(plan.sections, [Section::Speed, Section::Huge]);
        let names: Vec<_> = plan.instances.iter().map(Instance::to_string).collect();
        assert_eq!(names, ["chain:10", "fifo:13"]);
    }

    #[test]
    fn everything_but_the_huge_run_is_the_default() {
        let plan = plan("bench").unwrap();
        assert_eq!((plan.sections.len(), plan.instances.len()), (6, FAMILIES.len()));
        assert!(!plan.sections.contains(&Section::Huge));
    }

    #[test]
    fn bad_selections_are_refused() {
        for word in ["sped", "chain:x", "chain:1", "chain:99", "ring:3", "--repeats=0"] {
            assert!(plan(&format!("bench {word}")).is_err(), "{word}");
        }
    }
}
