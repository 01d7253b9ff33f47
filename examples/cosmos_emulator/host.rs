//! The SDK's in-memory emulator behind HTTP. The tests and benchmarks use this too.

use std::{
    net::TcpListener,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use actix_web::{
    App, HttpRequest, HttpResponse, HttpServer,
    http::StatusCode,
    rt::System,
    web::{self, Bytes},
};
use azure_core::http::Request;
use azure_data_cosmos_driver::in_memory_emulator::{
    InMemoryEmulatorHttpClient, ReplicationConfig, VirtualAccountConfig, VirtualRegion,
};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::oneshot;

/// The first is the write region.
pub const REGIONS: [&str; 2] = ["West Europe", "East US"];
/// The service's limit on a document.
pub const BODY_BYTES: usize = 2 << 20;
const ID_BYTES: usize = 1_023;

/// Serves one region until the process ends, and adds the delay to every request.
pub fn serve(listener: TcpListener, delay: Duration) -> anyhow::Result<()> {
    let emulator =
        Arc::new(InMemoryEmulatorHttpClient::new(account(std::slice::from_ref(&listener))?));
    let network = Network::new(delay);
    let handler = move |request: HttpRequest, body: Bytes| {
        let (emulator, network) = (emulator.clone(), network.clone());
        async move {
            let response = forward(&emulator, &request, body).await;
            network.carry().await;
            response
        }
    };
    let app = move || {
        App::new()
            .app_data(web::PayloadConfig::new(BODY_BYTES))
            .default_service(web::to(handler.clone()))
    };
    let server = HttpServer::new(app).workers(1).tcp_nodelay(true).listen(listener)?;
    Ok(System::new().block_on(async { server.run().await })?)
}

/// Holds each response back for the same time. The runtime's own timer would round that up to
/// whole milliseconds, and so release responses in bursts, which no network does.
#[derive(Clone)]
struct Network {
    delay: Duration,
    in_flight: mpsc::Sender<(Instant, oneshot::Sender<()>)>,
}

impl Network {
    fn new(delay: Duration) -> Self {
        let (in_flight, arrivals) = mpsc::channel::<(Instant, oneshot::Sender<()>)>();
        thread::spawn(move || {
            for (due, arrived) in arrivals {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                let _ = arrived.send(());
            }
        });
        Self { delay, in_flight }
    }

    async fn carry(&self) {
        let (arrived, arrival) = oneshot::channel();
        let _ = self.in_flight.send((Instant::now() + self.delay, arrived));
        let _ = arrival.await;
    }
}

/// An account with one region for each listener. Its containers have four physical partitions.
pub fn account(listeners: &[TcpListener]) -> anyhow::Result<VirtualAccountConfig> {
    let mut regions = Vec::new();
    for (name, listener) in REGIONS.into_iter().zip(listeners) {
        let url = format!("http://{}", listener.local_addr()?).parse()?;
        regions.push(VirtualRegion::new(name, url));
    }
    Ok(VirtualAccountConfig::new(regions)?.with_replication_config(ReplicationConfig::immediate()))
}

pub async fn forward(
    emulator: &InMemoryEmulatorHttpClient,
    request: &HttpRequest,
    body: Bytes,
) -> HttpResponse {
    relay(emulator, request, body).await.unwrap_or_else(|error| {
        HttpResponse::BadRequest()
            .json(json!({ "code": "BadRequest", "message": error.to_string() }))
    })
}

async fn relay(
    emulator: &InMemoryEmulatorHttpClient,
    request: &HttpRequest,
    body: Bytes,
) -> anyhow::Result<HttpResponse> {
    // Other SDKs end paths with a slash, which the service allows.
    let path = request.uri().path().trim_end_matches('/');
    for id in document_ids(path, &body) {
        anyhow::ensure!(is_legal(&id), "the id {id:?} is not legal");
    }
    let url = format!("http://{}{path}", request.app_config().local_addr()).parse()?;
    let mut relayed = Request::new(url, request.method().as_str().parse()?);
    for (name, value) in request.headers() {
        relayed.insert_header(name.as_str().to_owned(), value.to_str()?.to_owned());
    }
    relayed.set_body(body);

    let (status, headers, body) = emulator.execute_request(&relayed).await?.deconstruct();
    let mut response = HttpResponse::build(StatusCode::from_u16(status.into())?);
    for (name, value) in headers.iter() {
        response.insert_header((name.as_str(), value.as_str()));
    }
    Ok(response.body(body.collect().await?))
}

/// The ids of documents in the path and in the body.
fn document_ids(path: &str, body: &[u8]) -> impl Iterator<Item = String> {
    #[derive(Deserialize)]
    struct Identified {
        id: String,
    }
    let in_path = path.split_once("/docs/").map(|(_, id)| percent_decode_str(id));
    let in_body = serde_json::from_slice(body).ok().map(|Identified { id }| id);
    in_path.map(|id| id.decode_utf8_lossy().into_owned()).into_iter().chain(in_body)
}

/// The emulator takes any id. Azure refuses these, or cannot address them afterwards.
fn is_legal(id: &str) -> bool {
    (1..=ID_BYTES).contains(&id.len()) && !id.contains(['/', '\\', '?', '#']) && !id.ends_with(' ')
}
