//! Following the store from one generation of the catalog to the next.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};

use super::{Answer, ResolveError, Resolver, Suggestions, TitleQuery, cache::ReplyCache};
use crate::{
    matcher::Matcher,
    store::{CatalogState, Container, Failure, Selection, SessionTokens, StoreError},
};

/// For how long after a poll its state counts as the store's.
const FRESH: Duration = Duration::from_secs(10);
/// The share of the cache that typeahead gets, so that keystrokes cannot push out titles.
const TYPEAHEAD_SHARE: usize = 8;

/// The matcher and the caches of one generation. A load that began under it can only fill these.
pub struct Snapshot {
    pub epoch: Epoch,
    /// None while a sync has writes that no token covers, so that only the write region is read.
    pub session_tokens: Option<Arc<SessionTokens>>,
    pub matcher: Matcher,
    pub answers: ReplyCache<TitleQuery, Answer>,
    pub completions: ReplyCache<(String, usize), Suggestions>,
}

/// What must change for a replica to reload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Epoch {
    pub generation: u64,
    /// Tells generations apart in a store that was emptied and has counted up again.
    pub published_at: DateTime<Utc>,
    is_abandoned: bool,
}

impl Epoch {
    fn of(state: &CatalogState) -> Option<Self> {
        let (generation, is_abandoned) = (state.generation, state.is_abandoned());
        Some(Self { generation, published_at: state.published_at?, is_abandoned })
    }
}

/// What the polls have found.
#[derive(Clone, Default)]
pub struct Observed {
    pub state: Option<(Arc<CatalogState>, Instant)>,
    /// Why the latest poll failed.
    pub error: Option<StoreError>,
}

impl Resolver {
    /// Polls the store once, and loads its catalog if that has changed.
    pub async fn refresh(&self) -> Result<(), StoreError> {
        let _one_at_a_time = self.refreshing.lock().await;
        let result = self.poll().await;
        self.observed.lock().error = result.as_ref().err().cloned();
        result
    }

    pub async fn keep_fresh(self: Arc<Self>, interval: Duration) {
        loop {
            tokio::time::sleep(interval).await;
            // The store has logged the failure, and `/status` shows it.
            let _ = self.refresh().await;
        }
    }

    /// The store's state as last polled.
    pub fn latest_state(&self) -> Option<Arc<CatalogState>> {
        self.observed.lock().state.clone().map(|(state, _)| state)
    }

    pub(super) fn is_current(&self, snapshot: &Snapshot) -> bool {
        let observed = self.observed.lock();
        let fresh = observed.state.as_ref().filter(|(_, at)| at.elapsed() < FRESH);
        fresh.is_some_and(|(state, _)| Epoch::of(state) == Some(snapshot.epoch))
    }

    pub(super) fn why_not_ready(&self) -> ResolveError {
        let Observed { state, error } = self.observed.lock().clone();
        ResolveError::NotReady(match (state, error) {
            (_, Some(error)) => ResolveError::Store(error).to_string(),
            (None, None) => "the store has not answered".into(),
            (Some((state, _)), None) if state.published_at.is_some() => "it is being read".into(),
            (Some((state, _)), None) if state.live_lease().is_some() => {
                "the first sync is running".into()
            }
            (Some((state, _)), None) => {
                match state.last_run.as_ref().and_then(|run| run.error.as_ref()) {
                    Some(error) => format!("the first sync failed: {error}"),
                    None => "the store is empty; run `backglass sync`".into(),
                }
            }
        })
    }

    async fn poll(&self) -> Result<(), StoreError> {
        let repository = self.store.for_upkeep();
        let loaded = self.snapshot.load().as_ref().map(|snapshot| snapshot.epoch);
        let state = Arc::new(match repository.catalog_state().await {
            // An account without containers is an empty store, which a sync sets up.
            Err(error) if error.failure == Failure::Unprovisioned && loaded.is_none() => {
                CatalogState::default()
            }
            read => read?.0,
        });
        self.observed.lock().state = Some((state.clone(), Instant::now()));

        match Epoch::of(&state) {
            // The store has been emptied, and each lookup would be a false 404.
            None => self.snapshot.store(None),
            Some(epoch) if Some(epoch) != loaded => self.load(epoch, &state).await?,
            Some(_) => {}
        }
        Ok(())
    }

    async fn load(&self, epoch: Epoch, state: &CatalogState) -> Result<(), StoreError> {
        let repository = self.store.for_upkeep().after(Some(state.session_tokens.clone()));
        repository.check_version().await?;
        let all = Selection::All(Container::Machines);
        let scanned = repository.machines(all).await?;
        let machines = repository.with_moved_machines(scanned, all, state.generation).await?;
        let nicknames = self.settings.nicknames.clone();
        let built = tokio::task::spawn_blocking(move || Matcher::new(&machines, &nicknames));
        let matcher = built.await.expect("building the matcher does not panic");
        for nickname in self.settings.nicknames.iter().filter(|it| !matcher.knows_id(&it.id)) {
            tracing::warn!(
                name = nickname.name,
                id = nickname.id,
                "a nickname's id is not in the catalog"
            );
        }
        tracing::debug!(
            generation = epoch.generation,
            machines = matcher.machine_count(),
            "catalog loaded"
        );

        let typeahead_bytes = self.settings.cache_bytes / TYPEAHEAD_SHARE;
        self.snapshot.store(Some(Arc::new(Snapshot {
            epoch,
            session_tokens: (!state.dirty).then(|| state.session_tokens.clone()),
            matcher,
            answers: ReplyCache::new(self.settings.cache_bytes - typeahead_bytes),
            completions: ReplyCache::new(typeahead_bytes),
        })));
        Ok(())
    }
}
