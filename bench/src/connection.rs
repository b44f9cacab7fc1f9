//! Plain HTTP over loopback.

use std::io::{BufRead, BufReader, Read, Write as _};
use std::net::TcpStream;

/// Repeats one prepared request. A full HTTP client would take its share of the cores.
pub struct Connection {
    stream: BufReader<TcpStream>,
    request: String,
}

impl Connection {
    pub fn open(port: u16, path: &str, body: &str) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_nodelay(true).unwrap();
        let headers = format!(
            "host: 127.0.0.1\r\ncontent-type: application/json\r\ncontent-length: {}",
            body.len()
        );
        Self {
            stream: BufReader::new(stream),
            request: format!("POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"),
        }
    }

    pub fn post(&mut self) -> Vec<u8> {
        self.stream.get_mut().write_all(self.request.as_bytes()).unwrap();
        let lines = self.stream.by_ref().lines().map(|line| line.unwrap().to_ascii_lowercase());
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        assert_eq!(head[0], "http/1.1 200 ok");
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.stream.read_exact(&mut body).unwrap();
        body
    }
}
