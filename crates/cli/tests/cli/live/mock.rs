//! An API server and two proxies, each on a loopback port of its own.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::crypto::ring;
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use statusguard_testkit::fixtures::{pool, version};

pub struct Mock {
    pub address: SocketAddr,
    scheme: &'static str,
    requests: Requests,
}

type Requests = Arc<Mutex<Vec<String>>>;

impl Mock {
    fn start(mut serve: impl FnMut(TcpStream, &Requests) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            address: listener.local_addr().unwrap(),
            scheme: "http",
            requests: Requests::default(),
        };
        let requests = mock.requests.clone();
        thread::spawn(move || listener.incoming().for_each(|s| serve(s.unwrap(), &requests)));
        mock
    }

    /// A cluster with one pool and no nodes.
    pub fn cluster() -> Self {
        Self::cluster_but(|_| None)
    }

    /// The same, but for the paths that `answer` answers.
    pub fn cluster_but(mut answer: impl FnMut(&str) -> Option<String> + Send + 'static) -> Self {
        Self::start(move |mut stream, requests| respond(&mut stream, requests, &mut answer))
    }

    /// A cluster behind TLS, with a certificate that nobody has signed.
    pub fn secure_cluster() -> Self {
        let pair = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(pair.signing_key.serialize_der().into());
        #[allow(deprecated, reason = "a loopback test server needs no post-quantum key exchange")]
        let config = ServerConfig::builder_with_provider(ring::default_provider().into());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = Arc::new(config.with_single_cert(vec![pair.cert.into()], key).unwrap());
        let serve = move |stream, requests: &Requests| {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
            respond(&mut stream, requests, |_| None);
        };
        Self { scheme: "https", ..Self::start(serve) }
    }

    /// It leads to `server`, whatever it is asked for.
    pub fn http_proxy(server: &Self) -> Self {
        let server = server.address;
        Self::start(move |mut stream, requests| {
            requests.lock().unwrap().push(read_head(&stream));
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            tunnel(stream, server);
        })
    }

    /// The same for SOCKS 5, with no authentication and for an IPv4 address.
    pub fn socks_proxy(server: &Self) -> Self {
        let server = server.address;
        Self::start(move |mut stream, requests| {
            stream.read_exact(&mut [0; 3]).unwrap();
            stream.write_all(&[5, 0]).unwrap();
            stream.read_exact(&mut [0; 10]).unwrap();
            requests.lock().unwrap().push("SOCKS".into());
            stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
            tunnel(stream, server);
        })
    }

    pub fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.address)
    }

    /// The path of each request so far, without its query.
    pub fn paths(&self) -> Vec<String> {
        let path = |head: &String| head.split([' ', '?']).nth(1).unwrap().to_owned();
        self.requests().iter().map(path).collect()
    }

    /// The head of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn respond(
    stream: &mut (impl Read + Write),
    requests: &Requests,
    answer: impl FnOnce(&str) -> Option<String>,
) {
    let head = read_head(&mut *stream);
    let path = head.split(' ').nth(1).unwrap().to_owned();
    requests.lock().unwrap().push(head);
    stream.write_all(answer(&path).unwrap_or_else(|| usual_answer(&path)).as_bytes()).unwrap();
}

fn read_head(stream: impl Read) -> String {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

fn tunnel(mut client: TcpStream, server: SocketAddr) {
    let mut server = TcpStream::connect(server).unwrap();
    let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
    thread::spawn(move || io::copy(&mut from, &mut to));
    let _ = io::copy(&mut server, &mut client);
    let _ = client.shutdown(Shutdown::Both);
}

fn usual_answer(path: &str) -> String {
    match path.split('?').next().unwrap().rsplit('/').next().unwrap() {
        "apis" => answer(200, "", &json!({"kind": "APIGroupList", "groups": []}).to_string()),
        "machineconfigpools" => page(&[pool("worker")], ""),
        "clusterversions" => page(&[version()], ""),
        _ => page(&[], ""),
    }
}

/// Each of the `headers` ends with its line break.
pub fn answer(code: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {code} Mock\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n{body}"
    )
}

pub fn page(items: &[Value], next: &str) -> String {
    let list =
        json!({"apiVersion": "v1", "kind": "List", "metadata": {"continue": next}, "items": items});
    answer(200, "", &list.to_string())
}

pub fn status(code: u16, reason: &str) -> String {
    let status = json!({"kind": "Status", "status": "Failure", "code": code, "reason": reason});
    answer(code, "", &status.to_string())
}
