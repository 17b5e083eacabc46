//! The address that is given to the browser's command, where any user of the machine can read it.
//!
//! So it does not hold the token. It leads there once, soon, and on Linux only for the same user.

use std::io;
use std::net::SocketAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::gate::Secret;
use crate::lock;

const LIFE: Duration = Duration::from_secs(120);
const PREFIX: &str = "/open/";

pub struct Invitation {
    secret: Secret,
    /// None unless it is issued and unused.
    issued: Mutex<Option<Instant>>,
}

impl Invitation {
    pub fn new() -> io::Result<Self> {
        Ok(Invitation { secret: Secret::new()?, issued: Mutex::default() })
    }

    /// Gives its path.
    pub fn issue(&self) -> String {
        *lock(&self.issued) = Some(Instant::now());
        format!("{PREFIX}{}", self.secret.text())
    }

    pub fn redeem(&self, path: &str, peer: SocketAddr, own_port: u16) -> bool {
        path.strip_prefix(PREFIX).is_some_and(|guess| self.secret.is(guess))
            && is_same_user(peer, own_port)
            && lock(&self.issued).take().is_some_and(|time| time.elapsed() < LIFE)
    }
}

/// Root counts too: it can read the token anyway, and relays the connections of WSL.
#[cfg(target_os = "linux")]
fn is_same_user(peer: SocketAddr, own_port: u16) -> bool {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(std::fs::read_to_string);
    let table: String = tables.into_iter().flatten().collect();
    let own = rustix::process::geteuid().as_raw();
    let users = owners(&table, peer.port(), own_port);
    // Some sandboxes list no socket, not even the server's.
    let is_blind = owners(&table, own_port, 0).is_empty();
    is_blind || !users.is_empty() && users.iter().all(|&user| user == own || user == 0)
}

#[cfg(not(target_os = "linux"))]
fn is_same_user(_: SocketAddr, _: u16) -> bool {
    true
}

/// The users whose sockets lead from one port to another, in a table like `/proc/net/tcp`.
#[cfg(target_os = "linux")]
fn owners(table: &str, from: u16, to: u16) -> Vec<u32> {
    let [from, to] = [from, to].map(|port| format!(":{port:04X}"));
    let owner = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, remote, _, _, _, _, user, ..]
            if local.ends_with(&from) && remote.ends_with(&to) =>
        {
            user.parse().ok()
        }
        _ => None,
    };
    table.lines().filter_map(owner).collect()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_connection_belongs_to_the_user_of_its_near_end() {
        let table = "sl local_address rem_address st tx_queue rx_queue tr tm->when retrnsmt uid\n\
            0: 0100007F:1F90 0100007F:C000 01 00000000:00000000 00:00000000 00000000 1000 0 7\n\
            1: 0100007F:C000 0100007F:1F90 01 00000000:00000000 00:00000000 00000000 1001 0 8\n";
        assert_eq!(super::owners(table, 0xC000, 8080), [1001]);
        assert!(super::owners(table, 0xC001, 8080).is_empty());
    }
}
