//! Azure Cosmos DB, through its SDK.

mod account;
mod connection;
mod failure;
mod provision;
mod query;
mod session;

use arc_swap::ArcSwap;
use async_trait::async_trait;
use azure_data_cosmos::{
    PartitionKey,
    models::ItemResponse,
    options::{ItemReadOptions, ItemWriteOptions, Precondition, SessionToken},
};
use serde_json::value::RawValue;

pub use self::account::{CosmosAccount, Credential};
use self::{connection::Connections, failure::explain, session::Session};
use super::{
    Address, Container, Document, Etag, Failure, Selection, SessionTokens, StoreError,
    address::Partition,
    backend::{Backend, Bill, Freshness, Page},
    migrations::ContainerSpec,
};

/// The substatus of a request to a container that has been deleted and made again.
const CONTAINER_REPLACED: u16 = 1024;

pub struct Cosmos {
    connections: ArcSwap<Connections>,
    session: Session,
}

impl Cosmos {
    pub fn new(account: CosmosAccount) -> Self {
        let connections = ArcSwap::from_pointee(Connections::new(account));
        Self { connections, session: Session::default() }
    }

    /// The SDK's clients hold on to the containers that they first found.
    fn reconnect_after(&self, error: &StoreError) {
        if error.substatus == Some(CONTAINER_REPLACED) {
            let account = self.connections.load().nearest.account.clone();
            self.connections.store(Connections::new(account).into());
        }
    }

    /// Bills a response. None if the document does not exist.
    fn settle(
        &self,
        result: azure_data_cosmos::Result<ItemResponse>,
        bill: &Bill,
    ) -> Result<Option<ItemResponse>, StoreError> {
        match result {
            Ok(response) => {
                bill.add(response.diagnostics().total_request_charge().value());
                Ok(Some(response))
            }
            Err(error) => {
                let explained = explain(&error, bill);
                self.reconnect_after(&explained);
                if error.status().is_not_found() { Ok(None) } else { Err(explained) }
            }
        }
    }

    fn settle_write(
        &self,
        container: Container,
        result: azure_data_cosmos::Result<ItemResponse>,
        bill: &Bill,
    ) -> Result<Option<ItemResponse>, StoreError> {
        // A write that conflicts with its own lost response has still moved the session on.
        let token = match &result {
            Ok(response) => response.headers().session_token().cloned(),
            Err(error) => error.response().and_then(|it| it.headers().session_token.clone()),
        };
        self.session.advance(container, token.as_ref());
        self.settle(result, bill)
    }
}

#[async_trait]
impl Backend for Cosmos {
    async fn read(
        &self,
        address: &Address<'_>,
        freshness: Freshness<'_>,
        bill: &Bill,
    ) -> Result<Option<Document>, StoreError> {
        let connections = self.connections.load_full();
        let connection =
            if freshness.may_lag { &connections.nearest } else { &connections.primary };
        let client = connection.container(address.container, bill).await?;
        let mut options = ItemReadOptions::default();
        options.session_token = token(freshness);
        let result = client.read_item(key(address.partition), &address.id, Some(options)).await;
        let Some(response) = self.settle(result, bill)? else { return Ok(None) };
        let etag = etag_of(&response)?;
        let body: Box<RawValue> =
            response.into_model().map_err(|it| explain(&it, &Bill::default()))?;
        Ok(Some(Document { etag, body: Box::<str>::from(body).into() }))
    }

    async fn write(
        &self,
        address: &Address<'_>,
        body: &str,
        replaces: Option<&Etag>,
        bill: &Bill,
    ) -> Result<Etag, StoreError> {
        let connections = self.connections.load_full();
        let client = connections.primary.container(address.container, bill).await?;
        let body: &RawValue = serde_json::from_str(body).expect("the repository wrote this JSON");
        let (key, id) = (key(address.partition), &address.id);
        let result = match replaces {
            // Not an upsert, which with If-Match would bring a deleted document back.
            Some(etag) => client.replace_item(key, id, body, Some(if_match(etag))).await,
            None => client.create_item(key, id, body, None).await,
        };
        let gone = || StoreError::new(Failure::Precondition, "the document to replace is gone");
        etag_of(&self.settle_write(address.container, result, bill)?.ok_or_else(gone)?)
    }

    async fn delete(
        &self,
        address: &Address<'_>,
        etag: &Etag,
        bill: &Bill,
    ) -> Result<bool, StoreError> {
        let connections = self.connections.load_full();
        let client = connections.primary.container(address.container, bill).await?;
        let result =
            client.delete_item(key(address.partition), &address.id, Some(if_match(etag))).await;
        Ok(self.settle_write(address.container, result, bill)?.is_some())
    }

    async fn query(
        &self,
        selection: Selection<'_>,
        cursor: Option<&str>,
        freshness: Freshness<'_>,
        bill: &Bill,
    ) -> Result<Page, StoreError> {
        let connections = self.connections.load_full();
        let client = connections.primary.container(selection.container(), bill).await?;
        let page = query::page(client, &self.session, selection, cursor, freshness, bill).await;
        page.inspect_err(|error| self.reconnect_after(error))
    }

    async fn provision(
        &self,
        spec: &ContainerSpec,
        bill: &Bill,
    ) -> Result<Vec<String>, StoreError> {
        provision::container(&self.connections.load_full().primary, spec, bill).await
    }

    fn take_session_tokens(&self) -> SessionTokens {
        self.session.take()
    }
}

fn token(freshness: Freshness<'_>) -> Option<SessionToken> {
    freshness.session_token.map(|token| SessionToken::new(token.to_owned()))
}

fn key(partition: Partition<'_>) -> PartitionKey {
    match partition {
        Partition(only, None) => only.to_owned().into(),
        Partition(first, Some(second)) => (first.to_owned(), second.to_owned()).into(),
    }
}

fn if_match(etag: &Etag) -> ItemWriteOptions {
    ItemWriteOptions::default().with_precondition(Precondition::if_match(etag.0.clone()))
}

fn etag_of(response: &ItemResponse) -> Result<Etag, StoreError> {
    let etag = response.headers().etag().map(|etag| Etag(etag.to_string()));
    etag.ok_or_else(|| StoreError::new(Failure::Unavailable, "Cosmos DB sent no ETag"))
}
