//! What every request must show, and what every answer tells the browser.
//!
//! The token is in each address, and in no cookie: a browser would send that to the host's other
//! ports, where another user may listen.

use std::io;
use std::net::SocketAddr;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use crate::Shared;

/// The editor writes style sheets into the page. They can load nothing.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
                      img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 7] = [
    ("cache-control", "no-store"),
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// 128 random bits, as text.
pub struct Secret(String);

impl Secret {
    pub fn new() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Secret(format!("{:032x}", u128::from_ne_bytes(bytes))))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// Its time does not tell how much of a guess is right.
    pub fn is(&self, guess: &str) -> bool {
        let differences = self.0.bytes().zip(guess.bytes()).map(|(own, other)| own ^ other);
        guess.len() == self.0.len()
            && differences.fold(0, |all, it| std::hint::black_box(all | it)) == 0
    }
}

pub struct Gate {
    port: u16,
    token: Secret,
}

impl Gate {
    pub fn new(port: u16) -> io::Result<Self> {
        Ok(Gate { port, token: Secret::new()? })
    }

    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn front_page(&self) -> String {
        format!("/?token={}", self.token.text())
    }

    /// Of every other path.
    pub fn prefix(&self) -> String {
        format!("/{}", self.token.text())
    }

    /// Any other name may be one that a site has pointed at this machine.
    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }

    fn check_source(&self, request: &Request) -> Result<(), &'static str> {
        let all = |name| request.headers().get_all(name).iter().map(|it| it.to_str().unwrap_or(""));
        let hosts: Vec<_> = all(HOST).collect();
        let is_absolute = request.uri().authority().is_some();
        match hosts[..] {
            [host] if self.is_own(host) && !is_absolute => {
                let is_same =
                    all(ORIGIN).all(|origin| origin.strip_prefix("http://") == Some(host));
                is_same.then_some(()).ok_or("Another site may not use the workbench.")
            }
            _ => Err("The workbench answers only at the address that `karri ui` printed."),
        }
    }

    fn has_token(&self, uri: &Uri) -> bool {
        let token = match uri.path() {
            "/" => {
                uri.query().and_then(|it| it.split('&').find_map(|it| it.strip_prefix("token=")))
            }
            path => path.split('/').nth(1),
        };
        token.is_some_and(|token| self.token.is(token))
    }
}

pub async fn guard(
    State(workbench): Shared,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let gate = &workbench.gate;
    let refuse = |reason: &'static str| (StatusCode::FORBIDDEN, reason).into_response();
    let mut response = match gate.check_source(&request) {
        Err(reason) => refuse(reason),
        Ok(()) if gate.has_token(request.uri()) => next.run(request).await,
        Ok(()) if workbench.invitation.redeem(request.uri().path(), peer, gate.port) => {
            Redirect::to(&gate.front_page()).into_response()
        }
        Ok(()) => refuse("Open the whole address that `karri ui` printed, with its token."),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
