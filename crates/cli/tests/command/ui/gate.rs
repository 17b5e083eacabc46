//! Who may speak to the server.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tungstenite::client::IntoClientRequest;

use super::{Reply, Workbench, wait_for};
use crate::{Folder, LINK, assert_has};

#[test]
fn everything_needs_the_whole_token() {
    let it = Workbench::of(&[("in/m.aut", LINK)]);
    let paths = |token: &str| {
        let private =
            ["main.js", "api/examples", "api/file?path=m.aut", "api/file/download?path=m.aut"];
        private
            .map(|path| format!("/{token}/{path}"))
            .into_iter()
            .chain([format!("/?token={token}")])
    };
    paths(&it.token).for_each(|path| assert_eq!(it.visit(&path).status, 200, "{path}"));
    let other = Workbench::of(&[]);
    for token in ["", &it.token[1..], &it.token[..31], &format!("{}0", it.token), &other.token] {
        for path in paths(token).chain(["/", "/main.js", "/api/news", "/open/"].map(String::from)) {
            let reply = it.visit(&path);
            assert_eq!(reply.status, 403, "{path}");
            assert!(!reply.head.contains(&it.token) && !reply.text().contains(&it.token));
        }
    }
}

#[test]
fn another_host_or_origin_is_refused_even_with_the_token() {
    let it = Workbench::of(&[]);
    let port = it.host.strip_prefix("127.0.0.1:").unwrap();
    let status =
        |headers: &[&str]| it.request(&format!("GET /?token={}", it.token), headers, "").status;
    let own = format!("Host: {}", it.host);
    assert_eq!(status(&[&own, &format!("Origin: http://{}", it.host)]), 200);
    assert_eq!(status(&[&format!("Host: localhost:{port}")]), 200);
    assert_eq!(status(&[]), 403);
    for host in
        [&format!("site.test:{port}"), &format!("127.0.0.1.site.test:{port}"), "127.0.0.1:1"]
    {
        assert_eq!(status(&[&format!("Host: {host}")]), 403, "{host}");
    }
    for origin in
        ["null", "http://site.test", "http://127.0.0.1:1", &format!("https://{}", it.host)]
    {
        assert_eq!(status(&[&own, &format!("Origin: {origin}")]), 403, "{origin}");
        for resource in ["news", "channel"] {
            let address = format!("ws://{}/{}/api/{resource}", it.host, it.token);
            let mut request = address.into_client_request().unwrap();
            request.headers_mut().insert("origin", origin.parse().unwrap());
            assert_has(&tungstenite::client(request, it.connect()).unwrap_err().to_string(), "403");
        }
    }
}

#[test]
fn answers_forbid_what_the_page_does_not_need() {
    let it = Workbench::of(&[("in/x.html", "<script>alert(1)</script>")]);
    let page = it.visit(&format!("/?token={}", it.token));
    assert_has(page.text(), &format!("src=\"/{}/main.js\"", it.token));
    let file = it.get("file/download?path=x.html");
    for Reply { head, .. } in [&page, &file, &it.visit("/"), &it.get("nothing")] {
        for part in ["default-src 'none'", "frame-ancestors 'none'", "nosniff", "no-referrer"] {
            assert_has(head, part);
        }
        assert!(!head.contains("set-cookie") && !head.contains("access-control"));
    }
    for part in ["application/octet-stream", "attachment", "sandbox"] {
        assert_has(&file.head, part);
    }
}

#[test]
fn the_browser_gets_an_address_without_the_token_that_works_once() {
    let folder = Folder::of(&[("browser", "#!/bin/sh\necho \"$1\" > \"$0.log\"\n")]);
    fs::set_permissions(folder.path("browser"), PermissionsExt::from_mode(0o700)).unwrap();
    let mut command = folder.command("ui in");
    command.env("BROWSER", folder.path("browser")).env("PATH", folder.path("in"));
    let it = Workbench::start(folder, command);
    let log = it.folder.path("browser.log");
    let address = wait_for(|| fs::read_to_string(&log).ok().filter(|it| it.ends_with('\n')));
    assert!(!address.contains(&it.token));
    let path = address.trim().strip_prefix(&format!("http://{}", it.host)).unwrap();
    assert_has(&it.visit(path).head, &format!("location: /?token={}", it.token));
    assert_eq!(it.visit(path).status, 403);
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_loopback_alone() {
    let it = Workbench::of(&[]);
    let port = format!(":{:04X}", it.connect().peer_addr().unwrap().port());
    let table = fs::read_to_string("/proc/net/tcp").unwrap();
    let rows = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let listeners = rows.filter(|row| row[1].ends_with(&port) && row[3] == "0A");
    let loopback = format!("{:08X}{port}", u32::from_ne_bytes([127, 0, 0, 1]));
    assert_eq!(
        listeners.map(|row| row[1]).collect::<std::collections::HashSet<_>>(),
        [&*loopback].into()
    );
}

#[test]
fn a_folder_keeps_its_port_but_not_its_token() {
    let folder = Folder::of(&[("m.aut", LINK)]);
    let start = || Workbench::start(Folder::new(), folder.command("ui --no-open"));
    let (first, second) = (start(), start());
    let (host, token) = (first.host.clone(), first.token.clone());
    assert_ne!(second.host, host);
    drop(first);
    let third = start();
    // Another program may have had the usual port.
    assert!(third.host == host || !host.starts_with("127.0.0.1:2"));
    assert_ne!(third.token, token);
}

#[test]
fn a_bad_folder_or_port_is_an_error() {
    let it = Workbench::of(&[("file", "")]);
    let port = it.host.strip_prefix("127.0.0.1:").unwrap();
    for (arguments, message) in [
        ("nowhere", "cannot serve `nowhere`"),
        ("file", "cannot serve `file`"),
        (&format!("--port {port}"), "cannot listen on port"),
    ] {
        let run = it.folder.run(&format!("ui --no-open {arguments}"));
        assert_eq!((run.status, &*run.out), (2, ""));
        assert_has(&run.err, message);
    }
}
