//! As much HTTP as the extension needs: one POST on a connection, within limits of size and time.

use crate::model::text::clipped;
use crate::model::units::size;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

pub const LARGEST_BODY: usize = 16 << 20;
const LARGEST_HEAD: usize = 64 << 10;
const MOST_HEADERS: usize = 100;
/// For the whole request, so that a trickle of bytes cannot hold a connection either.
const PATIENCE: Duration = Duration::from_secs(5);
const EXTENSION_SCHEMES: [&str; 3] = ["chrome-extension://", "moz-extension://", "safari-web-extension://"];
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub const BAD_REQUEST: &str = "400 Bad Request";
const FORBIDDEN: &str = "403 Forbidden";

pub struct Refusal {
    pub status: &'static str,
    pub reason: String,
}

fn refuse<T>(status: &'static str, reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal { status, reason: reason.into() })
}

pub struct Connection<'a> {
    stream: &'a TcpStream,
    deadline: Instant,
}

impl Read for Connection<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        self.stream.set_read_timeout(Some(left.ok_or(io::ErrorKind::TimedOut)?))?;
        self.stream.read(buffer)
    }
}

impl<'a> Connection<'a> {
    pub fn new(stream: &'a TcpStream) -> Self {
        _ = stream.set_write_timeout(Some(PATIENCE));
        Self { stream, deadline: Instant::now() + PATIENCE }
    }

    /// The body of the request; `None` if nothing came, as when a browser opens a connection just in case.
    pub fn receive(&mut self) -> Result<Option<Vec<u8>>, Refusal> {
        let mut bytes = Vec::new();
        if self.read_more(&mut bytes).is_err() {
            return Ok(None);
        }
        let (start, length) = loop {
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&bytes[..bytes.len().min(LARGEST_HEAD)]) {
                Ok(httparse::Status::Complete(start)) => {
                    let length = admit(&request)?;
                    if values(&request, "expect").next().is_some() {
                        _ = self.stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
                    }
                    break (start, length);
                }
                Ok(httparse::Status::Partial) if bytes.len() < LARGEST_HEAD => self.read_more(&mut bytes)?,
                Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
                    return refuse("431 Request Header Fields Too Large", "its headers are too large");
                }
                Err(error) => return refuse(BAD_REQUEST, format!("it is not HTTP ({error})")),
            }
        };
        while bytes.len() < start + length {
            self.read_more(&mut bytes)?;
        }
        bytes.truncate(start + length);
        Ok(Some(bytes.split_off(start)))
    }

    fn read_more(&mut self, bytes: &mut Vec<u8>) -> Result<(), Refusal> {
        let mut chunk = [0; 16 << 10];
        match self.read(&mut chunk) {
            Ok(length @ 1..) => bytes.extend(&chunk[..length]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock) => {
                return refuse("408 Request Timeout", format!("it stalled for {} s", PATIENCE.as_secs()));
            }
            _ => return refuse(BAD_REQUEST, "it was cut short"),
        }
        Ok(())
    }

    /// The sender may have gone already, which changes nothing.
    pub fn reply(&mut self, status: &str, message: &str) {
        let head =
            "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\nConnection: close";
        let reply = format!(
            "HTTP/1.1 {status}\r\n{head}\r\nContent-Length: {}\r\n\r\n{message}\n",
            message.len() + 1
        );
        _ = self.stream.write_all(reply.as_bytes());
        _ = self.stream.shutdown(Shutdown::Write);
    }

    /// Closing with bytes unread would reset the connection, and the sender might never see the reply.
    pub fn drain(mut self) {
        _ = io::copy(&mut self, &mut io::sink());
    }
}

fn values<'a>(request: &'a httparse::Request, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let headers = request.headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(name));
    headers.map(|header| String::from_utf8_lossy(header.value).trim().to_lowercase())
}

/// The length of the body, if the request is one that the extension or a local tool could have made.
fn admit(request: &httparse::Request) -> Result<usize, Refusal> {
    // Any page can post to localhost, but the browser then names it.
    let is_extension = |origin: &String| EXTENSION_SCHEMES.iter().any(|scheme| origin.starts_with(scheme));
    if let Some(origin) = values(request, "origin").find(|origin| !is_extension(origin)) {
        return refuse(FORBIDDEN, format!("it came from a web page ({})", clipped(origin, 100)));
    }
    // A page's own host name can be made to resolve to loopback.
    let is_loopback = |host: &String| {
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host.as_str(), |(name, _)| name);
        LOOPBACK_HOSTS.contains(&name)
    };
    if let Some(host) = values(request, "host").find(|host| !is_loopback(host)) {
        return refuse(FORBIDDEN, format!("it was meant for another host ({})", clipped(host, 100)));
    }
    if request.method != Some("POST") {
        return refuse("405 Method Not Allowed", "only a POST from Competitive Companion is taken");
    }
    let lengths: Vec<String> = values(request, "content-length").collect();
    if lengths.is_empty() || values(request, "transfer-encoding").next().is_some() {
        return refuse("411 Length Required", "it must state its Content-Length");
    }
    match (lengths.len(), lengths[0].parse::<u128>()) {
        (1, Ok(length)) if length <= LARGEST_BODY as u128 => Ok(length as usize),
        (1, Ok(_)) => {
            refuse("413 Content Too Large", format!("it is larger than {}", size(LARGEST_BODY as u64)))
        }
        _ => refuse(BAD_REQUEST, "its Content-Length is not one number"),
    }
}
