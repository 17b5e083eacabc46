//! Runs a translated script in `sh`, and watches over it.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use karri_source::Diagnostic;
use karri_source::fence::Fence;

use crate::processes::Family;
use crate::record::Note;
use crate::transcript::Transcript;
use crate::translation::quoted;
use crate::workshop::{self, Context, Workshop};
use crate::{CALL, Options, Runner, Script, Stop, variables};

pub(crate) const SH: &str = "/bin/sh";

/// Systems limit the length of one argument.
const LONGEST_ARGUMENT: usize = 100_000;

const TICK: Duration = Duration::from_millis(20);

/// How long a stopped script may take to empty its pipes and to run its own traps.
const GRACE: Duration = Duration::from_secs(1);

/// What a shell needs to run a script.
pub struct Host<'a> {
    /// A program that passes its arguments to [`Call`](crate::Call) if the first is [`CALL`].
    pub program: PathBuf,
    /// Fills a folder with the commands that come first on the script's `PATH`.
    pub make_links: &'a dyn Fn(&Path) -> io::Result<()>,
    /// From which that program and those commands learn the limits. `None` removes a variable.
    pub environment: Vec<(&'a str, Option<OsString>)>,
    /// For the shell itself, such as `-x`.
    pub flags: Vec<String>,
    /// What [`Script::to_shell`] gave, to be run in place of a new translation.
    pub translation: Option<String>,
}

pub(crate) fn cannot_run(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run the script's shell lines: {error}"))
        .help(format!("they need `{SH}`, and room in the folder that TMPDIR names"))
}

/// Gives the notes of the steps, and the status of the script's own `exit` unless it is 0.
pub(crate) fn run(
    runner: Runner,
    script: &Script,
    host: &Host,
    transcript: &mut Transcript,
) -> Result<(Vec<Note>, Option<i32>), Diagnostic> {
    let translation = host.translation.clone().unwrap_or_else(|| script.translation());
    if host.translation.is_some() && !translation.contains(&script.fingerprint()) {
        let error = format!("`{}` has changed since it was translated", script.name());
        return Err(Diagnostic::error(error).help("translate it again"));
    }
    script.check_shell(&translation)?;
    let mut run = || {
        // Whoever confines a run removes its scratch folder, even if the run is killed.
        let parent = Fence::folders().and_then(<[_]>::last).cloned().unwrap_or_else(env::temp_dir);
        let folder = tempfile::Builder::new().prefix("karri-script-").tempdir_in(parent)?;
        let workshop = Workshop(std::path::absolute(folder.path())?);
        let mut command = command(&workshop, script, &translation, runner.options, host)?;
        if !transcript.sink.is_standard() {
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
        }
        let ending = watch(command.spawn()?, &workshop, runner, transcript)?;
        Ok((workshop.notes()?, ending))
    };
    let (mut notes, (status, cut)) = run().map_err(cannot_run)?;
    if let Some(error) = transcript.failure.take() {
        return Err(Diagnostic::error(format!("cannot write the output: {error}")));
    }
    if let Some(cut) = cut {
        // The steps that were then at work only know that they were told to end.
        for note in notes.iter_mut().filter(|note| note.stop.is_some()) {
            note.stop = Some(cut);
            note.record.iter_mut().for_each(|record| record.stopped = Some(cut));
        }
        notes.push(Note { stop: Some(cut), ..Note::default() });
    }
    match status.code() {
        _ if notes.iter().any(|note| note.stop.is_some()) => Ok((notes, None)),
        Some(code) => Ok((notes, (code != 0).then_some(code))),
        None => Err(Diagnostic::error(format!("the script's shell was ended by a {status}"))),
    }
}

/// Furnishes the workshop, and gives the command that runs the script.
fn command(
    workshop: &Workshop,
    script: &Script,
    translation: &str,
    options: &Options,
    host: &Host,
) -> io::Result<Command> {
    let log = options.log.as_deref().map(std::path::absolute).transpose()?;
    let context = Options { log: log.clone(), ..options.clone() };
    workshop.furnish(script.text(), &Context { name: script.name().into(), options: context })?;
    let commands = installation(&workshop.0, host)?;
    let outer = env::var_os("PATH").unwrap_or("/usr/bin:/bin".into());
    let path = env::join_paths([commands].into_iter().chain(env::split_paths(&outer)));

    let passed = variables::names().map(|name| format!("{name}=\"${{{name}-}}\" "));
    let prelude = format!(
        "karri_program=$KARRI_PROGRAM karri_log=$KARRI_LOG karri_entry={CALL}\n\
         karri_call() {{ {}\"$karri_program\" {CALL} \"$@\"; }}\n{}",
        passed.collect::<String>(),
        include_str!("prelude.sh")
    );
    fs::write(workshop.0.join("prelude.sh"), prelude)?;
    let in_workshop = |name: &str| format!("\"${}\"/{}", workshop::FOLDER, quoted(name));
    // Given as a text, and not as a file, it has the script's name in the shell's messages.
    let mut text = format!(". {}; {translation}", in_workshop("prelude.sh"));
    if text.len() > LONGEST_ARGUMENT {
        fs::write(workshop.0.join("script.sh"), &text)?;
        text = format!("eval \"$(cat {})\"", in_workshop("script.sh"));
    }

    let mut command = Command::new(SH);
    command.args(&host.flags).arg("-c").arg(text).arg(script.name()).args(&options.arguments);
    command.env("PATH", path.map_err(io::Error::other)?).env("CADP", &workshop.0);
    command.env(workshop::FOLDER, &workshop.0).env("KARRI_PROGRAM", &host.program);
    command.env("KARRI_LOG", log.filter(|log| log.exists()).unwrap_or("/dev/null".into()));
    for (name, value) in &host.environment {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.envs(options.variables.iter().cloned());
    Ok(command)
}

/// Makes the places under `$CADP` where scripts look for commands, and gives one for the `PATH`.
fn installation(root: &Path, host: &Host) -> io::Result<PathBuf> {
    let [binaries, scripts] = ["bin.x64", "com"].map(|name| root.join(name));
    for folder in [&binaries, &scripts] {
        fs::create_dir(folder)?;
        (host.make_links)(folder)?;
    }
    fs::write(scripts.join("arch"), format!("#!{SH}\necho x64\n"))?;
    #[cfg(unix)]
    fs::set_permissions(scripts.join("arch"), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(binaries)
}

enum Event {
    Output(Vec<u8>),
    Remark(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

fn forward(
    mut stream: impl Read + Send + 'static,
    events: SyncSender<Event>,
    event: fn(Vec<u8>) -> Event,
) -> io::Result<()> {
    let pump = move || {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = stream.read(&mut buffer)
            && events.send(event(buffer[..length].to_vec())).is_ok()
        {}
    };
    thread::Builder::new().spawn(pump).map(drop)
}

/// Waits for the shell, and ends all its processes if the script is stopped. Gives its status, and
/// the deadline or interrupt if that was the reason.
fn watch(
    mut shell: Child,
    workshop: &Workshop,
    runner: Runner,
    transcript: &mut Transcript,
) -> io::Result<(ExitStatus, Option<Stop>)> {
    let (sender, events) = mpsc::sync_channel(16);
    let mut family = Family::of(shell.id());
    let start = || {
        shell.stdout.take().map(|it| forward(it, sender.clone(), Event::Output)).transpose()?;
        shell.stderr.take().map(|it| forward(it, sender.clone(), Event::Remark)).transpose()?;
        thread::Builder::new().spawn(move || sender.send(Event::Exit(shell.wait())))
    };
    start().inspect_err(|_| family.kill())?;

    let (mut exit, mut cut, mut due, mut is_terminated) = (None, None, None, false);
    loop {
        let event = events.recv_timeout(TICK);
        let is_drained = matches!(event, Err(RecvTimeoutError::Disconnected));
        match event {
            Ok(Event::Output(bytes)) if transcript.failure.is_none() => {
                transcript.failure = transcript.sink.print(&bytes).err();
            }
            Ok(Event::Remark(bytes)) => transcript.sink.remark(&bytes),
            Ok(Event::Exit(status)) => exit = Some((status?, Instant::now())),
            _ => {}
        }
        let now = Instant::now();
        if cut.is_none()
            && let Err(limit) = runner.budget.poll()
        {
            (cut, due) = (Some(limit.into()), due.filter(|_| is_terminated).or(Some(now)));
        }
        if due.is_none() && (transcript.failure.is_some() || workshop.is_stopped()) {
            due = Some(now + GRACE);
        }
        if let Some((status, time)) = exit {
            // What the script has left running on purpose may keep the pipes open.
            let is_read = is_drained || now > time + GRACE / 4;
            if is_read && (!is_terminated || family.is_gone()) {
                return Ok((status, cut));
            }
            if is_drained {
                thread::sleep(TICK / 4);
            }
        }
        if due.is_some_and(|due| now >= due) && (is_terminated || exit.is_none()) {
            // Without that file, the signal alone must do.
            let _ = workshop.stop();
            if is_terminated {
                family.kill()
            } else {
                family.terminate()
            }
            (due, is_terminated) = (Some(now + GRACE), true);
        }
    }
}
