//! Writes to one of our objects, so that the registry has each write at once and not after its echo.

use std::fmt::Debug;
use std::sync::Arc;

use kube::Resource;
use kube::core::DynamicResourceScope;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Registry, Source};
use crate::api::condition::Readiness;
use crate::api::id::{Id, Kind};
use crate::api::reason::Reason;
use crate::api::stored::{Issuer, Key, Stored};
use crate::api::{GROUP, VERSION};
use crate::authority::directory::Directory;
use crate::authority::health::{self, Health};
use crate::authority::problem::Problem;
use crate::runtime::clock::now;
use crate::runtime::events::{Events, Notice, Subject};
use crate::runtime::kube_api::{ApiError, api, call};
use crate::runtime::status::{self, Guard};

/// A kind of object that the registry holds.
pub trait Registered:
    Resource<DynamicType = Kind, Scope = DynamicResourceScope>
    + Clone
    + Debug
    + DeserializeOwned
    + Send
    + Sync
    + 'static
{
    fn id(&self) -> &Id;
    fn get(registry: &Registry, id: &Id) -> Option<Arc<Self>>;
    fn set(registry: &Registry, id: &Id, object: Option<Arc<Self>>, source: Source);
}

impl Registered for Issuer {
    fn id(&self) -> &Id {
        &self.id
    }

    fn get(registry: &Registry, id: &Id) -> Option<Arc<Self>> {
        registry.issuer(id)
    }

    fn set(registry: &Registry, id: &Id, object: Option<Arc<Self>>, source: Source) {
        registry.set_issuer(id, object, source);
    }
}

impl Registered for Key {
    fn id(&self) -> &Id {
        &self.id
    }

    fn get(registry: &Registry, id: &Id) -> Option<Arc<Self>> {
        registry.key(id)
    }

    fn set(registry: &Registry, id: &Id, object: Option<Arc<Self>>, source: Source) {
        registry.set_key(id, object, source);
    }
}

/// What it takes to read and write our objects.
#[derive(Clone)]
pub struct Store {
    pub client: kube::Client,
    pub registry: Arc<Registry>,
    pub events: Arc<Events>,
}

impl Store {
    /// None if it is gone.
    pub fn open<Spec, Status>(&self, id: &Id) -> Option<Object<'_, Spec, Status>>
    where
        Stored<Spec, Status>: Registered,
    {
        let latest = Stored::get(&self.registry, id)?;
        Some(Object {
            store: self,
            latest,
        })
    }

    /// Sends an Event about one of our objects.
    pub async fn notify<Spec, Status>(&self, object: &Stored<Spec, Status>, notice: Notice) {
        let subject = Subject {
            api_version: &format!("{GROUP}/{VERSION}"),
            kind: object.id.kind.name(),
            namespace: object.id.namespace.as_deref(),
            name: &object.id.name,
            uid: object.uid(),
        };
        self.events.send(&subject, notice).await;
    }
}

/// The version of an object that a reconcile has read or written last.
pub struct Object<'a, Spec, Status> {
    store: &'a Store,
    latest: Arc<Stored<Spec, Status>>,
}

impl<Spec, Status> Object<'_, Spec, Status>
where
    Stored<Spec, Status>: Registered,
{
    pub fn get(&self) -> Arc<Stored<Spec, Status>> {
        self.latest.clone()
    }

    fn api(&self) -> kube::Api<Stored<Spec, Status>> {
        let id = &self.latest.id;
        api(&self.store.client, &id.kind, id.namespace.as_deref())
    }

    async fn record(
        &mut self,
        write: impl Future<Output = Result<Stored<Spec, Status>, ApiError>>,
    ) -> Result<(), ApiError> {
        let (registry, id) = (&self.store.registry, self.latest.id.clone());
        registry.being_written.lock().insert(id.clone());
        let outcome = write.await.map(|reply| self.learn(reply));
        registry.being_written.lock().remove(&id);
        outcome
    }

    fn learn(&mut self, reply: Stored<Spec, Status>) {
        self.latest = Arc::new(reply);
        let registry = &self.store.registry;
        Stored::set(registry, &self.latest.id, Some(self.get()), Source::Reply);
    }

    /// Reads past the registry. False if the object is gone.
    pub async fn refresh(&mut self) -> Result<bool, ApiError> {
        let found = call(self.api().get_opt(&self.latest.id.name)).await?;
        let same = found.filter(|found| found.uid() == self.latest.uid());
        Ok(same.map(|found| self.learn(found)).is_some())
    }

    /// Writes nothing if the status is that already.
    pub async fn write_status(&mut self, new: &Status, guard: Guard) -> Result<(), ApiError>
    where
        Status: PartialEq + Serialize,
    {
        let (api, read) = (self.api(), self.get());
        if *new == read.status {
            return Ok(());
        }
        self.record(status::replace(&api, &read.metadata, guard, new))
            .await
    }

    pub async fn write_finalizers(&mut self, finalizers: Vec<String>) -> Result<(), ApiError> {
        let (api, read) = (self.api(), self.get());
        let write = status::replace_finalizers(&api, &read.metadata, &finalizers);
        self.record(write).await
    }

    /// Says so in the condition, and leaves the rest of the status alone.
    pub async fn report(&mut self, problem: Problem) -> Result<(), ApiError> {
        let (api, read, readiness) = (self.api(), self.get(), Readiness::from(problem));
        let conditions = Health::of(&readiness).conditions(&readiness, &read, now());
        if conditions != read.conditions {
            let observed =
                health::observed_generation(&read, self.store.registry.crd_age(read.id.kind));
            let fields = json!({"conditions": conditions, "observedGeneration": observed});
            self.record(status::merge(&api, &read.metadata, fields))
                .await?;
            self.announce(&read, &readiness).await;
        }
        Ok(())
    }

    /// Sends an Event if `readiness` is not what the object said `before`.
    pub async fn announce(&self, before: &Stored<Spec, Status>, readiness: &Readiness) {
        if !readiness.is_said_by(before.ready()) {
            let is_well = [
                Reason::Issued,
                Reason::Rotating,
                Reason::Creating,
                Reason::AwaitingCrl,
            ]
            .contains(&readiness.reason);
            let notice = Notice::new(!is_well, readiness.reason.as_str(), &readiness.message);
            self.notify(notice).await;
        }
    }

    pub async fn notify(&self, notice: Notice) {
        self.store.notify(&self.latest, notice).await;
    }
}
