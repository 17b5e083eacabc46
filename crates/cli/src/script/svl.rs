//! CADP's `svl` command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, path};

use karri::{Diagnostic, Disk, Files, Report};
use karri_script::{Leavings, Options, Script, clean};

use super::{Launch, find_script, is_script, log_of, parse_variable};
use crate::cadp::{Settings, conclude, version_line};
use crate::view::View;

const NAME: &str = "svl";

const USAGE: &str = "\
usage: svl [-case] [-debug] [-ignore] [-sh FLAGS] [-silent] [-v NAME=VALUE] [FILE[.svl] [ARGS...]]
       svl -script [FILE[.svl]] [-output FILE]
       svl -clean | -sweep [FILE[.svl]]
";

#[derive(Default)]
enum Mode {
    #[default]
    Run,
    Translate,
    Clean(Leavings),
    Print(String),
}

#[derive(Default)]
struct Line {
    mode: Mode,
    script: Option<PathBuf>,
    output: Option<PathBuf>,
    options: Options,
    shell_flags: Vec<String>,
}

/// Takes the words after the command's name.
pub fn svl(words: &[OsString]) -> ! {
    match start(words) {
        Ok(text) => conclude(NAME, &View::default(), &Report::default(), &text),
        Err(report) => conclude(NAME, &View::default(), &report, ""),
    }
}

/// Gives what there is to print, unless it runs a script.
fn start(words: &[OsString]) -> Result<String, Box<Report>> {
    let Line { mode, script, output, options, shell_flags } = read(words)?;
    let script = || script.as_deref().map_or_else(only_script, find_script);
    match mode {
        Mode::Print(text) => Ok(text),
        Mode::Translate => translate(&script()?, output.as_deref(), &options),
        Mode::Clean(leavings) => {
            let log = log_of(&script()?);
            let failure = |error| format!("cannot remove what `{}` lists: {error}", log.display());
            clean(&log, leavings).map_err(|error| Diagnostic::error(failure(error)))?;
            Ok(String::new())
        }
        Mode::Run => {
            let (script, mut settings) = (script()?, Settings::from_environment()?);
            settings.view.tool = Some(NAME);
            let (shared_options, translation) = (None, None);
            let supervision = Default::default();
            Launch { script, options, shared_options, shell_flags, translation, supervision }
                .run(settings)
        }
    }
}

fn read(words: &[OsString]) -> Result<Line, Diagnostic> {
    let text = |word: &OsString| {
        let error = || Diagnostic::error(format!("`{}` is not in UTF-8", word.display()));
        word.to_str().map(String::from).ok_or_else(error)
    };
    let (mut line, mut words) = (Line::default(), words.iter());
    while let Some(word) = words.next() {
        let mut value = || {
            let error = || Diagnostic::error(format!("`{}` needs a word after it", word.display()));
            words.next().ok_or_else(error).and_then(text)
        };
        match &*word.to_string_lossy() {
            "-case" => line.options.keeps_case = true,
            "-ignore" => line.options.keeps_going = true,
            "-silent" => line.options.is_silent = true,
            // There are no intermediate files to keep.
            "-debug" => {}
            "-sh" => line.shell_flags.extend(value()?.split_whitespace().map(String::from)),
            "-v" => {
                let error = |reason| Diagnostic::error(format!("after `-v`: {reason}"));
                line.options.variables.push(parse_variable(&value()?).map_err(error)?);
            }
            "-script" => line.mode = Mode::Translate,
            "-output" => line.output = Some(value()?.into()),
            "-clean" => line.mode = Mode::Clean(Leavings::All),
            "-sweep" => line.mode = Mode::Clean(Leavings::Temporary),
            "-help" | "--help" => line.mode = Mode::Print(USAGE.into()),
            "-version" | "--version" => line.mode = Mode::Print(version_line()),
            "-expand" | "-indent" => {
                return Err(Diagnostic::error("karri has no `svl -expand`").help(
                    "it chooses the steps of a reduction as it goes, and lists them in the log",
                ));
            }
            flag if flag.starts_with('-') => {
                let error = Diagnostic::error(format!("`svl` has no flag `{flag}`"));
                return Err(error.help("`svl -help` lists its flags"));
            }
            _ if line.script.is_some() => {
                return Err(Diagnostic::error(format!(
                    "`{}` is one word too many",
                    word.display()
                )));
            }
            _ => {
                line.script = Some(word.into());
                if let Mode::Run = line.mode {
                    line.options.arguments = words.by_ref().map(text).collect::<Result<_, _>>()?;
                }
            }
        }
    }
    Ok(line)
}

/// The one in the current folder, or else `demo.svl`.
fn only_script() -> Result<PathBuf, Diagnostic> {
    let mut scripts = Disk.list(Path::new("")).unwrap_or_default();
    scripts.retain(|path| is_script(path));
    let usual = scripts.iter().find(|path| scripts.len() == 1 || *path == Path::new("demo.svl"));
    usual.cloned().ok_or_else(|| {
        let count = if scripts.is_empty() { "no script" } else { "several scripts" };
        Diagnostic::error(format!("this folder has {count}")).help("name one: `svl FILE.svl`")
    })
}

fn translate(path: &Path, output: Option<&Path>, options: &Options) -> Result<String, Box<Report>> {
    let script = Script::read(path, &Disk)?;
    let failure = |error| -> Box<Report> {
        Diagnostic::error(format!("cannot write the translation: {error}")).into()
    };
    let [program, whole] = [env::current_exe(), path::absolute(path)];
    let [program, whole] = [program.map_err(failure)?, whole.map_err(failure)?];
    let mut command =
        vec![program.display().to_string(), "run".into(), whole.display().to_string()];
    command.extend(options.variables.iter().map(|(name, value)| format!("--set={name}={value}")));
    command.extend(options.keeps_case.then(|| "--case".into()));
    command.extend(options.keeps_going.then(|| "--keep-going".into()));
    command.push("--translation".into());
    let text = script.to_shell(&command);
    match output {
        Some(output) if is_script(output) => {
            Err(Diagnostic::error(format!("`{}` names a script", output.display())).into())
        }
        Some(output) => fs::write(output, text).map(|()| String::new()).map_err(failure),
        None => Ok(text),
    }
}
