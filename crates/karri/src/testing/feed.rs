//! A stream that may keep its reader waiting, read so that the budget is still polled.

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use karri_lts::{Budget, Limit};

const CHUNK: usize = 1 << 16;
const TICK: Duration = Duration::from_millis(20);
/// Once the verdict is in, reading ends at so long a pause, or after so long in all.
const PAUSE: Duration = Duration::from_millis(100);
const AFTERMATH: Duration = Duration::from_millis(500);

/// What a feed shares with whoever reads from it through a buffer.
#[derive(Default)]
pub struct Pace {
    deadline: Cell<Option<Instant>>,
    /// Whether it gave up waiting. The read then fails.
    pub has_given_up: Cell<bool>,
    /// What made a read fail, if it was the budget.
    pub limit: Cell<Option<Limit>>,
}

impl Pace {
    pub fn hurry(&self) {
        self.deadline.set(Some(Instant::now() + AFTERMATH));
    }
}

pub struct Feed<'a> {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    pace: &'a Pace,
    budget: &'a Budget,
}

impl<'a> Feed<'a> {
    /// A thread reads ahead. It ends with the stream, or at its next read after the feed is dropped.
    pub fn new(
        mut read: impl FnMut(&mut [u8]) -> io::Result<usize> + Send + 'static,
        pace: &'a Pace,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let (sender, chunks) = sync_channel(4);
        let pump = move || {
            let mut buffer = vec![0; CHUNK];
            loop {
                match read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return drop(sender.send(Err(error))),
                    Ok(count) if sender.send(Ok(buffer[..count].to_vec())).is_err() => return,
                    Ok(_) => {}
                }
            }
        };
        std::thread::Builder::new().spawn(pump).map_err(|_| Limit::Memory)?;
        Ok(Feed { chunks, chunk: Cursor::default(), pace, budget })
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.chunk.read(buffer)?;
            if count > 0 {
                return Ok(count);
            } else if let Err(limit) = self.budget.poll() {
                self.pace.limit.set(Some(limit));
                return Err(io::ErrorKind::TimedOut.into());
            }
            let deadline = self.pace.deadline.get();
            let next = match deadline {
                Some(deadline) if Instant::now() > deadline => Err(RecvTimeoutError::Timeout),
                Some(_) => self.chunks.recv_timeout(PAUSE),
                None => self.chunks.recv_timeout(TICK),
            };
            match next {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) if deadline.is_none() => {}
                Err(RecvTimeoutError::Timeout) => {
                    self.pace.has_given_up.set(true);
                    return Err(io::ErrorKind::TimedOut.into());
                }
            }
        }
    }
}
