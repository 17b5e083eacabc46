//! Threads that work on numbered pieces at the same time, and hand them in one by one, in order.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// A poisoned lock means that a thread has panicked, which its scope will pass on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn unlocked<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on up to this many threads, the caller's among them.
pub fn on_threads(threads: usize, work: impl Fn() + Sync) {
    thread::scope(|scope| {
        for _ in 1..threads {
            // The others do the share of a thread that the system refuses.
            let _ = thread::Builder::new().spawn_scoped(scope, &work);
        }
        work();
    });
}

/// What the pieces are handed to, or the first error in their order.
pub struct Turns<T, E> {
    state: Mutex<State<T, E>>,
    changed: Condvar,
}

struct State<T, E> {
    /// The piece whose turn it is, unless the work has stopped.
    next: Option<u64>,
    outcome: Result<T, E>,
}

impl<T: Send, E: Send> Turns<T, E> {
    /// Runs `work` on each thread. Every piece that it starts must take its turn.
    pub fn run(threads: usize, receiver: T, work: impl Fn(&Self) + Sync) -> Result<T, E> {
        let state = Mutex::new(State { next: Some(0), outcome: Ok(receiver) });
        let turns = Turns { state, changed: Condvar::new() };
        on_threads(threads, || {
            let _alarm = Alarm(&turns);
            work(&turns);
        });
        unlocked(turns.state).outcome
    }

    /// Waits for the pieces before this one, and hands it in. Tells whether the work goes on.
    pub fn take(&self, piece: u64, hand_in: impl FnOnce(&mut T) -> Result<(), E>) -> bool {
        let is_early = |state: &mut State<T, E>| state.next.is_some_and(|next| next != piece);
        let waited = self.changed.wait_while(lock(&self.state), is_early);
        let state = &mut *waited.unwrap_or_else(PoisonError::into_inner);
        if let (Some(_), Ok(receiver)) = (state.next.take(), &mut state.outcome) {
            match hand_in(receiver) {
                Ok(()) => state.next = Some(piece + 1),
                Err(error) => state.outcome = Err(error),
            }
        }
        self.changed.notify_all();
        state.next.is_some()
    }
}

/// Wakes those who would wait for ever on a thread that panics.
struct Alarm<'a, T, E>(&'a Turns<T, E>);

impl<T, E> Drop for Alarm<'_, T, E> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(&self.0.state).next = None;
            self.0.changed.notify_all();
        }
    }
}
