//! The doors of scripts: `karri run`, CADP's `svl`, and the calls that a script's shell makes.

pub mod agreement;
mod ending;
mod svl;
mod terminal;

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};
use std::{env, fs, io};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, ValueHint};
use karri::fence::{Access, admit};
use karri::{Budget, Diagnostic, Loader, Report, completed, has_extension};
use karri_script::{CALL, Call, Host, Options, Runner, Script, Stop, is_variable_name};

use crate::cadp::{self, Limits, Settings};
use crate::supervision::Supervision;
use crate::view::{BAD_INPUT, View};
use crate::{events, machine};
pub use svl::svl;
use terminal::Terminal;

#[derive(Args)]
pub struct Run {
    /// The script; its results and its log go to the current folder
    #[arg(value_name = "SCRIPT.svl")]
    script: PathBuf,
    /// The script's $1, $2 and so on; put `--` before any that starts with a dash
    #[arg(value_name = "ARGS", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Set a variable before the first line; repeatable
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = parse_variable)]
    variables: Vec<(String, String)>,
    /// Keep the letter case of gates and processes that have no quotes
    #[arg(long)]
    case: bool,
    /// Go on after an error in a statement
    #[arg(long)]
    keep_going: bool,
    /// Run this output of `svl -script` in place of a new translation
    #[arg(long, hide = true)]
    translation: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

fn parse_variable(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| is_variable_name(name));
    pair.map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE, as in `N=3`")
}

impl Run {
    /// `matches` are the command's own.
    pub fn run(self, matches: &ArgMatches, json: bool, quiet: bool, supervision: Supervision) -> ! {
        let mut settings = self.limits.settings();
        (settings.view.json, settings.view.quiet) = (json, quiet);
        let options = Options {
            arguments: self.arguments,
            variables: self.variables,
            keeps_case: self.case,
            keeps_going: self.keep_going,
            ..Options::default()
        };
        let launch = Launch {
            script: self.script,
            options,
            shared_options: Some(shared_options(matches, quiet)),
            shell_flags: Vec::new(),
            translation: self.translation,
            supervision,
        };
        launch.run(settings)
    }
}

/// The [`Limits`] that were given, as `KARRI_OPTIONS` holds them.
fn shared_options(matches: &ArgMatches, quiet: bool) -> String {
    let mut words = Vec::from_iter(quiet.then(|| "--quiet".to_string()));
    for option in Limits::augment_args(clap::Command::new("")).get_arguments() {
        let (id, name) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
        let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
        for value in matches.get_raw(id).into_iter().flatten().filter(|_| is_given) {
            // The script may change folder.
            let is_path = option.get_value_hint() == ValueHint::AnyPath;
            let whole = path::absolute(value).ok().filter(|_| is_path).unwrap_or(value.into());
            words.push(format!("--{name}={}", whole.display()));
        }
    }
    shlex::try_join(words.iter().map(String::as_str)).expect("no argument holds a zero byte")
}

/// A run, as either door asks for it.
struct Launch {
    script: PathBuf,
    options: Options,
    /// The new value of `KARRI_OPTIONS`, unless the settings came from there.
    shared_options: Option<String>,
    shell_flags: Vec<String>,
    translation: Option<PathBuf>,
    supervision: Supervision,
}

fn is_script(path: &Path) -> bool {
    has_extension(path, &["svl"])
}

/// The suffix may be left out.
fn find_script(path: &Path) -> Result<PathBuf, Diagnostic> {
    let path = completed(path, "svl");
    if is_script(&path) || path.extension().is_none() {
        return Ok(path);
    }
    Err(Diagnostic::error(format!("`{}` is not an SVL script", path.display()))
        .help("name a file that ends in `.svl`"))
}

/// It is in the current folder, like the results.
fn log_of(script: &Path) -> PathBuf {
    Path::new(script.file_name().unwrap_or_default()).with_extension("log")
}

impl Launch {
    fn run(self, Settings { loader, budget, view }: Settings) -> ! {
        machine::return_freed_arrays();
        machine::catch_signals(&budget.interrupt);
        let refuse = |error| view.exit_with(&Report::default().failed(error));
        let path = find_script(&self.script).unwrap_or_else(refuse);
        let script = Script::read(&path, loader.files);
        if self.supervision.is_confined() {
            if self.translation.is_some() {
                refuse(Diagnostic::error("the workbench does not take `--translation`"));
            }
            let log = log_of(&path);
            if let Err(error) = admit(&log, Access::Write) {
                refuse(Diagnostic::error(format!("cannot write `{}`: {error}", log.display())));
            }
            match &script {
                Ok(script) => agreement::require(script, self.supervision.agreement.as_deref()),
                Err(report) if admit(&path, Access::Read).is_err() => view.exit_with(report),
                Err(_) => {}
            }
        }
        let host = self.host(&budget).unwrap_or_else(|error| {
            view.exit_with(
                &Report::default().failed(Diagnostic::error(format!("cannot start: {error}"))),
            )
        });
        let options = Options { log: path.is_file().then(|| log_of(&path)), ..self.options };
        let runner = Runner { loader: &loader, budget: &budget, options: &options };
        let mut terminal = Terminal::new(&budget, &view);
        let run = match script {
            Ok(script) => {
                if !script.needs_shell() && host.translation.is_none() {
                    let (name, view) = (script.name().to_string(), view.clone());
                    terminal.watch(move |run, output| ending::exit(&name, &run, output, &view));
                }
                runner.run(&script, Some(&host), &mut terminal)
            }
            Err(report) => runner.refuse(&report, &mut terminal),
        };
        ending::exit(&path.display().to_string(), &run, terminal.finish(), &view)
    }

    fn host(&self, budget: &Budget) -> io::Result<Host<'static>> {
        let end = |deadline: Instant| {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            let end = now.saturating_add(deadline.saturating_duration_since(Instant::now()));
            end.as_millis().to_string().into()
        };
        let mut environment = vec![("KARRI_DEADLINE", budget.deadline.map(end))];
        environment.extend(self.supervision.for_steps());
        let options = self.shared_options.iter();
        environment.extend(options.map(|options| ("KARRI_OPTIONS", Some(options.into()))));
        Ok(Host {
            program: env::current_exe()?,
            make_links: &make_links,
            environment,
            flags: self.shell_flags.clone(),
            translation: self.translation.as_ref().map(fs::read_to_string).transpose()?,
        })
    }
}

fn make_links(folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    std::os::unix::fs::symlink(env::current_exe()?, folder.join("karri"))?;
    cadp::make_links(folder)
}

/// Runs a step and exits, if it is a script's shell that calls.
pub fn run_if_called() {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let Some((_, words)) = words.split_first().filter(|(first, _)| *first == CALL) else { return };
    Supervision::of_step().begin();
    let run = || {
        let Settings { loader, budget, view } = Settings::from_environment()?;
        let failure = |error: io::Error| Diagnostic::error(format!("cannot run a step: {error}"));
        let call = Arc::new(Call::new(words).map_err(failure)?);
        machine::return_freed_arrays();
        machine::catch_signals(&budget.interrupt);
        let mut terminal = Terminal::new(&budget, &view);
        let watched = call.clone();
        terminal.watch(move |run, _| std::process::exit(watched.abandon(run)));
        let status = call.run(&loader, &budget, &mut terminal).map_err(failure);
        terminal.finish();
        events::tell_work();
        status
    };
    match run() {
        Ok(status) => std::process::exit(status),
        Err(error) => View::default().exit_with(&Report::default().failed(error)),
    }
}

/// Tells the script that runs this tool, if there is one, of an exit status other than 0.
pub fn tool_failed(tool: &str, status: i32) {
    karri_script::tool_failed(tool, if status == BAD_INPUT { Stop::Error } else { Stop::Step });
}

/// As [`Loader::check_within`], for files among which there may be scripts.
pub fn check(files: &[PathBuf], loader: &Loader, budget: &Budget) -> Report {
    let (scripts, others): (Vec<_>, Vec<_>) = files.iter().partition(|path| is_script(path));
    let mut report = loader.review(&others, budget);
    for path in scripts {
        let Err(own) = Script::read(path, loader.files).and_then(|it| it.check(loader)) else {
            continue;
        };
        for mut diagnostic in own.diagnostics.into_iter().filter(Diagnostic::is_error) {
            for (span, _) in &mut diagnostic.places {
                let (name, text) = (own.sources.name(span.file), own.sources.text(span.file));
                span.file = Arc::make_mut(&mut report.sources).add(name, text);
            }
            report = report.failed(diagnostic);
        }
    }
    report
}
