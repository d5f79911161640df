//! Keeps the registry in step with the API server.

use std::sync::Arc;
use std::time::Duration;

use kube::runtime::watcher::Event;
use tokio::time::Instant;

use super::object::Registered;
use super::{Registry, Source};
use crate::api::id::{Id, Kind};
use crate::api::stored::{Issuer, Key};
use crate::runtime::kube_api::api;
use crate::runtime::watch::{Relist, Seen, Watch, WatchOptions};

const RELIST_CHECK_INTERVAL: Duration = Duration::from_secs(5);
/// After a broken watch, requests wait this long for the new list before they are told why.
const LONGEST_SILENT_WAIT: Duration = Duration::from_secs(30);

/// Never ends.
pub async fn follow(registry: &Registry, client: &kube::Client) {
    tokio::join!(
        super::namespaces::mirror(registry, client),
        mirror::<Key>(registry, client, Kind::Key),
        mirror::<Issuer>(registry, client, Kind::ClusterIssuer),
        mirror::<Issuer>(registry, client, Kind::Issuer),
    );
}

async fn mirror<T: Registered>(registry: &Registry, client: &kube::Client, kind: Kind) {
    let version = |id: &Id| T::get(registry, id)?.meta().resource_version.clone();
    let all = api::<T>(client, &kind, None);
    let mut watch = Watch::new(all, kind.plural(), WatchOptions::default());
    let mut relist = Relist::new();
    // None during a list.
    let mut listed_at: Option<Instant> = None;
    // Since when a new list is needed, and the HTTP status of the last failure.
    let mut broken: Option<(Instant, Option<u16>)> = None;
    let mut relist_check = tokio::time::interval(RELIST_CHECK_INTERVAL);
    loop {
        let event = tokio::select! {
            event = watch.try_next() => event,
            _ = relist_check.tick() => {
                if let Some((_, code)) = broken.filter(|(at, _)| at.elapsed() >= LONGEST_SILENT_WAIT) {
                    registry.note_overdue_list(kind, code);
                }
                let wants_list = |at: Instant| registry.known.read().admission.wants_list(at.elapsed());
                if kind == Kind::Issuer && listed_at.is_some_and(wants_list) {
                    watch.start_again();
                }
                continue;
            }
        };
        let event = match event {
            Ok(event) => event,
            Err(_) if watch.is_up_to_date() => continue,
            Err(code) => {
                broken = Some((broken.map_or_else(Instant::now, |(at, _)| at), code));
                registry.note_broken_watch(kind);
                continue;
            }
        };
        if matches!(event, Event::Init) {
            listed_at = None;
            if kind == Kind::Issuer {
                registry.known.write().admission.begin_list();
            }
        }
        let id_of = |object: &T| Some(object.id().clone());
        let put = |id, object, source| T::set(registry, &id, Some(Arc::new(object)), source);
        let delete = |id| T::set(registry, &id, None, Source::Watch);
        match relist.see(event, id_of, || registry.ids(kind), version) {
            Seen::Nothing => {}
            Seen::Listed(id, object) => put(id, object, Source::FreshList),
            Seen::Changed(id, object) => put(id, object, Source::Watch),
            Seen::Deleted(id, _) => delete(id),
            Seen::ListEnded(gone) => {
                gone.into_iter().for_each(delete);
                (listed_at, broken) = (Some(Instant::now()), None);
                registry.loaded.send_if_modified(|kinds| kinds.insert(kind));
                registry.note_new_list(kind);
            }
        }
    }
}
