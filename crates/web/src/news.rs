//! The socket on which a page is told all that there is, and then each change.

use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde_json::json;

use crate::{Shared, Workbench};

pub async fn connect(State(workbench): Shared, upgrade: WebSocketUpgrade) -> Response {
    // The page says nothing here.
    let upgrade = upgrade.max_message_size(1 << 10);
    upgrade.on_upgrade(async move |socket| tell(socket, workbench).await.unwrap_or_default())
}

fn hello(Workbench { folder, launcher, .. }: &Workbench) -> Utf8Bytes {
    let hello = json!({
        "news": "hello",
        "name": folder.root.file_name().unwrap_or(folder.root.as_os_str()).to_string_lossy(),
        "root": folder.root.to_string_lossy(),
        "scratch": folder.scratch.to_string_lossy(),
        "include": launcher.include.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>(),
        "version": env!("CARGO_PKG_VERSION"),
    });
    hello.to_string().into()
}

/// A page that falls too far behind is dropped, and connects again.
async fn tell(mut socket: WebSocket, workbench: Arc<Workbench>) -> Option<()> {
    let mut tree = workbench.tree.subscribe();
    socket.send(Message::Text(hello(&workbench))).await.ok()?;
    tree.changed().await.ok()?;
    let listing = tree.borrow_and_update().clone();
    let (past, mut runs) = workbench.history.subscribe();
    for news in [listing].into_iter().chain(past) {
        socket.send(Message::Text(news)).await.ok()?;
    }
    loop {
        let news = tokio::select! {
            news = runs.recv() => news.ok()?,
            _ = tree.changed() => tree.borrow_and_update().clone(),
            message = socket.recv() => {
                message?.ok()?;
                continue;
            }
        };
        socket.send(Message::Text(news)).await.ok()?;
    }
}
