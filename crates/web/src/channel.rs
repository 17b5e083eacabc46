//! A channel: a socket joined to the standard streams of a long-lived child.
//!
//! The page's first message is the order. After it, text frames are the child's own messages. A
//! binary frame is an interrupt if the page sends it, and the cause of the end if the server does.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;

use crate::child::{self, Child, Order, Stream};
use crate::{Shared, Workbench};

const COMMANDS: [&str; 3] = ["browse", "lsp", "simulate"];

const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// How long a child that has closed its output may take to end.
const GRACE: Duration = Duration::from_secs(5);

/// How a child's messages are told apart.
#[derive(Clone, Copy)]
enum Framing {
    Lines,
    /// That of the Language Server Protocol.
    Headers,
}

pub async fn connect(State(workbench): Shared, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(async move |mut socket| {
        if let Some(cause) = serve(&mut socket, workbench).await {
            let _ = socket.send(Message::Binary(cause.into())).await;
            let _ = socket.send(Message::Close(None)).await;
            // Closing with unread frames would reset the connection, and might lose the cause.
            let drained = async { while let Some(Ok(_)) = socket.recv().await {} };
            let _ = tokio::time::timeout(GRACE, drained).await;
        }
    })
}

/// Gives the cause of the end, unless the page has left.
async fn serve(socket: &mut WebSocket, workbench: Arc<Workbench>) -> Option<String> {
    let order: Order = match serde_json::from_slice(&socket.recv().await?.ok()?.into_data()) {
        Ok(order) => order,
        Err(error) => return Some(format!("cannot read the order: {error}")),
    };
    match workbench.launcher.start(&workbench.folder, &order, &COMMANDS, &[]) {
        Ok(child) if order.args[0] == "lsp" => relay(socket, child, Framing::Headers).await,
        Ok(child) => relay(socket, child, Framing::Lines).await,
        Err(refusal) => Some(refusal.message),
    }
}

/// Each stream has a task, so that a child that does not read still can be heard and interrupted.
async fn relay(socket: &mut WebSocket, mut child: Child, framing: Framing) -> Option<String> {
    let (requests, waiting) = mpsc::unbounded_channel();
    let (replying, mut replies) = mpsc::channel(1);
    tokio::spawn(framing.write_all(waiting, child.process.stdin.take()?));
    tokio::spawn(framing.read_all(child.process.stdout.take()?, replying));
    let mut messages = Stream::new(child.process.stderr.take());
    loop {
        tokio::select! {
            frame = socket.recv() => match frame?.ok()? {
                Message::Text(text) => drop(requests.send(text)),
                Message::Binary(_) => child.interrupt(),
                _ => {}
            },
            reply = replies.recv() => match reply {
                Some(text) => socket.send(Message::Text(text.into())).await.ok()?,
                None => break,
            },
            () = messages.read(), if messages.is_open() => {}
        }
    }
    let ending = async { tokio::join!(child.process.wait(), messages.read_to_end()).0 };
    let Ok(status) = tokio::time::timeout(GRACE, ending).await else {
        return Some(format!("an answer was larger than {} MiB", MAX_MESSAGE_BYTES >> 20));
    };
    let words = messages.take();
    Some(match (child::crash(&status, &words), words.trim()) {
        (None, "") => "the job has ended".into(),
        (None, words) => words.into(),
        (Some(crash), words) => format!("{crash}\n{words}").trim().into(),
    })
}

impl Framing {
    async fn write_all(
        self,
        mut texts: mpsc::UnboundedReceiver<Utf8Bytes>,
        mut input: ChildStdin,
    ) -> Option<()> {
        loop {
            let text = texts.recv().await?;
            let framed = match self {
                Framing::Lines => format!("{text}\n"),
                Framing::Headers => format!("Content-Length: {}\r\n\r\n{text}", text.len()),
            };
            input.write_all(framed.as_bytes()).await.ok()?;
        }
    }

    async fn read_all(self, output: ChildStdout, texts: mpsc::Sender<String>) -> Option<()> {
        let mut output = BufReader::with_capacity(1 << 16, output);
        loop {
            let bytes = match self {
                Framing::Lines => read_line(&mut output).await?,
                Framing::Headers => read_body(&mut output).await?,
            };
            texts.send(String::from_utf8_lossy(&bytes).into_owned()).await.ok()?;
        }
    }
}

/// Without its end. A line that is cut short is no message.
async fn read_line(output: &mut BufReader<ChildStdout>) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    output.take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line).await.ok()?;
    line.pop_if(|last| *last == b'\n')?;
    line.pop_if(|last| *last == b'\r');
    Some(line)
}

async fn read_body(output: &mut BufReader<ChildStdout>) -> Option<Vec<u8>> {
    let mut length = None;
    while let header @ [_, ..] = &read_line(output).await?[..] {
        if let Some(digits) = header.strip_prefix(b"Content-Length: ") {
            length = str::from_utf8(digits).ok()?.parse().ok();
        }
    }
    let mut body = vec![0; length.filter(|&length| length <= MAX_MESSAGE_BYTES)?];
    output.read_exact(&mut body).await.ok()?;
    Some(body)
}
