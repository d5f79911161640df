//! One list of a kind, and the changes that follow it.

use std::collections::HashSet;
use std::future::ready;

use futures::channel::oneshot;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use kube::runtime::watcher::{Error, Event, Result};
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;

use super::Events;
use super::changes::Changes;
use super::page::Page;
use super::source::{Body, Source};

impl Source {
    /// It is the caller who starts again when a new list is needed.
    pub fn events<K>(&self, overlaps_list: bool) -> Events<K>
    where
        K: Resource + DeserializeOwned + Send + 'static,
    {
        let (tell_version, version) = oneshot::channel();
        let listed = List {
            source: self.clone(),
            page: None,
            tell_version: Some(tell_version),
        };
        let source = self.clone();
        let changes = stream::once(version)
            .filter_map(|version| ready(version.ok()))
            .flat_map(move |version| Changes::since(source.clone(), version));
        let listed = stream::once(ready(Ok(Event::Init))).chain(listed.events());
        if !overlaps_list {
            return listed.chain(changes).boxed();
        }
        let mut overtaken = SeenDuringList::default();
        stream::select(listed, changes)
            .try_filter(move |event| ready(overtaken.lets_pass(event)))
            .boxed()
    }
}

struct List {
    source: Source,
    page: Option<Page<Body>>,
    /// Every page shows the moment of the first, so the watch can start when that one ends.
    tell_version: Option<oneshot::Sender<String>>,
}

impl List {
    fn events<K: DeserializeOwned>(self) -> impl Stream<Item = Result<Event<K>>> {
        let items = stream::try_unfold(self, |mut list| async {
            let item = list.next().await?;
            Ok(item.map(|item| (Event::InitApply(item), list)))
        });
        items.chain(stream::once(ready(Ok(Event::InitDone))))
    }

    async fn next<K: DeserializeOwned>(&mut self) -> Result<Option<K>> {
        loop {
            let mut page = match self.page.take() {
                Some(page) => page,
                None => Page::new(self.source.list().await.map_err(Error::InitialListFailed)?),
            };
            if let Some(item) = page.next().await.map_err(Error::InitialListFailed)? {
                self.page = Some(page);
                return Ok(Some(item));
            }
            if let Some(tell_version) = self.tell_version.take() {
                let version = page.metadata.resource_version;
                // The receiver is dropped only together with this list.
                let _ = tell_version.send(version.ok_or(Error::NoResourceVersion)?);
            }
            match page.metadata.continue_.filter(|token| !token.is_empty()) {
                None => return Ok(None),
                token => self.source.params.continue_token = token,
            }
        }
    }
}

/// The objects that the watch has shown during the list. What the list has of them is older.
#[derive(Default)]
struct SeenDuringList {
    uids: HashSet<Option<String>>,
    is_list_over: bool,
}

impl SeenDuringList {
    fn lets_pass<K: Resource>(&mut self, event: &Event<K>) -> bool {
        match event {
            Event::InitApply(object) => return !self.uids.contains(&object.meta().uid),
            Event::Apply(object) | Event::Delete(object) if !self.is_list_over => {
                self.uids.insert(object.uid());
            }
            Event::InitDone => (self.uids, self.is_list_over) = (HashSet::new(), true),
            Event::Init | Event::Apply(_) | Event::Delete(_) => {}
        }
        true
    }
}
