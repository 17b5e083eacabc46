//! The server's life, and its routes.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, io};

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use karri::Diagnostic;
use xxhash_rust::xxh3::xxh3_64;

use crate::child::Launcher;
use crate::folder::Folder;
use crate::gate::{self, Gate};
use crate::{Workbench, channel, examples, files, invitation, news, page, run, tree};

/// JSON may spend six bytes on one of a file.
const MAX_BODY_BYTES: usize = 6 * files::MAX_EDITED_BYTES + (1 << 16);

const TICK: Duration = Duration::from_millis(100);

pub struct Setting {
    pub folder: PathBuf,
    /// Without one, it is the folder's usual port, or else any that is free.
    pub port: Option<u16>,
    /// The folders of `-I`. Children may read them, and those of `path`, which is `KARRI_PATH`.
    pub include: Vec<PathBuf>,
    pub path: Vec<PathBuf>,
}

/// It has its port, and answers once it [serves](Self::serve).
pub struct Server {
    listener: TcpListener,
    workbench: Arc<Workbench>,
}

fn cannot_start(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot start the workbench: {error}"))
}

fn listen(port: u16) -> Result<TcpListener, Diagnostic> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        Diagnostic::error(format!("cannot listen on port {port}: {error}"))
            .help("choose another with `--port`, or leave that out for a free one")
    })
}

/// The same at each start, since a browser keeps the page's unsaved text by port.
fn usual_port(folder: &Folder) -> u16 {
    // Systems hand out higher ones.
    20_000 + (xxh3_64(folder.root.as_os_str().as_encoded_bytes()) % 10_000) as u16
}

impl Server {
    /// The children are runs of this same program.
    pub fn bind(Setting { folder, port, include, path }: Setting) -> Result<Self, Diagnostic> {
        page::check()?;
        let folder = Folder::open(&folder)?;
        let listener = match port {
            Some(port) => listen(port)?,
            None => listen(usual_port(&folder)).or_else(|_| listen(0))?,
        };
        let workbench = || {
            listener.set_nonblocking(true)?;
            Ok(Workbench {
                gate: Gate::new(listener.local_addr()?.port())?,
                history: Default::default(),
                invitation: invitation::Invitation::new()?,
                launcher: Launcher::new(env::current_exe()?, &include, &path)?,
                tree: Default::default(),
                folder,
            })
        };
        let workbench = Arc::new(workbench().map_err(cannot_start)?);
        Ok(Server { listener, workbench })
    }

    /// With the token.
    pub fn address(&self) -> String {
        self.workbench.gate.origin() + &self.workbench.gate.front_page()
    }

    /// An address for a browser's command line, which other users can read: it leads there once.
    pub fn invitation(&self) -> String {
        self.workbench.gate.origin() + &self.workbench.invitation.issue()
    }

    /// Until `interrupt` is set. No child outlives it.
    pub fn serve(self, interrupt: &AtomicBool) -> Result<(), Diagnostic> {
        let Server { listener, workbench } = self;
        let interrupted = async {
            while !interrupt.load(Relaxed) {
                tokio::time::sleep(TICK).await;
            }
        };
        // It has only this thread, as a child ends with the thread that started it.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let served = runtime.map_err(cannot_start)?.block_on(async {
            // Small messages must not wait for each other.
            let listener = tokio::net::TcpListener::from_std(listener)?
                .tap_io(|it| drop(it.set_nodelay(true)));
            tokio::spawn(tree::watch(workbench.clone()));
            let service =
                routes(workbench.clone()).into_make_service_with_connect_info::<SocketAddr>();
            let served = tokio::select! {
                served = axum::serve(listener, service) => served,
                () = interrupted => Ok(()),
            };
            run::cancel_all(&workbench).await;
            served
        });
        served.map_err(|error| Diagnostic::error(format!("cannot serve the workbench: {error}")))
    }
}

fn routes(workbench: Arc<Workbench>) -> Router {
    let private = Router::new()
        .route("/api/news", get(news::connect))
        .route("/api/channel", get(channel::connect))
        .route("/api/file", get(files::read))
        .route("/api/file/download", get(files::download))
        .route("/api/file/save", post(files::save))
        .route("/api/file/create", post(files::create))
        .route("/api/file/rename", post(files::rename))
        .route("/api/file/delete", post(files::delete))
        .route("/api/folder/create", post(files::create_folder))
        .route("/api/examples", get(examples::list))
        .route("/api/examples/copy", post(examples::copy))
        .route("/api/runs", post(run::start))
        .route("/api/runs/cancel", post(run::cancel))
        .route("/api/runs/forget", post(run::forget))
        .route("/{asset}", get(page::asset));
    Router::new()
        .route("/", get(page::front))
        .nest(&workbench.gate.prefix(), private)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(workbench.clone(), gate::guard))
        .with_state(workbench)
}
