//! The embedded store: one table for each container, in one file that processes can share.

mod readers;
mod schema;
mod statements;
mod writer;

use std::{path::Path, time::Duration};

use async_trait::async_trait;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use self::{readers::Readers, statements::Key, writer::Writer};
use super::{
    Address, Document, Etag, Failure, Selection, StoreError,
    backend::{Backend, Bill, Freshness, Page},
    migrations::ContainerSpec,
};

/// Short, because reads run on the caller's thread. The repository retries after it.
const BUSY_TIMEOUT: Duration = Duration::from_millis(50);

pub struct Sqlite {
    readers: Readers,
    writer: Writer,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let connection = connect(path, OpenFlags::default()).map_err(|it| explain(&it, path))?;
        let writer = Writer::start(connection, path.to_owned());
        Ok(Self { readers: Readers::new(path.to_owned()), writer })
    }
}

#[async_trait]
impl Backend for Sqlite {
    async fn read(
        &self,
        address: &Address<'_>,
        freshness: Freshness<'_>,
        _: &Bill,
    ) -> Result<Option<Document>, StoreError> {
        self.readers.with(freshness, |connection| statements::read(connection, &Key::of(address)))
    }

    async fn write(
        &self,
        address: &Address<'_>,
        body: &str,
        replaces: Option<&Etag>,
        _: &Bill,
    ) -> Result<Etag, StoreError> {
        let (key, body, replaces) =
            (Key::of(address).into_owned(), body.to_owned(), replaces.cloned());
        let written = self.writer.run(move |it| statements::write(it, &key, &body, replaces));
        written.await?.ok_or_else(failed_precondition)
    }

    async fn delete(
        &self,
        address: &Address<'_>,
        etag: &Etag,
        _: &Bill,
    ) -> Result<bool, StoreError> {
        let (key, etag) = (Key::of(address).into_owned(), etag.clone());
        let deleted = self.writer.run(move |it| statements::delete(it, &key, &etag));
        deleted.await?.ok_or_else(failed_precondition)
    }

    async fn query(
        &self,
        selection: Selection<'_>,
        cursor: Option<&str>,
        freshness: Freshness<'_>,
        _: &Bill,
    ) -> Result<Page, StoreError> {
        if let Selection::All(_) = selection {
            // A scan is long, and must let the renewal of a lease have its turn.
            tokio::task::yield_now().await;
        }
        self.readers.with(freshness, |connection| statements::query(connection, selection, cursor))
    }

    async fn provision(&self, spec: &ContainerSpec, _: &Bill) -> Result<Vec<String>, StoreError> {
        let definition = schema::definition(spec);
        self.writer.run(move |connection| connection.execute_batch(&definition)).await?;
        Ok(spec.partition_paths())
    }
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(32);
    // A power cut can undo the last commits, in order, and the next sync makes them again.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8192")?;
    Ok(connection)
}

fn failed_precondition() -> StoreError {
    StoreError::new(Failure::Precondition, "the document has changed since it was read")
}

fn explain(error: &rusqlite::Error, path: &Path) -> StoreError {
    let (failure, cause) = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            (Failure::Contention, "is locked by another writer")
        }
        Some(ErrorCode::DiskFull) => (Failure::Broken, "cannot grow, because the disk is full"),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => (
            Failure::Broken,
            "is damaged or not a database; stop what uses it, then restore or remove it",
        ),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            (Failure::Broken, "cannot be opened; its directory must exist and be writable")
        }
        Some(ErrorCode::SystemIoFailure) => {
            (Failure::Broken, "cannot be read or written; the disk may be full or failing")
        }
        _ if error.to_string().contains("no such table") => {
            (Failure::Unprovisioned, "lacks a table; run `backglass migrate`")
        }
        _ => (Failure::Unavailable, "refused a statement"),
    };
    StoreError::new(failure, format!("the SQLite file {} {cause} ({error})", path.display()))
}
