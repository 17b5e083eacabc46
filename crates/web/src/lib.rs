//! The web workbench.

#[derive(rust_embed::Embed)]
#[folder = "$OUT_DIR/page"]
pub struct Page;
