//! The three streams of a running program, none of which can block the tester.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::time::Duration;

use karri_source::Diagnostic;

use super::activity::{Look, look};
use super::keeper::Keeper;
use super::lines::{Lines, Tail};

const LAST_READS: usize = 16;

pub struct Pipes {
    keeper: Keeper,
    /// Until either side closes it.
    input: Option<ChildStdin>,
    buffer: Box<[u8]>,
    pub lines: Lines,
    pub errors: Tail,
    pub status: Option<ExitStatus>,
    pub has_printed: bool,
}

impl Pipes {
    pub fn start(words: &[OsString]) -> Result<Self, Diagnostic> {
        let Some((program, arguments)) = words.split_first() else {
            return Err(Diagnostic::error("there is no program to test"));
        };
        let mut command = Command::new(program);
        command.args(arguments);
        Self::connect(command).map_err(|error| unstarted(&program.to_string_lossy(), &error))
    }

    fn connect(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut keeper = Keeper::start(command)?;
        let input = keeper.process.stdin.take();
        input.iter().try_for_each(|input| rustix::io::ioctl_fionbio(input, true))?;
        let (buffer, (lines, errors)) = (vec![0; 1 << 16].into(), Default::default());
        Ok(Pipes { keeper, input, buffer, lines, errors, status: None, has_printed: false })
    }

    pub fn kill(&mut self) {
        self.keeper.kill();
    }

    pub fn look(&self) -> Look {
        look(self.keeper.process.id(), self.input.as_ref().map(AsRawFd::as_raw_fd))
    }

    /// Gives how many bytes are dealt with. A program that has closed its input ignores all.
    pub fn write(&mut self, bytes: &[u8]) -> usize {
        match self.input.as_mut().map(|input| input.write(bytes)) {
            Some(Ok(length)) => length,
            Some(Err(it))
                if matches!(it.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                0
            }
            _ => {
                self.close_input();
                bytes.len()
            }
        }
    }

    /// The bytes that were sent, and that the program may yet read.
    pub fn unread(&self) -> u64 {
        self.input.as_ref().and_then(|input| rustix::io::ioctl_fionread(input).ok()).unwrap_or(0)
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Whether it has exited, and nothing that it started can print any more.
    pub fn is_over(&self) -> bool {
        self.status.is_some() && self.keeper.process.stdout.is_none()
    }

    /// Waits for news on any stream, or for room to write, and reads once. Gives whether any came.
    pub fn pump(&mut self, wait: Duration, wants_room: bool) -> bool {
        let Keeper { process, report } = &self.keeper;
        let watch = |file: Option<&dyn AsFd>, events| libc::pollfd {
            fd: file.map_or(-1, |file| file.as_fd().as_raw_fd()),
            events,
            revents: 0,
        };
        let output = process.stdout.as_ref().filter(|_| !self.lines.is_full());
        let mut files = [
            watch(output.map(|it| it as _), libc::POLLIN),
            watch(process.stderr.as_ref().map(|it| it as _), libc::POLLIN),
            watch(self.status.is_none().then_some(report), libc::POLLIN),
            watch(
                self.input.as_ref().map(|it| it as _),
                if wants_room { libc::POLLOUT } else { 0 },
            ),
        ];
        let milliseconds = wait.as_micros().div_ceil(1000) as i32;
        // SAFETY: the array has that length.
        let ready = unsafe { libc::poll(files.as_mut_ptr(), files.len() as _, milliseconds) };
        let [output, errors, report, input] = files.map(|file| file.revents);
        if output != 0 {
            let bytes = read(&mut self.keeper.process.stdout, &mut self.buffer);
            self.has_printed |= !bytes.is_empty();
            self.lines.push(if self.keeper.process.stdout.is_some() { bytes } else { b"\n" });
        }
        if errors != 0 {
            self.errors.push(read(&mut self.keeper.process.stderr, &mut self.buffer));
        }
        // What it printed before it ended comes first.
        if report != 0 && output == 0 && !self.has_waiting_output() {
            self.status = Some(self.keeper.status());
        }
        if input & (libc::POLLERR | libc::POLLHUP) != 0 {
            self.close_input();
        }
        ready > 0
    }

    /// Reads what has come already, or about a pipe's fill of it.
    pub fn catch_up(&mut self) {
        let _ = (0..LAST_READS).all(|_| self.pump(Duration::ZERO, false));
    }

    fn has_waiting_output(&self) -> bool {
        let output = self.keeper.process.stdout.as_ref().filter(|_| !self.lines.is_full());
        output.is_some_and(|output| rustix::io::ioctl_fionread(output).unwrap_or(0) > 0)
    }
}

fn unstarted(program: &str, error: &io::Error) -> Diagnostic {
    let message = Diagnostic::error(format!("cannot start `{program}`: {error}"));
    match error.kind() {
        io::ErrorKind::NotFound if program.contains(' ') => message
            .help("no shell reads the command; give each word as an argument, or use `sh -c`"),
        io::ErrorKind::NotFound if !program.contains('/') => {
            message.help(format!("a program in this folder is `./{program}`"))
        }
        io::ErrorKind::PermissionDenied => {
            message.help("make it executable, or name its interpreter first")
        }
        _ => message,
    }
}

/// Closes the stream at its end.
fn read<'a>(stream: &mut Option<impl Read>, buffer: &'a mut [u8]) -> &'a [u8] {
    match stream.as_mut().map(|stream| stream.read(buffer)) {
        Some(Ok(length @ 1..)) => return &buffer[..length],
        Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
        _ => *stream = None,
    }
    &[]
}
