//! The read transactions that requests share on SQLite.

use std::time::{Duration, Instant};

use backglass::{catalog::NormalizedTitle, store::Repository};

use crate::support::*;

const DELETE_ROW: &str = "DELETE FROM machine_title_lookups WHERE id = 'funhouse'";

#[test]
fn a_request_never_reads_older_data_than_a_poll_has() {
    let site = Site::sqlite();
    site.sync(&Catalog::sample());
    let (store, key) = (site.store(), NormalizedTitle::new("Funhouse").unwrap());
    let request =
        store.for_request(Instant::now() + Duration::from_secs(30)).after(Some(Default::default()));
    let has_row = async |reader: &Repository<'_>| reader.row(&key).await.unwrap().is_some();
    // On one thread that never waits, as on a worker that is busy, nothing ends the transaction.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        assert!(has_row(&request).await);
        site.sql(DELETE_ROW);
        assert!(!has_row(&store.for_upkeep()).await);
        assert!(!has_row(&request).await);
    });
}

#[test]
fn a_later_request_sees_a_write_without_a_poll() {
    let site = Site::sqlite();
    let server = site.serve_sample("--cache-mb 0 --poll-ms 600000");
    assert_eq!(server.title("Funhouse").header("x-resolved-by"), "index");
    site.sql(DELETE_ROW);
    assert_eq!(server.title("Funhouse").header("x-resolved-by"), "fallback");
}

#[test]
fn an_idle_server_lets_the_log_be_emptied() {
    let site = Site::sqlite();
    let server = site.serve_sample("--poll-ms 600000");
    assert_eq!(server.title("Funhouse").status, 200);
    site.sql(DELETE_ROW);
    site.sql("PRAGMA wal_checkpoint(TRUNCATE)");
    assert_eq!(site.path("backglass.db-wal").metadata().unwrap().len(), 0);
}
