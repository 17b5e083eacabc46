//! Line editing, on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, ioctl_tiocgptpeer, openpt, unlockpt};

use crate::{ENDLESS, Folder};

struct Screen {
    terminal: File,
    unread: String,
}

impl Screen {
    fn wait_for(&mut self, text: &str) {
        let mut bytes = [0; 4096];
        while !self.unread.contains(text) {
            let read = self.terminal.read(&mut bytes);
            let length = read.unwrap_or_else(|_| panic!("no `{text}` in {:?}", self.unread));
            self.unread += &String::from_utf8_lossy(&bytes[..length]);
        }
        self.unread.drain(..self.unread.find(text).unwrap() + text.len());
    }

    /// Types at the next prompt.
    fn answer(&mut self, keys: &str) {
        // The editor turns on bracketed paste once it has the terminal.
        self.wait_for("\x1b[?2004h");
        self.terminal.write_all(keys.as_bytes()).unwrap();
    }
}

#[test]
fn lines_are_edited_recalled_and_completed_and_an_interrupt_loses_nothing() {
    let folder = Folder::with(ENDLESS);
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let terminal = File::from(openpt(flags).unwrap());
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    let peer = || Stdio::from(ioctl_tiocgptpeer(&terminal, flags).unwrap());
    let mut command = folder.command("simulate m.lotos --timeout 60");
    command.env("TERM", "xterm").stdin(peer()).stdout(peer()).stderr(peer());
    let mut child = command.spawn().unwrap();
    drop(command);
    let mut screen = Screen { terminal, unread: String::new() };

    // Left and backspace, the line before, a line given up, completion, and two lines pasted.
    for (keys, shown) in [
        ("1 \x1b[D\x7f2\r", "[1] B"),
        ("\x1b[A\r", "[2] B"),
        ("back 2\x03", "\n"),
        ("nonsense\r", "neither a command"),
        ("tra\t\r", "[2] B"),
        ("\x1b[200~back\nforward\x1b[201~\r", "[2] B"),
    ] {
        screen.answer(keys);
        screen.wait_for(shown);
    }
    screen.answer("random 1T\r");
    screen.wait_for("\x1b[?2004l");
    std::thread::sleep(std::time::Duration::from_millis(300));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    screen.wait_for("interrupted; no step is lost");
    screen.answer("goto 2\r");
    screen.answer("save t.seq\r");
    screen.answer("\x04");
    assert_eq!(child.wait().unwrap().code(), Some(0));
    assert_eq!(folder.read("t.seq").matches("\"B\"").count(), 2);
}
